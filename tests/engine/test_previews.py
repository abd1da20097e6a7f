"""A preview says what a write would change, and changes nothing."""

import pytest

from teamlore import Conflict

RULE = {"kind": "forbid_import", "value": "heroku3"}


def titles(memories):
    return [(each["title"], each["status"]) for each in memories]


def preview_edit(member, memory, **changes):
    return member.http.patch(f"/v1/memories/{memory.id}", json={**changes, "preview": True})


def preview_forget(member, memory, **more):
    request = {"namespace": member.namespace, "memory": memory.id, "preview": True}
    return member.http.post("/v1/forget", json=request | more)


def test_a_preview_names_what_would_change_and_leaves_no_trace(team, writer):
    old = writer.remember("We deploy on Heroku", valid_from="2021-01-01")
    superseding = [{"type": "SUPERSEDES", "target": old.id}]
    new = writer.remember("Services run on Nomad", relations=superseding, rules=[RULE])
    writer.remember("Logs go to Loki", relations=[{"type": "DEPENDS_ON", "target": new.id}])

    def everything():
        lists = (writer.jobs(team.namespace), team.admin.audit(team.namespace))
        return writer.listed(), writer.edges(), lists

    before = everything()
    forgetting = preview_forget(writer, new).json()["consequences"]
    rejecting = preview_edit(writer, new, status="rejected").json()["consequences"]
    for found, relations in ((forgetting, 2), (rejecting, 0)):
        assert titles(found["statuses"]) == [(old.content, "current")]
        assert titles(found["dependants"]) == [("Logs go to Loki", "current")]
        assert (found["relations"], found["rules"]) == (relations, 1)
    assert preview_edit(writer, new, scope="personal").status_code == 409
    assert preview_edit(writer, old, scope="personal").json()["consequences"]["relations"] == 1
    with pytest.raises(Conflict, match="while it has a successor, “Services run on Nomad”"):
        writer.edit(old.id, status="rejected")
    assert everything() == before

    assert titles(preview_forget(writer, new, preview=False).json()["revived"]) == [
        (old.content, "current")
    ]


def test_sharing_a_successor_would_retire_the_teams_memory(writer):
    old = writer.save(writer.namespace, "Parcels leave at noon")
    superseding = [{"type": "SUPERSEDES", "target": old.id}]
    mine = writer.save(writer.namespace, "Vans go at four", scope="personal", relations=superseding)
    found = preview_edit(writer, mine, scope="shared").json()["consequences"]
    assert titles(found["statuses"]) == [(old.content, "superseded")]


def test_a_preview_shows_nothing_that_its_caller_could_not_read_or_do(team, writer):
    note, reader = writer.save(writer.namespace, "Parcels leave at noon"), team.member("reader")
    depending = [{"type": "DEPENDS_ON", "target": note.id}]
    diary = reader.save(reader.namespace, "I lunch at one", scope="personal", relations=depending)

    found = preview_forget(writer, note).json()["consequences"]
    assert (found["dependants"], found["relations"]) == ([], 0)
    assert preview_forget(writer, diary).status_code == 404
    assert preview_forget(writer, note, namespace="global").status_code == 404
    assert preview_forget(writer, note, author=writer.name).status_code == 422
    assert preview_forget(reader, note).status_code == 403
    assert preview_edit(reader, note, status="rejected").status_code == 403
