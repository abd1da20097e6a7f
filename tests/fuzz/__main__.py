"""Fuzz the readers with atheris, one after another. An input that fails is kept, to replay."""

import argparse
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["teamlore", "teamlore_core", "teamlore_workers"]):
    from tests.fuzz.seeds import SEEDS
    from tests.fuzz.slowness import check_growth
    from tests.fuzz.targets import TARGETS

_ONE_IN = 200  # Of the inputs, these many make one that is also checked for slowness.


def attempt(name, data):
    text = data.decode(errors="replace")
    TARGETS[name](text)
    if text and zlib.crc32(data) % _ONE_IN == 0:
        check_growth(TARGETS[name], text)


def fuzz(name, seconds, folder):
    """It does not return: libFuzzer ends the process."""
    corpus = folder / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    flags = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=120", "-verbosity=0"]
    flags += ["-print_final_stats=1", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], lambda data: attempt(name, data))
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", nargs="?", choices=TARGETS, help="Only this one.")
    parser.add_argument("--seconds", type=int, default=60, help="For each target.")
    parser.add_argument("--folder", type=Path, help="Keeps the inputs, for the next run to go on.")
    parser.add_argument("--replay", type=Path, help="Give the target this one file.")
    asked = parser.parse_args()
    if asked.replay and not asked.target:
        parser.error("--replay needs a target.")
    if asked.replay:
        return attempt(asked.target, asked.replay.read_bytes())
    folder = asked.folder or Path(tempfile.mkdtemp(prefix="teamlore-fuzz-"))
    if asked.target:
        return fuzz(asked.target, asked.seconds, folder)
    command = [sys.executable, "-m", "tests.fuzz", f"--seconds={asked.seconds}"]
    failed = []
    for name in TARGETS:
        print(f"== {name}", flush=True)
        if subprocess.run([*command, f"--folder={folder}", name]).returncode:
            failed.append(name)
    return f"Failed: {', '.join(failed)}. The inputs are in {folder}." if failed else None


sys.exit(main())
