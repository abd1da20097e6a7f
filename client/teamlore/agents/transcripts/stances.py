"""What a sentence chooses, for what, and what it gives up. English only."""

import re
from dataclasses import dataclass
from functools import lru_cache

from teamlore.agents.transcripts.echoes import stems
from teamlore.agents.transcripts.statements import REASON, cue

# A phrase runs to the next mark, preposition or conjunction.
_BREAK = (
    r"(?:for|in|into|to|with|on|as|at|by|from|over|and|but|or|not|instead|rather|so|that|which|if"
    r"|won't|will|turned|when|then|here|now|please|anymore|entirely|altogether|again|after|is|was|are)\b"
)
_PHRASE = rf"(?:(?!{_BREAK})(?:[\w`@/+#-]|(?:\.|')(?=\w))++ ?){{1,6}}"
# "To keep" gives a reason, but not in "We decided to keep".
_REASON = cue(rf"(?<!decided )(?<!agreed )(?<!chose )(?<!opted )(?<!want ){REASON}")
_PICKS = cue(
    r"\b(?:us(?:e|ed|ing)|cho(?:ose|sen?)|pick(?:ed)?|prefer|(?:go|going|went) with|opted for"
    r"|(?:settled|decided|agreed) on|stick(?:ing)? with|(?:go|going|went) back to|make it"
    rf"|rather have|want(?! to| you)|decision:(?! use)) (?P<option>{_PHRASE})"
)
_SWITCHES = cue(
    r"\b(?P<verb>switch|migrat|port|swap|revert|mov|chang)(?:e|ed|ing|ped)? "
    r"(?:over |back |that )?"
    rf"(?P<subject>{_PHRASE})?(?:from {_PHRASE})?(?:over )?to (?P<use>use )?(?P<option>{_PHRASE})"
)
_PLACES = cue(
    r"\b(?:stor(?:e|ed|ing)|keep(?:ing)?|kept|put|decided to \w+|we(?:'ll| will| always) \w+) "
    rf"(?P<subject>{_PHRASE})?(?:in|on|as|with) (?P<option>{_PHRASE})"
)
_PURPOSE = cue(rf"\b(?:for|in|as|on) ({_PHRASE})")
_GIVES_UP = cue(
    r"(?:\b(?:instead of|rather than|decided against|no more|away from|g[ai]ve up on)(?: using)?"
    r"|(?:^|[,.] |\b(?:and|but|no) )not?(?: use| using)?"
    r"|(?:n't|\bnot|\bnever|\bno longer|\bstop(?:ped)?) (?:ever )?(?:use|using|want|need|like|add)"
    r"|(?<!n't )(?<!not )(?<!never )\b(?:(?:drop|ditch|scrap|abandon|revert|remov|replac|swap)"
    r"(?:e|p?ed|p?ing)?|forget|(?:get|got) rid of|(?:switch|migrat|mov|chang)\w* (?:\w+ ){0,4}from)"
    rf") ({_PHRASE})"
)
_CONDEMNS = cue(
    rf"(?:^|[,.;:] )(?:using )?({_PHRASE})(?:(?:won't|will not) (?:work|do|scale)"
    r"|(?:is|was|turned out to be) (?:a mistake|a bad|overkill|wrong|the wrong|too \w+"
    r"|not (?:an option|acceptable|allowed)))"
)
_FORBIDS = cue(r"(?:n't|\bnot|\bnever|\bno longer|\bstop(?:ped)?|\bof|\bthan) (?:\w+ )?$")
_CHANGES = cue(r"\b(?:instead|rather|actually|after all|back to|ended up|switch(?:ed|ing)?)\b")
_REPLACES = cue(r"\binstead\b(?! of)|\brather\b(?! than)")
_RECONSIDERS = cue(r"\b(?:second thoughts?|changed? (?:my|of) (?:mind|plans?)|scratch that)\b")
_DISSENTS = cue(
    r"^(?:(?:hm+|um|oh|actually|wait|sorry)\W+)?(?:no(?! problem| worries| need)|nope|stop)\b"
)
_TAKES_BACK = cue(
    r"(?:(?:n't|\bnot) (?:do|use|want|like)|\b(?:undo|undid|revert(?:ed)?|scrap|scratch)) "
    r"(?:that|this|it)(?: choice| decision| approach)?(?! \w)"
    r"|\bthat(?:'s| is| was) (?:wrong|overkill|a bad|the wrong|not what)|\bI disagree\b"
    r"|^(?:please )?(?:don't|do not)[.!,]"
)
_APPROVES = cue(r"\b(?:keep|stay|stick|leave|fine|good|right|ok|okay|works)\b")
_SUPPOSES = cue(
    r"\b(?:if|whether|unless|might|maybe|perhaps|later|eventually|someday|could(?! you| we))\b"
    r"|^(?!(?:no, )?(?:can|could|would) (?:you|we)\b).*\?$"
)
_NAME = re.compile(r"[A-Z\d]")
_VAGUE = frozenset(
    stems("them one approach idea plan choice option solution based my your no don t")
)


