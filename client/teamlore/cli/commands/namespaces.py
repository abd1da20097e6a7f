"""`teamlore namespace`."""

from typing import Annotated, Literal

import typer

from teamlore.cli import options as o
from teamlore.cli.commands.users import Name as UserName
from teamlore.cli.output import emit, table
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.models.accounts import DefaultRole, Role

app = typer.Typer(help="Manage namespaces and who may use them.", no_args_is_help=True)
audit_app = typer.Typer()

Name = Annotated[str, typer.Argument(help="The namespace's name.")]


@app.command("list")
def list_namespaces(as_json: o.Json = False) -> None:
    """List your namespaces."""
    with Client() as client:
        page = fetch_all(client.namespaces)
    rows = ((e.name, e.role, e.default_role, ", ".join(e.former_names)) for e in page.items)
    emit(page, as_json, lambda _: table(("NAME", "YOUR ROLE", "DEFAULT", "FORMERLY"), rows, ""))


@app.command()
def create(
    name: Name,
    default_role: Annotated[DefaultRole | None, typer.Option(help="Every person's role.")] = None,
    as_json: o.Json = False,
) -> None:
    """Create a namespace."""
    with Client() as client:
        made = client.create_namespace(name, default_role=default_role)
    emit(made, as_json, f"Created {made.name}.")


@app.command()
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(help="Its new name.")],
    as_json: o.Json = False,
) -> None:
    """Rename a namespace. The old name goes on working."""
    with Client() as client:
        renamed = client.edit_namespace(name, name=new_name)
    emit(renamed, as_json, f"Renamed it to {renamed.name}. The old name still works.")


@app.command()
def delete(name: Name, yes: o.Yes = False, as_json: o.Json = False) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    o.confirm(f"Delete {name} and all its memories for good?", yes)
    with Client(timeout=3600) as client:
        client.delete_namespace(name)
    emit({"deleted": name}, as_json, f"Deleted {name}.")


@app.command()
def default_role(
    role: Annotated[Literal["reader", "writer", "none"], typer.Argument(help="The role.")],
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Give every person a role in a namespace. Bots always need a grant."""
    with Client() as client:
        changed = client.edit_namespace(o.current_namespace(namespace), default_role=role)
    emit(changed, as_json, f"The default role in {changed.name} is {role}.")


@app.command()
def grant(
    user: UserName,
    role: Annotated[Role, typer.Argument(help="The role.")],
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Give a user a role."""
    with Client() as client:
        member = client.grant(o.current_namespace(namespace), user, role)
    emit(member, as_json, f"{member.user} is now {member.role} of {member.namespace}.")


@app.command()
def revoke(user: UserName, namespace: o.Namespace = None, as_json: o.Json = False) -> None:
    """Take a user's role away."""
    namespace = o.current_namespace(namespace)
    with Client() as client:
        client.revoke(namespace, user)
    emit(
        {"namespace": namespace, "user": user}, as_json, f"{user} has no grant in {namespace} now."
    )


@app.command()
def members(namespace: o.Namespace = None, as_json: o.Json = False) -> None:
    """List who has been granted a role."""
    with Client() as client:
        page = fetch_all(client.members, o.current_namespace(namespace))
    rows = ((member.user, member.role) for member in page.items)
    emit(page, as_json, lambda _: table(("USER", "ROLE"), rows, "No members."))


@audit_app.command(rich_help_panel="Administration")
def audit(
    accounts: Annotated[
        bool, typer.Option("--accounts", help="The server's users, tokens and roles instead.")
    ] = False,
    limit: o.Limit = 50,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """List who changed what in a namespace, newest first."""
    with Client() as client:
        name = None if accounts else o.current_namespace(namespace)
        page = fetch_all(client.audit, name, most=limit)
    rows = ((f"{e.at:%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.subject) for e in page.items)
    emit(page, as_json, lambda _: table(("UTC", "WHO", "ACTION", "SUBJECT"), rows, "No entries."))
