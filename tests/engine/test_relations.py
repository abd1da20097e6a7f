from tests.harness import EXAMPLES, record


def test_similar_memories_are_related_and_nothing_stronger(writer):
    first = writer.remember("The search index is rebuilt every night")
    writer.remember("Lunch is at noon on the terrace")
    second = writer.remember("Rebuilding the search index takes an hour each night")
    (relation,) = writer.relations(writer.namespace).items
    assert (relation.type, relation.origin) == ("RELATED_TO", "model")
    assert {relation.source.id, relation.target.id} == {first.id, second.id}


def test_what_the_records_state_becomes_relations_with_evidence(writer):
    writer.send_documents({f.name: f.read_text() for f in (EXAMPLES / "decisions").iterdir()})
    assert {(a[:4], type_, b[:4]) for a, type_, b in writer.edges()} == {
        ("0003", "DEPENDS_ON", "0001"),
        ("0004", "SUPERSEDES", "0001"),
    }
    (relation,) = writer.relations(writer.namespace, type="SUPERSEDES").items
    assert (relation.evidence, relation.target.status) == ("Supersedes ADR 1", "superseded")


def test_a_person_can_link_and_unlink_and_status_follows(writer):
    old, new = writer.remember("Invoices go by post"), writer.remember("We have a customer portal")
    relation = writer.link(new.id, "SUPERSEDES", old.id)
    assert (relation.confirmed_by, relation.target.status) == (writer.name, "superseded")
    assert writer.link(new.id, "SUPERSEDES", old.id).id == relation.id
    assert len(writer.relations(writer.namespace).items) == 1
    writer.unlink(relation.id)
    revived = writer.memory(old.id)
    assert (revived.status, revived.valid_to, revived.relations) == ("current", None, [])


def test_a_personal_successor_retires_nothing_for_the_team(team, writer):
    old = writer.remember("Invoices go by post")
    reader = team.member("reader")
    reader.remember(
        "I e-mail them", scope="personal", relations=[{"type": "SUPERSEDES", "target": old.id}]
    )
    seen = writer.memory(old.id)
    assert (seen.status, seen.relations) == ("current", [])


def test_relations_page_without_gaps_or_repeats(writer):
    texts = {
        f"{n}-r.md": record(f"R{n}", f"This depends on ADR-{n + 1} and ADR-{n + 2}.")
        for n in range(1, 7)
    }
    writer.send_documents(texts)
    paged, cursor = [], None
    for _ in range(5):
        page = writer.relations(writer.namespace, type="DEPENDS_ON", limit=2, cursor=cursor)
        paged, cursor = paged + page.items, page.next
    assert cursor is None and len({relation.id for relation in paged}) == len(paged) == 9


def test_an_unchanged_record_is_linked_once_the_one_that_it_cites_arrives_beside_it(writer):
    texts = {"2-carts.md": record("Carts", "This depends on ADR-1.")}
    writer.send_documents(texts)
    writer.send_documents(texts | {"1-storage.md": record("Storage", "We will use Postgres.")})
    assert writer.edges() == {("2-carts.md", "DEPENDS_ON", "1-storage.md")}


def test_undoing_a_link_does_not_keep_a_record_from_stating_it(writer):
    texts = {"0001-a.md": record("1. Use Redis", "Carts live in Redis.")}
    texts["0002-b.md"] = record("2. Use Postgres", "Carts live in Postgres.")
    writer.send_documents(texts)
    old, new = (writer.by_ref()[ref].id for ref in texts)
    added = writer.link(new, "SUPERSEDES", old)
    writer.http.delete(f"/v1/relations/{added.id}", params={"undo": True}).raise_for_status()
    assert writer.memory(old).status == "current"

    stated = record("2. Use Postgres", "This supersedes ADR 1. Carts live in Postgres.")
    writer.send_documents(texts | {"0002-b.md": stated})
    assert writer.memory(old).status == "superseded"
