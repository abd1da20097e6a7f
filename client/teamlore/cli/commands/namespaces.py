"""`namespace` and `audit`: namespaces, who may use them, and who changed what."""

from typing import Annotated, Literal

from typer import Argument, Option

from teamlore.cli.options import Limit, Namespace, Yes, confirm
from teamlore.cli.output import emit, emit_table
from teamlore.cli.project import current_namespace
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.models.accounts import DefaultRole, Role

_Name = Annotated[str, Argument(help="The namespace's name.")]
_User = Annotated[str, Argument(help="The user's name.")]


def namespace_list_command() -> None:
    """List the namespaces that you can see."""
    with Client() as client:
        page = fetch_all(client.namespaces)
    rows = ((e.name, e.role, e.default_role, ", ".join(e.former_names)) for e in page.items)
    emit_table(page, ("NAME", "YOUR ROLE", "DEFAULT", "FORMERLY"), rows)


def namespace_create_command(
    name: _Name,
    default_role: Annotated[
        DefaultRole | None, Option(help="The role that every person has.")
    ] = None,
) -> None:
    """Create a namespace."""
    with Client() as client:
        made = client.create_namespace(name, default_role=default_role)
    emit(made, f"Created {made.name}.")


def namespace_rename_command(
    name: _Name, new_name: Annotated[str, Argument(help="Its new name.")]
) -> None:
    """Rename a namespace; the old name goes on working."""
    with Client() as client:
        renamed = client.edit_namespace(name, name=new_name)
    emit(renamed, f"Renamed it to {renamed.name}. The old name still works.")


def namespace_delete_command(name: _Name, yes: Yes = False) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    confirm(f"Delete {name} and all its memories for good?", yes)
    with Client(timeout=3600) as client:
        client.delete_namespace(name)
    emit({"deleted": name}, f"Deleted {name}.")


def namespace_default_role_command(
    role: Annotated[Literal["reader", "writer", "none"], Argument(help="The role.")],
    namespace: Namespace = None,
) -> None:
    """Set the role that every person has in a namespace.

    A grant overrides it. Bots always need a grant.
    """
    with Client() as client:
        changed = client.edit_namespace(current_namespace(namespace), default_role=role)
    emit(changed, f"The default role in {changed.name} is {role}.")


def namespace_grant_command(
    user: _User, role: Annotated[Role, Argument(help="The role.")], namespace: Namespace = None
) -> None:
    """Give a user a role in a namespace."""
    with Client() as client:
        member = client.grant(current_namespace(namespace), user, role)
    emit(member, f"{member.user} is now {member.role} of {member.namespace}.")


def namespace_revoke_command(user: _User, namespace: Namespace = None) -> None:
    """Take away the role that a user was granted."""
    namespace = current_namespace(namespace)
    with Client() as client:
        client.revoke(namespace, user)
    emit({"namespace": namespace, "user": user}, f"{user} has no grant in {namespace} now.")


def namespace_members_command(namespace: Namespace = None) -> None:
    """List who has been granted a role in a namespace."""
    with Client() as client:
        page = fetch_all(client.members, current_namespace(namespace))
    rows = ((member.user, member.role) for member in page.items)
    emit_table(page, ("USER", "ROLE"), rows, "No members.")


def audit_command(
    accounts: Annotated[
        bool, Option("--accounts", help="List changes to users, tokens and roles instead.")
    ] = False,
    limit: Limit = 50,
    namespace: Namespace = None,
) -> None:
    """List who changed what in a namespace, newest first."""
    with Client() as client:
        name = None if accounts else current_namespace(namespace)
        page = fetch_all(client.audit, name, most=limit)
    rows = ((f"{e.at:%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.subject) for e in page.items)
    emit_table(page, ("UTC", "WHO", "ACTION", "SUBJECT"), rows, "No entries.")
