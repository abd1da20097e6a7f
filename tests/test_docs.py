"""The public surface is what the docs say it is."""

import re
from pathlib import Path

import httpx

import teamlore
from teamlore_core.settings import Settings, variable_for
from tests.client.cli.test_commands import commands

ROOT = Path(__file__).parents[1]


def named_in(page):
    return set(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text()))


def test_every_setting_is_documented():
    assert set(map(variable_for, Settings.__struct_fields__)) <= named_in("running.md")


def test_every_command_is_documented():
    assert {name for name, _ in commands()} <= named_in("cli.md")


def test_every_public_name_of_the_sdk_is_documented():
    methods = {name for name in dir(teamlore.Client) if not name.startswith("_")}
    assert {*methods, *teamlore.__all__} - {"Client", "__version__"} <= named_in("api.md")


def test_the_documented_routes_are_the_served_ones(server):
    paths = httpx.get(f"{server.url}/schema/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert served == {name for name in named_in("api.md") if re.match(r"[A-Z]+ /", name)}


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"`[^`]*`", "", page.read_text())
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
