from hypothesis import given
from hypothesis import strategies as st

from teamlore_graph.keywords import MAX_QUERY_TERMS, index_terms, query_terms


@given(st.text())
def test_no_query_can_become_lucene_syntax(text):
    terms = query_terms(text + " AND OR NOT")
    assert all(term.isalnum() and term not in ("AND", "OR", "NOT") for term in terms)
    assert len(terms) <= MAX_QUERY_TERMS


@given(st.text())
def test_a_text_is_found_by_all_of_its_own_terms(text):
    assert set(query_terms(text)) <= set(index_terms(text))


def test_identifiers_are_found_by_their_parts_and_words_by_their_stems():
    held = set(index_terms("parseHTTPHeader in retry_policy.py is failing at the café"))
    assert set(query_terms("http header retries fail cafe")) <= held


def test_punctuation_tells_languages_apart():
    assert not set(query_terms("C++")) <= set(index_terms("C and C#"))
