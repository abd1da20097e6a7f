import numpy as np
import pytest
from msgspec.structs import replace

from teamlore import Unavailable
from teamlore_core.settings import Settings
from teamlore_engine.embedding.embedder import load_embedder, revision_for
from teamlore_engine.embedding.models import EmbeddingModels, name_in_archives
from teamlore_engine.pipeline.vectors import chunk_text
from teamlore_graph.outages import Outage, Throttled
from teamlore_graph.store import vector_index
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


def embedder(provider, url, key="key", **more):
    settings = Settings(embedding_url=url, embedding_api_key=key, **more)
    return load_embedder(f"{provider}:m", settings)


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


@pytest.mark.parametrize(("status", "kind"), [(429, Throttled), (503, Outage), (500, Unavailable)])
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


def test_exhausted_credit_is_not_waited_for():
    reply = {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}
    with (
        stand_in(lambda *_: (429, reply)) as (url, seen),
        pytest.raises(Unavailable, match="out of credit") as raised,
    ):
        embedder("openai", url).embed_passages(["a"])
    assert (raised.type, len(seen)) == (Unavailable, 1)


@pytest.mark.parametrize(("status", "most"), [(400, 10), (413, 32), (422, 1)])
def test_a_server_that_takes_fewer_texts_is_sent_fewer_from_then_on(status, most):
    def answer(path, headers, body):
        return (status, {}) if len(body["input"]) > most else openai(path, headers, body)

    texts = ["x" * n for n in range(1, 40)]
    with stand_in(answer) as (url, seen):
        remote = embedder("openai", url)
        vectors = remote.embed_passages(texts)
        seen.clear()
        remote.embed_passages(texts)
    assert (vectors[:, 0] / vectors[:, 1]).round().tolist() == list(range(1, 40))
    assert most / 2 <= max(len(body["input"]) for body in seen) <= most


def test_one_refused_text_does_not_shrink_later_batches():
    def answer(path, headers, body):
        return (400, {}) if "long" in body["input"] else openai(path, headers, body)

    with stand_in(answer) as (url, seen):
        remote = embedder("openai", url)
        with pytest.raises(Unavailable, match="EMBEDDING_WINDOW"):
            remote.embed_passages(["a"] * 7 + ["long"])
        remote.embed_passages(["a"] * 8)
    assert len(seen[-1]["input"]) == 8


def test_passages_are_cut_so_that_a_small_window_loses_no_word():
    words = [f"größe{n}" for n in range(150)]
    with stand_in(openai) as (url, seen):
        remote = embedder("openai", url, embedding_window=256)
        chunks = chunk_text("", " ".join(words), remote.fits)
        remote.embed_passages([chunk.searched_text for chunk in chunks])
    # At worst each byte is a token, and the tokenizer adds one at each end.
    read = [text.encode()[:254].decode() for text in seen[0]["input"]]
    assert " ".join(read).split() == words


@pytest.mark.parametrize("ending", ["", "/", "/embeddings"])
def test_an_azure_deployment_gets_its_version_and_its_own_header(ending):
    def azure(path, headers, body):
        assert path == "/openai/deployments/d/embeddings?api-version=2024-10-21"
        return openai("/embeddings", {"Authorization": f"Bearer {headers['api-key']}"}, body)

    with stand_in(azure) as (url, _):
        remote = embedder("openai", f"{url}/openai/deployments/d{ending}?api-version=2024-10-21")
        assert len(remote.embed_queries(["a"])) == 1


def any_gemini(path, headers, body):
    return 200, {"embeddings": [{"values": [1.0, 2.0]} for _ in body["requests"]]}


def tasks_and_texts(seen):
    requests = (each for body in seen for each in body["requests"])
    return [(each.get("taskType"), each["content"]["parts"][0]["text"]) for each in requests]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("001", [("RETRIEVAL_QUERY", "a"), ("RETRIEVAL_DOCUMENT", "b")]),
        ("2", [(None, "task: search result | query: a"), (None, "title: none | text: b")]),
    ],
)
def test_each_gemini_model_is_told_its_task_where_it_looks_for_it(model, expected):
    name = f"gemini:gemini-embedding-{model}"
    with stand_in(any_gemini) as (url, seen):
        remote = load_embedder(name, Settings(embedding_url=url), revision_for(name))
        remote.embed_queries(["a"])
        remote.embed_passages(["b"])
    assert tasks_and_texts(seen) == expected


def test_a_store_that_was_filled_without_prefixes_is_asked_without_them(backend, monkeypatch):
    stored = replace(backend.models.current.index, model="gemini:gemini-embedding-2", revision=None)
    monkeypatch.setattr(vector_index, "current", lambda _: stored)
    monkeypatch.setattr(vector_index, "amend", lambda *_, **__: pytest.fail("It was changed."))
    with stand_in(any_gemini) as (url, seen):
        models = EmbeddingModels(backend.database, Settings(embedding_url=url))
        models.current.embedder.embed_queries(["a"])
    assert tasks_and_texts(seen) == [("RETRIEVAL_QUERY", "a")]


def test_archives_tell_vectors_with_prefixes_from_those_without():
    local = vector_index.VectorIndex(model="m", revision="abc", dimensions=2, calibration=None)
    name = "gemini:gemini-embedding-2"
    old, new = (replace(local, model=name, revision=each) for each in (None, revision_for(name)))
    assert name_in_archives(local) == local.model
    assert name_in_archives(old) == name != name_in_archives(new)
