"""Text files as people really save them."""

import codecs

from teamlore_core.errors import Invalid

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHARS_PER_STRAY_NUL = 500


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252 into text with `\\n` line ends."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if text.count("\0") <= 1 + len(text) // _CHARS_PER_STRAY_NUL:
            return normal_text(text.replace("\0", ""))
    raise Invalid("It is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8.")


def normal_text(text: str) -> str:
    """Drop a byte order mark and a DOS end-of-file mark, and make every line end `\\n`."""
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows as zeros in every other byte.
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    is_wide = even + odd > max(1, len(data[:4096]) // 50)
    if is_wide and odd > 8 * even:
        return ("utf-16-le",)
    if is_wide and even > 8 * odd:
        return ("utf-16-be",)
    return ("utf-8", "cp1252")
