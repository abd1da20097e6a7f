"""One line for each event, as `name=value` pairs or as JSON, with secrets masked."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

from teamlore_api.request_ids import request_id
from teamlore_core.redaction import redact_credentials

_OURS = ("teamlore_api", "teamlore_engine", "teamlore_graph", "teamlore_workers", "uvicorn")


def configure(*, as_json: bool) -> None:
    """Log to standard error: all of our own events, and only the warnings of libraries."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if as_json else PlainFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)


def show_warnings() -> None:
    """Also print our own warnings to standard output, as plain sentences for a person."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setLevel(logging.WARNING)
    for name in _OURS:
        logging.getLogger(name).addHandler(handler)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {"time": _time(record), "level": record.levelname, "logger": record.name}
        # Other libraries' messages and tracebacks can quote what they were given.
        message = redact_credentials(super().format(record))
        return json.dumps({**entry, "message": message, **_fields(record)})


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        first, newline, rest = redact_credentials(super().format(record)).partition("\n")
        pairs = "".join(f" {name}={_value(each)}" for name, each in _fields(record).items())
        return f"{_time(record)} {record.levelname} {record.name}: {first}{pairs}{newline}{rest}"


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    during = {"request_id": current} if (current := request_id.get()) else {}
    return {**getattr(record, "fields", {}), **during}


def _value(value: object) -> str:
    text = str(value)
    return text if text.isprintable() and not {" ", '"'} & set(text) else json.dumps(text)
