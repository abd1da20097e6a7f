"""Finds credentials by their shape, or by the name they are given."""

import re

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----"
    # A key that was cut off ends with its last line of base64.
    r"|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,}+)*+)"
)
# In logs and URLs, what ends in a letter may still end a word: `\n`, `%3D`, a colour code.
_AFTER_AN_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\[m)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)"
_API_KEY = re.compile(
    rf"(?:(?<![A-Za-z0-9_-])|{_AFTER_AN_ESCAPE})(?:"
    r"sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}+"
    r"|[sr]k_(?:live|test)_\w{10,}+|whsec_\w{20,}+"
    r"|(?:AKIA|ASIA)[0-9A-Z]{16}\b"
    r"|AIza[\w-]{30,}+|GOCSPX-[\w-]{20,}+"
    r"|SG\.[\w-]{16,64}+\.[\w-]{16,}+"
    r"|(?:gsk_|xai-|pplx-|lin_api_|dop_v1_|shpat_|r8_)[A-Za-z0-9]{30,}+"
    r")",
    re.ASCII,
)
_TOKEN = re.compile(
    r"ghp_[A-Za-z0-9]{30,}+"  # No word ends so, and it needs no edge.
    rf"|(?:(?<![A-Za-z0-9])|{_AFTER_AN_ESCAPE})(?:"
    r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|gl(?:pat|rt|dt)-[\w-]{20,}+"
    r"|(?:xox[abeprs]|xapp)-[\w-]{10,}+|(?:npm|hf)_[A-Za-z0-9]{30,}+|pypi-AgE[\w-]{30,}+"
    r"|(?:hvs|ya29)\.[\w-]{20,}+|dckr_pat_[\w-]{20,}+|tlore_[\w-]{30,}+"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
    r")|(?<=hooks\.slack\.com/services/)[\w/]{20,}+|(?<=/api/webhooks/)\d{10,25}/[\w-]{20,}+"
    r"|(?<=[?&]sig=)[\w%+/=]{20,}+|(?<=Signature=)[\w%+/=~-]{20,}+",
    re.ASCII,
)
_URL_PASSWORD = re.compile(
    r"(?P<lead>://[^\s:/@\[]{0,200}+:)(?!\d{1,5}[/?#])"
    r"(?P<value>[^\s/]{1,300}|[^\s@]{1,300}+)(?=@[\w\[$<{])"
)
_URL_TOKEN = re.compile(r"(?<=://)(?=[\w-]{0,200}\d)[\w-]{16,200}+(?=@)")
_AUTHORIZATION = re.compile(
    r"(?P<lead>\b(?:authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?"
    r"(?:basic|bearer|token)|bearer) {1,3})"
    r"(?P<value>[\w+/~-]++(?:\.[\w+/~-]++)*+=*+)",
    re.IGNORECASE | re.ASCII,
)
_COMMAND_PASSWORD = re.compile(
    r"(?P<lead>\bcurl\b[^\n]{0,200}?\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:"
    r"|\b(?:mysql|mysqldump|mariadb)\b[^\n]{0,200}?\s-p[\"']?"
    r"|\b(?:sshpass|docker login)\b[^\n]{0,100}?\s-p [\"']?"
    r"|\b(?:PASSWORD|IDENTIFIED BY) ')(?P<value>[^\s\"']++)"
)
_NAMED = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=[_.-])pass|token"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[ _-]?key(?:_base)?"
    r"|secret)"
    r"(?:(?P<assigned>[\"'`*]{0,2}[ \t]{0,20}(?:=>|:=|=(?!=)|:(?!:))\*{0,2}[ \t]{0,20})"
    r"|(?P<told>(?: (?:for|of|to|on)(?: [\w.-]{1,40}){1,4}?)? (?:is|was)(?: now)?:? )"
    r"|[ ])"
    r"(?=(?P<quote>[\"'`])(?P<quoted>[^\n]{1,300}?)(?P=quote)|[\"'`]?(?P<bare>[^\s\"'`]))",
    re.IGNORECASE,
)
# A value ends before the next parameter of a URL or a connection string.
_BARE_VALUE = re.compile(r"(?:[^\s\"'`&;]++|[&;](?!\w++=))*+")
_VALUE_CHARS = 4096
_PLACEHOLDER = re.compile(
    r"\[REDACTED_|\$[{(]|\$[A-Z_]+$|\{\{|[<{][\w .-]*[>}]$|%\w+%$|%s$|[*x.…]+$"
    r"|~?\.{0,2}/[a-z_./-]+$"
    r"|[A-Z]+(?:_[A-Z]+)+$|[A-Za-z_][A-Za-z_.]*[(\[]|[a-z_]+(?:\.[A-Za-z_]+)+$|https?://"
    r"|(?i:true|false|yes|no|none|null|nil|str|string|bool|int|bytes|required|optional|secret"
    r"|password|token)$"
)
_TECHNICAL_WORD = re.compile(
    r"(?:sha|aes|rsa|[hre]s|md|base|utf|argon|pbkdf|oauth|v|ed|x)-?\d[\d.]*(?:id)?(?:-[a-z]+)*$"
    r"|\d[\d.-]*-?(?:[a-z]{1,10})?$",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[^\W\d_][a-z]*(?:[-'/][a-z]+)*$")
_MORE_PROSE = re.compile(r"[,;]? [A-Za-z(]+(?![\w-]*=)")


def redact_credentials(text: str) -> str:
    """Mask keys, tokens and passwords only, as is right for paths, refs and other keys."""
    text = _PRIVATE_KEY.sub("[REDACTED_PRIVATE_KEY]", text)
    text = _API_KEY.sub("[REDACTED_API_KEY]", text)
    text = _TOKEN.sub("[REDACTED_TOKEN]", text)
    text = _URL_PASSWORD.sub(_mask_password, text)
    text = _URL_TOKEN.sub("[REDACTED_TOKEN]", text)
    text = _AUTHORIZATION.sub(_mask_authorization, text)
    text = _COMMAND_PASSWORD.sub(_mask_password, text)
    return _mask_named_values(text)


def _mask_password(match: re.Match[str]) -> str:
    return match[0] if _PLACEHOLDER.match(match["value"]) else match["lead"] + "[REDACTED_PASSWORD]"


def _mask_authorization(match: re.Match[str]) -> str:
    value = match["value"]
    in_header = not match["lead"].lower().startswith("bearer")
    if _PLACEHOLDER.match(value) or len(value) < 8 or not (in_header or _looks_random(value)):
        return match[0]
    return match["lead"] + "[REDACTED_TOKEN]"


def _mask_named_values(text: str) -> str:
    parts: list[str] = []
    done = 0
    for match in _NAMED.finditer(text):
        start = match.start("quoted" if match["quoted"] else "bare")
        if start < done:
            continue
        value = match["quoted"] or _bare_value(text, start)
        if _is_secret(match, value, start + len(value)):
            parts += [text[done:start], _mask_for(match["name"])]
            done = start + len(value)
    return "".join([*parts, text[done:]])


def _bare_value(text: str, start: int) -> str:
    found = _BARE_VALUE.match(text, start, start + _VALUE_CHARS)
    value = found[0].rstrip(".,;:)") if found else ""
    return value if "{" in value else value.rstrip("}")


def _is_secret(match: re.Match[str], value: str, end: int) -> bool:
    if len(value) < 3 or _PLACEHOLDER.match(value):
        return False
    is_password = match["name"].lower().startswith(("pass", "pwd"))
    if not is_password and (len(value) < 8 or value.isdigit()):
        return False
    if _follows_flag(match) and not (match["assigned"] or match["told"]):
        return not value.startswith("-") and (_looks_random(value) or not _in_prose(match, end))
    if match["assigned"]:
        if match["quoted"] or "=" in match["assigned"]:
            return True
        # After a colon, a plain word is a value only where no sentence goes on.
        return not _PLAIN_WORD.match(value) or (is_password and not _in_prose(match, end))
    if match["told"] and is_password:
        return bool(match["quoted"]) or _looks_random(value) or (value.isdigit() and len(value) > 3)
    return _looks_random(value) and len(value) >= (6 if is_password else 16)


def _follows_flag(match: re.Match[str]) -> bool:
    word_so_far = match.string[max(0, match.start() - 30) : match.start()].rpartition(" ")[2]
    return word_so_far.startswith("--")


def _in_prose(match: re.Match[str], end: int) -> bool:
    return not match["quoted"] and _MORE_PROSE.match(match.string, end, end + 80) is not None


def _looks_random(value: str) -> bool:
    if _TECHNICAL_WORD.match(value) or " " in value:
        return False
    has_letters = any(char.isalpha() for char in value)
    has_more = re.search(r"\d|[!@#$%^&*+=].|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value) is not None
    return has_letters and has_more


def _mask_for(name: str) -> str:
    name = name.lower()
    if name.startswith(("pass", "pwd")):
        return "[REDACTED_PASSWORD]"
    if "key" in name:
        return "[REDACTED_API_KEY]"
    return "[REDACTED_TOKEN]" if name == "token" else "[REDACTED_SECRET]"
