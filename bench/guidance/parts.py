"""The two parts of the benchmark. Tune on the first, and only ever score the second."""

import csv
import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from bench import datasets
from bench.guidance import history, reviews
from bench.guidance.cases import Case, Item, Namespace
from bench.guidance.history import Repository
from bench.guidance.reviews import Rule
from teamlore_core.text import split_sentences

REPOSITORIES = {
    "tuning": (
        Repository("kamp-us/phoenix", ".decisions", "c06f160b9d4a", "10a1617112b9"),
        Repository("Rul1an/assay", "docs/architecture", "1e3c87ec9638", "f919ce8628ad"),
    ),
    "held-out": (
        Repository("rjmurillo/ai-agents", ".agents/architecture", "0e295c6bda38", "5bd671cb6e5a"),
        Repository("objectstack-ai/framework", "docs/adr", "ae175e5d4081", "e38568b6c4fc"),
    ),
}
_COMMITS = 300
_OTHER_NOTES = 1_000
_CASES = 100
_WRITTEN = Path(__file__).parent / "written"


def read_part(data: Path, part: str) -> list[Namespace]:
    """Each chore is asked once, in a namespace whose other notes are on specialised subjects."""
    tuning_rules, held_out_rules = reviews.halves(data)
    rules = tuning_rules if part == "tuning" else held_out_rules
    others = [rule.note() for rule in reviews.specialised(rules)[-_OTHER_NOTES:]]
    spaces = [_of_repository(data, each, others) for each in REPOSITORIES[part]]
    spaces.append(_of_written(data, part, others))
    for place, row in enumerate(_rows(part, "chores")):
        spaces[place % len(spaces)].cases.append(Case("chores", row["prompt"]))
    return [*spaces, _of_reviews(data, rules[:_OTHER_NOTES])]


def large_namespace(data: Path, size: int) -> Namespace:
    """Return a repository's records and commits, made up to `size` with sentences of the rules."""
    space = _of_repository(data, REPOSITORIES["tuning"][0], [])
    texts = (rule.text for half in reviews.halves(data) for rule in half)
    sentences = dict.fromkeys(each for text in texts for each in split_sentences(text))
    wanted = size - len(space.records) - len(space.commits)
    notes = [{"ref": str(n), "content": each} for n, each in enumerate(islice(sentences, wanted))]
    return Namespace("large", space.records, space.commits, notes)


def _of_repository(data: Path, repository: Repository, others: list[Item]) -> Namespace:
    records = history.records(data, repository)
    commits = history.commits(data, repository, _COMMITS)
    cases = history.subjects(data, repository, records, _CASES)
    return Namespace(repository.clone(data).name.lower(), records, commits, others, cases)


def _of_written(data: Path, part: str, others: list[Item]) -> Namespace:
    """Model-written notes and questions, with every folder of records that a question is about."""
    pairs = _rows(part, "notes")
    texts = dict.fromkeys(row["note"] for row in pairs)
    refs = {text: f"note/{number}" for number, text in enumerate(texts)}
    notes = others + [{"ref": ref, "content": text} for text, ref in refs.items()]
    # Or the notes that are asked for would be the newest.
    random.Random(0).shuffle(notes)
    questions = _questions(data, part)
    folders = sorted({case.answers[0].partition("/")[0] for case in questions})
    cases = [Case("reworded", row["prompt"], (refs[row["note"]],)) for row in pairs] + questions
    return Namespace("written", _records(data, folders), _commits(data), notes, cases)


def _of_reviews(data: Path, rules: Sequence[Rule]) -> Namespace:
    notes = [rule.note() for rule in sorted(rules, key=lambda rule: rule.ref)]
    cases = reviews.threads(rules, _CASES)
    return Namespace("reviews", _records(data, ["govuk-aws"]), _commits(data), notes, cases)


def _questions(data: Path, part: str) -> list[Case]:
    asked = [(r["folder"], r["question"], r["answer"].split("|")) for r in _rows(part, "questions")]
    for file in sorted(data.glob("adr/*/questions.jsonl")) if part == "tuning" else ():
        asked += [(file.parent.name, q["question"], q["answer"]) for q in datasets.json_lines(file)]
    return [
        Case("questions", question, tuple(f"{folder}/{name}" for name in names))
        for folder, question, names in asked
    ]


def _records(data: Path, folders: Sequence[str]) -> list[Item]:
    return [
        item | {"ref": f"{folder}/{item['ref']}"}
        for folder in folders
        for item in datasets.documents(data / "adr" / folder)
    ]


def _commits(data: Path) -> list[Item]:
    commits = datasets.json_lines(data / "commits/govuk-aws.jsonl")[-_COMMITS:]
    return [{"ref": commit.pop("sha"), **commit} for commit in commits]


def _rows(part: str, name: str) -> list[dict[str, str]]:
    with (_WRITTEN / part.replace("-", "_") / f"{name}.tsv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
