import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    text = "# Café\n\nIt’s decided.\n"
    assert decode_text(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ("# Menus\n\nCafé\n".encode("cp1252"), "not valid UTF-8 at line 3"),
        ("Отчёты".encode("cp1251"), "not valid UTF-8 at line 1"),
        ("# 決定\n".encode("shift_jis"), "not valid UTF-8 at line 1"),
        ("Zürich\n".encode("utf-8-sig") + b"caf\xe9", "not valid UTF-8 at line 2"),
        ("One\nTwo".encode("utf-16")[:-1], "not valid UTF-16-LE at line 2"),
        (b"PK\x03\x04\0\0", "binary"),
    ],
)
def test_any_other_encoding_is_refused_by_name(data, fault):
    with pytest.raises(Invalid, match=f"^menus.md .*{fault}.* Save it with the encoding UTF-8"):
        decode_text(data, "menus.md")


@given(st.binary(max_size=30), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_any_bytes_are_read_or_refused(data, encoding):
    try:
        assert "\0" not in decode_text("".encode(encoding) + data)
    except Invalid as refusal:
        assert "encoding" in str(refusal)
