"""The routes of the HTTP API.

Most serve a use case of the engine as it is, so its parameters and its docstring are what the
OpenAPI schema shows; `routing` has the rules. The functions here add what only HTTP needs.
"""

from typing import Annotated

from litestar import Response
from litestar.openapi import ResponseSpec
from litestar.params import QueryParameter

from teamlore_api import cookies
from teamlore_api.monitoring import exposition
from teamlore_api.routing import AnyRequest, delete, get, patch, post, put
from teamlore_core import limits
from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.models.accounts import Credentials, SignIn
from teamlore_core.models.memories import Forgotten, NewMemory, SavedMemory
from teamlore_core.models.subgraph import Graph
from teamlore_engine import coverage, health, reindex, tasks, usage
from teamlore_engine.accounts import authentication, namespaces, users
from teamlore_engine.archives import backups, exports, restores
from teamlore_engine.backend import Backend
from teamlore_engine.check import findings
from teamlore_engine.code import files, staleness
from teamlore_engine.context import briefing, builder
from teamlore_engine.ingest import intake, jobs
from teamlore_engine.memories import (
    candidates,
    edit,
    forget,
    graph,
    inbox,
    promotion,
    read,
    relations,
    save,
)
from teamlore_engine.topics import listing, topic
from teamlore_graph.access import Caller

_Ids = Annotated[list[str] | None, QueryParameter(max_items=limits.GRAPH_NODES)]
_NO_REPORT = {204: ResponseSpec(None, description="Forgotten, and no report was asked for.")}
_RESTORE = "One step of `teamlore restore`. For server administrators."


def save_memory(
    backend: Backend, caller: Caller, memory: NewMemory, key: str | None
) -> Response[SavedMemory]:
    """Save one memory, recallable at once. A duplicate refreshes the original and answers 200."""
    saved = save.save(backend, caller, memory, key)
    return Response(saved, status_code=200 if saved.duplicate else 201)


def forget_memory(
    backend: Backend, caller: Caller, memory_id: str, if_version: str | None, report: bool = False
) -> Response[Forgotten | None]:
    """Delete the memory and all that was derived from it. `report` says what is current again."""
    forgotten = forget.forget(backend, caller, memory_id, if_version)
    return Response(forgotten) if report else Response(None, status_code=204)


def show_graph(
    backend: Backend,
    caller: Caller,
    namespace: str | None,
    memory: _Ids = None,
    impact: _Ids = None,
    until: str | None = None,
    weak: bool = False,
    limit: Annotated[int, QueryParameter(ge=1, le=limits.GRAPH_NODES)] = 60,
) -> Graph:
    """Each `memory` with its neighbours, and each `impact` with all that depends on it.

    With neither, the namespace's latest decisions that have relations, up to the date `until`.
    `weak` adds the relations of mere similarity.
    """
    request = graph.GraphRequest(namespace, memory or [], impact or [], until, weak, limit)
    return graph.show_graph(backend, caller, request)


def sign_in(backend: Backend, request: AnyRequest, credentials: Credentials) -> Response[SignIn]:
    """Trade a token, or the code of a one-time link, for a cookie. For browsers."""
    if request.content_type[0] != "application/json":  # No other site's form can send that.
        raise Invalid("Send this request as `Content-Type: application/json`.")
    user, secret = authentication.sign_in(backend, credentials)
    cookie = cookies.header(request, secret, authentication.SIGN_IN_SECONDS)
    return Response(SignIn(user=user, csrf=cookies.csrf_for(secret)), headers=cookie)


async def show_sign_in(caller: Caller, request: AnyRequest) -> SignIn:
    """Who the cookie belongs to."""
    return SignIn(user=caller.user, csrf=cookies.csrf_for(_cookie(request)))


def sign_out(backend: Backend, request: AnyRequest) -> Response[None]:
    authentication.sign_out(backend, _cookie(request))
    return Response(None, headers=cookies.header(request, "", 0))


def _cookie(request: AnyRequest) -> str:
    if secret := cookies.secret_in(request):
        return secret
    raise Unauthorized("No browser is signed in with this request.")


async def live() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


def ready(backend: Backend) -> dict[str, str]:
    """Saves and recall work."""
    health.require_ready(backend)
    return {"status": "ok"}


def metrics(backend: Backend) -> bytes:
    """For Prometheus. Any token will do, such as that of a bot with no role."""
    return exposition(health.server_status(backend))


