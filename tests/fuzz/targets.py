"""What must hold of each reader, whatever it is given. A target takes any text."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import msgspec

from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.logs import NotALog, read_log
from teamlore.instructions.block import check_unedited, checksum_in, with_block, without_block
from teamlore.instructions.passages import split
from teamlore.instructions.statements import statements_of
from teamlore.instructions.sync.render import safe_lines
from teamlore_core import limits
from teamlore_core.diffs import parse_diff
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models.memories import Note
from teamlore_core.models.relations import Status
from teamlore_core.redaction import redact, redact_credentials
from teamlore_core.redaction.credentials import redact_diff
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.markup.formats import as_markdown

TOKEN = "ghp_" + "a1B2c3D4" * 4


def record(suffix, text):
    """Any text is a record, whose fields fit the store and whose links lie within their text."""
    document = ParsedDocument(f"0001-a{suffix}", text)
    assert 0 < len(document.title) <= limits.TITLE_CHARS
    assert 0 < len(document.gist) <= limits.CONTENT_CHARS
    assert document.status in (None, *get_args(Status))
    assert len(document.prose) <= 20 * len(text)
    for block in (block for section in document.sections for block in section.blocks):
        assert all(0 <= at.start <= at.end <= len(block.text.plain) for at in block.text.links)
    memory = SimpleNamespace(kind="documents", ref=f"a{suffix}", text=text, title=document.title)
    said = (document.title, document.gist, document.prose, document.date, document.authors)
    msgspec.json.encode([*said, document.rejected_options, as_markdown(memory)])


def transcript(text):
    """A file is a log or is said not to be, and the server takes each note that it yields."""
    with tempfile.TemporaryDirectory() as folder, suppress(NotALog):
        file = Path(folder, "log")
        file.write_bytes(text.encode())
        distilled = distil(read_log(file), Path(folder))
        for finding in distilled.notes:
            assert f" {TOKEN}" not in finding.content
            msgspec.json.decode(msgspec.json.encode(finding.as_item("task")), type=Note)
        msgspec.json.encode(distilled.todos)


def diff(text):
    """It is refused, or each file has a path, and each line a sign and a place."""
    assert redact_diff(text).count("\n") == text.count("\n")
    with suppress(Invalid):
        files = parse_diff(text)
        hunks = [hunk for file in files for hunk in file.hunks]
        assert all(file.path for file in files)
        assert sum(len(hunk.lines) for hunk in hunks) <= text.count("\n")
        for hunk in hunks:
            assert all(sign in "+- " and number > 0 for sign, number, _ in hunk.numbered())


def sync_block(text):
    """As a note or as the user's file, the text leaves a block that comes out as it went in."""
    with suppress(Conflict):
        check_unedited(text)
    own = without_block(text)
    assert checksum_in(own) is None
    body = "\n".join(piece.text for piece in safe_lines(text))
    synced = with_block(own, body)
    check_unedited(synced)
    assert synced.startswith(own) and without_block(synced) == own
    assert with_block(synced, body) == synced


def instructions(text):
    """An instruction file's statements say something, and fit a memory."""
    passages = split(text)
    for piece in [*passages, *(each.passage for each in statements_of(passages))]:
        assert piece.content.strip() and len(piece.title or "") <= limits.TITLE_CHARS
        assert len(piece.files) <= limits.FILES_PER_MEMORY and all(piece.files)


def redaction(text):
    """No text hides a token that stands in it, or changes unless something is masked."""
    middle = len(text) // 2
    for mask in (redact_credentials, redact, partial(redact, urls=True)):
        assert TOKEN not in mask(f"{text[:middle]} {TOKEN} {text[middle:]}")
        masked = mask(text)
        assert masked == text or "[REDACTED_" in masked
        assert len(masked) <= 8 * len(text)


TARGETS = {
    "markdown": partial(record, ".md"),
    "restructuredtext": partial(record, ".rst"),
    "asciidoc": partial(record, ".adoc"),
    "plain": partial(record, ".txt"),
    "transcript": transcript,
    "diff": diff,
    "sync-block": sync_block,
    "instructions": instructions,
    "redaction": redaction,
}
