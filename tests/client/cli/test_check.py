"""`teamlore check` and `teamlore dismiss`, and what they print."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from teamlore.cli.check.diffs import PART_CHARS, check_diff
from teamlore.cli.check.formats import COMMENT_BYTES, as_markdown, as_sarif, as_text
from teamlore.cli.check.report import Report
from teamlore.sdk.links import memory_link
from teamlore_core.models.check import Checked, Finding
from teamlore_core.models.memories import Memory
from teamlore_core.models.rules import CheckRule
from teamlore_deploy.ports import free_ports
from tests.client.cli.test_check_diffs import file_diff

CARTS = "src/my cärts.py"
PIECES = [*"\\`*_[]()<>!&#@:.'\" \n|~$", "a", "1", "www.", "http://", "<b>", "&lt;", "GH-", "x.io"]


@pytest.fixture
def decision(writer):
    text = "We decided to keep carts in Postgres, because Redis lost them."
    return writer.remember(text, title="Carts [live] in Postgres", tags=["decision"], files=[CARTS])


def test_a_reader_checks_a_branch_and_a_writer_dismisses_the_finding(shell, team, writer, decision):
    shell.act_as(team.member("reader"))
    shell.git("init", "--initial-branch", "main")
    shell.commit("one", {CARTS: "LIMIT = 1\n", "src/other.py": "1"})
    shell.git("switch", "--create", "idea")
    assert "No findings" in shell.run("check", "--fail-on", "any").stdout

    shell.commit("two", {CARTS: "LIMIT = 2\n"})
    shell.folder /= "src"
    done = shell.run("check", "--fail-on", "governed,dead_end")
    shown = done.stdout
    assert "advice, and fail nothing: governed." in done.stderr
    assert f"governed {CARTS}" in shown and decision.content in shown and "Evidence: " in shown
    assert f"{writer.url}/#/memory/{decision.id}" in shown
    (finding,) = shell.json("check", "--base", "main", "--fail-on", "any")["findings"]
    assert (finding["file"], finding["memory"]["content"]) == (CARTS, decision.content)
    assert shell.json("check", "--base", "main", "other.py")["findings"] == []

    shell.act_as(writer)
    dismissal = [*re.search("To dismiss: teamlore (.*)", shown)[1].split(), "--file", "*.py"]
    shell.run(*dismissal)
    assert "No findings in 1 changed file, 1 dismissed." in shell.run("check").stdout
    shell.run(*dismissal, "--undo")
    assert "1 finding" in shell.run("check", "my cärts.py", "--format", "markdown").stdout


def test_a_saved_diff_becomes_sarif(shell, writer, decision):
    shell.act_as(writer)
    diff = file_diff(CARTS, "-LIMIT = 1", "+LIMIT = 2").encode("utf-16")
    log = json.loads(shell.run("check", "--diff", "-", "--format", "sarif", stdin=diff).stdout)
    (run,) = log["runs"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (log["version"], result["level"]) == ("2.1.0", "note")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == f"{decision.id}:governed"
    assert place["artifactLocation"]["uri"] == "src/my%20c%C3%A4rts.py"
    assert f"[Carts \\[live\\] in Postgres]({writer.url}/#/" in result["message"]["text"]


def test_a_pipe_gets_utf_8_whatever_the_code_page(shell):
    shell.environment["PYTHONIOENCODING"] = "cp1252"  # As on Windows.
    assert "корзина" in shell.run("check", "--fail-on", "корзина", expect=2).stderr


def test_mistakes_are_named_before_the_server_is_asked(shell):
    away = f"http://127.0.0.1:{free_ports(1)[0]}"
    shell.environment |= {"TEAMLORE_URL": away, "TEAMLORE_TOKEN": "x", "TEAMLORE_NAMESPACE": "shop"}
    assert "not a unified diff" in shell.run("check", "--diff", "-", stdin=b"hi", expect=2).stderr
    assert "no kind of finding" in shell.run("check", "--fail-on", "all", expect=2).stderr
    assert "no git repository" in shell.run("check", expect=2).stderr
    assert "whole change" in shell.run("check", "--staged", "a.py", expect=2).stderr


def test_links_only_holds_no_stored_text_and_a_comment_fits():
    stated = {"id": "m-17", "title": "Postgres", "content": "Use Postgres.", "author": "alice"}
    memory = Memory(**dict.fromkeys(Memory.__struct_fields__) | stated)
    place = {"file": CARTS, "files": [CARTS]}
    finding = Finding(
        kind="rule",
        rule=CheckRule(kind="forbid_import", value="Postgres"),
        memory=memory,
        successor=memory,
        evidence="Postgres",
        **place,
    )
    many = Checked(findings=[finding] * 900, files=1, dismissed=0, warnings=[])
    report = Report("shop", many, "https://lore.example", links_only=True)
    for shown in (report.entries, report.as_json(), as_markdown(report), as_sarif(report)):
        assert memory.id in str(shown) and not re.search("Postgres|alice", str(shown))
    comment = as_markdown(report)
    assert len(comment.encode()) <= COMMENT_BYTES and "for which there is no room" in comment


def test_a_huge_change_is_checked_by_name_and_in_parts(writer):
    writer.remember("We decided that all data is CSV.", tags=["decision"], files=["data/*.csv"])
    folder = "d" * 900
    filler = (file_diff(f"{folder}/{n}", "+" + "1" * 900) for n in range(PART_CHARS // 3600))
    huge = file_diff("data/a.csv", *["+1,2,3,4"] * (PART_CHARS // 8))
    diff = "".join([huge, *filler, file_diff("data/b.csv", "+1")])
    checked = check_diff(writer, writer.namespace, diff)
    assert [finding.files for finding in checked.findings] == [["data/a.csv", "data/b.csv"]]
    assert re.search("by name only.* in 2 parts", " ".join(checked.warnings))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_stored_text_stays_text_in_markdown(stored):
    _, line, _ = MarkdownIt("commonmark").enable("strikethrough").parse(f"Says: {as_text(stored)}")
    assert {token.type for token in line.children} <= {"text", "code_inline"}
    prose = " ".join(token.content for token in line.children if token.type == "text")
    assert not re.search(r"[@#$]|://|www\.\w|GH-\d", prose)


def test_a_link_holds_no_password():
    assert memory_link("https://me:pw@lore.example/a/", "7") == "https://lore.example/a/#/memory/7"
