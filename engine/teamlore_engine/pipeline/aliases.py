"""Aliases: the names by which one memory cites another, such as its path, number or title.

They are stored as hashes, so their spelling is part of the store's format.
"""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from teamlore_engine.documents import refs
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.markup.outline import field_name
from teamlore_engine.documents.metadata.dates import DATE
from teamlore_engine.documents.metadata.status import folder_status
from teamlore_graph.records import Record

_DOCUMENT_SUFFIX = re.compile(r"\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt|html?)$")
_FOLDER_PAGES = ("readme", "index")
_NUMBERED = re.compile(
    r"(?!\d{4}-\d\d-\d\d|(?:19|20)\d{6})"
    r"(?:(?P<prefix>[a-z]{2,12}|d)[ _#-]{0,3})?(?P<number>\d{1,6})(?![a-z\d]|\.\d)[\W_]*"
)
_NUMBERED_TITLE = re.compile(
    r"\d+[.:]|(?:[A-Z]{2,12}|D)[ _#-]{0,3}\d|[A-Za-z]{2,12}[ #-]{1,2}\d+ ?[:.–—-]"
)
# Words that cite a numbered record whose own name has no prefix, as `0012-use-redis.md`.
_ANY_RECORD = ("adr", "madr", "dr", "decision", "record", "proposal")
# Every project has an ADR-2 of its own, but there is only one PEP 2.
_COMMON_SERIES = ("", "d", "dec", "rfc", "rfd", *_ANY_RECORD)
_NUMBER_FIELD = re.compile(r"(?:\w+ )?number|adr|rfc")


def aliases_of(record: Record, document: ParsedDocument | None) -> set[str]:
    """Return every name by which the memory can be cited."""
    names: set[str] = set()
    if record.kind in ("conversation", "code"):
        return names
    if record.title:
        names |= {title_alias(record.title), title_alias(_without_number(record.title))}
    if record.kind == "commits":
        return names | {commit_alias(record.ref or "")}
    if record.ref and document and document.is_entry:
        # It is also cited by its day, or by its title without that.
        names.add(title_alias(re.sub(DATE, "", record.title or "")))
        names |= {title_alias(f"{document.date:%Y-%m-%d}")} if document.date else set()
    elif record.ref and document:
        names |= {f"path:{_page(record.ref)}", file_alias(record.ref)}
    if document:
        names |= {title_alias(name) for name in (*document.labels, document.field("title")) if name}
    return (names | _own_number_aliases(record, document)) - {title_alias("")}


def number_of(record: Record) -> int | None:
    return next((number for _, number in _numbers(record, None)), None)


def title_alias(title: str) -> str:
    return f"title:{field_name(title)}"


def file_alias(path: str) -> str:
    return f"file:{posixpath.basename(_page(path))}"


def commit_alias(sha: str) -> str:
    return f"commit:{sha[:7].lower()}"


def number_aliases(prefix: str, number: int) -> tuple[str, ...]:
    prefix = prefix.lower()
    exact = f"number:{prefix}:{number}"
    return (exact, f"number::{number}") if prefix in _ANY_RECORD else (exact,)


def is_reused(alias: str) -> bool:
    """Say whether the alias is a number such as ADR-2, which other projects use too."""
    kind, _, rest = alias.partition(":")
    return kind == "number" and rest.partition(":")[0] in _COMMON_SERIES


def series_of(record: Record) -> str:
    """Return the folder in which a record's number is unique, ignoring status and year folders."""
    page = _page(refs.split_ref(record.ref or "")[0])
    folders = f"{record.source}/{posixpath.dirname(page)}".lower().split("/")
    kept = (each for each in folders if not re.fullmatch(r"\d*|final|active", each))
    return "/".join(each for each in kept if not folder_status(each))


