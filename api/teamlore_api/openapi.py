"""The OpenAPI schema and its page, served without any CDN."""

from importlib.metadata import distribution
from urllib.parse import urlsplit

from litestar import Router
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import SwaggerRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme, Server
from litestar.static_files import create_static_files_router

from teamlore_api.routing import PUBLIC
from teamlore_core import __version__

_ASSETS = "/static/swagger"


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


def assets_router() -> Router:
    folder = distribution("swagger-ui-py").locate_file("swagger_ui/static")
    return create_static_files_router(_ASSETS, [str(folder)], opt={PUBLIC: True})
