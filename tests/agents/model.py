"""A stand-in for Anthropic's, OpenAI's and Google's models, which follows a script."""

import json
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler
from itertools import count


@dataclass(frozen=True)
class Call:
    """A step that calls a tool. Any other step is the text of a reply."""

    tool: str
    input: dict | str


class Model:
    """`requests` has the text of each request that took a step of the `script`."""

    def __init__(self):
        self.script, self.requests = [], []
        self.handler = partial(_Handler, self)
        self._numbers = count()

    def events(self, path, body):
        step = "Done."
        if _is_agents_turn(body):
            self.requests.append("\n".join(_strings(body)))
            step = self.script.pop(0) if self.script else step
        stream = _anthropic if "/messages" in path else _openai if "/responses" in path else _google
        return stream(step, f"id{next(self._numbers)}")


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, model, *arguments):
        self._model = model
        super().__init__(*arguments)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not (body.get("stream") or ":stream" in self.path):
            # Tools also ask for counts of tokens, and Gemini CLI for verdicts in JSON.
            (answer,) = _google("{}", "")
            self._send("application/json", json.dumps(answer | {"input_tokens": 9}))
            return
        lines = (
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in self._model.events(self.path, body)
        )
        self._send("text/event-stream", "".join(lines))

    def log_message(self, *_):
        pass

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())


def _is_agents_turn(body):
    """A request for a title offers no tools or, from Codex, asks for a format."""
    return "format" not in body.get("text", {}) if "input" in body else bool(body.get("tools"))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _anthropic(step, key):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 9, "output_tokens": 1}
    message = {"id": key, "type": "message", "role": "assistant", "model": "stand-in"}
    stop = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(step, key):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": key, "content": content}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "call_id": key, "name": step.tool, "input": step.input}
    else:
        arguments = json.dumps(step.input)
        item = {"type": "function_call", "call_id": key, "name": step.tool, "arguments": arguments}
    usage = {"input_tokens": 9, "output_tokens": 1, "total_tokens": 10}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]


def _google(step, _):
    is_call = isinstance(step, Call)
    part = {"functionCall": {"name": step.tool, "args": step.input}} if is_call else {"text": step}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 9, "totalTokenCount": 10}
    return [{"candidates": [candidate], "usageMetadata": usage}]