def link_aliases(record: Record, target: str) -> tuple[str, ...]:
    """Return what a link may point to, most exact first."""
    address, _, anchor = (unquote(each).strip() for each in target.partition("#"))
    address = address.partition("?")[0]
    if not address:
        return (title_alias(anchor),) if anchor and refs.split_ref(record.ref or "")[1] else ()
    name = posixpath.basename(_page(address))
    numbered = _NUMBERED.match(name)
    number = number_aliases(numbered["prefix"] or "", int(numbered["number"])) if numbered else ()
    if "://" in address:
        # Only a numbered name is unlikely to be some other site's page by chance.
        if numbered is None or name.isdigit():
            return ()
        if is_reused(number[0]) and numbered.end() == len(name) and not _is_own(record, address):
            return ()
        return f"file:{name}", *(each for each in number if not is_reused(number[0]))
    beside = _page(posixpath.join(posixpath.dirname(record.ref or ""), address))
    # A neighbour keeps its number when it is renamed.
    is_neighbour = "/" not in address.removeprefix("./")
    return f"path:{beside}", f"file:{name}", title_alias(target), *(number if is_neighbour else ())


def may_be_elsewhere(record: Record, target: str) -> bool:
    """Say whether a link leads out of the project, or to a file that must match by its name."""
    address = target.partition("#")[0].lower()
    is_file = _DOCUMENT_SUFFIX.search(address) is not None
    return not _is_own(record, address) if "://" in address else is_file and "../" in address


def _is_own(record: Record, url: str) -> bool:
    """Say whether a URL is in the record's repository: the first three parts of its source."""
    repository = "/".join((record.source or "").lower().split("/")[:3])
    return repository.count("/") == 2 and f"//{repository}/" in url.lower()


def _page(path: str) -> str:
    """Return a path without its suffix. A README or an index page stands for its folder."""
    page = _DOCUMENT_SUFFIX.sub("", posixpath.normpath(path.replace("\\", "/").lower()))
    folder, name = posixpath.split(page)
    return folder if folder and name in _FOLDER_PAGES else page


def _own_number_aliases(record: Record, document: ParsedDocument | None) -> set[str]:
    numbers = list(_numbers(record, document))
    prefixes = {prefix for prefix, _ in numbers if prefix}
    if not (prefixes or (numbers and document)):  # A note's bare number is a row id, not a name.
        return set()
    first_prefix, number = numbers[0]
    if document and first_prefix in ("", *_ANY_RECORD):
        # A record in a folder called `rfcs` is also cited as an RFC.
        folder = f"{record.source}/{posixpath.dirname(record.ref or '')}".lower()
        prefixes |= {"", *(name.removesuffix("s") for name in re.findall(r"[a-z]+", folder)[-2:])}
    return {f"number:{prefix}:{number}" for prefix in prefixes}


def _numbers(record: Record, document: ParsedDocument | None) -> Iterator[tuple[str, int]]:
    """Yield the prefix and number that each of the memory's own names gives it."""
    file, entry = refs.split_ref(record.ref or "")
    spellings = [entry or posixpath.basename(_page(file))] if record.ref else []
    if entry and re.match(r"\d{4}-\d|\d+-\w", entry):  # It starts with a date.
        spellings = []
    if record.title and _NUMBERED_TITLE.match(record.title):
        spellings.append(record.title.lower())
    if document and (stated := document.field("id")):
        spellings.append(stated.lower())
    if document:
        numbers = (each for each in document.header_fields if _NUMBER_FIELD.fullmatch(each.name))
        spellings += (each.text.plain.strip().lower() for each in numbers)
    found = [match for match in map(_NUMBERED.match, spellings) if match]
    if not found:
        return
    number = int(found[0]["number"])
    yield from ((each["prefix"] or "", number) for each in found if int(each["number"]) == number)
    # A short field that repeats the number, such as `eip: 7`, names its series.
    for block in document.header_fields if document else ():
        value = block.text.plain.strip()
        is_own = value.isdecimal() and len(value) < 7 and int(value) == number
        if is_own and re.fullmatch(r"[a-z]{2,4}", block.name) and block.name != "id":
            yield block.name, number


def _without_number(title: str) -> str:
    match = _NUMBERED.match(title.lower()) if _NUMBERED_TITLE.match(title) else None
    return title[match.end() :] if match else title
