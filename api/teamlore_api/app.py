"""Assembles the Litestar application."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from litestar import Litestar
from litestar.di import Provide

from teamlore_api import browser, openapi
from teamlore_api.addresses import CheckAddress
from teamlore_api.authentication import Authenticator, RequireToken
from teamlore_api.compatibility import RefuseOldClients
from teamlore_api.mcp_endpoint import McpEndpoint
from teamlore_api.problems import problem
from teamlore_api.routes import (
    accounts,
    archives,
    check,
    code,
    graph,
    health,
    jobs,
    memories,
    namespaces,
    recall,
    redaction,
    reindex,
    relations,
    sign_in,
    tasks,
)
from teamlore_api.routing import provide_caller, provide_filters, provide_server_url
from teamlore_api.size_limits import BoundBodies
from teamlore_api.throttling import Throttle
from teamlore_core import __version__, limits
from teamlore_core.versions import VERSION_HEADER
from teamlore_engine.backend import Backend

_ROUTE_THREADS = 48


async def _widen_thread_pool() -> None:
    """The default has six threads on two cores, which writers waiting for a lock would fill."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_ROUTE_THREADS))


def create_app(backend: Backend) -> Litestar:
    authenticator = Authenticator(backend)
    mcp = McpEndpoint(backend)
    per_minute = backend.settings.requests_per_minute
    modules = (
        memories,
        redaction,
        recall,
        relations,
        graph,
        jobs,
        namespaces,
        accounts,
        sign_in,
        tasks,
        code,
        check,
        archives,
        reindex,
        health,
    )
    return Litestar(
        route_handlers=[
            *(module.router for module in modules),
            mcp.handler(),
            openapi.assets_router(),
            browser.router,
        ],
        on_startup=[_widen_thread_pool],
        lifespan=[mcp.lifespan],
        middleware=[
            CheckAddress(),
            RefuseOldClients(),
            RequireToken(authenticator),
            *([Throttle(per_minute)] if per_minute else []),
            BoundBodies(),
        ],
        response_headers={VERSION_HEADER: __version__},
        dependencies={
            "backend": Provide(lambda: backend, sync_to_thread=False),
            "authenticator": Provide(lambda: authenticator, sync_to_thread=False),
            "server_url": Provide(provide_server_url, sync_to_thread=False),
            "caller": Provide(provide_caller, sync_to_thread=False),
            "filters": Provide(provide_filters, sync_to_thread=False),
        },
        exception_handlers={Exception: problem},
        openapi_config=openapi.openapi_config(backend.settings.public_url),
        request_max_body_size=limits.REQUEST_BYTES,
        logging_config=None,
    )
