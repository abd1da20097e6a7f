from teamlore_core.models.memories import Filters
from teamlore_graph.access import Access
from teamlore_graph.keywords import MAX_QUERY_TERMS, query_terms
from teamlore_graph.selection import Selection
from teamlore_graph.store import search
from tests.harness import Team


def test_both_indexes_search_more_spaces_than_lucene_has_clauses(server, backend, graph):
    first, last = sorted((Team(server), Team(server)), key=lambda team: team.space)
    weak = first.member("writer").remember("The ledger is closed at night")
    strong = last.member("writer").remember("The ledger rounds pennies down")
    # These sort between the two, which thus fall into different queries.
    spaces = [first.space, *(f"{first.space}{n}" for n in range(1200)), last.space]
    view = graph.with_access(Access(dict.fromkeys(spaces, "name"), frozenset()))
    selection = Selection(view.access, spaces, Filters(session="s"))
    terms = query_terms("ledger pennies " + " ".join(f"w{n}" for n in range(MAX_QUERY_TERMS)))
    model = backend.models.current
    vector = model.embed_query("ledger pennies")
    for wanted in (1, 2):
        for matches in (
            search.by_words(view, selection, terms, None, wanted),
            search.nearest(view, model.index, selection, vector, wanted),
        ):
            assert [match.memory_id for match in matches] == [strong.id, weak.id][:wanted]
