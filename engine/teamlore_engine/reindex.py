"""Changes the store's embedding model, in committed batches that any worker can take up.

Recall goes by keywords until the workers have caught up.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import suppress

from teamlore_core.errors import Invalid, Misconfigured, NotFound
from teamlore_core.models.accounts import NewModel, Reindexing
from teamlore_engine.backend import Backend
from teamlore_engine.embedding.embedder import load_embedder, revision_for
from teamlore_engine.embedding.models import EmbeddingModel, measured_index
from teamlore_engine.pipeline.drafts import redraft
from teamlore_engine.pipeline.vectors import embed
from teamlore_graph.access import Access, Caller
from teamlore_graph.store import audit, episodes, memories, vector_index

_BATCH = 32


def start_reindex(backend: Backend, caller: Caller, request: NewModel) -> Reindexing:
    """Change the embedding model. For server administrators."""
    caller.require_admin()
    name, revision = request.model, revision_for(request.model)
    try:
        embedder = load_embedder(name, backend.settings, revision)
    except Misconfigured as error:
        raise Invalid(str(error)) from None
    with backend.database.view(Access.nothing()) as view:
        known = backend.models.refresh(view).index
        if known.complete or (known.model, known.revision) != (name, revision):
            index = measured_index(name, revision, embedder, known.generation + 1)
            vector_index.create(view, index)
            vector_index.switch(view, index)
            audit.record(view, caller.user.name, "store.reindex", name)
    return show_reindex(backend, caller)


def show_reindex(backend: Backend, caller: Caller) -> Reindexing:
    """How far a change of model has come. For server administrators."""
    caller.require_admin()
    with backend.database.view(Access.nothing()) as view:
        index = backend.models.refresh(view).index
        done, total = vector_index.reindex_progress(view, index)
    return Reindexing(model=index.model, complete=index.complete, done=done, total=total)


def run_batches(backend: Backend) -> Iterator[None]:
    """Do what is left of a reindex, if any. Yields after each batch."""
    with backend.database.view(Access.nothing()) as view:
        model = backend.models.refresh(view)
        if model.index.complete:
            return
        spaces = vector_index.all_spaces(view)
    for space in spaces:
        with suppress(NotFound):  # Its namespace was deleted meanwhile.
            yield from _reindex_space(backend, model, space)
    with backend.database.view(Access.nothing()) as view:
        spaces = vector_index.all_spaces(view)
        if not any(vector_index.outdated_ids(view, model.index, each) for each in spaces):
            vector_index.finish(view, model.index)


def _reindex_space(backend: Backend, model: EmbeddingModel, space: str) -> Iterator[None]:
    access = Access.to(space)
    # Taking the lock waits out a writer that began under the old model.
    with backend.database.writing(access, space) as view:
        ids = vector_index.outdated_ids(view, model.index, space)
    for start in range(0, len(ids), _BATCH):
        if backend.models.current is not model:
            return
        _reindex_batch(backend, model, access, ids[start : start + _BATCH])
        yield


def _reindex_batch(
    backend: Backend, model: EmbeddingModel, access: Access, ids: Sequence[str]
) -> None:
    """Chunk and embed the memories again. The new model may need smaller chunks."""
    with backend.database.view(access) as view:
        records = memories.having(view, "id", ids)
        bodies = memories.bodies(view, records)
        texts = episodes.embedded_texts(view, ids)
    embedded = embed(model, [redraft(record, bodies.get(record.id)) for record in records])
    vectors = model.embedder.embed_passages(list(texts.values())).tolist() if texts else []
    with backend.database.writing(access, *access.writable) as view:
        if backend.models.refresh(view) is not model:
            return
        # One that was edited meanwhile has the new model's vectors already.
        unchanged = [
            dataclasses.replace(embedded[stored.id], record=stored)
            for stored in memories.having(view, "id", embedded)
            if stored.submitted_at == embedded[stored.id].record.submitted_at
        ]
        memories.put(view, model.index, unchanged)
        episodes.set_vectors(view, dict(zip(texts, vectors, strict=True)))