@dataclass(frozen=True)
class Stance:
    """Phrases are their words' stems. `is_named` is true of an option such as Redis or 30 s.

    `words` are all of the sentence's, and `topic` those before its reason.
    """

    words: frozenset[str] = frozenset()
    topic: frozenset[str] = frozenset()
    option: tuple[str, ...] = ()
    is_named: bool = False
    subject: frozenset[str] = frozenset()
    given_up: tuple[tuple[str, ...], ...] = ()
    changes: bool = False  # "Actually, …"
    replaces: bool = False  # "… instead."
    reconsiders: bool = False  # "On second thought, …"
    dissents: bool = False  # "No, …"
    takes_back: bool = False  # "Don't do that."


@lru_cache(maxsize=1024)
def stance_of(sentence: str) -> Stance:
    """A question or a supposition has none."""
    claim = _REASON.split(sentence, maxsplit=1)[0] or sentence
    if _SUPPOSES.search(claim):
        return Stance()
    option, subject, moves = _choice_in(claim)
    # What follows a rejection gives a reason, as in "won't work on our hosts".
    purpose = _PURPOSE.search(_RECONSIDERS.sub("", claim)) if not _CONDEMNS.search(claim) else None
    given_up = [*_GIVES_UP.findall(claim), *_CONDEMNS.findall(claim)]
    reconsiders = _RECONSIDERS.search(claim) is not None
    return Stance(
        words=frozenset(stems(sentence)),
        topic=frozenset(_telling(claim)),
        option=_telling(option),
        is_named=_NAME.search(option) is not None,
        subject=frozenset(_telling(subject or (purpose[1] if purpose else "")))
        - set(_telling(option)),
        given_up=tuple(filter(None, map(_telling, given_up))),
        changes=moves or reconsiders or _CHANGES.search(claim) is not None,
        replaces=reconsiders or _REPLACES.search(claim) is not None,
        reconsiders=reconsiders,
        dissents=bool(_DISSENTS.match(claim) and not _APPROVES.search(claim)),
        takes_back=_TAKES_BACK.search(claim) is not None,
    )


def _choice_in(claim: str) -> tuple[str, str, bool]:
    """Return the option, its subject if the verb names one, and whether that is being moved."""
    for form in (_SWITCHES, _PICKS, _PLACES):
        for found in form.finditer(claim):
            parts = found.groupdict("")
            # Code is also moved to a file, and changed to do something.
            is_edit = parts.get("verb", "").lower() in ("mov", "chang") and not (
                parts["use"] or _NAME.search(parts["option"])
            )
            if not is_edit and not _FORBIDS.search(claim[: found.start()]):
                return parts["option"], parts.get("subject", ""), form is _SWITCHES
    return "", "", False


def _telling(phrase: str) -> tuple[str, ...]:
    return tuple(stem for stem in stems(phrase) if stem not in _VAGUE)
