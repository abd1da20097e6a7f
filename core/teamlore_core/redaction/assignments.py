"""Finds secrets by the key that they are given to, in any syntax.

The key says what kind of secret the value would be. The separator says where the value is, and how
sure that is: `password=tulip` is a secret, while "password is tulip" may be a sentence.
"""

import re
import string
from collections.abc import Iterator
from itertools import islice

from teamlore_core.redaction.keys import ANY, LONG_RANDOM, SHORT_RANDOM, UNUSUAL, meaning_of
from teamlore_core.redaction.values import Secret, Value, is_words, value_at, words_of

_NAME_CHARS = string.ascii_letters + string.digits + "_.-"
_REST_OF_NAME = re.compile(r"[A-Za-z0-9_]{0,60}+(?:[.-]\w{1,30}+){0,4}+")
_LOOK_BACK = 300
_CELLS_OF_A_ROW = 4

_CLOSE = r"""(?:\\{0,3}["'`]|&quot;)?"""
# Within one item of a list, across lines and the signs of a diff.
_GAP = r"(?: #[^\n]{0,80}+|[ \t,]|\r?\n(?:\+|-(?=  ))?){1,80}+"
_VALUE_KEY = r"(?:(?:parameter|default|string)_?)?value|default"
# The name of the group that matches is the syntax.
_SEPARATOR = re.compile(
    # name: PASSWORD, then value: …
    rf"""(?P<pair>{_CLOSE}(?: \{{)?(?:{_GAP}["']?\w{{1,20}}["']? {{0,20}}[:=] ?"""
    rf"""(?:"[^"\n]{{0,120}}"|[\w.-]{{1,40}})){{0,3}}?{_GAP}"""
    rf"""(?:{_CLOSE}(?:{_VALUE_KEY}){_CLOSE} {{0,20}}[:=] {{0,20}}"""
    r"""|--(?:value|body|secret-string)[ =]))"""
    # <password>…, and <entry key="password">… with or without an element for the value
    rf"""|(?P<element>["']?(?: [\w:-]{{1,40}}="[^"\n]{{0,80}}"){{0,3}}>\s{{0,80}}+(?:<value>)?"""
    r"|</(?:name|key|param-name)>\s{0,80}+<(?:value|string|param-value)>)"
    r"|(?P<block>: {1,3}[|>][+-]?\r?\n[+-]?[ \t]{1,80}+)"
    rf"|(?P<wrapped>{_CLOSE} ?(?::|=(?: \\)?) ?\r?\n[ \t]{{1,80}}+"
    r"(?=\S{1,300}+(?<!:)\r?(?:\n|$)))"
    rf"|(?P<fallback>{_CLOSE}[\])]? (?:\|\||\?\?|\?:|or|[=!]==?) (?=[\"']))"
    rf"|(?P<assigned>{_CLOSE}(?:\]|\*{{1,2}})?(?: \([\w ,.-]{{1,40}}\))?"
    r"(?:(?:\??: ?| )&?(?:str|string|SecretStr|Final|Optional\[str\]|str \| None)(?= ?=)|\[\d*\])?"
    r"[ \t]{0,40}+(?:=>|[:?]=|=(?!= )|<-|->(?= )|→|：|(?<! ):(?!:)|:(?= ))"
    r"(?:\*{1,2}(?= ))?[ \t]{0,40}+(?:(?<=: )(?:!!str|&[a-z_-]{1,40}) )?"
    r"(?:(?:new )?(?:Secret\w{0,9}|Some|String(?:::from)?)\((?=[\"']))?)"
    r"""|(?P<argument>["'], {0,3}(?=["']))|(?P<call>\( ?(?=["']))"""
    r"|(?P<cell>[`*]{0,2}(?:\|| {1,80}+\|(?!\S)))"
    r"|(?P<prose>[`*]{0,2}(?: (?:for|of|to|on|in)(?: [\w.@`'\[\]-]{1,40}){1,5}?)?"
    r"(?:(?: (?:is|was|has been))?(?: (?:set|changed|reset))? to"
    r"| (?:is|was)(?: now| still)?:?|:| [-–—]) )"
    r"|(?P<spaced>[ \t]{1,40}+)",
    re.IGNORECASE,
)
_ELEMENT_TEXT = re.compile(
    r"(?:<!\[CDATA\[(?P<data>[^\n]{1,1024}?)\]\]>|(?!<[\w:.-]+[ />]|</)(?P<text>[^\n]{1,1024}?))"
    r"\s{0,80}+</(?P<tag>[\w:.-]{1,60})>"
)
_VALUE_FIRST = re.compile(
    rf"""\bvalue["']? ?[:=] ?(?=\S[^\n]{{0,200}}?{_GAP}["']?(?:name|key)["']? ?[:=] ?["']?$)""",
    re.IGNORECASE,
)
_NAMES_IT = re.compile(
    r"""(?:name|key|type|id|variable)\\*["']? {0,20}[:= ] ?\\*["']?[\w/]*$""", re.IGNORECASE
)
_SETS_IT = re.compile(r"""(?:define|\bput|\bset|env|\.add)\w*\( ?["']$""", re.IGNORECASE)
_DIRECTIVE = re.compile(
    r"(?:^|\s)(?:ENV|ARG|#define|setenv|setx|set(?: -\w+)?|machine .* login \S+) $"
)
_STATEMENT = re.compile(r"(?:[,=] |\b(?:self|this)\.)\w+$")
_TYPE = re.compile(r"Str|Type|Field|Bytes|Key|Token|_")
_KEYWORDS = ("await", "new", "not", "lambda")
_MORE_PROSE = re.compile(r"[,;]? [A-Za-z(]+(?![\w-]*=)")
_PHRASE = re.compile(r"(?: (?!(?:if|or|and|not|is|in|for)\b)[^\s#;=(]++){1,12}")
_TABLE_RULE = re.compile(r"[^\n]{0,1000}+\n[ |:]*+-[ |:-]*+\r?\n")
_TABLE_ROW = re.compile(r"[^\n|]*+\|[^\n]*+\n?")
_CELL = re.compile(r"(?:\\\||[^|\n])*+")


