"""Namespaces, their names and their members, and the purge of deleted ones."""

import msgspec

from teamlore_core.errors import Conflict
from teamlore_core.models.accounts import DefaultRole, Membership, Namespace, Role, User
from teamlore_core.names import GLOBAL, name_key
from teamlore_graph.access import Account
from teamlore_graph.database import Database, View
from teamlore_graph.keys import new_id

# Cypher for the earlier names of the namespace `n`.
FORMER_NAMES = """COLLECT {
    MATCH (old:NamespaceName)-[:NAMES]->(n) WHERE old.name <> n.name
    RETURN old.name ORDER BY old.name }"""

_BATCH = 500
# What a purge deletes: patterns for the nodes of one space, and for the parts of those nodes.
_CONTENTS = (
    (
        "(n:Job {space: $space}) WHERE n.created_at > 0",
        "(part:JobItem {job_id: n.id}) WHERE part.position >= 0",
    ),
    (
        "(n:Memory {space: $space})",
        "(n)-[:PART_OF|BODY_OF|EDIT_OF|DISMISSAL_OF|KNOWN_AS|CITES|ANCHORED_AT]-(part)",
    ),
    ("(n:Usage {namespace_id: $space}) WHERE n.event IS NOT NULL AND n.at IS NOT NULL", None),
    ("(n:Episodic {group_id: $space})", None),
    ("(n:Entity {group_id: $space})", None),
    ("(n:Clock {space: $space})", None),
    ("(n:Task {space: $space})", None),
    ("(n:Source {space: $space})", None),
    ("(n:Tombstone {space: $space})", None),
    ("(n:Audit {space: $space}) WHERE n.at > 0 AND n.id IS NOT NULL", None),
)


def create(view: View, name: str, default_role: DefaultRole | None) -> Namespace:
    namespace = Namespace(id=new_id(), name=name, former_names=[], default_role=default_role)
    reserve(view, namespace.id)
    update(view, namespace)
    return namespace


def reserve(view: View, namespace_id: str) -> None:
    """Create a namespace that has no name yet, unless it exists."""
    # With its shared space, so that a purge finds its log even if nothing is ever saved.
    query = """
        MERGE (:Namespace {id: $id})
        MERGE (s:Space {key: $id}) ON CREATE SET s.namespace_id = $id, s.writes = 0
        """
    view.run(query, id=namespace_id)


def update(view: View, namespace: Namespace) -> None:
    """Store the name and default role. Earlier names keep pointing at the namespace."""
    name, key = namespace.name, name_key(namespace.name)
    query = "MATCH (:NamespaceName {key: $key})-[:NAMES]->(n:Namespace) RETURN n.id"
    if view.value(query, key=key) not in (None, namespace.id):
        raise Conflict(f"The name {name!r} is taken by another namespace, now or before.")
    query = """
        MATCH (n:Namespace {id: $id}) SET n.name = $name, n.default_role = $default_role
        MERGE (name:NamespaceName {key: $key}) SET name.name = $name
        MERGE (name)-[:NAMES]->(n)
        """
    view.run(query, id=namespace.id, name=name, key=key, default_role=namespace.default_role)


def delete(view: View, namespace: Namespace) -> None:
    """Close the namespace at once. `purge_deleted` then removes what it held."""
    query = "MATCH (name:NamespaceName)-[:NAMES]->(n:Namespace {id: $id}) DETACH DELETE name, n"
    view.run(query, id=namespace.id)


def purge_deleted(database: Database) -> None:
    """Remove what deleted namespaces held. It works in batches, so it can be interrupted."""
    orphaned = "MATCH (s:Space) WHERE NOT EXISTS { (:Namespace {id: s.namespace_id}) } RETURN s.key"
    view = database.unscoped
    for space in view.column(orphaned):
        for nodes, parts in _CONTENTS:
            delete_parts = f"CALL (n) {{ MATCH {parts} DETACH DELETE part }}" if parts else ""
            # Taking the lock waits out a writer that began before the namespace was deleted.
            query = f"""
                MATCH (s:Space {{key: $space}}) SET s.writes = s.writes + 1
                WITH s MATCH {nodes} WITH n LIMIT $batch {delete_parts}
                DETACH DELETE n RETURN count(*)
                """
            while view.value(query, space=space, batch=_BATCH):
                pass
        view.run("MATCH (s:Space {key: $space}) DETACH DELETE s", space=space)


def with_roles_of(view: View, user: User) -> list[Namespace]:
    """Return every namespace, each with the role that the user holds in it, if any."""
    query = f"""
        MATCH (n:Namespace)
        OPTIONAL MATCH (:User {{id: $user}})-[member:MEMBER]->(n)
        RETURN n {{.id, .name, .default_role, role: member.role, former_names: {FORMER_NAMES}}}
        """
    found = (Namespace(**each) for each in view.column(query, user=user.id))
    return [msgspec.structs.replace(each, role=_role(user, each)) for each in found]


def account_of(view: View, user_id: str) -> Account:
    (user,) = view.many(User, "MATCH (u:User {id: $id}) RETURN properties(u)", id=user_id)
    return Account(user, tuple(each for each in with_roles_of(view, user) if each.role))


def set_role(view: View, namespace_id: str, user_id: str, role: Role | None) -> None:
    query = """
        MATCH (u:User {id: $user}), (n:Namespace {id: $namespace})
        MERGE (u)-[member:MEMBER]->(n) SET member.role = $role
        WITH member WHERE $role IS NULL DELETE member
        """
    view.run(query, user=user_id, namespace=namespace_id, role=role)


def members(view: View, namespace: Namespace) -> list[Membership]:
    query = "MATCH (u:User)-[member:MEMBER]->(:Namespace {id: $id}) RETURN u.name, member.role"
    rows = view.rows(query, id=namespace.id)
    return [Membership(namespace=namespace.name, user=user, role=role) for user, role in rows]


def _role(user: User, namespace: Namespace) -> Role | None:
    """Return the role that the user holds. `namespace.role` is the one that they were granted."""
    default: Role | None = namespace.default_role
    if namespace.name == GLOBAL:
        if user.admin:
            return "admin"
        default = default or "reader"
    # A grant wins over the default, so that one person can be held to reading.
    return namespace.role or (None if user.bot else default)
