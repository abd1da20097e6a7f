"""The inbox: what waits for a person, and settling it."""

import re

import pytest
from playwright.sync_api import expect

from tests.api.test_anchors import import_code, mapped
from tests.browser.test_admin import assert_accessible

ALLOWED, FORBIDDEN = "Friday deploys are allowed", "Friday deploys are not allowed"
FINAL = ("Forget", "Still holds", "Keep for the team", "Keep personal")


@pytest.fixture
def inbox(visit):
    return lambda member: visit(member, f"#/inbox?namespace={member.namespace}")


def save(member, content, **fields):
    return member.save(member.namespace, content, **fields)


def clash(member, first, second, **fields):
    older, newer = save(member, first), save(member, second, **fields)
    member.link(newer.id, "CONTRADICTS", older.id)
    return older, newer


def go_stale(member, deeds):
    member.send(
        "notes", [{"ref": file, "content": f"{file} {deed}"} for file, deed in deeds.items()]
    )
    import_code(member, *map(mapped, deeds))
    import_code(member, mapped("other.py"))


def offer(member, *contents):
    notes = [{"content": each, "captured": "decision", "in_review": True} for each in contents]
    member.send("notes", notes)


def card(page, text):
    return page.get_by_role("listitem").filter(has_text=text)


def choose(page, text, label):
    card(page, text).get_by_role("button", name=label).click()
    if label in FINAL:
        expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
        page.get_by_role("dialog").get_by_role("button", name=label).click()
    expect(card(page, text)).to_have_count(0)


def outcome(page):
    return page.locator(".inbox-outcome").get_by_role("status")


def undo(page, text):
    page.keyboard.press("u")
    expect(card(page, text)).to_be_focused()


def candidate(ref, content, **fields):
    evidence = [{"kind": "commit", "ref": "a" * 40, "text": f"Drop <b>{ref}</b>: unmaintained"}]
    return {"ref": ref, "content": content, "evidence": evidence, **fields}


