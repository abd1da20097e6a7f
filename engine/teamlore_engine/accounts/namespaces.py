"""The rules for managing namespaces and their members."""

from msgspec import UNSET
from msgspec.structs import replace

from teamlore_core.errors import Conflict, Forbidden
from teamlore_core.models import Page
from teamlore_core.models.accounts import (
    AuditEntry,
    Membership,
    Namespace,
    NamespaceChanges,
    NewNamespace,
    Role,
)
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_engine.accounts.users import require_admin
from teamlore_graph.access import Access, Caller, unknown_namespace
from teamlore_graph.database import Database, View
from teamlore_graph.store import audit, namespaces, users
from teamlore_graph.store.namespaces import purge_deleted


def create(database: Database, caller: Caller, request: NewNamespace) -> Namespace:
    require_admin(caller)
    name = checked_name(request.name, "namespace")
    with database.changing_accounts() as view:
        namespace = namespaces.create(view, name, request.default_role)
        namespaces.set_role(view, namespace, caller.user, "admin")
        _record(view, namespace, caller, "namespace.create", name)
    return replace(namespace, role="admin")


def visible(database: Database, caller: Caller) -> list[Namespace]:
    with database.view(Access.nothing()) as view:
        return _visible(view, caller)


def change(database: Database, caller: Caller, changes: NamespaceChanges) -> Namespace:
    with database.changing_accounts() as view:
        namespace = _managed(view, caller, changes.namespace)
        old_name = namespace.name
        if changes.name:
            _refuse_global(namespace, "renamed")
            namespace.name = checked_name(changes.name, "namespace")
        if changes.default_role is not UNSET:
            namespace.default_role = changes.default_role
        namespaces.update(view, namespace)
        outcome = f"{old_name}: name {namespace.name}, default role {namespace.default_role}"
        _record(view, namespace, caller, "namespace.change", outcome)
        return next(e for e in namespaces.with_roles_of(view, caller.user) if e.id == namespace.id)


def delete(database: Database, caller: Caller, name: str) -> None:
    with database.changing_accounts() as view:
        namespace = _managed(view, caller, name)
        _refuse_global(namespace, "deleted")
        namespaces.delete(view, namespace)
        audit.record(view, caller.user.name, "namespace.delete", namespace.name)
    purge_deleted(database)


def members(database: Database, caller: Caller, name: str) -> list[Membership]:
    with database.view(Access.nothing()) as view:
        return namespaces.members(view, _managed(view, caller, name))


def set_role(
    database: Database, caller: Caller, name: str, user_name: str, role: Role | None
) -> tuple[str, str]:
    """Grant a role, or with None take it away. Return the namespace's name and the user's."""
    with database.changing_accounts() as view:
        namespace, user = _managed(view, caller, name), users.named(view, user_name)
        namespaces.set_role(view, namespace, user, role)
        outcome = f"{user.name} in {namespace.name}: {role or 'none'}"
        _record(view, namespace, caller, "member.set", outcome)
    return namespace.name, user.name


def audit_log(
    database: Database, caller: Caller, name: str, cursor: str | None, limit: int
) -> Page[AuditEntry]:
    """This takes the role itself: managing the server is no licence to read a namespace."""
    namespace = caller.namespace(name)
    if namespace.role != "admin":
        raise Forbidden(f"Only an administrator of {namespace.name} can read its audit log.")
    with database.view(caller.access) as view:
        return audit.newest(view, namespace.id, cursor, limit)


def _record(view: View, namespace: Namespace, caller: Caller, action: str, subject: str) -> None:
    """Write to both logs, as the server's outlasts the namespace."""
    audit.record(view, caller.user.name, action, subject)
    audit.record_in(view, namespace.id, caller, action, subject)


def _visible(view: View, caller: Caller) -> list[Namespace]:
    # A server administrator can manage any namespace, but reads only where they hold a role.
    everything = namespaces.with_roles_of(view, caller.user)
    return [namespace for namespace in everything if namespace.role or caller.user.admin]


def _managed(view: View, caller: Caller, name: str) -> Namespace:
    for namespace in _visible(view, caller):
        if name_key(name) in map(name_key, (namespace.name, *namespace.former_names)):
            if namespace.role != "admin" and not caller.user.admin:
                raise Forbidden(f"Only an administrator of {namespace.name} can do that.")
            return namespace
    raise unknown_namespace(name)


def _refuse_global(namespace: Namespace, what: str) -> None:
    if namespace.name == GLOBAL:
        raise Conflict(f"The namespace `global` cannot be {what}.")
