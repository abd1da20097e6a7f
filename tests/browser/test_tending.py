import pytest
from playwright.sync_api import expect

from teamlore import NotFound
from tests.browser.accessibility import serious_faults
from tests.harness import eventually

MARKS = ["Helpful", "Wrong"]


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def begin(page, action):
    press(page.locator(".view-header"), action)
    return page.get_by_role("dialog")


def finish(dialog, action):
    press(dialog, action)
    expect(dialog).to_have_count(0)


def actions(page):
    return page.locator(".view-header").get_by_role("button")


def outcome(page):
    return page.locator(".toast")


def shown_id(page):
    return page.url.rpartition("/")[2]


def test_a_writer_adds_edits_and_forgets(visit, shop):
    page = visit(shop.writer, f"#/decisions?namespace={shop.namespace}", color_scheme="dark")
    dialog = begin(page, "Add memory")
    dialog.get_by_label("Title").fill("Ship by rail")
    dialog.get_by_label("Text").fill("Pallets travel by **rail**.")
    dialog.get_by_label("Files").fill("shop/freight/\n")
    dialog.get_by_label("Status").select_option("proposed")
    assert serious_faults(page) == []
    finish(dialog, "Save")
    expect(page.locator(".markdown strong")).to_have_text("rail")
    added = shop.writer.memory(shown_id(page))
    assert (added.status, added.tags, added.files) == ("proposed", ["decision"], ["shop/freight/"])

    dialog = begin(page, "Edit")
    dialog.get_by_label("Text").fill("Pallets travel by **barge**.")
    shop.admin.edit(added.id, title="Freight")
    finish(dialog, "Save")
    expect(page.locator(".markdown strong")).to_have_text("barge")
    expect(page.get_by_role("heading", level=1)).to_have_text("Freight")
    expect(actions(page).first).to_be_focused()

    finish(begin(page, "Forget"), "Cancel")
    assert shop.writer.memory(added.id)
    held = []

    def hold_the_deletion(route):
        held.append(route) if route.request.method == "DELETE" else route.continue_()

    page.route(f"**/v1/memories/{added.id}*", hold_the_deletion)
    dialog = begin(page, "Forget")
    with page.expect_request(lambda request: request.method == "DELETE"):
        press(dialog, "Forget")
    page.keyboard.press("Escape")
    expect(dialog).to_be_visible()
    held[0].continue_()
    expect(page.get_by_role("heading", level=1)).to_have_text("Decisions")
    with pytest.raises(NotFound):
        shop.writer.memory(added.id)


def test_a_writer_pins_a_memory_and_says_when_it_applies(visit, shop):
    note = shop.writer.remember("The carrier bills every call")
    page = visit(shop.writer, f"#/memory/{note.id}")
    dialog = begin(page, "Edit")
    dialog.get_by_label("Applies").fill("when changing <b>retries</b>")
    finish(dialog, "Save")
    expect(page.locator(".memory-heading")).to_contain_text("when changing <b>retries</b>")

    press(page, "Pin")
    expect(page.locator(".memory-heading")).to_contain_text("Pinned")
    press(page, "Unpin")
    expect(page.locator(".memory-heading")).not_to_contain_text("Pinned")


def test_an_edit_keeps_its_text_through_refusals_and_escape(visit, shop):
    shop.writer.remember("Gift wrap costs two euros")
    note = shop.writer.remember("Parcels leave at noon")
    dialog = begin(visit(shop.writer, f"#/memory/{note.id}"), "Edit")

    dialog.get_by_label("Text").fill("Gift wrap costs two euros")
    press(dialog, "Save")

    expect(dialog.get_by_role("alert")).to_contain_text("the same as the memory")
    expect(dialog.get_by_label("Text")).to_have_value("Gift wrap costs two euros")

    for _ in range(3):
        dialog.page.keyboard.press("Escape")
    shop.admin.edit(note.id, content="Parcels leave at four")
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("text changed while you were editing")
    expect(dialog.get_by_label("Text")).to_have_value("Gift wrap costs two euros")
    assert shop.writer.memory(note.id).content == "Parcels leave at four"


