"""Finds where a value ends, and tells a literal from a placeholder, a variable or code."""

import re

# Where a secret starts and ends, and its kind, such as PASSWORD.
Secret = tuple[int, int, str]

# Of a longer value only the start is judged, and all of it is masked.
_JUDGED_CHARS = 160
_MOST_CHARS = 4096
_LOOK_BACK = 200

_OPENING = re.compile(
    r"""(?:[bruNE@]|rb|br)?("{3}(?=.{1,999}?"{3})|'{3}(?=.{1,999}?'{3})"""
    r"""|\\{0,3}["'`]|&quot;|[“‘])"""
)
_CLOSING = {"“": "”", "‘": "’"}
# A quote closes a string only where one can end, since people do not always escape theirs.
_STRING_END = r"""(?![^\s,;:.)\]}>/<*|&+\\"'`?!，。；])"""
_RUN = re.compile(r"[^\s，。；、）]*+")
# The next parameter of a connection string or a list, or markup.
_NEXT = re.compile(
    r"(?:[;&,]|\\n)(?:[a-z][a-z_.]{3,30}+(?:[A-Z][a-z]{1,20}+){0,4}|[A-Z_]{4,30}|(?i:uid|db|ssl))="
    r"|;[A-Z][a-z]{2,12}+(?: ?[A-Za-z][a-z]{1,12}+){0,3}=|</[a-z][\w:.-]{1,40}>|<br ?/?>|<private>"
    r"""|,\\?["'][a-z]\w{1,30}\\?["']:|\\n(?!\S)"""
)

