"""The server's settings. Each field is read from `TEAMLORE_` and its name in capitals.

`make docs` copies each field's docstring into docs/reference/settings.md.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
import platformdirs
from msgspec import Meta, Struct

from teamlore_core.errors import Misconfigured

DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
# The value that turns an optional model off.
NO_MODEL = "none"

_NUMBER = re.compile(r"[\s()+.*-]*(?:\d[\s()+.*-]*){4,}")

_Seconds = Annotated[float, Meta(gt=0)]


class Settings(Struct, frozen=True, kw_only=True):
    neo4j_uri: str | None = None
    """A Neo4j to use instead of starting one."""
    neo4j_user: str = "neo4j"
    """The user name for that Neo4j."""
    neo4j_password: str = ""
    """The password for that Neo4j."""
    neo4j_database: str = "neo4j"
    """The database in that Neo4j, which Teamlore takes for itself."""
    neo4j_heap_mb: Annotated[int, Meta(ge=256)] = 1024
    """The heap of the Neo4j that `serve` or Compose starts."""
    neo4j_page_cache_mb: Annotated[int, Meta(ge=16)] = 768
    """The page cache of that Neo4j."""
    redis_url: str | None = None
    """A Redis to use instead of starting one. Other applications may share it."""

    public_url: str | None = None
    """The address at which others reach the server. Printed links use it."""
    cache_dir: str | None = None
    """Where downloads are kept. By default, the user's cache folder."""

    embedding_model: str | None = None
    """The embedding model of a new store, in place of the default. The store then keeps it."""
    embedding_url: str | None = None
    """The address of an embedding API, if it is not the provider's own."""
    embedding_api_key: str | None = None
    """The key for an embedding API."""
    embedding_dimensions: Annotated[int, Meta(ge=1, le=4096)] | None = None
    """Asks an embedding API for shorter vectors."""
    embedding_window: Annotated[int, Meta(ge=256)] | None = None
    """How many tokens an embedding API's model reads. Set it if that is under 1,000."""
    ranking: str = "default"
    """The weights of recall's ranking signals, as in `keyword=0.5,recency=0.1`."""
    runtime: Literal["auto", "onnx", "torch"] = "auto"
    """What runs local models: `onnx`, `torch`, or `auto` for torch only on an NVIDIA GPU."""
    conflict_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    """The model behind suggestions: the default, a folder with a copy of it, or `none`."""
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """The model behind `recall --rerank`, or `none`."""

    redact_urls: bool = False
    """Whether to mask whole URLs, and not only the credentials in them."""
    redact_allow: str = ""
    """E-mail addresses and numbers that are never masked, separated by commas."""

    llm_provider: Literal["anthropic", "openai", "openai-compatible"] | None = None
    """An optional LLM that finds more entities: `anthropic`, `openai` or `openai-compatible`."""
    llm_model: str | None = None
    """The LLM's name."""
    llm_url: str | None = None
    """The LLM's address."""
    llm_api_key: str | None = None
    """The LLM's key."""
    llm_seconds: _Seconds = 120
    """How long the LLM may take over one memory."""

    session_idle_days: Annotated[float, Meta(gt=0)] = 7
    """How long a session's memories are kept after its latest save."""
    job_lease_seconds: _Seconds = 20
    """How long a silent worker keeps its job before another worker takes it."""
    job_retry_seconds: _Seconds = 5
    """The pause before a job's first retry. It doubles with each retry."""
    job_step_seconds: _Seconds = 1800
    """How long one batch may take, besides an LLM's time, before its worker counts as hung."""
    job_history_days: Annotated[float, Meta(gt=0)] = 90
    """How long a finished job and its `Idempotency-Key` are kept."""
    requests_at_once: Annotated[int, Meta(ge=1)] | None = None
    """How many requests of [one kind](limits.md#fair-shares) run at once for a user. By default,
    half the number of cores."""
    requests_per_minute: Annotated[int, Meta(ge=0)] = 6_000
    """The rate limit for each token. 0 turns off all rate limits."""

    backup_dir: str | None = None
    """Where backups are written. For `serve`, `backups` in the data folder by default."""
    backup_hours: Annotated[float, Meta(ge=0)] = 24
    """The time between scheduled backups. 0 turns them off."""
    backups_kept: Annotated[int, Meta(ge=1)] = 7
    """How many scheduled backups are kept."""

    def __post_init__(self) -> None:
        if self.neo4j_database != "neo4j" and not self.neo4j_uri:
            raise Misconfigured("TEAMLORE_NEO4J_DATABASE needs TEAMLORE_NEO4J_URI.")
        if self.llm_provider and not self.llm_model:
            raise Misconfigured("TEAMLORE_LLM_PROVIDER needs TEAMLORE_LLM_MODEL.")
        if self.llm_provider == "openai-compatible" and not self.llm_url:
            raise Misconfigured("An OpenAI-compatible LLM needs TEAMLORE_LLM_URL.")
        if not all("@" in entry or _NUMBER.fullmatch(entry) for entry in self.allow_list):
            raise Misconfigured(
                "TEAMLORE_REDACT_ALLOW takes e-mail addresses and numbers, separated by commas, "
                "such as oncall@example.com,*@bots.example.com,+1 415 555 0100."
            )

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        values = {}
        for field in msgspec.structs.fields(cls):
            variable = variable_for(field.name)
            if text := environment.get(variable, "").strip():
                try:
                    values[field.name] = msgspec.convert(text, field.type, strict=False)
                except msgspec.ValidationError as error:
                    raise Misconfigured(f"{variable} cannot be used: {error}.") from None
        return cls(**values)

    @property
    def allow_list(self) -> list[str]:
        return [entry.strip() for entry in self.redact_allow.split(",") if entry.strip()]

    @property
    def cache_folder(self) -> Path:
        if self.cache_dir:
            return Path(self.cache_dir).expanduser().absolute()
        return platformdirs.user_cache_path("teamlore", appauthor=False)


def variable_for(field: str) -> str:
    return f"TEAMLORE_{field.upper()}"
