"""What a record says of the code that it applies to, and of its rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_engine.documents.document import ParsedDocument

BODY = "# 7. Talk HTTP through one client\n\n## Decision\n\nUse httpx.\n"


def read(front, body=BODY, ref="0007-http.md"):
    return ParsedDocument(ref, f"---\n{front}\n---\n{body}" if front else body).enforcement


@pytest.mark.parametrize(
    "front",
    [
        'applies_to: ["**/*.{ts,tsx}", "app/[id].ts"]',
        "applies_to: [**/*.{ts,tsx}, app/[id].ts]",
        "Applies-To:\n  - **/*.{ts,tsx}  # the front end\n  - 'app/[id].ts'\nstatus: accepted",
        'applyTo: "**/*.{ts,tsx}, app/[id].ts"',
        'rules: true\nfiles:\n- "**/*.{ts,tsx}"\n- app/[id].ts',
    ],
)
def test_the_paths_are_read_however_they_are_listed(front):
    found = read(front)
    assert (found.applies_to, found.errors) == (["**/*.{ts,tsx}", "app/[id].ts"], [])


def test_prose_names_no_path():
    assert read("applies_to: all services").applies_to == []


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_malformed_rule_is_named_by_its_line_and_the_others_hold(saved):
    front = """title: HTTP: one client
applies_to: [src/]
rules:
  # Why: one place for retries.
  - forbid_import: requests
    except: src/legacy/
    message: Use httpx.
  - forbid_pattern: "\\d+urlopen"

  - Forbid-Dependency: requests
  - forbid_pattern: '(?!x)y'
  - forbid_import: urllib3
    pathes: [src/]
  - Never use aiohttp
status: accepted"""
    found = ParsedDocument("0007-http.md", saved(f"---\n{front}\n---\n{BODY}")).enforcement

    assert list(map(str, found.rules)) == [
        "forbid_import `requests` in src/, except src/legacy/",
        "forbid_dependency `requests`",
    ]
    causes = {"9": "escape", "12": "RE2", "13": "`pathes`", "15": "exactly one of"}
    assert [each.split(":")[0] for each in found.errors] == [f"line {n}" for n in causes]
    assert all(cause in error for cause, error in zip(causes.values(), found.errors, strict=True))


def test_a_glob_needs_no_quotes_in_a_rule():
    found = read("rules:\n- forbid_import: requests\n  paths: [**/*.py]\n  except:\n  - *_test.py")
    assert list(map(str, found.rules)) == ["forbid_import `requests` in **/*.py, except *_test.py"]


def test_toml_front_matter_is_read():
    text = f'+++\napplies_to = ["src/"]\n[[rules]]\nforbid_import = "requests"\n+++\n{BODY}'
    assert list(map(str, read("", text).rules)) == ["forbid_import `requests` in src/"]


def test_the_enforcement_block_of_adr_kit_is_read():
    block = """
## Enforcement

```json
{
  "forbid_import": [
    {"pattern": "^import requests", "path_glob": "src/**/*.py", "message": "Use httpx."},
    {"pattern": "(a)\\\\1"}
  ],
  "llm_judge": true
}
```
"""
    found = read("", BODY + block)

    assert list(map(str, found.rules)) == ["forbid_pattern `^import requests` in src/**/*.py"]
    assert [each[:8] for each in found.errors] == ["line 13:"]
    assert "line 15: " in read("", BODY + block.replace("],", "]")).errors[0]


def test_a_template_sets_no_rule():
    assert read("rules:\n  - forbid_import: example", ref="template.md").rules == []


@given(st.lists(st.sampled_from([*"-:[]{}*&'\"# \n", "rules", "forbid_import", "paths", "a"])))
def test_any_front_matter_gives_rules_or_errors(pieces):
    found = read("rules:\n  - " + "".join(pieces))
    assert all(each.startswith("line ") for each in found.errors)
