"""What converting to ONNX and int8 gains in time and costs in recall, against torch."""

import time

import numpy as np

from bench.baselines import Baselines
from bench.questions import Material, share_in_top
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.inference.loader import load_model


def measure(material: Material) -> dict[str, dict[str, float]]:
    rows = [row for row in material.flat(lambda _: True) if row[0] in material.turns]
    texts = {(namespace, ref): text for namespace, ref, text in rows}
    questions, figures, shortlists = material.conversation, {}, None
    for runtime in ("torch", "onnx"):
        settings = Settings(runtime=runtime)
        embedder = LocalEmbedder(DEFAULT_MODEL, settings)
        reranker = load_model("CrossEncoder", settings.rerank_model, settings)
        times = [time.process_time()]
        baselines = Baselines(rows, embedder)
        times.append(time.process_time())
        found = baselines.vector(questions)
        times.append(time.process_time())
        # Both rerank the same shortlists, for every fourth question.
        shortlists = shortlists or list(zip(questions, found, strict=True))[::4]
        reranked = []
        for question, refs in shortlists:
            logits = reranker.run([(question.text, texts[question.namespace, ref]) for ref in refs])
            reranked.append([refs[place] for place in np.argsort(-logits[:, 0])])
        times.append(time.process_time())
        passages, queries, reranking = 1000 * np.diff(times)
        figures[runtime] = {
            "passage": passages / len(rows),
            "query": queries / len(questions),
            "vector_recall": share_in_top(questions, found, 10),
            "pair": reranking / sum(map(len, reranked)),
            "reranked_recall": share_in_top(questions[::4], reranked, 10),
        }
    return figures
