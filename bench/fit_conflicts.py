"""Fits the weights of `teamlore_engine.text.conflicts`, and cross-validates them.

python -m bench.fit_conflicts NOTES

NOTES has a folder for each project, which holds its instruction files. No statement in those is
taken to replace another. The labelled pairs are the files `note_pairs/fitting*.tsv`.
"""

import math
import sys
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from bench.note_pairs import labelled, real_notes
from teamlore_core.settings import Settings
from teamlore_engine.inference.loader import load_model
from teamlore_engine.text import conflicts
from teamlore_engine.text.conflicts import Logistic, Pair, Weights
from teamlore_graph.keywords import index_terms

# The share of changes that the gate lets through, and of traps that are flagged.
GATE_RECALL = 0.96
TRAPS_FLAGGED = 0.07
# Scaling the hundreds of states down regularises them more than the few features.
STATE_SCALE = 0.14
# A change in a few plain words is the worst one to miss.
PLAIN_CHARS = 50
PLAIN_WEIGHT = 3
NEIGHBOURS = 6
LENGTH_DAMPING = 30
# The gate weighs a word only if this many changes have it.
WORD_COUNT = 6


def inputs(pairs: list[Pair]) -> np.ndarray:
    return np.array([list(pair.features.values()) for pair in pairs], dtype=float)


def named(pair: Pair, weights: np.ndarray) -> dict[str, float]:
    return dict(zip(pair.features, weights.round(3).tolist(), strict=True))


def neighbours(notes: list[str]) -> list[list[Pair]]:
    """Pair each note with the earlier ones that match its words best, much as the index would."""
    terms = [set(index_terms(note)) for note in notes]
    counts = Counter(term for each in terms for term in each)

    def match(one: set[str], other: set[str]) -> float:
        rarity = sum(math.log(len(notes) / counts[term]) for term in one & other)
        return rarity / (len(other) + LENGTH_DAMPING)

    def closest(at: int) -> list[int]:
        return sorted(range(at), key=lambda other: -match(terms[at], terms[other]))[:NEIGHBOURS]

    return [[Pair.of(notes[i], note) for i in closest(at)] for at, note in enumerate(notes)]


def fit_gate(changes: list[Pair], others: list[Pair]) -> Logistic:
    counts = Counter(word for pair in changes for word in pair.new_words)
    words = sorted(word for word, count in counts.items() if count >= WORD_COUNT)
    pairs = changes + others
    known = np.c_[inputs(pairs), [[word in pair.new_words for word in words] for pair in pairs]]
    is_change = np.arange(len(pairs)) < len(changes)
    model = LogisticRegression(max_iter=1000)
    odds = cross_val_predict(model, known, is_change, cv=4, method="decision_function")
    threshold = round(float(np.quantile(odds[is_change], 1 - GATE_RECALL)), 3)
    of_features, of_words = np.split(model.fit(known, is_change).coef_[0], [-len(words)])
    return Logistic(
        bias=round(float(model.intercept_[0]), 3),
        features=named(pairs[0], of_features),
        threshold=threshold,
        words=dict(zip(words, of_words.round(2).tolist(), strict=True)),
    )


def fit_judge(pairs: list[Pair], states: np.ndarray, labels: np.ndarray, groups: list) -> Logistic:
    mean, scale = states.mean(axis=0), STATE_SCALE / states.std(axis=0)
    known, is_change = np.c_[(states - mean) * scale, inputs(pairs)], labels == "change"
    is_plain = np.array([max(len(pair.earlier), len(pair.later)) <= PLAIN_CHARS for pair in pairs])
    weights = np.where(is_change & is_plain, PLAIN_WEIGHT, 1)
    model, odds = LogisticRegression(max_iter=1000), np.zeros(len(pairs))
    for fitted, held_out in GroupKFold(8).split(known, groups=groups):
        model.fit(known[fitted], is_change[fitted], weights[fitted])
        odds[held_out] = model.decision_function(known[held_out])
    threshold = round(float(np.quantile(odds[labels == "trap"], 1 - TRAPS_FLAGGED)), 3)
    for label in ("change", "trap", "real"):
        flagged = odds[labels == label] >= threshold
        print(f"cross-validated, {label}: {flagged.sum()} of {len(flagged)} pairs flagged")

    model.fit(known, is_change, weights)
    of_states, of_features = np.split(model.coef_[0], [len(mean)])
    of_states = (of_states * scale).round(4)
    bias = round(float(model.intercept_[0] - of_states @ mean), 3)
    return Logistic(bias, named(pairs[0], of_features), threshold, states=of_states.tolist())


def main(folder: Path) -> None:
    rows = [row for found in labelled("fitting*").values() for row in found]
    pairs, labels = [Pair.of(row.earlier, row.later) for row in rows], [row.label for row in rows]
    # A note and a project are each wholly inside one fold, or wholly outside it.
    groups = [row.earlier for row in rows]
    real = [
        (project, near)
        for project, pieces in real_notes(folder).items()
        for near in neighbours([piece.content for piece in pieces])
    ]
    changes = [pair for pair, label in zip(pairs, labels, strict=True) if label == "change"]
    gate = fit_gate(changes, [pair for _, near in real for pair in near])
    for project, near in real:
        for at in conflicts.shortlist(near, gate):
            pairs, labels, groups = [*pairs, near[at]], [*labels, "real"], [*groups, project]
    print(f"The gate passes {labels.count('real')} pairs of {len(real)} real notes")

    settings = Settings()
    network = load_model("PairEncoder", settings.conflict_model, settings)
    states = network.run([(pair.earlier, pair.later) for pair in pairs]).astype(float)
    judge = fit_judge(pairs, states, np.array(labels), groups)
    sample = network.run([conflicts.SAMPLE])[0, :64].astype(float).round(3).tolist()
    weights = msgspec.json.encode(Weights(settings.conflict_model, sample, gate, judge))
    Path(conflicts.__file__).with_name(conflicts.WEIGHTS_FILE).write_bytes(weights + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
