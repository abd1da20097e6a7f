"""Serves the client's wheel, which a colleague needs before they can log in."""

from litestar import Response, Router, get
from litestar.params import FromPath

from teamlore_api.routing import PUBLIC
from teamlore_engine.accounts.client_wheel import read_wheel


@get("/client/{name:str}", sync_to_thread=True)
def wheel(name: FromPath[str]) -> Response[bytes]:
    return Response(read_wheel(name), media_type="application/zip")


router = Router("/", route_handlers=[wheel], opt={PUBLIC: True}, include_in_schema=False)
