"""How a browser trades a token, or a one-time link, for a sign-in."""

from teamlore_api.authentication import Authenticator
from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.models.accounts import Credentials, SignInLink
from teamlore_core.times import DAY, SECOND, now, to_datetime
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import Database
from teamlore_graph.store import users

SIGN_IN_SECONDS = 30 * DAY // SECOND
_LINK_SECONDS = 3600


def sign_in(database: Database, authenticator: Authenticator, credentials: Credentials) -> str:
    """Return the secret for the cookie."""
    if bool(credentials.token) == bool(credentials.code):
        raise Invalid("Give either `token` or `code`.")
    expires_at = now() + SIGN_IN_SECONDS * SECOND
    with database.view(Access.nothing()) as view:
        if credentials.token:
            caller = authenticator.authenticate(credentials.token.strip())
            return users.create_sign_in(view, caller.token_hash, expires_at, is_link=False)
        if secret := users.redeem_link(view, credentials.code or "", expires_at):
            return secret
    raise Unauthorized("That link has been used or has expired. `teamlore browse` makes another.")


def sign_out(database: Database, secret: str) -> None:
    with database.view(Access.nothing()) as view:
        users.end_sign_in(view, secret)


def link(database: Database, caller: Caller, server_url: str) -> SignInLink:
    """The code is in the fragment, which browsers send to no server and no log."""
    expires_at = min(now() + _LINK_SECONDS * SECOND, caller.token_expires_at)
    with database.view(Access.nothing()) as view:
        code = users.create_sign_in(view, caller.token_hash, expires_at, is_link=True)
    return SignInLink(url=f"{server_url}/#/sign-in/{code}", expires_at=to_datetime(expires_at))
