"""Reads by every route as one user, and holds each reply against the model."""

import json

from tests.isolation.doors import said

NO_SUCH_ID = "0123456789abcdef"


class Look:
    def __init__(self, model, visitor, door, session=None):
        self.model, self.visitor, self.door, self.session = model, visitor, door, session
        self.user = visitor.name
        self.visible = model.visible(self.user, session)

    def at_recall(self, namespace):
        """The same request each time, so that the server's cache gets to answer it."""
        asked = {"namespace": namespace, "session": self.session, "limit": 200}
        reply = self._ask("POST", "/v1/recall", self.visible, query="Ledger service", **asked)
        if self._is_open(namespace, reply):
            found = [each for each in reply.json()["results"] if each["namespace"] == namespace]
            assert _ids(found) >= {note.id for note in self._current_in(namespace)}

    def at_memory(self, note):
        visible = self.model.visible_from(self.user, note)
        path = f"/v1/memories/{note.id}"
        if not visible:
            self._finds_no_sign_of(note)
            return
        shown = self._ask("GET", path, visible).json()
        assert (shown["content"], shown["status"]) == (note.content, self.model.status(note))
        links = [link for link in self.model.links_among(visible) if note in link]
        assert _stated(shown["relations"]) == _by_id(links)

        history = self._ask("GET", f"{path}/history", visible).json()
        chain = (self.model.reach(note, "SUPERSEDES", visible, backwards=b) for b in (False, True))
        assert _ids(history["chain"]) == {each.id for part in chain for each in part}
        assert all(each in str(history["edits"]) for each in self.model.past(self.user, note))

        impact = self._ask("GET", f"{path}/impact", visible).json()["items"]
        dependants = self.model.reach(note, "DEPENDS_ON", visible, backwards=True) - {note}
        assert _ids(each["memory"] for each in impact) == {each.id for each in dependants}

        neighbours = _ids(r[end] for r in shown["relations"] for end in ("source", "target"))
        alone = self._ask("GET", "/v1/graph", visible, memory=note.id, weak=True, limit=1).json()
        assert alone["nodes"][0]["unseen"] == len(neighbours - {note.id})
        assert alone["truncated"] == bool(neighbours)

    def at_namespace(self, namespace):
        listed = self._ask(
            "GET", "/v1/memories", self.visible, namespace=namespace, session=self.session
        )
        self._at_tools(namespace)
        self._at_prose(namespace)
        self._at_jobs(namespace)
        self._at_export(namespace)
        self._at_audit(namespace)
        self._at_relations(namespace)
        if self._is_open(namespace, listed):
            here = self.model.visible(self.user, self.session, namespace)
            assert _ids(listed.json()["items"]) == {note.id for note in here}
            self._at_counts(namespace)

    def _at_tools(self, namespace):
        here = {"namespace": namespace, "session": self.session}
        for tool, arguments in {
            "recall": {"query": "Ledger service", "limit": 50, **here},
            "context": {"budget": 20_000, **here},
            "search": {"query": "Ledger service at night", "limit": 50},
            "list": {"namespace": namespace, "limit": 50},
        }.items():
            session = arguments.get("session")
            failed, text = said(self.visitor.mcp(tool, **arguments))
            self._deny(text, self.model.visible(self.user, session), tool)
            if tool != "search":
                assert failed == (not self.model.role(self.user, namespace)), text
                due = self._current_in(namespace) & self.model.visible(self.user, session)
                assert all(note.canary in text for note in due), (tool, text)

    def _at_prose(self, namespace):
        """Name everything that there is, and see that only what is visible answers."""
        here = [note for note in self.model.notes if note.namespace == namespace]
        files = [f"{note.canary}.py" for note in here] or ["ledger.py"]
        asked = {"namespace": namespace, "session": self.session}
        query = " ".join(files)
        for path, fields in {
            "/v1/recall": {"query": query, "mode": "keyword", "as_of": "2999-01-01", **asked},
            "/v1/context": {"query": query, "files": files, "budget": 9_000, **asked},
            "/v1/why": {"path": "./", **asked},
            "/v1/check": {"namespace": namespace, "files": files},
        }.items():
            self._is_open(namespace, self._ask("POST", path, self.visible, **fields))

    def _at_jobs(self, namespace):
        reply = self._ask("GET", "/v1/jobs", set(), namespace=namespace, limit=1000)
        if self._is_open(namespace, reply):
            assert _ids(reply.json()["items"]) & self.model.jobs.keys() == {
                job
                for job, space in self.model.jobs.items()
                if space[0] == namespace and self.model.reads(self.user, space)
            }

    def _at_export(self, namespace):
        visible = self._in_any_session()
        reply = self._ask("GET", "/v1/export", visible, namespace=namespace)
        if self._is_open(namespace, reply):
            assert all(note.canary in reply.text for note in self._current_in(namespace))

    def _at_audit(self, namespace):
        reply = self.visitor.rest(self.door, "GET", "/v1/audit", namespace=namespace, limit=1000)
        role = self.model.role(self.user, namespace)
        assert reply.status_code == {"admin": 200, None: 404}.get(role, 403)
        for note in self.model.notes if role == "admin" else ():
            spaces = {note.space, *(space for _, space in note.earlier)}
            was_shared = (note.namespace, None) in spaces
            assert note.canary not in reply.text
            if note.namespace == namespace:
                assert (note.id in reply.text) == was_shared
            elif not (was_shared and self.model.role(self.user, note.namespace)):
                assert note.id not in reply.text

    def _at_relations(self, namespace):
        """These routes take no session."""
        visible = self.model.visible(self.user)
        names = ("relations", "inbox", "graph", "decisions", "review", "candidates", "report")
        listed, inbox, *others = (
            self._ask("GET", f"/v1/{name}", visible, namespace=namespace) for name in names
        )
        others += [
            self._ask("GET", "/v1/coverage", visible, namespace=namespace),
            self._ask("GET", "/v1/topics", visible, namespace=namespace, search="e"),
        ]
        for reply in (inbox, *others):
            self._is_open(namespace, reply)
        topic = self._ask("GET", "/v1/topic", visible, namespace=namespace, topic="Ledger")
        assert topic.status_code in ((200, 404) if listed.is_success else (404,))
        if self._is_open(namespace, listed):
            links = [e for e in self.model.links_among(visible) if e[0].namespace == namespace]
            assert _stated(listed.json()["items"]) == _by_id(links)
            concerns = _stated(each["relation"] for each in inbox.json()["items"])
            assert concerns == _by_id(link for link in links if self._is_a_concern(*link))

    def _at_counts(self, namespace):
        for author in {note.author for note in self.model.notes}:
            asked = {"namespace": namespace, "author": author, "preview": True}
            reply = self._ask("POST", "/v1/forget", self._in_any_session(), **asked)
            assert reply.json().get("count", 0) == sum(
                (note.namespace, note.author) == (namespace, author)
                and not self.model.refusal(self.user, note.space)
                for note in self._in_any_session()
            )

    def _finds_no_sign_of(self, note):
        absent = self.visitor.rest(self.door, "GET", f"/v1/memories/{NO_SUCH_ID}")
        paths = (f"/v1/memories/{note.id}{end}" for end in ("", "/history", "/impact", "/markdown"))
        replies = [self.visitor.rest(self.door, "GET", path) for path in paths]
        replies.append(self.visitor.rest(self.door, "GET", "/v1/graph", memory=note.id))
        replies.append(
            self.visitor.rest(self.door, "POST", f"/v1/memories/{note.id}/mark", mark="wrong")
        )
        asked = {"namespace": "global", "memories": [note.id], "budget": 500}
        replies.append(self.visitor.rest(self.door, "POST", "/v1/context", **asked))
        for reply in replies:
            assert (reply.status_code, reply.json()["detail"]) == (404, absent.json()["detail"])

    def _is_a_concern(self, source, type_, target):
        wanted = {"CONTRADICTS": "current", "DEPENDS_ON": "superseded"}.get(type_)
        return (self.model.status(source), self.model.status(target)) == ("current", wanted) and (
            type_ == "CONTRADICTS" or (source, "SUPERSEDES", target) not in self.model.links
        )

    def _current_in(self, namespace):
        here = self.model.visible(self.user, self.session, namespace)
        return {note for note in here if self.model.status(note) == "current"}

    def _in_any_session(self):
        return {note for note in self.model.notes if self.model.finds_by_id(self.user, note)}

    def _is_open(self, namespace, reply):
        is_open = bool(self.model.role(self.user, namespace))
        assert reply.status_code == (200 if is_open else 404), reply.text
        assert is_open or reply.json()["detail"].startswith("You have no namespace named")
        return is_open

    def _ask(self, method, route, visible, /, **fields):
        reply = self.visitor.rest(self.door, method, route, **fields)
        self._deny(reply.text, visible, f"{route} {json.dumps(fields)}")
        return reply

    def _deny(self, text, visible, where):
        denied = self.model.traces_denied(self.user, visible)
        leaked = [trace for trace in denied if trace in text.lower()]
        assert not leaked, f"{self.user} was shown {leaked} by {where}"


def _ids(things):
    return {each["id"] for each in things}


def _stated(relations):
    return {
        (each["source"]["id"], each["type"], each["target"]["id"])
        for each in relations
        if each and each["origin"] == "stated"
    }


def _by_id(links):
    return {(source.id, type_, target.id) for source, type_, target in links}