def assigned_secrets(text: str, hints: Iterator[re.Match[str]]) -> Iterator[Secret]:
    """`hints` are the places where a word such as "pass" or "token" may be part of a key."""
    done = 0
    for hint in hints:
        if hint.start() < done:
            continue
        key = _Key(text, hint)
        done = key.end
        if key.kind:
            for value in key.secrets():
                yield value.start, value.end, key.kind
                if text.find("\n", key.end, value.start) < 0:  # A table's heading has more keys.
                    done = max(done, value.end)


class _Key:
    """A possible key. `_before` is its line up to it, and `_above` includes earlier lines too."""

    def __init__(self, text: str, hint: re.Match[str]) -> None:
        rest = _REST_OF_NAME.match(text, hint.end())
        self._text, self.end = text, rest.end() if rest else hint.end()
        self._above = text[max(0, hint.start() - _LOOK_BACK) : hint.start()]
        lead = self._above[-60:]
        stem = lead[len(lead.rstrip(_NAME_CHARS)) :]
        self._above = self._above.removesuffix(stem)
        self._before = self._above.rpartition("\n")[2]
        self._name = stem + text[hint.start() : self.end]
        # In prose, the word before belongs to it: "API key", "page token".
        word = re.search(r"[A-Za-z]+ $", self._before[-20:]) if self._name.isalpha() else None
        is_phrase = word and self._name.lower() in ("key", "token") and not self._name.isupper()
        meaning = meaning_of(word[0] + self._name if word and is_phrase else self._name)
        self.kind, self._needs = meaning or ("", ANY)
        self._is_password = self.kind == "PASSWORD"

    def secrets(self) -> Iterator[Value]:
        for value, needs in self._values():
            if self._is_enough(value, max(needs, self._needs)) and value.is_literal:
                yield value

    def _values(self) -> Iterator[tuple[Value, int]]:
        """Yield each value given to the key, and how it must look to be a secret in that syntax."""
        separator = _SEPARATOR.match(self._text, self.end)
        syntax = separator and separator.lastgroup
        if syntax != "pair" and (first := self._value_before()):
            yield first, ANY
        if separator is None:
            return
        if syntax == "element":
            yield from self._element_text(separator)
        elif syntax == "cell":
            yield from self._cells(separator.end())
        elif (value := self._value_after(separator)).is_quoted or syntax != "assigned":
            yield value, self._needed(syntax or "", value)
        elif self._is_word_literal(value, separator[0]):
            yield self._with_rest_of_phrase(value, separator[0]), ANY
        else:
            yield value, UNUSUAL if is_words(value.text) else ANY

    def _value_after(self, separator: re.Match[str]) -> Value:
        text, start = self._text, separator.end()
        if self._before.endswith("${") and separator[0] == ":":  # A default: ${PASSWORD:-…}
            return value_at(text, start + text.startswith("-", start), ends_at="}")
        return value_at(text, start, ends_at="&" if self._before.endswith(("?", "&")) else "")

    def _is_word_literal(self, value: Value, operator: str) -> bool:
        """Without quotes, a word may also be a variable, a type or the rest of a sentence."""
        word = value.text
        if not is_words(word):
            return False
        if operator == "=" and self._name.isupper():  # An environment has no variables or types.
            return not (value.names_a_secret and word.isupper())
        is_name = len(words_of(word)) > 1
        if "=" in operator:
            is_code = " " in operator and _STATEMENT.search(self._before + self._name)
            is_empty = operator == "= "
            if is_code or is_empty or value.names_a_secret or word in _KEYWORDS:
                return False
            return self._is_password or (len(word) >= 10 and not is_name)
        if not value.after or value.after.startswith(" #"):
            is_type = value.names_a_secret and _TYPE.search(word)
            return not is_type and (self._is_password or word.islower())
        is_variable = is_name and "-" not in word
        return self._is_password and not (is_variable or _MORE_PROSE.match(value.after))

    def _with_rest_of_phrase(self, value: Value, operator: str) -> Value:
        """In an INI file, a value runs to the end of its line."""
        if operator.endswith("= ") and not self._before.strip() and _PHRASE.fullmatch(value.after):
            return Value(self._text, value.start, value.end + len(value.after))
        return value

    def _needed(self, syntax: str, value: Value) -> int:
        """Return how the value must look, in a syntax that harmless text has too."""
        is_password = self._is_password and self._needs == ANY
        in_doubt = UNUSUAL if self._is_password or self._needs == ANY else LONG_RANDOM
        if syntax == "pair":
            is_sure = bool(_NAMES_IT.search(self._before))
        elif syntax == "argument":
            is_sure = bool(_SETS_IT.search(self._before))
        elif syntax == "call":
            is_sure = bool(re.search(r"(?:^|\.)(?:set|with)|\.password$", self._name))
        elif syntax == "prose":
            is_pin = value.text.isdigit() and len(value.text) > 3
            is_sure = is_password and (is_pin or (value.is_quoted and not value.names_a_secret))
            in_doubt = UNUSUAL if is_password else LONG_RANDOM
        elif syntax == "spaced":
            is_sure = self._is_setting(value)
            is_flag = self._name.startswith("-")
            in_doubt = UNUSUAL if is_password or (is_flag and self._needs == ANY) else LONG_RANDOM
        else:
            is_sure = syntax not in ("fallback", "wrapped")
        return ANY if is_sure else in_doubt

    def _is_setting(self, value: Value) -> bool:
        """Whether a key and a value with only a space between are not words of a sentence."""
        if self._name.startswith("-"):
            is_prose = not value.is_quoted and _MORE_PROSE.match(value.after)
            return not (value.text.startswith("-") or is_prose or value.text.isupper())
        if _DIRECTIVE.search(self._before):
            return True
        if value.is_quoted:  # SQL, or a configuration file
            return self._name == "PASSWORD" or (not self._before.strip() and value.after[1:] in ";")
        return self._name in ("requirepass", "masterauth") and not value.after

    def _is_enough(self, value: Value, needs: int) -> bool:
        if not self._is_password:
            is_short = len(value.text) < (16 if value.text.isdigit() else 8)
            # As in `EXPIRED_TOKEN = "expired_token"`.
            if is_short or {*words_of(value.text)} <= {*words_of(self._name)}:
                return False
        if needs == LONG_RANDOM and self._needs == LONG_RANDOM and not self._name.isupper():
            # Where even the key is in doubt, a hash or a UUID is taken for an id.
            is_id = re.fullmatch(r"(?:0x)?[0-9a-fA-F-]+", value.text)
            return not is_id and value.looks_random(20)
        if needs >= SHORT_RANDOM:
            return value.looks_random(8 if needs == SHORT_RANDOM else 16)
        return needs == ANY or value.looks_unusual

    def _value_before(self) -> Value | None:
        first = _NAMES_IT.search(self._before[-30:]) and _VALUE_FIRST.search(self._above)
        if not first:
            return None
        start = self.end - len(self._name) - len(self._above) + first.end()
        return value_at(self._text, start)

    def _element_text(self, separator: re.Match[str]) -> Iterator[tuple[Value, int]]:
        opened = self._before + self._name + separator[0]
        inner = "<" in opened and _ELEMENT_TEXT.match(self._text, separator.end())
        if inner and f"<{inner['tag']}" in opened and not self._before.endswith("</"):
            span = inner.span("data" if inner["data"] else "text")
            yield Value(self._text, *span, is_quoted=True), ANY

    def _cells(self, start: int) -> Iterator[tuple[Value, int]]:
        """Yield the cells under a Markdown table's heading, or those after a row's first."""
        text = self._text
        if not (rule := _TABLE_RULE.match(text, start)):
            if "|" in self._before:
                row_cells = islice(_cells_in(text, start, start + 1000), _CELLS_OF_A_ROW)
                cells = [each for each in row_cells if each.text]
                yield from (self._in_cell(each, is_only=len(cells) == 1) for each in cells)
            return
        column, at = self._before.count("|"), rule.end()
        while row := _TABLE_ROW.match(text, at):
            for cell in islice(_cells_in(text, at, row.end()), column, column + 1):
                yield self._in_cell(cell, is_only=True)
            at = row.end()

    def _in_cell(self, cell: Value, *, is_only: bool) -> tuple[Value, int]:
        if not self._is_password:
            return cell, LONG_RANDOM
        is_sure = is_only and " " not in cell.text and not cell.names_a_secret
        return cell, ANY if is_sure else UNUSUAL


def _cells_in(text: str, start: int, end: int) -> Iterator[Value]:
    while start <= end and (cell := _CELL.match(text, start, end)):
        inner = cell[0].strip()
        inner = inner[1:-1] if len(inner) > 2 and inner[0] == inner[-1] == "`" else inner
        first = start + cell[0].index(inner)
        yield Value(text, first, first + len(inner))
        if not text.startswith("|", cell.end()):
            return
        start = cell.end() + 1
