import pytest

from teamlore_core.errors import Misconfigured
from teamlore_graph.embedding.calibration import PROBES
from teamlore_graph.embedding.local import LocalEmbedder
from teamlore_graph.networks.torch_network import TorchNetwork
from teamlore_graph.settings import DEFAULT_MODEL, Settings


def test_the_converted_model_agrees_with_the_original_in_a_local_folder(backend, tmp_path):
    folder = str(tmp_path / "e5-small-v2")
    TorchNetwork("SentenceTransformer", DEFAULT_MODEL).model.save(folder)
    original, converted = (
        LocalEmbedder(folder, Settings(runtime="torch")),
        backend.models.current.embedder,
    )
    texts = [*(question for question, _ in PROBES), "word " * 600]
    assert (original.embed_queries(texts) * converted.embed_queries(texts)).sum(axis=1).min() > 0.98
    assert [original.fits(text) for text in texts] == [converted.fits(text) for text in texts]


def test_a_multilingual_model_finds_an_answer_in_another_language():
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embedder = LocalEmbedder(name, Settings(runtime="torch"))  # Converting it takes a minute.
    statements = embedder.embed_passages([statement for _, statement in PROBES])
    asked = embedder.embed_queries(["Wo werden Warenkörbe gespeichert?", "密码是如何保护的?"])
    assert (asked @ statements.T).argmax(axis=1).tolist() == [0, 2]


def test_a_model_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(Misconfigured, match="nowhere/model could not be loaded"):
        LocalEmbedder(f"{tmp_path}/nowhere/model", Settings(runtime="torch"))
