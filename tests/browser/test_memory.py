import re

from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults

RUNBOOK = """\
Restore the database
====================

Read :ref:`the drill <Fire drill>` and :doc:`../guide`, or go to the `steps`_.

Steps
-----

#. Stop the *workers*.
#. Run ``restore --latest``.
"""
DRILL = ".. _Fire drill:\n\nDrill\n=====\n\nPractise monthly.\n"
GUIDE = (
    "# Guide\n\nSee [the end](#so-whats-next) and [the script](../run.sh).\n\n## So, what's next?"
)
FORGE = "https://github.com/acme/shop"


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


def test_other_markup_is_rendered_with_its_links_and_fits_a_phone(visit, shop):
    texts = {f"runbooks/{'long' * 30}.rst": RUNBOOK, "drill.rst": DRILL, "guide.md": GUIDE}
    shop.writer.send_documents(texts, source="github.com/acme/shop/ops")
    (runbook,) = shop.writer.listed(ref="runbooks/")
    page = visit(shop.writer, f"#/memory/{runbook.id}", viewport={"width": 400, "height": 800})

    expect(page.locator(".markdown li")).to_have_text(
        ["Stop the workers.", "Run restore --latest."]
    )
    expect(page.locator(".markdown code")).to_have_text("restore --latest")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    text, graph = (page.locator(part).bounding_box() for part in (".markdown", ".memory-graph"))
    assert text["y"] < graph["y"]

    links = page.locator(".markdown a")
    expect(links).to_have_text(["the drill", "../guide", "steps"])
    links.last.click()
    expect(page.get_by_role("heading", name="Steps")).to_be_focused()
    links.nth(1).click()
    expect(links.last).to_have_attribute("href", f"{FORGE}/blob/HEAD/run.sh")
    source = page.get_by_role("link", name="guide.md")
    expect(source).to_have_attribute("href", f"{FORGE}/blob/HEAD/ops/guide.md")
    links.first.click()
    page.reload()
    expect(page.get_by_role("heading", name="So, what's next?")).to_be_focused()


def test_an_earlier_day_changes_the_heading_and_the_banners(visit, shop):
    page = visit(shop.reader, f"#/memory/{shop.ids[1]}?at=2025-06-01")
    standing, banner = page.locator(".memory-heading .badge"), page.get_by_role("note")
    expect(standing).to_have_text("current")
    expect(banner).to_contain_text("As of 1 Jun 2025. Today it is superseded.")

    page.get_by_label("As of").fill("2024-01-01")
    expect(standing).to_have_text("Not yet in effect")
    page.get_by_role("button", name="Show today").click()
    expect(standing).to_have_text("superseded")

    page.goto(f"/#/memory/{shop.ids[3]}?at=2025-09-01")
    expect(banner).to_have_text([re.compile(r"^As of 1 Sept 2025\.\s+Its text")])

    shop.writer.send_documents({"lore.md": "# Lore\n\nNobody knows since when."}, source="lore")
    page.goto(f"/#/memory/{shop.writer.listed(ref='lore.md')[0].id}?at=2025-06-01")
    expect(banner).to_contain_text("It is undated, and may not have existed yet.")


def test_a_memory_shows_its_evidence_rules_usage_and_what_a_person_has_set(visit, writer):
    rule = {"kind": "forbid_import", "value": "pickle", "paths": ["shop/"], "message": "Use JSON."}
    evidence = [
        {"kind": "commit", "ref": "c0ffee" * 6 + "0000", "text": "Drop pickle", "at": "2025-03-01"},
        {"kind": "comment", "ref": "shop/carts.py:12", "text": "Never pickle", "at": "long ago"},
        {"kind": "pull", "ref": "#7", "text": "Pull request #7"},
    ]
    source = "github.com/acme/shop#candidates"
    note = writer.remember("No pickles", ref="a", source=source, rules=[rule], evidence=evidence)
    page = visit(writer, f"#/memory/{note.id}")

    expect(page.locator(".memory-heading .badge")).to_have_text("Candidate")
    rules, quoted = (page.get_by_role("region", name=name) for name in ("Rules", "Evidence"))
    expect(rules).to_contain_text("only if it were accepted")
    expect(rules.get_by_role("listitem")).to_have_text(
        "Nothing may import pickle in shop/Use JSON."
    )
    expect(quoted).to_contain_text("Drop pickle")
    assert quoted.get_by_role("link").evaluate_all("all => all.map((a) => a.href)") == [
        f"{FORGE}/commit/{evidence[0]['ref']}",
        f"{FORGE}/blob/HEAD/shop/carts.py#L12",
        f"{FORGE}/pull/7",
    ]

    writer.http.put(f"/v1/candidates/{note.id}", json={"verdict": "accepted"}).raise_for_status()
    writer.edit(note.id, title="JSON only", pinned=True)
    page.get_by_role("button", name="Helpful").click()
    expect(rules).to_contain_text("The check stops a change that breaks one.")
    expect(page.get_by_role("region", name="Usage")).to_contain_text("Marked helpful1")
    details = page.get_by_role("region", name="Details")
    expect(details).to_contain_text("PinnedYes")
    expect(details).to_contain_text("pin, title")
    assert serious_faults(page) == []