# By the tag that the schema lists them under.
ROUTES = {
    "Memories": [
        post("/v1/memories", save_memory),
        get("/v1/memories", read.list_memories),
        get("/v1/decisions", read.list_decisions),
        get("/v1/changes", read.show_changes),
        get("/v1/memories/{id:str}", read.show_memory),
        get("/v1/memories/{id:str}/markdown", read.show_markdown),
        get("/v1/memories/{id:str}/history", read.show_history),
        get("/v1/memories/{id:str}/impact", read.show_impact),
        patch("/v1/memories/{id:str}", edit.edit_memory),
        delete("/v1/memories/{id:str}", forget_memory, status_code=200, responses=_NO_REPORT),
        post("/v1/forget", forget.forget_matching, status_code=200),
        get("/v1/allow-list", read.show_allow_list, "allow_list"),
    ],
    "Recall": [
        post("/v1/recall", usage.recall, status_code=200),
        post("/v1/context", builder.context, status_code=200),
    ],
    "Relations": [
        post("/v1/relations", relations.add_relation),
        get("/v1/relations", relations.list_relations),
        delete("/v1/relations/{id:str}", relations.remove_relation),
        get("/v1/graph", show_graph),
    ],
    "Inbox": [
        get("/v1/inbox", inbox.list_inbox),
        get("/v1/candidates", candidates.list_candidates),
        put("/v1/candidates/{id:str}", candidates.settle_candidate),
    ],
    "Usage": [
        post("/v1/memories/{id:str}/mark", usage.mark_memory, status_code=200),
        get("/v1/report", usage.report),
    ],
    "Jobs": [
        post("/v1/ingest", intake.submit, "ingest", status_code=202),
        get("/v1/sources", jobs.list_sources),
        get("/v1/jobs", jobs.list_jobs),
        get("/v1/jobs/{id:str}", jobs.show_job),
        post("/v1/jobs/{id:str}/cancel", jobs.cancel_job, status_code=200),
        post("/v1/jobs/{id:str}/retry", jobs.retry_job, status_code=200),
    ],
    "Namespaces": [
        post("/v1/namespaces", namespaces.create_namespace),
        get("/v1/namespaces", namespaces.list_namespaces),
        patch("/v1/namespaces", namespaces.change_namespace),
        delete("/v1/namespaces", namespaces.delete_namespace),
        put("/v1/members", namespaces.grant_role),
        get("/v1/members", namespaces.list_members),
        delete("/v1/members", namespaces.revoke_role),
    ],
    "Users": [
        post("/v1/users", users.add_user),
        get("/v1/users", users.list_users),
        patch("/v1/users/{name:str}", users.change_user),
        post("/v1/tokens", users.issue_token),
        get("/v1/tokens", users.list_tokens),
        delete("/v1/tokens/{id:str}", users.revoke_token),
        get("/v1/audit", namespaces.list_audit),
    ],
    "Signing in": [
        post("/v1/sign-in", sign_in, status_code=200, public=True),
        get("/v1/sign-in", show_sign_in),
        delete("/v1/sign-in", sign_out),
        post("/v1/sign-in/links", authentication.make_sign_in_link),
    ],
    "Working context": [
        get("/v1/tasks", tasks.list_tasks),
        put("/v1/tasks", tasks.update_task),
        post("/v1/tasks/next", tasks.iterate, status_code=200),
        post("/v1/tasks/fail", tasks.fail_todo, status_code=200),
        post("/v1/tasks/close", tasks.close_task, status_code=200),
        post("/v1/checkpoint", promotion.checkpoint, status_code=200),
        get("/v1/review", promotion.list_review),
        post("/v1/memories/{id:str}/accept", promotion.accept, status_code=200),
        post("/v1/memories/{id:str}/promote", promotion.promote, status_code=200),
    ],
    "Code": [
        get("/v1/code", files.list_code),
        get("/v1/coverage", coverage.show_coverage),
        post("/v1/why", briefing.why, status_code=200),
        post("/v1/find", files.find, status_code=200),
        post("/v1/memories/{id:str}/confirm", staleness.confirm, status_code=200),
        post("/v1/check", findings.check, status_code=200),
        post("/v1/check/dismiss", findings.dismiss, status_code=204),
        post("/v1/check/confirm", findings.confirm_link, status_code=200),
    ],
    "Topics": [
        get("/v1/topics", listing.list_topics),
        get("/v1/topic", topic.show_topic),
    ],
    "Export and backup": [
        get("/v1/export", exports.export),
        post("/v1/backup", backups.backup, status_code=200),
        post("/v1/restore", restores.restore, status_code=200, description=_RESTORE),
    ],
    "Store": [
        post("/v1/reindex", reindex.start_reindex, status_code=202),
        get("/v1/reindex", reindex.show_reindex),
    ],
    "Health": [
        get("/health/live", live, public=True),
        get("/health/ready", ready, public=True),
        get("/v1/health", health.show_health, "health"),
        get("/metrics", metrics, media_type="text/plain; version=0.0.4"),
    ],
}
