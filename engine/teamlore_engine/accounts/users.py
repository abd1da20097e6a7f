"""The rules for managing users and tokens."""

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound, Unauthorized
from teamlore_core.models import Page
from teamlore_core.models.accounts import (
    AuditEntry,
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
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import Database, View
from teamlore_graph.store import audit, users

_RECOVERY_DAYS = 3650
_CONSOLE = "(server console)"


def require_admin(caller: Caller) -> None:
    if not caller.user.admin:
        raise Forbidden("Only a server administrator can do that.")


def add_user(database: Database, caller: Caller, request: NewUser) -> User:
    require_admin(caller)
    name = checked_name(request.name, "user")
    with database.changing_accounts() as view:
        audit.record(view, caller.user.name, "user.add", name)
        return users.create(view, name, bot=request.bot, admin=request.admin)


def list_users(database: Database, caller: Caller) -> list[User]:
    require_admin(caller)
    with database.view(Access.nothing()) as view:
        return users.everyone(view)


def change_user(database: Database, caller: Caller, name: str, changes: UserChanges) -> User:
    require_admin(caller)
    given = {flag: value for flag, value in asdict(changes).items() if value is not None}
    with database.changing_accounts() as view:
        user = replace(users.named(view, name), **given)
        users.update(view, user)
        if not any(each.admin and not each.disabled for each in users.everyone(view)):
            raise Conflict(f"{user.name} is the last administrator. Appoint another first.")
        audit.record(view, caller.user.name, "user.change", f"{user.name} {given}")
    return user


def issue_token(database: Database, caller: Caller, request: NewToken, url: str) -> IssuedToken:
    is_own = name_key(request.user) in (name_key(caller.user.name), caller.user.id)
    if not is_own or caller.user.bot:  # A leaked CI token must not be able to renew itself.
        require_admin(caller)
    if request.rotate and not is_own:
        raise Invalid("A token can rotate only itself, so `user` must be your own name.")
    actor, label = caller.user.name, request.label and redact(without_private(request.label))
    with database.changing_accounts() as view:
        user = caller.user if is_own else users.named(view, request.user)
        if users.named(view, user.name).disabled:
            raise Conflict(f"{user.name} is disabled. Run `teamlore user enable` first.")
        # Under the lock, or one that is being revoked or rotated could leave a descendant behind.
        if not users.has_token(view, caller.token_hash):
            raise Unauthorized("The token has been revoked or rotated.")
        if request.rotate:
            token, secret = _rotate(view, actor, caller.token_id, request.days, label)
        else:
            token, secret = _issue(view, actor, user, request.days, label, caller.token_id)
    return IssuedToken(**asdict(token), token=secret, url=url)


def list_tokens(database: Database, caller: Caller) -> list[Token]:
    with database.view(Access.nothing()) as view:
        return users.tokens(view, None if caller.user.admin else caller.user)


def revoke_token(database: Database, caller: Caller, token_id: str) -> None:
    """End a token and its descendants, since whoever stole it may have issued those."""
    with database.changing_accounts() as view:
        tokens = {each.id: each for each in users.tokens(view, None)}
        allowed = {id_ for id_, each in tokens.items() if _may_revoke(caller.user, each)}
        if token_id not in allowed:
            raise NotFound("There is no token with that id. `teamlore token list` shows them.")
        doomed = [tokens[token_id], *descendants(token_id, tokens.values())]
        if any(each.id not in allowed for each in doomed):
            raise Forbidden(
                "That token has issued tokens for other users, which would end with it. Ask a "
                "server administrator, or end its secret alone with `teamlore token rotate`."
            )
        users.delete_tokens(view, doomed)
        for token in doomed:
            cause = "" if token.id == token_id else f", with {token_id}"
            audit.record(
                view, caller.user.name, "token.revoke", f"{token.id} of {token.user}{cause}"
            )


def audit_log(
    database: Database, caller: Caller, cursor: str | None, limit: int
) -> Page[AuditEntry]:
    require_admin(caller)
    with database.view(Access.nothing()) as view:
        return audit.newest(view, audit.SERVER, cursor, limit)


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
        return _issue(view, _CONSOLE, user, _RECOVERY_DAYS, "server console", None)
    # A restore that kept tokens has brought a second one.
    rotated = [_rotate(view, _CONSOLE, each.id, _RECOVERY_DAYS, None) for each in earlier]
    return rotated[0]


def _may_revoke(user: User, token: Token) -> bool:
    return user.admin or token.user == user.name


def _issue(
    view: View, actor: str, user: User, days: float, label: str | None, issuer_id: str | None
) -> tuple[Token, str]:
    token, secret = users.issue_token(
        view, user, days=days, label=label, created_by=actor, issued_by=issuer_id
    )
    audit.record(view, actor, "token.issue", f"{token.id} for {user.name}")
    return token, secret


def _rotate(
    view: View, actor: str, token_id: str, days: float, label: str | None
) -> tuple[Token, str]:
    token, secret = users.rotate_token(view, token_id, days=days, label=label)
    audit.record(view, actor, "token.rotate", f"{token.id} of {token.user}")
    return token, secret
