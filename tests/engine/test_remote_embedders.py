import numpy as np
import pytest

from teamlore import Unavailable
from teamlore_core.settings import Settings
from teamlore_engine.embedding.embedder import load_embedder
from teamlore_graph.outages import Outage
from tests.stand_ins import stand_in


def vector(text):
    return [float(len(text)), 1.0]


def openai(path, headers, body):
    texts = body["input"]
    if (path, headers["Authorization"]) != ("/embeddings", "Bearer key"):
        return 401, {}
    if (
        len(texts) > 2048
        or sum(map(len, texts)) > 300_000
        or not all(0 < len(t) <= 8192 for t in texts)
    ):
        return 400, {}
    return 200, {"data": [{"index": n, "embedding": vector(t)} for n, t in enumerate(texts)][::-1]}


def gemini(path, headers, body):
    if (path, headers["x-goog-api-key"]) != ("/models/m:batchEmbedContents", "key"):
        return 403, {}
    if len(body["requests"]) > 100 or any(each["model"] != "models/m" for each in body["requests"]):
        return 400, {}
    texts = [
        "".join(part["text"] for part in each["content"]["parts"]) for each in body["requests"]
    ]
    return 200, {"embeddings": [{"values": vector(text)} for text in texts]}


def embedder(provider, url, key="key"):
    return load_embedder(f"{provider}:m", Settings(embedding_url=url, embedding_api_key=key))


@pytest.mark.parametrize("answer", [openai, gemini])
def test_any_number_of_texts_come_back_in_order_within_the_providers_limits(answer):
    texts = ["x" * (1 + n % 50) for n in range(2500)] + ["x" * 1500] * 300
    with stand_in(answer) as (url, _):
        remote = embedder(answer.__name__, url)
        vectors = remote.embed_passages(texts)
        assert len(remote.embed_queries(["", "x" * 20_000])) == 2
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert (vectors[:, 0] / vectors[:, 1]).round().tolist() == [len(text) for text in texts]


def test_a_busy_provider_is_asked_again():
    refusals = [(429, {}), (503, {})]
    with stand_in(lambda *call: refusals.pop() if refusals else openai(*call)) as (url, seen):
        assert len(embedder("openai", url).embed_passages(["a"])) == 1
    assert len(seen) == 3


@pytest.mark.parametrize(("status", "kind"), [(429, Outage), (503, Outage), (500, Unavailable)])
def test_only_a_provider_that_is_away_is_an_outage_which_jobs_sit_out(status, kind):
    with stand_in(lambda *_: (status, {})) as (url, _), pytest.raises(Unavailable) as raised:
        embedder("openai", url).embed_queries(["a"])
    assert raised.type is kind
    with pytest.raises(Outage, match="cannot be reached"):
        embedder("openai", url).embed_queries(["a"])


def test_a_refused_key_is_named_at_once():
    with stand_in(openai) as (url, seen), pytest.raises(Unavailable, match="EMBEDDING_API_KEY"):
        embedder("openai", url, key="wrong").embed_passages(["a"])
    assert len(seen) == 1


@pytest.mark.parametrize(
    "reply", [{"embeddings": [{"values": [1.0]}]}, {"embeddings": [{"values": [0]}] * 2}, []]
)
def test_missing_or_useless_vectors_are_never_stored(reply):
    with (
        stand_in(lambda *_: (200, reply)) as (url, _),
        pytest.raises(Unavailable, match="2 usable"),
    ):
        embedder("gemini", url).embed_passages(["a", "b"])
