import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.instructions.passages import Passage, read_passages, split

GUIDE = """# Shop

@AGENTS.md
<!-- Ask before you edit this. -->

## Money

- Prices are whole cents.
  - Round half to even.
- Refunds need a reason.

Never do these:

- Log a card number
- Retry a charge

## Tests

Run them from the root.

```python
# Not a heading

@slow
```

1. Start the database.
2. Run the suite.

<private>The auditor comes in May.</private>

### Ports

| Service | Port |
| --- | --- |
| api | 8000 |
"""


def test_a_guide_is_split_by_heading_and_bullet_with_what_belongs_together_left_whole():
    assert [(passage.title, passage.content) for passage in split(GUIDE)] == [
        ("Shop > Money", "Prices are whole cents.\n- Round half to even."),
        ("Shop > Money", "Refunds need a reason."),
        ("Shop > Money", "Never do these:\n\n- Log a card number\n- Retry a charge"),
        ("Shop > Tests", "Run them from the root.\n\n```python\n# Not a heading\n\n@slow\n```"),
        ("Shop > Tests", "1. Start the database.\n2. Run the suite."),
        ("Shop > Tests > Ports", "| Service | Port |\n| --- | --- |\n| api | 8000 |"),
    ]


@pytest.mark.parametrize(
    ("matter", "files"),
    [
        ("globs: src/*.{ts,tsx}, api/**\n", ("src/*.{ts,tsx}", "api/**")),
        ('description: Web\npaths:\n  - "web/**"\n  - lib/\n', ("web/**", "lib/")),
        ("applyTo: '**'\n", ()),
        ("globs: web/**\nalwaysApply: true\n", ()),
        ("", ()),
    ],
)
def test_front_matter_gives_files_and_no_content(matter, files):
    assert split(f"---\n{matter}---\nUse hooks.\n") == [Passage("Use hooks.", None, files)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    text = GUIDE + "\nCafé orders are free.\n"
    (tmp_path / "CLAUDE.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_passages(tmp_path / "CLAUDE.md") == split(text)


def test_pasted_bullets_are_bullets_and_a_package_is_no_import():
    passages = split("#\xa0Packages\n-\xa0@types/node\n-\xa0@docs/packages.md\n")
    assert passages == [Passage("@types/node", "Packages")]


_STARTS = ["", "", "- ", "  - ", "* ", "1. ", "> ", "    ", "\t", "| ", "```\n", "\n", "\n\n- "]


@given(st.lists(st.tuples(st.sampled_from(_STARTS), st.sampled_from(["", ":", " |", "\n"]))))
def test_every_line_of_content_lands_in_exactly_one_passage(lines):
    text = "\n".join(f"{start}w{number}w{end}" for number, (start, end) in enumerate(lines))
    kept = "\n".join(f"{passage.title or ''} {passage.content}" for passage in split(text))
    assert [kept.count(f"w{number}w") for number in range(len(lines))] == [1] * len(lines)
