"""Maps a repository or a part of it, and works out what the server lacks."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import asdict

from teamlore.local import file_kinds
from teamlore.local.codemap.files import UNREAD, content_hash, digest_of, list_files, text_of
from teamlore.local.codemap.imports import Package, Resolver
from teamlore.local.codemap.languages import GRAMMARS
from teamlore.local.codemap.outline import Outline, OutlineCache, grammar_of
from teamlore_core import limits
from teamlore_core.errors import Invalid, TooLarge
from teamlore_core.models.code import CodeFile

_PACKAGE_NAME = re.compile(r"@?\w[\w.~/-]{0,200}")


@dataclass
class CodeScan:
    """`part` is the scanned path, from the root. `absent` files are outside a sparse checkout.

    `undecodable` files are in another encoding, as test data often is, so they are no error.
    """

    root: Path
    part: str
    absent: frozenset[str]
    files: dict[str, CodeFile] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    undecodable: dict[str, str] = field(default_factory=dict)

    def covers(self, ref: str) -> bool:
        is_within = self.part == "." or f"{ref}/".startswith(f"{self.part}/")
        is_unread = ref in self.absent or ref in self.unreadable or ref in self.undecodable
        return is_within and not is_unread

    def changed(self, known: Mapping[str, str]) -> list[CodeFile]:
        return [file for ref, file in self.files.items() if known.get(ref) != file.digest]

    def manifest(self, known: Iterable[str]) -> list[str]:
        """List what the map should hold: what was found, and what this scan did not cover."""
        return sorted({*self.files, *(ref for ref in known if not self.covers(ref))})


def scan_code(path: Path, track: Callable[[Sequence[str]], Iterable[str]] = iter) -> CodeScan:
    """Map the files at a path. `track` is handed their refs, to show progress."""
    if not path.exists():
        raise Invalid(f"There is no file or folder {path}.")
    path = path.resolve()
    listing = list_files(path if path.is_dir() else path.parent)
    found = CodeScan(listing.root, path.relative_to(listing.root).as_posix(), listing.absent)
    refs = sorted(filter(found.covers, listing.refs))
    if len(refs) > limits.MANIFEST_REFS:
        raise TooLarge(f"{path} has over {limits.MANIFEST_REFS:,} files; map a folder of it.")
    cache = OutlineCache(listing.root)
    resolvers = {name: grammar.resolver(listing) for name, grammar in GRAMMARS.items()}
    for ref in track(refs):
        try:
            if read := _read(listing.root, ref, cache):
                found.files[ref] = _code_file(ref, *read, resolvers.get(grammar_of(ref) or ""))
        except OSError as error:
            found.unreadable[ref] = f"{error.strerror or error}."
        except Invalid as error:
            found.undecodable[ref] = str(error)
    cache.save(drop_unused=found.part == ".")
    if not (found.files or found.unreadable or found.undecodable):
        reason = "all are ignored, binary, generated or vendored"
        raise Invalid(f"{path} has no files to map: {reason}.")
    return found


def _read(root: Path, ref: str, cache: OutlineCache) -> tuple[str, Outline] | None:
    file = root / ref
    target = file.resolve().relative_to(root).as_posix() if file.is_symlink() else ref
    if file_kinds.may_hold_secrets(ref) or file_kinds.may_hold_secrets(target):
        return UNREAD, Outline()
    text = text_of(file)
    if text is None or file_kinds.is_generated(ref, text):
        return None
    content = content_hash(text)
    return content, cache.outline(text, content, grammar_of(ref))


def _code_file(ref: str, content: str, outline: Outline, resolver: Resolver | None) -> CodeFile:
    imports, packages = set(), set()
    for found in (resolver.resolve(ref, each) for each in outline.imports if resolver):
        if not isinstance(found, Package):
            imports.update(found)
        elif _PACKAGE_NAME.fullmatch(found.name):
            packages.add(found.name)
    fields = asdict(outline)
    fields["imports"] = sorted(imports - {ref})[: limits.NAMES_PER_FILE]
    fields["packages"] = sorted(packages)[: limits.NAMES_PER_FILE]
    language, is_test = file_kinds.language_of(ref), file_kinds.is_test(ref)
    file = CodeFile(ref=ref, digest=content, language=language, is_test=is_test, **fields)
    file.digest = digest_of(content, file)
    return file
