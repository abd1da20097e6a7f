"""What the browser reads: the decision log, parts of the graph, and the inbox."""

from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.memories import graph
from tests.harness import Team, record


def fetch(member, route, **query):
    reply = member.http.get(f"/v1/{route}", params=query)
    assert reply.status_code == 200, reply.text
    return reply.json()


def inbox(member):
    return fetch(member, "inbox", namespace=member.namespace)["items"]


def notes(member, *names):
    """Notes so unlike each other that only the test relates them."""
    member.send("notes", [{"ref": name, "content": name} for name in names])
    by_ref = member.by_ref()
    return [by_ref[name].id for name in names]


def unseen(graph):
    return {node["ref"]: node["unseen"] for node in graph["nodes"]}


def test_the_log_holds_decisions_by_their_date_and_pages(writer):
    writer.send_documents(
        {
            "b.md": record("Use Kafka", "We will use Kafka.", date="2024-01-01"),
            "a.md": record("Use Go", "We will use Go.", date="2025-01-01"),
        }
    )
    writer.remember("Lunch is at noon")
    writer.remember("Tabs in Makefiles", ref="c", tags=["decision"], valid_from="2024-06-01")
    first = fetch(writer, "decisions", namespace=writer.namespace, limit=2)
    rest = fetch(writer, "decisions", namespace=writer.namespace, cursor=first["next"])
    assert [each["ref"] for each in first["items"] + rest["items"]] == ["a.md", "c", "b.md"]
    until = fetch(writer, "decisions", namespace=writer.namespace, until="2024-03-01")
    assert [each["ref"] for each in until["items"]] == ["b.md"]
    assert writer.texts("Go, Kafka or lunch", decision=False) == ["Lunch is at noon"]


def test_records_of_one_date_are_in_the_order_of_their_numbers(writer):
    refs = [f"{number}.md" for number in (4, 3, 2, 1)]
    writer.send_documents({ref: record(ref, f"We will do {ref}.") for ref in refs})
    first = fetch(writer, "decisions", namespace=writer.namespace, limit=2)
    rest = fetch(writer, "decisions", namespace=writer.namespace, cursor=first["next"])
    assert [each["ref"] for each in first["items"] + rest["items"]] == refs


def test_a_graph_holds_neighbours_or_all_dependants_and_counts_the_rest(writer):
    base, middle, top, aside = notes(writer, "granite", "violin", "pancake", "Tuesday")
    for source, type_, target in (
        (middle, "DEPENDS_ON", base),
        (top, "DEPENDS_ON", middle),
        (aside, "INFLUENCES", middle),
    ):
        writer.link(source, type_, target)

    around = fetch(writer, "graph", memory=base)
    assert unseen(around) == {"granite": 0, "violin": 2}
    assert [edge["evidence"] for edge in around["edges"]] == [f"Linked by {writer.name}."]
    assert unseen(fetch(writer, "graph", impact=base)) == {"granite": 0, "violin": 1, "pancake": 0}
    assert len(fetch(writer, "graph", memory=[base, middle])["edges"]) == 3
    cut = fetch(writer, "graph", memory=middle, limit=2)
    assert (unseen(cut), cut["truncated"]) == ({"violin": 2, "granite": 0}, True)


def test_a_map_goes_back_to_a_day_and_says_when_it_skips_older_decisions(
    writer, backend, monkeypatch
):
    years = {"granite": 2020, "violin": 2021, "pancake": 2022, "Tuesday": 2023}
    old, middle, late, _ = (
        writer.remember(name, ref=name, tags=["decision"], valid_from=f"{year}-01-01").id
        for name, year in years.items()
    )
    writer.link(middle, "DEPENDS_ON", old)
    writer.link(late, "DEPENDS_ON", middle)

    then = fetch(writer, "graph", namespace=writer.namespace, until="2021-01-01", limit=2)
    assert (unseen(then), then["truncated"]) == ({"violin": 0, "granite": 0}, False)
    query = {"namespace": writer.namespace, "until": "soon"}
    assert "`until` must be" in writer.http.get("/v1/graph", params=query).json()["detail"]

    monkeypatch.setattr(graph, "_DECISIONS_CONSIDERED", 1)
    caller = authenticate(backend, writer.token)
    request = graph.GraphRequest(writer.namespace, [], [], until=None, weak=False, limit=60)
    shown = graph.show_graph(backend, caller, request)
    assert (shown.nodes, shown.truncated) == ([], True)


