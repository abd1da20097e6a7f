import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.harness import Team


def titles(page):
    return page.get_by_role("list", name="Log").locator("[data-item]")


def numbered(*numbers):
    return [re.compile(rf"^{number}\. ") for number in numbers]


@pytest.fixture
def log(visit, shop):
    page = visit(shop.reader, f"#/decisions?namespace={shop.namespace}")
    expect(titles(page)).to_have_count(5)
    return page


def test_it_opens_on_the_decisions_latest_first(visit, shop):
    shop.writer.remember("The staging shop has twelve products")
    page = visit(shop.reader, "#/decisions", timezone_id="America/Los_Angeles")

    expect(titles(page)).to_have_text(numbered(5, 4, 3, 2, 1))
    assert page.url.endswith(f"#/decisions?namespace={shop.namespace}")
    expect(page).to_have_title(f"Decisions · {shop.namespace} · Teamlore")
    oldest = page.get_by_role("listitem").last
    for fact in ("superseded", shop.writer.name, "10 Feb 2025"):
        expect(oldest).to_contain_text(fact)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Overview", "Decisions", "Code", "Topics", "Graph", "Inbox1", "Jobs", "Tokens"]
    )

    page.get_by_label("All memories").check()
    expect(titles(page).first).to_have_text("The staging shop has twelve products")
    page.get_by_role("searchbox").fill("twelve products")
    expect(page.locator("mark")).to_have_text(["twelve", "products"])
    page.get_by_role("radio", name="Decisions").check()
    expect(page.get_by_role("link", name="The staging shop")).to_have_count(0)


def test_filters_narrow_the_log_and_live_in_the_address(log, shop):
    log.get_by_label("Status").select_option("current")
    log.get_by_label("From").fill("2025-03-01")
    log.get_by_label("Until").fill("2025-09-15")
    expect(titles(log)).to_have_text(numbered(4, 3, 2))

    log.reload()
    expect(titles(log)).to_have_text(numbered(4, 3, 2))
    expect(log.get_by_label("From")).to_have_value("2025-03-01")

    for narrow in (
        lambda: log.get_by_label("Author").fill(shop.reader.name),
        lambda: log.get_by_label("Tag").fill("gardening"),
        lambda: log.get_by_label("Scope").select_option("personal"),
    ):
        narrow()
        expect(log.get_by_text("No decision matches")).to_be_visible()
        log.get_by_role("button", name="Clear filters").click()
        expect(titles(log)).to_have_count(5)
    expect(log.get_by_label("Tag")).to_have_value("")


def test_search_shows_the_passage_and_why_and_drops_a_late_answer(log):
    held = []
    log.route("**/v1/recall", lambda route: held.append(route), times=1)
    with log.expect_request("**/v1/recall"):
        log.get_by_role("searchbox").fill("rounding")
    log.get_by_role("searchbox").fill("failover")

    best = log.get_by_role("listitem").first
    expect(best.locator("mark")).to_have_text("failover")
    expect(best).to_contain_text("4. Move carts to Postgres")
    expect(best).to_contain_text("shares words with the query")
    assert held[0].request.failure == "net::ERR_ABORTED"

    log.get_by_role("searchbox").fill("remi")
    expect(log.locator("[data-item] mark")).to_have_text(["Remind"])
    for theme in ("Dark", "Light"):
        log.get_by_label(theme).check()
        assert serious_faults(log) == []

    log.go_back()
    expect(log.get_by_role("searchbox")).to_have_value("")
    expect(titles(log)).to_have_text(numbered(5, 4, 3, 2, 1))


