import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.instructions.block import check_unedited, with_block, without_block
from teamlore.instructions.sync.render import safe_lines
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Conflict

AWKWARD = ["\n", "\r\n", "\r", " ", "a", "é", "# ", "```", "~~~", "---", "@", "<!--", "-->", "\x85"]
MARKERS = ["<!-- teamlore:end -->", "<!-- teamlore:begin 0123456789ab -->", "</team-notes>"]
texts = st.lists(st.sampled_from([*AWKWARD, MARKERS[0]])).map("".join) | st.text()
notes = st.lists(st.sampled_from(AWKWARD + MARKERS)).map("".join)


@given(texts, notes)
def test_whatever_a_note_says_the_block_comes_out_as_it_went_in(text, note):
    body = "\n".join(line.text for line in safe_lines(note))
    synced = with_block(text, body)

    check_unedited(synced)
    assert synced.startswith(text)
    assert with_block(synced, body) == synced
    assert without_block(synced) == text
    assert without_block(with_block(synced, "- Another note")) == text


@given(
    st.lists(st.sampled_from(["Mine", " café", "\n", "\r\n", "\r", "```", "- ", " "])).map("".join),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_file_in_any_encoding_gets_every_byte_back(tmp_path, text, encoding):
    path = tmp_path / "GEMINI.md"
    path.write_bytes(original := text.encode(encoding))

    file = TextFile.read(path)
    file.write(with_block(file.text, "- For all ✓."))
    assert path.read_bytes().startswith(original)
    file = TextFile.read(path)
    assert file.action_for(with_block(file.text, "- For all ✓.")) == "keep"
    file.write(without_block(file.text))
    assert path.read_bytes() == original


def test_text_on_both_sides_of_the_block_stays():
    text = with_block("Above\r\n", "- Old") + "Below\r\n"
    assert "\r\n- New\r\n" in with_block(text, "- New")
    assert without_block(with_block(text, "- New")) == "Above\r\nBelow\r\n"


def test_new_line_ends_are_no_edit_but_new_words_are():
    text = with_block("Mine\n", "- Use tabs")
    check_unedited(text.replace("\n", "\r\n"))
    with pytest.raises(Conflict, match="was edited"):
        check_unedited(text.replace("tabs", "spaces"))
    with pytest.raises(Conflict, match="end marker"):
        check_unedited(text.replace(MARKERS[0], ""))
