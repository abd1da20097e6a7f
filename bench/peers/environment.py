"""Installs what the peers need, apart from the project's own environment."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import rattler
from filelock import FileLock
from rattler.package_streaming import download_and_extract
from rich.console import Console

from teamlore_deploy.programs import Programs

_OUT = (Path(__file__).parents[1] / "out").resolve()
_POSTGRES = ("pgvector ==0.8.1", "postgresql ==18.6")
_SPACY_MODEL = "spacy-model-en_core_web_sm ==3.8.0"


def python_for(peer: str) -> Path:
    suffix = "-hindsight" if peer == "hindsight" else ""
    venv = _OUT / f"peers{suffix}-venv"
    requirements = Path(__file__).with_name(f"requirements{suffix}.txt")
    python, installed = venv / "bin/python", venv / "installed.txt"
    wanted = requirements.read_text()
    with FileLock(f"{venv}.lock"):
        if not installed.exists() or installed.read_text() != wanted:
            uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
            for arguments in (
                ["venv", "--allow-existing", "--python", sys.executable, venv],
                ["pip", "install", "--python", python, "-r", requirements],
            ):
                subprocess.run([uv, "--quiet", *arguments], check=True)
            installed.write_text(wanted)
    return python


def postgres_programs() -> Path:
    """Not in the user's cache, which is closed to the user that runs PostgreSQL for root."""
    programs = Programs(_OUT / "peers-programs", Console(stderr=True))
    return programs.from_conda("PostgreSQL", *_POSTGRES) / "bin"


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
