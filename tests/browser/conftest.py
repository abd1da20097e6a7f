"""Chromium, signed in to the real server."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import EXAMPLES, Team

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`${event.violatedDirective} blocked ${event.blockedURI}`);
})"""


@pytest.fixture(scope="package")
def chromium():
    """Playwright's own build is used where the machine has none."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, server):
    """Opens a view as a member, or signed out. Any script error or outside request fails."""
    contexts, faults = [], []

    def note_outside(request):
        if not request.url.startswith((server.url, "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    def open_view(member, view="", **options):
        options = {"viewport": {"width": 1440, "height": 900}, **options}
        context = chromium.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("request", note_outside)
        if member:
            assert context.request.post("/v1/sign-in", data={"token": member.token}).ok
        page = context.new_page()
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
