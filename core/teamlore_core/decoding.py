"""Bytes to text: UTF-8, or the UTF-16 or UTF-32 that a byte order mark announces."""

import json

from teamlore_core.errors import Invalid


def decode_text(data: bytes, name: str = "It") -> str:
    """Return the text with `\\n` line ends. `name` is what a refusal calls the data."""
    return normal_text(decode_exactly(data, name))


def decode_exactly(data: bytes, name: str = "It") -> str:
    """Return the text with its own line ends. Other encodings are refused, never guessed."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        fault = f"is not valid {error.encoding.upper()} at line {line}"
    else:
        if "\0" not in text:
            return text
        fault = "holds a NUL character, so it is binary or in an unknown encoding"
    raise Invalid(f"{name} {fault}. Save it with the encoding UTF-8.")


def normal_text(text: str) -> str:
    """Drop a byte order mark and a DOS end-of-file mark, and make every line end `\\n`."""
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
