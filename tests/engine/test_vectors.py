import pytest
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


def texts_of(source, ref="a.md"):
    document = ParsedDocument(ref, source)
    return [each.text for each in chunk_sections(document.title, document.sections, lambda _: True)]


@pytest.mark.parametrize("sentences", range(55, 70, 2))
def test_a_lead_in_stays_with_its_code_wherever_the_chunk_fills_up(sentences):
    code = "type(scope): subject\n" * 8
    source = f"# Commits\n\n{'We like order. ' * sentences}\n\nUse this format:\n\n```\n{code}```"
    assert texts_of(source)[-1].endswith(f"Use this format:\n{code.strip()}")


def test_each_part_of_a_long_list_starts_with_its_lead_in():
    items = [f"- Call service {number} from a request handler" for number in range(60)]
    texts = texts_of("# Calls\n\nHandlers are quick. Never do these:\n\n" + "\n".join(items))
    assert len(texts) > 1 and all(text.startswith("Never do these:\n- Call") for text in texts[1:])
    assert [line for text in texts for line in text.split("\n")[1:]] == items


def test_a_lead_in_to_subsections_is_followed_by_their_headings():
    source = "# A\n\n## Rules\n\nWe follow these:\n\n### No cycles\n\nEver.\n\n## Cost\n\nLow."
    assert texts_of(source) == ["We follow these:\n- No cycles", "Ever.", "Low."]


@pytest.mark.parametrize(
    ("ref", "top"),
    [
        ("a.md", "# A\n\n[![build](https://ci.example/b.svg)](https://ci.example) ![logo](a.png)"),
        ("a.md", '# A\n\n<p><img src="a.png" alt="logo"></p>\n\n- [Why](#why)\n  - [How](#how)'),
        ("a.rst", "A\n===\n\n|build|\n\n.. |build| image:: https://ci.example/b.svg"),
        ("a.adoc", "= A\n\nimage:https://ci.example/b.svg[build] image:a.png[logo]"),
    ],
)
def test_images_badges_and_tables_of_contents_are_not_searched(ref, top):
    assert texts_of(f"{top}\n\nCarts expire.\n", ref) == ["Carts expire."]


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
