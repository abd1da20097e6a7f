"""Which namespace a folder belongs to."""

import json
import tomllib
from pathlib import Path

from teamlore.git import repository_name, repository_root
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

PROJECT_FILE = ".teamlore.toml"


def find_namespace(folder: Path) -> str | None:
    """Return what the nearest `.teamlore.toml` says, or else the repository's own name."""
    folder = folder.resolve()
    root = repository_root(folder)
    for each in (folder, *folder.parents):
        if (each / PROJECT_FILE).is_file():
            return _read(each / PROJECT_FILE)
        if each == root:
            break
    return repository_name(root) if root else None


def pin_namespace(folder: Path, namespace: str) -> Path:
    file = (repository_root(folder) or folder) / PROJECT_FILE
    file.write_text(f"namespace = {json.dumps(namespace, ensure_ascii=False)}\n", "utf-8")
    return file


def _read(file: Path) -> str:
    try:
        values = tomllib.loads(decode_text(file.read_bytes()))
    except (OSError, tomllib.TOMLDecodeError, Invalid) as error:
        raise Invalid(f"{file} cannot be read: {error}") from None
    namespace = {key.lower(): value for key, value in values.items()}.get("namespace")
    if not isinstance(namespace, str) or not namespace.strip():
        raise Invalid(f'{file} needs a line such as: namespace = "acme/shop"')
    return namespace.strip()
