"""Compares `worth_keeping` with a classifier over the embeddings, on commits.

python -m bench.chatter DATA HTTPX ONETIMESECRET CONDEC

The last three are clones of encode/httpx, onetimesecret/onetimesecret and
cures-hub/cures-condec-jira, whose sentences the classifier is fitted on. `chatter.tsv` has 70
random commits from each of three histories, model-labelled. One is to keep if it states a choice, a
rule, a removal, a specific change of behaviour or the cause of a bug.
"""

import csv
import io
import subprocess
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from bench.datasets import json_lines
from bench.stack import publish, table
from teamlore_core.models.jobs import Commit
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.text.classification import without_trailers, worth_keeping

SENTENCES = "fbadb34:src/main/resources/classifier/CONDEC-NLP4RE2021.csv"


def show(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, "show", *arguments], errors="replace")


def main(data: Path, httpx: Path, onetimesecret: Path, condec: Path) -> None:
    clones = {"httpx": httpx, "onetimesecret": onetimesecret}
    listed = {each["sha"][:12]: each for each in json_lines(data / "commits/govuk-aws.jsonl")}

    def read(repository: str, ref: str) -> Commit:
        if repository not in clones:
            return Commit(ref=ref, message=listed[ref]["message"], author=listed[ref]["author"])
        author, _, message = show(clones[repository], "-s", "--format=%aN%n%B", ref).partition("\n")
        return Commit(ref=ref, message=message, author=author)

    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    labels = list(csv.DictReader(lines, delimiter="\t"))
    commits = [read(each["repository"], each["commit"]) for each in labels]
    sentences = list(csv.DictReader(io.StringIO(show(condec, SENTENCES))))
    embed = LocalEmbedder(DEFAULT_MODEL, Settings()).embed_passages
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=2000).fit(
        embed([each["sentence"] for each in sentences]),
        [each["isDecision"] == "1" for each in sentences],
    )
    verdicts = {
        "Rules": worth_keeping(commits),
        "Classifier": model.predict(embed([without_trailers(c.message)[:600] for c in commits])),
    }
    rows = []
    for half in ("tuning", "held out"):
        chosen = [at for at, each in enumerate(labels) if each["half"] == half]
        wanted = [labels[at]["keep"] == "1" for at in chosen]
        for name, kept in verdicts.items():
            found = [kept[at] for at in chosen]
            scores = precision_recall_fscore_support(wanted, found, average="binary")
            rows.append([half, name, *scores[:3]])
    publish("chatter.md", table(("Commits", "Judged by", "Precision", "Recall", "F1"), rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
