"""The first page: the week's report, or the commands that fill an empty namespace."""

from playwright.sync_api import expect

from tests.browser.test_admin import assert_accessible
from tests.browser.test_inbox import candidate, notice_changes
from tests.harness import eventually


def entries(page, title):
    return page.get_by_role("region", name=title).get_by_role("listitem")


def test_the_first_page_says_how_to_fill_a_namespace_and_then_reports_on_it(writer, visit):
    here = writer.namespace
    page = visit(writer, viewport={"width": 390, "height": 844})
    expect(page.locator(".command code").first).to_have_text(f"teamlore import --namespace {here}")
    assert page.url.endswith(f"#/overview?namespace={here}")

    old = writer.save(here, "We decided to keep carts in Redis", valid_from="2020-01-01")
    replacing = [{"type": "SUPERSEDES", "target": old.id}]
    writer.save(here, "We decided to keep carts in <b>Postgres</b>", relations=replacing)
    writer.send("notes", [{"content": "Refunds take a day"}, candidate("leftpad", "Pad by hand.")])
    writer.ask("refunds", limit=1)
    used = eventually(lambda: writer.report(here).most_used.items)
    notice_changes(page)

    expect(entries(page, "Decided")).to_contain_text(["<b>Postgres</b>"])
    expect(entries(page, "Replaced").get_by_role("link")).to_contain_text(["Redis", "Postgres"])
    expect(entries(page, "Most used")).to_have_text(["Refunds take a day1 time"])
    expect(entries(page, "Never used")).to_contain_text(["Postgres"])
    expect(entries(page, "Waiting")).to_have_text(["Candidates 1"])
    assert_accessible(page)

    for link in page.get_by_role("navigation").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    with page.expect_response(lambda response: "since=30d" in response.url):
        page.get_by_label("Month").check()
    page.get_by_role("link", name="Go through them").click()
    expect(page.get_by_role("link", name="Pad by hand.")).to_be_visible()
    assert writer.report(here).most_used.items == used
