import pytest

from bench.offline import draft_all
from teamlore_core.models.jobs import Commit, Document
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.drafts import Submission
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_workers.extract.references import reference_edges, unlinked_supersessions
from teamlore_workers.readers.kinds import READERS

TARGET = {"0003-use-redis.md": "# 3. Use Redis for sessions"}


def cited(text, others=TARGET, ref="0009-new.md"):
    documents = (Document(ref=r, text=t) for r, t in {ref: text, **others}.items())
    (citer, *rest), by_alias = draft_all(documents, "docs")
    refs = {each.record.id: each.record.ref for each in rest}
    return citer, find_mentions(citer.record, citer.document), by_alias, refs


def missing(*arguments, **named):
    citer, mentions, by_alias, _ = cited(*arguments, **named)
    return unlinked_supersessions(citer.record, citer.document, mentions, by_alias)


def edges(*arguments, **named):
    """Return what a record says of the others, as (type, which end it is, partial, other)."""
    citer, mentions, by_alias, refs = cited(*arguments, **named)
    found = reference_edges(citer.record, mentions, by_alias)
    return [
        (
            e.type,
            "target" if e.source in refs else "source",
            e.partial,
            refs.get(e.source) or refs[e.target],
        )
        for e in found
    ]


@pytest.mark.parametrize(
    "text",
    [
        "This ADR supersedes ADR-3.",
        "THIS DECISION REPLACES ADR 0003",
        "## Status\n\nAccepted\n\nSupersedes [3. Use Redis](0003-use-redis.md)",
        "---\nsupersedes: 3\n---\nText",
        "---\nreplaces: [ADR-003]\n---\nText",
        "ADR-9 supersedes ADR-3.",
        "# New\n\n## Supersedes\n\n- [old](./0003-use-redis.md#decision)",
        "This record supersedes:\n\n- ADR-1\n- ADR-3",
        "This supersedes ADRs 2 and 3.",
        'This replaces "Use Redis for Sessions".',
        "Supersedes: Use Redis for sessions",
        "ADR-3 is hereby superseded.",
        "This supersedes [[0003-use-redis]].",
        "Status: Accepted by the board, supersedes ADR-3",
        "Status: Accepted (supersedes 0003)",
        "Status: Accepted, superseding ADR-3",
        "Supersedes ADR-1: Use files, and ADR-3: Use Redis",
        "This ADR supersedes the decision made in ADR-3.",
        "This ADR supersedes ADR-3 by moving to Postgres.",
        "Supersedes: [the old record](0003-before-its-rename.md)",
        "---\nreplaces:\n  - /docs/0003-use-redis.md\n---\nText",
        "## Estado\n\nAceptado. Reemplaza a ADR-3",
    ],
)
def test_the_ways_of_superseding_a_record(text):
    assert edges(text) == [("SUPERSEDES", "source", False, "0003-use-redis.md")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Status: Superseded by ADR-3", ("SUPERSEDES", "target", False)),
        ("## Status\n\nDeprecated. See ADR-3", ("SUPERSEDES", "target", False)),
        ("This decision has been replaced by ADR-3.", ("SUPERSEDES", "target", False)),
        ("Status: Superseded on March 4, 2025 by ADR-3", ("SUPERSEDES", "target", False)),
        ("Status: Superseded by ADR-3 for cost reasons", ("SUPERSEDES", "target", False)),
        ("> **Superseded** — see ADR-3.", ("SUPERSEDES", "target", False)),
        (
            "# 9. New\nDate: 2018-12-12\nSuperseded: 9 May 2019 by ADR-3\n## Status\nSuperseded",
            ("SUPERSEDES", "target", False),
        ),
        ("## Statut\n\nRemplacé par ADR-3", ("SUPERSEDES", "target", False)),
        ("Status: Superseded by ADR-3 for mobile", ("SUPERSEDES", "target", True)),
        ("Status: Superseded by ADR-3 (storage only)", ("SUPERSEDES", "target", True)),
        ("This file was moved to [ADR-3](0003-use-redis.md).", ("RELATED_TO", "source", False)),
        ("Moved to [ADR-3](0003-use-redis.md).", ("RELATED_TO", "source", False)),
        ("This ADR was superseded in part by ADR-3.", ("SUPERSEDES", "target", True)),
        ("> This ADR is obsolete. Please refer to ADR-3.", ("SUPERSEDES", "target", False)),
        ("Supersedes ADR-3 eviction policy", ("SUPERSEDES", "source", True)),
        ("Supersedes ADR-3 (expiry). The rest of it stands.", ("SUPERSEDES", "source", True)),
        ("Estado: reemplazado por `0003`", ("SUPERSEDES", "target", False)),
        ("## Status\nSuperseded\n\nWe now use a cache (ADR-3).", ("SUPERSEDES", "target", False)),
        (
            "Supersedes: ADR-3 — its note on how keys expire and are evicted, that section only",
            ("SUPERSEDES", "source", True),
        ),
        ("Supersedes:\n\n- Caching parts of ADR-3", ("SUPERSEDES", "source", True)),
        ("These limits were superseded by ADR-3.", ("SUPERSEDES", "target", True)),
        ("This ADR partially supersedes ADR-3.", ("SUPERSEDES", "source", True)),
        ("This replaces the eviction policy of ADR-3.", ("SUPERSEDES", "source", True)),
        ("This supersedes ADR-3 for mobile clients.", ("SUPERSEDES", "source", True)),
        ("If accepted, this would supersede ADR-3.", ("SUPERSEDES", "source", True)),
        ("This replaces ADR-3 in tests.", ("SUPERSEDES", "source", True)),
        ("This decision overrides ADR-3.", ("CONTRADICTS", "source", False)),
        ("This supersedes ADR-3 in full.", ("SUPERSEDES", "source", False)),
        ("ADR-1 moved carts. It was superseded by ADR-3.", ("RELATED_TO", "source", False)),
        ("- ADR-1\n  - Superseded by ADR-3", ("RELATED_TO", "source", False)),
        ("# A\n## Options\n### Files\nThis replaces ADR-3.", ("RELATED_TO", "source", False)),
        ("This does not supersede ADR-3.", ("RELATED_TO", "source", False)),
        ("Should this replace ADR-3?", ("RELATED_TO", "source", False)),
        ("The old cache was replaced by ADR-3.", ("RELATED_TO", "source", False)),
        ("ADR-1 supersedes ADR-3.", ("RELATED_TO", "source", False)),
        ("This requires that ADR-3 be in place.", ("DEPENDS_ON", "source", False)),
        ("This builds on ADR-3.", ("DEPENDS_ON", "source", False)),
        ("## Status\n\nAmended by ADR-3", ("DEPENDS_ON", "target", False)),
        (
            "## Decision\n\nKeys expire as defined in [ADR-3](0003-use-redis.md).",
            ("DEPENDS_ON", "source", False),
        ),
        (
            "## Decision\n\nUnlike [ADR-3](0003-use-redis.md), we poll.",
            ("RELATED_TO", "source", False),
        ),
        ("This was inspired by ADR-3.", ("INFLUENCES", "target", False)),
        ("This affects ADR-3.", ("INFLUENCES", "source", False)),
        ("This conflicts with ADR-3.", ("CONTRADICTS", "source", False)),
    ],
)
def test_the_sentence_gives_the_type_and_direction(text, expected):
    assert [edge[:3] for edge in edges(text)] == [expected]


