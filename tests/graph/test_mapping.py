"""Between stored properties and an archive's records, on the records of a real backup."""

import msgspec
import pytest

from teamlore_core.models import archives
from teamlore_graph import mapping
from teamlore_graph.records import Record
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
