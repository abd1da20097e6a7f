"""Tells the templates and indexes in a folder of records from the records."""

import re
from collections.abc import Sequence

from teamlore_engine.documents import refs
from teamlore_engine.documents.markup.outline import field_name
from teamlore_engine.documents.metadata.status_phrases import offers_choices
from teamlore_engine.documents.sections import DECISION, Section

_SERIES = r"(?:architectur(?:e|al) |design |technical )?(?:decisions?|m?adrs?)(?: records?)?"
# What a log or an index of decisions is called.
COLLECTION_NAME = re.compile(
    r"(?:\w+ ){0,3}?(?:decisions|decision ?(?:log|records|register|journal|index)|adrs"
    r"|adr (?:log|index))(?: log| index| adrs?| md)?|adr"
)
_TEMPLATE_WORD = r"(?:template|skeleton|boilerplate|plantilla|modèle|vorlage)"
_PLACEHOLDER_NUMBER = r"(?:0+|n{2,}|x{2,}|y{3,}|9{3,})"
_TEMPLATE_NAME = re.compile(
    rf"(?:[a-z]+ ?)?{_PLACEHOLDER_NUMBER} (?:\w+ )*{_TEMPLATE_WORD}"
    rf"|(?:(?:{_SERIES}|[a-z]{{2,4}}|proposal|design(?: doc)?|record|short|long) )?{_TEMPLATE_WORD}"
    rf"(?: (?:{_SERIES}|rfc|short|long|full|minimal|bare|simple|copy|v?\d))*"
    r"|(?:[a-z]+ ?)?(?:n{3,}|x{3,}|y{4})(?: .*)?"
)
_PLACEHOLDER = re.compile(
    r"\{[^{}]*\}+|<[^<>]*>|\[[^\[\]]*\]|\b(?:N{3,}|X{3,}|Y{4}-MM-DD|NUMBER|TITLE)\b"
    r"|(?i:\b(?:(?:short|your|decision) )?title(?: (?:goes )?here| of .*)?$)"
)
_LISTING = re.compile(r"index|toc|contents|table of contents|summary|readme|log|overview")


def is_template(ref: str, title: str, sections: Sequence[Section]) -> bool:
    """A template shows by its name, by a title that is all placeholder, or by several signs."""
    if _TEMPLATE_NAME.fullmatch(field_name(refs.split_ref(ref)[1] or refs.name_of(ref))):
        return True
    if re.fullmatch(_PLACEHOLDER_NUMBER, refs.name_of(ref)) and re.search(_TEMPLATE_WORD, ref):
        return True
    left = re.sub(r"^\W*(?:[A-Za-z]+(?=[ -]*[\d:]|[ -]+$|-))?", "", _PLACEHOLDER.sub("", title))
    if _PLACEHOLDER.search(title) and not re.search(r"[^\W\d_]{2}", left):
        return True
    blocks = [(each, block) for each in sections[:4] for block in each.blocks]
    statuses = (b.text.plain for each, b in blocks if b.name == "status" or each.is_status)
    blank_status = any(offers_choices(s) or _PLACEHOLDER.fullmatch(s.strip()) for s in statuses)
    blank_date = any("date" in b.name and "YYYY" in b.text.plain.upper() for _, b in blocks)
    says_template = bool(re.search(_TEMPLATE_WORD, f"{ref} {title}".lower()))
    signs = blank_status + blank_date + says_template + bool(_PLACEHOLDER.search(title))
    # The author of a real, numbered record may well have left a blank or two.
    needed = 3 if refs.is_numbered(ref) and not says_template else 2
    return (blank_status or blank_date) and signs >= needed


def is_index(ref: str, title: str, sections: Sequence[Section]) -> bool:
    """An index lists records. So does a log, once its entries have been taken out."""
    if refs.split_ref(ref)[1]:
        return False
    stem = field_name(refs.stem_of(ref))
    name = re.sub(r"^0+ ", "", stem)
    own = [each for each in sections if not each.is_aside]
    decides = any(DECISION.fullmatch(each.name) and each.name != "decisions" for each in own)
    if decides or (refs.is_numbered(ref) and name == stem):
        return False
    blocks = [block for each in own for block in each.blocks]
    has_status = any(each.is_status for each in own) or any(b.name == "status" for b in blocks)
    if COLLECTION_NAME.fullmatch(name):
        return not (has_status or any(each.name == "decisions" and each.prose for each in own))
    links = {link.target for block in blocks for link in block.text.links}
    listed = sum("://" not in target and refs.is_numbered(target) for target in links)
    lists_records = COLLECTION_NAME.fullmatch(field_name(title)) or (listed >= 3 and not has_status)
    return bool(_LISTING.fullmatch(name) and lists_records)
