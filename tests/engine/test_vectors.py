from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.limits import CHUNK_TOKENS
from teamlore_core.text import count_tokens
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.vectors import chunk_sections, chunk_text


def test_chunks_follow_headings_and_know_them():
    document = ParsedDocument(
        "a.md", "# Carts\n\n## Why\n\nSpeed.\n\n## How\n\n### Keys\n\nBy user."
    )
    chunks = chunk_sections(document.title, document.sections, lambda _: True)
    assert [(chunk.context, chunk.text) for chunk in chunks] == [
        ("Carts > Why", "Speed."),
        ("Carts > How > Keys", "By user."),
    ]


def test_text_that_the_model_reads_in_many_tokens_still_fits_its_window(backend):
    fits = backend.models.current.embedder.fits
    text = " ".join(["qzxjkv"] * 400)
    assert count_tokens(text) <= CHUNK_TOKENS and not fits(text)
    assert all(fits(chunk.searched_text) for chunk in chunk_text("", text, fits))


@given(st.lists(st.tuples(st.text(min_size=1, max_size=30), st.integers(1, 400)), max_size=6))
def test_chunks_stay_within_the_limit_and_lose_nothing(runs):
    text = "".join(piece * times for piece, times in runs)
    chunks = chunk_text("Title", text, lambda _: True)
    assert all(count_tokens(chunk.searched_text) <= CHUNK_TOKENS for chunk in chunks)
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())
