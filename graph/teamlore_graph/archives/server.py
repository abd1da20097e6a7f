"""Reads what only a backup holds: accounts, logs and jobs. It spans all spaces."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from teamlore_core.models import archives
from teamlore_graph.archives.holdings import Places
from teamlore_graph.archives.mapping import dates
from teamlore_graph.database import View
from teamlore_graph.store import audit, jobs, users

_PAGE = 500


def namespaces(view: View) -> list[archives.Namespace]:
    query = """
        MATCH (n:Namespace)
        RETURN n {.id, .name, .default_role, former_names: COLLECT {
            MATCH (old:NamespaceName)-[:NAMES]->(n) WHERE old.name <> n.name
            RETURN old.name ORDER BY old.name
        }} ORDER BY n.name
        """
    return [archives.Namespace(**each) for each in view.column(query)]


def owners(view: View, namespace_id: str) -> dict[str, str | None]:
    """Return a namespace's spaces, each with the name of the user whose private one it is."""
    query = """
        MATCH (s:Space {namespace_id: $id})
        OPTIONAL MATCH (u:User {id: split(s.key, '_')[1]})
        WITH s, u WHERE u IS NOT NULL OR s.key = $id
        RETURN s.key, u.name ORDER BY s.key
        """
    return {namespace_id: None} | dict(view.rows(query, id=namespace_id))


def writes(view: View, namespace_id: str) -> dict[str, int]:
    """Return how often each of a namespace's spaces has been locked."""
    query = "MATCH (s:Space {namespace_id: $id}) RETURN s.key, s.writes"
    return dict(view.rows(query, id=namespace_id))


def everyone(view: View) -> list[archives.User]:
    return [
        archives.User(id=u.id, name=u.name, bot=u.bot, admin=u.admin, disabled=u.disabled)
        for u in sorted(users.everyone(view), key=lambda user: user.name)
    ]


def tokens(view: View) -> list[archives.Token]:
    stored = view.column(
        """
        MATCH (t:Token)-[:OF]->(u:User)
        RETURN t {
            .id, .hash, .label, .issued_by, .created_by, .created_at, .expires_at, user: u.name
        }
        ORDER BY t.created_at
        """
    )
    return [archives.Token(**each | dates(each, ("created_at", "expires_at"))) for each in stored]


def members(view: View, names: Mapping[str, str]) -> list[archives.Member]:
    """`names` are those of the namespaces, by their ids."""
    rows = view.rows(
        """
        MATCH (u:User)-[member:MEMBER]->(n:Namespace) WHERE n.id IN $ids
        RETURN n.id, u.name, member.role ORDER BY n.name, u.name
        """,
        ids=list(names),
    )
    return [archives.Member(namespace=names[id_], user=user, role=role) for id_, user, role in rows]


def logs(view: View, names: Mapping[str, str]) -> Iterator[archives.Audit]:
    for space in (audit.SERVER, *names):
        for entry in _in_order(view, "Audit", "at", space):
            # Nobody can see the entry of a relation that led into a deleted namespace.
            if "reaches" not in entry or entry["reaches"] in names:
                yield archives.Audit(
                    namespace=names.get(space),
                    reaches=names.get(entry.get("reaches", "")),
                    **{name: entry[name] for name in ("id", "actor", "action", "subject")},
                    **dates(entry, ["at"]),
                )


def jobs_in(view: View, places: Places) -> Iterator[archives.Job | archives.JobInput]:
    """Yield the jobs, each followed by the input that it still holds."""
    query = "MATCH (i:JobItem) WHERE i.space IN $spaces RETURN DISTINCT i.job_id"
    with_input = set(view.column(query, spaces=list(places)))
    for space, place in places.items():
        for stored in _in_order(view, "Job", "created_at", space):
            report = msgspec.json.decode(stored["report"], type=jobs.Report)
            alike = ("id", "kind", "source", "side_branch", "error", "request_digest", "saved_id")
            fields: dict[str, Any] = {name: stored.get(name) for name in alike}
            yield archives.Job(
                **place,
                **fields,
                **dates(stored, ("created_at", "finished_at")),
                user=stored["user_name"],
                state="pending" if stored["state"] == "running" else stored["state"],
                progress=report.progress,
                errors=report.errors,
                warnings=report.warnings,
            )
            if stored["id"] in with_input:
                yield from _input_of(view, places, stored["id"])


def _input_of(view: View, places: Places, job_id: str) -> Iterator[archives.JobInput]:
    """One request brought it all, so it is small enough to read at once."""
    stored = view.column(
        """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0 AND i.space IN $spaces
        RETURN i {.space, .payload, .position, .failed, .fingerprint, .session, .author_key}
        ORDER BY i.position
        """,
        job_id=job_id,
        spaces=list(places),
    )
    for item in stored:
        place, payload = places[item.pop("space")], item.pop("payload")
        yield archives.JobInput(
            **place, **item, job_id=job_id, payload=msgspec.json.decode(payload or "null")
        )


def _in_order(view: View, label: str, time: str, space: str) -> Iterator[dict[str, Any]]:
    after = {time: 0, "id": ""}
    while page := view.column(
        f"""
        MATCH (n:{label} {{space: $space}}) WHERE n.{time} >= $after.{time} AND n.id IS NOT NULL
        WITH n ORDER BY n.space, n.{time}, n.id
        WITH n WHERE n.{time} > $after.{time} OR n.id > $after.id
        RETURN properties(n) LIMIT {_PAGE}
        """,
        space=space,
        after=after,
    ):
        yield from page
        after = {name: page[-1][name] for name in after}
