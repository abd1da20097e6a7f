"""The Teamlore SDK. What `__all__` names is public; the modules behind it are not."""

from importlib import import_module

# Hooks start many times a minute, so nothing is imported until it is asked for; not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from teamlore.sdk.client import AsyncClient, Client
    from teamlore.sdk.pruning import prune
    from teamlore_core import __version__
    from teamlore_core.errors import (
        Conflict,
        Forbidden,
        Gone,
        Invalid,
        NotFound,
        TeamloreError,
        TooLarge,
        Unauthorized,
        Unavailable,
    )
    from teamlore_core.models import Page
    from teamlore_core.models.context import Context
    from teamlore_core.models.jobs import Job
    from teamlore_core.models.memories import Memory
    from teamlore_core.models.recall import Recalled, Result
    from teamlore_core.models.relations import Relation
    from teamlore_core.models.tasks import Task, Verdict
    from teamlore_core.text import count_tokens

__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "Context",
    "Forbidden",
    "Gone",
    "Invalid",
    "Job",
    "Memory",
    "NotFound",
    "Page",
    "Recalled",
    "Relation",
    "Result",
    "Task",
    "TeamloreError",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "Verdict",
    "__version__",
    "count_tokens",
    "prune",
]

# Where each name is defined. The rest are errors.
_MODULES = {
    "teamlore.sdk.client": ("AsyncClient", "Client"),
    "teamlore.sdk.pruning": ("prune",),
    "teamlore_core": ("__version__",),
    "teamlore_core.models": ("Page",),
    "teamlore_core.models.context": ("Context",),
    "teamlore_core.models.jobs": ("Job",),
    "teamlore_core.models.memories": ("Memory",),
    "teamlore_core.models.recall": ("Recalled", "Result"),
    "teamlore_core.models.relations": ("Relation",),
    "teamlore_core.models.tasks": ("Task", "Verdict"),
    "teamlore_core.text": ("count_tokens",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'teamlore' has no attribute {name!r}")
        modules = (module for module, names in _MODULES.items() if name in names)
        return getattr(import_module(next(modules, "teamlore_core.errors")), name)

    def __dir__() -> list[str]:
        return __all__
