"""Between stored properties and models, mostly on the records of a real backup."""

import msgspec
import pytest

from teamlore_core.models import archives
from teamlore_core.times import to_datetime
from teamlore_engine.ingest.replies import job_reply
from teamlore_graph import mapping
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store.jobs import JobRecord
from tests.archiving import FIXTURES

_, *LINES, _ = (FIXTURES / f"backup-{archives.VERSION}.jsonl").read_bytes().splitlines()
RECORDS = [msgspec.json.decode(line, type=archives.Record) for line in LINES]


def test_an_archive_holds_every_field_of_a_memory_that_is_not_derived():
    left_out = set(Record.__struct_fields__) - set(archives.Memory.__struct_fields__)
    assert left_out == {"space", "link_job", "text_key", "wording_key"}


def test_a_memory_comes_back_from_the_store_as_it_was():
    memories = [each for each in RECORDS if isinstance(each, archives.Memory)]
    apart = set(archives.Memory.__struct_fields__) - set(Record.__struct_fields__)
    assert memories
    for memory in memories:
        record = mapping.memory_to_stored(memory, "space")
        given = {name: getattr(memory, name) for name in apart}
        assert mapping.memory_to_archive(record, **given) == memory


@pytest.mark.parametrize(
    "shape", [archives.Edit, archives.Job, archives.Source, archives.Token, archives.Tombstone]
)
def test_times_are_stored_as_microseconds_and_come_back_as_dates(shape):
    record = next(each for each in RECORDS if isinstance(each, shape))
    stored = mapping.to_stored(record)
    times = [value for name, value in stored.items() if name.split("_")[-1] == "at" and value]
    assert all(isinstance(time, int) for time in times)
    place = {name: getattr(record, name, None) for name in ("namespace", "owner")}
    assert mapping.from_stored(shape, stored | place) == record


def test_a_job_is_shown_with_its_report_and_its_times_as_dates():
    sender = {"user_id": "u", "user_name": "ana"}
    job = JobRecord(id="j", space="s", kind="notes", queue="bulk", created_at=7, **sender)
    job.report.warn(["Too long"])
    shown = job_reply(View(lambda *_: [], Access({"s": "shop"}, frozenset())), job)
    assert (shown.namespace, shown.submitted_by, shown.warnings) == (
        "shop",
        "ana",
        ["Too long"],
    )
    assert (shown.created_at, shown.finished_at, shown.source) == (to_datetime(7), None, None)