def test_mere_similarity_shows_only_when_asked_for(writer):
    first = writer.remember("The search index is rebuilt every night")
    writer.remember("Rebuilding the search index takes an hour each night")
    assert len(fetch(writer, "graph", memory=first.id)["nodes"]) == 1
    (edge,) = fetch(writer, "graph", memory=first.id, weak=True)["edges"]
    assert edge["type"] == "RELATED_TO"


def test_neither_graph_nor_inbox_shows_or_counts_what_is_in_a_closed_namespace(
    server, team, writer
):
    board = Team(server)
    board.admin.grant(board.namespace, writer.name, "writer")
    (ours,) = notes(writer, "granite")
    sale, later = (writer.save(board.namespace, text).id for text in ("Ledger is sold", "It stays"))
    writer.link(ours, "DEPENDS_ON", sale)
    writer.link(ours, "CONTRADICTS", later)
    writer.link(later, "SUPERSEDES", sale)
    assert [each["kind"] for each in inbox(writer)] == ["contradiction", "foundation"]

    reader = team.member("reader")
    assert unseen(fetch(reader, "graph", memory=ours, weak=True)) == {"granite": 0}
    shown = fetch(reader, "inbox", namespace=team.namespace, limit=1)
    assert (shown["items"], shown["next"], set(shown["counts"].values())) == ([], None, {0})


def test_a_contradiction_leaves_the_inbox_when_one_side_wins(writer):
    one, other = notes(writer, "granite", "violin")
    writer.link(one, "CONTRADICTS", other)
    writer.link(other, "CONTRADICTS", one)
    (concern,) = inbox(writer)
    assert {concern["memory"]["id"], concern["other"]["id"]} == {one, other}
    assert concern["relation"]["type"] == "CONTRADICTS"
    writer.link(one, "SUPERSEDES", other)
    assert inbox(writer) == []


def test_what_rests_on_a_superseded_memory_is_offered_the_latest_successor(writer):
    resting, first, second, third = notes(writer, "granite", "violin", "pancake", "Tuesday")
    writer.link(resting, "DEPENDS_ON", first)
    writer.link(second, "DEPENDS_ON", first)
    writer.link(second, "SUPERSEDES", first)
    writer.link(third, "SUPERSEDES", second)
    (concern,) = inbox(writer)
    assert [concern[part]["id"] for part in ("memory", "other", "successor")] == [
        resting,
        first,
        third,
    ]
    writer.unlink(concern["relation"]["id"])
    assert inbox(writer) == []


def test_every_markup_is_given_as_markdown_in_which_text_stays_text(writer):
    writer.send_documents(
        {
            "a.md": "---\nstatus: accepted\n---\n# Use Go\n\nIt is *quick*.\n",
            "b.rst": "Use Go\n======\n\nWhy\n---\n\n- a_b <i> ``x_y`` `Go <https://go.example>`_\n",
            "c.adoc": "= Use Go\n\n== Why\n\n----\n```\n----\n",
        }
    )
    rendered = {
        ref: fetch(writer, f"memories/{memory.id}/markdown")["markdown"].strip()
        for ref, memory in writer.by_ref().items()
    }
    assert rendered == {
        "a.md": "It is *quick*.",
        "b.rst": "## Why\n\n- a\\_b \\<i\\> `x_y` [Go](https://go.example)",
        "c.adoc": "## Why\n\n````\n```\n````",
    }
