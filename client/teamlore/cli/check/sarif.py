"""A report as SARIF 2.1.0, for code-scanning tools."""

import re
from typing import Any
from urllib.parse import quote

from teamlore.cli.check.report import MEANINGS, Citation, Entry, Report
from teamlore_core import __version__

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_RELATED_FILES = 50


def as_sarif(report: Report) -> dict[str, Any]:
    rules = [
        {
            "id": kind,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": f"{meaning}."},
            "help": {"text": f"Read the memory. If it does not apply: teamlore dismiss ID {kind}"},
            "defaultConfiguration": {"level": _level(kind)},
        }
        for kind, meaning in MEANINGS.items()
    ]
    notes = [{"level": "warning", "message": {"text": _literal(each)}} for each in report.warnings]
    run = {
        "tool": {"driver": {"name": "Teamlore", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(entry) for entry in report.entries],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(entry: Entry) -> dict[str, Any]:
    first, *others = entry.files
    sentences = [
        f"{MEANINGS[entry.kind]}: {_cited(entry.memory)}.",
        entry.evidence and f"Evidence: {_literal(entry.evidence)}",
        f"What holds now: {_cited(entry.successor)}." if entry.successor else None,
        f"To dismiss: {entry.dismissal()}",
    ]
    return {
        "ruleId": entry.kind,
        "ruleIndex": list(MEANINGS).index(entry.kind),
        "level": _level(entry.kind),
        "message": {"text": "\n".join(filter(None, sentences))},
        "locations": [_location(first, entry.line)],
        "relatedLocations": [
            {"id": number, **_location(file, None)}
            for number, file in enumerate(others[:_MOST_RELATED_FILES], start=1)
        ],
        "partialFingerprints": {"teamloreFinding/v1": f"{entry.memory.id}:{entry.kind}"},
    }


def _location(file: str, line: int | None) -> dict[str, Any]:
    artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}


def _level(kind: str) -> str:
    return "note" if kind == "governed" else "warning"


def _cited(memory: Citation) -> str:
    return f"[{_literal(memory.title)}]({memory.link})"


def _literal(text: str) -> str:
    """In a SARIF message, square brackets make links and braces make placeholders."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
