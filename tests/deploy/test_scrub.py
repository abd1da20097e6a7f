"""`teamlore scrub`, and what it leaves when it is cut short."""

from contextlib import suppress
from pathlib import Path

import pytest

from teamlore_deploy.data_folder import DataFolder
from tests.archiving import answers, assert_alike, exported, furnish
from tests.harness import NO_OPTIONAL_MODELS, Team, eventually
from tests.isolation.test_secrets import files_holding, marker


@pytest.mark.parametrize(("renames", "survivor"), [(0, "old"), (1, "old"), (2, "new")])
def test_a_crash_while_the_stores_change_places_leaves_a_whole_one(
    tmp_path, monkeypatch, renames, survivor
):
    folder, rename, turns = DataFolder(tmp_path), Path.rename, iter(range(renames))
    for store, age in ((folder.store, "old"), (folder.staging / "data", "new")):
        store.mkdir(parents=True)
        (store / age).touch()

    def rename_until_the_crash(source, target):
        next(turns)
        rename(source, target)

    with monkeypatch.context() as patch, suppress(StopIteration):
        patch.setattr(Path, "rename", rename_until_the_crash)
        patch.setattr("os.sync", lambda: None)
        folder.replace_store()
    folder.clear_staging()
    with folder.claimed():
        folder.clear_staging()
    assert list(folder.neo4j.rglob("*")) == [folder.store, folder.store / survivor]


def test_a_store_that_runs_or_is_missing_is_refused(server, shell):
    assert "Another server" in shell.run("scrub", "--data", server.data, expect=1).stderr
    assert "no store" in shell.run("scrub", "--data", "typo", expect=1).stderr
    assert not (shell.folder / "typo").exists()


@pytest.mark.slow
def test_what_was_forgotten_leaves_the_disk_and_all_else_stays(new_server, shell):
    server, (forgotten, kept) = new_server(), (marker(), marker())
    settings = NO_OPTIONAL_MODELS | {"TEAMLORE_BACKUP_HOURS": ""}  # The default, not the tests' 0.
    server.start(**settings)
    writer = Team(server).member("writer")
    doomed = writer.remember(f"The vault opens with {forgotten * 4}")
    (backup,) = eventually(lambda: list(server.data.glob("backups/*.gz")))
    furnish(writer)
    writer.remember(f"The mascot is called {kept * 4}")
    writer.forget(doomed.id)
    records, found = exported(writer, vectors=True)[1:], answers(writer)
    cache = server.settings().cache_folder
    server.stop()
    assert all(files_holding(server.data, forgotten, kept))

    shell.environment["TEAMLORE_CACHE_DIR"] = str(cache)
    assert shell.json("scrub", "--data", server.data)["backups_kept"] == [str(backup)]
    assert list(map(bool, files_holding(server.data, forgotten, kept))) == [False, True]
    assert backup.name in shell.run("scrub", "--data", server.data, "--delete-backups").stdout
    assert not backup.exists()

    server.start(**settings)
    assert exported(writer, vectors=True)[1:] == records
    assert_alike(answers(writer), found)
    assert writer.texts(kept * 4, mode="keyword") == [f"The mascot is called {kept * 4}"]
    assert writer.remember("Refunds take five days")
    assert eventually(lambda: list(server.data.glob("backups/*.gz")))
