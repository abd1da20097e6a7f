"""Whatever way a file is written and saved, setup adds to it and undo gives its bytes back."""

import json
import tomllib
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from teamlore.agents.setup.editors import Json5Document, JsonDocument
from teamlore.agents.setup.entries import HookEntries, McpEntry
from teamlore.agents.setup.install import Target, apply, prepare
from teamlore.agents.setup.program import Program
from teamlore.agents.setup.tools import find_tool
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Conflict, Invalid

SAVED_AS = st.sampled_from(
    [("", "utf-8"), ("", "utf-16-le"), ("", "utf-16-be")]
    + [("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")]
)
GAPS = st.lists(
    st.sampled_from([" ", "\t", "\n", "\r\n", "\n    ", "/* }, é */", '// "note", \n']), max_size=2
).map("".join)
WORDS = st.text('ab é/*"\\{,', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
GROUPS = st.lists(st.just({"hooks": [{"command": "make"}]}) | VALUES, max_size=2)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "mcpServers": st.dictionaries(WORDS, VALUES, max_size=2),
        "theme": VALUES,
        "hooks": st.dictionaries(st.sampled_from(["SessionStart", "BeforeTool"]), GROUPS),
    },
)
TOML_TOPS = ["# é", "", "model = 'a' # b", "list = [\n  1, # one\n]", 'n = """\n[x]\n"""']
TOML_SERVERS = [
    "",
    "mcp_servers = {}",
    "mcp_servers = { db = { command = 'db' } }",
    "mcp_servers.db.command = 'db'",
    "[mcp_servers]",
    "[mcp_servers.db]\n  command = 'db'\n[ui]\n[mcp_servers.web]\nurl = 'x'",
]
TOML_ENDS = ["", "# end", "[a.b]\nc = 1", "[[p]]\nq = 1\n[z]\n[[p]]"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@st.composite
def written(draw, value):
    """The value as JSON with comments, trailing commas and space in any place."""
    if isinstance(value, dict):
        items = [f"{json.dumps(k)}{draw(GAPS)}:{draw(written(v))}" for k, v in value.items()]
    elif isinstance(value, list):
        items = [draw(written(each)) for each in value]
    else:
        return draw(GAPS) + json.dumps(value, ensure_ascii=False) + draw(GAPS)
    opener, closer = "{}" if isinstance(value, dict) else "[]"
    body = ",".join(draw(GAPS) + item for item in items)
    comma = draw(st.sampled_from(["", ","])) if items else ""
    return draw(GAPS) + opener + body + comma + draw(GAPS) + closer + draw(GAPS)


def run(file, name, path="/opt/é/teamlore", undo=False):
    tool, program = find_tool(name), Program((path,))
    edits = [McpEntry(name, tool.mcp, program)]
    if name == "gemini":
        edits.append(HookEntries(name, tool.hooks, program))
    apply(prepare([Target(file, edits)], undo=undo))
    return TextFile.read(file).text


def there_and_back(file, name, text, saved_as=("", "utf-8")):
    """Set up, repeat, move and undo. Return the text as it was while set up."""
    original = (saved_as[0] + text).encode(saved_as[1])
    file.write_bytes(original)
    wired = run(file, name)
    assert run(file, name) == wired
    assert "/opt/" not in run(file, name, "/moved/teamlore")
    run(file, name, undo=True)
    assert file.read_bytes() == original
    return wired


@settings(max_examples=80)
@given(st.data(), SETTINGS, SAVED_AS)
def test_json_keeps_every_setting_and_character(tmp_path, data, before, saved_as):
    text = data.draw(written(before))
    wired = there_and_back(tmp_path / "settings.json", "gemini", text, saved_as)
    characters = iter(wired)
    assert all(each in characters for each in text)
    after = JsonDocument(wired).get(())
    assert after["mcpServers"].pop("teamlore")["command"] == "/opt/é/teamlore"
    assert after["mcpServers"] == before.get("mcpServers", {})
    assert after.get("theme") == before.get("theme")
    for event, groups in before.get("hooks", {}).items():
        assert after["hooks"][event][: len(groups)] == groups


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(TOML_TOPS), unique=True),
    st.sampled_from(TOML_SERVERS),
    st.lists(st.sampled_from(TOML_ENDS), unique=True),
    st.sampled_from(["\n", "\r\n"]),
    SAVED_AS,
)
def test_toml_keeps_every_setting(tmp_path, tops, servers, ends, newline, saved_as):
    text = "\n".join([*tops, servers, *ends]).replace("\n", newline)
    assume(len(text) > 4)  # Too little to tell the encoding by.
    after = tomllib.loads(there_and_back(tmp_path / "config.toml", "codex", text, saved_as))
    assert after["mcp_servers"].pop("teamlore")["args"] == ["mcp", "--tool", "codex"]
    assert after == {"mcp_servers": {}} | tomllib.loads(text)


@pytest.mark.parametrize(
    "text",
    ["", "\r\n", "// Nothing yet.", '{"mcp": null}', "{mcp: {servers: {},}, 'n': 0x1F, m: +.5}"],
)
def test_json5_and_files_with_nothing_in_them(tmp_path, text):
    wired = there_and_back(tmp_path / "openclaw.json", "openclaw", text)
    assert Json5Document(wired).get(("mcp", "servers", "teamlore", "args", 0)) == "mcp"


def test_json5_strings_read_as_they_are_meant():
    assert Json5Document("{$a: 'it\\'s \\x41\\u00e9\\\n\\n'}").get(()) == {"$a": "it's Aé\n"}


@given(st.data(), SETTINGS)
def test_removing_any_key_leaves_the_others(data, before):
    assume(before)
    document = JsonDocument(data.draw(written(before)))
    key = data.draw(st.sampled_from(list(before)))
    document.remove((key,))
    assert document.get(()) == {name: each for name, each in before.items() if name != key}


@given(st.text("{}[],:\"'\\/*\n a1.-x"))
def test_any_text_parses_or_is_refused(text):
    with suppress(Invalid):
        Json5Document('{"a":' + text)


@given(
    st.binary(max_size=20) | st.builds(str.encode, st.text(), st.sampled_from(["utf-8", "utf-16"]))
)
def test_a_text_file_is_written_back_byte_for_byte(tmp_path, data):
    file = tmp_path / "notes.md"
    file.write_bytes(data)
    with suppress(Invalid):
        found = TextFile.read(file)
        found.write(found.text)
    assert file.read_bytes() == data


@given(st.text("né€ \r\n", max_size=20), SAVED_AS)
def test_a_text_file_keeps_its_encoding_and_mixed_line_ends(tmp_path, rest, saved_as):
    (bom, encoding), file, text = saved_as, tmp_path / "notes.md", f"Notes from the café {rest}"
    file.write_bytes((bom + text).encode(encoding))
    found = TextFile.read(file)
    found.write(found.text + "é")
    assert file.read_bytes() == (bom + text + "é").encode(encoding)


def test_a_text_file_is_not_written_at_a_loss(tmp_path):
    file = tmp_path / "notes.md"
    file.write_bytes("café".encode("cp1252"))
    with pytest.raises(Invalid, match=r"notes\.md is not valid UTF-8"):
        TextFile.read(file)
    file.write_text("As it was read.")
    found = TextFile.read(file)
    file.write_text("Saved by an editor.")
    with pytest.raises(Conflict):
        found.write("mine")
    assert file.read_text() == "Saved by an editor." and list(tmp_path.iterdir()) == [file]
