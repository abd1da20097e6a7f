"""Jobs, members, users and tokens."""

import secrets
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from teamlore import Client, Unauthorized
from teamlore_workers.jobs import runner
from teamlore_workers.jobs.runner import RETRIES, run_job
from tests.browser.accessibility import serious_faults


def view(name, team):
    return f"#/{name}?namespace={team.namespace}"


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    press(page.get_by_role("dialog"), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def outcome(page):
    return page.locator(".toast")


def roles(team):
    return {each.user: each.role for each in team.admin.members(team.namespace).items}


def run(backend, job_id):
    """A job starts an event loop of its own, and Playwright's already runs in this thread."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run_job, backend, job_id, threading.Event()).result()


def assert_accessible(page):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        assert serious_faults(page) == []


def test_a_failed_job_says_why_and_is_followed_through_its_retry(
    team, writer, backend, held_back, visit, monkeypatch
):
    job_id = held_back("Invoices are numbered per year")
    with monkeypatch.context() as broken:
        broken.setattr(runner.Linker, "extract", lambda *_: 1 / 0)
        for _ in range(RETRIES + 1):
            run(backend, job_id)
    page = visit(writer, view("jobs", team))
    job = page.locator(".job")
    expect(job).to_contain_text("ZeroDivisionError")

    press(job, "Retry")

    expect(job).to_contain_text("Waiting for a worker")
    second_of_a_double_click = {"detail": 2}
    job.get_by_role("button", name="Cancel").dispatch_event("click", second_of_a_double_click)
    expect(job.get_by_role("progressbar")).to_be_visible()
    run(backend, job_id)
    expect(job).to_contain_text("completed")
    expect(job.get_by_role("button")).to_have_count(0)


def test_jobs_are_filtered_and_cancelled_but_not_by_a_reader(team, writer, held_back, visit):
    watched = visit(team.member("reader"), view("jobs", team))
    expect(watched.get_by_role("heading", name="No jobs yet")).to_be_visible()
    ambiguous = "# Carts\n\nDate: 03/04/2025\n\nThey live in Postgres."
    done = writer.send("documents", [{"ref": "carts.md", "text": ambiguous}, {"ref": "bad.md"}])
    waiting = held_back("The codename is Quokka")

    watched.reload()
    watched.get_by_text("1 error and 1 warning").click()
    for fault in (f"bad.md {done.errors[0].error}", done.warnings[0]):
        expect(watched.get_by_text(fault)).to_be_visible()
    expect(watched.locator(".job").get_by_role("button")).to_have_count(0)
    assert_accessible(watched)

    page = visit(writer, view("jobs", team))
    expect(page.locator(".job").get_by_role("button")).to_have_text(["Cancel"])
    page.get_by_label("Pending").check()
    expect(page.locator(".job")).to_have_count(1)
    assert page.url.endswith("state=pending")
    press(page, "Cancel")

    expect(page.get_by_role("heading", name="No pending jobs")).to_be_visible()
    assert writer.job(waiting).state == "cancelled"

    held_back({"content": "My desk is by the window", "scope": "personal"})
    team.admin.grant(team.namespace, writer.name, "reader")
    page.reload()
    press(page, "Cancel")
    expect(page.get_by_role("heading", name="No pending jobs")).to_be_visible()


@pytest.mark.alone
def test_an_administrator_of_a_namespace_manages_its_members(team, visit):
    lead, newcomer = team.member("admin"), team.member()
    page = visit(lead, view("members", team))

    press(page, "Add member")
    page.get_by_label("User").fill("nobody-by-this-name")
    press(page, "Add")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("nobody-by-this-name")
    page.get_by_label("User").fill(lead.name.upper())
    press(page, "Add")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("keeps the admin role")
    page.get_by_label("User").fill(newcomer.name)
    confirm(page, "Add")
    assert roles(team)[newcomer.name] == "reader"

    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.get_by_label(f"Role of {newcomer.name}").press(key)
    expect(page.get_by_role("button", name="Save")).to_be_visible()
    assert roles(team)[newcomer.name] == "reader"
    press(page, "Save")
    expect(outcome(page)).to_have_text(f"{newcomer.name} is now a writer.")
    assert roles(team)[newcomer.name] == "writer"
    assert_accessible(page)

    press(page, f"Remove {newcomer.name}")
    confirm(page, "Remove")
    assert newcomer.name not in roles(team)

    for choice, said in (("Reader", "now a reader"), ("No access", "Only members")):
        expect(page.get_by_role("button", name="Save")).to_have_count(0)
        page.get_by_label("Default role").select_option(label=choice)
        press(page, "Save")
        expect(outcome(page)).to_contain_text(said)
        visible = [each.name for each in newcomer.namespaces(limit=1000).items]
        assert (team.namespace in visible) == (choice == "Reader")

    for name in ("New user", f"Remove {lead.name}"):
        expect(page.get_by_role("button", name=name)).to_have_count(0)


def test_a_server_administrator_adds_a_bot_and_disables_it(team, visit):
    name = f"ci-{secrets.token_hex(4)}"
    page = visit(team.admin, view("members", team))

    press(page, "New user")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Kind").select_option("bot")
    page.route("**/v1/tokens", lambda route: route.abort(), times=1)
    press(page, "Add user")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("did not answer")
    press(page, "Add user")

    printed = page.get_by_text("TEAMLORE_URL=").inner_text()
    bot = Client(*(pair.partition("=")[2] for pair in shlex.split(printed)))
    assert bot.health().user.bot and roles(team)[name] == "reader"
    confirm(page, "Done")

    page.goto(f"/{view('members', team)}&users={name}")
    press(page, f"Disable {name}")
    confirm(page, "Disable")
    with pytest.raises(Unauthorized):
        bot.health()
    assert_accessible(page)
    press(page, f"Enable {name}")
    expect(outcome(page)).to_have_text(f"Enabled {name}, who needs a new token.")


def test_a_token_is_shown_once_and_ends_when_revoked(team, visit):
    reader = team.member("reader")
    page = visit(reader, "#/tokens")

    press(page, "New token")
    expect(page.get_by_role("dialog").get_by_label("User")).to_have_count(0)
    page.get_by_label("Label").fill("laptop")
    page.get_by_label("Days").fill("7")
    press(page, "Issue token")

    _, _, url, _, secret = shlex.split(page.get_by_text("teamlore login").last.inner_text())
    for _ in range(3):
        page.keyboard.press("Escape")
    laptop = Client(url, secret)
    assert laptop.health().user.name == reader.name
    assert serious_faults(page) == []
    confirm(page, "Done")
    row = page.get_by_role("row").filter(has_text="laptop")
    expect(row).to_contain_text("soon")
    assert secret not in page.content()
    assert_accessible(page)

    row.get_by_role("button", name="Revoke").click()
    confirm(page, "Revoke")

    expect(row).to_have_count(0)
    with pytest.raises(Unauthorized):
        laptop.health()

    page.get_by_role("row").filter(has_text="in use here").get_by_role("button").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("This signs you out. You will have no token left")
    press(dialog, "Revoke")
    dialog.get_by_label("Revoke the token that I am using").check()
    assert reader.health()
    press(dialog, "Revoke")
    expect(page.get_by_role("dialog", name="Your sign-in has ended")).to_be_visible()


def test_the_last_administrator_is_warned_before_locking_everyone_out(team, writer, visit):
    def without_other_tests_administrators(route):
        listed = route.fetch().json()["items"]
        (own,) = (each["id"] for each in listed if each["in_use"])
        kept = [each for each in listed if own in (each["id"], each["issued_by"])]
        route.fulfill(json={"items": kept, "next": None})

    page = visit(team.admin, "#/jobs")
    page.route("**/v1/tokens?*", without_other_tests_administrators)
    page.get_by_role("link", name="Tokens").click()
    page.get_by_role("row").filter(has_text="in use here").get_by_role("button").click()
    for warning in ("It also ends", "No administrator will have a token left"):
        expect(page.get_by_role("dialog")).to_contain_text(warning)
    assert serious_faults(page) == []


def test_a_bot_is_not_offered_a_token_that_it_may_not_issue(team, visit):
    page = visit(team.member("reader", bot=True), "#/tokens")
    expect(page.locator(".admin").get_by_role("button")).to_have_text(["Revoke"])
