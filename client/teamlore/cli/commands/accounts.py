"""`user`, `token`, `namespace` and `audit`: who may do what, and who did."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
from typer import Argument

from teamlore.cli.options import Limit, Namespace, Yes, confirm
from teamlore.cli.output import emit, emit_table, note, say, warn
from teamlore.cli.project import connect, current_namespace
from teamlore.local.project import find_namespace
from teamlore.sdk.client import fetch_all
from teamlore_core.models.accounts import DefaultRole, IssuedToken, Role, Token, descendants

_User = Annotated[str, Argument(help="The user's name.")]
_Name = Annotated[str, Argument(help="The namespace's name.")]
_Days = Annotated[float | None, "Days until the token expires. Default: 365.", "N"]
# Runs the tool that uv has just installed, whose folder may not be on the PATH yet.
_INSTALLED = "uvx --offline --from teamlore-client"


def user_add_command(
    name: _User,
    role: Annotated[Role | None, "Their role here, instead of writer (reader for a bot)."] = None,
    no_role: Annotated[bool, "Grant no role anywhere."] = False,
    bot: Annotated[bool, "Add a bot, which gets no default roles."] = False,
    admin: Annotated[bool, "Make them a server administrator."] = False,
    days: _Days = None,
    namespace: Namespace = None,
) -> None:
    """Add a colleague or a bot, with a role in this namespace.

    Prints their token, and how they log in with it.
    """
    where = current_namespace(namespace) if role else namespace or find_namespace(Path.cwd())
    granted = None
    client = connect()
    if where and not no_role:
        client.members(where, limit=1)  # A wrong namespace must not leave half a user behind.
    user = client.add_user(name, bot=bot, admin=admin)
    if where and not no_role:
        granted = client.grant(where, user.name, role or ("reader" if bot else "writer"))
    token = client.issue_token(user.name, days=days)

    with_role = f"as {granted.role} of {granted.namespace}" if granted else "with no role yet"
    membership = {"namespace": granted and granted.namespace, "role": granted and granted.role}
    reply = msgspec.structs.asdict(token) | membership
    emit(reply, lambda _: _show_token(f"Added {user.name} {with_role}.", token, bot))


def user_list_command() -> None:
    """List the users of the server."""
    page = fetch_all(connect().users)
    flags = ("admin", "bot", "disabled")
    rows = ((user.name, ", ".join(f for f in flags if getattr(user, f))) for user in page.items)
    emit_table(page, ("NAME", ""), rows, "No users.")


def user_disable_command(name: _User) -> None:
    """Disable a user and end their tokens, but keep their shared memories."""
    client = connect()
    tokens = fetch_all(client.tokens).items
    user = client.edit_user(name, disabled=True)
    emit(user, f"Disabled {user.name} and ended their tokens.")
    if left := [each for each in tokens if each.created_by == user.name != each.user]:
        note(f"the tokens that they issued for others still work:\n{_listed(left)}")


def user_enable_command(name: _User) -> None:
    """Let a disabled user have tokens again."""
    user = connect().edit_user(name, disabled=False)
    emit(user, f"Enabled {user.name}. They need a new token: `teamlore token create`.")


def user_admin_command(
    name: _User, remove: Annotated[bool, "Take that role away instead."] = False
) -> None:
    """Make a user a server administrator."""
    user = connect().edit_user(name, admin=not remove)
    emit(user, f"{user.name} is {'no longer' if remove else 'now'} a server administrator.")


def token_create_command(
    user: Annotated[str | None, Argument(help="The user it is for, if not you.")] = None,
    label: Annotated[str | None, "A reminder of what it is for."] = None,
    days: _Days = None,
) -> None:
    """Issue a token, and print it this once."""
    client = connect()
    token = client.issue_token(user or client.health().user.name, label=label, days=days)
    emit(token, lambda _: _show_token(f"Issued a token for {token.user}.", token, False))


def token_rotate_command(days: _Days = None) -> None:
    """Replace the secret of the token in use.

    The old secret stops working. The tokens that it issued stay valid.
    """
    client = connect()
    user = client.health().user
    token = client.issue_token(user.name, days=days, rotate=True)
    emit(token, lambda _: _show_token("The old secret has ended.", token, user.bot))


def token_list_command() -> None:
    """List tokens, without their secrets."""
    page = fetch_all(connect().tokens)
    headings = ("ID", "USER", "EXPIRES", "ISSUED BY", "LABEL")
    rows = ((t.id, t.user, f"{t.expires_at:%Y-%m-%d}", t.issued_by, t.label) for t in page.items)
    emit_table(page, headings, rows, "No tokens.")


def token_revoke_command(
    token_id: Annotated[str, Argument(metavar="ID", help="The token's id, from `token list`.")],
    yes: Yes = False,
) -> None:
    """End a token at once, with all tokens that descend from it."""
    client = connect()
    issued = descendants(token_id, fetch_all(client.tokens).items)
    if issued and sys.stdin.isatty() and not yes:
        warn(f"these were issued with it, and will end too:\n{_listed(issued)}")
        confirm("Revoke them all? `teamlore token rotate` would keep them.", yes)
    client.revoke_token(token_id)
    outcome = f", and these that were issued with it:\n{_listed(issued)}" if issued else "."
    emit({"revoked": token_id, "descendants": issued}, f"Revoked the token{outcome}")


def namespace_list_command() -> None:
    """List the namespaces that you can see."""
    page = fetch_all(connect().namespaces)
    rows = ((e.name, e.role, e.default_role, ", ".join(e.former_names)) for e in page.items)
    emit_table(page, ("NAME", "YOUR ROLE", "DEFAULT", "FORMERLY"), rows)


def namespace_create_command(
    name: _Name,
    default_role: Annotated[DefaultRole | None, "The role that every person has."] = None,
) -> None:
    """Create a namespace."""
    made = connect().create_namespace(name, default_role=default_role)
    emit(made, f"Created {made.name}.")


def namespace_rename_command(
    name: _Name, new_name: Annotated[str, Argument(help="Its new name.")]
) -> None:
    """Rename a namespace; the old name goes on working."""
    renamed = connect().edit_namespace(name, name=new_name)
    emit(renamed, f"Renamed it to {renamed.name}. The old name still works.")


def namespace_delete_command(name: _Name, yes: Yes = False) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    confirm(f"Delete {name} and all its memories for good?", yes)
    connect(timeout=3600).delete_namespace(name)
    emit({"deleted": name}, f"Deleted {name}.")


def namespace_default_role_command(
    role: Annotated[Literal["reader", "writer", "none"], Argument(help="The role.")],
    namespace: Namespace = None,
) -> None:
    """Set the role that every person has in a namespace.

    A grant overrides it. Bots always need a grant.
    """
    changed = connect().edit_namespace(current_namespace(namespace), default_role=role)
    emit(changed, f"The default role in {changed.name} is {role}.")


def namespace_grant_command(
    user: _User, role: Annotated[Role, Argument(help="The role.")], namespace: Namespace = None
) -> None:
    """Give a user a role in a namespace."""
    member = connect().grant(current_namespace(namespace), user, role)
    emit(member, f"{member.user} is now {member.role} of {member.namespace}.")


def namespace_revoke_command(user: _User, namespace: Namespace = None) -> None:
    """Take away the role that a user was granted."""
    namespace = current_namespace(namespace)
    connect().revoke(namespace, user)
    emit({"namespace": namespace, "user": user}, f"{user} has no grant in {namespace} now.")


def namespace_members_command(namespace: Namespace = None) -> None:
    """List who has been granted a role in a namespace."""
    page = fetch_all(connect().members, current_namespace(namespace))
    rows = ((member.user, member.role) for member in page.items)
    emit_table(page, ("USER", "ROLE"), rows, "No members.")


def audit_command(
    accounts: Annotated[bool, "List changes to users, tokens and roles instead."] = False,
    limit: Limit = 50,
    namespace: Namespace = None,
) -> None:
    """List who changed what in a namespace, newest first."""
    name = None if accounts else current_namespace(namespace)
    page = fetch_all(connect().audit, name, most=limit)
    rows = ((f"{e.at:%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.subject) for e in page.items)
    emit_table(page, ("UTC", "WHO", "ACTION", "SUBJECT"), rows, "No entries.")


def _listed(tokens: list[Token]) -> str:
    return "\n".join(f"  {each.id}  {each.user}  {each.label or ''}".rstrip() for each in tokens)


def _show_token(headline: str, token: IssuedToken, for_bot: bool) -> None:
    say(f"{headline} The token is shown only now, and expires on {token.expires_at:%Y-%m-%d}.")
    url = shlex.quote(token.url)
    if for_bot:
        say("Set these where it runs:", "")
        say(f"  TEAMLORE_URL={url}", f"  TEAMLORE_TOKEN={token.token}")
    else:
        login = f"teamlore login {url} --token {token.token}"
        if token.client:
            join = f"uv tool install {shlex.quote(token.client)} && {_INSTALLED} {login} --setup"
            say("To install the client with uv, log in and connect the coding tools, paste:")
            say("", f"  {join}", "")
        say("Only to log in, run:", "", f"  {login}")
    if urlsplit(token.url).hostname in ("127.0.0.1", "localhost", "::1"):
        warn("that URL works on this machine only; see `teamlore serve --host`.", label="\nNote")
