"""Codex CLI, calling its tools directly or, in code mode, from JavaScript."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence

from clients.model import Request
from clients.runner import DUMMY_KEY, Client
from clients.script import Action, Call, Edit, Read, Shell, Step, Subagent, Write
from clients.wire import responses

CONFIG = """\
model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_auto_start = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""


class Codex(Client):
    host = "codex"
    program = "codex"
    wire = responses
    transcript_glob = ".codex/sessions/**/*.jsonl"
    resume = ("resume", "--last")

    def __init__(
        self,
        files: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        *,
        code_mode: bool = False,
        trust_hooks: bool = True,
    ) -> None:
        """`trust_hooks` stands in for the user's approval, without which Codex silently skips a hook."""
        self.code_mode = code_mode
        self.trust_hooks = trust_hooks
        super().__init__(files, env)

    def configure(self) -> None:
        self.env["SCRIPTED_KEY"] = DUMMY_KEY
        # The model's name decides the mode.
        model = "gpt-6.1-sol" if self.code_mode else "gpt-5.5"
        self.write(self.home / ".codex/config.toml", CONFIG.format(model=model, url=self.model.url))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        trust = ["--dangerously-bypass-hook-trust"] if self.trust_hooks else []
        return ["exec", "-s", "danger-full-access", *trust, *args, prompt]

    def translate(self, action: Action) -> Call:
        call = self._direct(action)
        if self.code_mode and call.name in ("exec_command", "write_stdin", "apply_patch"):
            return Call("exec", f"text(await tools.{call.name}({json.dumps(call.arguments)}))")
        return call

    def _direct(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("exec_command", {"cmd": command})
            case Read(path):
                return Call("exec_command", {"cmd": f"cat {shlex.quote(path)}"})
            case Write(path, content):
                return _patch(f"*** Add File: {path}\n{_marked('+', content)}")
            case Edit(path, old, new):
                return _patch(f"*** Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")
            case Subagent(prompt) if self.code_mode:
                task = {"task_name": f"task_{len(self.model.requests)}", "message": prompt, "fork_turns": "none"}
                return Call("collaboration.spawn_agent", task)
            case Subagent(prompt):
                return Call("multi_agent_v1.spawn_agent", {"message": prompt})
        return action

    def follow_up(self, action: Action) -> Step | None:
        # Spawning returns at once, whereas the other clients wait for the subagent.
        return self._wait_for_subagent if isinstance(action, Subagent) else None

    def _wait_for_subagent(self, request: Request) -> Call:
        if self.code_mode:
            return Call("collaboration.wait_agent", {"timeout_ms": 60_000})
        agent = re.findall(r'"agent_id":"([^"]+)"', request.text)[-1]
        return Call("multi_agent_v1.wait_agent", {"targets": [agent], "timeout_ms": 60_000})


def poll(request: Request) -> Call:
    """A step that waits for the command that last outlived its `yield_time_ms`."""
    session = re.findall(r'(?:session ID |"session_id":)(\d+)', request.text)[-1]
    return Call("write_stdin", {"session_id": int(session), "chars": "", "yield_time_ms": 30_000})


def _patch(body: str) -> Call:
    return Call("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


def _marked(mark: str, text: str) -> str:
    return "".join(f"{mark}{line}\n" for line in text.splitlines())
