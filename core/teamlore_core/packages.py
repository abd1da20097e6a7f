"""Finds the lines of source that import a module, and those of a manifest that declare a package.

What is found here can stop a change, so a doubtful line does not count.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from teamlore_core.diffs import Hunk
from teamlore_core.source_lines import code_lines

_LINE_CHARS = 1_000
# How a string of several lines, or a block that is no code, begins: `end` is what ends it.
_LONG_STRING = re.compile(
    r"""(?:[=(,:]|\breturn)\s*+\w*+(?P<end>`|\"\"\"|''')(?!.*(?P=end))"""
    r"""|<<[~-]?["']?(?P<name>[A-Z_]{3,})\b|^(?P<begin>=begin)|(?P<pre><pre\b)(?!.*</pre>)"""
)
_JSON_OBJECT = re.compile(r'"([^"]*+)"\s*+:\s*+\{')
_TOML_TABLE_OR_LIST = re.compile(r"\[++(?P<table>[^\]]++)|[\w-]++\s*+=\s*+\[")
_ALIAS = re.compile(r"^[@~#]/")

_QUOTED_IMPORT = re.compile(
    r"""(?:(?<![\w.'"`])(?:from\s*+|(?:import|require(?:_relative|_once)?)\s*+\(?\s*+"""
    r"""(?:[\w.]++ )?)["']|^\#\s*+(?:include|import)\s*+["<])([^"'>\s]++)["'>]"""
)
_IMPORTING = re.compile(r"import|from|require|include|use |using |extern ")
_GO_IMPORT = re.compile(r'(?:[\w.]++ )?"([^"\s]++)"')
_FROM_IMPORT = re.compile(r"from ([\w.]++) import \(?(.*)")
_IMPORT = re.compile(
    r"(?:pub(?:\(\w++\))? |global )?(?:import|use|using|extern crate)(?: static)? "
    r"""(?!.*(?:["'=]|\bfrom\b))([\w.:\\, ]++)(?:\{(.*))?"""
)
_JAVASCRIPT = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$")

_NAME = r"[\w@][\w@./-]*+"
_REQUIREMENT = rf"({_NAME})\s*+(?:[<>!~\[;@(]|=[=\d]|$)"
# By the manifest's name, the lines that declare a package.
_DECLARATIONS = {
    r"\.json$": rf'"({_NAME})"\s*+:\s*+"(?:[\^~<>=*\d]|latest"|(?:workspace|catalog|git\w*):)'
    r'|"npm:(@?[\w./-]++)',
    r"go\.mod$": rf"^(?:require )?({_NAME}) v\d",
    r"(?:Gemfile|gems\.rb|\.gemspec)$": rf"""(?:^gem|\.add_\w*dependency)\W++({_NAME})""",
    r"pom\.xml$": rf"<artifactId>({_NAME})<",
    r"\.gradle(?:\.kts)?$": rf"""["']{_NAME}:({_NAME})[:"']""",
    r"\.ya?ml$": rf"""^image:\s*+["']?({_NAME})""",
    r"(?:\.toml|Pipfile|setup\.py)$": (
        rf"""^({_NAME})(?:\.workspace\s*+=|\s*+=\s*+(?:\{{|["'][\^~<>=*\d]))"""
        rf"""|dependencies\.({_NAME})\]|["']({_NAME})(?:\[|\s*+[<>=!~;@])"""
        rf"""|^["']({_NAME})["'],?$|(?:dependencies|requires)\s*+=\s*+\[(.*)"""
    ),
    r"": rf"^{_REQUIREMENT}",
}


def imports(module: str, path: str, hunk: Hunk, sign: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each signed line that imports the module, or a part of it."""
    module = _ALIAS.sub("", module)
    # Most hunks import nothing, and this tells so far sooner than reading their lines.
    if not (path.endswith(".go") or _IMPORTING.search("\n".join(hunk.lines))):
        return
    quoted = _in_long_strings(hunk, sign)
    for number, text, code in _code_lines(hunk, sign):
        names = (name for each in _imported(code, path) for name in _spellings(each, path, code))
        if text not in quoted and any(_is_within(name, module) for name in names):
            yield number, text


def declares(package: str, path: str, hunk: Hunk, sign: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each signed line that depends on the package."""
    for number, text, names in declarations(path, hunk, sign):
        if package_key(package) in map(package_key, names):
            yield number, text


def declarations(path: str, hunk: Hunk, sign: str) -> Iterator[tuple[int, str, set[str]]]:
    """Yield the number and text of each signed line of a manifest, and the packages on it."""
    others = set(_outside_dependencies(path, hunk))
    for number, text, code in _code_lines(hunk, sign):
        if sign + text not in others:
            yield number, text, _declared(code, path)


def package_key(name: str) -> str:
    """Registries treat `Foo_Bar` and `foo-bar` as one package."""
    return re.sub(r"[-_.]+", "-", name.lower())


def _outside_dependencies(path: str, hunk: Hunk) -> Iterator[str]:
    """Yield the lines that only pin a package for others, in JSON, or set up a tool, in TOML."""
    is_dependency = True
    for line in hunk.lines:
        start = line[1:_LINE_CHARS]
        if path.endswith(".json"):
            for name in _JSON_OBJECT.findall(start):
                is_dependency = bool(re.search("(?i)dependencies$|^require", name))
        elif path.endswith(".toml") and (opened := _TOML_TABLE_OR_LIST.match(start)):
            is_dependency |= bool(re.search("dep(?:s|end)|requir", opened[0]))
            if opened["table"] and "depend" not in opened["table"]:
                is_dependency = not opened["table"].startswith("tool.")
        if not is_dependency:
            yield line


def _code_lines(hunk: Hunk, sign: str) -> Iterator[tuple[int, str, str]]:
    return code_lines(replace(hunk, lines=[line[:_LINE_CHARS] for line in hunk.lines]), sign)


def _in_long_strings(hunk: Hunk, sign: str) -> set[str]:
    found, end = set(), None
    for text in (line[1:_LINE_CHARS] for line in hunk.lines if line[0] in (sign, " ")):
        if end:
            found.add(text)
            end = None if end in text else end
        elif start := _LONG_STRING.search(text):
            end = start["end"] or start["name"] or ("=end" if start["begin"] else "</pre>")
    return found


def _spellings(name: str, path: str, code: str) -> Iterator[str]:
    """Yield what a rule may call an import. The project's own go by the ends of their paths."""
    folder, separator = posixpath.dirname(path), "/"
    if _ALIAS.match(name):
        own = f"src/{name[2:]}"
    elif name.startswith(("./", "../")) or "require_relative" in code:
        own = posixpath.normpath(posixpath.join(folder, name))
    elif rest := name.partition(".")[2] if name.startswith(".") else "":
        above = "../" * (len(rest) - len(rest.lstrip(".")))
        own = posixpath.normpath(posixpath.join(folder, above, rest.lstrip(".").replace(".", "/")))
        separator = "."
    else:
        yield name
        return
    yield from (f"{separator}{separator.join(own.split('/')[at:])}" for at in range(own.count("/")))


def _is_within(name: str, module: str) -> bool:
    # The end of a path begins with its separator. A bare word in a rule is an outside package.
    if name[0] in "./" and name[0] in module:
        name = name[1:]
    return name == module or (name.startswith(module) and name[len(module)] in "./:\\")


def _imported(code: str, path: str) -> list[str]:
    """Return each module in full. `from a import b` gives `a.b`, which is within `a`."""
    if path.endswith(".go") and (listed := _GO_IMPORT.fullmatch(code)):
        return [listed[1]]
    if quoted := _QUOTED_IMPORT.findall(code):
        return quoted
    if _JAVASCRIPT.search(path):  # `import moment,` names a variable there.
        return []
    if match := _FROM_IMPORT.match(code):
        return [match[1], *(f"{match[1].removesuffix('.')}.{name}" for name in _names(match[2]))]
    if match := _IMPORT.match(code):
        modules = _names(match[1])
        return modules + [modules[0] + name for name in _names(match[2] or "") if modules]
    return []


def _declared(code: str, path: str) -> set[str]:
    pattern = next(line for name, line in _DECLARATIONS.items() if re.search(name, path))
    found = (group for match in re.finditer(pattern, code) for group in match.groups() if group)
    # A whole list may stand on one line.
    return {name for each in found for name in re.findall(rf"""["']({_NAME})""", each) or [each]}


def _names(listed: str) -> list[str]:
    return [name[1] for each in listed.split(",") if (name := re.match(r"\s*([\w.:\\]+)", each))]
