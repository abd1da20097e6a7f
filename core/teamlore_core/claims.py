"""Tells a sentence that asserts something from one that only asks, plans or supposes."""

import re

_SUPPOSING = re.compile(
    r"\?|^if\b|\b(?:might|could|would|maybe|perhaps|probably|whether|plan\w*|propos\w+|consider\w*"
    r"|suggest\w*|wants?|hop(?:e|ing)|think\w*|going to|about to|tri(?:ed|al)|try\w*|experiment\w*"
    r"|evaluat\w+|idea|todo|blocked|next (?:week|month|quarter|year|sprint))\b"
)


def is_tentative(sentence: str) -> bool:
    return _SUPPOSING.search(sentence.lower()) is not None
