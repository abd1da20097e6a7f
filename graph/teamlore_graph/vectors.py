"""Vector types, and the calibration that makes cosines comparable between models."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Matrix = NDArray[np.float32]


class Calibration(Struct, frozen=True):
    """A model's mean cosines: question to unrelated text, question to answer, text to text."""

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
