from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults

RUNBOOK = """\
Restore the database
====================

Steps
-----

#. Stop the *workers*.
#. Run ``restore --latest``.
"""


def test_a_decision_shows_its_text_its_past_and_its_graph(visit, shop):
    shop.writer.edit(shop.ids[4], title="4. Move carts into Postgres")
    page = visit(shop.reader, f"#/memory/{shop.ids[4]}")

    expect(page.locator(".markdown h2")).to_have_text(
        ["Status", "Context", "Decision", "Consequences"]
    )
    expect(page.get_by_label("Namespace")).to_have_value(shop.namespace)
    expect(page.locator(".memory-graph canvas").first).to_be_in_viewport(ratio=1)
    details = page.get_by_role("region", name="Details")
    expect(details).to_contain_text("0004-move-carts-to-postgres.md")
    expect(details).to_contain_text("shop/carts/store.py")
    expect(page.get_by_role("region", name="Relations")).to_contain_text("Supersedes ADR 1")

    history = page.get_by_role("region", name="History")
    expect(history.get_by_role("link")).to_have_text(["1. Keep carts in Redis"])
    history.get_by_text(f"{shop.writer.name} changed title").click()
    expect(history.get_by_text("4. Move carts to Postgres")).to_be_visible()


def test_banners_lead_from_a_shaky_decision_to_the_one_that_holds(visit, shop):
    page = visit(shop.writer, f"#/memory/{shop.ids[3]}")
    banner = page.get_by_role("note")
    expect(banner).to_have_text("Rests on something superseded: 1. Keep carts in Redis")

    page.locator(".markdown").get_by_role("link", name="ADR 1").click()
    expect(banner).to_contain_text("Superseded on 15 Sept 2025 by 4. Move carts")
    expect(page.locator(".memory-graph canvas").first).to_be_visible()
    for theme in ("Dark", "Light"):
        page.get_by_label(theme).check()
        assert serious_faults(page) == []

    banner.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("4. Move carts")
    expect(banner).to_have_count(0)

    page.get_by_role("navigation").get_by_role("link", name="Graph").click()
    expect(page).to_have_title(f"Graph · {shop.namespace} · Teamlore")
    expect(page.locator("canvas").first).to_be_visible()


def test_a_stale_memory_is_confirmed_by_a_writer(visit, shop):
    note = shop.writer.remember("Refunds are checked in refunds.py")
    for ref in ("refunds.py", "returns.py"):
        shop.writer.send("code", [{"ref": ref, "digest": ref}], manifest=[ref])

    page = visit(shop.reader, f"#/memory/{note.id}")
    expect(page.get_by_role("note")).to_have_text("Possibly stale: refunds.py is gone")

    page = visit(shop.writer, f"#/memory/{note.id}")
    page.get_by_role("button", name="It still holds").click()
    expect(page.get_by_role("note")).to_have_count(0)
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox1")
    assert shop.writer.memory(note.id).stale is None


def test_other_markup_is_rendered_and_fits_a_phone(visit, shop):
    shop.writer.send_documents({f"runbooks/{'long' * 30}.rst": RUNBOOK}, source="runbooks")
    (runbook,) = shop.writer.listed(ref="runbooks/")
    page = visit(shop.writer, f"#/memory/{runbook.id}", viewport={"width": 400, "height": 800})

    expect(page.locator(".markdown li")).to_have_text(
        ["Stop the workers.", "Run restore --latest."]
    )
    expect(page.locator(".markdown code")).to_have_text("restore --latest")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
