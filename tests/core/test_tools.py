import pytest

from teamlore_core.models.code import BriefingRequest, FindRequest
from teamlore_core.models.context import ContextRequest
from teamlore_core.models.memories import Filters, NewMemory
from teamlore_core.models.recall import RecallRequest
from teamlore_core.tools.definitions import TOOLS


@pytest.mark.parametrize(
    ("tool", "kind", "used_otherwise"),
    [
        ("save", NewMemory, {"supersedes"}),
        ("search", RecallRequest, set()),
        ("recall", RecallRequest, set()),
        ("context", ContextRequest, set()),
        ("why", BriefingRequest, set()),
        ("find", FindRequest, set()),
        ("list", Filters, {"namespace", "cursor", "limit"}),
    ],
)
def test_no_argument_of_a_tool_is_lost_on_the_way_to_its_request(tool, kind, used_otherwise):
    assert set(TOOLS[tool].__struct_fields__) - set(kind.__struct_fields__) == used_otherwise


def test_only_the_tools_that_change_nothing_are_offered_as_read_only():
    changing = {name: tool.effect for name, tool in TOOLS.items() if tool.effect != "reads"}
    assert changing == {"save": "writes", "link": "writes", "mark": "writes", "forget": "deletes"}
