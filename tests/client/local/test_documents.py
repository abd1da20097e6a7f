"""What `import docs` reads from a folder. No server is needed."""

import os

import pytest
import yaml

from teamlore.local.git import git, git_program
from teamlore.local.sources.documents import read_documents
from teamlore.local.sources.history import says_retired
from teamlore_core.errors import Invalid
from tests.harness import record

REDIS, POSTGRES = record("Carts", "Carts are in Redis."), record("Carts", "Carts are in Postgres.")
RETIRED = record("Carts", "Carts are in Redis.", status="Superseded by ADR-2")


@pytest.fixture
def repo(shell):
    shell.git("init", "--initial-branch", "main")
    return shell


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def texts(found):
    return {item["ref"]: item["text"] for item in found.items}


def commit_in(repo, year, files):
    repo.environment["GIT_AUTHOR_DATE"] = f"{year}-03-01T12:00:00Z"
    return repo.commit(f"In {year}", files)


def years(folder, field, **options):
    items = read_documents(folder, **options).items
    return {item["ref"]: int(item[field][:4]) for item in items if field in item}


def test_only_what_is_committed_is_read_unless_the_working_tree_is_asked_for(repo):
    repo.commit("one", {"adr/1.md": REDIS, "adr/2.md": "Two.", "adr/.notes/3.md": "Hidden."})
    write(repo.folder / "adr", {"1.md": POSTGRES, "new/draft.md": "Draft.", "staged.md": "Soon."})
    repo.git("add", "adr/staged.md")
    (repo.folder / "adr/2.md").unlink()

    found = read_documents(repo.folder / "adr")
    assert texts(found) == {"1.md": REDIS, "2.md": "Two."} and found.manifest == ["1.md", "2.md"]
    assert list(found.skipped) == ["new/draft.md", "staged.md"]
    assert [warning.split()[0] for warning in found.warnings] == ["1.md", "2.md"]
    one = read_documents(repo.folder / "adr/1.md")
    assert (texts(one), one.manifest, one.skipped) == ({"1.md": REDIS}, None, {})

    on_disk = read_documents(repo.folder / "adr", working_tree=True)
    assert texts(on_disk) == {"1.md": POSTGRES, "new/draft.md": "Draft.", "staged.md": "Soon."}


@pytest.mark.parametrize("has_commits", [False, True])
@pytest.mark.parametrize("path", ["adr", "adr/1.md"])
def test_with_nothing_committed_there_is_a_refusal_and_no_empty_manifest(repo, has_commits, path):
    if has_commits:
        repo.commit("one", {"README.md": "Read."})
    write(repo.folder, {"adr/1.md": REDIS})
    with pytest.raises(Invalid, match=r"committed.*--working-tree"):
        read_documents(repo.folder / path)
    assert texts(read_documents(repo.folder / path, working_tree=True)) == {"1.md": REDIS}


@pytest.mark.parametrize("place", ["committed", "working tree", "outside git"])
def test_files_for_secrets_are_skipped_and_listed(shell, place):
    secret = ["Passwords.TXT", "secrets/prod.md"]
    write(shell.folder / "docs", dict.fromkeys([*secret, "rotate-passwords.md"], "Words."))
    write(shell.folder / "docs", {"credentials.yaml": "status: live\nkey: tulip"})
    if place != "outside git":
        shell.git("init")
        shell.commit("one", {})
    options = {"working_tree": place == "working tree"}

    found = read_documents(shell.folder / "docs", **options)
    assert texts(found) == {"rotate-passwords.md": "Words."} and list(found.skipped) == secret
    for path in (*secret, "secrets"):
        with pytest.raises(Invalid, match="may hold secrets"):
            read_documents(shell.folder / "docs" / path, **options)


@pytest.mark.parametrize("working_tree", [False, True])
def test_a_link_is_followed_only_to_what_the_team_can_read(repo, working_tree):
    write(repo.folder, {".gitignore": "draft.md", "draft.md": "Mine.", ".env": "KEY=tulip"})
    write(repo.folder, {"guide/README.md": REDIS, "docs/1.md": POSTGRES, "../home/diary.md": "No."})
    (repo.folder / "current").symlink_to("guide")
    targets = {
        "absolute.md": repo.home / "diary.md",
        "env.md": "../.env",
        "git.md": "../.git/config",
        "ignored.md": "../draft.md",
        "inside.md": "../current/README.md",
        "loop.md": "loop.md",
        "outside.md": "../../home/diary.md",
    }
    for link, target in targets.items():
        (repo.folder / "docs" / link).symlink_to(target)
    repo.commit("one", {})

    found = read_documents(repo.folder / "docs", working_tree=working_tree)
    assert texts(found) == {"1.md": POSTGRES, "inside.md": REDIS}
    assert {*found.skipped, *found.unreadable} == targets.keys() - {"inside.md"}


