"""The large corpus: real sentences from the data folder, spread over unequal namespaces."""

import hashlib
import random
import re
from pathlib import Path

import numpy as np

from bench import datasets
from bench.stack import OUT
from teamlore_core.redaction import redact
from teamlore_core.text import split_sentences
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.embedding.embedder import Embedder
from teamlore_engine.pipeline.duplicates import plain_form

LARGEST, SMALLEST = "ns-00", "ns-49"


class Corpus:
    """Each namespace draws on one pool of sentences, and holds none of them twice."""

    def __init__(self, data: Path, size: int) -> None:
        self.size = size
        folders = [data / "proposals/eips", *datasets.record_sets(data)]
        items = [item for folder in folders for item in datasets.documents(folder)]
        self.documents = random.Random(3).sample(items, len(items))
        documents = [ParsedDocument(item["ref"], item["text"]) for item in items]
        texts = [document.prose for document in documents]
        for file in sorted(data.glob("commits/*.jsonl")):
            texts += [commit["message"] for commit in datasets.json_lines(file)]
        texts += [turn["text"] for each in datasets.conversations(data) for turn in each["turns"]]
        sentences = (" ".join(each.split()) for text in texts for each in split_sentences(text))
        usable = (
            redact(each) for each in sentences if re.fullmatch(r"(?:\S{1,40} ){3,49}\S{1,40}", each)
        )
        self.pool = sorted({plain_form(each): each for each in usable}.values())
        random.Random(0).shuffle(self.pool)
        # Spare sentences are in no namespace, so they can be imported as new.
        self.pool, self.spare = self.pool[: size // 2], self.pool[size // 2 :]
        if len(self.pool) < size // 2:
            raise SystemExit(
                f"The data has only {len(self.pool)} sentences; {size // 2} are needed."
            )
        # Titles stand in for short searches, beside the real questions.
        questions = [
            q["question"]
            for f in data.glob("adr/*/questions.jsonl")
            for q in datasets.json_lines(f)
        ]
        self.queries = sorted({*questions, *(document.title for document in documents)})
        random.Random(1).shuffle(self.queries)

    def namespaces(self) -> dict[str, list[int]]:
        """Return each namespace's sentences, as places in the pool. The largest has half of all."""
        shares = 1 / np.arange(1, 49)
        sizes = ((self.size // 2 - 100) * shares / shares.sum()).astype(int)
        sizes[0] += self.size // 2 - 100 - sizes.sum()
        chooser = random.Random(2)
        return {
            f"ns-{number:02}": chooser.sample(range(len(self.pool)), size)
            for number, size in enumerate([self.size // 2, *sizes.tolist(), 100])
        }

    def vectors(self, embedder: Embedder, model: str) -> np.ndarray:
        """Embed the pool, or read what an earlier run saved."""
        digest = hashlib.sha256("\n".join([model, *self.pool]).encode()).hexdigest()[:12]
        file = OUT / f"vectors-{digest}.npy"
        if not file.exists():
            OUT.mkdir(exist_ok=True)
            np.save(file, embedder.embed_passages(self.pool))
        return np.load(file)
