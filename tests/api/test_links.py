"""Links from guidance to code, as the check, `why` and briefings use them."""

import pytest

from teamlore_core.errors import Forbidden, Invalid
from tests.api.test_anchors import about, import_code, mapped
from tests.api.test_check import adding
from tests.engine.test_check import diff
from tests.harness import Team, record

RECORDS = {
    "0001-ledger.md": record("1. The ledger is append-only", "No row of the ledger is changed."),
    "0002-clock.md": record("2. One clock", "Every timestamp comes from the database."),
    "0003-wire.md": record("3. Keep old fields", "Never delete a field from `api/wire.proto`."),
    "0004-menus.md": "---\napplies_to: ['web/menus/**']\n---\n" + record("4. Menus", "Be brief."),
}


def commit(number, message, *files):
    at = f"2025-03-{number + 1:02}T09:00:00Z"
    return {
        "ref": f"{number:07}a",
        "message": f"Fix the totals {message}",
        "files": files,
        "at": at,
    }


def findings(member, *files, diff=None):
    found = member.check(member.namespace, files=files, diff=diff).findings
    return {each.memory.ref: each.evidence for each in found}


def furnish(member):
    member.send_documents(RECORDS)
    commits = [commit(n, "as ADR-1 asks", "books/post.zig", "VERSION") for n in range(3)]
    commits += [commit(n, "of a page", "VERSION") for n in range(3, 28)]
    commits.append(commit(28, "as ADR-2 asks", *(f"swept/{n}.zig" for n in range(60))))
    member.send("commits", commits)
    return member


@pytest.fixture(scope="module")
def shop(server):
    member = furnish(Team(server).member("writer"))
    import_code(member, mapped("jobs/tick.zig", citations=["SHA-256", "ADR-0002"]))
    return member


@pytest.mark.parametrize(
    ("path", "ref", "reason"),
    [
        ("web/menus/top.zig", "0004-menus.md", "It applies to `web/menus/**`"),
        ("jobs/tick.zig", "0002-clock.md", "`jobs/tick.zig` cites it as ADR-0002"),
        ("books/post.zig", "0001-ledger.md", "Cited by 3 commits to `books/post.zig`"),
        ("api/wire.proto", "0003-wire.md", "It names `api/wire.proto`"),
    ],
)
def test_each_kind_of_evidence_links_a_record_everywhere(shop, path, ref, reason):
    decision = RECORDS[ref].rpartition("\n\n")[2].strip()

    assert findings(shop, path) == {ref: f"{reason} — the memory says: “{decision}”"}
    assert about(shop, path) == {decision}
    assert ref in shop.context(shop.namespace, files=[path], brief=True, budget=400).text


@pytest.mark.parametrize("path", ["VERSION", "swept/7.zig", "elsewhere.zig"])
def test_sweeping_commits_and_files_that_change_with_everything_link_nothing(shop, path):
    assert findings(shop, path) == {}
    assert "Decision" not in shop.context(shop.namespace, files=[path], brief=True, budget=400).text


def test_a_comment_in_the_diff_counts_without_a_code_map(shop):
    change = diff(
        "jobs/old.zig", "// See 0002-clock.md\nx = 1;\n", "// See 0002-clock.md\nx = 2;\n"
    )
    assert "cites it as 0002-clock.md" in findings(shop, diff=change)["0002-clock.md"]


def test_a_comment_far_from_an_unrelated_change_is_not_enough(shop):
    assert findings(shop, diff=diff("jobs/tick.zig", "margin = 1;\n", "margin = 2;\n")) == {}


def test_the_words_of_a_change_find_a_record_that_has_no_link(shop):
    change = adding(
        "ledger/rows.zig", "// Change a row of the ledger, not append\nledger.update(row);"
    )

    assert "shares the words" in findings(shop, diff=change)["0001-ledger.md"]
    assert findings(shop, diff=adding("theme.css", "body { margin: 0; colour: teal }")) == {}


def test_at_most_three_findings_are_advice_and_a_dismissed_one_takes_no_place(writer):
    notes = [writer.remember(f"We decided on rule {n}.", files=["a.py"]) for n in "ABCDE"]
    first = writer.check(writer.namespace, files=["a.py"]).findings
    writer.dismiss(first[0].memory.id, "governed")
    second = writer.check(writer.namespace, files=["a.py"]).findings

    assert len(first) == len(second) == 3 < len(notes)
    assert first[0].memory.id not in [each.memory.id for each in second]


def test_a_successor_takes_over_the_links(writer):
    furnish(writer)
    later = record("5. Rows may be mended", "Mend rows.", status="Accepted. Supersedes ADR-1.")
    writer.send_documents({"0005-mend.md": later})

    assert list(findings(writer, "books/post.zig")) == ["0005-mend.md"]


def test_confirming_and_dismissing_move_a_link_and_outlast_an_import(team, writer):
    ledger = furnish(writer).by_ref()["0001-ledger.md"]
    with pytest.raises(Forbidden):
        team.member("reader").confirm(ledger.id, file="books/close.zig")
    with pytest.raises(Invalid, match="neither"):
        writer.confirm(writer.by_ref()["0000000a"].id, file="books/close.zig")
    writer.confirm(ledger.id, file="books/close.zig")
    writer.dismiss(ledger.id, "governed", file="books/post.zig")
    writer.send_documents({"0001-ledger.md": RECORDS["0001-ledger.md"] + "\nEver.\n"})

    assert list(findings(writer, "books/close.zig")) == ["0001-ledger.md"]
    assert findings(writer, "books/post.zig") == {} and about(writer, "books/post.zig") == set()

    writer.confirm(ledger.id, file="books/post.zig")
    writer.dismiss(ledger.id, "governed", file="books/close.zig")
    assert findings(writer, "books/post.zig") and not about(writer, "books/close.zig")
