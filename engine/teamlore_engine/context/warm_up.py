"""Asks what hooks ask, once at the start. Cold, it takes longer than a hook will wait."""

from contextlib import suppress

from teamlore_core.errors import TeamloreError
from teamlore_core.models.accounts import Namespace, User
from teamlore_core.models.context import ContextRequest
from teamlore_engine.backend import Backend
from teamlore_engine.context.builder import context
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.recall.relevance import chore_vectors
from teamlore_graph import keys
from teamlore_graph.access import Caller


def warm_up(backend: Backend) -> None:
    """Have Neo4j plan the queries, and the model embed its constants. No memory is read."""
    user = User(id=keys.new_id(), name="nobody", bot=True, admin=False, disabled=False)
    empty = Namespace(id=keys.new_id(), name="empty", former_names=[], role="reader")
    caller = Caller(user, (empty,), token_id="", token_hash="", token_expires_at=0, clock=0)
    with suppress(TeamloreError):
        context(backend, caller, ContextRequest(namespace=empty.name, budget=700))
        if isinstance(backend.models.current.embedder, LocalEmbedder):  # An API charges for it.
            chore_vectors(backend.models.current)
            asked = ContextRequest(namespace=empty.name, budget=700, query="Where are carts kept?")
            context(backend, caller, asked)
