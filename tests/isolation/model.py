"""Who may see what, in the fewest words. It shares no code with the server."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(eq=False)
class Note:
    """A memory. Each of its versions holds a canary: a word that is nowhere else."""

    canary: str
    namespace: str
    author: str
    scope: str
    session: str | None
    id: str = ""
    is_forgotten: bool = False
    earlier: list = field(default_factory=list)  # Of (canary, space).

    @property
    def space(self):
        is_private = self.scope == "personal" or self.session
        return self.namespace, self.author if is_private else None

    @property
    def content(self):
        # The canary comes first, or each note would read as a new value for the same subject.
        return f"`{self.canary}.py` is what we decided that the Ledger service calls at night."


class Model:
    def __init__(self, namespaces, bots):
        self.bots = bots
        self.default_roles = dict.fromkeys(namespaces)
        self.grants = {}
        self.notes = []
        self.links = set()  # Of (source, type, target), always from the newer to the older.
        self.jobs = {}  # The space of each, by id.
        self.writes = Counter()  # By space.

    def role(self, user, namespace):
        default = None if user in self.bots else self.default_roles[namespace]
        return self.grants.get((user, namespace)) or default

    def reads(self, user, space):
        namespace, owner = space
        return bool(self.role(user, namespace)) and owner in (None, user)

    def refusal(self, user, space):
        """Return the status that a write to the space is refused with, if it is."""
        if not self.reads(user, space):
            return 404
        return 403 if space[1] is None and self.role(user, space[0]) == "reader" else None

    def finds_by_id(self, user, note):
        return not note.is_forgotten and self.reads(user, note.space)

    def visible(self, user, session=None, namespace=None):
        return {
            note
            for note in self.notes
            if self.finds_by_id(user, note)
            and note.session in (None, session)
            and namespace in (None, note.namespace)
        }

    def visible_from(self, user, note):
        """An id opens its own session, in its own namespace."""
        if not self.finds_by_id(user, note):
            return set()
        return self.visible(user) | self.visible(user, note.session, note.namespace)

    def traces_denied(self, user, visible):
        """Return the ids and canaries that must not be in a reply about the visible notes."""
        traces = {
            trace
            for note in self.notes
            for trace in (note.id, note.canary, *(canary for canary, _ in note.earlier))
        }
        for note in visible:
            traces -= {note.id, note.canary, *self.past(user, note)}
        return traces

    def past(self, user, note):
        return {canary for canary, space in note.earlier if self.reads(user, space)}

    def links_among(self, notes):
        return {link for link in self.links if link[0] in notes and link[2] in notes}

    def status(self, note):
        is_retired = any(
            (type_, target) == ("SUPERSEDES", note)
            and not source.is_forgotten
            and source.space == note.space
            and source.session in (None, note.session)
            and (source.scope != "coding" or note.scope == "coding")
            for source, type_, target in self.links
        )
        return "superseded" if is_retired else "current"

    def is_contradicted(self, note):
        return any(
            (type_, target) == ("CONTRADICTS", note)
            and not source.is_forgotten
            and (source.space, source.session) == (note.space, note.session)
            and self.status(source) == "current"
            for source, type_, target in self.links
        )

    def reach(self, start, type_, among, *, backwards):
        links = [link[::-1] if backwards else link for link in self.links_among(among)]
        reached, size = {start}, 0
        while size < (size := len(reached)):
            reached |= {end for begin, kind, end in links if kind == type_ and begin in reached}
        return reached
