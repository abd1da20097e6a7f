import msgspec
import pytest

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding import models
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.inference.loader import PINNED, load_model
from teamlore_engine.inference.model import PROBES
from teamlore_engine.inference.onnx_model import OnnxModel
from teamlore_graph.store import vector_index


@pytest.mark.slow
def test_the_converted_model_agrees_with_the_original_in_a_local_folder(backend, tmp_path):
    folder = str(tmp_path / "copy")
    load_model("SentenceTransformer", DEFAULT_MODEL, Settings(runtime="torch")).model.save(folder)
    original, converted = (
        LocalEmbedder(folder, Settings(runtime="torch")),
        backend.models.current.embedder,
    )
    texts = [*(question for question, _ in PROBES), "word " * 600]
    assert (original.embed_queries(texts) * converted.embed_queries(texts)).sum(axis=1).min() > 0.98
    assert [original.fits(text) for text in texts] == [converted.fits(text) for text in texts]


@pytest.mark.server
def test_the_default_model_needs_no_torch_and_reads_no_more_than_a_passage():
    model = load_model("SentenceTransformer", DEFAULT_MODEL, Settings(runtime="onnx"))
    assert isinstance(model, OnnxModel) and model.description.window == 512


@pytest.mark.slow
@pytest.mark.server
def test_a_multilingual_model_finds_an_answer_in_another_language():
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embedder = LocalEmbedder(name, Settings(runtime="torch"))  # Converting it takes a minute.
    statements = embedder.embed_passages([statement for _, statement in PROBES])
    asked = embedder.embed_queries(["Wo werden Warenkörbe gespeichert?", "密码是如何保护的?"])
    assert (asked @ statements.T).argmax(axis=1).tolist() == [0, 2]


def test_every_default_model_is_pinned():
    assert PINNED.keys() >= {DEFAULT_MODEL, Settings().conflict_model, Settings().rerank_model}


def test_a_store_without_a_revision_gets_one_and_keeps_it_when_the_pin_moves(
    backend, graph, monkeypatch
):
    index = vector_index.current(graph)
    assert index.revision == PINNED[DEFAULT_MODEL]
    earlier = {k: v for k, v in msgspec.to_builtins(index).items() if k != "revision"}
    graph.run("MATCH (s:Store) SET s.vector_index = $it", it=msgspec.json.encode(earlier).decode())
    assert models.EmbeddingModels(backend.database, backend.settings).current.index == index

    monkeypatch.setitem(PINNED, DEFAULT_MODEL, "0" * 40)  # Loading this one would fail.
    assert models.EmbeddingModels(backend.database, backend.settings).current.index == index
    assert vector_index.current(graph) == index


@pytest.mark.server
def test_a_model_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(Misconfigured, match="nowhere/model could not be loaded"):
        LocalEmbedder(f"{tmp_path}/nowhere/model", Settings(runtime="torch"))


@pytest.fixture
def tokenizer():
    from tokenizers import Tokenizer
    from tokenizers.models import WordLevel

    return Tokenizer(WordLevel({"[PAD]": 0, "[UNK]": 1, "cart": 2}, unk_token="[UNK]"))


@pytest.mark.server
def test_a_static_model_is_refused_with_the_reason(tokenizer, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    static = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=4)])
    static.save(str(tmp_path), create_model_card=False)
    with pytest.raises(Misconfigured, match="cannot use static embeddings"):
        LocalEmbedder(str(tmp_path), Settings(runtime="torch"))


@pytest.mark.server
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_sixteen_bit_weights_are_widened(tokenizer, tmp_path, dtype):
    import torch
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    small = BertConfig(vocab_size=3, hidden_size=12, num_hidden_layers=1, intermediate_size=4)
    BertModel(small).to(getattr(torch, dtype)).save_pretrained(tmp_path)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(tmp_path)
    loaded = load_model("SentenceTransformer", str(tmp_path), Settings(runtime="torch"))
    assert {weights.dtype for weights in loaded.model.parameters()} == {torch.float32}
