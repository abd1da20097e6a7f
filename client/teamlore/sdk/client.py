"""The blocking and the async client. Their methods are described in `teamlore.sdk.calls`."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args

import httpx

from teamlore.sdk import allow_list
from teamlore.sdk.calls import accounts as account_calls
from teamlore.sdk.calls import code as code_calls
from teamlore.sdk.calls import context as working_calls
from teamlore.sdk.calls import jobs as job_calls
from teamlore.sdk.calls import memories as memory_calls
from teamlore.sdk.calls.jobs import Ingested
from teamlore.sdk.calls.parts import require_completed, split_ingest
from teamlore.sdk.connection import Connection, find_connection, is_plain_and_local
from teamlore.sdk.retrying import RetryPolicy
from teamlore.sdk.transport import Call, network_errors
from teamlore_core import __version__
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models.jobs import FINISHED_STATES, Job

P = ParamSpec("P")
T = TypeVar("T")

_LONGEST_POLL_SECONDS = 0.5


def _blocking(describe: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return client._send(describe(*args, **kwargs))

    return _documented(method, describe)


def _awaitable(
    describe: Callable[P, Call[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(client: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await client._send(describe(*args, **kwargs))

    return _documented(method, describe)


def _blocking_in_parts(
    describe: Callable[P, Call[Ingested]],
) -> Callable[Concatenate["Client", P], Ingested]:
    def method(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Ingested:
        *parts, last = split_ingest(describe(*args, **kwargs))
        receipts = [client._send(part) for part in parts]
        earlier = [require_completed(client.wait(receipt.job_id)) for receipt in receipts]
        return Ingested(job_id=client._send(last).job_id, earlier=earlier)

    return _documented(method, describe)


def _awaitable_in_parts(
    describe: Callable[P, Call[Ingested]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, Ingested]]:
    async def method(client: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Ingested:
        *parts, last = split_ingest(describe(*args, **kwargs))
        receipts = [await client._send(part) for part in parts]
        earlier = [require_completed(await client.wait(receipt.job_id)) for receipt in receipts]
        return Ingested(job_id=(await client._send(last)).job_id, earlier=earlier)

    return _documented(method, describe)


def _documented(method: T, describe: Callable[..., Any]) -> T:
    """Give a method the name, docstring and parameters that `help` should show."""
    signature = inspect.signature(describe)
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    shown = signature.replace(
        parameters=[own, *signature.parameters.values()],
        return_annotation=get_args(signature.return_annotation)[0],
    )
    for name in ("__name__", "__doc__"):
        setattr(method, name, getattr(describe, name))
    setattr(method, "__signature__", shown)  # noqa: B010
    return method


def _opened(http: Callable[..., T], to: Connection, timeout: float) -> T:
    headers = {"Authorization": f"Bearer {to.token}", "User-Agent": f"teamlore/{__version__}"}
    with network_errors(to.url):
        url = httpx.URL(to.url)
    try:
        return http(
            base_url=url,
            headers=headers,
            timeout=httpx.Timeout(timeout, connect=5),
            # Certificates are slow to load. No redirect is followed, so http never needs them.
            verify=not to.url.startswith("http://"),
            trust_env=not is_plain_and_local(to.url),
        )
    except (ImportError, ValueError, httpx.InvalidURL):  # Their messages may quote a password.
        raise Invalid(
            "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY cannot be used. A SOCKS proxy needs "
            "the package socksio, and NO_PROXY takes IPv6 addresses without brackets or a range."
        ) from None
    except OSError as error:  # The certificates are all that it reads.
        raise Invalid(f"SSL_CERT_FILE cannot be used: {error}") from None


def _pause_for(job: Job, started: float, timeout: float | None) -> float:
    """Return how long to sleep before asking again: briefly at first, as most jobs are short."""
    waited = time.monotonic() - started
    if timeout is not None and waited >= timeout:
        raise TimeoutError(f"The job {job.id} is still {job.state}.")
    return min(0.02 + waited / 10, _LONGEST_POLL_SECONDS)


class Client:
    """Talks to a Teamlore server. Without arguments, it finds one as the command does."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60):
        connection = find_connection(url, token)
        self.url, self._timeout = connection.url, timeout
        self._http = _opened(httpx.Client, connection, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def wait(
        self,
        job_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[Job], object] | None = None,
    ) -> Job:
        """Return the job once it has completed, failed or been cancelled."""
        started = time.monotonic()
        while (job := self.job(job_id)).state not in FINISHED_STATES:
            if on_progress:
                on_progress(job)
            time.sleep(_pause_for(job, started, timeout))
        return job

    def _send(self, call: Call[T]) -> T:
        patience = RetryPolicy(self._timeout, repeatable=call.is_repeatable)
        with network_errors(self.url):
            request = call.request(self._http)
            if question := allow_list.question_before(call, request):
                with suppress(NotFound):  # Then the call itself says what is wrong.
                    call = allow_list.with_answer(call, self.url, self._send(question))
                    request = call.request(self._http)
            while pause := patience.pause_after(response := self._http.send(request)):
                time.sleep(pause)
        return call.read(response)

    save = _blocking(memory_calls.save)
    recall = _blocking(memory_calls.recall)
    memories = _blocking(memory_calls.memories)
    changes = _blocking(memory_calls.changes)
    memory = _blocking(memory_calls.memory)
    history = _blocking(memory_calls.history)
    impact = _blocking(memory_calls.impact)
    edit = _blocking(memory_calls.edit)
    forget = _blocking(memory_calls.forget)
    forget_all = _blocking(memory_calls.forget_all)
    link = _blocking(memory_calls.link)
    unlink = _blocking(memory_calls.unlink)
    relations = _blocking(memory_calls.relations)

    context = _blocking(working_calls.context)
    checkpoint = _blocking(working_calls.checkpoint)
    promote = _blocking(working_calls.promote)
    review = _blocking(working_calls.review)
    accept = _blocking(working_calls.accept)
    tasks = _blocking(working_calls.tasks)
    update_task = _blocking(working_calls.update_task)
    next_iteration = _blocking(working_calls.next_iteration)
    fail_todo = _blocking(working_calls.fail_todo)
    close_task = _blocking(working_calls.close_task)

    code_files = _blocking(code_calls.code_files)
    why = _blocking(code_calls.why)
    find = _blocking(code_calls.find)
    confirm = _blocking(code_calls.confirm)
    check = _blocking(code_calls.check)
    dismiss = _blocking(code_calls.dismiss)

    ingest = _blocking_in_parts(job_calls.ingest)
    sources = _blocking(job_calls.sources)
    job = _blocking(job_calls.job)
    jobs = _blocking(job_calls.jobs)
    cancel_job = _blocking(job_calls.cancel_job)
    retry_job = _blocking(job_calls.retry_job)

    audit = _blocking(account_calls.audit)
    health = _blocking(account_calls.health)
    reindex = _blocking(account_calls.reindex)
    reindexing = _blocking(account_calls.reindexing)
    add_user = _blocking(account_calls.add_user)
    edit_user = _blocking(account_calls.edit_user)
    users = _blocking(account_calls.users)
    issue_token = _blocking(account_calls.issue_token)
    revoke_token = _blocking(account_calls.revoke_token)
    tokens = _blocking(account_calls.tokens)
    sign_in_link = _blocking(account_calls.sign_in_link)
    create_namespace = _blocking(account_calls.create_namespace)
    edit_namespace = _blocking(account_calls.edit_namespace)
    delete_namespace = _blocking(account_calls.delete_namespace)
    namespaces = _blocking(account_calls.namespaces)
    grant = _blocking(account_calls.grant)
    revoke = _blocking(account_calls.revoke)
    members = _blocking(account_calls.members)


