"""The dates with which the browser tells how a graph stood on an earlier day."""

from tests.harness import Team, record


def test_neither_a_proposal_nor_a_hidden_memory_supersedes_a_part(server, team, writer):
    board = Team(server)
    board.admin.grant(board.namespace, writer.name, "writer")
    old = writer.remember("granite", valid_from="2020-01-01").id
    closed = writer.save(board.namespace, "violin", valid_from="2022-01-01").id
    proposed = writer.remember("pancake", valid_from="2021-01-01", status="proposed").id
    for successor in (closed, proposed):
        writer.link(successor, "SUPERSEDES", old, partial=True)

    def dates(member):
        (node,) = member.http.get("/v1/graph", params={"memory": old, "limit": 1}).json()["nodes"]
        return node["partly_superseded_from"], node["unseen_from"]

    early, late = "2021-01-01T00:00:00Z", "2022-01-01T00:00:00Z"
    assert dates(writer) == (late, {proposed: early, closed: late})
    assert dates(team.member("reader")) == (None, {proposed: early})


def test_a_record_that_says_so_itself_is_partly_superseded_even_by_a_proposal(writer):
    admission = "These ranges have been superseded by [it](new.md)."
    claim = "This in part supersedes [it](old.md)."
    writer.send_documents(
        {
            "old.md": record("Old", admission, status="Partly superseded", date="2020-01-01"),
            "new.md": record("New", claim, status="Proposed", date="2021-01-01"),
        }
    )
    nodes = writer.http.get("/v1/graph", params={"namespace": writer.namespace}).json()["nodes"]
    dates = {node["title"]: node["partly_superseded_from"] for node in nodes}
    assert dates == {"Old": "2021-01-01T00:00:00Z", "New": None}