def notice_changes(page):
    """As on coming back to the tab, which spares waiting for the next poll."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_contradiction_is_settled_by_saying_which_holds(writer, inbox):
    allowed, forbidden = map(writer.remember, (ALLOWED, FORBIDDEN))
    clash(writer, "Prices include tax", "Invoices list tax apart")
    page = inbox(writer)
    friday = card(page, ALLOWED)
    expect(friday.locator("mark")).to_have_text(["not"])
    expect(friday).to_contain_text(writer.memory(allowed.id).relations[0].evidence)

    friday.get_by_role("button", name="This one holds").last.press("Enter")

    expect(outcome(page)).to_have_text(f"“{FORBIDDEN}” now supersedes “{ALLOWED}”.")
    expect(card(page, "Prices include tax")).to_be_focused()
    statuses = [writer.memory(each.id).status for each in (allowed, forbidden)]
    assert statuses == ["superseded", "current"]

    page.keyboard.press("b")

    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    assert len(writer.listed(status="current")) == 3 and writer.edges("CONTRADICTS") == set()

    undo(page, "Prices include tax")
    undo(page, ALLOWED)
    assert len(writer.listed(status="current")) == 4 and len(writer.edges("CONTRADICTS")) == 2


def test_a_decision_moves_to_the_successor_of_its_foundation_or_lets_go(writer, inbox):
    redis = save(writer, "Carts live in Redis")
    on_redis = [{"type": "DEPENDS_ON", "target": redis.id}]
    for content in ("Reminders listen for expiry", "Support can look up a basket"):
        save(writer, content, relations=on_redis)
    save(writer, "Postgres has them", relations=[{"type": "SUPERSEDES", "target": redis.id}])
    page = inbox(writer)
    expect(card(page, "Reminders")).to_contain_text("Postgres has them")

    choose(page, "Reminders", "No longer depends on it")
    choose(page, "Support", "Depends on the successor")

    assert writer.edges("DEPENDS_ON") == {
        ("Support can look up a basket", "DEPENDS_ON", "Postgres has them")
    }

    undo(page, "Support")
    undo(page, "Reminders")
    assert [target for *_, target in writer.edges("DEPENDS_ON")] == ["Carts live in Redis"] * 2


def test_a_note_that_readers_mark_wrong_waits_until_it_is_confirmed(team, writer, visit, inbox):
    note = save(writer, "Refunds take a day")
    team.member("reader").mark(note.id, "wrong")
    page = visit(team.member("reader"), f"#/memory/{note.id}")
    page.get_by_role("button", name="Wrong").click()
    expect(page.get_by_role("region", name="Usage")).to_contain_text("Marked wrong2")

    page = inbox(writer)
    expect(page.get_by_role("heading", name="Often marked wrong")).to_be_visible()
    choose(page, "Refunds", "Still holds")


def test_a_stale_memory_is_confirmed_or_forgotten(writer, inbox):
    go_stale(writer, {"refunds.py": "asks for approval", "returns.py": "prints the label"})
    page = inbox(writer)
    expect(card(page, "refunds.py")).to_contain_text("refunds.py is gone")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("2")

    choose(page, "refunds.py", "Still holds")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("1")
    choose(page, "returns.py", "Forget")

    left = writer.by_ref()
    assert left["refunds.py"].stale is None and "returns.py" not in left


def test_what_waits_for_review_is_shared_kept_or_forgotten(writer, inbox):
    offer(writer, "We price in cents", "We lint with <b>Ruff</b>", "We meet on Mondays")
    page = inbox(writer)

    choose(page, "cents", "Keep for the team")
    choose(page, "<b>Ruff</b>", "Keep personal")
    choose(page, "Mondays", "Forget")

    kept = {each.content: each.scope for each in writer.listed()}
    assert kept == {"We price in cents": "shared", "We lint with <b>Ruff</b>": "personal"}


def test_what_a_colleague_settled_meanwhile_says_so(writer, inbox):
    _, newer = clash(writer, "Prices include tax", "Invoices list tax apart")
    page = inbox(writer)
    expect(card(page, "Prices")).to_be_visible()
    page.route(re.compile("/v1/changes"), lambda route: None)  # The page is yet to notice.
    writer.forget(newer.id)

    page.get_by_role("button", name="This one holds").first.click()

    expect(page.get_by_role("alert")).to_contain_text("no memory")
    expect(card(page, "Prices")).to_have_count(0)


def test_a_colleagues_choice_is_not_reversed(team, writer, inbox):
    older, newer = clash(writer, "Prices include tax", "Invoices list tax apart")
    page, colleague = inbox(writer), team.member("writer")
    expect(card(page, "Prices")).to_be_visible()
    page.route(re.compile("/v1/changes"), lambda route: None)
    colleague.link(newer.id, "SUPERSEDES", older.id)

    page.get_by_role("button", name="This one holds").first.click()

    expect(page.get_by_role("alert")).to_contain_text(colleague.name)
    assert writer.memory(newer.id).status == "current"


def test_a_note_that_the_team_cannot_see_is_not_offered_as_its_successor(writer, inbox):
    clash(writer, "Prices include tax", "Invoices list tax apart", scope="personal")
    expect(card(inbox(writer), "Prices").get_by_role("button")).to_have_text(["Both hold"])


def test_a_reader_sees_all_and_can_settle_only_their_own(shop, inbox):
    clash(shop.writer, "Prices include tax", "Invoices list tax apart")
    go_stale(shop.writer, {"refunds.py": "asks for approval"})
    offer(shop.reader, "We meet on Mondays")

    page = inbox(shop.reader)

    for text in ("Prices include tax", "3. Remind shoppers", "refunds.py is gone"):
        expect(card(page, text)).to_be_visible()
    expect(page.locator(".inbox").get_by_role("button")).to_have_text(["Keep personal", "Forget"])
    expect(page.get_by_text("takes the writer role")).to_be_visible()
    assert_accessible(page)


def test_candidates_are_settled_from_the_keyboard_and_taken_back(writer, inbox):
    rules = [{"kind": "forbid_dependency", "value": "leftpad"}]
    notes = [
        candidate("leftpad", "Pad by hand.", rules=rules, confidence=0.9),
        candidate("moment", "Dates are plain.", confidence=0.8),
        candidate("lodash", "Loops are plain.", confidence=0.7),
    ]
    writer.send("notes", notes)

    def waiting():
        listed = writer.candidates(writer.namespace).items
        return [(each.content, each.rules, each.confidence) for each in listed]

    before, page = waiting(), inbox(writer)
    expect(card(page, "Pad by hand.")).to_contain_text("Drop <b>leftpad</b>: unmaintained")
    page.keyboard.press("j")
    page.keyboard.down("n")
    expect(card(page, "Dates")).to_be_focused()
    page.keyboard.up("n")
    page.keyboard.down("r")
    expect(card(page, "Loops")).to_be_focused()
    page.keyboard.down("r")  # It is held down, and settles no other.
    assert_accessible(page)
    page.keyboard.press("e")
    page.get_by_label("Text").fill("Write loops by hand.")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    accepted = {each.content: each.rules for each in writer.listed()}
    assert accepted == {"Pad by hand.": [], "Write loops by hand.": []}

    undo(page, "Loops")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Loops are plain.")
    page.go_back()
    expect(card(page, "Loops")).to_be_focused()
    undo(page, "Dates")
    undo(page, "Pad by hand.")
    assert waiting() == before and writer.listed() == []
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_an_open_inbox_follows_a_colleague_and_keeps_the_focus_and_a_draft(team, writer, inbox):
    notes = [candidate(f"lot{n}", f"Lot {n} is closed.", confidence=1 - n / 200) for n in range(54)]
    writer.send("notes", notes)
    first, second, third, *_ = writer.candidates(writer.namespace).items
    page, colleague = inbox(writer), team.member("writer")

    def expect_count(count):
        expect(page.get_by_role("link", name="Inbox")).to_have_text(f"Inbox{count}")
        expect(page.locator(".inbox-section .badge")).to_have_text(str(count))

    expect_count(54)
    page.keyboard.type("jj")
    colleague.settle(first.id, "rejected")
    expect_count(53)
    expect(card(page, second.content)).to_be_focused()

    page.keyboard.press("e")
    page.get_by_label("Text").fill("In my words")
    colleague.settle(second.id, "rejected")
    notice_changes(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed the memory meanwhile")
    expect(page.get_by_label("Text")).to_have_value("In my words")
    page.get_by_role("button", name="Cancel").click()
    expect(card(page, third.content)).to_be_focused()

    page.keyboard.press("a")
    expect_count(51)
    colleague.edit(third.id, content="Lot 2 is open.")
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("changed the memory meanwhile")

    team.admin.grant(team.namespace, writer.name, "reader")
    notice_changes(page)
    expect(page.locator(".inbox").get_by_role("button")).to_have_text(["Show more"])
