"""`teamlore user` and `teamlore token`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say, table, warn
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.models.accounts import IssuedToken, Role, Token, descendants

user_app = typer.Typer(help="Add and disable people and bots.", no_args_is_help=True)
token_app = typer.Typer(help="Issue, rotate and revoke tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The user's name.")]
Days = Annotated[float | None, typer.Option(help="Days until the token expires; 365 by default.")]


@user_app.command()
def add(
    name: Name,
    role: Annotated[
        Role | None,
        typer.Option(help="In this namespace: writer, or for a bot reader, by default."),
    ] = None,
    no_role: Annotated[bool, typer.Option("--no-role", help="Grant no role anywhere.")] = False,
    bot: Annotated[bool, typer.Option("--bot", help="A bot: it gets no default roles.")] = False,
    admin: Annotated[bool, typer.Option("--admin", help="A server administrator.")] = False,
    days: Days = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Add a colleague or a bot, give them a role here, and print what they paste."""
    where = o.current_namespace(namespace) if role else namespace or find_namespace(Path.cwd())
    granted = None
    with Client() as client:
        if where and not no_role:
            client.members(where, limit=1)  # A wrong namespace must not leave half a user behind.
        user = client.add_user(name, bot=bot, admin=admin)
        if where and not no_role:
            granted = client.grant(where, user.name, role or ("reader" if bot else "writer"))
        token = client.issue_token(user.name, days=days)

    standing = f"as {granted.role} of {granted.namespace}" if granted else "with no role yet"
    membership = {"namespace": granted and granted.namespace, "role": granted and granted.role}
    emit(
        msgspec.structs.asdict(token) | membership,
        as_json,
        lambda _: _show_token(f"Added {user.name} {standing}.", token, bot),
    )


@user_app.command("list")
def list_users(as_json: o.Json = False) -> None:
    """List users."""
    with Client() as client:
        page = fetch_all(client.users)
    flags = ("admin", "bot", "disabled")
    rows = ((user.name, ", ".join(f for f in flags if getattr(user, f))) for user in page.items)
    emit(page, as_json, lambda _: table(("NAME", ""), rows, "No users."))


@user_app.command()
def disable(name: Name, as_json: o.Json = False) -> None:
    """End a user's tokens. Their team memories stay."""
    with Client() as client:
        tokens = fetch_all(client.tokens).items
        user = client.edit_user(name, disabled=True)
    emit(user, as_json, f"Disabled {user.name} and ended their tokens.")
    if left := [each for each in tokens if each.created_by == user.name != each.user]:
        warn(f"the tokens that they issued for others still work:\n{_listed(left)}", label="Note")


@user_app.command()
def enable(name: Name, as_json: o.Json = False) -> None:
    """Let a disabled user have tokens again."""
    with Client() as client:
        user = client.edit_user(name, disabled=False)
    emit(user, as_json, f"Enabled {user.name}. They need a new token: `teamlore token create`.")


@user_app.command()
def admin(
    name: Name,
    remove: Annotated[bool, typer.Option("--remove", help="Take it away instead.")] = False,
    as_json: o.Json = False,
) -> None:
    """Make a user a server administrator."""
    with Client() as client:
        user = client.edit_user(name, admin=not remove)
    emit(
        user, as_json, f"{user.name} is {'no longer' if remove else 'now'} a server administrator."
    )


@token_app.command()
def create(
    user: Annotated[str | None, typer.Argument(help="Whose it is; yours by default.")] = None,
    label: Annotated[str | None, typer.Option(help="What it is for.")] = None,
    days: Days = None,
    as_json: o.Json = False,
) -> None:
    """Issue a token."""
    with Client() as client:
        token = client.issue_token(user or client.health().user.name, label=label, days=days)
    emit(token, as_json, lambda _: _show_token(f"Issued a token for {token.user}.", token, False))


@token_app.command()
def rotate(days: Days = None, as_json: o.Json = False) -> None:
    """Give the token in use a new secret. The old secret ends, and the tokens it issued stay."""
    with Client() as client:
        user = client.health().user
        token = client.issue_token(user.name, days=days, rotate=True)
    emit(token, as_json, lambda _: _show_token("The old secret has ended.", token, user.bot))


@token_app.command("list")
def list_tokens(as_json: o.Json = False) -> None:
    """List tokens, without their secrets."""
    with Client() as client:
        page = fetch_all(client.tokens)
    headings = ("ID", "USER", "EXPIRES", "ISSUED BY", "LABEL")
    rows = ((t.id, t.user, f"{t.expires_at:%Y-%m-%d}", t.issued_by, t.label) for t in page.items)
    emit(page, as_json, lambda _: table(headings, rows, "No tokens."))


@token_app.command()
def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="As `token list` gives it.")],
    yes: o.Yes = False,
    as_json: o.Json = False,
) -> None:
    """End a token at once, with the tokens that it issued, and theirs."""
    with Client() as client:
        issued = descendants(token_id, fetch_all(client.tokens).items)
        if issued and sys.stdin.isatty() and not yes:
            warn(f"these were issued with it, and will end too:\n{_listed(issued)}")
            o.confirm("Revoke them all? `teamlore token rotate` would keep them.", yes)
        client.revoke_token(token_id)
    outcome = f", and these that were issued with it:\n{_listed(issued)}" if issued else "."
    emit({"revoked": token_id, "descendants": issued}, as_json, f"Revoked the token{outcome}")


def _listed(tokens: list[Token]) -> str:
    return "\n".join(f"  {each.id}  {each.user}  {each.label or ''}".rstrip() for each in tokens)


def _show_token(headline: str, token: IssuedToken, for_bot: bool) -> None:
    say(f"{headline} The token is shown only now, and expires on {token.expires_at:%Y-%m-%d}.")
    url = shlex.quote(token.url)
    if for_bot:
        say(
            "Set these where it runs:",
            "",
            f"  TEAMLORE_URL={url}",
            f"  TEAMLORE_TOKEN={token.token}",
        )
    else:
        say("To use it, run:", "", f"  teamlore login {url} --token {token.token}")
    if urlsplit(token.url).hostname in ("127.0.0.1", "localhost", "::1"):
        warn("that URL works on this machine only; see `teamlore serve --host`.", label="\nNote")
