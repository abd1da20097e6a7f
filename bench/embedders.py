"""Compares embedding models by plain cosine, on a sample of the tuning part and of LoCoMo."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bench import datasets
from bench.guidance.cases import Case, Namespace
from bench.guidance.parts import read_part
from bench.stack import publish, table
from teamlore_core.settings import Settings
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.embedding.embedder import Embedder, LocalEmbedder
from teamlore_engine.pipeline.vectors import chunk_sections

# What a namespace keeps besides the answers, and how many passages a record keeps.
_OTHER_RECORDS, _OTHER_NOTES, _PASSAGES = 20, 100, 3
_SPACES = ("phoenix", "written", "reviews")
_CONVERSATIONS = 2
_SILENCE = 0.9
_SETS = ("subjects", "reviews", "reworded", "questions")
HEADINGS = (
    "Model",
    *(f"{name.capitalize()}, top 3" for name in _SETS),
    f"Reworded, with {_SILENCE:.0%} of chores silent",
    "LoCoMo, top 10",
    "CPU ms a query",
    "CPU ms a passage",
)

# The ref and the text of each passage, and what is asked of them.
Sample = tuple[list[tuple[str, str]], list[Case]]


def sample_of(space: Namespace) -> Sample:
    answers = {ref for case in space.cases for ref in case.answers}

    def kept(items: Sequence[dict], others: int) -> list[dict]:
        rest = [item for item in items if item["ref"] not in answers]
        random.Random(0).shuffle(rest)
        return [item for item in items if item["ref"] in answers] + rest[:others]

    passages = [
        (note["ref"], f"{note.get('title') or ''}\n{note['content']}".strip())
        for note in kept(space.notes, _OTHER_NOTES)
    ]
    for record in kept(space.records, _OTHER_RECORDS):
        document = ParsedDocument(record["ref"], record["text"])
        chunks = chunk_sections(document.title, document.sections, lambda _: True)
        passages += [(record["ref"], chunk.searched_text) for chunk in chunks[:_PASSAGES]]
    return passages, space.cases


def conversations(data: Path) -> Iterator[Sample]:
    for each in datasets.conversations(data)[:_CONVERSATIONS]:
        turns = [(turn["id"], f"{turn['speaker']}:\n{turn['text']}") for turn in each["turns"]]
        yield turns, [Case("locomo", q["question"], q["evidence"]) for q in each["questions"]]


def measure(embedder: Embedder, samples: Sequence[Sample]) -> list[object]:
    found, best, seconds = defaultdict(list), defaultdict(list), np.zeros(2)
    for passages, cases in samples:
        refs, texts = zip(*passages, strict=True)
        times = [time.process_time()]
        asked = [embedder.embed_queries([case.prompt])[0] for case in cases]
        times.append(time.process_time())
        vectors = embedder.embed_passages(texts)
        seconds += np.diff([*times, time.process_time()])
        for case, cosines in zip(cases, asked @ vectors.T, strict=True):
            ranked = dict.fromkeys(refs[at] for at in np.argsort(-cosines))
            found[case.set].append(_share(case, [ref for ref in ranked if ref not in case.alike]))
            own = [c for c, ref in zip(cosines, refs, strict=True) if ref in case.answers]
            best[case.set].append(max(own or cosines))
    loud = np.array(best["reworded"]) > np.quantile(best["chores"], _SILENCE)
    shares = [*(found[name] for name in _SETS), loud * found["reworded"], found["locomo"]]
    counts = [sum(len(sample[part]) for sample in samples) for part in (1, 0)]
    return [
        *(float(np.mean(each)) for each in shares),
        *(f"{ms:.1f}" for ms in 1000 * seconds / counts),
    ]


def _share(case: Case, ranked: list[str]) -> float:
    if case.set == "locomo":  # All of its answers are needed.
        return len({*case.answers} & {*ranked[:10]}) / len({*case.answers})
    return float(any(ref in case.answers for ref in ranked[:3]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guidance", type=Path, help="the folder that bench.guidance reads")
    parser.add_argument("data", type=Path, help="the folder that holds locomo")
    parser.add_argument("models", nargs="+", help="names on Hugging Face, or folders")
    arguments = parser.parse_args()
    spaces = [each for each in read_part(arguments.guidance, "tuning") if each.name in _SPACES]
    samples = [*map(sample_of, spaces), *conversations(arguments.data)]
    rows = [[name, *measure(LocalEmbedder(name, Settings()), samples)] for name in arguments.models]
    publish("embedders.md", table(HEADINGS, rows))


if __name__ == "__main__":
    main()
