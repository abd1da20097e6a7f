"""Rules and reverts, from the commands that add them to the check that they fail."""

import shlex
from pathlib import Path

import pytest
import yaml

from teamlore.local.rule_offers import offered_rule
from teamlore_deploy.ports import free_ports
from tests.harness import record

CACHED = (
    "from functools import lru_cache\n\n@lru_cache\ndef parcel(number):\n    return load(number)\n"
)


@pytest.fixture
def repo(shell, writer):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    return shell


def blocking(repo, *options, expect=1):
    findings = repo.json("check", "--fail-on", "any", *options, expect=expect)["findings"]
    return [(each["kind"], each["file"]) for each in findings if each["blocking"]]


@pytest.mark.parametrize(
    ("note", "offer"),
    [
        ("Never use pickle: it runs code.", "forbid_import `pickle`"),
        ("Don't add Moment to the front end.", "forbid_dependency `moment`"),
        ("Do not call `os.system()`.", r"forbid_pattern `\bos\.system\(`"),
        ("Do not use the httparty gem.", "forbid_import `httparty`"),
        ("Do not use the cache.", "None"),
        ("Never use global state.", "None"),
        ("Maybe we should not use pickle?", "None"),
        ("Redis is slow, so never use it.", "None"),
    ],
)
def test_a_rule_is_offered_only_for_a_plain_ban(note, offer):
    assert str(offered_rule(note)) == offer


def test_a_note_gets_a_rule_that_blocks_until_it_is_superseded(repo, writer):
    repo.commit("Start", {"old.py": "import pickle\n"})
    said = repo.run("save", "Never use pickle: it runs code.").stdout
    memory = said.split()[1]
    assert f"teamlore rule add {memory}" in said
    assert "--yes" in repo.run("rule", "add", memory, expect=2).stderr
    repo.run("rule", "add", memory, "--yes", "--except", "tests/")
    assert "forbid_import `pickle`, except tests/" in repo.run("rule", "list").stdout
    assert "old.py:1: import pickle" in repo.run("rule", "try", expect=1).stdout
    tried = repo.run("rule", "try", "--forbid-import", "os", "--in", "scr/")
    assert "0 violations in 0 files" in tried.stdout and "No file matches" in tried.stderr

    assert blocking(repo, expect=0) == []
    (repo.folder / "new.py").write_text("import pickle\n")
    assert blocking(repo) == [("rule", "new.py")]
    assert "teamlore-allow: REASON" in repo.run("check").stdout

    repo.run("save", "Pickle is fine for the local cache.", "--supersedes", memory)
    assert blocking(repo, expect=0) == [] and repo.json("rule", "list") == {"rules": []}


def test_rules_survive_a_duplicate_and_an_export_and_can_be_removed(repo, writer):
    rules = [{"kind": "forbid_import", "value": name} for name in ("pickle", "marshal")]
    for rule in (*rules, rules[0]):
        saved = writer.remember("Never load data as code.", rules=[rule])
    assert [each.value for each in writer.memory(saved.id).rules] == ["pickle", "marshal"]
    repo.run("export", "all.jsonl")
    assert '"value":"marshal"' in (repo.folder / "all.jsonl").read_text()

    repo.run("rule", "remove", saved.id, "1")
    assert [each.value for each in writer.memory(saved.id).rules] == ["marshal"]
    assert "RE2" in repo.run("rule", "add", saved.id, "--forbid-pattern", "(", expect=2).stderr


def test_a_records_rules_are_imported_and_the_whole_file_settles_a_requirement(repo):
    front = "---\nrules:\n- require_import: auth\n  paths: routes/\n- forbid_pattern: (\n---\n"
    twice = "import auth\n" + "x = 1\n" * 9 + "import auth.roles\n"
    files = {"adr/0001-auth.md": front + record("1. Guard routes", "Each route checks its caller.")}
    repo.commit("Start", files | {"routes/a.py": twice, "routes/b.py": "import auth\nx = 1\n"})
    warned = repo.run("import", "docs", "adr").stderr
    assert "0001-auth.md: line 5: this rule is not enforced" in " ".join(warned.split())

    (repo.folder / "routes/a.py").write_text(twice.removeprefix("import auth\n"))
    assert blocking(repo, expect=0) == []
    (repo.folder / "routes/b.py").write_text("x = 1\n")
    assert blocking(repo) == [("rule", "routes/b.py")]


def test_a_reverted_change_blocks_and_its_subjects_words_do_not(repo):
    repo.commit("Start", {"parcels.py": ""})
    repo.commit("Raise TypeError from a cached lookup", {"parcels.py": CACHED})
    repo.git("revert", "--no-edit", "HEAD")
    repo.run("import", "git")

    (repo.folder / "parcels.py").write_text("def lookup():\n    raise TypeError('cached')\n")
    assert blocking(repo, expect=0) == []
    (repo.folder / "parcels.py").write_text(CACHED)
    assert blocking(repo) == [("dead_end", "parcels.py")]

    repo.git("checkout", ".")
    repo.git("revert", "--no-edit", "HEAD")
    repo.run("import", "git", "--again")
    assert blocking(repo, "--base", "HEAD^", expect=0) == [], "the team has tried it again"


def test_the_pre_commit_hook_checks_what_is_staged_and_passes_without_a_server(repo, writer):
    (hook,) = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    arguments = shlex.split(hook["entry"])[1:]
    writer.remember("Never use pickle.", rules=[{"kind": "forbid_import", "value": "pickle"}])
    (repo.folder / "a.py").write_text("import pickle\n")
    repo.run(*arguments)
    repo.git("add", "a.py")
    assert "rule (blocking) a.py:1" in repo.run(*arguments, expect=1).stdout

    repo.environment["TEAMLORE_URL"] = f"http://127.0.0.1:{free_ports(1)[0]}"
    assert "not checked" in repo.run(*arguments).stderr
