import pytest

from teamlore import count_tokens
from tests.harness import Team, record

NOTES = [
    "Shopping carts are stored in Redis",
    "Nobody deploys on a Friday",
    "The pricing engine is written in C++",
    "The firmware is written in C",
    "GET /v2/orders/{id} returns 404 for drafts",
    "GET /v2/orders returns a page of orders",
    "Prefer std::vector to raw arrays",
    "ERR_4012 means that the card was declined",
    "ERR_401 means that the token has expired",
    "A * in the allow list admits every host",
    "Clients must honour Retry-After",
    "支付服务使用消息队列处理退款",
]


@pytest.fixture(scope="module")
def shop(server):
    member = Team(server).member("writer")
    member.send("notes", [{"content": content} for content in NOTES])
    return member


@pytest.mark.parametrize(
    ("mode", "query"),
    [
        ("vector", "where is the basket kept?"),
        ("keyword", "cart storage"),
        ("hybrid", "where do carts live"),
    ],
)
def test_each_mode_finds_the_memory_and_says_why(shop, mode, query):
    best = shop.ask(query, mode=mode)[0]
    assert best.content == NOTES[0] and best.why


@pytest.mark.parametrize(
    "query",
    ["C++", "GET /v2/orders/{id}", "std::vector", "ERR_401 ", "*", "消息队列", "Retry-After"],
)
def test_the_memory_with_the_exact_text_comes_first(shop, query):
    assert query in shop.texts(query)[0]


@pytest.mark.parametrize(
    "query", ["retry-after AND (", '"unclosed', "\\", "audience:*", "a " * 5000, "the"]
)
@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_a_query_that_looks_like_syntax_is_plain_text(shop, query, mode):
    assert set(shop.texts(query, mode=mode)) <= set(NOTES)


def test_scores_tell_an_answer_from_the_best_of_nothing(shop):
    assert shop.texts("Can I deploy on Friday?", min_score=0.5)[0] == NOTES[1]
    assert shop.texts("Which wine goes with grilled salmon?", min_score=0.5) == []


def test_a_teammate_gets_the_successor_and_can_look_back(team, writer):
    old = writer.remember("Carts are stored in Redis.", valid_from="2025-03-01")
    new = writer.remember(
        "Baskets have a table of their own.",
        valid_from="2025-06-01",
        relations=[{"type": "SUPERSEDES", "target": old.id}],
    )
    reader = team.member("reader")
    for mode in ("hybrid", "keyword"):
        assert reader.texts("Are carts in Redis?", mode=mode) == [new.content]
    assert reader.texts("carts", as_of="2025-04-01") == [old.content]
    assert reader.texts("carts", status="superseded") == [old.content]
    assert reader.memory(old.id).valid_to == new.valid_from

    writer.forget(new.id)
    assert reader.texts("carts") == [old.content]


def test_a_result_brings_along_what_it_depends_on(writer):
    base = writer.remember("The ledger is append-only")
    writer.remember(
        "Refunds add a reversing entry", relations=[{"type": "DEPENDS_ON", "target": base.id}]
    )
    first, second = writer.ask("refunds", mode="keyword")
    assert (second.id, first.relations[0].target.id) == (base.id, base.id)
    assert "DEPENDS_ON" in second.why[0]


def test_the_answer_next_to_a_matching_turn_is_found(writer):
    said = [
        "Good morning",
        "Which region hosts the warehouse?",
        "Dublin, since last year",
        "Thanks",
    ]
    writer.send(
        "conversation", [{"ref": str(n), "speaker": "dev", "text": t} for n, t in enumerate(said)]
    )
    assert said[2] in writer.texts("warehouse region", mode="keyword")