def test_forgetting_and_a_new_scope_or_status_say_what_else_will_change(visit, shop):
    def save(text, **targets):
        relations = [{"type": type_, "target": each.id} for type_, each in targets.items()]
        return shop.writer.save(shop.namespace, text, relations=relations)

    old = save("Returns go to the depot")
    new = save("Lockers take <b>returns</b>", SUPERSEDES=old)
    save("Door codes last a week", DEPENDS_ON=new)
    page = visit(shop.writer, f"#/memory/{old.id}")

    dialog = begin(page, "Edit")
    dialog.get_by_label("Status").select_option("rejected")
    expect(dialog.get_by_role("alert")).to_contain_text(f"it has a successor, “{new.content}”")
    expect(dialog.get_by_role("button", name="Save")).to_be_disabled()
    dialog.get_by_label("Status").select_option("superseded")
    dialog.get_by_label("Scope").select_option("personal")
    expect(dialog.get_by_role("status")).to_contain_text("The team and its agents will lose it")
    finish(dialog, "Cancel")

    page.goto(f"/#/memory/{new.id}")
    expect(page.get_by_role("heading", level=1)).to_have_text(new.content)
    foretold = ["“Returns go to the depot” will become current.", "“Door codes last a week” will"]
    dialog = begin(page, "Edit")
    dialog.get_by_label("Status").select_option("rejected")
    expect(dialog.get_by_role("listitem")).to_contain_text(foretold)
    finish(dialog, "Cancel")

    dialog = begin(page, "Forget")
    expect(dialog.get_by_role("listitem")).to_contain_text([*foretold, "2 relations"])
    assert serious_faults(page) == []
    assert shop.writer.memory(old.id).status == "superseded"
    finish(dialog, "Forget")
    expect(outcome(page)).to_contain_text("“Returns go to the depot” is current again.")


def test_a_draft_outlasts_back_a_refusal_and_lost_replies_and_is_saved_once(visit, shop):
    page = visit(shop.writer, "#/tokens")
    page.clock.install()
    page.goto(f"/#/decisions?namespace={shop.namespace}")
    dialog = begin(page, "Add memory")
    dialog.get_by_label("Text").fill("Drones could carry parcels, says ann@parcels.io")
    dialog.get_by_label("Status").select_option("proposed")  # A repeat of one is not merged.
    dialog.get_by_label("Tags").fill("air, " + "x" * 61)
    page.go_back()
    press(dialog, "Save")
    said = "Item 2 of tags must have at most 60 characters."
    expect(dialog.get_by_role("alert")).to_have_text(said)
    assert "#/decisions" in page.url

    withheld = []
    page.route("**/v1/memories", lambda route: withheld.append(route.fetch()), times=1)
    dialog.get_by_label("Tags").fill("air")
    press(dialog, "Save")
    eventually(lambda: page.wait_for_timeout(20) or withheld)
    page.clock.fast_forward("00:31")
    expect(dialog.get_by_role("alert")).to_contain_text("did not answer")
    finish(dialog, "Save")
    expect(outcome(page)).to_contain_text("Saved. Some of it was masked: email.")
    assert len(shop.writer.listed(tags=["air"])) == 1
    page.clock.fast_forward("00:10")
    press(outcome(page), "Dismiss")

    known = shop.writer.save(shop.namespace, "Crates are made of pine", title="Crates")
    page.go_back()
    dialog = begin(page, "Add memory")
    dialog.get_by_label("Title").fill("Timber")
    dialog.get_by_label("Text").fill(known.content)
    finish(dialog, "Save")
    expect(outcome(page)).to_contain_text("known already. The title that you gave it went unused.")

    page.route("**/v1/memories", lambda route: None)
    dialog = begin(page, "Supersede")
    dialog.get_by_label("Text").fill("Boxes are cardboard")
    with page.expect_request("**/v1/memories"):
        press(dialog, "Supersede")
    finish(dialog, "Cancel")
    expect(outcome(page)).to_contain_text("The server may still do what you asked.")