@pytest.mark.parametrize(
    "text", ["Use UTF-3 and see JIRA-3.", "```\nSupersedes ADR-3\n```", "Step 3 of 9."]
)
def test_what_only_looks_like_a_reference_is_none(text):
    assert edges(text) == []


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ({"kep-0012-queues.md": "# Queues"}, "This requires KEP-12."),
        ({"queues.md": "# RFD 12: Queues"}, "This requires RFD 0012."),
        ({"rfcs/0012-queues/README.md": "# Queues"}, "This requires RFC-12."),
        ({"q.rst": ".. _queue-design:\n\nQueues\n======"}, "This requires [it](queue-design)."),
    ],
)
def test_any_numbering_scheme_resolves(target, text):
    assert edges(text, target) == [("DEPENDS_ON", "source", False, *target)]


def test_a_number_means_the_nearest_series_and_is_not_guessed_between_two():
    series = {"web/0003-a.md": "# A", "api/0003-b.md": "# B"}
    assert [edge[3] for edge in edges("See ADR-3.", series, ref="web/0009.md")] == ["web/0003-a.md"]
    assert edges("See ADR-3.", series, ref="ops/0009.md") == []


@pytest.mark.parametrize(
    "target",
    [
        {"0003-a.md": "---\nslug: 3\n---\n# A"},
        {"0003-a.md": "# Proposal 3: A"},
        {"decision-003.md": "# A"},
        {"a.md": "---\nnumber: 3\n---\n# A"},
        {"superseded/0003-a.md": "# A"},
    ],
)
def test_no_other_name_hides_a_records_number(target):
    assert edges("Supersedes ADR 3", target) == [("SUPERSEDES", "source", False, *target)]
    assert missing("Supersedes ADR 3", target) == []


