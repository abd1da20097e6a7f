"""Fits the weights in `teamlore_workers.extract.dependence`, and cross-validates them.

python -m bench.fit_dependence DATA
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from bench import datasets
from bench.offline import draft_all
from teamlore_core.models.jobs import Document
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_workers.extract import dependence
from teamlore_workers.extract.references import cited_records


def citations(folder: Path):
    """Yield (citing record, cited record, features) for every reference in the folder."""
    documents = (Document(**item) for item in datasets.documents(folder))
    drafts, by_alias = draft_all(documents, folder.name)
    for each in drafts:
        citer = each.record
        cited = cited_records(citer, find_mentions(citer, each.document), by_alias)
        for target, mentions in cited:
            yield citer, target, dependence.features(citer, target, mentions, len(cited))


def main(data: Path) -> None:
    folder = data / "proposals/eips"
    gold = {(source, target) for source, _, target in datasets.gold_edges(folder)}
    found = list(citations(folder))
    inputs = np.array([list(features.values()) for _, _, features in found], dtype=float)
    labels = np.array([(citer.ref, target.ref) in gold for citer, target, _ in found])
    print(f"{len(found)} references, of which {labels.sum()} are among {len(gold)} dependencies")

    model = LogisticRegression(max_iter=1000)
    citers = [citer.ref for citer, _, _ in found]
    held_out = cross_val_predict(
        model, inputs, labels, groups=citers, cv=GroupKFold(5), method="predict_proba"
    )[:, 1]
    for threshold in (0.4, 0.45, 0.5, 0.55):
        chosen = held_out >= threshold
        right = labels[chosen].sum()
        print(
            f"cross-validated at {threshold}: "
            f"precision {right / chosen.sum():.3f}, recall {right / len(gold):.3f}"
        )
    model.fit(inputs, labels)
    weights = dict(zip(found[0][2], model.coef_[0].round(1).tolist(), strict=True))
    print(f"WEIGHTS = {weights}\nBIAS = {model.intercept_[0]:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
