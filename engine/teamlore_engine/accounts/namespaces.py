"""Namespaces, their members and their audit logs."""

from msgspec import UNSET
from msgspec.structs import replace

from teamlore_core.errors import Conflict, Forbidden
from teamlore_core.models import Page, Paging
from teamlore_core.models.accounts import (
    AuditEntry,
    Membership,
    Namespace,
    NamespaceChanges,
    NewNamespace,
    Role,
    User,
)
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_engine.backend import Backend
from teamlore_graph.access import Access, Caller, unknown_namespace
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import audit, namespaces, users
from teamlore_graph.store.namespaces import purge_deleted


def create(backend: Backend, caller: Caller, request: NewNamespace) -> Namespace:
    caller.require_admin()
    name = checked_name(request.name, "namespace")
    with backend.database.changing_accounts() as view:
        namespace = namespaces.create(view, name, request.default_role)
        namespaces.set_role(view, namespace, caller.user, "admin")
        _record(view, namespace, caller, "namespace.create", name)
    return replace(namespace, role="admin")


def list_namespaces(backend: Backend, caller: Caller, paging: Paging) -> Page[Namespace]:
    with backend.database.view(Access.nothing()) as view:
        return page_by_name(_visible(view, caller), *paging, lambda each: each.name)


def change(backend: Backend, caller: Caller, changes: NamespaceChanges) -> Namespace:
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


def delete(backend: Backend, caller: Caller, name: str) -> None:
    with backend.database.changing_accounts() as view:
        namespace = _managed(view, caller, name)
        _refuse_global(namespace, "deleted")
        namespaces.delete(view, namespace)
        audit.record(view, caller.user.name, "namespace.delete", namespace.name)
    purge_deleted(backend.database)


def list_members(backend: Backend, caller: Caller, name: str, paging: Paging) -> Page[Membership]:
    with backend.database.view(Access.nothing()) as view:
        members = namespaces.members(view, _managed(view, caller, name))
    return page_by_name(members, *paging, lambda member: member.user)


def grant_role(backend: Backend, caller: Caller, request: Membership) -> Membership:
    with backend.database.changing_accounts() as view:
        namespace, user = _set_role(view, caller, request.namespace, request.user, request.role)
    return replace(request, namespace=namespace.name, user=user.name)


def revoke_role(backend: Backend, caller: Caller, name: str, user_name: str) -> None:
    with backend.database.changing_accounts() as view:
        _set_role(view, caller, name, user_name, None)


def list_audit(
    backend: Backend, caller: Caller, name: str | None, paging: Paging
) -> Page[AuditEntry]:
    """Return a namespace's log or, without a name, the server's.

    Even a server administrator needs the namespace's `admin` role to read its log.
    """
    if name is None:
        caller.require_admin()
        log = audit.SERVER
    elif (namespace := caller.namespace(name)).role == "admin":
        log = namespace.id
    else:
        raise Forbidden(f"Only an administrator of {namespace.name} can read its audit log.")
    with backend.database.view(caller.access) as view:
        return audit.newest(view, log, *paging)


def _set_role(
    view: View, caller: Caller, name: str, user_name: str, role: Role | None
) -> tuple[Namespace, User]:
    namespace, user = _managed(view, caller, name), users.named(view, user_name)
    namespaces.set_role(view, namespace, user, role)
    outcome = f"{user.name} in {namespace.name}: {role or 'none'}"
    _record(view, namespace, caller, "member.set", outcome)
    return namespace, user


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
    for namespace in _visible(view, caller):
        if name_key(name) in map(name_key, (namespace.name, *namespace.former_names)):
            if namespace.role != "admin" and not caller.user.admin:
                raise Forbidden(f"Only an administrator of {namespace.name} can do that.")
            return namespace
    raise unknown_namespace(name)


def _refuse_global(namespace: Namespace, what: str) -> None:
    if namespace.name == GLOBAL:
        raise Conflict(f"The namespace `global` cannot be {what}.")