def test_the_keyboard_is_enough(log):
    log.keyboard.press("Tab")
    expect(log.get_by_role("button", name="Skip to content")).to_be_focused()
    log.keyboard.press("Enter")
    expect(log.get_by_role("main")).to_be_focused()

    log.keyboard.press("?")
    expect(log.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    assert serious_faults(log) == []
    log.keyboard.press("Escape")
    expect(log.get_by_role("main")).to_be_focused()

    for key in ("j", "j", "ArrowDown", "k", "Enter"):
        log.keyboard.press(key)
    expect(log).to_have_title(re.compile(r"^4\. Move carts to Postgres"))
    expect(log.get_by_role("main")).to_be_focused()

    log.keyboard.press("/")
    expect(log.get_by_role("searchbox")).to_be_focused()
    log.keyboard.type("jk/?")
    expect(log.get_by_role("searchbox")).to_have_value("jk/?")


def test_the_theme_is_remembered_and_the_link_copied(log):
    log.get_by_label("Dark").check()
    log.reload()
    expect(log.locator("html")).to_have_attribute("data-theme", "dark")

    log.context.grant_permissions(["clipboard-read", "clipboard-write"])
    log.get_by_role("button", name="Copy link").click()
    expect(log.get_by_role("button", name="Copied")).to_be_visible()
    assert log.evaluate("navigator.clipboard.readText()") == log.url


def test_an_empty_namespace_gives_the_first_command_and_a_full_one_has_pages(visit, server):
    team = Team(server)
    admin = team.member("admin")
    page = visit(admin, f"#/decisions?namespace={team.namespace.upper()}")
    command = f"teamlore import docs docs/adr --namespace {team.namespace}"
    expect(page.get_by_text(command)).to_be_visible()
    expect(page.get_by_role("link", name="Members")).to_be_visible()
    assert serious_faults(page) == []

    notes = [
        {"content": f"Lot {n}", "tags": ["decision"], "valid_from": f"{1960 + n}-01-01"}
        for n in range(51)
    ]
    admin.send("notes", notes)
    page.reload()
    expect(titles(page)).to_have_count(50)
    page.get_by_role("link", name="Older").click()
    expect(titles(page)).to_have_text(["Lot 0"])

    page.get_by_label("Namespace").select_option("global")
    expect(page).to_have_title("Decisions · global · Teamlore")
    expect(page.get_by_role("link", name="Members")).to_be_hidden()


def test_an_outsider_is_told_how_to_get_in(visit, shop):
    name = f"Ada $(id) {secrets.token_hex(4)}"
    shop.team.admin.add_user(name)
    outsider = shop.team.admin.issue_token(name)
    page = visit(outsider, f"#/decisions?namespace={shop.namespace}")
    expect(page.get_by_text(f"You have no namespace named {shop.namespace}")).to_be_visible()

    page.route("**/v1/decisions?*", lambda route: route.fulfill(json={"items": [], "next": None}))
    page.get_by_role("link", name="Decisions").click()  # Other tests leave memories in `global`.
    expect(page.get_by_text(f"teamlore namespace grant '{name}' reader")).to_be_visible()

    page.goto(f"/#/memory/{shop.ids[1]}")
    expect(page.get_by_text("There is no such memory")).to_be_visible()

    shop.team.admin.grant(shop.namespace, name, "reader")
    page.goto(f"/#/decisions?namespace={shop.namespace}")
    expect(titles(page)).to_have_count(5)


def test_a_server_that_is_away_is_named_and_can_be_tried_again(log):
    log.route(re.compile("/v1/decisions"), lambda route: route.abort(), times=1)
    log.get_by_label("Status").select_option("superseded")
    expect(log.get_by_role("alert")).to_contain_text("The server did not answer")

    log.get_by_role("button", name="Try again").click()
    expect(titles(log)).to_have_text(numbered(1))


def test_search_finds_a_record_by_its_title_or_number_whatever_its_status(log, shop, visit):
    log.get_by_role("searchbox").fill("Keep carts in Redis")
    expect(titles(log).first).to_have_text("1. Keep carts in Redis")
    expect(titles(log).filter(has_text="4. Move carts")).to_be_visible()
    log.get_by_role("searchbox").fill("adr 2")
    expect(titles(log).first).to_have_text(numbered(2))

    log.goto(f"/#/decisions?namespace={shop.namespace}&q=carts&results=2")
    expect(log.get_by_text("These are the best 2 matches.")).to_be_visible()
    log.get_by_role("button", name="Show more").click()
    expect(titles(log).nth(2)).to_be_visible()

    page = visit(shop.writer, f"#/memory/{shop.ids[2]}")
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_label("Find a memory").fill("Keep carts in Redis")
    expect(page.locator(".picker label").first).to_contain_text("1. Keep carts in Redis")


def test_the_log_shows_what_took_a_decisions_place_and_back_returns_to_the_row(visit, writer):
    notes = [
        {"ref": str(n), "content": f"Lot {n}", "tags": ["decision"], "valid_from": f"200{n}-01-01"}
        for n in range(8)
    ]
    writer.send("notes", [*notes, {"ref": "new", "content": "Pallets are blue"}])
    ids = {ref: memory.id for ref, memory in writer.by_ref().items()}
    writer.link(ids["new"], "SUPERSEDES", ids["0"], partial=True)
    page = visit(
        writer, f"#/decisions?namespace={writer.namespace}", viewport={"width": 900, "height": 400}
    )

    page.get_by_label("Author").fill(writer.name[2:-2].upper().replace("E", "É"))
    expect(page).to_have_url(re.compile("author="))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(titles(page).first).to_have_text("Pallets are blue")
    expect(page.get_by_role("listitem").last).to_contain_text("Partly superseded")

    titles(page).last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    titles(page).last.click()
    expect(page.locator(".memory-heading")).to_contain_text("Partly superseded")
    expect(page.get_by_role("note")).to_have_text("Partly superseded by Pallets are blue")
    page.go_back()
    expect(titles(page).last).to_be_focused()
    assert page.evaluate("scrollY") == top > 0
