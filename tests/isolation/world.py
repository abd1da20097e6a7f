"""Does each thing to the real server and to the model, and expects both to refuse alike."""

import re
import secrets
from dataclasses import replace

from tests.harness import eventually
from tests.isolation.doors import Visitor, said
from tests.isolation.model import Model, Note

_PHRASES = {403: "but not change it", 404: "no (memory with that id|namespace named)"}


class World:
    """Two namespaces, two people, a bot, and the server's administrator, who holds no role."""

    def __init__(self, server, graph):
        self.admin, self._graph = server.admin, graph
        suffix = secrets.token_hex(4)
        self.namespaces = [f"{name}-{suffix}" for name in ("payments", "board")]
        names = [f"{name}-{suffix}" for name in ("lead", "colleague", "bot")]
        self._ids = {name: self.admin.add_user(name, bot=name == names[2]).id for name in names}
        self.admin.grant("global", names[2], "reader")
        self._ids[self.admin.name] = self.admin.health().user.id
        for namespace in self.namespaces:
            self._ids[namespace] = self.admin.create_namespace(namespace).id
            self.admin.revoke(namespace, self.admin.name)
        self.visitors = [Visitor(self.admin, name) for name in (*names, self.admin.name)]
        self.model = Model(self.namespaces, bots={names[2]})

    def close(self):
        for visitor in self.visitors:
            visitor.leave()
        for namespace in self.namespaces:
            self.admin.delete_namespace(namespace)

    def grant(self, visitor, namespace, role):
        if role:
            self.admin.grant(namespace, visitor.name, role)
        else:
            self.admin.revoke(namespace, visitor.name)
        self.model.grants[visitor.name, namespace] = role

    def set_default_role(self, namespace, role):
        self.admin.edit_namespace(namespace, default_role=role or "none")
        self.model.default_roles[namespace] = role

    def revoke_token(self, visitor):
        self.admin.revoke_token(visitor.token.id)
        asked = {"namespace": self.namespaces[0], "query": "Ledger service", "limit": 200}
        replies = [visitor.rest(d, "POST", "/v1/recall", **asked) for d in ("token", "cookie")]
        replies.append(visitor.mcp("search", query="Ledger"))
        assert [reply.status_code for reply in replies] == [401] * 3
        visitor.enter()

    def save(self, visitor, door, namespace, scope="shared", session=None, replaces=None):
        note = Note(_canary(), namespace, visitor.name, scope, session)
        refusal = self.model.refusal(visitor.name, note.space)
        if replaces and not self.model.finds_by_id(visitor.name, replaces):
            refusal = refusal or 404
        fields = _fields(note)
        if door == "mcp":
            reply = visitor.mcp("save", supersedes=replaces and replaces.id, **fields)
        else:
            relations = replaces and [{"type": "SUPERSEDES", "target": replaces.id}]
            reply = visitor.rest(door, "POST", "/v1/memories", relations=relations, **fields)
        if not self._went_through(door, reply, refusal, note.space):
            return None
        if door == "mcp":
            note.id = re.fullmatch(r"Saved (\w+)\.", said(reply)[1])[1]
        else:
            note.id = reply.json()["id"]
            self.model.jobs[reply.json()["job_id"]] = note.space
        self.model.notes.append(note)
        if replaces:
            self.model.links.add((note, "SUPERSEDES", replaces))
        return note

    def repeat(self, visitor, original, namespace, scope, session):
        """Only those with the very same readers may learn that a text is known."""
        copy = replace(original, namespace=namespace, author=visitor.name, scope=scope)
        copy.session = session
        reply = visitor.rest("token", "POST", "/v1/memories", **_fields(copy))
        refusal = self.model.refusal(visitor.name, copy.space)
        if self._went_through("token", reply, refusal, copy.space):
            is_twin = (
                (copy.space, scope, session) == (original.space, original.scope, original.session)
                and self.model.status(original) == "current"
                and not original.is_forgotten
                and not self.model.is_contradicted(original)  # Or the repeat is a change back.
            )
            saved = reply.json()
            assert (saved["duplicate"], saved["id"] == original.id) == (is_twin, is_twin)
            assert is_twin or saved["repeats"] == 0
            if not is_twin:  # So that the canary stays unique.
                assert visitor.rest("token", "DELETE", f"/v1/memories/{saved['id']}").is_success

    def edit(self, visitor, door, note, scope, session, *, rewrite):
        canary = _canary() if rewrite else note.canary
        after = replace(note, canary=canary, scope=scope, session=session, author=visitor.name)
        refusal = self._refusal(visitor, note)
        if not refusal and after.space != note.space:
            is_author = visitor.name == note.author
            refusal = self.model.refusal(visitor.name, after.space) if is_author else 403
        fields = _fields(after) | {"namespace": None}
        reply = visitor.rest(door, "PATCH", f"/v1/memories/{note.id}", **fields)
        if self._went_through(door, reply, refusal, note.space, after.space):
            if rewrite or after.space != note.space:
                note.earlier.append((note.canary, note.space))
            note.canary, note.scope, note.session = canary, scope, session

    def link(self, visitor, door, source, type_, target):
        fields = {"source": source.id, "type": type_, "target": target.id}
        refusal = self._refusal(visitor, source)
        if not self.model.finds_by_id(visitor.name, target):
            refusal = refusal or 404
        if door == "mcp":
            reply = visitor.mcp("link", **fields)
        else:
            reply = visitor.rest(door, "POST", "/v1/relations", **fields)
        if self._went_through(door, reply, refusal, source.space):
            self.model.links.add((source, type_, target))

    def forget(self, visitor, door, note):
        if door == "mcp":
            reply = visitor.mcp("forget", id=note.id)
        else:
            reply = visitor.rest(door, "DELETE", f"/v1/memories/{note.id}")
        if self._went_through(door, reply, self._refusal(visitor, note), note.space):
            note.is_forgotten = True

    def entities(self):
        """No route lists entities, so read them from the store: the canaries in each space."""
        spaces = {}
        for namespace in self.namespaces:
            spaces[self._ids[namespace]] = namespace, None
            for name in (visitor.name for visitor in self.visitors):
                spaces[f"{self._ids[namespace]}_{self._ids[name]}"] = namespace, name
        rows = self._graph.rows(
            """MATCH (e:Entity) WHERE e.group_id IN $spaces AND e.name STARTS WITH 'canary'
            RETURN e.group_id, e.name""",
            spaces=list(spaces),
        )
        return {(spaces[space], name.removesuffix(".py")) for space, name in rows}

    def _refusal(self, visitor, note):
        return 404 if note.is_forgotten else self.model.refusal(visitor.name, note.space)

    def _went_through(self, door, reply, refusal, *spaces):
        if door == "mcp":
            failed, text = said(reply)
            assert re.search(_PHRASES[refusal], text) if refusal else not failed, text
        else:
            assert reply.status_code == refusal if refusal else reply.is_success, reply.text
        if refusal:
            assert "canary" not in reply.text
            return False
        self.model.writes.update(spaces)
        unfinished = """MATCH (j:Job) WHERE j.due_at IS NOT NULL
            AND split(j.space, '_')[0] IN $ids RETURN count(j)"""
        eventually(lambda: not self._graph.value(unfinished, ids=list(self._ids.values())))
        return True


def _canary():
    return f"canary{secrets.token_hex(4)}"


def _fields(note):
    return {
        "namespace": note.namespace,
        "content": note.content,
        "scope": note.scope,
        "lifetime": "session" if note.session else "persistent",
        "session": note.session,
    }