def test_a_repository_that_git_cannot_read_is_not_taken_for_a_plain_folder(repo):
    repo.commit("one", {"docs/1.md": REDIS})
    (repo.folder / ".git/HEAD").unlink()
    with pytest.raises(Invalid, match="git cannot read"):
        read_documents(repo.folder / "docs")


def test_a_sparse_checkout_loses_no_record(repo):
    repo.commit("one", {"docs/adr/1.md": REDIS, "docs/rfc/2.md": POSTGRES})
    repo.git("sparse-checkout", "set", "docs/adr")
    assert read_documents(repo.folder / "docs").manifest == ["adr/1.md", "rfc/2.md"]
    found = read_documents(repo.folder / "docs", working_tree=True)
    assert found.manifest is None and "rfc/2.md is not checked out" in found.warnings[0]


def test_a_submodule_is_read_at_its_recorded_commit_and_an_empty_one_removes_nothing(repo):
    repo.commit("one", {"1.md": REDIS})
    repo.git("clone", repo.folder, "docs/shared")
    repo.commit("two", {"docs/2.md": "Two."})
    write(repo.folder, {"docs/shared/1.md": POSTGRES})
    repo.git("commit", "--all", "--message", "Unrecorded", folder=repo.folder / "docs/shared")
    assert texts(read_documents(repo.folder / "docs")) == {"2.md": "Two.", "shared/1.md": REDIS}

    repo.git("clone", repo.folder, repo.home / "clone")
    for working_tree in (False, True):
        found = read_documents(repo.home / "clone/docs", working_tree=working_tree)
        assert found.manifest is None and "shared/ is not checked out" in found.warnings[0]


def test_what_cannot_be_read_stays_in_the_manifest(repo):
    files = {
        "1-huge.md": "x" * 6_000_001,
        "2-legacy.md": "Отчёты".encode("cp1251"),
        "3-lfs.md": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
        "4-wide.md": REDIS.replace("\n", "\r\n").encode("utf-16"),
    }
    write(repo.folder, files)
    repo.commit("one", {})
    found = read_documents(repo.folder)
    assert texts(found) == {"4-wide.md": REDIS} and found.manifest == list(files)
    for reason, cause in zip(found.unreadable.values(), ("6 MB", "UTF-8", "LFS"), strict=True):
        assert cause in reason


@pytest.mark.parametrize(
    ("document", "side_file", "content"),
    [
        (
            "7/README.md",
            "7/kep.yaml",
            "---\n# Fields\nstatus: withdrawn # For now\nnumber: 7\n...\n",
        ),
        ("7/index.rst", "7/META.YML", "number: 7\r\nstatus:\r\n  withdrawn\r\n".encode("utf-16")),
        ("7/design.md", "7/proposal.toml", 'status = "withdrawn"\nnumber = 7'),
        ("7.md", "7.meta.json", '{\n\t"number": 7,\n\t"status": "withdrawn"\n}'),
    ],
)
def test_a_side_file_is_sent_as_front_matter(tmp_path, document, side_file, content):
    write(tmp_path, {document: REDIS, side_file: content, "8.md": POSTGRES})
    found = texts(read_documents(tmp_path))
    _, fields, text = found[document].split("---\n")
    assert (yaml.safe_load(fields), text) == ({"status": "withdrawn", "number": 7}, REDIS)
    assert found["8.md"] == POSTGRES
    assert list(texts(read_documents(tmp_path / document)).values()) == [found[document]]


def test_other_data_is_no_side_file(tmp_path):
    documents = dict.fromkeys(("README.md", "1.md", "notes.md"), REDIS)
    data = {
        "1.yaml": "status: rejected",
        "pod.yaml": "kind: Pod\nstatus:\n  phase: Running\n",
        "reply.json": '{"status": 404, "order": {"status": "sent"}}',
        "broken.json": "{",
    }
    write(tmp_path, documents | data)
    found = read_documents(tmp_path)
    assert texts(found) == documents | {"1.md": f"---\nstatus: rejected\n---\n{REDIS}"}
    assert not (found.warnings or found.unreadable)


def test_a_status_beside_a_record_is_never_lost_silently(tmp_path):
    write(tmp_path, dict.fromkeys(("1/README.md", "2/README.md", "3/README.md"), REDIS))
    write(tmp_path, {"1/kep.yaml": "status: retiré".encode("cp1252"), "2/a.yaml": "status: one"})
    write(tmp_path, {"2/b.yaml": "status: two", "3/example.yaml": "status: Running"})
    write(tmp_path, {"3/kep.yaml": "title: Carts\nstatus: withdrawn"})
    found = read_documents(tmp_path)
    assert "1/kep.yaml is not valid UTF-8" in found.unreadable["1/README.md"]
    (warning,) = found.warnings
    assert "2/a.yaml, 2/b.yaml" in warning and "withdrawn" in texts(found)["3/README.md"]


