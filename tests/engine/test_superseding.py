"""Nothing comes back to life unannounced, and nobody undoes a colleague's choice unawares."""

from datetime import UTC, datetime, timedelta

import pytest

from teamlore import Conflict
from tests.harness import eventually


def superseding(memory):
    return [{"type": "SUPERSEDES", "target": memory.id}]


def statuses(member, *memories):
    return [member.memory(each.id).status for each in memories]


@pytest.fixture
def chain(writer):
    saved = []
    for year, host in ((2021, "Heroku"), (2023, "ECS"), (2025, "Kubernetes")):
        fields = {"valid_from": f"{year}-01-01", "relations": saved and superseding(saved[-1])}
        saved.append(writer.save(writer.namespace, f"We deploy on {host}", **fields))
    return saved


def test_forgetting_the_middle_of_a_chain_revives_nothing_and_its_end_says_what(writer, chain):
    heroku, ecs, kubernetes = chain
    assert writer.forget(ecs.id).revived == []
    retired = writer.memory(heroku.id)
    assert (retired.status, retired.valid_to.year) == ("superseded", 2023)
    assert [each.id for each in writer.history(heroku.id).chain] == [heroku.id, kubernetes.id]
    assert [each.id for each in writer.forget(kubernetes.id).revived] == [heroku.id]


@pytest.mark.parametrize(
    "change", [{"scope": "personal"}, {"scope": "coding"}, {"lifetime": "task", "task": "move"}]
)
def test_a_successor_cannot_be_narrowed_so_that_its_predecessor_returns(writer, chain, change):
    with pytest.raises(Conflict, match="We deploy on ECS"):
        writer.edit(chain[2].id, **change)
    assert statuses(writer, *chain) == ["superseded", "superseded", "current"]


def test_a_retired_memory_stays_retired_when_it_moves(writer, chain):
    assert writer.edit(chain[0].id, scope="personal").status == "superseded"


def test_rejecting_a_successor_says_what_holds_again(writer, chain):
    assert [each.id for each in writer.edit(chain[2].id, status="rejected").revived] == [
        chain[1].id
    ]


def test_a_successor_takes_over_on_its_date(writer):
    old = writer.remember("The fee is five euros", valid_from="2020-01-01")
    new = writer.remember("Fees are waived", valid_from="2999-01-01", relations=superseding(old))
    assert statuses(writer, old, new) == ["current", "proposed"]
    assert writer.context(writer.namespace, budget=500).memory_ids == [old.id]
    assert writer.texts("fee")[0] == old.content
    assert writer.texts("fee", as_of="2999-06-01") == [new.content]

    writer.edit(new.id, valid_from=datetime.now(UTC) + timedelta(seconds=2))
    eventually(lambda: statuses(writer, old, new) == ["superseded", "current"], pause=0.2)
    assert writer.texts("fee") == [new.content]


def test_what_has_been_superseded_gets_no_second_successor_and_no_reversal(team, writer, chain):
    heroku, ecs, kubernetes = chain
    colleague = team.member("writer")
    other = colleague.save(colleague.namespace, "Nomad runs the services")
    for attempt in (
        lambda: colleague.save(colleague.namespace, "We use Fly", relations=superseding(ecs)),
        lambda: colleague.link(other.id, "SUPERSEDES", ecs.id),
        lambda: colleague.link(ecs.id, "SUPERSEDES", kubernetes.id),
        lambda: colleague.link(heroku.id, "SUPERSEDES", kubernetes.id),
    ):
        with pytest.raises(Conflict, match=f"already been superseded by .* {writer.name}"):
            attempt()
    assert len(writer.listed()) == 4 and len(writer.edges("SUPERSEDES")) == 2
    assert colleague.link(kubernetes.id, "SUPERSEDES", ecs.id).confirmed_by == colleague.name


def test_a_refused_supersede_leaves_the_old_memory_as_it_was(writer):
    old = writer.remember("Labels are printed in the depot")
    before = writer.memory(old.id)
    with pytest.raises(Conflict, match="says the same"):
        writer.save(
            writer.namespace, old.content, tags=["new"], files=["a.py"], relations=superseding(old)
        )
    assert writer.memory(old.id) == before


@pytest.mark.parametrize("first", ["both", "newer"])
@pytest.mark.parametrize("second", ["both", "older"])
def test_a_clash_that_a_colleague_has_settled_answers_409(team, writer, first, second):
    older, newer = (writer.save(writer.namespace, text) for text in ("Tax is apart", "We add VAT"))
    clash = writer.link(newer.id, "CONTRADICTS", older.id)
    choices = {
        "both": lambda member: member.unlink(clash.id),
        "newer": lambda member: member.link(newer.id, "SUPERSEDES", older.id),
        "older": lambda member: member.link(older.id, "SUPERSEDES", newer.id),
    }
    choices[first](writer)
    settled = statuses(writer, older, newer)
    with pytest.raises(Conflict, match=writer.name):
        choices[second](team.member("writer"))
    assert statuses(writer, older, newer) == settled


def test_moving_to_a_successor_is_one_step_that_a_colleague_can_forestall(team, writer, chain):
    note = writer.save(writer.namespace, "Deploys take ten minutes")
    resting = writer.link(note.id, "DEPENDS_ON", chain[0].id)
    team.member("writer").unlink(resting.id)
    move = {"source": note.id, "type": "DEPENDS_ON", "target": chain[2].id}
    refused = writer.http.post("/v1/relations", json=move | {"instead_of": chain[0].id})
    assert refused.status_code == 409 and writer.edges("DEPENDS_ON") == set()
