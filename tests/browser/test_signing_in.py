from playwright.sync_api import expect

from teamlore.sdk import links
from tests.browser.accessibility import serious_faults


def sign_in(page, token):
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")


def test_a_pasted_link_leads_to_its_view_after_signing_in(visit, shop):
    page = visit(None, f"#/memory/{shop.ids[4]}")

    sign_in(page, "tlore_wrong")
    expect(page.get_by_role("alert")).to_be_visible()
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        assert serious_faults(page) == []

    sign_in(page, f" {shop.reader.token} ")
    expect(page.get_by_role("heading", level=1)).to_have_text("4. Move carts to Postgres")
    kept = page.evaluate("JSON.stringify([document.cookie, localStorage, sessionStorage])")
    assert shop.reader.token not in kept
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert page.request.get("/v1/namespaces").status == 401


def test_a_one_time_link_works_once_and_leaves_no_trace(visit, shop):
    url = shop.reader.sign_in_link().url
    view = "#" + links.leading_to(url, links.memory_view(shop.ids[5])).partition("#")[2]

    page = visit(None, view)
    expect(page.get_by_role("heading", level=1)).to_have_text("5. Count money in cents")
    assert page.url.endswith(f"#/memory/{shop.ids[5]}")
    page.go_back()
    assert "sign-in" not in page.url
    page.goto(f"/{view}")
    expect(page.locator(".toast")).to_contain_text(f"still signed in as {shop.reader.name}")

    latecomer = visit(None, view)
    expect(latecomer.get_by_role("alert")).to_be_visible()
    expect(latecomer.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_draft_outlives_the_sign_in(visit, shop):
    page = visit(shop.writer, f"#/decisions?namespace={shop.namespace}")
    page.get_by_role("button", name="Add memory").click()
    page.get_by_label("Text").fill("Refunds go back to the card that paid")
    lapsed = page.get_by_role("dialog", name="Your sign-in has ended")

    def save_without_a_cookie():
        page.context.clear_cookies()
        # Not by a click: something still loading may be refused first, and have the form covered.
        with page.expect_response("**/v1/memories") as refused:
            page.locator("form:has(textarea)").evaluate("form => form.requestSubmit()")
        assert refused.value.status == 401
        expect(lapsed).to_be_visible()

    save_without_a_cookie()
    for _ in range(3):
        page.keyboard.press("Escape")
    sign_in(page, shop.writer.token)
    expect(lapsed).to_be_hidden()

    save_without_a_cookie()
    assert page.request.post("/v1/sign-in", data={"token": shop.writer.token}).ok
    page.evaluate("dispatchEvent(new Event('focus'))")  # Coming back from another tab.
    expect(lapsed).to_be_hidden()

    # A sign-in from another tab replaces the cookie, and with it the CSRF token.
    assert page.request.post("/v1/sign-in", data={"token": shop.writer.token}).ok
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Refunds go back")
