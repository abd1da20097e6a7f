"""Puts msgspec's validation errors into plain words."""

import re

_AT = re.compile(r" - at `\$(\S*)`$")
_STEP = re.compile(r"\[(\d+)\]|([^.\[\]]+)")
_TYPES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
}
_UNITS = {"str": "characters", "array": "items", "object": "entries"}
_BOUNDS = {"<=": "at most", ">=": "at least", "<": "less than", ">": "more than"}
# What was sent comes last, since a long message is cut short.
_OTHERS = {
    "Object missing required field ": "needs the field ",
    "Object contains unknown field ": "has an unknown field, ",
    "Invalid enum value ": "has an unknown value, ",
    "Expected `str` matching regex ": "must match the pattern ",
}


def in_plain_words(message: str, path: str = "") -> str:
    """Return a sentence for a message of msgspec's about `path`, such as `rules[0].value`.

    Any other message is returned as it is.
    """
    at = _AT.search(message)
    fault = _fault(message[: at.start()] if at else message)
    subject = _subject(at[1] if at else path)
    if fault:
        return f"{subject[0].upper()}{subject[1:]} {fault}."
    return f"`{path}`: {message}" if path else message


def _subject(path: str) -> str:
    steps = [f"`{name}`" if name else f"item {int(i) + 1}" for i, name in _STEP.findall(path)]
    return " of ".join(reversed(steps)) or "the input"


def _fault(message: str) -> str | None:
    if found := re.fullmatch(r"Expected `(str|array|object)` of length ([<>]=) (\d+)", message):
        kind, bound, size = found.groups()
        if (bound, size) == (">=", "1"):
            return "must not be empty"
        return f"must have {_BOUNDS[bound]} {int(size):,} {_UNITS[kind]}"
    if found := re.fullmatch(r"Expected `(?:int|float)` ([<>]=?) (-?\d+)(?:\.0|(\.\d+))?", message):
        return f"must be {_BOUNDS[found[1]]} {int(found[2]):,}{found[3] or ''}"
    if found := re.fullmatch(r"Expected `([^`]+)`, got `(\w+)`", message):
        wanted = [_TYPES.get(each, each) for each in found[1].split(" | ") if each != "null"]
        return f"must be {' or '.join(wanted) or 'null'}, not {_TYPES.get(found[2], found[2])}"
    for start, words in _OTHERS.items():
        if message.startswith(start):
            return words + message.removeprefix(start)
    return None
