"""What a server process needs in order to do any work."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field

from teamlore_core.errors import Unavailable
from teamlore_core.settings import Settings
from teamlore_engine.cache import RecallCache
from teamlore_engine.codemap.map import CodeMaps
from teamlore_engine.counter import UsageCounter
from teamlore_engine.embedding.models import EmbeddingModels
from teamlore_engine.inference.loader import LazyModel, optional_model
from teamlore_engine.queue import JobQueue, key_prefix, open_redis
from teamlore_graph.access import Account
from teamlore_graph.database import Database
from teamlore_graph.schema import migrate

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backend:
    settings: Settings
    database: Database
    models: EmbeddingModels
    queue: JobQueue
    # These two load on first use, so a worker never pays for the reranker.
    conflict_model: LazyModel | None
    reranker: LazyModel | None
    recall_cache: RecallCache = field(default_factory=RecallCache)
    code_maps: CodeMaps = field(default_factory=CodeMaps)
    counter: UsageCounter = field(default_factory=UsageCounter)
    # The accounts by user id, each with the revision of the accounts at which it was read.
    accounts: dict[str, tuple[int, Account]] = field(default_factory=dict)
    # When the API last refused requests because their user had too many under way.
    refusals: deque[float] = field(default_factory=lambda: deque(maxlen=10_000))


def open_backend(settings: Settings) -> Backend:
    """Wait for Neo4j, bring the store up to date, and load its embedding model."""
    database = Database(settings)
    open_redis(settings)  # A wrong URL is reported before the wait.
    conflicts = optional_model(settings.conflict_model, settings, "PairEncoder")
    reranker = optional_model(settings.rerank_model, settings)
    waited = 0
    while True:
        try:
            migrate(database, settings.backup_dir)
            models = EmbeddingModels(database, settings)
            queue = JobQueue(settings, key_prefix(settings))
            return Backend(settings, database, models, queue, conflicts, reranker)
        except Unavailable as error:
            level = logging.WARNING if waited % 60 == 59 else logging.DEBUG
            _log.log(level, "Still waiting, and will keep trying. The last answer: %s", error)
            time.sleep(1)
            waited += 1
