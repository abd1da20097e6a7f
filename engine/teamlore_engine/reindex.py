"""Changes the store's embedding model, in committed batches that any worker can take up.

The new vectors are first stored beside the old ones, while the old model goes on serving. Then the
store switches, and the few memories that are left are rewritten: only then does recall go by
keywords. Last, the old vectors are deleted.
"""

import dataclasses
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from teamlore_core.errors import Conflict, Invalid, Misconfigured, NotFound
from teamlore_core.models.accounts import NewModel, Reindexing
from teamlore_core.settings import DEFAULT_MODEL
from teamlore_engine.backend import Backend
from teamlore_engine.embedding.embedder import Embedder, load_embedder, revision_for
from teamlore_engine.embedding.models import EmbeddingModel, measured_index
from teamlore_engine.pipeline.drafts import redraft
from teamlore_engine.pipeline.vectors import embed
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.store import audit, episodes, memories, vector_index
from teamlore_graph.store.vector_index import VectorIndex

# The defaults of earlier releases.
_FORMER_DEFAULTS = ("intfloat/e5-small-v2",)
_BATCH = 32

_log = logging.getLogger(__name__)


def start_reindex(backend: Backend, caller: Caller, request: NewModel) -> Reindexing:
    """Change the embedding model. For server administrators."""
    caller.require_admin()
    name, revision = request.model, revision_for(request.model)
    try:
        embedder = load_embedder(name, backend.settings, revision)
    except Misconfigured as error:
        raise Invalid(str(error)) from None
    view = backend.database.unscoped
    known, is_under_way = _target(backend)
    if not (is_under_way and (known.model, known.revision) == (name, revision)):
        generation = vector_index.next_generation(view)
        index = measured_index(name, revision, embedder, chosen=True, generation=generation)
        if not vector_index.plan(view, index):
            raise Conflict("Another reindex has just begun. Try again.")
        audit.record(view, caller.user.name, "store.reindex", name)
    return show_reindex(backend, caller)


def show_reindex(backend: Backend, caller: Caller) -> Reindexing:
    """How far a change of model has come. For server administrators."""
    caller.require_admin()
    index, is_under_way = _target(backend)
    done, total = vector_index.reindex_progress(backend.database.unscoped, index)
    return Reindexing(model=index.model, complete=not is_under_way, done=done, total=total)


def move_to_default(backend: Backend) -> None:
    """Start a reindex if the store has an earlier release's default, and ours can be loaded."""
    view = backend.database.unscoped
    generation = vector_index.next_generation(view)
    known, _ = _target(backend)
    if known.is_chosen or known.model not in _FORMER_DEFAULTS:
        return
    revision = revision_for(DEFAULT_MODEL)
    try:
        embedder = load_embedder(DEFAULT_MODEL, backend.settings, revision)
    except Misconfigured as error:
        _log.warning("The store stays on %s for now. %s", known.model, error)
        return
    index = measured_index(DEFAULT_MODEL, revision, embedder, chosen=False, generation=generation)
    if vector_index.plan(view, index):
        audit.record(view, "teamlore", "store.reindex", DEFAULT_MODEL)


def run_batches(backend: Backend) -> Iterator[None]:
    """Do the next stage of a reindex, if any. Yields after each batch."""
    view = backend.database.unscoped
    upcoming, model = vector_index.upcoming(view), backend.models.refresh(view)
    if upcoming:
        yield from _fill_and_switch(backend, upcoming)
    elif not model.index.complete:
        yield from _catch_up(backend)
    elif model.index.has_leftovers:
        # This is a call later than the switch, so recalls that began before it have ended.
        yield from _delete_leftovers(backend, model.index)


def _target(backend: Backend) -> tuple[VectorIndex, bool]:
    """Return the index that the store has or is moving to, and whether it is still moving."""
    view = backend.database.unscoped
    upcoming, present = vector_index.upcoming(view), backend.models.refresh(view).index
    return upcoming or present, bool(upcoming) or not present.complete


