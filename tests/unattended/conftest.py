import json
import time
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

import msgspec
import pytest
from agent import RED, denial

from loopwarden.live.gate_work import GateWork, carry_out
from loopwarden.live.outcome import outcome_of
from loopwarden.live.request import Request
from loopwarden.live.warden import Warden

_serial = count()


class Machine:
    """One warden in this process, with a clock that the test moves. It starts at noon, far from a new day."""

    def __init__(self, user, warden):
        self.user, self.warden = user, warden
        self.now = time.mktime((*time.localtime()[:3], 12, 0, 0, 0, 0, -1))

    def declare(self, text):
        (self.user.project / ".loopwarden.toml").write_text(text)

    def ask(self, words, body, **env):
        self.now += 1
        request = Request("", self.now, words, self.user.project, self.user.env | env, body, hold_on=lambda: None)
        answer = self.warden.answer(request)
        if isinstance(answer, GateWork):
            return carry_out(answer, request.environment, lambda words, body: self.ask(words, body, **env))
        return answer

    def add(self, run, *entries):
        self.ask(["add", run.id], msgspec.json.encode(entries))

    def start(self, prompt="Fix it.", **options):
        run = Conversation(self, f"run-{next(_serial)}", **options)
        run.opening = run.prompt(prompt)
        return run

    @property
    def cases(self):
        return [case for run in self.warden.snapshots() for case in run.cases]


class Conversation:
    """Claude Code's side: its hooks, and the transcript that it writes."""

    def __init__(self, machine, id, model="claude-opus-4-5", env=None):
        self.machine, self.id, self.model, self.env = machine, id, model, env or {}
        self.cwd = machine.user.project
        self.transcript = machine.user.home / f"{id}.jsonl"

    def send(self, event, **fields):
        payload = {"session_id": self.id, "cwd": str(self.cwd), "transcript_path": str(self.transcript)}
        body = json.dumps(payload | {"hook_event_name": event} | fields).encode()
        return json.loads(self.machine.ask(["hook", "claude-code"], body, **self.env) or "{}")

    def record(self, type, message, file=None, **more):
        when = datetime.fromtimestamp(self.machine.now + 0.5, UTC).isoformat()
        row = {"type": type, "sessionId": self.id, "cwd": str(self.cwd), "timestamp": when, "message": message}
        file = file or self.transcript
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as stream:
            stream.write(json.dumps(row | more) + "\n")

    def reply(self, *content, id=None, usage=None, **more):
        """By default it costs $1, for 200,000 tokens."""
        message = {"id": id or f"msg_{next(_serial)}", "model": self.model, "content": list(content)}
        self.record("assistant", message | {"usage": usage or {"input_tokens": 200_000}}, **more)

    def prompt(self, text="Go on."):
        self.record("user", {"content": text})
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, command=None, output="ok", *, fails=False, paid=True):
        """The reply before the call if that denies it, else the reply after it."""
        id, arguments = f"call-{next(_serial)}", {"command": command or f"cat {next(_serial)}.py"}
        if paid:
            self.reply({"type": "tool_use", "id": id, "name": "Bash", "input": arguments})
        call = {"tool_name": "Bash", "tool_input": arguments, "tool_use_id": id}
        if denial(reply := self.send("PreToolUse", **call)):
            return reply
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": fails}
        self.record("user", {"content": [result]})
        if fails:
            return self.send("PostToolUseFailure", error=output, **call)
        return self.send("PostToolUse", tool_response={"stdout": output}, **call)

    def fail(self, command="pytest -q", output=RED):
        return self.call(command, output, fails=True)

    def write(self, name, text):
        """Really writes it."""
        arguments = {"file_path": str(self.cwd / name), "content": text}
        call = {"tool_name": "Write", "tool_input": arguments, "tool_use_id": f"call-{next(_serial)}"}
        self.send("PreToolUse", **call)
        (self.cwd / name).write_text(text)
        self.send("PostToolUse", tool_response={}, **call)

    def stop(self, message="Done."):
        return self.send("Stop", last_assistant_message=message)

    @property
    def status(self):
        [run] = self.machine.warden.snapshots(id=self.id)
        return run

    @property
    def outcome(self):
        outcome = outcome_of([self.status], self.machine.user.env)
        return outcome.exit_status, outcome.outcome


@pytest.fixture
def machine(user):
    with closing(Warden(user.state)) as warden:
        yield Machine(user, warden)
