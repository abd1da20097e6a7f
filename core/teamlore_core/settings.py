"""The server's settings. Each field is read from `TEAMLORE_` and its name in capitals."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
import platformdirs
from msgspec import Meta, Struct

from teamlore_core.errors import Misconfigured
from teamlore_core.weights import Weights

DEFAULT_MODEL = "intfloat/e5-small-v2"
# The value that turns an optional model off.
NO_MODEL = "none"

_NUMBER = re.compile(r"[\s()+.*-]*(?:\d[\s()+.*-]*){4,}")

_Seconds = Annotated[float, Meta(gt=0)]


class Settings(Struct, frozen=True, kw_only=True):
    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: str = ""
    neo4j_heap_mb: Annotated[int, Meta(ge=256)] = 1024
    neo4j_page_cache_mb: Annotated[int, Meta(ge=16)] = 768
    redis_url: str | None = None
    public_url: str | None = None
    cache_dir: str | None = None
    embedding_model: str | None = None
    embedding_url: str | None = None
    embedding_api_key: str | None = None
    embedding_dimensions: Annotated[int, Meta(ge=1, le=4096)] | None = None
    ranking: str = "default"
    runtime: Literal["auto", "onnx", "torch"] = "auto"
    conflict_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    redact_urls: bool = False
    redact_allow: str = ""
    llm_provider: Literal["anthropic", "openai", "openai-compatible"] | None = None
    llm_model: str | None = None
    llm_url: str | None = None
    llm_api_key: str | None = None
    llm_seconds: _Seconds = 120
    session_idle_days: Annotated[float, Meta(gt=0)] = 7
    job_lease_seconds: _Seconds = 20
    job_retry_seconds: _Seconds = 5
    job_step_seconds: _Seconds = 1800
    job_history_days: Annotated[float, Meta(gt=0)] = 90
    requests_per_minute: Annotated[int, Meta(ge=0)] = 6_000
    backup_dir: str | None = None
    backup_hours: Annotated[float, Meta(ge=0)] = 24
    backups_kept: Annotated[int, Meta(ge=1)] = 7

    def __post_init__(self) -> None:
        Weights.parse(self.ranking)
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