_SECRET_WORD = re.compile(
    r"pass(?:w(?:or)?d|phrase)?|pwd?|secrets?|tokens?|keys?|cred(?:ential)?s?"
)
_WORDS_OF_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_WORD = re.compile(
    r"[A-Z]*+|(?:[A-Z]?[a-z]{1,20}+|[A-Z]{2,5}[a-z]{3,20}+|[A-Z]{2,5}s)"
    r"(?:(?:[A-Z]{2,4})?[A-Z][a-z]{2,20}+|Id|By|To|Of|In|Or|Is|At)*+(?:[A-Z]{2,5}+)?"
)
_MARKUP = re.compile(
    r"""^[(\[*"'`“<]{1,3}|(?:\(s?\))?[)\]*"'`”>,.:;!?]{0,4}$|\]\((?:https?:|[\w./#-]++\)).*"""
)
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{7}")
_TECHNICAL = re.compile(
    r"(?<![^\W_])(?:sha|aes|rsa|[hrep]s|md|b(?:ase)?|utf|argon|pbkdf|pkcs|oauth|[vx]|ed|ec|s|u?int"
    r"|bytes|[iuf]|rfc|erc|eip|tls|ipv|https?|neo|log|latin|k)-?\d{1,5}(?:\.\d+)*+"
    r"(?:id|[js])?(?-i:(?![^\W_])|(?=[A-Z][a-z]{3}))"
    r"|^\d{4}-\d\d-\d\d[\dTZ:.+-]*$|^\d[\d.,]{0,9}+(?-i:[a-z]{0,10}|[A-Z]{1,3})(?![^\W_])|\[REDACTED_[A-Z_]+\]",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\[REDACTED_[A-Z_]+\](?![\w/+=.\\-]{12}).*|[*xX.…•#_-]+|https?://.*|<private>.*"
    r"|%[sdrv]|%\(\w+\)s|\$\d|(?:\{\d?\}:?)+|\$?\{\{-?|<%=?|<\|[\w -]+\|>|</?[a-z]+>"
    r"|(?i:true|false|yes|no|on|off|none|null|nil|undefined|n/a|tbd|todo|empty|unset|required"
    r"|optional|hidden|masked|redacted|str|string|text|bool|boolean|int|bytes|any|varchar\(\d+\)"
    r"|pass(?:w(?:or)?d|phrase)?|pwd|secret|token|value|vault|!vault|!secret|!ref|!sub"
    r"|your[ _-]?[a-z _-]*|[a-z_-]+[_-]here)"
)
# Each stands in for a value if what it holds is made of words.
_TEMPLATE = re.compile(
    r"\$?\{\{-? ?([^{}]+?) ?-?(?:\}\}.*)?|[$#]\{([\w.]+)(?:[:?-][^{}]*)?\}.*"
    r"|\$\(([\w -]{3,})(?:[ )].*)?"
    r"|\$(?:env:)?([A-Z_]{3,}\d?|\w+_\w+)|%(\w{3,})%|<([\w .'/-]{3,})>|<([a-z]{3,})"
    r"|\{([\w.]{3,})(?:![rs])?\}"
    r"|\[([\w -]{3,})\]"
    r"|(?:~|\.{1,2}|[A-Z]:)?[/\\](\w{2,}[/\\][\w./\\-]+)|(?:~|\.{1,2})/([\w./-]{3,})"
    r"|(?:op|vault|env|file|arn|ssm):/{0,2}([\w./:#-]+)"
)
_EXPRESSION = re.compile(
    r"[&*$@:]?(?P<head>[A-Za-z_]\w*+(?:(?:\??\.|::|->)\w++)*+)"
    r"(?P<arguments>!?[(\[<][\w.,:=*/()\[\]<>$+-]*+)?[?!]?"
)
_STRING = re.compile(r"""[bfr]?(["'])[^"']*+(?:\1|$)""")
_OBJECTS = frozenset(
    {"self", "this", "args", "config", "settings", "env", "var", "data", "options"}
)
_RANDOM_CHARS = re.compile(r"(?!0x[0-9A-Fa-f]{40}$)[\w+/=.~:|%-]++")
_RANDOM_PART = re.compile(r"[A-Za-z0-9]{8}|\d\D*+\d\D*+\d")


class Value:
    """A span of text that may be a secret. `after` is what follows it on its line."""

    def __init__(self, source: str, start: int, end: int, *, is_quoted: bool = False) -> None:
        self.start, self.end, self.is_quoted = start, end, is_quoted
        self.text = source[start : min(end, start + _JUDGED_CHARS)]
        self.after = source[end : end + 80].partition("\n")[0].rstrip()

    @property
    def is_literal(self) -> bool:
        """False for a placeholder, a variable, a path, a call and the like."""
        if len(self.text) < 3 or _PLACEHOLDER.fullmatch(self.text):
            return False
        if template := _TEMPLATE.fullmatch(self.text):
            inner = template[template.lastindex or 0]
            if all(is_words(part) for part in re.split(r"""[\s|()"'\\\[\],#]""", inner)):
                return False
        if self.is_quoted:
            is_about_one = " " in self.text or self.text.isupper() or self.text[0] == "$"
            return not (is_about_one and self.names_a_secret)
        return not self._is_code()

    @property
    def names_a_secret(self) -> bool:
        """True for `new_password` and "Enter your password"."""
        is_named = any(_SECRET_WORD.fullmatch(word) for word in words_of(self.text))
        return is_named and all(is_words(word.lstrip("$&@")) for word in self.text.split())

    @property
    def looks_unusual(self) -> bool:
        """Whether it could hardly be the next word of a sentence."""
        is_one = len(self.text) >= 6 and " " not in self.text
        return is_one and any(map(str.isalnum, self.text)) and not is_words(self.text)

    def looks_random(self, chars: int) -> bool:
        """Whether it is a random string of at least that length, and not a name with a number."""
        text = self.text
        if len(text) < chars or not (_RANDOM_CHARS.fullmatch(text) and _RANDOM_PART.search(text)):
            return False
        words = [word for word in re.findall(r"[A-Z]?[a-z]{3,}", text) if re.search("[g-z]", word)]
        in_words = sum(len(word) + 1 for word in words if is_words(word))
        return in_words < 0.75 * len(text) and self.looks_unusual

    def _is_code(self) -> bool:
        code = _EXPRESSION.fullmatch(_STRING.sub("", self.text))
        if code is None or not all(map(is_words, re.findall(r"[A-Za-z_]\w*", code[0]))):
            return False
        if not (arguments := code["arguments"]):
            owner, *members = re.split(r"\.|::|->", code["head"])
            is_member = bool(members) and (owner in _OBJECTS or "_" in code["head"])
            is_variable = bool(members) or self.text[0] in "$&@"
            return is_member or (is_variable and self.names_a_secret)
        is_closed = all(arguments.count(a) == arguments.count(b) for a, b in ("()", "[]", "<>"))
        is_closed = is_closed and re.search(r"[)\]>](?:\.\w+)*$", arguments) is not None
        goes_on = re.search(r"[)\]]", self.after) or not self.after.strip(",")
        is_cut = arguments[-1] in "([" or self.after.startswith(",") or self.text != code[0]
        # `argv[1]` is code, and `Summer(2024)` is a password.
        is_year = re.match(r"[A-Za-z]+.\d{4}|[A-Z][a-z]+.\d", self.text)
        return bool(is_closed or (is_cut and goes_on)) and len(code["head"]) > 2 and not is_year


def value_at(text: str, start: int, *, ends_at: str = "") -> Value:
    """Read a quoted value up to its closing quote, and any other up to a space or `ends_at`."""
    line = text[max(0, start - _LOOK_BACK) : start].rpartition("\n")[2]
    open_quotes = [quote for quote in "\"'`" if _is_open(line, quote)]
    if text[start : start + 1] in open_quotes and text[start + 1 : start + 2] in " \n),+%;]}":
        return Value(text, start, start)  # As in `input("Password: ")`.
    if quoted := _quoted_at(text, start):
        return quoted

    end = _run_end(text, start, start + _JUDGED_CHARS)
    following = _NEXT.search(text, start, end + 30)
    run = text[start : min(end, following.start()) if following else end]
    for quote in open_quotes:
        run = re.split(rf"\\?{quote}(?!\w)", run)[0]
    run = run.partition(ends_at)[0] if ends_at else run
    if len(run) == _JUDGED_CHARS:
        return Value(text, start, _run_end(text, start, start + _MOST_CHARS))
    return Value(text, start, start + len(_without_punctuation(run)))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS_OF_NAME.findall(name)]


