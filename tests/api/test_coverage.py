"""The tree of the code, with what governs each part, and previews that count as no use."""

import pytest

from teamlore_core.paths import path_covers
from teamlore_engine.codemap.path_index import PathIndex
from tests.api.test_anchors import import_code, mapped
from tests.api.test_check import adding
from tests.api.test_links import furnish
from tests.harness import Team, eventually, record

FILES = ["api/wire.proto", "books/post.zig", "swept/7.zig", "web/menus/a/top.zig", "web/plain.zig"]
NO_PICKLE = {"kind": "forbid_import", "value": "pickle", "paths": ["jobs/", "books/"]}


def coverage(member, path=None):
    asked = {"namespace": member.namespace} | ({"path": path} if path else {})
    return member.http.get("/v1/coverage", params=asked).raise_for_status().json()


def titles(found):
    return [each["memory"]["title"] for each in found["guidance"] if each["files"]]


@pytest.fixture(scope="module")
def team(server):
    return Team(server)


@pytest.fixture(scope="module")
def shop(team):
    member = furnish(team.member("writer"))
    import_code(member, *map(mapped, FILES), mapped("jobs/tick.zig", citations=["ADR-0002"]))
    later = record("5. Rows may be mended", "Mend rows.", status="Accepted. Supersedes ADR-1.")
    member.send_documents({"0005-mend.md": later})
    member.remember("Images stay slim", title="Slim", files=["Dockerfile"])
    rule = member.remember("Jobs are JSON", title="No pickle", rules=[NO_PICKLE])
    member.dismiss(rule.id, "rule", file="books/")
    return member


def test_the_tree_counts_what_is_governed_and_what_is_not(shop):
    root = coverage(shop)

    assert (root["files"], root["governed"]) == (7, 5)
    assert [(e["path"], e["governed"], e["files"], e["rules"]) for e in root["entries"]] == [
        ("api/", 1, 1, 0),
        ("books/", 1, 1, 0),
        ("jobs/", 1, 1, 1),
        ("swept/", 0, 1, 0),
        ("web/", 1, 2, 0),
        ("Dockerfile", 1, 1, 0),
    ]
    assert [each["path"] for each in coverage(shop, "web")["entries"]] == [
        "web/menus/a/",
        "web/plain.zig",
    ]


@pytest.mark.parametrize("path", [*FILES, "jobs/tick.zig", "Dockerfile", "web/menus/new.zig"])
def test_a_file_has_what_why_lists_and_is_governed_by_what_a_hook_tells(shop, path):
    guidance = coverage(shop, path)["guidance"]
    briefing = shop.why(shop.namespace, path)
    told = shop.context(shop.namespace, files=[path], brief=True, budget=400)

    assert {each["memory"]["id"] for each in guidance} == {
        each.id for each in (*briefing.decisions, *briefing.gotchas)
    }
    assert {each["memory"]["id"] for each in guidance if each["files"]} == set(told.memory_ids)


def test_a_successor_says_whose_evidence_it_has_taken_over(shop):
    found = coverage(shop, "post.zig")
    ((reason,),) = (each["reasons"] for each in found["guidance"])

    assert (found["path"], titles(found)) == ("books/post.zig", ["5. Rows may be mended"])
    assert reason["text"] == "Cited by 3 commits to `books/post.zig`"
    assert reason["inherited_from"]["ref"] == "0001-ledger.md"


def test_only_lasting_guidance_that_the_caller_may_read_governs(team, shop):
    other, on = team.member("writer"), {"files": ["web/plain.zig", "pademelon.txt"]}
    evidence = [{"kind": "comment", "ref": "web/plain.zig:1", "text": "Pademelons dig."}]
    other.remember("Pademelons are mine", title="Mine", scope="personal", **on)
    other.remember("Pademelons sleep by day", lifetime="session", session="one", **on)
    other.remember("Pademelons are being moved", lifetime="task", task="move", **on)
    other.send("notes", [{"content": "Pademelons dig", "evidence": evidence, **on}])

    assert titles(coverage(other, "web/plain.zig")) == ["Mine"]
    assert "pademelon" not in str(coverage(shop)).lower()
    assert coverage(shop, "web/plain.zig")["governed"] == 0


def test_a_preview_gives_the_same_answer_and_counts_as_no_use(team):
    member = Team(team.server).member("writer")
    note = member.remember("Jobs are never pickled", files=["jobs/a.py"], rules=[NO_PICKLE])
    questions = {
        "/v1/check": {"diff": adding("jobs/a.py", "import pickle")},
        "/v1/context": {"files": ["jobs/a.py"], "budget": 400},
        "/v1/why": {"path": "jobs/a.py"},
    }
    coverage(member, "jobs/a.py")
    for route, question in questions.items():
        asked = {"namespace": member.namespace, **question}
        preview = member.http.post(route, json=asked | {"preview": True}).text
        assert note.id in preview and preview == member.http.post(route, json=asked).text
    member.ask("pickled jobs")

    eventually(lambda: member.memory(note.id).usage.recalled)
    usage = member.memory(note.id).usage
    assert (usage.volunteered, usage.stopped) == (len(questions), 1)


@pytest.mark.parametrize(
    "written", ["", "./", "a", "a/b/", "*.py", "**/b/*", "{a/b/c,d}/*.py", "a/{b,e}/", "[ad]/*.py"]
)
def test_the_index_never_passes_over_a_path_that_is_covered(written):
    paths = ["a/b/c/x.py", "a/b/y.txt", "a/e/z.py", "d/x.py", "x.py"]
    covered = {path for path in paths if path_covers(written, path)}

    assert covered and covered <= set(PathIndex(paths).near(written))
