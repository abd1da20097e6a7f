"""The rules for managing users and tokens."""

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Forbidden, NotFound
from teamlore_core.models.accounts import (
    AuditEntry,
    IssuedToken,
    NewToken,
    NewUser,
    Token,
    User,
    UserChanges,
)
from teamlore_core.models.base import Page
from teamlore_core.names import checked_name, name_key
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
    with database.changing_accounts() as view:
        user = caller.user if is_own else users.named(view, request.user)
        if users.named(view, user.name).disabled:
            raise Conflict(f"{user.name} is disabled. Run `teamlore user enable` first.")
        label = request.label and redact(request.label)
        token, secret = _issue(view, caller.user.name, user, request.days, label)
    return IssuedToken(**asdict(token), token=secret, url=url)


def list_tokens(database: Database, caller: Caller) -> list[Token]:
    with database.view(Access.nothing()) as view:
        return users.tokens(view, None if caller.user.admin else caller.user)


def revoke_token(database: Database, caller: Caller, token_id: str) -> None:
    token = next((each for each in list_tokens(database, caller) if each.id == token_id), None)
    if token is None:
        raise NotFound("There is no token with that id. `teamlore token list` shows them.")
    with database.changing_accounts() as view:
        _revoke(view, caller.user.name, token)


def audit_log(
    database: Database, caller: Caller, cursor: str | None, limit: int
) -> Page[AuditEntry]:
    require_admin(caller)
    with database.view(Access.nothing()) as view:
        return audit.newest(view, audit.SERVER, cursor, limit)


def appoint_administrator(view: View, name: str) -> str:
    """Make the user an administrator, creating them if need be, and return a token's secret.

    No route leads here: it is for someone who has the server's own files. The token that the user
    last got this way is revoked, since whoever found it would be an administrator for years.
    """
    user = users.find(view, name) or users.create(view, checked_name(name, "user"))
    users.update(view, replace(user, admin=True, disabled=False))
    audit.record(view, _CONSOLE, "user.appoint", user.name)
    for token in users.tokens(view, user):
        if token.created_by == _CONSOLE:
            _revoke(view, _CONSOLE, token)
    return _issue(view, _CONSOLE, user, _RECOVERY_DAYS, "server console")[1]


def _issue(view: View, actor: str, user: User, days: float, label: str | None) -> tuple[Token, str]:
    token, secret = users.issue_token(view, user, days=days, label=label, created_by=actor)
    audit.record(view, actor, "token.issue", f"{token.id} for {user.name}")
    return token, secret


def _revoke(view: View, actor: str, token: Token) -> None:
    users.revoke_token(view, token.id)
    audit.record(view, actor, "token.revoke", f"{token.id} of {token.user}")
