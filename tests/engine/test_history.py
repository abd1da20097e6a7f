from itertools import permutations

import pytest

from tests.harness import Team, record, stored_anywhere

CHAIN = {
    "1-redis.md": record("Redis", "Carts are in Redis.", date="2024-01-10"),
    "2-pg.md": record(
        "Postgres", "Carts are in Postgres. This supersedes ADR-1.", date="2024-06-10"
    ),
    "3-s3.md": record("Files", "Carts are files. This supersedes ADR-2.", date="2025-01-10"),
}


def statuses(member):
    return {ref[0]: memory.status for ref, memory in member.by_ref().items()}


@pytest.mark.parametrize("order", list(permutations(CHAIN)))
def test_the_order_of_import_does_not_matter(writer, order):
    for ref in order:
        writer.send_documents({ref: CHAIN[ref]})
    assert statuses(writer) == {"1": "superseded", "2": "superseded", "3": "current"}
    assert [result.ref for result in writer.ask("carts in Redis")][:1] == ["3-s3.md"]


def test_history_shows_the_chain_and_the_edits_and_as_of_what_held(writer):
    writer.send_documents(CHAIN)
    writer.send_documents({"2-pg.md": CHAIN["2-pg.md"].replace("in Postgres", "in Postgres 16")})
    history = writer.history(writer.by_ref()["2-pg.md"].id)
    assert [memory.ref for memory in history.chain] == list(CHAIN)
    (edit,) = history.edits
    assert (edit.by, edit.changed) == (
        writer.name,
        ["content", "text"],
    ) and "16" not in edit.content
    for date, held in (
        ("2023-01-01", []),
        ("2024-06-09", ["1-redis.md"]),
        ("2024-06-10", ["2-pg.md"]),
    ):
        assert [result.ref for result in writer.ask("carts", as_of=date)] == held


def test_an_edited_record_updates_its_edges_and_a_second_import_nothing(writer):
    writer.send_documents(CHAIN)
    before = (writer.listed(), writer.relations(writer.namespace))
    assert writer.send_documents(CHAIN).progress.unchanged == 3
    assert (writer.listed(), writer.relations(writer.namespace)) == before
    writer.send_documents({"3-s3.md": CHAIN["3-s3.md"].replace("supersedes", "extends")})
    assert ("3-s3.md", "DEPENDS_ON", "2-pg.md") in writer.edges()
    assert statuses(writer) == {"1": "superseded", "2": "current", "3": "current"}


def test_a_proposal_retires_nothing_until_it_is_accepted(writer):
    writer.send_documents(
        {
            "1-redis.md": CHAIN["1-redis.md"],
            "2-pg.md": CHAIN["2-pg.md"].replace("Accepted", "Proposed"),
        }
    )
    assert statuses(writer) == {"1": "current", "2": "proposed"} and writer.edges("SUPERSEDES")
    writer.send_documents({"2-pg.md": CHAIN["2-pg.md"]})
    assert statuses(writer) == {"1": "superseded", "2": "current"}


def test_a_renamed_record_keeps_its_id_and_links_and_a_removed_one_goes(writer):
    writer.send_documents(CHAIN, manifest=list(CHAIN))
    before = writer.by_ref()
    note = writer.remember("Reports read the carts table")
    writer.link(note.id, "DEPENDS_ON", before["2-pg.md"].id)

    now = {"1-redis.md": CHAIN["1-redis.md"], "2-postgres.md": CHAIN["2-pg.md"]}
    progress = writer.send_documents(now, manifest=list(now)).progress
    assert (progress.renamed, progress.removed, progress.created) == (1, 1, 0)
    renamed = writer.by_ref()["2-postgres.md"]
    assert (renamed.id, renamed.status) == (before["2-pg.md"].id, "current")
    assert writer.edges() >= {
        ("2-postgres.md", "SUPERSEDES", "1-redis.md"),
        (note.content, "DEPENDS_ON", "2-postgres.md"),
    }


def test_a_persons_word_on_an_edge_outlasts_a_new_import(writer):
    writer.send_documents(CHAIN)
    edges = {e.source.ref: e for e in writer.relations(writer.namespace, type="SUPERSEDES").items}
    writer.unlink(edges["2-pg.md"].id)
    confirmed = writer.link(edges["3-s3.md"].source.id, "SUPERSEDES", edges["3-s3.md"].target.id)
    assert (confirmed.evidence, confirmed.confirmed_by) == ("This supersedes ADR-2.", writer.name)

    writer.send_documents(
        {
            "2-pg.md": CHAIN["2-pg.md"] + "More.",
            "3-s3.md": record("Files", "Files.", date="2025-01-10"),
        }
    )
    assert writer.edges("SUPERSEDES") == {("3-s3.md", "SUPERSEDES", "2-pg.md")}
    assert statuses(writer) == {"1": "current", "2": "superseded", "3": "current"}


