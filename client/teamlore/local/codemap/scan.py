"""Maps a repository or a part of it, and works out what the server lacks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from teamlore.local import file_kinds
from teamlore.local.codemap import digests
from teamlore.local.codemap.cache import OutlineCache
from teamlore.local.codemap.listing import list_files
from teamlore.local.codemap.outline import Outline, grammar_of
from teamlore.local.codemap.resolvers import Resolvers
from teamlore_core import limits
from teamlore_core.errors import Invalid, TooLarge
from teamlore_core.models.code import CodeFile


@dataclass
class CodeScan:
    """`part` is the path looked at, from the root. A sparse checkout lacks the `unseen`.

    The `undecodable` are in some other encoding, as many a repository's test data is on purpose.
    """

    root: Path
    part: str
    unseen: frozenset[str]
    files: dict[str, CodeFile] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    undecodable: dict[str, str] = field(default_factory=dict)

    def covers(self, ref: str) -> bool:
        is_within = self.part == "." or f"{ref}/".startswith(f"{self.part}/")
        return is_within and not any(
            ref in refs for refs in (self.unseen, self.unreadable, self.undecodable)
        )

    def changed(self, known: Mapping[str, str]) -> list[CodeFile]:
        return [file for ref, file in self.files.items() if known.get(ref) != file.digest]

    def manifest(self, known: Iterable[str]) -> list[str]:
        """List what the map should hold: what was found, and what this survey cannot speak for."""
        return sorted({*self.files, *(ref for ref in known if not self.covers(ref))})


def scan_code(path: Path, track: Callable[[Sequence[str]], Iterable[str]] = iter) -> CodeScan:
    """Map the files at a path. `track` is handed their refs, to show progress."""
    if not path.exists():
        raise Invalid(f"There is no file or folder {path}.")
    path = path.resolve()
    listing = list_files(path if path.is_dir() else path.parent)
    found = CodeScan(listing.root, path.relative_to(listing.root).as_posix(), listing.elsewhere)
    refs = sorted(filter(found.covers, listing.refs))
    if len(refs) > limits.MANIFEST_REFS:
        raise TooLarge(f"{path} has over {limits.MANIFEST_REFS:,} files; map a folder of it.")
    cache, resolvers = OutlineCache(listing.root), Resolvers(listing)
    for ref in track(refs):
        try:
            if read := _read(listing.root, ref, cache):
                found.files[ref] = _code_file(ref, *read, resolvers)
        except OSError as error:
            found.unreadable[ref] = f"{error.strerror or error}."
        except Invalid as error:
            found.undecodable[ref] = str(error)
    cache.save(drop_unused=found.part == ".")
    if not (found.files or found.unreadable or found.undecodable):
        raise Invalid(
            f"{path} has no files to map: all are ignored, binary, generated or vendored."
        )
    return found


def _read(root: Path, ref: str, cache: OutlineCache) -> tuple[str, Outline] | None:
    file = root / ref
    target = file.resolve().relative_to(root).as_posix() if file.is_symlink() else ref
    if file_kinds.may_hold_secrets(ref) or file_kinds.may_hold_secrets(target):
        return digests.UNREAD, Outline()
    text = digests.text_of(file)
    if text is None or file_kinds.is_generated(ref, text):
        return None
    content = digests.content_hash(text)
    return content, cache.outline(text, content, grammar_of(ref))


def _code_file(ref: str, content: str, outline: Outline, resolvers: Resolvers) -> CodeFile:
    imports, packages = resolvers.resolve(ref, outline.imports)
    file = CodeFile(
        ref=ref,
        digest=content,
        language=file_kinds.language_of(ref),
        summary=outline.summary,
        exports=outline.exports,
        imports=imports,
        packages=packages,
        words=outline.words,
        lines=outline.lines,
        tokens=outline.tokens,
        is_test=file_kinds.is_test(ref),
        sketch=outline.sketch,
    )
    file.digest = digests.digest_of(content, file)
    return file
