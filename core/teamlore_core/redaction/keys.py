"""What a key such as `DB_PASSWORD`, `pageToken` or `api-key-file` says of its value."""

import re
from functools import lru_cache

from teamlore_core.redaction.values import words_of

# How a value must look to count as a secret. The less sure the key, the more is asked of the value:
# nothing, that it is no ordinary word, or that it is random and of at least 8 or 16 characters.
ANY, UNUSUAL, SHORT_RANDOM, LONG_RANDOM = range(4)

_SUBJECT = re.compile(
    r"(?P<prefix>.*?)(?:"
    r"(?P<PASSWORD>pass(?:w(?:or)?d|wort|phrase|code)|пароль|.*密码|パスワード|senha)"
    r"|(?P<short>pass|pwd?|psk)|(?P<SECRET>secret)|(?P<TOKEN>token)|(?P<API_KEY>key)"
    r"|(?P<login>auth|cred(?:ential)?))(?P<plural>s?)"
)
_OF_A_LOGIN = re.compile(
    r"db|database|user|admin|root|bind|require|master|store|key|ssh|smtp|mail|ftp|proxy|auth|login"
    r"|(?:my|pg|ms)?sql|pg|redis|wifi|wpa"
)
_OF_A_CREDENTIAL = re.compile(
    r"api|access|secret|private|priv|account|signing|encryption|master|licen[cs]e|app|client|auth"
    r"|oauth|bearer|refresh|session|security|shared|subscription|consumer|admin|deploy|bot|hmac"
)
_OF_A_HARMLESS_TOKEN = re.compile(
    # Language models
    r"pad|padding|[be]o[stf]|unk|unknown|cls|sep|mask|special|stop|start|end|max|min|num"
    # Paging and other bookkeeping
    r"|next|prev|previous|page|paging|pagination|continuation|continue|cursor|sync|delta|resume"
    r"|cancel|cancellation|idempotency|idempotence|dedupe?|fencing|concurrency"
)
_OF_A_HARMLESS_KEY = re.compile(
    r"public|pub|publishable|site|host|cache|sort|partition|row|object|routing|idempotency|citation"
)
# Such a key holds the name of a secret, or says what to do about one.
_OF_A_MENTION = re.compile(r"existing|pull|has|is|use|ask|show|hide|forgot")
# A suffix says which secret it is (`password_old`), or that it is none (`password_file`).
_VARIANT = re.compile(
    r"\d+|value|base|b|plain|text|string|str|data|prod|production|staging|dev|test|local|old|new"
    r"|confirm|confirmation"
)
_ABOUT = re.compile(
    r"(?:file|path|dir|url|uri|endpoint|address|name|id|arn|ref|type|kind|length|len|size|count"
    r"|policy|re|regex|pattern|chars|field|label|header|env|var|prefix|format|algorithm|version"
    r"|at|ttl|py|js|ts|go|rb|md|txt|html|json|ya?ml)s?"
)


@lru_cache(maxsize=1024)
def meaning_of(key: str) -> tuple[str, int] | None:
    """Return the kind of secret that it names, and what a value must be to count as one."""
    words = words_of(key)
    subjects = [(at, found) for at, word in enumerate(words) if (found := _SUBJECT.fullmatch(word))]
    if not subjects or "redacted" in words:
        return None
    at, subject = subjects[-1]
    qualifier = subject["prefix"] or (words[at - 1] if at else "")
    suffixes = [word for word in words[at + 1 :] if not _VARIANT.fullmatch(word)]
    meaning = _meaning(subject, qualifier, is_constant=key.isupper() and bool(qualifier))
    if meaning is None or (suffixes and _ABOUT.fullmatch(suffixes[-1])):
        return None
    kind, needs = meaning
    if suffixes or subject["plural"]:
        needs = max(needs, UNUSUAL if kind == "PASSWORD" else LONG_RANDOM)
    return kind, needs


def _meaning(
    subject: re.Match[str], qualifier: str, *, is_constant: bool
) -> tuple[str, int] | None:
    is_mention = _OF_A_MENTION.fullmatch(qualifier)
    is_credential = _OF_A_CREDENTIAL.fullmatch(qualifier)
    if subject["PASSWORD"]:
        return "PASSWORD", UNUSUAL if is_mention else ANY
    if subject["SECRET"]:
        return "SECRET", LONG_RANDOM if is_mention else ANY
    if subject["TOKEN"]:
        needs = ANY if is_credential or is_constant else SHORT_RANDOM
        return None if _OF_A_HARMLESS_TOKEN.fullmatch(qualifier) else ("TOKEN", needs)
    if subject["short"] and _OF_A_LOGIN.fullmatch(qualifier):
        return "PASSWORD", ANY
    if subject["prefix"] and not is_credential:  # As in "bypass" and "monkey".
        return None
    if subject["short"]:
        return "PASSWORD", ANY if is_constant or subject["short"] == "pwd" else UNUSUAL
    if subject["API_KEY"]:
        needs = ANY if is_credential else LONG_RANDOM
        return None if _OF_A_HARMLESS_KEY.fullmatch(qualifier) else ("API_KEY", needs)
    return "SECRET", UNUSUAL if is_constant and subject["login"] == "auth" else LONG_RANDOM
