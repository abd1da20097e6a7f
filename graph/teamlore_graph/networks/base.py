"""What the two runtimes have in common."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

NetworkKind = Literal["SentenceTransformer", "CrossEncoder"]
Inputs = Sequence[str] | Sequence[tuple[str, str]]


class Description(Struct, kw_only=True):
    """What callers need to know of a model besides its outputs."""

    window: int
    query_prefix: str = ""
    passage_prefix: str = ""
    labels: tuple[str, ...] = ()
    pad_id: int = 0


class Network(Protocol):
    """Safe to call from several threads."""

    description: Description

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        """Return a unit vector for each text, or the logits of each pair."""
        ...

    def fits(self, text: str) -> bool: ...
