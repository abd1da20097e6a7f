"""Vectors as the store holds them, and the scale that it keeps for their cosines."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Vector = NDArray[np.float32]


Matrix = NDArray[np.float32]


class Calibration(Struct, frozen=True):
    """Mean cosines: of a question to other statements, to its answer, and between statements."""

    unrelated: float
    answering: float
    between_passages: float

    @property
    def span(self) -> float:
        return max(self.answering - self.unrelated, 1e-6)

    def closeness(self, cosine: float) -> float:
        """Scale a query's cosine: 0 is typical of unrelated text, and 1 of an answer."""
        return (cosine - self.unrelated) / self.span

    def likeness(self, cosine: float) -> float:
        """Scale the cosine of two memories: 0 is typical of unrelated ones, and 1 is identical."""
        return (cosine - self.between_passages) / max(1 - self.between_passages, 1e-6)

    def cosine_at_likeness(self, likeness: float) -> float:
        return self.between_passages + likeness * (1 - self.between_passages)
