"""Finds the options that a record rejects.

In doubt an option is not rejected, because the check would then flag the one that was chosen.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from teamlore_core.claims import is_negated
from teamlore_core.text import clip, split_sentences
from teamlore_engine.documents.markup.outline import field_name
from teamlore_engine.documents.sections import Section

_OPTIONS = re.compile(
    r"(?:considered|rejected|other|discarded) (?:options|alternatives|ideas|approaches|solutions)"
    r"|(?:options|alternatives?)(?: considered| rejected)?"
)
# Under such a heading, the chosen option may not be listed at all.
_OF_LOSERS = re.compile(r"other|alternative")
_NOT_AN_OPTION = re.compile(r"pros|cons|pros and cons|comparison|summary|conclusion|decision.*")
_LABEL = re.compile(
    r"\W*(?:(?:option|alternative|approach|solution) #?([a-z]|\d+|[ivx]+)\b|([a-z]|\d+)[.):] )",
    re.IGNORECASE,
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_BY_LABEL = re.compile(
    r"\b(?i:options?|alternatives?|approach|solution|choice):? #?\(?"
    r"(?P<labels>(?:[A-Za-z]|\d+|[IVX]+)(?:(?:, | and | ?[&+] ?)(?:[A-Z]|\d+))*)\b"
    r"|(?:^|\(|#|with |chose |choose )(?P<bare>[A-Z]|\d)(?=[.,)]|\s*$)"
    rf"|\b(?i:the (?P<ordinal>{'|'.join(_ORDINALS)}|last|latter|former))\b"
)
_MARKED_CHOSEN = re.compile(
    r"[✅✔✓☑⭐]|\[x\]|(?:[(\[]|[-–—:] |^)(?:\w+ )?(?<!not )(?:chosen|selected|preferred|recommended"
    r"|accepted|adopted|picked|winner)(?: option)?(?:[)\].:]|$)|\bwe (?:chose|choose|picked) this",
    re.IGNORECASE | re.MULTILINE,
)
_MARKED_LOST = re.compile(r"(?i)[❌✗]|\b(?:rejected|discarded|not chosen|ruled out)\b")
_OUTRIGHT = re.compile(r"(?i)\b(?:chosen|selected) (?:option|alternative|solution)")
_CHOOSES = re.compile(
    r"(?i)\b(?:cho(?:ose|se|sen)|decided?|select(?:ed)?|pick(?:ed)?|adopt\w*|went with|will use"
    r"|go(?:es|ing)? (?:with|for)|opt(?:ed)? for|settled? on"
    r"|we(?: will|['’]ll)? (?:use|take|keep))\b"
)
_AGAINST = re.compile(
    r"(?i)\b(?:reject\w*|ruled? out|against|too|lacks?|needs?|would|slow\w*|worse|fail\w*|lost"
    r"|dropp?\w*|discard\w*)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|over|rather than|instead of|unlike|than|whereas|(?<=, )(?:as|not)"
    r"|and not)\b[^,]*"
)
_FILLER = re.compile(r"an?|the|use|using|with|to|of|for|[io]n|and|or|as|our|we|it|by|option")
_MOST = 20


@dataclass(frozen=True)
class _Option:
    name: str
    label: str
    text: str  # Its name and what is said under it.


def rejected_options(sections: Sequence[Section], title: str, decision: str) -> list[str]:
    clauses = [
        _REASON.sub("", clause)
        for sentence in split_sentences(decision)
        for clause in re.split(r";|\bbut\b|, so\b", sentence)
    ]
    favourable = [each for each in clauses if not (is_negated(each) or _AGAINST.search(each))]
    outright = list(filter(_OUTRIGHT.search, clauses))
    choosing = outright or list(filter(_CHOOSES.search, favourable)) or favourable
    # The number that a title starts with is the record's, and not an option's.
    title = title[label.end() :] if (label := _LABEL.match(title)) and label[2] else title
    rejected: list[str] = []
    for heading, options in _option_lists(sections):
        marked = {each for each in options if _MARKED_CHOSEN.search(each.text)}
        chosen = marked | (_named(options, choosing) or _named(options, [title]))
        # What the decision speaks well of may be part of the choice.
        spared = chosen if outright and chosen else chosen | _named(options, favourable)
        if re.search("rejected|discarded", heading):
            spared = marked
        elif not (chosen or _leaves_winner_out(heading, options)):
            options = [each for each in options if _MARKED_LOST.search(each.text)]
        rejected += (each.name for each in options if each not in spared)
    return list(dict.fromkeys(rejected))[:_MOST]


def _leaves_winner_out(heading: str, options: list[_Option]) -> bool:
    """Whoever writes "Option 1" and "Option 2" is about to choose one of them."""
    is_numbered = any(each.name.lower().startswith("option") for each in options)
    return bool(_OF_LOSERS.search(heading)) and not is_numbered


def _option_lists(sections: Sequence[Section]) -> Iterator[tuple[str, list[_Option]]]:
    """Yield each list of options: its subheadings or, without any, its outermost items."""
    for at, section in enumerate(sections):
        if not _OPTIONS.fullmatch(section.name):
            continue
        texts = [
            (each.path[-1], f"{each.path[-1]}\n{each.prose[:300]}")
            for each in sections[at + 1 : at + 200]
            if each.path[:-1] == section.path and not _NOT_AN_OPTION.fullmatch(each.name)
        ] or [
            (split_sentences(block.text.plain)[0], block.text.plain[:400])
            for block in section.blocks
            if block.kind == "item" and not block.level and block.text.plain.strip()
        ]
        options = [
            _Option(clip(name, 120), _label(name) or str(position), text)
            for position, (name, text) in enumerate(texts[: 2 * _MOST], start=1)
        ]
        yield section.name, options


def _label(name: str) -> str | None:
    label = _LABEL.match(name)
    return (label[1] or label[2]).lower() if label else None


def _named(options: list[_Option], clauses: list[str]) -> set[_Option]:
    """Return the options that the clauses name: by label, or by the words that set each apart."""
    named = {each for clause in clauses for each in _by_label(options, clause.strip())}
    said = _words(" ".join(clauses))
    words = {each: _words(_without_remarks(each.name)) for each in options}
    uses = Counter(word for each in words.values() for word in each)
    for option, all_words in words.items():
        own = {word for word in all_words if uses[word] == 1} or all_words
        is_part_of_another = any(all_words < other <= said for other in words.values())
        if own and 2 * len(own & said) >= len(own) and not is_part_of_another:
            named.add(option)
    return named


def _by_label(options: list[_Option], clause: str) -> Iterator[_Option]:
    for match in _BY_LABEL.finditer(clause):
        if ordinal := (match["ordinal"] or "").lower():
            at = _ORDINALS.index(ordinal) if ordinal in _ORDINALS else -(ordinal != "former")
            yield from options[at:][:1]
        else:
            labels = re.split(r", | and | ?[&+] ?", (match["labels"] or match["bare"]).lower())
            yield from (each for each in options if each.label in labels)


def _without_remarks(name: str) -> str:
    label = _LABEL.match(name)
    return re.split(r"[:(,]| [-–—] ", name[label.end() if label else 0 :].lstrip(" :.-–—"))[0]


def _words(text: str) -> set[str]:
    """Words are cut short, so that `Postgres` meets `PostgreSQL`, and `polling` meets `poll`."""
    words = (word for word in field_name(text).split() if not _FILLER.fullmatch(word))
    return {re.sub(r"(?<=...)(?:ing|ed|s)$", "", word)[:6] for word in words}
