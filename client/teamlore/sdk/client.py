"""The blocking and the async client. Their methods are described in `teamlore.sdk.calls`."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, ParamSpec, Self, TypeVar, cast, get_args, overload

import httpx

from teamlore.sdk import allow_list
from teamlore.sdk.batches import require_completed, split_ingest
from teamlore.sdk.calls import accounts as account_calls
from teamlore.sdk.calls import code as code_calls
from teamlore.sdk.calls import context as context_calls
from teamlore.sdk.calls import jobs as job_calls
from teamlore.sdk.calls import memories as memory_calls
from teamlore.sdk.calls.jobs import Ingested
from teamlore.sdk.connection import Connection, find_connection, is_plain_and_local
from teamlore.sdk.transport import Call, RetryPolicy, network_errors
from teamlore_core import __version__, limits
from teamlore_core.errors import Invalid, NotFound, Unavailable
from teamlore_core.models import Page
from teamlore_core.models.jobs import FINISHED_STATES, Job

P = ParamSpec("P")
T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
_OnProgress = Callable[[Job], object]

_LONGEST_POLL_SECONDS = 0.5


class _Method(Generic[P, T]):
    """Makes a function of `sdk.calls` a method: blocking on `Client`, async on `AsyncClient`.

    The method builds the call, and passes it to the coroutine of `_Api` that `sender` names.
    """

    def __init__(self, describe: Callable[P, Call[T]], sender: str = "_exchange") -> None:
        def blocking(client: object, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return _run(getattr(client, sender)(describe(*args, **kwargs)))

        async def awaitable(client: object, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return await getattr(client, sender)(describe(*args, **kwargs))

        # Both get the name, docstring and parameters that `help` should show.
        signature = inspect.signature(describe)
        own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        for method in (blocking, awaitable):
            method.__name__, method.__doc__ = describe.__name__, describe.__doc__
            method.__signature__ = signature.replace(  # type: ignore[union-attr]
                parameters=[own, *signature.parameters.values()],
                return_annotation=get_args(signature.return_annotation)[0],
            )
        self._blocking, self._awaitable = blocking, awaitable

    @overload
    def __get__(self, client: "Client", _: type, /) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: "AsyncClient", _: type, /) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type, /) -> Any:
        method = self._awaitable if issubclass(owner, AsyncClient) else self._blocking
        return method.__get__(client, owner)


class _Api(Generic[Http]):
    """All that the two clients share, which is everything but how they wait."""

    save = _Method(memory_calls.save)
    recall = _Method(memory_calls.recall)
    memories = _Method(memory_calls.memories)
    changes = _Method(memory_calls.changes)
    memory = _Method(memory_calls.memory)
    history = _Method(memory_calls.history)
    impact = _Method(memory_calls.impact)
    edit = _Method(memory_calls.edit)
    forget = _Method(memory_calls.forget)
    forget_all = _Method(memory_calls.forget_all)
    link = _Method(memory_calls.link)
    unlink = _Method(memory_calls.unlink)
    relations = _Method(memory_calls.relations)
    mark = _Method(memory_calls.mark)
    report = _Method(memory_calls.report)

    context = _Method(context_calls.context)
    checkpoint = _Method(context_calls.checkpoint)
    promote = _Method(context_calls.promote)
    review = _Method(context_calls.review)
    accept = _Method(context_calls.accept)
    inbox = _Method(context_calls.inbox)
    candidates = _Method(context_calls.candidates)
    settle = _Method(context_calls.settle)
    tasks = _Method(context_calls.tasks)
    update_task = _Method(context_calls.update_task)
    next_iteration = _Method(context_calls.next_iteration)
    fail_todo = _Method(context_calls.fail_todo)
    close_task = _Method(context_calls.close_task)

    code_files = _Method(code_calls.code_files)
    why = _Method(code_calls.why)
    find = _Method(code_calls.find)
    confirm = _Method(code_calls.confirm)
    check = _Method(code_calls.check)
    dismiss = _Method(code_calls.dismiss)

    ingest = _Method(job_calls.ingest, sender="_exchange_in_parts")
    sources = _Method(job_calls.sources)
    job = _Method(job_calls.job)
    jobs = _Method(job_calls.jobs)
    cancel_job = _Method(job_calls.cancel_job)
    retry_job = _Method(job_calls.retry_job)

    audit = _Method(account_calls.audit)
    health = _Method(account_calls.health)
    reindex = _Method(account_calls.reindex)
    reindexing = _Method(account_calls.reindexing)
    add_user = _Method(account_calls.add_user)
    edit_user = _Method(account_calls.edit_user)
    users = _Method(account_calls.users)
    issue_token = _Method(account_calls.issue_token)
    revoke_token = _Method(account_calls.revoke_token)
    tokens = _Method(account_calls.tokens)
    sign_in_link = _Method(account_calls.sign_in_link)
    create_namespace = _Method(account_calls.create_namespace)
    edit_namespace = _Method(account_calls.edit_namespace)
    delete_namespace = _Method(account_calls.delete_namespace)
    namespaces = _Method(account_calls.namespaces)
    grant = _Method(account_calls.grant)
    revoke = _Method(account_calls.revoke)
    members = _Method(account_calls.members)

    _http_class: type[Http]

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60):
        connection = find_connection(url, token)
        self.url, self._timeout = connection.url, timeout
        self._http: Http = _open_http(self._http_class, connection, timeout)

    async def _request(self, request: httpx.Request) -> httpx.Response:
        raise NotImplementedError

    async def _sleep(self, seconds: float) -> None:
        raise NotImplementedError

    async def _exchange(self, call: Call[T]) -> T:
        retries = RetryPolicy(self._timeout, repeatable=call.is_repeatable)
        with network_errors(self.url):
            request = call.request(self._http)
            if fetch_list := allow_list.fetch_call_for(call, request):
                with suppress(NotFound):  # Then the call itself says what is wrong.
                    call = allow_list.with_fetched(call, self.url, await self._exchange(fetch_list))
                    request = call.request(self._http)
            while pause := retries.pause_after(response := await self._request(request)):
                await self._sleep(pause)
        return call.read(response)

    async def _exchange_in_parts(self, call: Call[Ingested]) -> Ingested:
        *parts, last = split_ingest(call)
        receipts = [await self._exchange(part) for part in parts]
        earlier = [require_completed(await self._poll(each.job_id)) for each in receipts]
        return Ingested(job_id=(await self._exchange(last)).job_id, earlier=earlier)

    async def _poll(
        self, job_id: str, timeout: float | None = None, on_progress: _OnProgress | None = None
    ) -> Job:
        started = time.monotonic()
        job, heard_at = await self._exchange(job_calls.job(job_id)), time.monotonic()
        while job.state not in FINISHED_STATES:
            if on_progress:
                on_progress(job)
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(f"The job {job.id} is still {job.state}.")
            # Briefly at first, as most jobs are short.
            await self._sleep(min(0.02 + waited / 10, _LONGEST_POLL_SECONDS))
            try:
                job, heard_at = await self._exchange(job_calls.job(job_id)), time.monotonic()
            except Unavailable:
                # A job goes on while the API restarts, so wait for a server that has answered.
                if time.monotonic() - heard_at > self._timeout:
                    raise
        return job


class Client(_Api[httpx.Client]):
    """Talks to a Teamlore server. Without arguments, it finds one as `teamlore` does."""

    _http_class = httpx.Client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def wait(
        self, job_id: str, *, timeout: float | None = None, on_progress: _OnProgress | None = None
    ) -> Job:
        """Return the job once it has completed, failed or been cancelled."""
        return _run(self._poll(job_id, timeout, on_progress))

    def _send(self, call: Call[T]) -> T:
        return _run(self._exchange(call))

    async def _request(self, request: httpx.Request) -> httpx.Response:
        return self._http.send(request)

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class AsyncClient(_Api[httpx.AsyncClient]):
    """`Client`, for asyncio."""

    _http_class = httpx.AsyncClient

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def wait(
        self, job_id: str, *, timeout: float | None = None, on_progress: _OnProgress | None = None
    ) -> Job:
        """Return the job once it has completed, failed or been cancelled."""
        return await self._poll(job_id, timeout, on_progress)

    async def _request(self, request: httpx.Request) -> httpx.Response:
        return await self._http.send(request)

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def fetch_all(
    method: Callable[..., Page[T]], *args: Any, most: int | None = None, **kwargs: Any
) -> Page[T]:
    """Call a client's list method page by page, to the end or until there are `most` items."""
    whole: Page[T] = Page([])
    while True:
        wanted = min(limits.PAGE_ITEMS, most - len(whole.items)) if most else limits.PAGE_ITEMS
        page = method(*args, cursor=whole.next, limit=wanted, **kwargs)
        whole = Page(whole.items + page.items, page.next)
        if page.next is None or len(whole.items) == most:
            return whole


def _run(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine of `Client`. It blocks instead of suspending, so it needs no event loop."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return cast(T, finished.value)
    raise AssertionError("The blocking client suspended.")


def _open_http(http: Callable[..., T], to: Connection, timeout: float) -> T:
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