def test_impact_is_transitive_survives_cycles_and_marks_recall(writer):
    writer.send_documents(
        CHAIN
        | {
            "4-mail.md": record("Reminders", "We send reminders. This depends on ADR-1 and ADR-5."),
            "5-coupon.md": record("Coupons", "Reminders carry a coupon. This depends on ADR-4."),
        }
    )
    base = writer.by_ref()["1-redis.md"]
    assert [(e.memory.ref, e.depth) for e in writer.impact(base.id).items] == [
        ("4-mail.md", 1),
        ("5-coupon.md", 2),
    ]
    assert [each.id for each in writer.ask("coupon")[0].rests_on_superseded] == [base.id]


def test_records_that_supersede_each_other_leave_the_newer_standing(writer):
    writer.send_documents(CHAIN | {"1-redis.md": CHAIN["1-redis.md"] + "This supersedes ADR-3."})
    assert statuses(writer) == {"1": "superseded", "2": "superseded", "3": "current"}
    assert len(writer.history(writer.by_ref()["1-redis.md"].id).chain) == 3


def test_impact_and_history_stop_at_what_the_caller_cannot_read(server, team, writer):
    closed = Team(server)
    closed.admin.grant(closed.namespace, writer.name, "writer")
    base, top = (
        writer.remember("The ledger is append-only"),
        writer.remember("Audits sample it", scope="personal"),
    )
    middle = writer.save(
        closed.namespace, "Project Ibex", relations=[{"type": "DEPENDS_ON", "target": base.id}]
    )
    writer.link(top.id, "DEPENDS_ON", middle.id)
    writer.edit(top.id, content="Audits read the ledger", scope="shared")
    reader = team.member("reader")
    assert len(writer.impact(base.id).items) == 2 and len(writer.history(top.id).edits) == 1
    assert reader.impact(base.id).items == [] and reader.history(top.id).edits == []


def test_a_likely_replacement_is_named_in_the_reply_and_retires_nothing_by_itself(writer):
    carts = writer.remember("Checkout uses Redis for carts", valid_from="2025-01-01")
    writer.remember("Checkout uses Kafka for events", valid_from="2025-02-01")
    moved = writer.remember("Checkout moved carts from Redis to Postgres", valid_from="2025-06-01")
    assert [each.id for each in moved.may_replace] == [carts.id]
    assert {memory.status for memory in writer.listed()} == {"current"}

    writer.link(moved.id, "SUPERSEDES", carts.id)
    assert carts.content not in writer.texts("Where does checkout keep carts?")
    assert writer.texts("Where does checkout keep carts?", as_of="2025-03-01")[0] == carts.content


def test_a_change_that_arrives_before_what_it_replaces_is_still_suggested(writer):
    new = writer.remember("We moved sessions from Redis to Postgres", valid_from="2025-06-01")
    old = writer.remember("Sessions live in Redis", valid_from="2025-01-01")
    assert writer.edges() == {(new.content, "CONTRADICTS", old.content)}


def test_opposites_are_shown_as_a_conflict_until_a_person_settles_it(writer):
    first, second = map(
        writer.remember, ["Friday deploys are allowed", "Friday deploys are not allowed"]
    )
    assert writer.edges() == {(second.content, "CONTRADICTS", first.content)}
    writer.link(second.id, "SUPERSEDES", first.id)
    assert writer.edges() == {(second.content, "SUPERSEDES", first.content)}


def test_a_change_in_other_words_is_flagged_by_the_model_and_hides_nothing(writer):
    writer.remember("The onboarding wizard is disabled in production")
    writer.remember("Turned on the onboarding wizard for all prod users this morning")
    (flag,) = writer.relations(writer.namespace).items
    assert (flag.type, flag.origin, flag.target.status) == ("CONTRADICTS", "model", "current")


def test_forgetting_takes_the_earlier_versions_too(writer, graph):
    saved = writer.remember("The codename is Bilby")
    writer.edit(saved.id, content="The codename is withheld")
    assert "Edit" in stored_anywhere(graph, "Bilby")
    writer.forget(saved.id)
    assert stored_anywhere(graph, "Bilby") == []
