"""Users and their tokens."""

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound, Unauthorized
from teamlore_core.models import Page, Paging
from teamlore_core.models.accounts import (
    IssuedToken,
    NewToken,
    NewUser,
    Token,
    User,
    UserChanges,
    descendants,
)
from teamlore_core.names import checked_name, name_key
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact
from teamlore_engine.accounts.client_wheel import wheel_link
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import audit, users

_RECOVERY_DAYS = 3650
_CONSOLE = "(server console)"


def add_user(backend: Backend, caller: Caller, request: NewUser) -> User:
    """Add a person or a bot. For server administrators."""
    caller.require_admin()
    name = checked_name(request.name, "user")
    with backend.database.changing_accounts() as view:
        audit.record(view, caller.user.name, "user.add", name)
        return users.create(view, name, bot=request.bot, admin=request.admin)


def list_users(backend: Backend, caller: Caller, paging: Paging) -> Page[User]:
    """For server administrators."""
    caller.require_admin()
    return page_by_name(users.everyone(backend.database.unscoped), *paging, lambda user: user.name)


def change_user(backend: Backend, caller: Caller, name: str, changes: UserChanges) -> User:
    """Appoint, disable or enable a user. Disabling ends their tokens and keeps their memories."""
    caller.require_admin()
    given = {flag: value for flag, value in asdict(changes).items() if value is not None}
    with backend.database.changing_accounts() as view:
        user = replace(users.named(view, name), **given)
        users.update(view, user)
        if not any(each.admin and not each.disabled for each in users.everyone(view)):
            raise Conflict(f"{user.name} is the last administrator. Appoint another first.")
        audit.record(view, caller.user.name, "user.change", f"{user.name} {given}")
    return user


def issue_token(
    backend: Backend, caller: Caller, request: NewToken, server_url: str
) -> IssuedToken:
    """Issue a token for yourself or, as a server administrator, for anyone."""
    is_own = name_key(request.user) in (name_key(caller.user.name), caller.user.id)
    if not is_own or caller.user.bot:  # A leaked CI token must not be able to renew itself.
        caller.require_admin()
    if request.rotate and not is_own:
        raise Invalid("A token can rotate only itself, so `user` must be your own name.")
    actor, days = caller.user.name, request.days
    label = request.label and redact(without_private(request.label))
    with backend.database.changing_accounts() as view:
        user = caller.user if is_own else users.named(view, request.user)
        if users.named(view, user.name).disabled:
            raise Conflict(f"{user.name} is disabled. Run `teamlore user enable` first.")
        # Checked again under the lock, or a token that is being revoked could still issue one.
        if not users.has_token(view, caller.token_hash):
            raise Unauthorized("The token has been revoked or rotated.")
        if request.rotate:
            token, secret = users.rotate_token(view, actor, caller.token_id, days, label)
        else:
            token, secret = users.issue_token(view, actor, user, days, label, caller.token_id)
    return IssuedToken(**asdict(token), token=secret, url=server_url, client=wheel_link(server_url))


def list_tokens(backend: Backend, caller: Caller, paging: Paging) -> Page[Token]:
    """Your tokens or, for a server administrator, everyone's."""
    tokens = users.tokens(backend.database.unscoped, None if caller.user.admin else caller.user)
    tokens = [replace(each, in_use=each.id == caller.token_id) for each in tokens]
    return page_by_name(tokens, *paging, lambda token: f"{token.user} {token.id}")


def revoke_token(backend: Backend, caller: Caller, token_id: str) -> None:
    """End a token, the tokens that were issued with it, and theirs in turn."""
    with backend.database.changing_accounts() as view:
        tokens = {each.id: each for each in users.tokens(view, None)}
        allowed = {t.id for t in tokens.values() if caller.user.admin or t.user == caller.user.name}
        if token_id not in allowed:
            raise NotFound("There is no token with that id. `teamlore token list` shows them.")
        # Whoever stole it may have issued its descendants.
        revoked = [tokens[token_id], *descendants(token_id, tokens.values())]
        if any(each.id not in allowed for each in revoked):
            raise Forbidden(
                "That token has issued tokens for other users, which would end with it. Ask a "
                "server administrator, or end its secret alone with `teamlore token rotate`."
            )
        users.delete_tokens(view, revoked)
        for token in revoked:
            cause = "" if token.id == token_id else f", with {token_id}"
            subject = f"{token.id} of {token.user}{cause}"
            audit.record(view, caller.user.name, "token.revoke", subject)


def appoint_administrator(view: View, name: str) -> tuple[Token, str]:
    """Make the user an administrator, creating them if need be, and return a token and its secret.

    No route leads here: it is for someone who has the server's own files. The token that the user
    last got this way is rotated, since whoever found it would be an administrator for years.
    Revoking it would lock out the team, whose tokens mostly descend from it.
    """
    user = users.find(view, name) or users.create(view, checked_name(name, "user"))
    users.update(view, replace(user, admin=True, disabled=False))
    audit.record(view, _CONSOLE, "user.appoint", user.name)
    earlier = [each for each in users.tokens(view, user) if each.created_by == _CONSOLE]
    if not earlier:
        return users.issue_token(view, _CONSOLE, user, _RECOVERY_DAYS, "server console", None)
    # There may be several, after a restore that kept its tokens.
    rotated = [
        users.rotate_token(view, _CONSOLE, each.id, _RECOVERY_DAYS, None) for each in earlier
    ]
    return rotated[0]