def test_two_writers_at_once_undo_nothing_of_each_other(visit, shop):
    note = shop.writer.save(shop.namespace, "Couriers call ahead")
    mine, theirs = (visit(each, f"#/memory/{note.id}") for each in (shop.writer, shop.admin))
    my_dialog, their_dialog = begin(mine, "Edit"), begin(theirs, "Edit")
    my_dialog.get_by_label("Title").fill("Notice")
    their_dialog.get_by_label("Text").fill("Couriers send a text first")
    finish(my_dialog, "Save")
    finish(their_dialog, "Save")
    for page in (mine, theirs):  # The first learns of the second's edit by itself.
        expect(page.get_by_role("heading", level=1)).to_have_text("Notice")
        expect(page.locator(".markdown")).to_have_text("Couriers send a text first")

    my_dialog, their_dialog = begin(mine, "Forget"), begin(theirs, "Edit")
    their_dialog.get_by_label("Title").fill("Warning")
    finish(their_dialog, "Save")
    press(my_dialog, "Forget")
    expect(my_dialog.get_by_role("alert")).to_contain_text("Someone changed the memory")
    finish(my_dialog, "Cancel")
    expect(mine.get_by_role("heading", level=1)).to_have_text("Warning")

    begin(theirs, "Edit").get_by_label("Text").fill("Couriers ring twice")
    finish(begin(mine, "Forget"), "Forget")
    press(their_dialog, "Save")
    expect(their_dialog.get_by_role("alert")).to_contain_text("no memory with that id")
    expect(their_dialog.get_by_label("Text")).to_have_value("Couriers ring twice")
    finish(their_dialog, "Cancel")
    expect(theirs.get_by_text("There is no such memory")).to_be_visible()


def test_an_open_tab_follows_its_role_and_keeps_its_draft(visit, shop):
    member = shop.team.member("writer")
    page = visit(member, f"#/memory/{shop.ids[2]}")
    dialog = begin(page, "Edit")
    dialog.get_by_label("Tags").fill("queues")
    shop.admin.grant(shop.namespace, member.name, "reader")
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("but not change it")
    expect(dialog.get_by_label("Tags")).to_have_value("queues")
    finish(dialog, "Cancel")
    expect(actions(page)).to_have_text(MARKS)

    shop.team.admin.edit_user(member.name, admin=True)
    try:
        expect(page.get_by_role("link", name="Members")).to_be_visible()
    finally:
        shop.team.admin.edit_user(member.name, admin=False)


def test_a_document_is_linked_here_but_edited_in_its_file(visit, shop):
    page = visit(shop.admin, f"#/memory/{shop.ids[5]}")
    dialog = begin(page, "Edit")
    expect(dialog).to_contain_text("0005-count-money-in-cents.md")
    expect(dialog.get_by_label("Text")).to_have_count(0)
    expect(dialog.get_by_label("Scope").locator("option")).to_have_text(["shared", "coding"])
    dialog.get_by_label("Tags").fill("decision, money")
    finish(dialog, "Save")
    expect(page.get_by_role("link", name="money", exact=True)).to_be_visible()

    dialog = begin(page, "Link")
    dialog.get_by_label("Influences").check()
    dialog.get_by_role("searchbox").fill("RabbitMQ")
    expect(dialog.locator(".picker label").first).to_contain_text("2. Send orders")
    dialog.get_by_label("2. Send orders").check()
    assert serious_faults(page) == []
    finish(dialog, "Link")
    expect(page.get_by_role("region", name="Relations")).to_contain_text("Influences2. Send orders")


