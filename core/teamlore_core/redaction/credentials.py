"""Masks credentials: by their shape, by the key that they are given to, or by their place."""

import re

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----"
    # A key that was cut off ends with its last line of base64.
    r"|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,}+)*+)"
)
# In logs and URLs, an escape is a word boundary too: `\n`, `%3D` or a colour code.
_AFTER_AN_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\[m)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)"
_API_KEY = re.compile(
    rf"(?:(?<![A-Za-z0-9_-])|{_AFTER_AN_ESCAPE})(?:"
    r"sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}+"
    r"|[sr]k_(?:live|test|prod)_\w{10,}+|whsec_\w{20,}+"
    r"|(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b|AGE-SECRET-KEY-1[0-9A-Z]{50,}+"
    r"|AIza[\w-]{30,}+|GOCSPX-[\w-]{20,}+"
    r"|SK[0-9a-f]{32}\b|[\w~.]{3}\dQ~[\w~.-]{31,34}"
    r"|SG\.[\w-]{16,64}+\.[\w-]{16,}+"
    r"|(?:gsk_|xai-|pplx-|lin_api_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|r8_|AKCp|dapi|ntn_|pul-"
    r"|rubygems_|sgp_|pnu_|dp\.(?:pt|st)\.)[A-Za-z0-9]{30,}+"
    r"|(?:PMAK-|xkeysib-|HRKU-|sq0(?:atp|csp)-|pscale_(?:tkn|pw|oauth)_|glsa_)[\w=.-]{22,}(?<!\.)"
    r")",
    re.ASCII,
)
_TOKEN = re.compile(
    r"ghp_[A-Za-z0-9]{30,}+"  # No word ends in `ghp`, so it needs no boundary.
    rf"|(?:(?<![A-Za-z0-9])|{_AFTER_AN_ESCAPE})(?:"
    r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|gl(?:pat|rt|dt|ptt|cbt|ft|oas|soat|imt|agent)-[\w-]{20,}+"
    r"|(?:xox[abeoprs]|xapp)-[\w-]{10,}+|(?:npm|hf)_[A-Za-z0-9]{30,}+|pypi-AgE[\w-]{30,}+"
    r"|(?:hv[sb]|ya29)\.[\w-]{20,}+|dckr_pat_[\w-]{20,}+|tlore_[\w-]{30,}+"
    r"|(?:sntry[su]_|ABSK|eyJrIjoi|glc_|fm2_|ops_eyJ|ATATT3)[\w+/=-]{40,}+|sha256~[\w-]{43}"
    # Most vendors put their name before a long random part.
    r"|(?!pk_)[A-Za-z]{2,12}+(?<!ghp)(?:_[a-z0-9]{1,10}+){0,2}_"
    r"(?=[A-Za-z0-9]{0,40}\d[A-Za-z]{1,20}\d)(?=[a-z0-9]{0,40}[A-Z])(?=[A-Z0-9]{0,40}[a-z])"
    r"[A-Za-z0-9]{32,}+"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
    r")|(?<=hooks\.slack\.com/services/)[\w/]{20,}+|(?<=/api/webhooks/)\d{10,25}/[\w-]{20,}+"
    r"|(?<=[?&]sig=)[\w%+/=]{20,}+|(?<=Signature=)[\w%+/=~-]{20,}+",
    re.ASCII,
)
_URL_TOKEN = re.compile(r"(?<=://)(?=[\w-]{0,200}\d)[\w-]{16,200}+(?=@)")
_AUTHORIZATION = re.compile(
    r"(?P<lead>\b(?:authorization[\"']?\s{0,3}[:=,]\s{0,3}[\"']?"
    r"(?:basic|bearer|token|apikey|digest|bot)"
    r"|bearer(?= [\w+/~.-]{0,200}?(?:\d|(?-i:[a-z][A-Z]{2})))) {1,3})"
    r"(?!(?-i:[A-Z_]++)(?![\w+/~-])|your|x{8})(?=[\w+/~.=-]{8})[\w+/~-]++(?:\.[\w+/~-]++)*+=*+",
    re.IGNORECASE | re.ASCII,
)
_MOST_PASSES = 4
_KEY_HINT = re.compile(
    r"pass|pw|psk|secret|token|key|auth|cred|senha|пароль|密码|パスワード", re.IGNORECASE
)
# A cheap test for whether any of the patterns in `logins` could match.
_LOGIN_HINT = re.compile(
    r"""@| --?\w|["'],| [\w="']{1,80}/|ctl |String |chpasswd"""
    r"""|net user|db2 |(?i:identified|cred|login)"""
)
# These are for diffs, and are not compiled here, where every hook would pay for it.
_KEY_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY"
_KEY_DATA = r"[A-Za-z0-9+/=]{32,}|^\s*+[A-Za-z0-9+/]++=*+$"
_REMOVED_WORD = r"(?m)(?<=^-)\w[\w.-]{15,}"


def redact_credentials(text: str) -> str:
    """Mask keys, tokens and passwords only, as is right for paths, refs and other keys."""
    # A mask can change where a value beside it ends. Client and server must reach the same text.
    for _ in range(_MOST_PASSES):
        text, before = _masked_once(text), text
        if text == before:
            break
    return text


def redact_diff(hunks: str) -> str:
    """Mask what the rules for prose would get wrong in a diff.

    They would miss a token right after a `-`, and fold a private key's lines into one.
    """
    hunks = re.sub(_REMOVED_WORD, lambda word: redact_credentials(word[0]), hunks)
    if not re.search(_KEY_START, hunks):
        return hunks
    lines, in_key = [], False
    for line in hunks.split("\n"):
        sign, text = line[:1], line[1:]
        if in_key:
            text = re.sub(_KEY_DATA, "[REDACTED_PRIVATE_KEY]", text)
        if re.search(_KEY_START, line):
            text = re.sub(_KEY_START, "[REDACTED_PRIVATE_KEY]", redact_credentials(text))
            in_key = True
        # A key that is replaced has two bodies, and may have two ends.
        in_key = in_key and not ("-----END " in line and sign != "-")
        lines.append(sign + text)
    return "\n".join(lines)


def _masked_once(text: str) -> str:
    text = _PRIVATE_KEY.sub("[REDACTED_PRIVATE_KEY]", text)
    text = _API_KEY.sub("[REDACTED_API_KEY]", text)
    text = _TOKEN.sub("[REDACTED_TOKEN]", text)
    text = _URL_TOKEN.sub("[REDACTED_TOKEN]", text)
    text = _AUTHORIZATION.sub(r"\g<lead>[REDACTED_TOKEN]", text)
    # Hooks redact every prompt, so patterns are compiled only for a text that may need them.
    found: list[tuple[int, int, str]] = []
    if _LOGIN_HINT.search(text):
        from teamlore_core.redaction.logins import positional_passwords

        found += positional_passwords(text)
    if _KEY_HINT.search(text):
        from teamlore_core.redaction.assignments import assigned_secrets

        found += assigned_secrets(text, _KEY_HINT.finditer(text))
    return _masked(text, found)


def _masked(text: str, found: list[tuple[int, int, str]]) -> str:
    parts, done = [], 0
    for start, end, kind in sorted(found):
        if start >= done:
            parts += [text[done:start], f"[REDACTED_{kind}]"]
        done = max(done, end)
    return "".join([*parts, text[done:]])
