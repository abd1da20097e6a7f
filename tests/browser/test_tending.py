import pytest
from playwright.sync_api import expect

from teamlore import NotFound
from tests.browser.accessibility import serious_faults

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
    expect(dialog.get_by_role("button", name="Cancel")).to_be_disabled()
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
    expect(dialog.get_by_role("alert")).to_contain_text("content changed while you were editing")
    expect(dialog.get_by_label("Text")).to_have_value("Gift wrap costs two euros")
    assert shop.writer.memory(note.id).content == "Parcels leave at four"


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
