"""A module for each language, which reads a file's definitions and resolves its imports.

To add one, write its module, add a row here, and list its suffixes in `local/file_kinds.py`.
"""

from collections.abc import Callable
from typing import NamedTuple

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
from tree_sitter_typescript import language_tsx, language_typescript

from teamlore.local.codemap.imports import Resolver
from teamlore.local.codemap.languages import go, java, javascript, python, rust
from teamlore.local.codemap.syntax import Module, Syntax


class Grammar(NamedTuple):
    language: Callable[[], object]
    read: Callable[[Syntax], Module]
    resolver: type[Resolver]


GRAMMARS = {
    "python": Grammar(tree_sitter_python.language, python.read, python.PythonResolver),
    "javascript": Grammar(tree_sitter_javascript.language, javascript.read, javascript.JsResolver),
    "typescript": Grammar(language_typescript, javascript.read, javascript.JsResolver),
    "tsx": Grammar(language_tsx, javascript.read, javascript.JsResolver),
    "go": Grammar(tree_sitter_go.language, go.read, go.GoResolver),
    "rust": Grammar(tree_sitter_rust.language, rust.read, rust.RustResolver),
    "java": Grammar(tree_sitter_java.language, java.read, java.JavaResolver),
}
