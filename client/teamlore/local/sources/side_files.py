"""A record's fields that are kept in a data file beside it, as a KEP's are in `kep.yaml`."""

import json
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

SUFFIXES = (".yaml", ".yml", ".toml", ".json")

# Anything larger is data, not a record's fields.
_LARGEST_BYTES = 100_000
_FRONT_PAGES = ("readme", "index", "_index")
_STATUS_WORD = re.compile(rb"\bstat(?:us|e)\b", re.IGNORECASE)
# A key of the outermost mapping, with words for its value: not a Kubernetes object's, nor HTTP's.
_YAML_STATUS = re.compile(
    r"""^["']?(?:status|state)["']?[ \t]*+:(?:\s|\#.*)++ (?!\{|\d|[\w-]++:\s)\S""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_YAML_TITLE = re.compile(r"^title:", re.IGNORECASE | re.MULTILINE)
_YAML_DIVIDER = re.compile(r"^(?:---|\.\.\.)(?:[ \t].*)?$", re.MULTILINE)


def candidates(documents: Iterable[str], files: Iterable[str]) -> dict[str, list[str]]:
    """Return each document's data files: those named for it, else the rest of its folder's.

    A folder's data files belong to its README or index, or to its only document.
    """
    stems: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for ref in documents:
        folder, name = posixpath.split(ref)
        stems[folder][posixpath.splitext(name)[0].lower()].append(ref)
    own: dict[str, list[str]] = defaultdict(list)
    shared: dict[str, list[str]] = defaultdict(list)
    for file in (file for file in files if file.lower().endswith(SUFFIXES)):
        folder, name = posixpath.split(file)
        here, stem = stems[folder], name.lower()
        while "." in stem and stem not in here:  # `0007.meta.yaml` is for `0007.md`.
            stem = stem.rpartition(".")[0]
        for ref in here.get(stem, ()):
            own[ref].append(file)
        if stem not in here:
            pages = list(here) if len(here) == 1 else _FRONT_PAGES
            for ref in (ref for page in pages for ref in here.get(page, ())):
                shared[ref].append(file)
    return shared | own


def front_matter(name: str, data: bytes) -> str | None:
    """Return the file's fields as a block of YAML front matter, or None if it holds no status."""
    if len(data) > _LARGEST_BYTES:
        return None
    try:
        fields = _yaml_of(name, decode_text(data, f"Its side file {name}"))
    except Invalid:
        # Without it, a withdrawn record would be imported as current.
        if _STATUS_WORD.search(data):
            raise
        return None
    return f"---\n{fields}\n---\n" if _YAML_STATUS.search(fields) else None


def choose(blocks: dict[str, str]) -> str | None:
    """Name the one file that has a status or, among several, the one that has a title too."""
    titled = [name for name, block in blocks.items() if _YAML_TITLE.search(block)]
    return next((names[0] for names in (list(blocks), titled) if len(names) == 1), None)


def _yaml_of(name: str, text: str) -> str:
    if name.lower().endswith((".yaml", ".yml")):
        parts = _YAML_DIVIDER.split(text)
        return next((part.strip("\n") for part in parts if _YAML_STATUS.search(part)), "")
    try:
        fields = tomllib.loads(text) if name.lower().endswith(".toml") else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"Its side file {name} cannot be read: {error}.") from None
    pairs = fields.items() if isinstance(fields, dict) else ()
    return "\n".join(
        f"{key}: {json.dumps(value, ensure_ascii=False, default=str)}"
        for key, value in pairs
        if re.fullmatch(r"\w[\w -]*", key)
    )
