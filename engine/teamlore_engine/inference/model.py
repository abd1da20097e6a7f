"""The interface that a model has on either runtime, and the sentences that it is measured on."""

from collections.abc import Hashable, Sequence
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

# A PairEncoder is a cross-encoder that gives its hidden states in place of its logits.
# They do not depend on which other pairs it is given, so a save agrees with its job.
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


# These calibrate a model and verify its conversion. Each statement answers only its own question.
PROBES = (
    ("Where do we keep shopping carts?", "Carts are stored in Redis and expire after a week."),
    ("Can I release at the end of the week?", "Nobody deploys to production on a Friday."),
    ("How are passwords protected?", "User passwords are hashed with Argon2 before storage."),
    ("Why is the report page slow?", "The monthly report runs one SQL query for every row."),
    ("Who approves a schema change?", "Database migrations need a review from the data team."),
    ("What is the largest file one can send?", "Uploads are limited to 20 MB by the gateway."),
    ("How do I run the tests?", "Use make test; it starts the containers that the suite needs."),
    ("Which time zone do the logs use?", "All timestamps are written in UTC, including in logs."),
    ("What happens when a payment fails?", "A declined charge is retried twice, a day apart."),
    ("How long are backups kept?", "Nightly snapshots are retained for thirty-five days."),
    ("Which browsers must work?", "We support the last two versions of Firefox and Chrome."),
    ("Why did the mobile app crash?", "The Android build died at launch on a missing font file."),
    ("When does the team meet?", "Stand-up is at half past nine, every day but Monday."),
    ("How is money represented?", "Amounts are whole cents with a currency code, never floats."),
    ("Where do translations come from?", "An agency delivers the German and French strings."),
    ("Who gets woken at night?", "The on-call engineer is paged when the error rate doubles."),
)
