"""The docs show the whole public surface, and name only things that exist."""

import re
from pathlib import Path

import httpx
import pytest

import teamlore
from docs import generate
from plugins.generate import plugin_files
from teamlore_core.tools.definitions import TOOLS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SOURCE_PATH = re.compile(r"(api|bench|client|core|deploy|engine|examples|graph|tests|workers)/\S*")
# As in: `fuse` and `rank` in `engine/teamlore_engine/recall/ranking.py`.
NAMES_IN_A_FILE = re.compile(r"(?:`(\w+)` and )?`(\w+)` in `(\S+\.py)`")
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
    for page, text in (generate.pages() | plugin_files()).items():
        assert page.read_text() == text, "Run `make docs`."


def test_every_variable_that_the_client_reads_is_documented():
    source = "".join(file.read_text() for file in ROOT.glob("client/teamlore/**/*.py"))
    variables = set(re.findall(r'"(TEAMLORE_[A-Z0-9_]+)"', source))
    assert variables and variables <= code_spans("reference/settings.md")


def test_every_public_name_of_the_sdk_is_documented():
    methods = {name for name in dir(teamlore.Client) if not name.startswith("_")}
    assert {*methods, *teamlore.__all__} - {"Client", "__version__"} <= code_spans("api.md")


def test_every_mcp_tool_is_documented_with_its_arguments():
    section = prose("api.md").partition("## MCP tools")[2]
    rows = re.findall(r"(?m)^\| `(\w+)` \|(.*?)\|", section)
    documented = {name: set(re.findall(r"\w+", arguments)) for name, arguments in rows}
    offered = {name: set(tool.__struct_fields__) - {"namespace"} for name, tool in TOOLS.items()}
    assert documented == offered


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


@every_page
def test_the_source_that_a_page_names_exists(page):
    for path in filter(SOURCE_PATH.fullmatch, code_spans(page)):
        assert (ROOT / path).exists()
    for first, second, path in NAMES_IN_A_FILE.findall(" ".join(prose(page).split())):
        for name in filter(None, (first, second)):
            assert re.search(rf"(?m)^(def |class )?{name}\b", (ROOT / path).read_text()), name
