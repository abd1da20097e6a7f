import json

import pytest

from teamlore.local.sources.documents import read_documents
from tests.harness import record

REDIS, POSTGRES = record("Carts", "Carts are in Redis."), record("Carts", "Carts are in Postgres.")


@pytest.fixture
def repo(shell, writer):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    return shell


def held(writer):
    return {ref: (memory.content, memory.status) for ref, memory in writer.by_ref().items()}


def test_an_old_checkout_does_not_roll_records_back(repo, writer):
    first = repo.commit(
        "one", {"adr/1-carts.md": REDIS, "adr/2-gone.md": record("Gone", "Soon gone.")}
    )
    repo.commit(
        "two", {"adr/1-carts.md": POSTGRES, "adr/2-gone.md": None, "adr/3-new.md": "Undated."}
    )
    repo.run("import", "docs", "adr")
    latest = held(writer)

    repo.git("checkout", first)
    assert "older than" in repo.run("import", "docs", "adr").stderr
    assert held(writer) == latest
    repo.run("import", "docs", "adr", "--force")
    assert set(held(writer)) == {"1-carts.md", "2-gone.md"}


def test_a_side_branch_only_proposes_until_it_is_merged(repo, writer):
    repo.commit("one", {"adr/1-carts.md": REDIS, "adr/2-mail.md": record("Mail", "We send mail.")})
    repo.run("import", "docs", "adr")
    before = held(writer)

    repo.git("switch", "--create", "idea")
    new = record("Files", "This supersedes ADR-1.")
    repo.commit("two", {"adr/1-carts.md": POSTGRES, "adr/2-mail.md": None, "adr/3-files.md": new})
    assert "side branch" in repo.run("import", "docs", "adr").stderr
    assert held(writer) == before | {"3-files.md": ("This supersedes ADR-1.", "proposed")}
    proposal = writer.by_ref()["3-files.md"].id

    repo.git("switch", "main")
    repo.run("import", "docs", "adr")
    repo.git("merge", "idea")
    repo.run("import", "docs", "adr")
    assert held(writer) == {
        "1-carts.md": ("Carts are in Postgres.", "superseded"),
        "3-files.md": ("This supersedes ADR-1.", "current"),
    }
    assert writer.by_ref()["3-files.md"].id == proposal


def test_a_record_that_was_renamed_on_a_branch_keeps_its_id(repo, writer):
    repo.commit("one", {"adr/1.md": REDIS})
    repo.run("import", "docs", "adr")
    original = writer.by_ref()["1.md"].id
    repo.git("switch", "--create", "idea")
    repo.commit("two", {"adr/1.md": None, "adr/1-carts.md": REDIS})
    repo.run("import", "docs", "adr")
    repo.git("switch", "main")
    repo.run("import", "docs", "adr")
    repo.git("merge", "idea")
    repo.run("import", "docs", "adr")
    assert {ref: each.id for ref, each in writer.by_ref().items()} == {"1-carts.md": original}


def test_history_is_imported_without_noise_and_from_where_it_ended(repo, writer):
    why = "Cache prices\n\nThe price service is too slow for the list page.\n\nSigned-off-by: dev"
    cached = repo.commit(why, {"src/prïces cache.py": "x", "README": "x"})
    for noise in ("wip", "Fix typo in the readme", "Bump yaml from 1.0 to 1.1"):
        repo.commit(noise, {"README": noise})
    repo.git("commit", "--allow-empty", "--message", "Use UTC for every timestamp")
    repo.git("switch", "--create", "side")
    repo.commit("Use tabs instead of spaces", {"style": "x"})
    assert "2 created, 3 skipped" in repo.run("import", "git").stdout
    memory = writer.by_ref()[cached]
    assert (memory.title, memory.files, memory.author) == (
        "Cache prices",
        ["README", "src/prïces cache.py"],
        "dev",
    )
    assert "Signed-off-by" not in memory.content

    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "side")
    undo = repo.commit(
        f'Revert "Cache prices"\n\nThis reverts commit {cached}.', {"src/prïces cache.py": None}
    )
    (job,) = repo.json("import", "git")["jobs"]
    assert (job["progress"]["total"], job["progress"]["created"]) == (2, 2)
    assert writer.edges("SUPERSEDES") == {(undo, "SUPERSEDES", cached)}
    assert writer.by_ref()[cached].status == "superseded"
    assert "Revert" in repo.run("history", memory.id).stdout
    assert "nothing done" in repo.run("import", "git").stdout


