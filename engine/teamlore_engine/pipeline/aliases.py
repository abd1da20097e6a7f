"""The handles under which a memory can be cited, and those that a link or a number asks for."""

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
        page = _page(record.ref)
        names |= {f"path:{page}", f"file:{posixpath.basename(page)}"}
    if document:
        names |= {title_alias(name) for name in (*document.labels, document.field("title")) if name}
    numbers = list(_numbers(record, document))
    prefixes = {prefix for prefix, _ in numbers if prefix}
    if prefixes or (numbers and document):  # A note's bare number is a row id, not a name.
        number = numbers[0][1]
        # A folder called `rfcs` says what its records are called.
        folders = re.findall(
            r"[a-z]+", f"{record.source}/{posixpath.dirname(record.ref or '')}".lower()
        )
        known = prefixes
        # A field such as `slug: 7` may name a series, but takes no other name away.
        if numbers[0][0] in ("", *_ANY_RECORD) and document:
            known |= {"", *(folder.removesuffix("s") for folder in folders[-2:])}
        names |= {f"number:{prefix}:{number}" for prefix in known}
    return names - {title_alias("")}


def number_of(record: Record) -> int | None:
    return next((number for _, number in _numbers(record, None)), None)


def title_alias(title: str) -> str:
    return f"title:{field_name(title)}"


def commit_alias(sha: str) -> str:
    return f"commit:{sha[:7].lower()}"


def number_aliases(prefix: str, number: int) -> tuple[str, ...]:
    prefix = prefix.lower()
    exact = f"number:{prefix}:{number}"
    return (exact, f"number::{number}") if prefix in _ANY_RECORD else (exact,)


def is_reused(handle: str) -> bool:
    """Say whether it is a number that other projects give to records of their own."""
    kind, _, rest = handle.partition(":")
    return kind == "number" and rest.partition(":")[0] in _COMMON_SERIES


def series_of(record: Record) -> str:
    """Return the folder in which its number is unique, above any for a status or a year."""
    page = _page(refs.split_ref(record.ref or "")[0])
    folders = f"{record.source}/{posixpath.dirname(page)}".lower().split("/")
    kept = (each for each in folders if not re.fullmatch(r"\d*|final|active", each))
    return "/".join(each for each in kept if not folder_status(each))


def link_aliases(citer: Record, target: str) -> tuple[str, ...]:
    """Return what a link may point to, most exact first."""
    address, _, anchor = (unquote(each).strip() for each in target.partition("#"))
    address = address.partition("?")[0]
    if not address:
        return (title_alias(anchor),) if anchor and refs.split_ref(citer.ref or "")[1] else ()
    name = posixpath.basename(_page(address))
    numbered = _NUMBERED.match(name)
    number = number_aliases(numbered["prefix"] or "", int(numbered["number"])) if numbered else ()
    if "://" in address:
        # Only a numbered name is unlikely to be some other site's page by chance.
        if numbered is None or name.isdigit():
            return ()
        if is_reused(number[0]) and numbered.end() == len(name) and not _is_own(citer, address):
            return ()
        return f"file:{name}", *(each for each in number if not is_reused(number[0]))
    beside = _page(posixpath.join(posixpath.dirname(citer.ref or ""), address))
    # A neighbour keeps its number when it is renamed.
    is_neighbour = "/" not in address.removeprefix("./")
    return f"path:{beside}", f"file:{name}", title_alias(target), *(number if is_neighbour else ())


def may_be_elsewhere(citer: Record, target: str) -> bool:
    """Say whether a link leads out of the project, or to a file that must match by its name."""
    address = target.partition("#")[0].lower()
    is_file = _DOCUMENT_SUFFIX.search(address) is not None
    return not _is_own(citer, address) if "://" in address else is_file and "../" in address


def _is_own(citer: Record, url: str) -> bool:
    """A source in git starts with its host, owner and repository."""
    repository = "/".join((citer.source or "").lower().split("/")[:3])
    return repository.count("/") == 2 and f"//{repository}/" in url.lower()


def _page(path: str) -> str:
    page = _DOCUMENT_SUFFIX.sub("", posixpath.normpath(path.replace("\\", "/").lower()))
    folder, name = posixpath.split(page)
    return folder if folder and name in _FOLDER_PAGES else page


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
    for match in found:
        if int(match["number"]) == int(found[0]["number"]):
            yield match["prefix"] or "", int(match["number"])
    for block in document.header_fields if document else ():
        value = block.text.plain.strip()
        is_own = (
            value.isdecimal() and len(value) < 7 and found and int(value) == int(found[0]["number"])
        )
        if is_own and re.fullmatch(r"[a-z]{2,4}", block.name) and block.name != "id":
            yield block.name, int(value)


def _without_number(title: str) -> str:
    match = _NUMBERED.match(title.lower()) if _NUMBERED_TITLE.match(title) else None
    return title[match.end() :] if match else title
