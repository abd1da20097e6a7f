"""Assembles the Litestar application."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from litestar import Litestar, Router
from litestar.datastructures import State
from litestar.types import ControllerRouterHandler

from teamlore_api import browser, openapi
from teamlore_api.guards import Guards
from teamlore_api.mcp_endpoint import mcp_endpoint
from teamlore_api.problems import problem
from teamlore_api.routes import ROUTES
from teamlore_api.routing import DEPENDENCIES
from teamlore_api.size_limits import BoundBodies
from teamlore_core import __version__, limits
from teamlore_core.versions import VERSION_HEADER
from teamlore_engine.backend import Backend

_ROUTE_THREADS = 48


def create_app(backend: Backend) -> Litestar:
    mcp, mcp_lifespan = mcp_endpoint(backend)
    return _api(
        backend.settings.public_url,
        mcp,
        openapi.assets_router(),
        browser.router,
        state=State({"backend": backend}),
        middleware=[Guards(backend), BoundBodies()],
        exception_handlers={Exception: problem},
        request_max_body_size=limits.REQUEST_BYTES,
        on_startup=[_widen_thread_pool],
        lifespan=[mcp_lifespan],
    )


def openapi_schema() -> dict[str, Any]:
    """Return the schema that the server serves. This needs no backend."""
    return _api(None).openapi_schema.to_schema()


def _api(public_url: str | None, *others: ControllerRouterHandler, **options: Any) -> Litestar:
    """Return an application with everything that the schema depends on."""
    tagged = (Router("/", route_handlers=routes, tags=[tag]) for tag, routes in ROUTES.items())
    return Litestar(
        route_handlers=[*tagged, *others],
        dependencies=DEPENDENCIES,
        response_headers={VERSION_HEADER: __version__},
        openapi_config=openapi.openapi_config(public_url),
        logging_config=None,
        **options,
    )


async def _widen_thread_pool() -> None:
    """The default has six threads on two cores, which writers waiting for a lock would fill."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_ROUTE_THREADS))