@pytest.mark.parametrize(
    "other",
    [
        "[ADR-3](https://wiki.example.com/platform/mailer)",
        "[ADR-3](https://git.example.com/acme/platform/blob/main/adr-003.md)",
        "[ADR-3](../../platform/adr/0003-mailer.md)",
        "ADR-3 of the platform team",
        "ADR-3 (billing repo)",
        "ADR-3 from acme/billing",
        "Billing's ADR-3",
        "Indy ADR-3",
        "ADR-4",
        "the old wiki page",
    ],
)
def test_a_supersession_of_what_is_not_here_retires_nothing_and_is_reported(other):
    text = f"## Status\n\nAccepted\n\nSupersedes {other}"
    assert "SUPERSEDES" not in [edge[0] for edge in edges(text)]
    [reported] = missing(text)
    assert reported in other


def test_a_number_does_not_retire_a_record_of_another_series():
    arguments = ("Supersedes ADR-3", {"web/0003-a.md": "# A"}, "api/0009-b.md")
    assert [edge[0] for edge in edges(*arguments)] == ["RELATED_TO"]
    assert missing(*arguments) == ["ADR-3"]


def test_each_missing_end_of_a_list_is_reported():
    text = "Supersedes: ADR-3, ADR-4, [the wiki](https://wiki.example.com/a)"
    assert missing(text) == ["ADR-4", "the wiki"]


@pytest.mark.parametrize(
    "text", ["Supersedes: N/A", "Superseded by: -", "Supersedes: (a link, if any)", "Supersedes:"]
)
def test_an_unfilled_field_is_no_supersession(text):
    assert missing(text) == []


@pytest.mark.parametrize("name", ["ADR 3", "ADR-0003", ".decisions/0003", "docs/adr/0003"])
def test_a_record_is_cited_by_its_number_or_its_folder_and_number(name):
    assert [each[-1] for each in edges(f"Sessions expire now ({name}).")] == list(TARGET)


@pytest.mark.parametrize("body", ["", "\n\nThey filled the disk within a month."])
def test_a_commit_cites_a_record_in_its_subject(body):
    commit = Commit(ref="abc1234", message=f"Expire old sessions (ADR 3){body}")
    (draft,) = READERS["commits"](commit, Submission("space", "id", "sam", None, "job", 1))
    mentions = find_mentions(draft.record, ParsedDocument("", draft.record.content))
    assert [each.written for each in mentions] == ["ADR 3"]
