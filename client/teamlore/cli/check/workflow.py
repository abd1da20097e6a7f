"""What a GitHub Actions runner gives to a step, and takes from it."""

import json
import os
from pathlib import Path
from typing import Any

from teamlore_core.errors import Invalid


def action_input(name: str) -> str:
    """Return one of the action's inputs, which action.yml puts in the environment."""
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def boolean_input(name: str, *, default: bool) -> bool:
    """A misspelt `links-only` must not be taken for false."""
    value = action_input(name).lower()
    if value not in ("true", "false", ""):
        raise Invalid(f"The input {name} takes true or false, not {value!r}.")
    return value == "true" if value else default


def read_event() -> dict[str, Any]:
    payload: dict[str, Any] = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    return payload


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=Teamlore::{escaped}", flush=True)


def set_output(name: str, value: object) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}")


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with Path(file).open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(f"{text}\n")
