"""Assembles the Litestar application, with its OpenAPI schema and a page that needs no CDN."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import distribution
from typing import Any
from urllib.parse import urlsplit

from litestar import Litestar, Router
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import SwaggerRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme, Server
from litestar.static_files import create_static_files_router
from litestar.types import ControllerRouterHandler

from teamlore_api import browser
from teamlore_api.guards import Guards
from teamlore_api.mcp_endpoint import mcp_endpoint
from teamlore_api.problems import problem
from teamlore_api.routes import ROUTES
from teamlore_api.routing import DEPENDENCIES, PUBLIC, get
from teamlore_api.shares import FairShares
from teamlore_api.size_limits import BoundBodies
from teamlore_core import __version__, limits
from teamlore_core.versions import VERSION_HEADER
from teamlore_engine.accounts.client_wheel import read_wheel
from teamlore_engine.backend import Backend
from teamlore_engine.counter import FLUSH_SECONDS
from teamlore_engine.heartbeat import repeating

_ROUTE_THREADS = 48
_ASSETS = "/static/swagger"
_UNLISTED: dict[str, Any] = {"public": True, "include_in_schema": False}


def create_app(backend: Backend) -> Litestar:
    mcp, mcp_lifespan = mcp_endpoint(backend)
    swagger = distribution("swagger-ui-py").locate_file("swagger_ui/static")
    return _api(
        backend.settings.public_url,
        mcp,
        create_static_files_router(_ASSETS, [str(swagger)], opt={PUBLIC: True}),
        browser.router,
        # A colleague needs the client before they can log in.
        get("/client/{name:str}", read_wheel, media_type="application/zip", **_UNLISTED),
        state=State({"backend": backend}),
        middleware=[Guards(backend), BoundBodies(), FairShares(backend)],
        exception_handlers={Exception: problem},
        request_max_body_size=limits.REQUEST_BYTES,
        on_startup=[_widen_thread_pool],
        lifespan=[_storing_counts(backend), mcp_lifespan],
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
        openapi_config=openapi_config(public_url),
        logging_config=None,
        **options,
    )


@asynccontextmanager
async def _storing_counts(backend: Backend) -> AsyncIterator[None]:
    flush = partial(backend.counter.flush, backend.database)
    try:
        with repeating(flush, FLUSH_SECONDS):
            yield
    finally:
        flush()


async def _widen_thread_pool() -> None:
    """The default has six threads on two cores, which writers waiting for a lock would fill."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_ROUTE_THREADS))


def openapi_config(public_url: str | None) -> OpenAPIConfig:
    root = urlsplit(public_url or "").path.rstrip("/")  # A proxy may serve all this under a path.
    assets = root + _ASSETS
    page = SwaggerRenderPlugin(
        path="/",
        js_url=f"{assets}/swagger-ui-bundle.js",
        css_url=f"{assets}/swagger-ui.css",
        standalone_preset_js_url=f"{assets}/swagger-ui-standalone-preset.js",
        favicon=f'<link rel="icon" href="{assets}/favicon-32x32.png">',
    )
    return OpenAPIConfig(
        title="Teamlore",
        version=__version__,
        servers=[Server(url=root or "/")],
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, *_: handler.handler_name,
        components=Components(
            security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}
        ),
        security=[{"token": []}],
        render_plugins=[page],
        openapi_router=Router(
            "/schema", route_handlers=[], include_in_schema=False, opt={PUBLIC: True}
        ),
    )
