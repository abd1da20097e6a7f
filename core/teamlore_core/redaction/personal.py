"""Finds e-mail addresses, payment cards, social security numbers and phone numbers."""

import re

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
_SSN = re.compile(
    _START + r"(?!000|666)\d{3}-(?!00)\d{2}-(?!0000)\d{4}" + _END,
    re.ASCII,
)
_LABELLED_SSN = re.compile(
    r"(\b(?:ssn|social security(?: number)?)(?: is)?[ :=#\"']{1,4})\d{3} ?\d{2} ?\d{4}\b",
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
    r"(?: number)?(?: is| at| on)?[ :=.\"']{1,4})\d(?:[ -]?\d){9,11}" + _END,
    re.IGNORECASE | re.ASCII,
)
_DATE_OR_DECIMAL = re.compile(r"\+(?:\d{4}-\d\d-\d\d.*|\d+\.\d+)")


def redact_personal_data(text: str) -> str:
    if "@" in text:
        text = _EMAIL.sub("[REDACTED_EMAIL]", text)
    text = _CARD.sub(lambda card: "[REDACTED_CARD]" if _passes_luhn(card[0]) else card[0], text)
    text = _SSN.sub("[REDACTED_SSN]", text)
    text = _LABELLED_SSN.sub(r"\1[REDACTED_SSN]", text)
    text = _PHONE.sub(_mask_phone, text)
    return _LABELLED_PHONE.sub(r"\1[REDACTED_PHONE]", text)


def _mask_phone(match: re.Match[str]) -> str:
    return match[0] if _DATE_OR_DECIMAL.fullmatch(match[0]) else "[REDACTED_PHONE]"


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0
