"""Joins the passages of a file that was written to be read whole into texts that stand alone.

Clutter, which instructs nobody, is taken out first: images, a table of contents and greetings.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from markdown_it import MarkdownIt

from teamlore.instructions.passages import Passage
from teamlore_core import limits
from teamlore_core.text import is_lead_in, sentence_spans

# A section's paragraphs are joined up to this much prose, as each may lean on the one before.
_USUAL_CHARS = 700
# A paragraph this short seldom stands alone, and joins its neighbour up to `_LONG_CHARS`.
_SHORT_CHARS = 200
_LONG_CHARS = 2_000
_FRAGMENT_WORDS = 4

_BOLD = r"(?:\*\*[^*\n]++\*\*|__[^_\n]++__)"
# A line in bold, or the summary of a folded part, is a heading in all but name.
_LABEL = re.compile(rf"{_BOLD}(?<![.!]..)|<details\b.*</summary>", re.DOTALL)
_OWN_TOPIC = re.compile(rf"{_BOLD}(?:(?<=[:.]..)|:|(?:.{{0,60}}:)? *+$)|<details\b", re.MULTILINE)
_STEP = re.compile(r" {0,3}(\d{1,9})[.)]\s")
_STRUCTURE = re.compile(r"^ {0,3}(?:(?:[-*+]|\d{1,9}[.)])\s|```|~~~|\|)", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?。！？][*_)\"”]*+ *+$", re.MULTILINE)
_ADDRESS = re.compile(r"https?://\S+")

_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[^\[\]\n]{0,200}+\])"
_PICTURE = rf"!\[[^\[\]\n]{{0,500}}+\]{_TARGET}|<img\b[^<>]{{0,2000}}+>"
_IMAGE = re.compile(rf"(?P<code>`[^`\n]++`)|\[(?:{_PICTURE})\]{_TARGET}|{_PICTURE}", re.I)
_CONTENTS_ENTRY = re.compile(
    r"^[ \t]*+(?:(?:[-*+]|[\d.]++\)?)[ \t]++)?[*_]*+\[[^\[\]\n]++\]\(#[^()\n]*+\)[*_ \t]*+$\n?",
    re.M,
)
_TAG = re.compile(r"</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>")
_GREETING = re.compile(
    r"\b(?:thank you|thanks(?! to\b)|happy (?:coding|hacking|contributing)"
    r"|we(?: are|['’]re) (?:\w+ )?(?:glad|happy|excited|thrilled)|we (?:welcome|appreciate))\b"
    r"|^\W*+(?:welcome|this (?:file|document|guide) \w+s\b|(?:guidance|instructions) for\b)",
    re.I,
)
# A greeting that also sets a condition or names something may hold a rule.
_SUBSTANCE = re.compile(
    r"[`\d:]|\]\(|n['’]t\b"
    r"|\b(?:but|if|unless|only|not|no|never|always|must|should|please|before|that)\b",
    re.I,
)


@dataclass(frozen=True)
class Part:
    """A passage as it was `written`, and its `text` without clutter."""

    written: Passage
    text: str

    @cached_property
    def title(self) -> str | None:
        return " ".join(_without_images(self.written.title or "").split()) or None

    @property
    def passage(self) -> Passage:
        return Passage(self.text, self.title, self.written.files)

    @cached_property
    def size(self) -> int:
        """How much prose it has. Code and addresses add no topic."""
        return len(_ADDRESS.sub("", _prose_of(self.text)))

    @property
    def leads_in(self) -> bool:
        is_label = not self.written.is_item and _LABEL.fullmatch(self.text) is not None
        return is_label or is_lead_in(self.text)

    @property
    def owns_list(self) -> bool:
        """Whether bullets below it are its own: it is a lead-in, or ends in a numbered step."""
        return self.leads_in or _STEP.match(self.text.rpartition("\n")[2]) is not None

    @property
    def is_prose(self) -> bool:
        """Whether it is a plain paragraph, with no list, table or code of its own."""
        return not self.written.is_item and not _STRUCTURE.search(self.text)

    @property
    def is_fragment(self) -> bool:
        """Whether it is a few words, or a term and its meaning, rather than a sentence."""
        is_term = self.text.startswith(("**", "`", "["))
        is_brief = len(self.text.split()) <= _FRAGMENT_WORDS
        return (is_term or is_brief) and not _SENTENCE_END.search(self.text)


Parts = Sequence[Part]


@dataclass(frozen=True)
class Statement:
    """Passages that become one memory."""

    parts: Parts

    @cached_property
    def passage(self) -> Passage:
        first, last = self.parts[0], self.parts[-1]
        content = first.text if len(self.parts) == 1 else _as_markdown(first)
        for before, part in pairwise(self.parts):
            is_one_list = before.written.is_item and part.written.is_item
            content += ("\n" if is_one_list else "\n\n") + _as_markdown(part)
        return Passage(content, last.title, last.written.files)

    def only(self, is_wanted: Callable[[Part], bool]) -> "Statement":
        """Return the wanted parts, each with its lead-in."""
        kept, lead_in = list[Part](), list[Part]()
        for part in self.parts:
            if is_wanted(part):
                kept, lead_in = [*kept, *lead_in, part], []
            elif part.leads_in or not part.written.is_item:
                lead_in = [part] if part.leads_in else []
        return Statement(kept)


def statements_of(passages: Sequence[Passage]) -> list[Statement]:
    """Join first what cannot do without each other, and then what may lean on what is above."""
    groups = _joined(_joined(_lists_and_blocks(_parts(passages)), _introduces), _shares_topic)
    return [Statement(group) for group in groups if not _is_bare_lead_in(group)]


def _parts(passages: Sequence[Passage]) -> list[Part]:
    """Greetings are looked for only where a file has them: in its first and its last section."""
    ends = {each.title for each in (*passages[:1], *passages[-1:])}
    parts = []
    for passage in passages:
        text = _without_clutter(passage.content)
        if passage.title in ends and not passage.is_item:
            text = _without_greetings(text)
        if any(map(str.isalnum, text)):
            parts.append(Part(passage, text))
    return parts


def _lists_and_blocks(parts: Parts) -> Iterator[Parts]:
    """Yield each part alone, but a list whole if its items need each other or what is above."""
    above: Part | None = None
    for (title, is_list), run in groupby(parts, lambda part: (part.title, part.written.is_item)):
        members = list(run)
        if is_list and _is_one_thing(members, above if above and above.title == title else None):
            yield members
        else:
            yield from ([each] for each in members)
        above = members[-1]


def _is_one_thing(items: Parts, above: Part | None) -> bool:
    if _length(items) > limits.CONTENT_CHARS // 2:
        return False
    if above and above.owns_list:
        return True
    if above and above.is_prose and above.size + _size(items) <= _USUAL_CHARS:
        return True
    fragments = sum(each.is_fragment for each in items)
    return 3 * fragments >= 2 * len(items) and _size(items) <= _LONG_CHARS


def _joined(units: Iterable[Parts], belongs: Callable[[Parts, Parts], bool]) -> list[Parts]:
    groups: list[Parts] = []
    for unit in units:
        fits = groups and _length(groups[-1]) + _length(unit) <= limits.CONTENT_CHARS
        if fits and belongs(groups[-1], unit):
            groups[-1] = [*groups[-1], *unit]
        else:
            groups.append(unit)
    return groups


def _introduces(held: Parts, unit: Parts) -> bool:
    """A lead-in does, and so does a paragraph above a list, and a step above the next."""
    last, first = held[-1], unit[0]
    if first.title != last.title:
        is_subsection = (first.title or "").startswith(f"{last.title} > ")
        return is_subsection and all(each.leads_in for each in held)
    if last.leads_in or (first.written.is_item and last.owns_list):
        return True
    if step := _STEP.match(first.text):
        return not first.written.is_item and (last.is_prose or int(step[1]) > 1)
    is_brief = last.size <= _SHORT_CHARS or len(unit) > 1
    return first.written.is_item and last.is_prose and is_brief and first.title is not None


def _shares_topic(held: Parts, unit: Parts) -> bool:
    last, first = held[-1], unit[0]
    # Without a heading, nothing says that two paragraphs share a topic.
    if not last.title or last.title != unit[-1].title or _OWN_TOPIC.match(first.text):
        return False
    if first.written.is_item or (last.written.is_item and len(held) == 1):
        return False
    sizes = _size(held), _size(unit)
    is_small = sum(sizes) <= _USUAL_CHARS or min(sizes) <= _SHORT_CHARS
    return is_small and _length(held) + _length(unit) <= _LONG_CHARS


def _is_bare_lead_in(group: Parts) -> bool:
    """It led to an image or an import. One of more than a few words may state a rule itself."""
    text = " ".join(each.text for each in group)
    is_brief = len(text.split()) <= _FRAGMENT_WORDS and text.isascii() and "`" not in text
    return is_brief and is_lead_in(text)


def _as_markdown(part: Part) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", part.text) if part.written.is_item else part.text


def _size(parts: Parts) -> int:
    return sum(each.size for each in parts)


def _length(parts: Parts) -> int:
    return sum(len(_as_markdown(each)) + 2 for each in parts)


def _without_clutter(content: str) -> str:
    """Return the text without images and a table of contents. Code is left as it is."""
    parts = [text if is_code else _tidied(text) for is_code, text in _prose_and_code(content)]
    return "".join(parts).strip("\n").rstrip()


def _without_images(text: str) -> str:
    return _IMAGE.sub(lambda found: found["code"] or "", text)


def _without_greetings(content: str) -> str:
    """Return the text without the greetings that open it."""
    for start, end in sentence_spans(content):
        sentence = " ".join(content[start:end].split())
        if not _GREETING.search(sentence) or _SUBSTANCE.search(sentence):
            return content[start:]
    return ""


def _prose_of(content: str) -> str:
    return "".join(text for is_code, text in _prose_and_code(content) if not is_code)


def _tidied(prose: str) -> str:
    rest = _without_images(_CONTENTS_ENTRY.sub("", prose))
    if not any(map(str.isalnum, _TAG.sub("", rest))):
        return prose if prose.isspace() else ""
    return prose if rest == prose else re.sub(r"\n\s*\n", "\n\n", rest)


def _prose_and_code(content: str) -> list[tuple[bool, str]]:
    """Return the text in runs of lines, each with whether it is code."""
    tokens = MarkdownIt("commonmark").disable("inline").parse(content)
    spans = (each.map for each in tokens if each.map and each.type in ("fence", "code_block"))
    code = {number for span in spans for number in range(*span)}
    runs = groupby(enumerate(content.split("\n")), key=lambda line: line[0] in code)
    return [(is_code, "".join(f"{line}\n" for _, line in run)) for is_code, run in runs]
