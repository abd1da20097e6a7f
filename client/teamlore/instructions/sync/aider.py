"""Aider reads only the files that its settings list under `read:`."""

import json
import os
import re
from pathlib import Path

from teamlore.instructions.sync.block import without_block
from teamlore.local.textfiles import TextFile
from teamlore_core.decoding import normal_text

_READ = re.compile(r"""^["']?read["']?[ \t]*:(.*(?:\n(?:[ \t#\]-].*)?$)*)""", re.MULTILINE)
_ITEM = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|(?!-\s)([^\s,\[\]](?:(?!\s#)[^,\]\n])*)""")


def listed_files(config: Path) -> list[Path]:
    """Return the files that the user listed. A relative path starts at the settings' folder."""
    entry = _READ.search(normal_text(without_block(TextFile.read(config).text)))
    names = ("".join(groups).strip() for groups in _ITEM.findall(entry[1] if entry else ""))
    return [config.parent / os.path.expanduser(name) for name in names if name]  # noqa: PTH111


def read_entry(files: list[Path]) -> str:
    return f"read: {json.dumps([file.as_posix() for file in files], ensure_ascii=False)}"
