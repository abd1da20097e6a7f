"""How a person finds and reads memories: by name, by author, and along their links."""

import pytest

from tests.harness import Team, eventually, record

SOURCE = "github.com/acme/shop/docs/adr"
COMMIT = "c0ffee" + "0" * 34
RECORDS = {
    "0001-redis.md": record("1. Keep carts in Redis", "Carts live in Redis.", date="2025-01-01"),
    "0002-tables.md": record(
        "2. Baskets have a table", "Use Postgres.", status="Accepted. Supersedes ADR 1."
    ),
    "0003-ranges.md": record(
        "3. Address ranges", "Use /16.", status="Partly superseded by ADR 4", date="2025-01-02"
    ),
    "0004-wider.md": record("4. Wider ranges", "Use /12.", status="Proposed"),
    "0005-money.md": "---\nauthors: [Ann Lee, Zoë Østergård]\n---\n"
    + record("5. Money", "See [it](0001-redis.md#decision), [that](0001-a.png), [none](x.md)."),
    "guide.rst": ".. _The shop guide:\n\nGuide\n=====\n\nRead :doc:`0005-money`.\n",
    "more.rst": "More\n====\n\nRead :ref:`it <The shop guide>`.\n",
}


@pytest.fixture(scope="module")
def shop(server):
    member = Team(server).member("writer")
    member.send_documents(RECORDS, source=SOURCE, revision={"commit": COMMIT, "at": "2025-02-01"})
    member.ids = {ref.split(".")[0].split("-")[-1]: m.id for ref, m in member.by_ref().items()}
    return member


def get(member, route, **query):
    return member.http.get(f"/v1/{route}", params=query).raise_for_status().json()


def listed(member, route="memories", **query):
    return [each["id"] for each in get(member, route, namespace=member.namespace, **query)["items"]]


def browse(member, query, **options):
    request = {"namespace": member.namespace, "query": query, "browsing": True, **options}
    results = member.http.post("/v1/recall", json=request).raise_for_status().json()["results"]
    return {each["id"]: each for each in results if each["namespace"] == member.namespace}


def test_a_person_is_shown_a_superseded_record_after_its_successor(shop):
    old, new = shop.ids["redis"], shop.ids["tables"]
    assert list(browse(shop, "Keep carts in Redis"))[:2] == [new, old]
    assert old not in [each.id for each in shop.ask("Keep carts in Redis")]


def test_a_persons_search_is_no_use(writer):
    note = writer.remember("Carts expire after a week")
    assert note.id in browse(writer, "carts")
    writer.ask("carts")
    assert eventually(lambda: writer.memory(note.id).usage.recalled) == 1


@pytest.mark.parametrize(
    "name", ["ADR 1", "adr-0001", "1", "#1", "keep carts in redis", "0001-redis.md"]
)
def test_a_record_is_found_by_any_of_its_names(shop, name):
    assert listed(shop, named=name) == listed(shop, "decisions", named=name) == [shop.ids["redis"]]


def test_a_name_finds_nothing_that_is_filtered_out_or_only_sounds_like_it(shop):
    assert listed(shop, named="ADR 1", status="current") == []
    for name in ("port 1", "ADR 11", " ", "?"):
        assert listed(shop, named=name) == []


def test_part_of_any_authors_name_is_enough(shop):
    for part in ("ann", "ZOE", "ostergard zoë"):
        assert listed(shop, author_contains=part) == [shop.ids["money"]]
    assert list(browse(shop, "money", author_contains="zoe")) == [shop.ids["money"]]
    assert listed(shop, author_contains="ann zoe") == listed(shop, author="ann") == []


def test_a_record_that_has_partly_given_way_says_so_wherever_it_is_read(shop):
    old = shop.ids["ranges"]
    for shown in (
        get(shop, f"memories/{old}"),
        get(shop, f"memories/{old}/history")["chain"][0],
        get(shop, "decisions", namespace=shop.namespace, named="ADR 3")["items"][0],
        browse(shop, "address ranges")[old],
    ):
        assert [each["id"] for each in shown["partly_superseded_by"]] == [shop.ids["wider"]]


def test_nobody_else_learns_of_a_personal_successor(team, writer):
    old = writer.remember("Deploys wait for a review", tags=["decision"])
    own = writer.remember("Typo fixes go straight out", scope="personal")
    writer.link(own.id, "SUPERSEDES", old.id, partial=True)
    (seen,) = team.member("reader").listed(decision=True)
    assert (seen.id, seen.partly_superseded_by) == (old.id, [])


def test_what_supersedes_a_decision_is_in_the_log_while_it_does(writer):
    old = writer.remember("Lot one", tags=["decision"], valid_from="2025-01-01")
    between = writer.remember("Parcel two", valid_from="2025-02-01")
    other = writer.remember("Crate three", tags=["decision"], valid_from="2025-03-01")
    last = writer.remember("Pallet four", valid_from="2025-04-01")
    relation = writer.link(between.id, "SUPERSEDES", old.id)
    writer.link(last.id, "SUPERSEDES", between.id)

    paged, query = [], {"namespace": writer.namespace, "limit": 1}
    for _ in range(4):
        page = get(writer, "decisions", **query)
        paged += [each["id"] for each in page["items"]]
        query["cursor"] = page["next"]
    assert (paged, page["next"]) == ([last.id, other.id, between.id, old.id], None)
    assert listed(writer, "decisions", status="current") == [last.id, other.id]
    assert last.id in browse(writer, "pallet", decision=True)
    assert listed(writer, decision=False) == []

    writer.unlink(relation.id)
    assert listed(writer, "decisions") == [other.id, old.id]


def test_links_lead_to_records_and_the_source_to_its_forge(shop):
    money, guide, more = (
        get(shop, f"memories/{shop.ids[name]}/markdown") for name in ("money", "guide", "more")
    )
    assert money["linked"] == {"0001-redis.md#decision": shop.ids["redis"]}
    assert guide["linked"] == {"0005-money": shop.ids["money"]}
    assert more["linked"] == {"The%20shop%20guide": shop.ids["guide"]}
    assert money["urls"] == {
        "0005-money.md": f"https://github.com/acme/shop/blob/{COMMIT}/docs/adr/0005-money.md"
    }
