"""Finds e-mail addresses, payment cards, social security numbers and phone numbers."""

import re

TYPE_CHECKING = False  # Hooks redact, so they import no more than they must.
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

# The value of `keep` that leaves all personal data as it is.
EVERYTHING = ("*",)
PERSONAL_KINDS = frozenset({"email", "card", "ssn", "phone"})

_EMAIL = re.compile(
    r"(?<![\w.+%-])(?<!://)(?!git@)[\w.+%-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}"
    r"(?!(?:png|jpe?g|gif|svg|webp|avif|ico|service|socket|timer)\b)[A-Za-z]{2,24}+(?![\w-])"
)
# Digits inside a sha, UUID, version, decimal or path are none of these.
_START = r"(?<![\w/#-])(?<!\d[.,:])"
_END = r"(?![\w/]|[.,:-]\d|-\w)"
_CARD = re.compile(
    _START + r"(?:[2-6]\d{12,18}|[2-6]\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))" + _END,
    re.ASCII,
)
_SSN = re.compile(_START + r"(?!000|666)\d{3}-(?!00)\d{2}-(?!0000)\d{4}" + _END, re.ASCII)
_LABELLED_SSN = re.compile(
    r"(\b(?:ssn|social security(?: number)?)(?: is)?[ :=#\"']{1,4})(\d{3} ?\d{2} ?\d{4})\b",
    re.IGNORECASE,
)
_PHONE = re.compile(
    _START
    + r"(?:\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){7,12}"
    + r"|(?:1[ .-])?\([2-9]\d{2}\) ?\d{3}[ .-]\d{4}"
    + r"|(?:1[.-])?[2-9]\d{2}([.-])\d{3}\1\d{4}"
    + r"|(?<!\d )0[1-9]\d{1,3} (?:\d{3,4} \d{4}|\d{6})(?! \d))"
    + _END,
    re.ASCII,
)
_LABELLED_PHONE = re.compile(
    r"(\b(?:phone|tel|telephone|mobile|cell|fax|call(?: \w{1,20})?)"
    r"(?: number)?(?: is| at| on)?[ :=.\"']{1,4})(\d(?:[ -]?\d){9,11})" + _END,
    re.IGNORECASE | re.ASCII,
)
_DATE_OR_DECIMAL = re.compile(r"\+(?:\d{4}-\d\d-\d\d.*|\d+\.\d+)")
_REMOTE_SHELLS = frozenset({"ssh", "autossh", "mosh", "sftp", "ssh-copy-id", "sshfs"})
_REMOTE_COPIES = frozenset({"scp", "rsync"})
_COMMAND_CHARS = 300


def redact_personal_data(text: str, keep: "Collection[str]" = ()) -> str:
    """`keep` holds addresses and numbers to leave as they are. In them, `*` stands for any text."""
    kept = {_comparable(entry) for entry in keep}
    patterns = [entry for entry in kept if "*" in entry]

    def mask(kind: str, found: str) -> str:
        value = _comparable(found)
        is_kept = value in kept or any(_fits(value, pattern) for pattern in patterns)
        return found if is_kept else f"[REDACTED_{kind}]"

    return _replaced(text, mask)


def personal_data_in(text: str) -> list[str]:
    values: list[str] = []

    def note(kind: str, found: str) -> str:
        values.append(found)
        return found

    _replaced(text, note)
    return list(dict.fromkeys(values))


def _replaced(text: str, by: "Callable[[str, str], str]") -> str:
    if "@" in text:
        text = _EMAIL.sub(lambda m: m[0] if _is_remote_login(m) else by("EMAIL", m[0]), text)
    text = _CARD.sub(lambda m: by("CARD", m[0]) if _passes_luhn(m[0]) else m[0], text)
    text = _SSN.sub(lambda m: by("SSN", m[0]), text)
    text = _LABELLED_SSN.sub(lambda m: m[1] + by("SSN", m[2]), text)
    text = _PHONE.sub(
        lambda m: m[0] if _DATE_OR_DECIMAL.fullmatch(m[0]) else by("PHONE", m[0]), text
    )
    return _LABELLED_PHONE.sub(lambda m: m[1] + by("PHONE", m[2]), text)


def _comparable(value: str) -> str:
    return value.strip().casefold() if "@" in value else re.sub(r"[\s()+.-]", "", value)


def _fits(value: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase  # Few texts need it, and hooks must start fast.

    return fnmatchcase(value, pattern)


def _is_remote_login(address: re.Match[str]) -> bool:
    """Tell `ssh -p 22 deploy@prod.example` from "for ssh access ask help@mail.example"."""
    text, start = address.string, address.start()
    if text.startswith((":/", ":~"), address.end()):
        return True
    before = text[max(0, start - _COMMAND_CHARS) : start].replace("\\\n", " ")
    words = re.split(r"[\n`;|&(]", before)[-1].replace('"', " ").replace("'", " ").split()
    if text.startswith(":", address.end()) and not _REMOTE_COPIES.isdisjoint(words):
        return True
    while words:
        word = words.pop()
        if word.lower() in _REMOTE_SHELLS:
            return True
        is_argument = word.startswith("-") or "@" in word or (words and words[-1].startswith("-"))
        if word.endswith((".", ",", ":")) or not (is_argument or word in ("to", "into", "as")):
            return False
    return False


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0