def test_git_dates_a_record_and_its_retirement_through_renames(repo):
    other = record("Mail", "We send mail. " * 20)
    commit_in(repo, 2020, {"adr/1.md": REDIS, "adr/2.md": other, "adr/3/README.md": "Three."})
    commit_in(repo, 2021, {"adr/3/kep.yaml": "status: implemented", "adr/4.md": "Deprecated"})
    commit_in(repo, 2022, {"adr/1.md": RETIRED, "adr/5.md": "Status: accepted"})
    commit_in(repo, 2023, {"adr/2.md": None, "adr/superseded/2.md": other})
    commit_in(repo, 2024, {"adr/3/kep.yaml": "status: replaced", "adr/5.md": "Status: retired"})
    repo.git("mv", "adr", "log")
    commit_in(repo, 2025, {"log/1.md": RETIRED.replace("ADR-2", "[ADR-2](2.md)")})
    commit_in(repo, 2026, {"log/5.md": "Status: accepted"})
    folder = repo.folder / "log"

    born = {"1.md": 2020, "superseded/2.md": 2020, "3/README.md": 2020, "4.md": 2021, "5.md": 2022}
    retired = {"1.md": 2022, "superseded/2.md": 2023, "3/README.md": 2024}
    assert (years(folder, "at"), years(folder, "retired_at")) == (born, retired)
    write(folder, {"5.md": "Status: retired", "6.md": RETIRED})
    assert years(folder, "retired_at", working_tree=True) == retired


def test_two_branches_that_took_the_same_number_keep_their_own_dates(repo):
    commit_in(repo, 2020, {"1.md": "One."})
    repo.git("switch", "--create", "mail")
    commit_in(repo, 2021, {"2.md": "We send mail."})
    repo.git("switch", "main")
    commit_in(repo, 2022, {"2.md": REDIS})
    repo.git("switch", "mail")
    repo.environment["GIT_COMMITTER_DATE"] = "2090-01-01T00:00:00Z"  # The newest, for certain.
    commit_in(repo, 2023, {"2.md": None, "3.md": "We send mail."})
    repo.git("merge", "--no-edit", "main")
    assert years(repo.folder, "at") == {"1.md": 2020, "2.md": 2022, "3.md": 2021}


def test_the_end_of_a_shallow_clone_dates_nothing(repo):
    commit_in(repo, 2020, {"1.md": REDIS, "2.md": "Status: accepted"})
    commit_in(repo, 2021, {"1.md": RETIRED})
    commit_in(repo, 2022, {"2.md": "Status: deprecated", "3.md": "Three."})
    repo.git("clone", "--depth=2", repo.folder.as_uri(), clone := repo.home / "clone")
    assert (years(clone, "at"), years(clone, "retired_at")) == ({"3.md": 2022}, {"2.md": 2022})
    found = read_documents(clone)
    assert "author" not in found.items[0] and "--unshallow" in found.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "* **Status:** superseded",
        "| Status | Deprecated |",
        "Status\n======\n\nobsolete",
        "- [ ] Accepted\n- [x] Superseded",
        "# 3. Carts (deprecated)",
        "> **Note:** this decision has been superseded.",
        "## Status\n\nAccepted\n\nSuperceded by [4. Postgres](4.md)",
        "superseded-by: 12",
    ],
)
def test_the_plain_ways_to_retire_a_record_are_known(text):
    assert says_retired("1.md", text)


@pytest.mark.parametrize(
    "text",
    [
        "The old cache was\nreplaced by a queue.",
        "Deprecated APIs are removed after a year.",
        "This field is deprecated.",
        "### Deprecated\n\nThe old flags.",
        "Status: partly superseded",
        "Status\n\n- [ ] Superseded\n- [x] Accepted",
        "Status: accepted\n<!--\nSuperseded by ADR-0\n-->",
        "superseded-by:\nreplaces: 3",
        "Superseded by: N/A",
    ],
)
def test_prose_and_empty_fields_retire_nothing(text):
    assert not says_retired("1.md", text)


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_a_program_called_git_in_the_repository_is_not_run(repo, monkeypatch, entry):
    installed = git_program()
    for name in ("git", "git.exe", "bin/git"):
        write(repo.folder, {name: "#!/bin/sh\necho impostor"})
        (repo.folder / name).chmod(0o755)
    monkeypatch.chdir(repo.folder)
    monkeypatch.setenv("PATH", entry + os.pathsep + os.environ["PATH"])
    assert git_program() == installed and git(repo.folder, "--version").startswith("git version")
    monkeypatch.setenv("PATH", entry)
    assert git(repo.folder, "--version") is None


def test_where_a_shallow_clone_ends_nothing_is_anchored(repo):
    repo.commit("one", {"old.py": "old"})
    repo.commit("two", {"adr/1.md": "Carts are in Redis.", "carts.py": "carts"})
    repo.commit("three", {"adr/2.md": "We send mail.", "mail.py": "mail"})
    repo.git("clone", "--depth=2", repo.folder.as_uri(), repo.home / "clone")
    items = read_documents(repo.home / "clone/adr").items
    assert {item["ref"]: item["files"] for item in items if "files" in item} == {
        "2.md": ["mail.py"]
    }
