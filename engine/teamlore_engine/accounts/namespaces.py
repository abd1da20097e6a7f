"""Namespaces, their members and their audit logs."""

from msgspec import UNSET
from msgspec.structs import replace

from teamlore_core.errors import Conflict, Forbidden
from teamlore_core.models import Page, Paging
from teamlore_core.models.accounts import (
    AuditEntry,
    Grant,
    Membership,
    Namespace,
    NamespaceChanges,
    NewNamespace,
    Role,
    User,
    by_name,
    find_named,
)
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller, unknown_namespace
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import audit, namespaces, users


def create_namespace(backend: Backend, caller: Caller, request: NewNamespace) -> Namespace:
    """For server administrators. The creator becomes the namespace's administrator."""
    caller.require_admin()
    name = checked_name(request.name, "namespace")
    with backend.database.changing_accounts() as view:
        namespace = namespaces.create(view, name, request.default_role)
        namespaces.set_role(view, namespace.id, caller.user.id, "admin")
        _record(view, namespace, caller, "namespace.create", name)
    return replace(namespace, role="admin")


def list_namespaces(backend: Backend, caller: Caller, paging: Paging) -> Page[Namespace]:
    return page_by_name(_visible(backend.database.unscoped, caller), *paging, lambda e: e.name)


def change_namespace(backend: Backend, caller: Caller, changes: NamespaceChanges) -> Namespace:
    """Rename a namespace, whose old name goes on working, or set its default role."""
    with backend.database.changing_accounts() as view:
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


def delete_namespace(backend: Backend, caller: Caller, namespace: str) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    with backend.database.changing_accounts() as view:
        managed = _managed(view, caller, namespace)
        if name_key(namespace) not in by_name([managed]):  # Or a retry would delete its twin.
            raise unknown_namespace(namespace)
        _refuse_global(managed, "deleted")
        namespaces.delete(view, managed)
        audit.record(view, caller.user.name, "namespace.delete", managed.name)
    namespaces.purge_deleted(backend.database)


def list_members(
    backend: Backend, caller: Caller, namespace: str, paging: Paging
) -> Page[Membership]:
    view = backend.database.unscoped
    members = namespaces.members(view, _managed(view, caller, namespace))
    return page_by_name(members, *paging, lambda member: member.user)


def grant_role(backend: Backend, caller: Caller, request: Grant) -> Membership:
    with backend.database.changing_accounts() as view:
        namespace, user = _managed(view, caller, request.namespace), users.named(view, request.user)
        if request.if_absent:
            _refuse_member(view, namespace, user)
        _set_role(view, caller, namespace, user, request.role)
    return Membership(namespace=namespace.name, user=user.name, role=request.role)


def revoke_role(backend: Backend, caller: Caller, namespace: str, user: str) -> None:
    with backend.database.changing_accounts() as view:
        _set_role(view, caller, _managed(view, caller, namespace), users.named(view, user), None)


def list_audit(
    backend: Backend, caller: Caller, namespace: str | None, paging: Paging
) -> Page[AuditEntry]:
    """Who changed what in a namespace, newest first. For its administrators.

    Without `namespace`, the changes to users, tokens, namespaces and roles. For server
    administrators.
    """
    if namespace is None:
        caller.require_admin()
        log = audit.SERVER
    elif (named := caller.namespace(namespace)).role == "admin":
        log = named.id
    else:  # Even a server administrator needs the namespace's `admin` role.
        raise Forbidden(f"Only an administrator of {named.name} can read its audit log.")
    return audit.newest(backend.database.view(caller.access), log, *paging)


def _set_role(
    view: View, caller: Caller, namespace: Namespace, user: User, role: Role | None
) -> None:
    namespaces.set_role(view, namespace.id, user.id, role)
    outcome = f"{user.name} in {namespace.name}: {role or 'none'}"
    _record(view, namespace, caller, "member.set", outcome)


def _refuse_member(view: View, namespace: Namespace, user: User) -> None:
    for member in namespaces.members(view, namespace):
        if member.user == user.name:
            raise Conflict(f"{user.name} is a member already, and keeps the {member.role} role.")


def _record(view: View, namespace: Namespace, caller: Caller, action: str, subject: str) -> None:
    """Write to the namespace's log and to the server's, which outlasts the namespace."""
    audit.record(view, caller.user.name, action, subject)
    audit.record_in(view, namespace.id, caller, action, subject)


def _visible(view: View, caller: Caller) -> list[Namespace]:
    # A server administrator can manage any namespace, but reads only where they hold a role.
    everything = namespaces.with_roles_of(view, caller.user)
    return [namespace for namespace in everything if namespace.role or caller.user.admin]


def _managed(view: View, caller: Caller, name: str) -> Namespace:
    """Return the named namespace, if the caller may manage it."""
    namespace = find_named(name, by_name(_visible(view, caller)))
    if namespace is None:
        raise unknown_namespace(name)
    if namespace.role != "admin" and not caller.user.admin:
        raise Forbidden(f"Only an administrator of {namespace.name} can do that.")
    return namespace


def _refuse_global(namespace: Namespace, what: str) -> None:
    if namespace.name == GLOBAL:
        raise Conflict(f"The namespace `global` cannot be {what}.")
