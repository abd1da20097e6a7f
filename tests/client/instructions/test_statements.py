import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.instructions.passages import split
from teamlore.instructions.statements import statements_of

LONG = "Orders are checked against the ledger every night, and mismatches page the owner. " * 5


def memories(text):
    return [each.passage.content for each in statements_of(split(text))]


@pytest.mark.parametrize(
    "opening", ["Guidance for coding agents in this repo.", "This guide gets you started."]
)
def test_what_a_file_says_of_itself_is_no_memory(opening):
    assert memories(f"# Shop\n\n{opening}\n\n## Git\n\nNever rebase.\n") == ["Never rebase."]


def test_a_guide_loses_its_badges_contents_and_greetings():
    guide = """# Shop [![build](https://ci.example/b.svg)](https://ci.example)

<p align="center"><img src="logo.png"></p>

Thank you for helping! Sign your commits.

## Contents

- [Tests](#tests)
  - [Ports](#ports)

## Tests

The dashboard:

![The dashboard](board.png)

## Questions

Happy\xa0coding!
"""
    (only,) = statements_of(split(guide))
    assert (only.passage.title, only.passage.content) == ("Shop", "Sign your commits.")


@pytest.mark.parametrize(
    "text",
    [
        "Thanks for helping, but open an issue first.",
        "We welcome patches that come with a test.",
        "Thanks to the cache, builds are quick.",
        "Write an image as `![caption](file.png)`.",
        "```md\n![caption](file.png)\n- [Top](#top)\n```",
        "Every commit is signed off, as shown here:",
        "Follow [the style](#style).",
    ],
)
def test_what_only_looks_like_clutter_is_kept(text):
    assert memories(f"# A\n\n{text}\n") == [text]


@pytest.mark.parametrize(
    "text",
    [
        "**Never**\n\n- Log a card number.\n- Retry a charge.",
        "A report has these parts.\n\n- What you did.\n- What you saw.",
        f"{LONG}To mend one, run:\n\n`make mend`",
        f"{LONG}\n\n1. Stop the job. {LONG}\n\n```\nmake stop\n```\n\n2. Mend it. {LONG}",
        "Run the linter.\n\n```\nmake lint\n```\n\nIt also sorts imports.",
        "1. Stop the job.\n- It takes a minute to end.\n- Do not kill it.\n2. Mend it.",
        "- `api/`: routes\n- `web/`: pages",
    ],
)
def test_what_belongs_together_is_one_memory(text):
    (memory,) = memories(f"# A\n\n{text}\n")
    assert memory.split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n- Prices are cents.\n- Refunds need a reason.",
        "# A\n\n**Money:** Prices are cents.\n\n**Refunds:** They need a reason.",
        "# A\n\nPrices are cents.\n\n# B\n\nRefunds need a reason.",
        f"# A\n\n{LONG}\n\n{LONG}",
        "Prices are cents.\n\nRefunds need a reason.",
    ],
)
def test_rules_that_stand_alone_stay_apart(text):
    assert len(memories(text)) == 2


def test_a_lead_in_to_subsections_goes_with_the_first():
    text = "# CI\n\nIt is strict.\n\nJobs fail like this:\n\n## Lint\n\nRun the formatter.\n"
    assert memories(text) == ["It is strict.", "Jobs fail like this:\n\nRun the formatter."]


_STARTS = ["", "", "- ", "  - ", "1. ", "2. ", "> ", "    ", "| ", "```\n", "\n", "\n\n- ", "**"]


@given(st.lists(st.tuples(st.sampled_from(_STARTS), st.sampled_from(["", ":", "**", ".\n"]))))
def test_every_rule_lands_in_exactly_one_memory(lines):
    rules = [f"{start}do as rule w{number}w says{end}" for number, (start, end) in enumerate(lines)]
    kept = "\n".join(memories("\n".join(["# A", *rules])))
    assert [kept.count(f"w{number}w") for number in range(len(lines))] == [1] * len(lines)
