import subprocess
import sys

import anthropic
import pytest
from anthropic.lib.tools import ToolError
from hypothesis import given
from hypothesis import strategies as st

from teamlore import Client, Unavailable
from teamlore.memory_tool import MemoryTool
from teamlore.memory_tool.files import checked_path
from teamlore.memory_tool.text import VIEW_CHARS, directory_view, file_view, inserted, lines_of
from teamlore_deploy.ports import free_ports
from tests.stand_ins import stand_in

NOTES = "/memories/notes.md"


class Agent:
    """Gives the tool commands as a model would, and looks at what the server then holds."""

    def __init__(self, member, **options):
        self.member, self.tool = member, MemoryTool(member.namespace, member, **options)

    def do(self, command, path=None, **arguments):
        return self.tool.call({"command": command, "path": path, **arguments})

    def refusal(self, command, path=None, **arguments):
        with pytest.raises(ToolError) as caught:
            self.do(command, path, **arguments)
        return str(caught.value)

    def write(self, files):
        for path, text in files.items():
            self.do("create", path, file_text=text)

    def stored(self):
        return {ref: memory.content for ref, memory in self.member.by_ref().items()}


@pytest.fixture
def agent(writer):
    return Agent(writer)


def run_with_model(tool, commands):
    """Let the SDK's runner serve a model that gives these commands. Return the tool's results."""

    def answer(path, headers, body):
        step = len(seen) - 1
        use = {"type": "tool_use", "id": f"toolu_{step}", "name": "memory"}
        content = [use | {"input": command} for command in commands[step : step + 1]]
        return 200, {
            "id": f"msg_{step}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content or [{"type": "text", "text": "Noted."}],
            "stop_reason": "tool_use" if content else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    with stand_in(answer) as (url, seen), anthropic.Anthropic(api_key="none", base_url=url) as api:
        messages = [{"role": "user", "content": "Take notes."}]
        api.beta.messages.tool_runner(
            model="stand-in", max_tokens=100, messages=messages, tools=[tool], max_iterations=20
        ).until_done()
    assert seen[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    return [body["messages"][-1]["content"][0] for body in seen[1:]]


def test_a_model_keeps_notes_through_the_tool_runner_and_they_are_recalled(agent, writer):
    kept = "/memories/shop/carts.md"
    results = run_with_model(
        agent.tool,
        [
            {"command": "view", "path": "/memories"},
            {"command": "create", "path": NOTES, "file_text": "Carts live in Redis.\n"},
            {"command": "str_replace", "path": NOTES, "old_str": "Redis", "new_str": "Postgres"},
            {"command": "insert", "path": NOTES, "insert_line": 0, "insert_text": "# Carts"},
            {"command": "rename", "old_path": NOTES, "new_path": kept},
            {"command": "create", "path": "/memories/scratch", "file_text": "x"},
            {"command": "delete", "path": "/memories/scratch"},
            {"command": "view", "path": kept},
            {"command": "view", "path": "/memories/../secrets"},
        ],
    )
    assert [bool(result.get("is_error")) for result in results] == [False] * 8 + [True]
    assert results[7]["content"].endswith("\n     1\t# Carts\n     2\tCarts live in Postgres.")
    assert agent.stored() == {kept: "# Carts\nCarts live in Postgres.\n"}
    assert writer.ask("where are carts stored?")[0].ref == kept


def test_files_read_back_exactly(agent):
    texts = ["", " \n\n", "  a\r\n\tb  \r\n", "\ufeffÜnï 日本語 🙂\x0c", "twin", "twin"]
    texts.append("".join(f"Step {n} of the release is checked.\n" for n in range(120)))
    files = {f"/memories/é {n}%.md": text for n, text in enumerate(texts)}
    agent.write(files)
    assert agent.stored() == files

    agent.do("insert", "/memories/é 0%.md", insert_line=0, insert_text="\n")
    agent.do("str_replace", "/memories/é 4%.md", old_str="twin", new_str="Twin ")
    assert agent.stored() == files | {"/memories/é 0%.md": "\n", "/memories/é 4%.md": "Twin "}


def test_create_refuses_a_file_that_exists(agent):
    agent.write({NOTES: "first"})
    assert "already exists" in agent.refusal("create", NOTES, file_text="second")
    assert agent.stored() == {NOTES: "first"}


def before_the_next(monkeypatch, member, method, act):
    """Have someone else act between the tool's reading and its writing."""
    real = getattr(member, method)

    def late(*args, **kwargs):
        monkeypatch.setattr(member, method, real)
        act()
        return real(*args, **kwargs)

    monkeypatch.setattr(member, method, late)


def test_of_two_edits_at_once_neither_is_lost(team, writer, monkeypatch):
    mine, theirs = (Agent(each, scope="shared") for each in (writer, team.member("writer")))
    mine.write({NOTES: "tea\n"})

    def add_a_line():
        theirs.do("insert", NOTES, insert_line=0, insert_text="milk")

    before_the_next(monkeypatch, writer, "save", add_a_line)
    mine.do("str_replace", NOTES, old_str="tea", new_str="coffee")
    assert mine.stored() == {NOTES: "milk\ncoffee\n"}

    before_the_next(monkeypatch, writer, "forget", add_a_line)
    assert "during the rename" in mine.refusal("rename", old_path=NOTES, new_path="/memories/a")
    assert mine.stored() == {NOTES: "milk\nmilk\ncoffee\n", "/memories/a": "milk\ncoffee\n"}

    before_the_next(monkeypatch, writer, "save", lambda: theirs.write({"/memories/b": "theirs"}))
    assert "exists" in mine.refusal("rename", old_path="/memories/a", new_path="/memories/b")
    assert mine.stored()["/memories/b"] == "theirs"


def test_a_secret_is_masked_and_the_model_is_told(agent):
    assert "masked" in agent.do("create", NOTES, file_text="postgres://app:tulip-8841@db/app\n")
    masked = agent.stored()[NOTES]
    assert "tulip" not in masked
    assert "masked" not in agent.do("insert", NOTES, insert_line=1, insert_text="More.\n")
    assert agent.stored()[NOTES] == masked + "More.\n"


def test_files_are_personal_unless_a_scope_shares_them(team, writer):
    reader = team.member("reader")
    Agent(writer).write({NOTES: "mine"})
    Agent(writer, scope="shared").write({NOTES: "ours"})
    assert "does not exist" in Agent(reader).refusal("view", NOTES)
    assert Agent(writer).do("view", NOTES).endswith("mine")
    assert Agent(reader, scope="shared").do("view", NOTES).endswith("ours")
    assert Agent(reader, scope="shared").refusal("delete", NOTES)
    Agent(writer).tool.clear_all_memory()
    assert Agent(writer).stored() == {NOTES: "ours"}


def test_directories_are_listed_moved_and_deleted_whole(agent):
    agent.write({f"/memories/{name}": "12345" for name in ("a/b/c/d", "a/.hidden", "a/e", "ab")})
    assert agent.do("view", "/memories/").splitlines()[1:] == [
        "15B\t/memories",
        "10B\t/memories/a/",
        "5B\t/memories/a/b/",
        "5B\t/memories/a/e",
        "5B\t/memories/ab",
    ]
    assert "directory" in agent.refusal("create", "/memories/a", file_text="")
    assert "is a file" in agent.refusal("create", "/memories/ab/c", file_text="")
    assert "itself" in agent.refusal("rename", old_path="/memories/a", new_path="/memories/a/z")
    assert "exists" in agent.refusal("rename", old_path="/memories/ab", new_path="/memories/a/e")
    assert "itself" in agent.refusal("rename", old_path="/memories", new_path="/memories/z")
    assert "itself" in agent.refusal("delete", "/memories/./")

    agent.do("rename", old_path="/memories/a", new_path="/memories/z")
    agent.do("delete", "/memories/z/b")
    assert set(agent.stored()) == {"/memories/z/.hidden", "/memories/z/e", "/memories/ab"}
    assert "does not exist" in agent.refusal("delete", "/memories/a")


@pytest.mark.parametrize(("failing", "whole"), [("save", "old"), ("forget", "new")])
def test_an_interrupted_rename_loses_nothing(agent, writer, monkeypatch, failing, whole):
    agent.write({"/memories/old/1": "one", "/memories/old/2": "two"})
    real = getattr(writer, failing)

    def away(*args, **kwargs):
        raise Unavailable("The server is away.")

    def once(*args, **kwargs):
        monkeypatch.setattr(writer, failing, away)
        return real(*args, **kwargs)

    monkeypatch.setattr(writer, failing, once)
    told = agent.refusal("rename", old_path="/memories/old", new_path="/memories/new")
    assert f"every file is at /memories/{whole}" in told
    expected = {f"/memories/{whole}/1": "one", f"/memories/{whole}/2": "two"}
    assert expected.items() <= agent.stored().items()


def test_edits_touch_only_what_they_name(agent):
    agent.write({NOTES: "tea\r\ncoffee\r\ntea again"})
    assert "lines: 1, 3" in agent.refusal("str_replace", NOTES, old_str="tea", new_str="x")
    assert "verbatim" in agent.refusal("str_replace", NOTES, old_str="milk", new_str="x")
    assert "[0, 3]" in agent.refusal("insert", NOTES, insert_line=4, insert_text="x")
    agent.do("str_replace", NOTES, old_str="tea\ncoffee", new_str="water\n\\1")
    agent.do("str_replace", NOTES, old_str=" again")
    agent.do("insert", NOTES, insert_line=3, insert_text="last")
    assert agent.stored() == {NOTES: "water\r\n\\1\r\ntea\r\nlast\r\n"}


def test_bad_arguments_are_named_and_change_nothing(agent):
    agent.write({NOTES: "one\n"})
    for named, command, arguments in [
        ("`command`", "copy", {}),
        ("`path`", "view", {"path": 7}),
        ("`file_text`", "create", {}),
        ("`file_text`", "create", {"file_text": ["a"]}),
        ("200,000", "create", {"file_text": "a" * 200_001}),
        ("Unicode", "create", {"file_text": "\ud83d"}),
        ("`old_str`", "str_replace", {"old_str": ""}),
        ("`new_str`", "str_replace", {"old_str": "one", "new_str": 0}),
        ("`insert_line`", "insert", {"insert_line": "top", "insert_text": "a"}),
        ("`insert_text`", "insert", {"insert_line": 0}),
        ("`view_range`", "view", {"view_range": [1]}),
        ("`view_range`", "view", {"view_range": [0, 1]}),
        ("`view_range`", "view", {"view_range": [2, -1]}),
        ("`new_path`", "rename", {"old_path": NOTES}),
        ("outside", "rename", {"old_path": NOTES, "new_path": "/memoriesX/a"}),
    ]:
        assert named in agent.refusal(command, **{"path": NOTES} | arguments)
    assert agent.stored() == {NOTES: "one\n"}


@pytest.mark.parametrize(
    "path",
    [
        *("", "/", "memories/a", "/memoriesX/a", "/other/a", "/memories/../a", "/memories/a/.."),
        *("/memories/a\\b", "/memories/%2e%2e/a", "/memories/%252E%252E%252Fa", "/memories/a\0"),
    ],
)
def test_paths_cannot_leave_the_root(path):
    with pytest.raises(ToolError):
        checked_path(path)


@given(st.lists(st.sampled_from(["/", ".", "..", "a", " ", "%2e", "%2f", "\\", "/memories"])))
def test_an_accepted_path_is_under_the_root_and_has_one_spelling(pieces):
    try:
        path = checked_path("/memories" + "".join(pieces))
    except ToolError:
        return
    assert path.split("/")[:2] == ["", "memories"] and ".." not in path.split("/")
    assert checked_path(path) == path


@given(st.text("ab\r\n\x0c"), st.integers(0, 5))
def test_an_inserted_line_lands_where_it_was_asked_to(text, after):
    after = min(after, len(lines := lines_of(text)))
    result = lines_of(inserted(text, after, "new\n"))
    assert result[after:] == ["new\n", *lines[after:]]


def test_long_views_are_cut_and_say_how_to_go_on():
    text = "a line of some length\n" * 2_000 + "x" * 20_000
    view = file_view(NOTES, text, None)
    following = len(view.splitlines()) - 1
    assert len(view) <= VIEW_CHARS and view.endswith(f"view_range [{following}, 2001].]")
    assert file_view(NOTES, text, (2, 3)).count("a line") == 2
    assert file_view(NOTES, text, (2001, -1)).endswith("view_range [2001, 2001].]")
    assert file_view(NOTES, text, (2001, 2001)).endswith("x" * 20_000)
    listing = directory_view("/memories", {f"/memories/{n}": "" for n in range(5_000)})
    assert len(listing) <= VIEW_CHARS and "more entries" in listing


def test_a_server_that_is_away_is_an_error_for_the_model():
    with Client(f"http://127.0.0.1:{free_ports(1)[0]}", "token") as client:
        (result,) = run_with_model(MemoryTool("shop", client), [{"command": "view", "path": NOTES}])
    assert result["is_error"] and result["content"].startswith("Cannot reach Teamlore")


def test_without_the_extra_the_error_says_what_to_install():
    code = "import sys; sys.modules['anthropic'] = None; import teamlore.memory_tool"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "teamlore-client[anthropic]" in done.stderr
