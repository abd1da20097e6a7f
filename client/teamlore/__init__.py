"""The Teamlore SDK. What `__all__` names is public; the modules behind it are not."""

from teamlore.client import AsyncClient, Client
from teamlore_core import __version__
from teamlore_core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    TeamloreError,
    TooLarge,
    Unauthorized,
    Unavailable,
)
from teamlore_core.models.base import Page
from teamlore_core.models.jobs import Job
from teamlore_core.models.memories import Memory
from teamlore_core.models.recall import Recalled, Result
from teamlore_core.models.relations import Relation
from teamlore_core.tokens import count_tokens

__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "Forbidden",
    "Invalid",
    "Job",
    "Memory",
    "NotFound",
    "Page",
    "Recalled",
    "Relation",
    "Result",
    "TeamloreError",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "__version__",
    "count_tokens",
]
