"""The docs show the whole public surface, and name only things that exist."""

import re
from pathlib import Path

import httpx
import pytest

import teamlore
from docs import generate

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"(?s)```.*?```", "", (ROOT / "docs" / page).read_text())


def code_spans(page):
    return set(re.findall(r"`([^`\n]+)`", prose(page)))


def links(page):
    """Return the file and the heading, if any, that each link within the repository leads to."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    return {((page.parent / (file or page.name)).resolve(), heading) for file, heading in found}


def headings(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_generated_references_are_up_to_date():
    for page, text in generate.pages().items():
        assert page.read_text() == text, "Run `make docs`."


def test_every_variable_that_the_client_reads_is_documented():
    source = "".join(file.read_text() for file in ROOT.glob("client/teamlore/**/*.py"))
    variables = set(re.findall(r'"(TEAMLORE_[A-Z0-9_]+)"', source))
    assert variables and variables <= code_spans("reference/settings.md")


def test_every_public_name_of_the_sdk_is_documented():
    methods = {name for name in dir(teamlore.Client) if not name.startswith("_")}
    assert {*methods, *teamlore.__all__} - {"Client", "__version__"} <= code_spans("api.md")


def test_the_documented_routes_are_the_served_ones(server):
    paths = httpx.get(f"{server.url}/schema/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert served == {name for name in code_spans("api.md") if re.match(r"[A-Z]+ /", name)}


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    listed = {file for file, _ in links(contents)}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {contents}


@every_page
def test_links_lead_somewhere(page):
    for file, heading in links(page):
        assert file.exists()
        assert not heading or heading in headings(file), f"{file.name}#{heading}"
