"""Writes logs as Claude Code and Codex do."""

import json
from datetime import UTC, datetime, timedelta

from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.logs import parent_prompts, read_log

CWD = "/home/dev/shop"


class _Log:
    def __init__(self, folder, session="one", cwd=CWD):
        self.path, self.session, self.cwd = folder / f"{session}.jsonl", session, str(cwd)
        self.clock = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=sum(session.encode()))
        self.path.touch()

    def write(self, **record):
        self.clock += timedelta(seconds=1)
        with self.path.open("a", encoding="utf-8") as stream:
            line = {"timestamp": self.clock.isoformat(), **record}
            stream.write(json.dumps(line, ensure_ascii=False) + "\n")
        return self

    def events(self):
        return list(read_log(self.path))

    def findings(self, kind=None, final=True):
        log = read_log(self.path)
        found = distil(log, self.path.parent, final=final, parents=parent_prompts(log)).notes
        return [each for each in found if kind in (None, each.kind)]

    def notes(self, kind=None, final=True):
        return [each.content for each in self.findings(kind, final)]


class ClaudeLog(_Log):
    def record(self, type, content, usage=None, **fields):
        message = {"id": "reply", "role": type, "content": content, "usage": usage}
        place = {"sessionId": self.session, "cwd": self.cwd, "gitBranch": "export"}
        return self.write(type=type, message=message, **place, **fields)

    def user(self, text, **fields):
        return self.record("user", text, **fields)

    def says(self, text, **fields):
        return self.record("assistant", [{"type": "text", "text": text}], **fields)

    def injected(self, text):
        attachment = {"type": "hook_additional_context", "content": [text]}
        return self.write(type="attachment", attachment=attachment, sessionId=self.session)

    def calls(self, tool, output="", failed=False, **arguments):
        key = self.clock.isoformat()
        self.record(
            "assistant", [{"type": "tool_use", "id": key, "name": tool, "input": arguments}]
        )
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}
        return self.record("user", [result])

    def runs(self, command, output=""):
        return self.calls("Bash", output, command=command)

    def fails(self, command, output):
        return self.calls("Bash", f"Exit code 1\n{output}", failed=True, command=command)

    def edits(self, file):
        return self.calls("Edit", file_path=f"{self.cwd}/{file}")

    def reads(self, file, text=""):
        return self.calls("Read", text, file_path=f"{self.cwd}/{file}")

    def plans(self, current, *later):
        todos = [{"content": each, "status": "pending"} for each in later]
        return self.calls(
            "TodoWrite", todos=[{"content": current, "status": "in_progress"}, *todos]
        )


class CodexLog(_Log):
    def __init__(self, folder, session="two", cwd=CWD, **meta):
        super().__init__(folder, session, cwd)
        meta |= {"id": session, "cwd": self.cwd, "git": {"branch": "export"}}
        self.write(type="session_meta", payload=meta)

    def message(self, role, text):
        self.write(type="event_msg", payload={"type": f"{role}_message", "message": text})
        content = [{"type": "input_text", "text": text}]
        return self.item(type="message", role=role, content=content)

    def calls(self, tool, output, **arguments):
        key = self.clock.isoformat()
        self.item(type="function_call", name=tool, arguments=json.dumps(arguments), call_id=key)
        return self.item(type="function_call_output", call_id=key, output=output)

    def completed(self, type, id="exec-1", **item):
        payload = {"type": "item_completed", "item": {"type": type, "id": id, **item}}
        return self.write(type="event_msg", payload=payload)

    def script(self, source, output="Script completed"):
        key = self.clock.isoformat()
        self.item(type="custom_tool_call", name="exec", input=source, call_id=key)
        return self.item(type="custom_tool_call_output", call_id=key, output=output)

    def item(self, **payload):
        return self.write(type="response_item", payload=payload)


def aider_log(folder, *lines):
    """Aider pads its own lines and the user's with two spaces."""
    padded = [
        f"{line}  " if line.startswith(("> ", "#### ")) else line.lstrip("~") for line in lines
    ]
    path = folder / ".aider.chat.history.md"
    path.write_text("\n".join(["# aider chat started at 2026-03-01 09:00:00", "", *padded, ""]))
    return path