def companions(folder):
    return {item["ref"]: item["files"] for item in read_documents(folder).items if "files" in item}


def test_a_record_is_anchored_on_the_code_that_came_with_it(repo, writer):
    repo.commit("one", {"adr/0-first.md": "The root commit.", "db.py": "1", "old.py": "old"})
    code = {"cärts.py": "carts", "db.py": "2", "old.py": None, "requirements.txt": "redis"}
    repo.commit("two", {"adr/1.md": REDIS, "README.md": "Read.", "uv.lock": "1", **code})
    repo.commit("several", {"adr/2.md": "Two.", "adr/3.md": "Three.", "mail.py": "mail"})
    repo.commit("many", {"adr/4.md": "Four.", **{f"lib/{n}.py": f"n = {n}" for n in range(21)}})
    repo.commit("move", {"cärts.py": None, "shop/carts.py": "carts", "unrelated.py": "else"})
    repo.git("mv", "adr", "decisions")
    repo.commit("move the records", {"cärts.py": "Another file, under the old name."})
    (repo.folder / "decisions/5.md").write_text("Not committed.")

    files = ["db.py", "requirements.txt", "shop/carts.py"]
    assert companions(repo.folder / "decisions") == {"1.md": files}
    assert companions(repo.folder / "decisions/2.md") == {}
    repo.run("import", "docs", "decisions")
    assert writer.by_ref()["1.md"].files == files


def test_another_repositorys_documents_need_a_namespace(repo, writer):
    repo.git("remote", "add", "origin", "git@git.example:acme/shop.git")
    repo.commit("one", {"adr/1.md": REDIS})
    other = repo.home / "blog"
    repo.git("clone", repo.folder, other)
    repo.git("remote", "set-url", "origin", "git@git.example:acme/blog.git", folder=other)
    del repo.environment["TEAMLORE_NAMESPACE"]

    refusal = repo.run("import", "docs", other / "adr", expect=2).stderr
    assert all(word in refusal for word in ("acme/blog", "acme/shop", "--namespace"))
    assert "1 created" in repo.run("import", "docs", other / "adr", "-n", writer.namespace).stdout


def test_all_that_was_left_out_or_misread_is_said_beside_the_json(repo, writer):
    unclear = record("Mail", "We send mail.", date="03/04/2025")
    repo.commit("one", {"adr/1.md": REDIS, "adr/2.md": unclear, "adr/passwords.txt": "tulip"})
    (repo.folder / "adr/3.md").write_text(record("Draft", "Not yet."))
    done = repo.run("import", "docs", "adr", "--json")
    assert set(json.loads(done.stdout)["skipped"]) == {"3.md", "passwords.txt"}
    assert all(word in done.stderr for word in ("3.md", "passwords.txt", "03/04/2025"))

    assert "1 created" in repo.run("import", "docs", "adr/3.md", "--working-tree").stdout
    assert set(writer.by_ref()) == {"1.md", "2.md", "3.md"}


def test_one_file_updates_its_record_with_the_status_and_day_from_its_side_file(repo, writer):
    readme, fields = "keps/7-disks/README.md", "keps/7-disks/kep.yaml"
    repo.environment["GIT_AUTHOR_DATE"] = "2021-03-01T12:00:00Z"
    repo.commit("one", {readme: "# Disks\n\nJobs share a disk.", fields: "status: implemented"})
    repo.run("import", "docs", "keps")
    repo.environment["GIT_AUTHOR_DATE"] = "2023-03-01T12:00:00Z"
    repo.commit("two", {fields: "status: replaced # By quotas."})

    assert "1 updated" in repo.run("import", "docs", readme).stdout
    (memory,) = writer.by_ref().values()
    assert (memory.ref, memory.status) == ("7-disks/README.md", "superseded")
    assert (memory.valid_from.year, memory.valid_to.year) == (2021, 2023)