def test_superseding_by_a_new_memory_and_by_an_existing_one(visit, shop):
    first = shop.writer.remember("Labels are printed at the packing desk", valid_from="2025-01-01")
    page = visit(shop.writer, f"#/memory/{first.id}")

    dialog = begin(page, "Supersede")
    expect(dialog.get_by_label("Status")).to_have_count(0)
    dialog.get_by_label("Text").fill(first.content)
    press(dialog, "Supersede")
    expect(dialog.get_by_role("alert")).to_contain_text("says the same as this memory")
    dialog.get_by_label("Text").fill("The courier brings ready stickers")
    dialog.get_by_label("By an existing memory").check()
    expect(dialog.get_by_label("Text")).to_be_hidden()
    dialog.get_by_label("By a new memory").check()
    finish(dialog, "Supersede")
    expect(page.get_by_role("heading", level=1)).to_have_text("The courier brings ready stickers")
    assert shop.writer.memory(first.id).status == "superseded"

    shop.writer.remember("Addresses are etched by laser")
    shop.writer.remember("A laser could cut the boxes", status="proposed")
    shop.writer.remember("The laser driver is written in C", scope="coding")
    shop.writer.remember("The laser needs a new lens", lifetime="task", task="lens")
    dialog = begin(page, "Supersede")
    dialog.get_by_label("By an existing memory").check()
    dialog.get_by_role("searchbox").fill("laser")
    expect(dialog.get_by_label("Addresses are etched")).to_be_visible()
    expect(dialog.locator(".picker label", has_text="laser")).to_have_count(1)
    dialog.get_by_label("Addresses are etched").check()
    finish(dialog, "Supersede")
    expect(page.get_by_role("note")).to_contain_text("by Addresses are etched by laser")


def test_a_task_note_is_superseded_within_its_task_and_promoted(visit, shop):
    note = shop.writer.remember("Vouchers are case-blind", lifetime="task", task="vouchers")
    page = visit(shop.writer, f"#/memory/{note.id}")

    dialog = begin(page, "Supersede")
    dialog.get_by_label("Text").fill("Coupon codes need capitals")
    finish(dialog, "Supersede")
    expect(page.get_by_role("heading", level=1)).to_have_text("Coupon codes need capitals")
    successor = shop.writer.memory(shown_id(page))
    assert (successor.lifetime, successor.task) == ("task", "vouchers")
    assert shop.writer.memory(note.id).status == "superseded"

    finish(begin(page, "Promote"), "Promote")

    expect(actions(page)).to_have_text(["Edit", "Link", "Supersede", "Forget", "Pin", *MARKS])
    assert shop.writer.memory(successor.id).lifetime == "persistent"


def test_a_reader_tends_only_what_is_personal(visit, shop):
    page = visit(shop.reader, f"#/memory/{shop.ids[2]}")
    expect(page.get_by_role("heading", level=1)).to_have_text("2. Send orders through a queue")
    expect(actions(page)).to_have_text(MARKS)

    page.get_by_role("link", name="Decisions").click()
    dialog = begin(page, "Add personal memory")
    expect(dialog.get_by_label("Scope")).to_have_count(0)
    dialog.get_by_label("Text").fill("My test card ends in 4242")
    finish(dialog, "Save")
    expect(actions(page)).to_have_text(["Edit", "Link", "Supersede", "Forget", "Pin", *MARKS])

    dialog = begin(page, "Edit")
    dialog.get_by_label("Title").fill("Test card")
    finish(dialog, "Save")
    kept = shop.reader.memory(shown_id(page))
    assert (kept.title, kept.scope) == ("Test card", "personal")

    relation = shop.reader.link(kept.id, "DEPENDS_ON", shop.ids[5])
    page.goto(f"/#/memory/{kept.id}?selected={relation.id}")
    page.reload()
    selection = page.get_by_role("region", name="Selection")
    selection.get_by_role("button", name="Remove").dblclick()
    press(selection, "Remove for good")
    expect(selection).to_have_count(0)
