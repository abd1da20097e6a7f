"""Splits Markdown by heading and bullet into passages.

Refs and manifests know a passage by its text, so where the cuts fall must never change.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from teamlore.instructions.block import without_block
from teamlore.instructions.rules import FrontMatter
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.decoding import decode_text, normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import SavedMemory
from teamlore_core.privacy import leaves_private_open, without_private
from teamlore_core.quoting import CLOSING, OPENING, framed_parts, without_frames
from teamlore_core.redaction import redact_fields
from teamlore_core.text import clip, is_lead_in

_EVERY_FILE = ("**", "**/*")
# In a list, a name such as `@types/node` is more likely a package.
_IMPORT = re.compile(r"\s*(?:@\S+|[-*+]\s+@\S+\.(?:mdc?|txt))\s*", re.I)
# Pasting from a web page leaves no-break spaces, after which Markdown sees no bullet or heading.
_LINE_START = re.compile(r"^[ \xa0]*(?:(?:[-*+]|#+|\d+[.)])\xa0)?", re.M)
_BULLET = re.compile(r" {0,3}[-*+](?:[ \t]{1,4}|$)", re.M)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# These belong to the passage before them.
_EXAMPLES = frozenset({"fence", "code_block", "table_open"})
_DIVIDERS = frozenset({"heading_open", "hr", "bullet_list_open"})
_LISTS = frozenset({"bullet_list_open", "ordered_list_open"})


@dataclass(frozen=True)
class Passage:
    """Its title is the path of headings above it, and its files are the front matter's globs."""

    content: str
    title: str | None = None
    files: tuple[str, ...] = ()
    is_item: bool = field(default=False, compare=False)  # Of a list with bullets.


def read_passages(file: Path) -> list[Passage]:
    """Split a file, or raise Invalid with its name and what is wrong with it."""
    try:
        if file.exists() and not file.is_file():
            raise Invalid("It is not a file.")
        text = decode_text(file.read_bytes())
        _require_closed_tags(without_block(text))
        passages = split(text)
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None
    except Invalid as error:
        raise Invalid(f"{file} cannot be read: {error}") from None
    if any(len(passage.content) > limits.CONTENT_CHARS for passage in passages):
        raise Invalid(f"{file} has a passage of over {limits.CONTENT_CHARS:,} characters.")
    return passages


def split(text: str) -> list[Passage]:
    """Return the passages, without Teamlore's own block, private text and imports."""
    text = without_frames(without_private(without_block(normal_text(text))))
    text = _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), text)
    matter = FrontMatter(text)
    files, text = _globs(matter), matter.body
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    return [
        Passage(_without_bullet(block), title, files, is_item=bool(_BULLET.match(block)))
        for title, block in _passages(tokens, _content_lines(text, tokens))
        if any(char.isalnum() for char in block)
    ]


def save_passage(
    client: Client, namespace: str, passage: Passage, *, even_if_forgotten: bool, **fields: Any
) -> SavedMemory:
    """Save it directly, since an import job would always skip a text that was once forgotten."""
    # A file does not say when a passage was written, so it counts as older than any forgetting.
    fields["unless_forgotten_since"] = None if even_if_forgotten else "1970-01-01"
    files = passage.files or None
    return client.save(namespace, passage.content, title=passage.title, files=files, **fields)


def text_key(content: str) -> str:
    """Hash a text as the server would store it, whatever its case, spacing and end punctuation."""
    masked = redact_fields({"content": content})["content"]
    plain = " ".join(unicodedata.normalize("NFC", masked).casefold().split()).rstrip(".!?;:, ")
    return digest(plain)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _require_closed_tags(text: str) -> None:
    """An open tag hides all the rest, which a memory folder would take for a deletion."""
    if leaves_private_open(text):
        raise Invalid("A <private> tag is never closed. Close it, or write it another way.")
    if not all(part.endswith(CLOSING) for part in framed_parts(text)):
        raise Invalid(f"A {OPENING} tag is never closed. Close it, or write it another way.")


def _globs(matter: FrontMatter) -> tuple[str, ...]:
    globs = [] if matter.always_applies else matter.globs("paths", "globs", "applyto")
    return tuple(glob for glob in globs if glob not in _EVERY_FILE)[: limits.FILES_PER_MEMORY]


def _content_lines(text: str, tokens: list[Token]) -> dict[int, str]:
    """Number the lines, less imports and comments. In code, both are content."""
    lines = dict(enumerate(text.split("\n")))
    for token in tokens:
        numbers = [number for number in _span(token) if number in lines]
        if token.type == "paragraph_open":
            for number in numbers:
                if _IMPORT.fullmatch(lines[number]):
                    del lines[number]
        elif token.type == "html_block" and numbers:
            lines[numbers[0]] = _COMMENT.sub("", "\n".join([lines.pop(n) for n in numbers]))
    return lines


def _passages(tokens: list[Token], lines: dict[int, str]) -> Iterator[tuple[str | None, str]]:
    """Yield the title and the text of each top-level block or bullet. Some are empty."""
    headings: dict[str, str] = {}
    current = range(0)  # The passage that the next block may still belong to.
    splits_list = False

    def text_of(span: range) -> str:
        return "\n".join(lines[number] for number in span if number in lines).strip("\n").rstrip()

    for at, token in enumerate(tokens):
        is_bullet = splits_list and token.type == "list_item_open" and token.level == 1
        if not token.map or (token.level and not is_bullet):
            continue
        # "Never do these:" gives its bullets their meaning.
        is_introduced = token.type in _LISTS and _ends_with_lead_in(lines, current)
        if current and (is_introduced or token.type in _EXAMPLES):
            current, splits_list = range(current.start, _span(token).stop), False
            continue
        yield _title(headings), text_of(current)
        # Numbered steps need each other, so only bullets are taken one by one.
        splits_list = is_bullet or token.type == "bullet_list_open"
        current = range(0) if token.type in _DIVIDERS else _span(token)
        if token.type == "heading_open":
            headings = {tag: name for tag, name in headings.items() if tag < token.tag}
            headings[token.tag] = " ".join(tokens[at + 1].content.split())
    yield _title(headings), text_of(current)


def _ends_with_lead_in(lines: dict[int, str], span: range) -> bool:
    from_the_end = (lines.get(number, "").rstrip() for number in reversed(span))
    return is_lead_in(next(filter(None, from_the_end), ""))


def _span(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def _title(headings: dict[str, str]) -> str | None:
    return clip(" > ".join(filter(None, headings.values())), limits.TITLE_CHARS) or None


def _without_bullet(item: str) -> str:
    if not (bullet := _BULLET.match(item)):
        return item
    return re.sub(rf"\n {{0,{bullet.end()}}}", "\n", item[bullet.end() :]).strip()
