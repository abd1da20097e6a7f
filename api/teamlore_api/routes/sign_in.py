"""Routes that sign a browser in and out."""

from litestar import Response
from litestar.params import JSONBody

from teamlore_api import cookies
from teamlore_api.routing import AnyRequest, Routes, WithBackend, WithCaller, WithServerUrl
from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.models.accounts import Credentials, SignIn, SignInLink
from teamlore_engine.accounts import authentication

routes = Routes("Signing in")


@routes.post("/v1/sign-in", status_code=200, public=True)
def sign_in(
    backend: WithBackend, request: AnyRequest, data: JSONBody[Credentials]
) -> Response[SignIn]:
    """Trade a token, or the code of a one-time link, for a cookie. For browsers."""
    if request.content_type[0] != "application/json":  # No other site's form can send that.
        raise Invalid("Send this request as `Content-Type: application/json`.")
    user, secret = authentication.sign_in(backend, data)
    return Response(
        SignIn(user=user, csrf=cookies.csrf_for(secret)),
        headers=cookies.header(request, secret, authentication.SIGN_IN_SECONDS),
    )


@routes.get("/v1/sign-in")
async def show_sign_in(caller: WithCaller, request: AnyRequest) -> SignIn:
    """Who the cookie belongs to."""
    return SignIn(user=caller.user, csrf=cookies.csrf_for(_cookie(request)))


@routes.delete("/v1/sign-in")
def sign_out(backend: WithBackend, request: AnyRequest) -> Response[None]:
    authentication.sign_out(backend, _cookie(request))
    return Response(None, headers=cookies.header(request, "", 0))


@routes.post("/v1/sign-in/links")
def make_sign_in_link(
    backend: WithBackend, caller: WithCaller, server_url: WithServerUrl
) -> SignInLink:
    """A link that signs one browser in as you, within an hour."""
    return authentication.make_sign_in_link(backend, caller, server_url)


def _cookie(request: AnyRequest) -> str:
    if secret := cookies.secret_in(request):
        return secret
    raise Unauthorized("No browser is signed in with this request.")