def test_global_comes_along_ranked_lower(team, writer):
    everywhere = writer.save("global", "Commit messages are imperative", scope="personal")
    here = writer.remember("Commit messages are imperative")
    assert [result.id for result in writer.ask("commit messages")][:2] == [here.id, everywhere.id]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"tags": ["ops", "other"]}, "a"),
        ({"files": ["src/"]}, "a"),
        ({"files": ["docs/guide.md"]}, "b"),
        ({"scope": "coding"}, "b"),
        ({"tool": "openclaw"}, "ac"),
        ({"tool": "claude-code"}, "abc"),
        ({"lifetime": "task"}, "c"),
        ({"task": "another"}, "ab"),
        ({"status": "proposed"}, "c"),
        ({"since": "2025-02-01", "until": "2025-02-01"}, "b"),
        ({"author": "nobody"}, ""),
    ],
)
def test_filters_narrow_every_mode_and_the_list_alike(filtered, filters, expected):
    assert "".join(sorted(memory.ref for memory in filtered.listed(**filters))) == expected
    for mode in ("vector", "keyword"):
        results = filtered.ask("deploy", mode=mode, **filters)
        assert "".join(sorted(r.ref for r in results if r.namespace != "global")) == expected


@pytest.fixture(scope="module")
def filtered(server):
    member = Team(server).member("writer")
    notes = {
        "a": {"tags": ["ops"], "files": ["src/ship.py"], "valid_from": "2025-01-01"},
        "b": {"scope": "coding", "files": ["docs/"], "valid_from": "2025-02-01T12:00Z"},
        "c": {"lifetime": "task", "task": "ship", "status": "proposed"},
    }
    member.send("notes", [{"ref": r, "content": f"Deploy step {r}"} | f for r, f in notes.items()])
    return member


def test_a_rare_tag_is_found_behind_many_closer_memories(writer):
    notes = [{"content": f"Deploy region {number} at dawn"} for number in range(150)]
    writer.send("notes", [*notes, {"content": "The kettle is broken", "tags": ["office"]}])
    assert writer.texts("deploy region", mode="vector", tags=["office"]) == ["The kettle is broken"]


def test_a_long_document_is_one_result_that_shows_the_passage_and_shrinks_to_a_budget(writer):
    filler = "\n\n".join(
        f"## Part {n}\n\n" + "The weather stayed mild all week. " * 30 for n in range(8)
    )
    tail = "\n\n## Limits\n\nThumbnails are at most 640 pixels wide. Larger ones are scaled down."
    writer.send_documents(
        {"images.md": record("Images", "We serve images from a CDN.") + filler + tail}
    )
    (result,) = writer.ask("how wide can a thumbnail be?")
    assert result.content == "We serve images from a CDN." and "640 pixels" in result.passage

    recalled = writer.recall(writer.namespace, "how wide can a thumbnail be?", budget=12)
    (short,) = recalled.results
    assert short.content == "Thumbnails are at most 640 pixels wide."
    assert recalled.tokens == count_tokens(f"{short.title} {short.content}") <= 12


@pytest.mark.parametrize("budget", [0, 7, 25])
def test_a_budget_is_never_exceeded(shop, budget):
    recalled = shop.recall(shop.namespace, "orders", budget=budget)
    assert (
        sum(count_tokens(result.content) for result in recalled.results)
        == recalled.tokens
        <= budget
    )


def test_the_reranker_reads_the_candidates_and_keeps_an_exact_match_first(shop):
    recalled = shop.recall(shop.namespace, "why was a payment refused?", rerank=True, limit=3)
    assert recalled.warnings == [] and "reranker" in recalled.results[0].why[-1]
    assert NOTES[7] in [result.content for result in recalled.results]
    assert shop.texts("C++", rerank=True)[0] == NOTES[2]


def test_a_partial_successor_goes_ahead_of_the_record_that_it_revises(writer):
    writer.send_documents(
        {
            "1-net.md": record("Networks", "The staging network range is 10.2.0.0/16."),
            "2-range.md": record(
                "Ranges", "This partly supersedes ADR-1. The staging range is 10.12.0.0/16."
            ),
        }
    )
    assert [result.ref for result in writer.ask("staging network range?")] == [
        "2-range.md",
        "1-net.md",
    ]
