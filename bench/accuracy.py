"""How often the right memory is found: by Teamlore, without each signal, and by other systems."""

import dataclasses
import hashlib
from collections.abc import Sequence
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
from msgspec.structs import asdict, replace

from bench.baselines import Baselines, Rank
from bench.questions import Material, Question, any_in_top, share_in_top
from bench.stack import OUT, load, running
from teamlore_core.models.recall import RecallRequest
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import open_backend
from teamlore_engine.cache import RecallCache
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.recall.search import recall
from teamlore_engine.recall.weights import Weights
from tests.harness import Member, Server

MIN_SCORE = 0.5


def scores(material: Material, rank: Rank) -> dict[str, float]:
    ranked = rank([*material.conversation, *material.decisions])
    split = len(material.conversation)
    return {
        "conversation": share_in_top(material.conversation, ranked[:split], 10),
        "decisions": any_in_top(material.decisions, ranked[split:], 3),
        "decisions_first": any_in_top(material.decisions, ranked[split:], 1),
    }


def teamlore(material: Material) -> dict[str, dict]:
    OUT.mkdir(exist_ok=True)
    with running() as server:
        _store(server, material)
        rank = partial(_over_http, server)
        systems = {
            "Teamlore": scores(material, rank),
            "Teamlore, rerank": scores(material, partial(rank, rerank=True)),
        }
        exact = material.exact(200)
        asked = {"that the records answer": material.decisions, **material.unanswerable()}
        return {
            "systems": systems,
            "exact": {"queries": len(exact), "first": any_in_top(exact, rank(exact), 1)},
            "silence": {
                name: [len(each), sum(not refs for refs in rank(each, min_score=MIN_SCORE))]
                for name, each in asked.items()
            },
            "signals": _without_each_signal(server, material),
        }


def others(material: Material) -> dict[str, dict]:
    embedder = LocalEmbedder(DEFAULT_MODEL, Settings())
    rows = material.flat(embedder.fits)
    texts = [text for _, _, text in rows]
    digest = hashlib.sha256("\n".join([DEFAULT_MODEL, *texts]).encode()).hexdigest()[:12]
    if not (file := OUT / f"vectors-{digest}.npy").exists():
        np.save(file, embedder.embed_passages(texts))
    ranks = Baselines(rows, embedder, np.load(file)).systems(OUT / "peers-accuracy")
    return {name: scores(material, rank) for name, rank in ranks.items()}


def _store(server: Server, material: Material) -> None:
    for kind, items_of in (("conversation", material.turns), ("documents", material.documents)):
        for name, items in items_of.items():
            server.admin.create_namespace(name)
            load(Member(server.url, server.admin.token, "admin", name), kind, items, source=name)


def _over_http(server: Server, questions: Sequence[Question], **options: object) -> list[list[str]]:
    replies = (server.admin.recall(each.namespace, each.text, **options) for each in questions)
    return [[result.ref for result in reply.results] for reply in replies]


def _without_each_signal(server: Server, material: Material) -> dict[str, dict[str, float]]:
    """Run the server's recall code in this process, since weights are set at start."""
    backend = open_backend(server.settings())
    real = backend.models.current.embedder
    embed_once = cache(lambda text: real.embed_queries([text]))
    embedder = SimpleNamespace(
        embed_queries=lambda texts: embed_once(*texts), embed_passages=real.embed_passages
    )
    backend.models.current = EmbeddingModel(backend.models.current.index, lambda: embedder)
    caller = authenticate(backend, server.admin.token)
    exact = material.exact(200)

    def measured(ranking: str) -> dict[str, float]:
        settings = replace(backend.settings, ranking=ranking)
        weighted = dataclasses.replace(backend, settings=settings, recall_cache=RecallCache())

        def rank(questions: Sequence[Question]) -> list[list[str]]:
            requests = (
                RecallRequest(namespace=each.namespace, query=each.text) for each in questions
            )
            return [
                [result.ref for result in recall(weighted, caller, r).results] for r in requests
            ]

        return scores(material, rank) | {
            "linked": any_in_top(material.linked, rank(material.linked), 5),
            "exact": any_in_top(exact, rank(exact), 1),
        }

    changes = [f"{signal}={0 if weight else 0.1}" for signal, weight in asdict(Weights()).items()]
    figures = {ranking: measured(ranking) for ranking in ("default", *changes, "70-20-10")}
    backend.database.close()
    return figures
