"""Whatever people do, each sees all that the model allows and nothing that it denies."""

from itertools import cycle

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.isolation.doors import DOORS
from tests.isolation.looking import Look
from tests.isolation.world import World

SESSIONS = (None, "one", "two")

picks = st.integers(0, 59)
doors, rest_doors = st.sampled_from(DOORS), st.sampled_from(DOORS[:2])
scopes = st.sampled_from(["personal", "shared", "coding"])
sessions = st.sampled_from([None, None, *SESSIONS])


def furnish(world):
    """Start with a link over every kind of border, which chance alone would take long to make."""
    (lead, colleague, bot, _), (payments, board) = world.visitors, world.namespaces
    for visitor, namespace, role in (
        (lead, payments, "writer"),
        (lead, board, "admin"),
        (colleague, payments, "admin"),
        (bot, payments, "reader"),
    ):
        world.grant(visitor, namespace, role)
    closed = world.save(lead, "token", board)
    shared = world.save(lead, "mcp", payments, replaces=closed)
    personal = world.save(colleague, "cookie", payments, "personal", replaces=shared)
    fleeting = world.save(lead, "token", payments, session="one")
    world.link(lead, "token", fleeting, "DEPENDS_ON", shared)
    cleaned = world.save(lead, "token", payments, "personal")
    world.link(lead, "cookie", cleaned, "CONTRADICTS", closed)
    world.edit(lead, "token", cleaned, "shared", None, rewrite=True)
    world.link(colleague, "mcp", cleaned, "DEPENDS_ON", personal)


class Team(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world, self.model = world, world.model
        self.marks = {}
        self.turns = cycle((v, n) for n in world.namespaces for v in world.visitors)
        self.doors, self.sessions = cycle(DOORS[:2]), cycle(SESSIONS)
        furnish(world)
        self.touched = list(self.model.notes)

    def teardown(self):
        self.world.close()

    @rule(who=picks, where=picks, role=st.sampled_from([None, "reader", "writer", "admin"]))
    def grant(self, who, where, role):
        self.world.grant(_pick(self.world.visitors, who), _pick(self.world.namespaces, where), role)
        self._note(who + where)

    @rule(who=picks)
    def revoke_token(self, who):
        self.world.revoke_token(_pick(self.world.visitors, who))

    @rule(who=picks, door=doors, where=picks, scope=scopes, session=sessions, old=st.none() | picks)
    def save(self, who, door, where, scope, session, old):
        namespace = _pick(self.world.namespaces, where)
        replaced = None if old is None else self._note(old)
        visitor = self._someone(who, replaced.space if replaced else (namespace, None))
        if note := self.world.save(visitor, door, namespace, scope, session, replaced):
            self.touched.append(note)

    @rule(who=picks, which=picks, elsewhere=st.none() | st.tuples(picks, scopes, sessions))
    def repeat(self, who, which, elsewhere):
        note = self._note(which)
        place = note.namespace, note.scope, note.session
        if elsewhere:
            place = _pick(self.world.namespaces, elsewhere[0]), *elsewhere[1:]
        self.world.repeat(_pick(self.world.visitors, who), note, *place)

    @rule(
        who=picks, door=rest_doors, which=picks, scope=scopes, session=sessions, anew=st.booleans()
    )
    def edit(self, who, door, which, scope, session, anew):
        note = self._note(which)
        self.world.edit(self._someone(who, note.space), door, note, scope, session, rewrite=anew)

    @rule(
        who=picks,
        door=doors,
        ends=st.tuples(picks, picks),
        type_=st.sampled_from(["SUPERSEDES", "DEPENDS_ON", "CONTRADICTS"]),
    )
    def link(self, who, door, ends, type_):
        first = self._note(ends[0])
        second = _pick([note for note in self.model.notes if note is not first], ends[1])
        target, source = sorted((first, second), key=self.model.notes.index)
        self.world.link(self._someone(who, source.space), door, source, type_, target)

    @rule(who=picks, door=doors, which=picks)
    def forget(self, who, door, which):
        note = self._note(which)
        self.world.forget(self._someone(who, note.space), door, note)

    @invariant()
    def everybody_sees_what_the_model_says(self):
        door = next(self.doors)
        for visitor in self.world.visitors:
            look = Look(self.model, visitor, door)
            for namespace in self.world.namespaces:
                look.at_recall(namespace)
            for note in set(self.touched):
                look.at_memory(note)
        self.touched.clear()
        visitor, namespace = next(self.turns)
        Look(self.model, visitor, door, next(self.sessions)).at_namespace(namespace)

    @invariant()
    def a_mark_moves_with_the_callers_own_spaces_and_no_others(self):
        for visitor in self.world.visitors:
            for name in (n for n in self.world.namespaces if self.model.role(visitor.name, n)):
                mark = visitor.rest("token", "GET", "/v1/changes", namespace=name).json()["mark"]
                writes = self.model.writes[name, None] + self.model.writes[name, visitor.name]
                earlier = self.marks.get((visitor, name), (mark, writes))
                assert (mark == earlier[0]) == (writes == earlier[1])
                self.marks[visitor, name] = mark, writes

    @invariant()
    def entities_are_where_their_memories_are(self):
        living = [note for note in self.model.notes if not note.is_forgotten]
        assert self.world.entities() == {(note.space, note.canary) for note in living}

    def _note(self, pick):
        self.touched.append(_pick(self.model.notes, pick))
        return self.touched[-1]

    def _someone(self, pick, space):
        """Mostly one who may write there, or most steps would be refusals."""
        able = [each for each in self.world.visitors if not self.model.refusal(each.name, space)]
        return _pick(able if able and pick % 5 < 4 else self.world.visitors, pick)


class OpenTeam(Team):
    """A default role reaches every user of the server, other tests' too."""

    @rule(where=picks, role=st.sampled_from(["reader", "writer", None]))
    def set_default_role(self, where, role):
        self.world.set_default_role(_pick(self.world.namespaces, where), role)
        self._note(where)


def _pick(things, number):
    return things[number % len(things)]


@pytest.mark.parametrize(
    ("machine", "runs"),
    [(Team, 3), pytest.param(OpenTeam, 10, marks=[pytest.mark.alone, pytest.mark.slow])],
)
def test_nobody_sees_what_the_model_denies(server, graph, machine, runs):
    run_state_machine_as_test(
        lambda: machine(World(server, graph)),
        settings=settings(
            max_examples=runs,
            stateful_step_count=16,
            phases=[Phase.generate],  # Shrinking would replay for many minutes.
        ),
    )
