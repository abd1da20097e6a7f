"""What a person did to a memory outlasts imports, repeats and other people's stale views."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from teamlore import Conflict, Gone
from teamlore_core.diffs import parse_diff
from teamlore_core.line_hashes import line_hashes
from teamlore_core.times import DAY, now
from teamlore_engine.memories import promotion
from tests.api.test_check import adding
from tests.harness import record

QUEUE = record("1. A queue", "Orders go through `OrderQueue` in shop/queue.py.")


def test_what_a_person_sets_on_a_record_survives_its_edit_and_its_rename(writer):
    writer.send_documents({"1-q.md": QUEUE}, manifest=["1-q.md"])
    given = {"tags": ["orders"], "files": ["shop/orders/"], "status": "rejected", "scope": "coding"}
    edited = writer.edit(writer.by_ref()["1-q.md"].id, **given)
    assert edited.overridden == sorted(given)

    longer = QUEUE.replace("Orders", "All orders")
    for ref in ("1-q.md", "1-queue.md"):
        item = {"ref": ref, "text": longer, "files": ["shop/other.py"]}
        writer.send("documents", [item], manifest=[ref])
        (stored,) = writer.listed()
        assert {name: getattr(stored, name) for name in given} == given
        assert (stored.id, stored.ref, stored.content[:3]) == (edited.id, ref, "All")


def test_an_override_ends_once_the_file_agrees(writer):
    writer.send_documents({"1-q.md": QUEUE.replace("Accepted", "Proposed")})
    writer.edit(writer.by_ref()["1-q.md"].id, status="current")
    writer.send_documents({"1-q.md": QUEUE})
    writer.send_documents({"1-q.md": QUEUE.replace("Accepted", "Deprecated")})
    assert [(each.status, each.overridden) for each in writer.listed()] == [("superseded", [])]


def test_a_record_that_was_made_personal_is_not_shared_again_when_its_file_changes(team, writer):
    colleague = team.member("writer")
    writer.send_documents({"1-q.md": QUEUE})
    taken = writer.edit(writer.by_ref()["1-q.md"].id, scope="personal")
    assert colleague.send_documents({"1-q.md": QUEUE + "More."}).progress.skipped == 1
    assert colleague.listed() == []
    writer.edit(taken.id, scope="shared")
    assert colleague.send_documents({"1-q.md": QUEUE + "More."}).progress.updated == 1


def test_stated_files_replace_those_guessed_from_the_text(writer):
    text = "Unlike legacy/old.py, carts expire after a day"
    assert writer.remember(text).files == ["legacy/old.py"]
    assert writer.save(writer.namespace, text, files=["shop/carts.py"]).files == ["shop/carts.py"]
    assert writer.save(writer.namespace, text).files == ["shop/carts.py"]


def test_a_symbol_anchors_a_note_only_within_its_stated_files(writer):
    exports = [{"name": "load_cart", "kind": "function", "line": 1}]
    writer.send("code", [{"ref": "shop/carts.py", "digest": "1", "exports": exports}])
    note = writer.remember("Reports must not call `load_cart`")
    assert note.content in writer.why(writer.namespace, "shop/carts.py").text
    writer.edit(note.id, files=["reports/"])
    assert note.content not in writer.why(writer.namespace, "shop/carts.py").text


def test_an_edited_revert_still_retires_its_commit_and_stops_its_return(writer):
    sha = "3f2a9c1" * 5 + "3f2a9"
    change = adding("shop/carts.py", "import memcached\ncarts = memcached.Client()")
    commits = [
        {"ref": sha, "message": "Cache carts in Memcached\n\nIt is faster.", "at": "2025-01-01"},
        {
            "ref": "b" * 40,
            "message": f'Revert "Cache carts in Memcached"\n\nThis reverts commit {sha}.',
            "at": "2025-01-02",
            "undone": list(line_hashes(parse_diff(change)[0], is_redacted=False)),
        },
    ]
    writer.send("commits", [each | {"files": ["shop/carts.py"]} for each in commits])
    revert = writer.edit(writer.by_ref()["b" * 40].id, content="It lost orders under load.")
    writer.wait(writer.jobs(writer.namespace).items[0].id)
    assert writer.by_ref()[sha].status == "superseded"
    findings = writer.check(writer.namespace, diff=change).findings
    assert ("dead_end", revert.id) in {(each.kind, each.memory.id) for each in findings}


def test_notes_that_differ_in_a_flag_are_both_kept_and_each_has_its_own_repeats(writer):
    texts = ["Clean up with git branch -d", "Clean up with git branch -D"]
    first = [writer.save(writer.namespace, text).id for text in texts]
    assert len(set(first)) == 2
    assert writer.save(writer.namespace, texts[1]).id == first[1]


def test_a_change_back_is_kept_whether_it_is_saved_or_imported(writer):
    sizes = [f"The upload limit is {size} MB." for size in (20, 200, 20)]
    assert not any(writer.save(writer.namespace, text).duplicate for text in sizes)
    assert writer.save(writer.namespace, sizes[-1]).id == writer.listed()[0].id

    days = [{"content": f"Payouts run on {day}."} for day in ("Monday", "Friday", "Monday")]
    assert writer.send("notes", days).progress.created == 3
    assert writer.send("notes", days).progress.created == 0


def test_of_edits_to_one_version_only_one_goes_through(writer):
    saved = writer.save(writer.namespace, "Draft", ref="pad", if_absent=True)
    with pytest.raises(Conflict, match="already"):
        writer.save(writer.namespace, "Other", ref="pad", if_absent=True)

    def attempt(text):
        try:
            return writer.save(writer.namespace, text, ref="pad", if_version=saved.version).content
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(attempt, "ABCD"))
    for stale in (
        lambda: writer.edit(saved.id, content="Late", if_version=saved.version),
        lambda: writer.forget(saved.id, if_version=saved.version),
    ):
        with pytest.raises(Conflict, match="meanwhile"):
            stale()
    assert writer.memory(saved.id).content == winner


def test_a_save_from_before_a_forget_does_not_bring_the_text_back(writer):
    saved = writer.save(writer.namespace, "The vendor is Numbat")
    writer.forget(saved.id)
    with pytest.raises(Gone):
        writer.save(writer.namespace, saved.content, unless_forgotten_since=saved.recorded_at)
    assert writer.listed() == []
    assert writer.save(writer.namespace, saved.content, unless_forgotten_since="2999-01-01")


@pytest.mark.parametrize("ref", [None, "rules/1"])
def test_a_note_from_a_side_branch_is_proposed_until_it_is_merged(writer, ref):
    def save(**options):
        return writer.save(writer.namespace, "Refunds need a manager", ref=ref, **options)

    aside = save(side_branch=True)
    saves = [save(side_branch=True), save(), save(side_branch=True)]
    assert aside.status == "proposed"
    assert [(each.id, each.status) for each in saves] == [
        (aside.id, status) for status in ("proposed", "current", "current")
    ]


def test_a_note_from_an_abandoned_branch_expires(backend, graph, writer):
    abandoned = writer.save(writer.namespace, "Refunds need a manager", side_branch=True)
    recent = writer.save(writer.namespace, "Coupons do not stack", side_branch=True)
    age = "MATCH (m:Memory {id: $id}) SET m.unmerged_since = $at"
    graph.run(age, id=abandoned.id, at=now() - 31 * DAY)
    promotion.expire(backend)
    assert [each.id for each in writer.listed()] == [recent.id]