def _fill_and_switch(backend: Backend, index: VectorIndex) -> Iterator[None]:
    view = backend.database.unscoped
    embedder = load_embedder(index.model, backend.settings, index.revision)
    vector_index.create(view, index)
    # The second pass takes what was written during the first, which may have been long.
    for _ in range(2):
        for space, ids in _batches(backend, partial(vector_index.outdated_ids, index=index)):
            if vector_index.upcoming(view) != index:
                return
            with suppress(NotFound):  # Its namespace was deleted meanwhile.
                _add_vectors(backend, index, embedder, space, ids)
            yield
    if vector_index.upcoming(view) == index:
        vector_index.switch(view, index)
        yield from _catch_up(backend)


def _catch_up(backend: Backend) -> Iterator[None]:
    """Rewrite the memories that still lack their vectors, and open the index to recall."""
    view = backend.database.unscoped
    model = backend.models.refresh(view)
    outdated = partial(vector_index.outdated_ids, index=model.index)
    for space, ids in _batches(backend, outdated):
        if _target(backend)[0] != model.index:
            return
        with suppress(NotFound):
            _rewrite(backend, model, space, ids)
        yield
    is_done = not any(outdated(view, space) for space in vector_index.all_spaces(view))
    if is_done and not model.index.complete:
        vector_index.amend(view, model.index, complete=True, has_leftovers=True)


def _delete_leftovers(backend: Backend, index: VectorIndex) -> Iterator[None]:
    vector_index.drop_earlier_indexes(backend.database.unscoped, index)
    for space, ids in _batches(backend, vector_index.memory_ids):
        with suppress(NotFound), backend.database.writing(Access.to(space), space) as view:
            vector_index.drop_earlier_vectors(view, index, ids)
        yield
    vector_index.amend(backend.database.unscoped, index, has_leftovers=False)


def _batches(
    backend: Backend, ids_in: Callable[[View, str], list[str]]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each space with its `ids_in`, a batch at a time."""
    for space in vector_index.all_spaces(backend.database.unscoped):
        ids = []
        # Taking the lock waits out a writer that began under the old model.
        with suppress(NotFound), backend.database.writing(Access.to(space), space) as view:
            ids = ids_in(view, space)
        for start in range(0, len(ids), _BATCH):
            yield space, ids[start : start + _BATCH]


def _add_vectors(
    backend: Backend, index: VectorIndex, embedder: Embedder, space: str, ids: Sequence[str]
) -> None:
    """Embed the memories' chunks as they are. One that the model cannot read whole is left out."""
    view = backend.database.view(Access.to(space))
    chunks = vector_index.linked_chunks(view, ids)
    texts = {id_: [chunk.searched_text for chunk in own] for id_, own in chunks.items()}
    texts = {id_: own for id_, own in texts.items() if all(map(embedder.fits, own))}
    if not texts:
        return
    rows = iter(embedder.embed_passages([text for own in texts.values() for text in own]))
    vectors = {id_: [next(rows) for _ in own] for id_, own in texts.items()}
    entities = _entity_vectors(view, embedder, list(texts))
    with backend.database.writing(view.access, space) as view:
        stored = vector_index.linked_chunks(view, ids)
        unchanged = {id_: own for id_, own in vectors.items() if stored.get(id_) == chunks[id_]}
        vector_index.add_vectors(view, index, unchanged)
        episodes.set_vectors(view, entities)


def _rewrite(backend: Backend, model: EmbeddingModel, space: str, ids: Sequence[str]) -> None:
    """Chunk and embed the memories again. The new model may need smaller chunks."""
    view = backend.database.view(Access.to(space))
    records = memories.having(view, "id", ids)
    bodies = memories.bodies(view, records)
    embedded = embed(model, [redraft(record, bodies.get(record.id)) for record in records])
    entities = _entity_vectors(view, model.embedder, ids)
    with backend.database.writing(view.access, space) as view:
        if backend.models.refresh(view) is not model:
            return
        # One that was edited meanwhile has the new model's vectors already.
        unchanged = [
            dataclasses.replace(embedded[stored.id], record=stored)
            for stored in memories.having(view, "id", embedded)
            if stored.submitted_at == embedded[stored.id].record.submitted_at
        ]
        memories.put(view, model.index, unchanged)
        episodes.set_vectors(view, entities)


def _entity_vectors(view: View, embedder: Embedder, ids: Sequence[str]) -> dict[str, list[float]]:
    texts = episodes.embedded_texts(view, ids)
    vectors = embedder.embed_passages(list(texts.values())).tolist() if texts else []
    return dict(zip(texts, vectors, strict=True))
