import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.agents.setup.tools import TOOLS
from teamlore_core.models.accounts import Namespace, User
from teamlore_core.models.memories import Filters
from teamlore_graph.access import Access, Account
from teamlore_graph.database import View
from teamlore_graph.selection import Selection
from teamlore_graph.store import memories, relations

grants = st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["reader", "writer", "admin"]))


def caller(name, roles, admin=False):
    user = User(id=name, name=name, bot=False, admin=admin, disabled=False)
    held = (Namespace(id=n, name=n, former_names=[], role=role) for n, role in roles.items())
    return Account(user, tuple(held))


@given(grants, grants, st.booleans())
def test_two_users_share_only_the_shared_spaces_of_common_namespaces(first, second, admin):
    one, other = caller("one", first, admin).access, caller("other", second).access
    assert one.readable.keys() & other.readable.keys() == first.keys() & second.keys()


@given(grants)
def test_a_reader_writes_nothing_that_others_read(roles):
    writable = caller("one", roles).access.writable
    assert writable & roles.keys() == {name for name, role in roles.items() if role != "reader"}


@given(grants, st.lists(st.sampled_from(["a", "b", "a_other", "b_one"])), st.text(min_size=1))
def test_a_selection_never_reaches_past_the_access(roles, asked, session):
    access = caller("one", roles).access
    selection = Selection(access, asked, Filters(session=session))
    assert set(selection.spaces) <= access.readable.keys()
    assert all(each.startswith(tuple(selection.spaces)) for each in selection.audiences)


def test_an_empty_access_finds_nothing(backend, team, writer):
    saved = writer.remember("Ledger runs on Postgres")
    view = backend.database.unscoped
    assert memories.by_id(view, [saved.id]) == {}
    selection = Selection(view.access, [team.space], Filters())
    assert memories.newest(view, selection, None, 10).items == []


def test_asking_for_nothing_needs_no_connection():
    view = View(None, Access.to("space"))
    assert memories.by_id(view, []) == {}
    assert memories.having(view, "identity", [None]) == []
    relations.requote(view, {})


@pytest.mark.parametrize("name", [tool.name for tool in TOOLS if tool.name != "git"])
def test_every_tool_that_can_be_set_up_gets_coding_memories_except_the_assistant(name):
    selection = Selection(Access.to("space"), ["space"], Filters(tool=name))
    assert selection.admits_scope("coding") == (name != "openclaw")
