"""Finds the namespace that a folder belongs to, and pins it in `.teamlore.toml`."""

import tomllib
from pathlib import Path

from teamlore.local.git import repository_name, repository_root
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

PROJECT_FILE = ".teamlore.toml"


def find_namespace(folder: Path) -> str | None:
    """Return what the nearest `.teamlore.toml` says, or else the repository's own name."""
    root = repository_root(folder)
    if file := _nearest_file(folder, root):
        try:
            return namespace_in(file.read_bytes(), str(file))
        except OSError as error:
            raise Invalid(f"{file} cannot be read: {error}") from None
    return repository_name(root) if root else None


def pin_namespace(folder: Path, namespace: str) -> Path:
    """Change the nearest project file, or create one at the repository's root."""
    import tomlkit

    root = repository_root(folder)
    file = (root and _nearest_file(folder, root)) or (root or folder) / PROJECT_FILE
    values = tomlkit.parse(decode_text(file.read_bytes(), str(file)) if file.exists() else "")
    values[next((key for key in values if key.lower() == "namespace"), "namespace")] = namespace
    file.write_text(values.as_string(), "utf-8")
    return file


def namespace_in(data: bytes, name: str) -> str:
    """Return the namespace that the content of a project file names."""
    try:
        values = tomllib.loads(decode_text(data))
    except (tomllib.TOMLDecodeError, Invalid) as error:
        raise Invalid(f"{name} cannot be read: {error}") from None
    namespace = {key.lower(): value for key, value in values.items()}.get("namespace")
    if not isinstance(namespace, str) or not namespace.strip():
        raise Invalid(f'{name} needs a line such as: namespace = "acme/shop"')
    return namespace.strip()


def _nearest_file(folder: Path, root: Path | None) -> Path | None:
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        if (each / PROJECT_FILE).is_file():
            return each / PROJECT_FILE
        if each == root:
            break
    return None