def is_words(text: str) -> bool:
    """Whether it reads as words or a name made of them, such as `SHA-256` or `(short-lived)`."""
    text = _MARKUP.sub("", text)
    plain = re.sub(r"[^\x00-\x7f]", "a", _TECHNICAL.sub("", text))
    if not text.isascii() and plain.isalpha():  # Other scripts have other rules, or no spaces.
        return True
    return all(map(_is_word, re.split(r"[-_./']", plain)))


def _is_word(part: str) -> bool:
    """Random letters may parse as `camelCase` too, but have more capitals and fewer vowels."""
    humps = re.findall(r"[A-Z]+", part)
    is_jumbled = len(humps) > 1 and sum(map(len, humps)) > 0.3 * len(part) + 1
    return bool(_WORD.fullmatch(part)) and not is_jumbled and not _UNPRONOUNCEABLE.search(part)


def _quoted_at(text: str, start: int) -> Value | None:
    """Only some syntaxes escape a quote by a backslash, so try both and take the longer value."""
    if not (opening := _OPENING.match(text, start)):
        return None
    quote = re.escape(_CLOSING.get(opening[1], opening[1]))
    readings = (
        re.compile(
            rf"(?:{quote * 2}|{escape}(?!{quote}{_STRING_END}).){{0,{_MOST_CHARS}}}+(?={quote})"
        )
        for escape in (r"\\.|" * (len(opening[1]) == 1), "")
    )
    ends = [found.end() for each in readings if (found := each.match(text, opening.end()))]
    return Value(text, opening.end(), max(ends), is_quoted=True) if ends else None


def _run_end(text: str, start: int, limit: int) -> int:
    run = _RUN.match(text, start, limit)
    return run.end() if run else start


def _is_open(line: str, quote: str) -> bool:
    """Go by the last such quote: counting them would trip over apostrophes."""
    before, found, after = line.rpartition(quote)
    starts_string = re.search(r"(?:^|[\s(\[{=,:]|\s`)[bfr]?\\?$", before[-3:].rjust(3))
    return bool(found and starts_string and not after.startswith((" ", ",", ";")))


def _without_punctuation(run: str) -> str:
    """Strip a full stop or closing brackets that belong to the sentence or code around a value."""
    for _ in range(3):
        opening = {")": "(", "]": "[", "}": "{"}.get(run[-1:])
        is_stray = opening and run.count(opening) < run.count(run[-1])
        if is_stray or (run.endswith((".", ",", ";", ":")) and run.strip(".")):
            run = run[:-1]
    return run
