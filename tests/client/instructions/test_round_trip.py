from hypothesis import example, given, settings
from hypothesis import strategies as st

from teamlore.instructions.passages import read_passages
from tests.client.machine import contents, machine

__all__ = ["machine"]

KEPT = "Invoices are kept for ten years."
LINES = [
    "",
    "  ",
    "# Café",
    "## Tests",
    "- Prices are cents.",
    "  - Round half to even.\t",
    "1. Start the database.",
    "Never do these:",
    "```",
    "| a | b |",
    "---",
    "@docs/style.md",
    "<!-- A note. -->",
    "<private>Mine.</private>",
]


@settings(max_examples=8)
@given(
    lines=st.lists(st.sampled_from(LINES), min_size=1, max_size=8),
    line_end=st.sampled_from(["\n", "\r\n"]),
    ending=st.integers(0, 2),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example(lines=LINES, line_end="\r\n", ending=0, encoding="utf-16")
def test_a_file_ends_as_it_began_after_migrate_sync_and_undo(
    machine, writer, lines, line_end, ending, encoding
):
    writer.save(writer.namespace, KEPT)
    original = (line_end.join(lines) + line_end * ending).encode(encoding)
    file = machine.write("CLAUDE.local.md", original)
    passages = read_passages(file)

    machine.migrate("--share-home")
    assert file.read_bytes() == original
    machine.run("sync", "--tool", "claude-code")
    synced = file.read_bytes()
    assert KEPT in synced.decode(encoding)
    assert read_passages(file) == passages
    machine.run("sync", "--tool", "claude-code")
    assert file.read_bytes() == synced

    machine.run("sync", "--undo")
    machine.migrate("--undo")
    assert file.read_bytes() == original
    assert contents(writer) == {KEPT}
