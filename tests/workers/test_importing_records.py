"""What an import of records stores and reports, on a real server."""

LOG = "DECISIONS.md"
PNPM = "## 2025-01-14: Packages\n\nWe install with pnpm.\n\n"
FRIDAYS = "## 2025-03-03: Deploys\n\nNothing is deployed on Fridays.\n\n"
WEBP = "## 2025-05-22: Images\n\nImages are WebP.\n\n"


def log(*entries):
    return "# Decisions\n\n" + "".join(entries)


def ids(member):
    return {ref: memory.id for ref, memory in member.by_ref().items()}


def test_a_logs_entries_keep_their_ids_through_edits_and_go_when_they_are_deleted(writer):
    writer.send_documents({LOG: log(PNPM, FRIDAYS)}, source="docs", manifest=[LOG])
    before = ids(writer)
    assert set(before) == {LOG, f"{LOG}#2025-01-14-packages", f"{LOG}#2025-03-03-deploys"}

    job = writer.send_documents({LOG: log(WEBP, PNPM.replace("Packages", "Tools"))}, source="docs")
    assert (job.progress.created, job.progress.renamed, job.progress.removed) == (1, 1, 1)
    renamed = ids(writer)
    assert renamed[f"{LOG}#2025-01-14-tools"] == before[f"{LOG}#2025-01-14-packages"]

    moved = {"log/decisions.md": log(WEBP, PNPM.replace("Packages", "Tools"))}
    writer.send_documents(moved, source="docs", manifest=list(moved))
    assert set(ids(writer).values()) == set(renamed.values())


def test_a_forgotten_entry_stays_forgotten_when_the_log_grows(writer):
    writer.send_documents({LOG: log(PNPM, FRIDAYS)})
    writer.forget(ids(writer)[f"{LOG}#2025-03-03-deploys"])
    writer.send_documents({LOG: log(PNPM, FRIDAYS, WEBP)})
    assert set(ids(writer)) == {LOG, f"{LOG}#2025-01-14-packages", f"{LOG}#2025-05-22-images"}


def test_one_entry_supersedes_another(writer):
    entries = "## D-1: Yarn\n\nWe use Yarn.\n\n## D-2: pnpm\n\nSupersedes: D-1\n\nWe use pnpm.\n"
    job = writer.send_documents({LOG: log(entries)})
    assert writer.by_ref()[f"{LOG}#d-1"].status == "superseded" and job.warnings == []


def test_an_import_names_a_status_that_it_does_not_understand(writer):
    texts = {"0001-till.md": "# Till\n\nStatus: Shelved\nAuthors: Web, Data\n\nSales are queued."}
    for _ in range(2):
        [warning] = writer.send_documents(texts).warnings
        assert warning.startswith('0001-till.md: its status "Shelved"')
    memory = writer.by_ref()["0001-till.md"]
    assert (memory.status, memory.status_as_written) == ("proposed", "Shelved")
    assert memory.authors == ["Web", "Data"]


def test_an_import_of_several_jobs_names_only_the_links_that_none_of_them_completes(writer):
    first = {
        "0001-a.md": "# A\n\nStatus: Superseded by ADR-3",
        "0002-b.md": "# B\n\nStatus: Superseded by ADR-9",
    }
    last = {"0003-c.md": "# C\n\nStatus: Accepted"}
    assert writer.send_documents(first, source="docs", manifest_follows=True).warnings == []
    [warning] = writer.send_documents(last, source="docs", manifest=[*first, *last]).warnings
    assert warning.startswith('0002-b.md: cannot find "ADR-9"')


def test_a_missing_predecessor_is_named_whole_however_late_in_its_paragraph(writer):
    text = (
        f"# A\n\nStatus: Accepted\n\n{'Each error has an id. ' * 12}This supersedes the old plan."
    )
    [warning] = writer.send_documents({"0001-a.md": text}).warnings
    assert 'cannot find "the old plan"' in warning
