import copy
import json
from itertools import count, pairwise

import pytest
from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore import Invalid, prune
from teamlore.cli.commands.prune import read_messages

IDS = count()
LONG = "A line of the build log.\n" * 100


def user(text):
    return [{"role": "user", "content": text}]


def answer(text):
    return [{"role": "assistant", "content": text}]


def numbered(calls):
    return [(f"call_{next(IDS)}", *call) for call in calls]


def anthropic(*calls):
    """One round of parallel calls, each a name, its arguments and its output."""
    calls = numbered(calls)
    thinking = {"type": "thinking", "thinking": "Let me look.", "signature": "c2ln"}
    uses = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a, _ in calls]
    results = [{"type": "tool_result", "tool_use_id": i, "content": o} for i, _, _, o in calls]
    return answer([thinking, *uses]) + user(results)


def chat(*calls):
    calls = numbered(calls)
    uses = [
        {"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
        for i, n, a, _ in calls
    ]
    results = [{"role": "tool", "tool_call_id": i, "content": o} for i, _, _, o in calls]
    return [{"role": "assistant", "content": None, "tool_calls": uses}, *results]


def responses(*calls):
    calls = numbered(calls)
    uses = [
        {"type": "function_call", "call_id": i, "name": n, "arguments": json.dumps(a)}
        for i, n, a, _ in calls
    ]
    results = [{"type": "function_call_output", "call_id": i, "output": o} for i, _, _, o in calls]
    return [{"type": "reasoning", "id": f"rs_{calls[0][0]}", "summary": []}, *uses, *results]


FORMATS = [anthropic, chat, responses]
each_format = pytest.mark.parametrize("tools", FORMATS)


def joined(parts):
    return [message for part in parts for message in part]


def small_talk(exchanges=5):
    return joined(user(f"Question {n}?") + answer(f"Answer {n}.") for n in range(exchanges))


def size(messages):
    return prune(messages, 10**9).tokens_before


def compacted(messages):
    return prune(messages, size(messages), keep_thinking=True)


def thoughtless(message):
    if not isinstance(message.get("content"), list):
        return message
    return message | {"content": [p for p in message["content"] if p["type"] != "thinking"]}


def assert_acceptable(messages):
    """The APIs' rules: results follow their calls at once, and reasoning has what it led to."""
    waiting = []
    for message in messages:
        blocks = message["content"] if isinstance(message.get("content"), list) else []
        parts = [message, *blocks, *message.get("tool_calls", [])]
        calls = [p for p in parts if p.get("type") in ("tool_use", "function", "function_call")]
        results = [p[key] for p in parts for key in ("tool_use_id", "tool_call_id") if key in p]
        results += [p["call_id"] for p in parts if "output" in p]
        for call_id in results:
            waiting.remove(call_id)
        assert not waiting or message.get("role") in (None, "tool")
        waiting += [call.get("call_id") or call["id"] for call in calls]
    assert not waiting
    spoken = [message for message in messages if message.get("role") != "system"]
    assert spoken[0]["role"] == "user"
    for before, after in pairwise(spoken):
        assert before.get("role") != after.get("role") or before.get("role") in (None, "tool")
        if before.get("type") == "reasoning":
            assert before["id"] == f"rs_{after['call_id']}"


def test_it_warns_at_70_percent_and_compacts_at_85():
    messages = small_talk(119)
    tokens = size(messages)
    at = {share: prune(messages, tokens * 100 // share) for share in (69, 70, 84, 85)}
    assert [each.state for each in at.values()] == ["ok", "warn", "warn", "compacted"]
    assert at[84].messages == messages and at[84].removed == []
    assert 0.55 < at[85].tokens_after / at[85].window < 0.6
    assert at[85].messages[:2] == messages[:2]


@each_format
def test_duplicate_calls_go_first_and_then_old_verbose_output(tools):
    messages = user("Fix the build.") + tools(("run", {"command": "make"}, f"make {LONG} Error 2"))
    messages += tools(("read", {"path": "a.py", "from": 1}, LONG * 3))
    messages += tools(("read", {"from": 1, "path": "a.py"}, LONG * 2))
    messages += answer("Fixed.") + small_talk()

    first = compacted(messages)
    assert {removal.reason for removal in first.removed} == {"duplicate"}
    second = compacted(first.messages)
    assert [removal.reason for removal in second.removed] == ["verbose", "verbose"]
    assert len(second.messages) == len(first.messages)
    assert "Error 2" in json.dumps(second.messages)


@each_format
def test_of_parallel_calls_only_the_repeated_one_loses_its_output(tools):
    again = ("read", {"path": "a.py"}, LONG * 4)
    messages = user("Look.") + tools(again, ("read", {"path": "b.py"}, "b = 2"))
    messages += tools((*again[:2], LONG)) + answer("Seen.") + small_talk()
    pruned = compacted(messages)
    assert [removal.reason for removal in pruned.removed] == ["duplicate"]
    assert "b = 2" in json.dumps(pruned.messages)
    assert_acceptable(pruned.messages)


def test_thinking_goes_once_anything_before_it_has_changed():
    start = user("Fix it.") + anthropic(("run", {}, LONG * 3))
    later = anthropic(("read", {}, "ok"))
    unsaid = answer([{"type": "redacted_thinking", "data": "c2ln"}])
    messages = start + later + unsaid + small_talk()
    pruned = prune(messages, size(messages))
    assert pruned.messages[:2] == start[:2]
    assert pruned.messages[3:] == [*map(thoughtless, later), *small_talk()]
    cuts = [(each.index, each.reason) for each in pruned.removed]
    assert cuts == [(2, "verbose"), (3, "thinking"), (5, "thinking")]
    assert pruned.tokens_after == size(pruned.messages)
    assert compacted(messages).messages[3:] == messages[3:]


def test_code_and_links_outlast_newer_chatter():
    words = "word " * 200
    topics = ["```sh\nmake\n```", "https://example.com/spec", "weather", "lunch"]
    middle = joined(user(f"About {topic}") + answer(words) for topic in topics)
    left = json.dumps(compacted(small_talk(1) + middle + small_talk()).messages)
    assert "make" in left and "example.com" in left
    assert "weather" not in left and "lunch" not in left


@each_format
def test_a_long_run_keeps_its_request_rules_todos_and_last_five_rounds(tools):
    start = [{"role": "system", "content": "Be brief."}, *user("Port the shop to Postgres.")]
    old_todos = tools(("TodoWrite", {"todos": ["outdated"]}, "ok"))
    rules = tools(("read", {"path": "AGENTS.md"}, LONG))
    todos = tools(("TodoWrite", {"todos": ["migrate carts"]}, "ok"))
    work = [tools(("read", {"path": f"{n}.py"}, LONG)) for n in range(300)]
    run = start + tools(("ls", {}, "a")) + old_todos + rules + todos + joined(work)
    pruned = prune(run, 12_000, keep_thinking=True)

    assert pruned.fits and pruned.tokens_after < 0.6 * 12_000
    assert all(each in pruned.messages for each in start + rules + todos + joined(work[-5:]))
    assert "outdated" not in json.dumps(pruned.messages)
    assert_acceptable(pruned.messages)


def test_instructions_todos_and_summaries_in_messages_stay():
    summary = answer([{"type": "compaction", "content": "So far, so good."}])
    standing = user("# AGENTS.md\nUse tabs.") + answer("Will do.") + user("Go on.") + summary
    standing += user("Plan it.") + answer("- [x] schema\n- [ ] backfill")
    outdated = user("Plan it first.") + answer("- [ ] schema\n- [ ] backfill")
    pruned = prune(small_talk(3) + outdated + standing + small_talk(), 10)
    assert pruned.messages == standing + small_talk()
    assert not pruned.fits


def test_sdk_objects_pass_through_and_images_are_not_counted_as_text():
    image = {"type": "image", "source": {"type": "base64", "data": "AB12" * 100_000}}
    blocks = [
        ThinkingBlock(type="thinking", thinking="A screenshot would help.", signature="c2ln"),
        TextBlock(type="text", text="Looking."),
        ToolUseBlock(type="tool_use", id="shot", name="screenshot", input={}),
    ]
    result = {"type": "tool_result", "tool_use_id": "shot", "content": [image]}
    messages = user("Check it.") + answer(blocks) + user([result]) + answer("Fine.") + small_talk()
    pruned = compacted(messages)
    assert 1_600 < pruned.tokens_before < 1_800 and pruned.tokens_after < 200
    assert pruned.messages[1] is messages[1] and result["content"] == [image]


def test_an_output_that_cannot_be_text_goes_with_its_call():
    screenshot = {"type": "computer_screenshot", "image_url": "data:image/png;base64,AAAA"}
    look = [
        {"type": "computer_call", "call_id": "c", "action": {"type": "screenshot"}},
        {"type": "computer_call_output", "call_id": "c", "output": screenshot},
    ]
    rest = answer("Fine.") + small_talk()
    assert compacted(user("Look.") + look + rest).messages == user("Look.") + rest


@pytest.mark.parametrize(
    ("messages", "window", "cause"),
    [
        ([], 0, "window"),
        ("hello", 10, "must be a list"),
        (["hello"], 10, "index 0 is of the type str"),
        ([{"role": "narrator"}], 10, "narrator"),
        ([{"role": "user", "content": 7}], 10, "`content`"),
        ([{"type": "user", "message": {"role": "user"}}], 10, "log record"),
    ],
)
def test_bad_input_is_named(messages, window, cause):
    with pytest.raises(Invalid, match=cause):
        prune(messages, window)


CALLS = st.tuples(
    st.sampled_from(["read", "read", "run", "update_plan"]),
    st.fixed_dictionaries({"path": st.sampled_from([*"abcdefg", "AGENTS.md"])}),
    st.sampled_from(["", "ok", "def main(): pass", LONG]),
)
TURNS = st.lists(st.lists(st.lists(CALLS, min_size=1, max_size=3), max_size=7), min_size=1)


@settings(max_examples=80)
@given(st.sampled_from(FORMATS), TURNS, st.integers(1, 130), st.booleans())
def test_any_conversation_stays_acceptable_and_is_accounted_for(tools, plan, percent, keep):
    turns = [
        [user(f"Request {n}."), *(tools(*calls) for calls in rounds), answer(f"Reply {n}.")]
        for n, rounds in enumerate(plan)
    ]
    messages = [{"role": "system", "content": "Be brief."}, *joined(joined(turns))]
    untouched = copy.deepcopy(messages)
    pruned = prune(messages, window := 1 + size(messages) * percent // 100, keep_thinking=keep)

    assert messages == untouched
    assert_acceptable(pruned.messages)
    last_replies = [reply for turn in turns for reply in turn[1:]][-5:]
    must_stay = messages[:1] + turns[-1][0] + joined(last_replies)
    if all(len(turn) <= 6 for turn in turns[-5:]):
        must_stay += joined(joined(turns[-5:]))
    left = pruned.messages
    if not keep:
        for index, message in enumerate(left):
            assert message == thoughtless(message) or left[:index] == messages[:index]
        must_stay, left = map(thoughtless, must_stay), list(map(thoughtless, left))
    assert all(message in left for message in must_stay)
    assert pruned.tokens_after == size(pruned.messages)
    assert pruned.tokens_before - pruned.tokens_after == sum(r.tokens for r in pruned.removed)
    assert pruned.fits == (pruned.tokens_after <= window)
    assert prune(pruned.messages, window, keep_thinking=keep).messages == pruned.messages


KEYS = "role type id content text tool_use_id call_id tool_calls function arguments output"
WORDS = st.sampled_from(["user", "assistant", "tool", "text", "tool_use", "tool_result", "a", "{"])
JUNK = st.recursive(
    WORDS | st.none() | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


@given(st.lists(st.tuples(st.sampled_from(["user", "assistant", "tool"]), JUNK), max_size=4))
def test_malformed_messages_are_pruned_or_refused_but_never_crash(parts):
    odd = [{"role": r, **(j if isinstance(j, dict) else {"content": j})} for r, j in parts]
    try:
        pruned = prune(read_messages(json.dumps(odd + small_talk())).messages, 1)
    except Invalid:
        return
    assert pruned.messages[-9:] == small_talk()[-9:]


def test_the_command_prunes_a_request_and_leaves_its_file_alone(shell):
    body = {"model": "any", "system": LONG, "tools": [{"name": "read", "description": LONG}]}
    file = shell.folder / "request.json"
    file.write_text(saved := json.dumps(body | {"messages": small_talk(100)}), "utf-16")
    window = str(size(small_talk(100)) * 2)

    done = shell.run("prune", file, "--window", window)
    printed = json.loads(done.stdout)
    assert printed.pop("messages")[-10:] == small_talk(100)[-10:] and printed == body
    assert done.stderr.startswith("compacted: from")
    assert file.read_text("utf-16") == saved


def test_the_command_reads_lines_and_says_when_they_cannot_fit(shell):
    messages = small_talk(6) + user("Half a character: \ud83d")
    lines = "\r\n".join(map(json.dumps, messages)).encode()
    done = shell.run("prune", "--window", "20", stdin=lines, expect=1)
    assert list(map(json.loads, done.stdout.splitlines())) == messages[2:]
    assert "what must stay takes" in done.stderr

    report = shell.json("prune", "--window", "1000", stdin=lines)
    assert (report["state"], report["messages"]) == ("ok", messages)
    assert "line 13" in shell.run("prune", "--window", "9", stdin=lines[:-5], expect=2).stderr
