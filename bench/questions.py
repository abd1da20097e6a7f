"""The question sets, and how an answer to one is scored."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bench import datasets
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.vectors import Fits, chunk_sections


@dataclass(frozen=True)
class Question:
    namespace: str
    text: str
    answers: frozenset[str]


def share_in_top(questions: Sequence[Question], ranked: Sequence[Sequence[str]], top: int) -> float:
    """Return the mean share of each question's answers that are among its first results."""
    shares = [
        len(q.answers & set(refs[:top])) / len(q.answers)
        for q, refs in zip(questions, ranked, strict=True)
    ]
    return sum(shares) / len(shares)


def any_in_top(questions: Sequence[Question], ranked: Sequence[Sequence[str]], top: int) -> float:
    """Return the share of questions with an answer among their first distinct results."""
    firsts = (list(dict.fromkeys(refs))[:top] for refs in ranked)
    return sum(
        bool(q.answers & set(refs)) for q, refs in zip(questions, firsts, strict=True)
    ) / len(questions)


class Material:
    """What is stored, by namespace, and what is asked of it."""

    def __init__(self, data: Path) -> None:
        conversations = datasets.conversations(data)
        folders = datasets.record_sets(data)
        self.turns = {each["id"]: [_turn(turn) for turn in each["turns"]] for each in conversations}
        self.documents = {folder.name: datasets.documents(folder) for folder in folders}
        self.conversation = [
            Question(each["id"], asked["question"], frozenset(asked["evidence"]))
            for each in conversations
            for asked in each["questions"]
        ]
        self.decisions = [
            Question(file.parent.name, asked["question"], frozenset(asked["answer"]))
            for file in sorted(data.glob("adr/*/questions.jsonl"))
            for asked in datasets.json_lines(file)
        ]
        self._read = {
            (name, item["ref"]): ParsedDocument(item["ref"], item["text"])
            for name, items in self.documents.items()
            for item in items
        }
        # A record's title, answered by a record that it links to.
        self.linked = [
            Question(folder.name, self._read[folder.name, source].title, frozenset([target]))
            for folder in folders
            for source, _, target in sorted(datasets.gold_edges(folder))
        ]

    def exact(self, count: int) -> list[Question]:
        """Identifiers, paths and messages that stand in code spans, each with all that hold it."""
        questions = []
        for name, items in self.documents.items():
            prose = " ".join(self._read[name, item["ref"]].prose for item in items)
            for span in sorted(set(re.findall(r"(?<!\S)`([^`\n]{6,80})`", prose))):
                holders = frozenset(i["ref"] for i in items if span.lower() in i["text"].lower())
                if holders and not span.isalpha():
                    questions.append(Question(name, span, holders))
        return random.Random(0).sample(questions, min(count, len(questions)))

    def unanswerable(self) -> dict[str, list[Question]]:
        """Real questions, put to a namespace that they were not written for."""
        names = sorted({question.namespace for question in self.decisions})
        return {
            "another subject altogether": [
                Question(name, each.text, frozenset())
                for each in self.conversation[::15]
                for name in names
            ],
            "another software project": [
                Question(name, each.text, frozenset())
                for each in self.decisions
                for name in names
                if name != each.namespace
            ],
        }

    def flat(self, fits: Fits) -> list[tuple[str, str, str]]:
        """Return (namespace, ref, text) for other systems: our chunks, and dated turns."""
        asked = {question.namespace for question in self.decisions}
        rows = [
            (
                name,
                turn["ref"],
                _dated(turn),
            )
            for name, turns in self.turns.items()
            for turn in turns
        ]
        return rows + [
            (name, ref, chunk.searched_text)
            for (name, ref), document in self._read.items()
            for chunk in (
                chunk_sections(document.title, document.sections, fits) if name in asked else ()
            )
        ]


def _turn(turn: dict) -> dict:
    return {
        "ref": turn["id"],
        "thread": turn["session"],
        **{k: turn[k] for k in ("speaker", "text", "at")},
    }


def _dated(turn: dict) -> str:
    return f"{turn['speaker']} ({datetime.fromisoformat(turn['at']):%-d %B %Y}): {turn['text']}"
