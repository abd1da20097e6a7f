"""Finds the plan in a script of Codex's, since its log has no other record of that call."""

import re

from teamlore.agents.transcripts.readers.records import Record, parsed

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_FIELD = rf"""\s*+["']?(step|status)["']?\s*+:\s*+({_STRING})\s*+,?"""
_STEP = re.compile(rf"\s*+\{{{_FIELD}{_FIELD}\s*+\}}\s*+,?\s*+")
_START = re.compile(r"""\bplan["']?\s*+:\s*+\[""")


def plan_in(script: str) -> Record | None:
    """Return the arguments of the last `update_plan`, if all its steps are written out."""
    _, called, rest = script.rpartition("tools.update_plan(")
    if not (called and (start := _START.search(rest))):
        return None
    steps, at = [], start.end()
    while found := _STEP.match(rest, at):
        steps.append({found[1]: _value(found[2]), found[3]: _value(found[4])})
        at = found.end()
    return Record(plan=steps) if steps and rest.startswith("]", at) else None


def _value(literal: str) -> str:
    return parsed(f'{{"text": {literal}}}').string("text") or literal[1:-1].replace("\\'", "'")
