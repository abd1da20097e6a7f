"""Reads the type and direction of a relation from the words around a mention.

The patterns run on the lower-case text before and after the mention, in which `REFERENCE` stands
for any other mention. Those for SUPERSEDES are strict, because that relation retires a memory.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from teamlore_core.claims import NEGATION
from teamlore_core.models.relations import RelationType
from teamlore_engine.documents.markup.outline import REFERENCE, Block
from teamlore_engine.documents.metadata.dates import DATE
from teamlore_engine.documents.metadata.status import UNFILLED
from teamlore_engine.documents.metadata.status_phrases import (
    RECORD_NOUN,
    leaves_some_valid,
    limits_to_a_part,
    names_a_part,
    read_banner,
)
from teamlore_engine.documents.sections import Section
from teamlore_engine.documents.vocabulary import (
    ANY_STATUS,
    PREDECESSOR_NAME,
    STATUS_NAME,
    SUCCESSOR_NAME,
)
from teamlore_engine.pipeline.mentions import Mention, is_header
from teamlore_graph.records import Record

Extent = Literal["whole", "part", "planned"]


@dataclass(frozen=True)
class Cue:
    """The relation runs from the citing memory to the cited one, unless `reversed`."""

    type: RelationType
    confidence: float
    reversed: bool = False
    extent: Extent = "whole"
    # True if the words settle nothing, so that the `dependence` model may decide.
    may_depend: bool = False


_RECORD = (
    r"(?:[a-z]{1,4}|commit|decision|record|document|proposal|note|design|spec\w*|standard|policy)"
)
# Stricter than `_RECORD`: a short word before a number may be another project's name.
_NOUN = rf"(?:{RECORD_NOUN}s?|our|commit|note|standard|policy)"
_SELF = rf"(?:this|the present|the current)(?: {_RECORD}){{0,2}}"
# Other references of the same list, each perhaps with its title.
_LIST = (
    r"[: ]*(?:both |the following(?: \w+)?: )?"
    rf"(?:{REFERENCE}(?: ?\([^()]*\)|(?::| [-–—]) [^,;{REFERENCE}]{{1,80}}+(?=,))?"
    r"(?:,? and |[,;]? | & ))*"
)
_ARTICLE = (
    r"(?:the )?(?:(?:earlier|previous|old|original|newer|later) )?"
    rf"(?:{_NOUN} |decision (?:\w+ )?in )?[\[(`]?"
)
_ADVERBS = r"(?:(?:\w+ly|now|also|hereby|thus|therefore|since|in part|in full),? )*"
_MODAL = r"(?:will|would|may|might|could|should|(?:is |are )?(?:\w+ )?to)"

_REPLACES = r"(?:super[sc]e+d|replac|obsolet|invalidat|deprecat|revok|revers|retir)"
_REPLACED = rf"(?:{_REPLACES}ed|(?:made |rendered )?obsolete)"
_ACTIVE = re.compile(
    rf"(?P<subject>.*?)\b(?P<verb>{_REPLACES}(?:es|e|ed)|reverts?)\b(?P<object>[^.;]*)$"
)
_PASSIVE = re.compile(
    rf"(?P<subject>.*?)\b{_REPLACED},? (?:(?:on|in) [\d/-]+ |\([^()]*\) )?{_ADVERBS}"
    rf"(?:by|with|in favou?r of)\b(?P<object>[^.;]*)$"
)
_DIRECT_OBJECT = re.compile(rf"(?: and \w+es)? ?{_ADVERBS}{_LIST}{_ARTICLE}")
_PART_OF_OBJECT = re.compile(rf":?[^,:]{{0,80}}\b(?:of|in|from|by) {_LIST}{_ARTICLE}")
_AUXILIARIES = rf"(?:(?:is|are|was|were|has|have|be|been|being|{_MODAL}) |{_ADVERBS})*"
_OPENING = r"(?:^|[:,;(] ?|\band |\bbut )"
# The subject of the verb is the citing record: "this ADR", "we", or none at all in a header.
_IS_SELF = re.compile(
    rf"(?:^\W*(?:status|state|note|update)?[\W\d]*(?:accepted[\W\d]*)?"
    rf"|{_OPENING}(?:{_SELF}|we) |^it |^{_SELF} [^.;]*\band ){_AUXILIARIES}$"
)
_IS_OWN_PART = re.compile(rf"{_OPENING}(?:these|this|(?:\w+ ){{1,4}}(?:of|in) this) [^,;]*$")
# These two match after the mention: "ADR-3 is superseded", "ADR-9 supersedes this record".
_IS_REPLACED = re.compile(
    rf"(?:(?:,? and |, ){REFERENCE})* {_AUXILIARIES}{_REPLACED}"
    rf"(?: {_ADVERBS}by {_SELF}| here)?(?: ?[.;]?$| and (?:will be|is) marked)"
)
_REPLACES_SELF = re.compile(
    rf",? (?:which )?{_AUXILIARIES}{_REPLACES}(?:es|e|ed) (?P<part>.*?){_SELF} ?[.;]?$"
)
# Any other word after the record narrows what is replaced: "supersedes ADR-3 eviction policy".
_NARROWS = (
    r"(?:['’]s\b|,? (?:when|unless|until|within|during)\b| (?!(?:and|which|that|as|because|since"
    r"|due|following|after|so|to|by \w+ing|in (?:full|its|favou?r)|\w+ly)\b"
    r"|[oi]n (?:\w+ )?\d)[a-z#§])"
)
_MOVED = re.compile(
    r"(?:^\W*|\b(?:this(?: \w+){0,2}|it|status:?) )(?:(?:is|was|has|been|now) )*"
    r"(?:moved|relocated|renamed|renumbered|migrated|lives)\b(?! from)[^.;]{0,60}$"
)
_OTHER_LINK = re.compile(
    r"\b(?:super[sc]e+des|replaces|obsoletes|amend|relate|extend|depend|require|previous|original)"
)
_PLANNED = re.compile(
    rf"\b(?:{_MODAL} {_ADVERBS}(?:be )?$|if|once|unless|until|propos(?:es?|ed|ing)\b)"
)
_NEGATED = re.compile(rf"(?:{NEGATION}|\b(?:without|rather than)\b)(?: \w+){{0,3}} ?$")

_OBJECT = rf"(?:[^.;,]{{0,60}}\b(?:in|by|of|from)| that)? ?{_LIST}{_ARTICLE}$"
_CUES: tuple[tuple[RelationType, bool, str], ...] = (
    ("CONTRADICTS", False, r"contradicts|(?:conflicts|in conflict|incompatible|at odds) with"),
    # To override is to make an exception, so the record is not superseded.
    ("CONTRADICTS", False, r"overrides|overrules"),
    ("CONTRADICTS", True, r"(?:overridden|overruled) by"),
    ("DEPENDS_ON", True, r"(?:amended|extended|required|clarified|refined) by"),
    (
        "DEPENDS_ON",
        False,
        r"(?:depend(?:s|ing|ent)?|rel(?:y|ies|ying)|buil[dt](?:s|ing)?|based|rests) "
        r"(?:\w+ly )?(?:up)?on(?: top of)?|requires?|extends|amends|refines|presupposes|assumes"
        r"|prerequisites?|(?:extension|amendment) (?:of|to)",
    ),
    ("INFLUENCES", True, r"(?:influenced|inspired|informed|motivated|prompted|shaped|affected) by"),
    ("INFLUENCES", False, r"influences|affects|informs|impacts|constrains"),
)
_CUE_PATTERNS = [
    (type_, reverse, re.compile(rf"(?P<subject>.*)\b(?:{words})\b{_OBJECT}"))
    for type_, reverse, words in _CUES
]
_EXPLAINED = (
    rf"{_SELF} (?:\w+ ){{1,3}}{_REPLACED}\W+(?:since|because|as|see)\W+$"
    rf"|(?:^|[|:] ){_REPLACES}ed? in favou?r of $"
)
_SUCCESSOR = re.compile(rf"\b(?:{SUCCESSOR_NAME})\b(?! (?:to|of))")
_PREDECESSOR = re.compile(rf"\b(?:{PREDECESSOR_NAME}|super[sc]e+(?:ding|de(?=:))|replacing)\b")
_ITS_SUBJECT = rf"\bthis(?: {RECORD_NOUN})? (?:(?:is|was|has|been) )*{_ADVERBS}"
_OTHER_END = r":? (?P<other>.{1,200}?(?=[.;] |\.?$)|.{200})"
_PROSE_STATES = re.compile(
    rf"{_ITS_SUBJECT}(?:super[sc]e+des|replaces(?= (?:it|that)\b)"
    rf"|(?:super[sc]e+ded|replaced) by){_OTHER_END}",
    re.IGNORECASE,
)
_HEADER_STATES = re.compile(
    rf"(?:^\W*|[.,;:(—–-] ?)(?:{PREDECESSOR_NAME}|{SUCCESSOR_NAME}"
    rf"|(?:super[sc]e+ded|replaced|obsoleted) [^.;]{{0,30}}?\b(?:by|with)){_OTHER_END}",
    re.IGNORECASE,
)
_OPTIONS = re.compile(r"\b(?:options?|alternatives?)\b")
_EXAMPLE = re.compile(r"\b(?:for example|e\.g\.|example:|such as)")


def read_cue(mention: Mention, citer: Record) -> Cue:
    before = _with_heading(mention)
    if mention.in_header:  # Translate a field's name into the English that the patterns expect.
        before = _PREDECESSOR.sub("supersedes", _SUCCESSOR.sub("superseded by", before))
    if citer.stated_status == "superseded" and _names_successor(mention, before):
        return Cue("SUPERSEDES", 0.95, reversed=True)
    if not mention.sentence.endswith("?") and (cue := _replacement(mention, before)):
        if not _speaks_for_the_record(mention):
            return Cue("RELATED_TO", 0.9, may_depend=True)
        # If the record's status was read as current from these same words, only a part is replaced.
        is_current = citer.kind == "documents" and citer.stated_status == "current"
        is_remark = mention.in_header and not _SUCCESSOR.fullmatch(mention.block.name)
        if cue.reversed and cue.extent == "whole" and is_current and is_remark:
            return replace(cue, extent="part")
        return cue
    unsettled = Cue("RELATED_TO", 0.9, may_depend=not _MOVED.search(before))
    return _other_relation(before, citer) or unsettled


def stated_supersession(section: Section, block: Block) -> str | None:
    """Return what the block says that its record supersedes, or is superseded by."""
    text = " ".join(block.text.plain[:2_000].split())
    if re.fullmatch(f"{SUCCESSOR_NAME}|{PREDECESSOR_NAME}", block.name or section.name):
        other = text
    else:
        stated = _PROSE_STATES.search(text)
        if is_header(section, block):
            stated = stated or _HEADER_STATES.search(text)
        elif not section.path and block.kind == "paragraph":  # A banner.
            stated = stated or _HEADER_STATES.match(text)
        other = stated["other"] if stated else ""
    return None if UNFILLED.match(other) else other


def _other_relation(before: str, citer: Record) -> Cue | None:
    for type_, reverse, pattern in _CUE_PATTERNS:
        match = pattern.match(before)
        # "ADR-1 requires ADR-2" says nothing of the citing memory.
        if not match or _NEGATED.search(match["subject"]) or REFERENCE in match["subject"][-25:]:
            continue
        is_own = _IS_SELF.search(match["subject"]) is not None or citer.kind != "documents"
        if is_own or type_ != "DEPENDS_ON":  # `dependence` weighs the indirect ones.
            return Cue(type_, 0.95 if is_own else 0.7, reverse)
    return None


def _speaks_for_the_record(mention: Mention) -> bool:
    """Under an option, "this" is that option. After another reference, "it" may be that one."""
    if any(map(_OPTIONS.search, mention.section.names)):
        return False
    names_itself = re.search(r"\b(?:this|these|we|here(?:by)?)\b", mention.before + mention.after)
    block = mention.block
    return (
        mention.in_header
        or bool(names_itself)
        or not mention.follows_reference
        or mention.before.startswith("supersedes")
        or (block.text.plain.lower().startswith("superseded by") and not block.level)
    )


def _names_successor(mention: Mention, before: str) -> bool:
    """A superseded record may name its successor loosely: "Deprecated. See ADR-9"."""
    if re.search(_EXPLAINED, before):
        return True
    # A line below a field is parsed as part of that field, but is a statement of its own.
    is_in_a_field = mention.block.name and before.startswith(mention.block.name)
    if not (_in_status(mention) or not (mention.section.path or is_in_a_field)):
        return False
    words = [each for each in ANY_STATUS.finditer(before) if each.lastgroup == "superseded"]
    if not words:
        is_notice = _in_status(mention) or read_banner(mention.block.text) is not None
        is_first = not (mention.follows_reference or REFERENCE in before)
        is_bare = re.fullmatch(rf"(?:status)?\W*{_LIST}", before)
        return is_notice and bool(is_bare or (is_first and not _OTHER_LINK.search(before)))
    subject, between = before[: words[-1].start()], before[words[-1].end() :]
    between = re.sub(rf"{REFERENCE}|\([^()]*\)|{DATE}|\b(?:and|on|as of)\b", "", between)
    is_own = (
        _in_status(mention) or re.fullmatch(r"\W*(?:\w+\W+)?", subject) or _IS_SELF.search(subject)
    )
    is_near = len(re.findall(r"[^\W\d]+", between)) <= 4 and not _OTHER_LINK.search(between)
    return bool(is_own) and is_near and REFERENCE not in subject and not names_a_part(subject)


def _in_status(mention: Mention) -> bool:
    return mention.section.is_status or bool(re.fullmatch(STATUS_NAME, mention.block.name))


def _with_heading(mention: Mention) -> str:
    """A bare reference under a heading such as `Supersedes` continues that heading."""
    if mention.section.names and not mention.before.strip(f"{REFERENCE} ,"):
        heading = mention.section.names[-1]
        if re.fullmatch(r"\w+(?:des|aces|etes|res|nds)|\w+ (?:by|on)|prerequisites", heading):
            return f"{heading}: {mention.before}"
    return mention.before


def _replacement(mention: Mention, before: str) -> Cue | None:
    after = mention.after
    if _EXAMPLE.search(before):
        return None
    if match := _PASSIVE.match(before):
        return _replacement_by_verb(match, mention, reverse=True)
    if match := _ACTIVE.match(before):
        return _replacement_by_verb(match, mention, reverse=False)
    sentence = before + after
    extent: Extent = "part" if names_a_part(sentence) else "whole"
    if re.search(rf"\b{_MODAL}\b", after.partition(" and ")[0]) or _PLANNED.search(before):
        extent = "planned"
    is_replaced = _IS_REPLACED.match(after) and re.search(r"\b(?:by|here)\b|supers", after)
    if is_replaced and re.fullmatch(rf"[\W\d]*{_LIST}|.*\b(?:of|in) {_LIST}", before):
        return Cue("SUPERSEDES", 0.9, extent="part" if " of " in before else extent)
    if match := _REPLACES_SELF.match(after):
        return Cue("SUPERSEDES", 0.95, True, "part" if match["part"] else extent)
    return None


def _replacement_by_verb(match: re.Match[str], mention: Mention, *, reverse: bool) -> Cue | None:
    """Read "this supersedes …" or, with `reverse`, "this is superseded by …"."""
    subject, object_ = match["subject"], match["object"]
    if _NEGATED.search(subject):
        return None
    # "Accepted by the board, supersedes ADR-3".
    opens_clause = REFERENCE not in subject and re.search(
        rf"(?:[,;:(—–-]|\band) ?{_ADVERBS}$", subject
    )
    is_self = bool(_IS_SELF.search(subject) or (opens_clause and mention.in_header))
    is_direct = _DIRECT_OBJECT.fullmatch(object_) is not None
    if not (is_self or (reverse and _IS_OWN_PART.search(subject))):
        return None
    # In "replaced by X, as decided in Y", the successor is X, which is no record.
    is_of_a_part = _PART_OF_OBJECT.fullmatch(object_) and (not reverse or len(object_.split()) <= 4)
    if not (is_direct or is_of_a_part):
        return None
    # With no subject, "Replaced: X" may run either way, and "Replace X" is a thing to do.
    verb = match.groupdict().get("verb", "")
    has_no_subject = verb and not re.search(r"\b(?:this|the|we|it)\b", subject)
    if has_no_subject and verb.endswith("ed"):
        return None
    is_planned = (has_no_subject and verb.endswith("e")) or _PLANNED.search(subject)
    extent: Extent = "whole"
    if _is_limited(match, mention, reverse=reverse) or not is_self or not (is_direct or reverse):
        extent = "part"
    elif is_planned or re.match(r",? (?:if|once|when|after)\b", mention.after):
        extent = "planned"
    return Cue("SUPERSEDES", 0.95 if is_self and is_direct else 0.8, reverse, extent)


def _is_limited(match: re.Match[str], mention: Mention, *, reverse: bool) -> bool:
    """Say whether the surrounding words limit a replacement to a part of the record."""
    # What limits the last of a list limits them all.
    beyond = re.sub(rf"^(?:(?:,? and |, | & ){REFERENCE})+", "", mention.after)
    is_revert = match.groupdict().get("verb") == "reverts"
    return bool(
        names_a_part(f"{match.string[-160:]} {beyond[: 200 if mention.in_header else 40]}")
        or limits_to_a_part(beyond)
        or (not is_revert and re.search(re.escape(mention.written) + _NARROWS, mention.sentence))
        or (not reverse and leaves_some_valid(mention.block.text.plain[:600]))
    )
