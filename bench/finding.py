"""Finding code, beside ripgrep, and the time that mapping takes: `python -m bench.finding`."""

import argparse
import csv
import math
import random
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import msgspec

from bench.stack import publish, running, table
from teamlore.local import file_kinds
from teamlore_core.models.code import FoundFiles
from teamlore_core.text import count_tokens
from teamlore_graph.keywords import STOP_WORDS, stem
from tests.harness import COMMAND, Server, Shell, Team

QUESTIONS = {name: Path(__file__).with_name(f"find_{name}.tsv") for name in ("tuning", "held_out")}
_TOP = 5
_PATIENCE = 20
_LARGE_REPOSITORY = 3_000


@dataclass(frozen=True)
class Attempt:
    """`tokens` are those read before the right file is opened, or before giving up."""

    rank: int | None
    tokens: int


def accuracy(server: Server, questions: Path) -> list[list[object]]:
    """Each row of `questions` names a package, a question and the files that answer it."""
    with questions.open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    attempts: dict[str, list[Attempt]] = {"teamlore find": [], "ripgrep, ranked": []}
    for package in dict.fromkeys(row["package"] for row in rows):
        with _workplace(server) as shell:
            shutil.copytree(Path(find_spec(package).origin).parent, shell.folder / package)
            shell.run("import", "code")
            for row in (row for row in rows if row["package"] == package):
                right = {f"{package}/{file}" for file in row["files"].split()}
                for tried, search in zip(attempts.values(), (_found, _grepped), strict=True):
                    tried.append(_attempt(shell.folder, search(shell, row["question"]), right))
    return [[questions.name, tool, *_figures(tried)] for tool, tried in attempts.items()]


def indexing(server: Server, size: int = _LARGE_REPOSITORY) -> list[list[object]]:
    """Time the command on a repository of installed packages' source files."""
    installed = Path(sysconfig.get_path("purelib"))
    with _workplace(server) as shell:
        files = _source_files(installed, size)
        for file in files:
            (shell.folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(installed / file, shell.folder / file)
        shell.git("init", "--quiet", "--initial-branch=main")
        shell.commit("Add the packages", {})
        rows = [_timed(shell, "First import")]
        edited = shell.folder / files[len(files) // 2]
        edited.write_bytes(edited.read_bytes() + b"\n\ndef added_later():\n    pass\n")
        return [*rows, _timed(shell, "One file changed"), _timed(shell, "Nothing changed")]


@contextmanager
def _workplace(server: Server) -> Iterator[Shell]:
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch))
        shell.act_as(Team(server).member("writer"))
        yield shell


def _found(shell: Shell, question: str) -> list[tuple[str, str]]:
    """Return each path, best first, with the line that shows it."""
    reply = shell.json("find", question, "--limit", str(_PATIENCE))
    return [(each.path, each.line()) for each in msgspec.convert(reply, FoundFiles).files]


def _grepped(shell: Shell, question: str) -> list[tuple[str, str]]:
    """Search for each word's stem, and rank by tf-idf. Only the final list counts as read."""
    total = len(_ripgrep(shell, "--files"))
    scores: Counter[str] = Counter()
    for word in (word for word in question.lower().split() if word not in STOP_WORDS):
        start = word[: len(stem(word))]  # The stem of "expiry" is "expiri".
        start = start if start == stem(word) else start[:-1]
        lines = _ripgrep(shell, "--count", "--ignore-case", "--fixed-strings", "--regexp", start)
        for path, _, count in (line.rpartition(":") for line in lines):
            scores[path] += (1 + math.log(int(count))) * math.log(total / len(lines))
    return [(path, path) for path, _ in scores.most_common(_PATIENCE)]


def _ripgrep(shell: Shell, *arguments: str) -> list[str]:
    command = ["rg", "--sort=path", "--type=py", *arguments]
    done = subprocess.run(
        command, cwd=shell.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return done.stdout.splitlines()


def _attempt(folder: Path, listed: Sequence[tuple[str, str]], right: set[str]) -> Attempt:
    """Read the list five lines at a time, and each file in turn until the right one is next."""
    rank = next((at for at, (path, _) in enumerate(listed, 1) if path in right), None)
    shown = listed[: _TOP * math.ceil(rank / _TOP)] if rank else listed
    wrong = listed[: rank - 1] if rank else listed
    read = [line for _, line in shown] + [(folder / p).read_text("utf-8") for p, _ in wrong]
    return Attempt(rank, sum(map(count_tokens, read)))


def _figures(attempts: Sequence[Attempt]) -> list[object]:
    ranks, tokens = [each.rank or math.inf for each in attempts], [each.tokens for each in attempts]
    within = [
        f"{sum(rank <= top for rank in ranks)} of {len(ranks)}" for top in (1, _TOP, _PATIENCE)
    ]
    return [*within, round(median(tokens)), round(sum(tokens) / len(tokens))]


def _source_files(installed: Path, size: int) -> list[str]:
    """Draw Python files that belong in a map from all packages, as some have only tiny ones."""
    files, candidates = [], sorted(installed.glob("*/**/*.py"))
    for file in random.Random(0).sample(candidates, len(candidates)):
        ref = file.relative_to(installed).as_posix()
        if not (
            file_kinds.is_left_out(ref) or file_kinds.is_generated(ref, file.read_text("latin-1"))
        ):
            files.append(ref)
            if len(files) == size:
                break
    return files


def _timed(shell: Shell, label: str) -> list[object]:
    start = time.perf_counter()
    # Not through the shell's own `run`, which gives up sooner than a first import may end.
    command = [COMMAND, "import", "code", "--json"]
    output = subprocess.check_output(command, cwd=shell.folder, env=shell.environment)
    seconds, jobs = time.perf_counter() - start, msgspec.json.decode(output)["jobs"]
    return [label, sum(job["progress"]["total"] for job in jobs), f"{seconds:.1f}"]


def main() -> None:
    parts = [*QUESTIONS, "indexing"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    asked = parser.parse_args().parts or parts
    if unknown := set(asked) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    if QUESTIONS.keys() & asked and not shutil.which("rg"):
        parser.error("the comparison needs ripgrep (rg) on the PATH")
    with running() as server:
        scored = [row for n in QUESTIONS if n in asked for row in accuracy(server, QUESTIONS[n])]
        timed = indexing(server) if "indexing" in asked else []
    headings = ("Questions", "Tool", "First", "Top 5", "Top 20", "Tokens, median", "Tokens, mean")
    publish("finding.md", table(headings, scored), table(("Run", "Files sent", "Seconds"), timed))


if __name__ == "__main__":
    main()
