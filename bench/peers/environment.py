"""Installs what the peers need, apart from the project's own environment."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import rattler
from filelock import FileLock
from rattler.package_streaming import download_and_extract

_OUT = Path(__file__).absolute().parents[1] / "out"
_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_SPACY_MODEL = "spacy-model-en_core_web_sm ==3.8.0"


def peers_python() -> Path:
    venv = _OUT / "peers-venv"
    python, installed = venv / "bin/python", venv / "installed.txt"
    wanted = _REQUIREMENTS.read_text()
    with FileLock(f"{venv}.lock"):
        if not installed.exists() or installed.read_text() != wanted:
            uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
            for arguments in (
                ["venv", "--allow-existing", "--python", sys.executable, venv],
                ["pip", "install", "--python", python, "-r", _REQUIREMENTS],
            ):
                subprocess.run([uv, "--quiet", *arguments], check=True)
            installed.write_text(wanted)
    return python


def spacy_model() -> Path:
    """Return a folder to import spaCy's English model from. PyPI lacks it; conda-forge has it."""
    folder = _OUT / "peers-spacy-model"
    finished = folder / ".complete"
    with FileLock(f"{folder}.lock"):
        if not finished.exists():
            asyncio.run(_unpack(_SPACY_MODEL, folder))
            finished.touch()
    return folder / "site-packages"


async def _unpack(spec: str, folder: Path) -> None:
    found = await rattler.Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    await download_and_extract(rattler.Client(), found[0][0].url, folder)
