import pytest

from teamlore_core.models.recall import RecallRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.recall import relevance
from teamlore_engine.recall.guidance import recall_guidance
from teamlore_graph.keywords import stem
from teamlore_graph.store import search
from tests.harness import record

LEDGER = record("Append-only ledger", "No row of the ledger is ever updated or deleted.")
WHY = "The customer was charged, and got no credit."
BARE = {"closeness": 0.6, "routine": 0.5, "generic": 0.2, "strength": 1}
BARE |= {"specificity": 2, "coverage": 0.2, "record": 1, "brevity": 0, "support": 0}


@pytest.mark.parametrize(
    ("feature", "helps"),
    [("closeness", True), ("coverage", True), ("support", True), ("routine", False)],
)
def test_the_fitted_weights_point_the_way_that_they_are_meant_to(feature, helps):
    changed = BARE | {feature: BARE[feature] + 0.3}
    assert (relevance.score("prompt", changed) > relevance.score("prompt", BARE)) == helps


def test_a_word_that_every_developer_uses_is_worth_less_than_a_name():
    rarity = relevance.fitted().rarity
    assert rarity[stem("function")] < rarity[stem("database")] and "weasyprint" not in rarity


def test_a_chore_brings_nothing_and_real_work_brings_the_decision(writer):
    writer.send_documents({"0001-ledger.md": LEDGER})

    def told(prompt):
        return writer.context(writer.namespace, prompt, budget=500, weights={"global": 0}).text

    assert told("fix the typo in the README and commit") == ""
    assert "No row of the ledger" in told("delete last year's ledger rows")


def test_commits_that_cite_a_record_tell_what_it_is_about(backend, writer):
    def scores():
        request = RecallRequest(namespace=writer.namespace, query="Void a kiosk top-up")
        found = recall_guidance(backend, authenticate(backend, writer.token), request).results
        return {each.ref: each.score for each in found if each.namespace == writer.namespace}

    writer.send_documents({"0001-ledger.md": LEDGER})
    before = scores()
    messages = ("Void kiosk top-ups with a reversing entry", "Void a failed kiosk top-up only once")
    commits = [f"{each} (ADR 1)\n\n{WHY}" for each in messages]
    writer.send("commits", [{"ref": f"abc123{n}", "message": m} for n, m in enumerate(commits)])

    after = scores()
    assert list(after) == ["0001-ledger.md"]
    assert after["0001-ledger.md"] > 1.5 * before["0001-ledger.md"]


def test_guidance_is_found_when_the_index_gives_only_evidence(backend, writer, monkeypatch):
    said = "Void the kiosk top-up"
    turns = [{"ref": str(n), "speaker": "dev", "text": f"{said} {n}"} for n in range(50)]
    writer.send("conversation", turns)
    note = writer.remember("Refunds for vending machines need a second signature.")
    monkeypatch.setattr(search, "SEARCH_BREADTH", 1)

    request = RecallRequest(namespace=writer.namespace, query=said, mode="vector")
    found = recall_guidance(backend, authenticate(backend, writer.token), request).results
    assert [each.id for each in found if each.namespace == writer.namespace] == [note.id]
