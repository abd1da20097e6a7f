"""Chromium or Firefox, signed in to the real server."""

import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.firefox import UNDRIVABLE, is_firefox, launch_firefox, set_theme
from tests.harness import EXAMPLES, Team

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`${event.violatedDirective} blocked ${event.blockedURI}`);
})"""


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="use Firefox in place of Chromium")


def wants_firefox(config):
    # The option exists only when pytest is given a path in this folder.
    return config.getoption("firefox", default=False)


def pytest_runtest_setup(item):
    if wants_firefox(item.config) and item.name in UNDRIVABLE:
        pytest.skip(f"In Firefox, {UNDRIVABLE[item.name]}.")


def launch_chromium(playwright):
    """Playwright's own build is used where the machine has none."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture(scope="package")
def browser(pytestconfig, tmp_path_factory):
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        if wants_firefox(pytestconfig):
            launched = launch_firefox(playwright, tmp_path_factory.mktemp("home"))
        else:
            launched = launch_chromium(playwright)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, server):
    """Opens a view as a member, or signed out. Any script error or outside request fails."""
    contexts, faults = [], []

    def open_view(member, view="", base_url=server.url, **options):
        def note_outside(request):
            if not request.url.startswith((base_url, "data:", "blob:")):
                faults.append(f"asked for {request.url}")

        options = {"viewport": {"width": 1440, "height": 900}, **options}
        context = browser.new_context(base_url=base_url, **options)
        contexts.append(context)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("request", note_outside)
        if member:
            assert context.request.post("/v1/sign-in", data={"token": member.token}).ok
        page = context.new_page()
        if is_firefox(page):
            page.emulate_media = partial(set_theme, page)
        page.goto(f"/{view}")
        return page

    yield open_view
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def shop(server):
    """The example's records in a namespace of the module's own. `ids` goes by their numbers."""
    team = Team(server)
    members = {role: team.member(role) for role in ("reader", "writer", "admin")}
    files = sorted((EXAMPLES / "decisions").glob("*.md"))
    members["writer"].send_documents({file.name: file.read_text() for file in files})
    ids = {int(ref[:4]): memory.id for ref, memory in members["writer"].by_ref().items()}
    return SimpleNamespace(team=team, namespace=team.namespace, ids=ids, **members)
