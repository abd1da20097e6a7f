"""What release 0.1.0 kept in the state folder still opens."""

from teamlore.agents.transcripts.capture import ProgressFile
from teamlore.instructions.migration import Migrated
from teamlore.instructions.passage_manifest import Manifest


def test_a_capture_ledger_still_knows_what_was_sent(tmp_path):
    file = tmp_path / "ledger.json"
    file.write_text('{"spooled":["a1"],"spooling":["b2"],"logs":{"c3":"/logs/one.jsonl"}}')

    progress = ProgressFile(file).progress
    assert (progress.spooled, progress.spooling, progress.overruled) == ({"a1"}, {"b2"}, set())


def test_a_migrated_passage_still_counts_as_saved(tmp_path):
    file = tmp_path / "manifest.json"
    entry = '{"file":"/shop/AGENTS.md","project":"shop","id":"d4","saved_as":"e5"}'
    file.write_text(f'{{"version":1,"entries":{{"f6":{entry}}}}}')

    migrated = Manifest(file, Migrated).entries["f6"]
    assert (migrated.id, migrated.awaits_merge, migrated.is_undone) == ("d4", False, False)
