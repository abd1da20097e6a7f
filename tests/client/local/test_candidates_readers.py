import random

import pytest

from teamlore.local.candidates.changelog import read_entries
from teamlore.local.candidates.comments import read_comments
from teamlore.local.candidates.prose import best_passage
from teamlore_core.decoding import decode_text

WORDS = ["cart", "price", "never", "because", "`total()`", "naïve", "価格", "1.2", "(#7)", "x_y"]
NOISE = [*WORDS, *"\n\n\n #*-`[]()<>=.", "/*", "*/", "//", "```", "---", "2024-13-45", ":pr:"]
# What opens a comment, starts each further line, and closes it.
STYLES = [("# ", "# ", ""), ("// ", "// ", ""), ("-- ", "-- ", ""), ("/* ", " * ", " */")]


def some_lines(chance):
    return [" ".join(chance.choices(WORDS, k=3)) for _ in range(chance.randint(1, 3))]


def as_stored(chance, lines):
    text = chance.choice(["\n", "\r\n"]).join(lines) + chance.choice(["", "\n"])
    return decode_text(text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))


@pytest.mark.parametrize("seed", range(20))
def test_every_comment_is_read_with_its_lines_and_words(seed):
    chance, lines, expected = random.Random(seed), [], []
    for _ in range(20):
        (start, each, end), words = chance.choice(STYLES), some_lines(chance)
        indent = chance.choice(["", "\t", "    "])
        expected.append((len(lines) + 1, len(lines) + len(words), " ".join(words).split()))
        lines += (indent + start + f"\n{indent}{each}".join(words) + end).split("\n")
        lines.append(chance.choice(["", "x = 1  # aside", "#include <a.h>", "#[test]", "--count;"]))

    found = read_comments(as_stored(chance, lines))
    assert [(first, last, text.split()) for first, last, text in found] == expected


@pytest.mark.parametrize("seed", range(20))
def test_every_entry_is_read_with_its_release_and_section(seed):
    chance, lines, expected = random.Random(seed), [], []
    for age in range(8):
        version, day = f"{9 - age}.0.1", f"2024-0{9 - age}-01"
        lines += chance.choice(
            [
                [f"## [{version}] - {day}"],
                [f"{version} / {day}", "======"],
                [f"Version {version}", "-----", "", f"Released {day}", ""],
            ]
        )
        section = chance.choice(["", "Removed", "Fixed"])
        lines += [f"### {section}"] if section else []
        for _ in range(chance.randint(1, 4)):
            first, *rest = words = some_lines(chance)
            expected.append(("NEWS", len(lines) + 1, " ".join(words), section, version, day, age))
            lines += [chance.choice(["- ", "  * ", "+   "]) + first, *(f"    {r}" for r in rest)]
        lines += [""] * chance.randint(0, 2)

    assert list(read_entries("NEWS", as_stored(chance, lines))) == expected


@pytest.mark.parametrize("seed", range(20))
def test_noise_is_read_without_an_error(seed):
    text = "".join(random.Random(seed).choices(NOISE + [" "] * 10, k=3_000))
    count = text.count("\n") + 1
    for first, last, comment in read_comments(text):
        passage = best_passage(comment)
        assert 1 <= first <= last <= count and (not passage or len(passage.text) <= 601)
    for entry in read_entries("NEWS", text):
        assert 1 <= entry.line <= count and len(entry.plain) <= len(entry.text)


def test_a_short_text_is_kept_whole_and_a_long_one_loses_its_narration():
    reason = "Totals are rounded last. This must stay so, because early rounding corrupts refunds."
    assert best_passage(f"Add up the lines.\n\n{reason}").text == f"Add up the lines. {reason}"
    assert best_passage("Add up the lines.\n\n" * 40 + reason).text == reason


def test_a_passage_that_explains_at_length_outranks_a_short_one_with_the_same_cues():
    short = "Totals are rounded last, because early rounding corrupts refunds."
    detail = " A refund takes the lines one by one, and their cents then differ from the sum." * 2
    assert best_passage(short + detail).score > best_passage(short).score


@pytest.mark.parametrize("gap", [".\n", "\n", ".\n\n"])
def test_a_passage_keeps_what_this_refers_to_and_gains_a_missing_stop(gap):
    start, rest = "Totals are rounded last", "This must stay, because early rounding loses cents."
    assert best_passage(start + gap + rest).text == f"{start}. {rest}"
