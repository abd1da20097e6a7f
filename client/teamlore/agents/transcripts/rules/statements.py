"""Notes from prose: decisions, dead ends, and what a file does. English only."""

import re
from collections.abc import Iterator

from teamlore.agents.transcripts.paths import Checkout
from teamlore.agents.transcripts.rules.note import Note
from teamlore_core.claims import is_hedged
from teamlore_core.models.memories import Captured
from teamlore_core.text import split_sentences


def cue(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case, and in which `'` matches either apostrophe."""
    return re.compile(re.sub(r"(?<!\[)'", "['’]", pattern), re.IGNORECASE)


_CODE_BLOCK = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"^\s*(?:[-*•+]|\d+[.)])\s+|\*\*")
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\s]{1,400}\)")
_PLEASANTRY = cue(
    r"^(?:ok(?:ay)?|yes|no|so|now|also|actually|great|perfect|thanks|understood)[,!:] +"
)
_PATH = re.compile(r"(?<![\w/.-])`?((?:[A-Z]:)?[\w@./\\-]+\.[A-Za-z]\w{0,9})(?::\d+(?:-\d+)?)?`?")

REASON = r"\b(?:because|since|so that|so (?:we|it|the)|to avoid|to keep|as it|due to)\b"
_DECIDED = cue(
    r"^(?:design )?decision:|^decided (?:to|on|against)"
    r"|\b(?:I|we)(?:'ve| have)? (?:decided|agreed|chosen?|opted|settled on|went with)\b"
    r"|\b(?:we're|we are|I'm|let's|we'll|we will) (?:going|go|sticking|stick) with\b"
)
_CHOSEN = cue(
    r"(?:^|\b(?:I|we)(?:'ll| will|'ve| have|'m|'re)? )(?:us(?:e|ed|ing)|switch(?:ed|ing)?|go with"
    rf"|keep|kept|stor(?:e|ed)|picked|moved?|replaced)\b.*{REASON}"
)
_RULED = cue(
    r"^(?:please )?(?:always|never(?! mind)|from now on|going forward|remember(?: that|:)"
    r"|(?:don't|do not) (?:ever|use)|use .* (?:instead of|rather than|not) )"
    r"|\b(?:we|our \w+) (?:always|never|must|don't use|do not use)\b"
    r"|^(?:we|let's)(?:'ll| will|'re| are)? "
    r"(?:use|switch(?:ing)? to|mov(?:e|ing) to|standardi[sz]e)"
)
_FAILED = cue(
    r"\b(?:I|we) (?:first |also )?tried\b.*\b(?:but|failed|broke)\b|^dead end:"
    r"|\b(?:does|did|wo|will|can|do)(?:n't| not|not|'t) (?:work|help|be used)\b"
    rf".*(?:{REASON}|[:;] )"
)
_INSTEAD = cue(r"\binstead\b|\bwhat work(?:s|ed)\b|\bthe fix\b|\bswitch(?:ed|ing) to\b")
_CAUSE = cue(
    r"\broot cause\b|\bcaused by\b|\bthe (?:real )?(?:problem|issue|bug|cause|fix) (?:is|was)\b"
    r"|\b(?:fail(?:s|ed|ing)|occurs|happens|breaks) because\b|\bturns out\b"
)
_LEARNT = cue(r"^(?:the )?root cause\b|^(?:it )?turns out\b")
_DOES = (
    r"(?:handles|defines|contains|implements|holds|exports|provides|manages|configures|registers"
    r"|validates|parses|renders|builds|loads|wraps|maps|computes|is responsible for|is where)\b"
)
_DESCRIBED = re.compile(rf"(?:The |[\w` ]{{1,40}} \()?\0\)?(?: *[-–—:] | (?:\w+ )?{_DOES})(.+)")
_LOCATED = cue(
    r"\b(?:lives?|happens|(?:is|are) (?:defined|implemented|handled|configured|computed|registered"
    r"|set|validated)) in \0|^(?:implemented|built) (?:the|an?) .{5,60} in \0"
)
_CHANGE = cue(r"\s*(?:\w+ed|add|update|fix|remove|new|now|no)\b(?!, )")
# In a chat these mark an offer or a lead-in, which `is_hedged` does not look for.
_OFFERED = cue(r"\b(?:could|would|if you|let me|haven't|not yet)\b|:$")
_NEEDS_CONTEXT = cue(
    r"^(?:this|that|it(?! turns)|these|those|they)\b|\b(?:those|these|above|below)\b"
)
_ABOUT_THE_AGENT = cue(
    r"\b(?:\w+ tool|todo ?(?:list|write)|sub-?(?:agent|task)s?|sandbox|apply_patch|grep|rg"
    r"|search/replace|team(?:'s)? (?:notes?|memory)|teamlore|according to|as you (?:asked|said)"
    r"|requested|briefing)\b"
)
_WORDS = range(4, 61)
_DESCRIPTION_WORDS = 6
_SENTENCE_CHARS = 400


def sentences(text: str) -> Iterator[str]:
    """Yield the prose, without code, quotations, headings and tables."""
    for line in _CODE_BLOCK.sub("", text).split("\n"):
        if not line.lstrip().startswith((">", "#", "|")):
            for sentence in split_sentences(_LINK.sub(r"\1", _MARKUP.sub("", line))):
                if len(sentence) <= _SENTENCE_CHARS:
                    yield " ".join(sentence.split())


def project_sentences(text: str) -> list[str]:
    """Return an agent's sentences, without those on its own tools and instructions."""
    return [each for each in sentences(text) if not _ABOUT_THE_AGENT.search(_PATH.sub("", each))]


def by_user(sentence: str, checkout: Checkout) -> Iterator[Note]:
    if not _stands_alone(sentence := _without_pleasantry(sentence)):
        return
    if _DECIDED.search(sentence) or _RULED.search(sentence) or _CHOSEN.search(sentence):
        yield _note("decision", sentence, checkout)
    elif _FAILED.search(sentence):
        yield _note("dead_end", sentence, checkout)


def by_agent(sentence: str, following: str, checkout: Checkout) -> Iterator[Note]:
    if not _stands_alone(sentence := _without_pleasantry(sentence)):
        return
    if _FAILED.search(sentence):
        has_remedy = _INSTEAD.search(following) and not _is_unsure(following)
        remedy = f" {_without_pleasantry(following)}" if has_remedy else ""
        yield _note("dead_end", sentence + remedy, checkout)
    elif _DECIDED.search(sentence) or _CHOSEN.search(sentence):
        yield _note("decision", sentence, checkout)
    elif _LEARNT.search(sentence) or _describes_a_file(sentence, checkout):
        yield _note("discovery", sentence, checkout)


def cause_in(text: str) -> str | None:
    """Return the sentence in which an agent says why something failed."""
    said = map(_without_pleasantry, sentences(text))
    return next((each for each in said if _CAUSE.search(each) and _stands_alone(each)), None)


def _without_pleasantry(sentence: str) -> str:
    return _PLEASANTRY.sub("", sentence)


def _describes_a_file(sentence: str, checkout: Checkout) -> bool:
    path = next((each for each in _PATH.finditer(sentence) if checkout.mentioned(each[1])), None)
    if path is None:
        return False
    shape = f"{sentence[: path.start()]}\0{sentence[path.end() :]}"
    described = _DESCRIBED.fullmatch(shape)
    if described and len(_PATH.sub("", described[1]).split()) >= _DESCRIPTION_WORDS:
        return not _CHANGE.match(described[1])
    return _LOCATED.search(shape) is not None


def _note(kind: Captured, sentence: str, checkout: Checkout) -> Note:
    files = [checkout.mentioned(path) for path in _PATH.findall(sentence)]
    named = tuple(dict.fromkeys(filter(None, files)))
    return Note(kind=kind, content=sentence, said=sentence, files=named)


def _stands_alone(sentence: str) -> bool:
    is_doubtful = _is_unsure(sentence) or _NEEDS_CONTEXT.search(sentence)
    return len(sentence.split()) in _WORDS and not is_doubtful


def _is_unsure(sentence: str) -> bool:
    return is_hedged(sentence) or _OFFERED.search(sentence) is not None
