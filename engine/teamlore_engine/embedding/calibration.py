"""Puts any model's cosines on one scale, by measuring it on a few fixed sentences."""

import numpy as np

from teamlore_engine.embedding.base import Embedder
from teamlore_graph.vectors import Calibration, Vector

# Each question is answered by its own statement and by none of the others.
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


def calibrate(embedder: Embedder) -> tuple[Calibration, int]:
    """Return the model's calibration and the width of its vectors."""
    questions = embedder.embed_queries([question for question, _ in PROBES])
    statements = embedder.embed_passages([statement for _, statement in PROBES])
    cosines = questions @ statements.T
    others = ~np.eye(len(PROBES), dtype=bool)
    calibration = Calibration(
        unrelated=float(cosines[others].mean()),
        answering=float(cosines.diagonal().mean()),
        between_passages=float((statements @ statements.T)[others].mean()),
    )
    return calibration, statements.shape[1]


def typical_passage(embedder: Embedder) -> Vector:
    """Return the mean vector of statements on many subjects."""
    mean: Vector = embedder.embed_passages([statement for _, statement in PROBES]).mean(axis=0)
    return mean
