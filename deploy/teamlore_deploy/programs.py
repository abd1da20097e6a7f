"""Finds Java, Maven and Redis on the machine or installs them, and fetches Neo4j."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from rich.console import Console

from teamlore_core.errors import Misconfigured
from teamlore_core.text import clip

_OLDEST_JAVA = 21
_TRUST_STORES = ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts")
_JVM_FOLDERS = (("/usr/lib/jvm", "*/bin/java"), ("/Library/Java", "*/*/Contents/Home/bin/java"))
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


@dataclass(frozen=True)
class Java:
    command: Path
    version: int


class Programs:
    """What is missing is installed once into `cache`, which several servers may share."""

    def __init__(self, cache: Path, console: Console) -> None:
        self.cache = cache
        self.console = console

    def java(self) -> Java:
        for command in _java_commands():
            if (version := _java_version(command)) >= _OLDEST_JAVA:
                return Java(command, version)
        return Java(self.from_conda("Java", "openjdk 25.*") / "lib/jvm/bin/java", 25)

    def redis(self) -> Path:
        if found := shutil.which("redis-server") or shutil.which("valkey-server"):
            return Path(found)
        return self.from_conda("Redis", "redis-server 8.*") / "bin/redis-server"

    def neo4j_jars(self) -> Path:
        """Return the folder with Neo4j Community's jars, at the version that the POM names."""
        pom = files("teamlore_deploy").joinpath("neo4j-pom.xml").read_text(encoding="utf-8")
        version = re.findall(r"<version>(.+?)</version>", pom)[-1]
        jars = self.cache / f"neo4j-{version}"
        if jars.exists():
            return jars
        self.cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{jars}.lock"), tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            if not jars.exists():
                self.console.print(f"Fetching Neo4j Community {version} with Maven (150 MB)")
                Path(scratch, "pom.xml").write_text(pom, encoding="utf-8")
                self._copy_jars(scratch)
                shutil.move(Path(scratch, "lib"), jars)  # Only a complete set ever has this name.
        return jars

    def from_conda(self, name: str, *specs: str) -> Path:
        """Install the packages once, and return the folder that holds their `bin`."""
        prefix = self.cache / re.sub(r"[^a-z0-9]+", "-", specs[0]).strip("-")
        finished = prefix / ".complete"
        if finished.exists():
            return prefix
        self.cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not finished.exists():
                self.console.print(f"Installing {name} from conda-forge into {prefix}")
                try:
                    asyncio.run(self._install(specs, prefix))
                except Exception as error:
                    raise Misconfigured(
                        f"{name} could not be installed from conda-forge "
                        f"({clip(str(error), 300)}). Check the network, or install it yourself."
                    ) from error
                finished.touch()
        return prefix

    async def _install(self, specs: tuple[str, ...], prefix: Path) -> None:
        import rattler

        packages = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=self.cache / "conda-index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        cache = self.cache / "conda-packages"
        await rattler.install(packages, prefix, cache_dir=cache, show_progress=False)

    def _maven(self) -> tuple[Path, dict[str, str]]:
        """Return Maven's command, and the environment variables that it needs."""
        if found := shutil.which("mvn"):
            return Path(found), {}
        prefix = self.from_conda("Maven", "maven 3.9.*", "openjdk 25.*")
        # Conda's Java does not know the authorities that this machine trusts, such as a proxy's.
        trusted = [f"-Djavax.net.ssl.trustStore={p}" for p in _TRUST_STORES if Path(p).is_file()]
        options = " ".join([*trusted[:1], os.environ.get("MAVEN_OPTS", "")])
        return prefix / "bin/mvn", {"JAVA_HOME": str(prefix / "lib/jvm"), "MAVEN_OPTS": options}

    def _copy_jars(self, project: str) -> None:
        maven, variables = self._maven()
        done = subprocess.run(
            [maven, "--batch-mode", _COPY_JARS, "-DoutputDirectory=lib", "-DincludeScope=runtime"],
            cwd=project,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            lines = (done.stdout + done.stderr).decode(errors="replace").splitlines() or [""]
            errors = [line for line in lines if "[ERROR]" in line] or lines[-1:]
            cause = next((line for line in errors if "Could not transfer" in line), errors[0])
            raise Misconfigured(f"Neo4j could not be fetched. Maven said: {cause.strip()[-500:]}")


def _java_commands() -> Iterator[Path]:
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home, "bin/java")
    if found := shutil.which("java"):
        yield Path(found)
    for folder, pattern in _JVM_FOLDERS:
        yield from sorted(Path(folder).glob(pattern), reverse=True)


def _java_version(command: Path) -> int:
    try:
        answer = subprocess.run([command, "-version"], capture_output=True, text=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    version = re.search(r'version "(\d+)', answer.stderr)
    return int(version[1]) if version else 0