class AsyncClient:
    """`Client`, for asyncio."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60):
        connection = find_connection(url, token)
        self.url, self._timeout = connection.url, timeout
        self._http = _opened(httpx.AsyncClient, connection, timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def wait(
        self,
        job_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[Job], object] | None = None,
    ) -> Job:
        """Return the job once it has completed, failed or been cancelled."""
        started = time.monotonic()
        while (job := await self.job(job_id)).state not in FINISHED_STATES:
            if on_progress:
                on_progress(job)
            await asyncio.sleep(_pause_for(job, started, timeout))
        return job

    async def _send(self, call: Call[T]) -> T:
        patience = RetryPolicy(self._timeout, repeatable=call.is_repeatable)
        with network_errors(self.url):
            request = call.request(self._http)
            if question := allow_list.question_before(call, request):
                with suppress(NotFound):
                    call = allow_list.with_answer(call, self.url, await self._send(question))
                    request = call.request(self._http)
            while pause := patience.pause_after(response := await self._http.send(request)):
                await asyncio.sleep(pause)
        return call.read(response)

    save = _awaitable(memory_calls.save)
    recall = _awaitable(memory_calls.recall)
    memories = _awaitable(memory_calls.memories)
    changes = _awaitable(memory_calls.changes)
    memory = _awaitable(memory_calls.memory)
    history = _awaitable(memory_calls.history)
    impact = _awaitable(memory_calls.impact)
    edit = _awaitable(memory_calls.edit)
    forget = _awaitable(memory_calls.forget)
    forget_all = _awaitable(memory_calls.forget_all)
    link = _awaitable(memory_calls.link)
    unlink = _awaitable(memory_calls.unlink)
    relations = _awaitable(memory_calls.relations)

    context = _awaitable(working_calls.context)
    checkpoint = _awaitable(working_calls.checkpoint)
    promote = _awaitable(working_calls.promote)
    review = _awaitable(working_calls.review)
    accept = _awaitable(working_calls.accept)
    tasks = _awaitable(working_calls.tasks)
    update_task = _awaitable(working_calls.update_task)
    next_iteration = _awaitable(working_calls.next_iteration)
    fail_todo = _awaitable(working_calls.fail_todo)
    close_task = _awaitable(working_calls.close_task)

    code_files = _awaitable(code_calls.code_files)
    why = _awaitable(code_calls.why)
    find = _awaitable(code_calls.find)
    confirm = _awaitable(code_calls.confirm)
    check = _awaitable(code_calls.check)
    dismiss = _awaitable(code_calls.dismiss)

    ingest = _awaitable_in_parts(job_calls.ingest)
    sources = _awaitable(job_calls.sources)
    job = _awaitable(job_calls.job)
    jobs = _awaitable(job_calls.jobs)
    cancel_job = _awaitable(job_calls.cancel_job)
    retry_job = _awaitable(job_calls.retry_job)

    audit = _awaitable(account_calls.audit)
    health = _awaitable(account_calls.health)
    reindex = _awaitable(account_calls.reindex)
    reindexing = _awaitable(account_calls.reindexing)
    add_user = _awaitable(account_calls.add_user)
    edit_user = _awaitable(account_calls.edit_user)
    users = _awaitable(account_calls.users)
    issue_token = _awaitable(account_calls.issue_token)
    revoke_token = _awaitable(account_calls.revoke_token)
    tokens = _awaitable(account_calls.tokens)
    sign_in_link = _awaitable(account_calls.sign_in_link)
    create_namespace = _awaitable(account_calls.create_namespace)
    edit_namespace = _awaitable(account_calls.edit_namespace)
    delete_namespace = _awaitable(account_calls.delete_namespace)
    namespaces = _awaitable(account_calls.namespaces)
    grant = _awaitable(account_calls.grant)
    revoke = _awaitable(account_calls.revoke)
    members = _awaitable(account_calls.members)
