"""Namespaces, their names and their members."""

import msgspec

from teamlore_core.errors import Conflict
from teamlore_core.models.accounts import DefaultRole, Membership, Namespace, Role, User
from teamlore_core.names import GLOBAL, name_key
from teamlore_graph.access import Access, Account
from teamlore_graph.database import Database, View
from teamlore_graph.keys import new_id


def create(view: View, name: str, default_role: DefaultRole | None) -> Namespace:
    namespace = Namespace(id=new_id(), name=name, former_names=[], default_role=default_role)
    # With its shared space, by which the purge finds its log even if nothing is ever saved.
    view.run(
        "CREATE (:Namespace {id: $id}), (:Space {key: $id, namespace_id: $id, writes: 0})",
        id=namespace.id,
    )
    update(view, namespace)
    return namespace


def update(view: View, namespace: Namespace) -> None:
    """Store the name and default role. Earlier names keep pointing at the namespace."""
    owner = view.value(
        "MATCH (:NamespaceName {key: $key})-[:NAMES]->(n:Namespace) RETURN n.id",
        key=name_key(namespace.name),
    )
    if owner not in (None, namespace.id):
        raise Conflict(f"The name {namespace.name!r} is taken by another namespace, now or before.")
    view.run(
        """
        MATCH (n:Namespace {id: $id}) SET n.name = $name, n.default_role = $default_role
        MERGE (name:NamespaceName {key: $key}) SET name.name = $name
        MERGE (name)-[:NAMES]->(n)
        """,
        id=namespace.id,
        name=namespace.name,
        key=name_key(namespace.name),
        default_role=namespace.default_role,
    )


def delete(view: View, namespace: Namespace) -> None:
    """Close the namespace at once. `purging.purge_deleted` then removes what it held."""
    view.run(
        """
        MATCH (name:NamespaceName)-[:NAMES]->(n:Namespace {id: $id})
        DETACH DELETE name, n
        """,
        id=namespace.id,
    )


def with_roles_of(view: View, user: User) -> list[Namespace]:
    """Return every namespace, each with the role that the user holds in it, if any."""
    rows = view.rows(
        """
        MATCH (n:Namespace)
        OPTIONAL MATCH (:User {id: $user})-[member:MEMBER]->(n)
        RETURN n.id, n.name, n.default_role, member.role,
            [(old:NamespaceName)-[:NAMES]->(n) WHERE old.name <> n.name | old.name]
        """,
        user=user.id,
    )
    return [
        Namespace(
            id=id_,
            name=name,
            former_names=sorted(former),
            default_role=default_role,
            role=_role(user, name, default_role, granted),
        )
        for id_, name, default_role, granted, former in rows
    ]


def caller_for(view: View, user_id: str) -> Account:
    stored = view.value("MATCH (u:User {id: $id}) RETURN properties(u)", id=user_id)
    user = msgspec.convert(stored, User)
    return Account(user, tuple(each for each in with_roles_of(view, user) if each.role))


def set_role(view: View, namespace: Namespace, user: User, role: Role | None) -> None:
    view.run(
        """
        MATCH (u:User {id: $user}), (n:Namespace {id: $namespace})
        MERGE (u)-[member:MEMBER]->(n) SET member.role = $role
        WITH member WHERE $role IS NULL DELETE member
        """,
        user=user.id,
        namespace=namespace.id,
        role=role,
    )


def members(view: View, namespace: Namespace) -> list[Membership]:
    rows = view.rows(
        "MATCH (u:User)-[member:MEMBER]->(:Namespace {id: $id}) RETURN u.name, member.role",
        id=namespace.id,
    )
    return [Membership(namespace=namespace.name, user=user, role=role) for user, role in rows]


def _role(user: User, name: str, default: Role | None, granted: Role | None) -> Role | None:
    if name == GLOBAL:
        if user.admin:
            return "admin"
        default = default or "reader"
    # A grant wins over the default, so that one person can be held to reading.
    return granted or (None if user.bot else default)


_BATCH = 500

# Each finds the nodes of one space, and the nodes that hang on them.
_HOLDINGS = (
    (
        "(n:Job {space: $space}) WHERE n.created_at > 0",
        "(part:JobItem {job_id: n.id}) WHERE part.position >= 0",
    ),
    (
        "(n:Memory {space: $space})",
        "(n)-[:PART_OF|BODY_OF|EDIT_OF|DISMISSAL_OF|KNOWN_AS|CITES|ANCHORED_AT]-(part)",
    ),
    ("(n:Episodic {group_id: $space})", None),
    ("(n:Entity {group_id: $space})", None),
    ("(n:Clock {space: $space})", None),
    ("(n:Task {space: $space})", None),
    ("(n:Source {space: $space})", None),
    ("(n:Tombstone {space: $space})", None),
    ("(n:Audit {space: $space}) WHERE n.at > 0 AND n.id IS NOT NULL", None),
)


def purge_deleted(database: Database) -> None:
    with database.view(Access.nothing()) as view:
        orphaned = view.column(
            """
            MATCH (s:Space) WHERE NOT EXISTS { (:Namespace {id: s.namespace_id}) }
            RETURN s.key
            """
        )
        for space in orphaned:
            for nodes, parts in _HOLDINGS:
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
