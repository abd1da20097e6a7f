"""Fetches Neo4j Community's jars with Maven, once for all data folders."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from teamlore_core.errors import Misconfigured
from teamlore_deploy.programs import Programs

_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_REPORT_EVERY = 100


def neo4j_jars(programs: Programs) -> Path:
    pom = files("teamlore_deploy").joinpath("neo4j-pom.xml").read_text(encoding="utf-8")
    version = re.findall(r"<version>(.+?)</version>", pom)[-1]
    jars = programs.cache / f"neo4j-{version}"
    if jars.exists():
        return jars
    programs.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{jars}.lock"), tempfile.TemporaryDirectory(dir=programs.cache) as scratch:
        if not jars.exists():
            programs.console.print(f"Fetching Neo4j Community {version} with Maven (150 MB)")
            Path(scratch, "pom.xml").write_text(pom, encoding="utf-8")
            _run_maven(programs, Path(scratch))
            shutil.move(Path(scratch, "lib"), jars)  # Only a whole set ever has this name.
    return jars


def _run_maven(programs: Programs, folder: Path) -> None:
    maven, variables = programs.maven()
    with subprocess.Popen(
        [str(maven), "--batch-mode", _COPY_JARS, "-DoutputDirectory=lib", "-DincludeScope=runtime"],
        cwd=folder,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            complaint = _follow(programs, process.stdout or ())
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise Misconfigured(f"Neo4j could not be fetched. Maven said: {complaint}")


def _follow(programs: Programs, lines: Iterable[str]) -> str:
    """Show Maven's progress, and return the error that is nearest to the cause."""
    downloaded, errors, line = 0, [], ""
    for line in lines:
        if "Downloaded from" in line:
            downloaded += 1
            if downloaded % _REPORT_EVERY == 0:
                programs.console.print(f"  {downloaded} files so far")
        elif "[ERROR]" in line:
            errors.append(line)
    telling = [error for error in errors if "Could not transfer" in error] or errors or [line]
    return telling[0].strip()[-500:]
