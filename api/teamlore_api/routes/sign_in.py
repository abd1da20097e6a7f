from typing import Any

from litestar import Request, Response, Router, delete, get, post
from litestar.params import JSONBody

from teamlore_api import cookies, signing_in
from teamlore_api.authentication import PUBLIC
from teamlore_api.routing import WithAuthenticator, WithBackend, WithCaller, WithServerUrl
from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.models.accounts import Credentials, SignIn, SignInLink


@post("/sign-in", status_code=200, opt={PUBLIC: True}, security=[{}], sync_to_thread=True)
def sign_in(
    backend: WithBackend,
    authenticator: WithAuthenticator,
    request: Request[Any, Any, Any],
    data: JSONBody[Credentials],
) -> Response[SignIn]:
    """Trade a token, or the code of a one-time link, for a cookie. For browsers."""
    if request.content_type[0] != "application/json":  # No other site's form can send that.
        raise Invalid("Send this request as `Content-Type: application/json`.")
    secret = signing_in.sign_in(backend.database, authenticator, data)
    caller = authenticator.authenticate(secret, by_cookie=True)
    return Response(
        SignIn(user=caller.user, csrf=cookies.csrf_for(secret)),
        headers=cookies.header(request, secret, signing_in.SIGN_IN_SECONDS),
    )


@get("/sign-in")
async def show_sign_in(caller: WithCaller, request: Request[Any, Any, Any]) -> SignIn:
    """Who the cookie belongs to."""
    return SignIn(user=caller.user, csrf=cookies.csrf_for(_cookie(request)))


@delete("/sign-in", sync_to_thread=True)
def sign_out(backend: WithBackend, request: Request[Any, Any, Any]) -> Response[None]:
    signing_in.sign_out(backend.database, _cookie(request))
    return Response(None, headers=cookies.header(request, "", 0))


@post("/sign-in/links", sync_to_thread=True)
def make_sign_in_link(
    backend: WithBackend, caller: WithCaller, server_url: WithServerUrl
) -> SignInLink:
    """A link that signs one browser in as you, within an hour."""
    return signing_in.link(backend.database, caller, server_url)


def _cookie(request: Request[Any, Any, Any]) -> str:
    if secret := cookies.secret_in(request):
        return secret
    raise Unauthorized("No browser is signed in with this request.")


router = Router(
    "/v1", route_handlers=[sign_in, show_sign_in, sign_out, make_sign_in_link], tags=["Signing in"]
)
