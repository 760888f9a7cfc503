"""Plays Claude Code's side of the hooks, through the very command that `install` registers."""

import json
import subprocess
from itertools import count

from verbs import live_runs

from loopwarden.hosts.install_plan import hook_command

FAILURE = "FAILED test_cart.py::test_total - assert 3 == 5"
RED = f"Exit code 1\n{FAILURE}\n1 failed in 0.1s"
# What `loopwarden shutdown` does, without loading the engine once more for every test.
END_RESIDENT = "from loopwarden.live.messenger import exchange, pack; exchange(pack(['shutdown', '/'], b''))"

_serial = count()


class Agent:
    def __init__(self, user, session="run-1", host="claude-code", **env):
        self.user, self.session, self.env = user, session, env
        self.command = hook_command(host)
        self.cwd = user.project

    def raw(self, data):
        env = self.user.env | self.env
        done = subprocess.run(
            self.command, shell=True, input=data, capture_output=True, env=env, cwd=self.cwd, timeout=90
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def send(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event} | fields
        return self.raw(json.dumps(payload).encode())

    def prompt(self, text="Fix it."):
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, tool, arguments, result, effect=None, **more):
        """The reply before the call if that denies it, else the reply after it."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(_serial)}"} | more
        if denial(reply := self.send("PreToolUse", **call)):
            return reply
        if effect:
            effect()
        return self.send("PostToolUseFailure" if "error" in result else "PostToolUse", **call, **result)

    def fail(self, command="pytest -q", error=RED, **more):
        return self.call("Bash", {"command": command}, {"error": error}, **more)

    def succeed(self, command="pytest -q", output="5 passed in 0.1s"):
        return self.call("Bash", {"command": command}, {"tool_response": {"stdout": output}})

    def shell(self, command):
        """Really runs it."""

        def run():
            subprocess.run(command, shell=True, check=True, cwd=self.cwd, env=self.user.env, capture_output=True)

        return self.call("Bash", {"command": command}, {"tool_response": {"stdout": ""}}, run)

    def write(self, path, text):
        """Really writes it."""
        file = self.cwd / path

        def write():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

        return self.call("Write", {"file_path": str(file), "content": text}, {"tool_response": {}}, write)

    def stop(self, message="Done."):
        return self.send("Stop", last_assistant_message=f"{message}", stop_hook_active=False)

    @property
    def status(self):
        return next(run for run in live_runs(self.user) if run["id"] == self.session)

    @property
    def cases(self):
        return [(case["kind"], case["opened_at"], case["status"]) for case in self.status["cases"]]


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def held(reply):
    return reply.get("decision") == "block"


def denial(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
