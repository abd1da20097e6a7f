"""What a digest holds: pins, the task's own memories, and the most binding and used guidance."""

import pytest

from teamlore import Forbidden, NotFound
from teamlore_core.times import DAY, now
from teamlore_engine.context.digest import ranked
from teamlore_graph.records import Record
from tests.harness import record

QUEUE = record("1. A queue", "Orders go through a queue, because the warehouse is often down.")


def note(name, *, days_old=0, **fields):
    at = now() - days_old * DAY
    times = dict.fromkeys(("valid_from", "recorded_at", "updated_at", "submitted_at"), at)
    names = dict.fromkeys(("id", "content", "job_id", "digest", "fingerprint"), name)
    plain = {"space": "s", "kind": "notes", "tags": [], "files": [], "author": "a", "saved_by": "a"}
    return Record(**plain | times | names | fields)


def order(*used):
    return [each.record.id for each in ranked(used, {"global"})]


def digest(member, budget=20_000, **options):
    """Other tests leave memories in `global`."""
    return member.context(member.namespace, budget=budget, weights={"global": 0}, **options)


def test_use_counts_for_more_than_kind_and_kind_for_more_than_age():
    cited = note("cited", days_old=3_000)
    rule = note("rule", days_old=3_000, recognised_as="constraint")
    assert order((note("new"), 0), (rule, 0), (cited, 3)) == ["cited", "rule", "new"]


def test_one_file_gives_its_first_rules_and_then_makes_way():
    rules = [note(f"{n}", source="CONTRIBUTING.md", recognised_as="constraint") for n in range(9)]
    found = order(*((each, 0) for each in [*reversed(rules), note("gotcha")]))
    assert found[:4] == ["0", "1", "gotcha", "2"]


def test_what_is_cited_built_on_or_repeated_goes_before_what_is_new(writer):
    texts = {"0001-queue.md": QUEUE, "0002-logo.md": record("2. A logo", "The logo is green.")}
    writer.send_documents(texts | {"guide.md": "# Guide\n\nHow to begin."})
    commits = [{"ref": f"{n}" * 40, "message": f"Add consumer {n} for ADR-0001"} for n in range(4)]
    writer.send("commits", commits)
    base, repeated, confirmed, _ = (
        writer.save(writer.namespace, text, valid_from="2020-01-01")
        for text in ("Ids are ULIDs", "Staging sleeps at night", "Tax is rounded", "Lunch is at 12")
    )
    writer.save(writer.namespace, repeated.content, valid_from="2020-01-02")
    writer.confirm(confirmed.id)
    relations = [{"type": "DEPENDS_ON", "target": base.id}]
    latest = writer.save(writer.namespace, "Pages sort by id", relations=relations)

    first, *rest = digest(writer).memory_ids
    assert first == writer.by_ref()["0001-queue.md"].id
    assert {base.id, repeated.id, confirmed.id} <= set(rest[: rest.index(latest.id)])
    assert len(rest) == 6  # Neither the commits nor the guide.


def test_pins_and_the_tasks_own_notes_get_room_before_the_rest(writer):
    # Longer than a rule, so that it cannot slip into the room that the rules leave over.
    lunch = "Lunch is at noon in the big room downstairs"
    pin = writer.save(writer.namespace, lunch, valid_from="2020-01-01")
    for animal in ("otter", "heron", "badger", "marten", "beaver"):
        writer.save(writer.namespace, f"Never restart the {animal} service", source="RULES.md")
    own = writer.save(writer.namespace, "The index is half built", lifetime="task", task="a")
    assert pin.id not in digest(writer, 130, task="a").memory_ids

    writer.edit(pin.id, pinned=True)
    first, *rules, last = digest(writer, 130, task="a").memory_ids
    assert (first, last) == (pin.id, own.id)
    assert {writer.memory(each).source for each in rules} == {"RULES.md"}

    writer.edit(own.id, pinned=True)
    assert own.id not in digest(writer).memory_ids + digest(writer, task="b").memory_ids


def test_a_pin_takes_a_writer_and_a_personal_one_leaves_no_trace(team, writer):
    reader = team.member("reader")
    shared = writer.save(team.namespace, "Lunch is at noon")
    own = reader.save(team.namespace, "I like short answers", scope="personal")
    with pytest.raises(Forbidden):
        reader.edit(shared.id, pinned=True)
    reader.edit(own.id, pinned=True)
    with pytest.raises(NotFound):
        writer.edit(own.id, pinned=False)

    assert digest(reader).memory_ids == [own.id, shared.id]
    assert (digest(writer).memory_ids, writer.listed(pinned=True)) == ([shared.id], [])
    for pinned in (True, False):
        writer.edit(shared.id, pinned=pinned)
    logged = [(each.action, each.subject) for each in team.admin.audit(team.namespace).items]
    assert logged[:3] == [(f"memory.{each}", shared.id) for each in ("unpin", "pin", "save")]


def test_a_pin_and_a_when_outlast_an_import_a_rename_and_a_merge(writer):
    steered = {"pinned": True, "when": "when adding a supplier"}
    writer.send_documents({"1-q.md": QUEUE}, manifest=["1-q.md"])
    queue = writer.edit(writer.by_ref()["1-q.md"].id, **steered)
    proposal = writer.save(writer.namespace, "Refunds need a manager", side_branch=True)
    writer.edit(proposal.id, **steered)

    for ref in ("1-q.md", "1-queue.md"):
        writer.send_documents({ref: QUEUE + "\nMore."}, manifest=[ref])
    writer.save(writer.namespace, proposal.content)

    assert {each.id for each in writer.listed(pinned=True)} == {queue.id, proposal.id}
    assert len(writer.texts("supplier", mode="keyword")) == 2


def test_a_successor_takes_over_a_pin_until_it_is_unpinned(writer, shell):
    shell.act_as(writer)
    rule = writer.save(writer.namespace, "Never deploy on a holiday")
    old = writer.save(writer.namespace, "Lunch is at noon")
    shell.run("pin", old.id)
    relations = [{"type": "SUPERSEDES", "target": old.id}]
    new = writer.save(writer.namespace, "Lunch is at one", relations=relations)
    assert digest(writer).memory_ids == [new.id, rule.id]
    assert [each["id"] for each in shell.json("list", "--pinned")["items"]] == [old.id]

    assert shell.json("unpin", new.id) == {"unpinned": [old.id]}
    assert digest(writer).memory_ids == [rule.id, new.id]


def test_pinning_more_than_a_digest_holds_is_warned_of(writer, shell):
    shell.act_as(writer)
    *earlier, last = (writer.save(writer.namespace, f"Step {n}: " + "go " * 100) for n in range(7))
    for each in earlier:
        writer.edit(each.id, pinned=True)
    warning = shell.run("pin", last.id).stderr
    assert last.id in warning and earlier[0].id not in warning
