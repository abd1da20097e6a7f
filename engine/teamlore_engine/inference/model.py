"""The interface that a model has on either runtime."""

from collections.abc import Hashable, Sequence
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

# A PairEncoder is a cross-encoder that gives its hidden states in place of its logits.
ModelKind = Literal["SentenceTransformer", "CrossEncoder", "PairEncoder"]
Inputs = Sequence[str] | Sequence[tuple[str, str]]


class Description(Struct, kw_only=True):
    """What callers need to know of a model besides its outputs."""

    # The most tokens that it reads of one input.
    window: int
    query_prefix: str = ""
    passage_prefix: str = ""
    pad_id: int = 0


class Model(Hashable, Protocol):
    """Safe to call from several threads."""

    description: Description

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        """Return a unit vector for each text, or the logits or the hidden states of each pair."""
        ...

    def fits(self, text: str) -> bool:
        """Say whether the whole text is within the model's window."""
        ...
