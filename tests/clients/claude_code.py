"""Claude Code, headless or in a terminal."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from clients.runner import DUMMY_KEY, Client
from clients.script import Action, Call, Edit, Read, Shell, Step, Subagent, Write
from clients.terminal import Terminal
from clients.wire import messages


class ClaudeCode(Client):
    host = "claude-code"
    program = "claude"
    wire = messages
    transcript_glob = ".claude/projects/**/*.jsonl"
    resume = ("--continue",)

    def configure(self) -> None:
        config = self.home / ".claude"
        self.env |= {
            "CLAUDE_CONFIG_DIR": str(config),
            "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"],
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        settings = {"permissions": {"allow": ["Bash", "Edit", "Write", "Read", "Agent"]}}
        dialogs_answered = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(config / "settings.json", json.dumps(settings))
        self.write(config / ".claude.json", json.dumps(dialogs_answered))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["--permission-mode", "manual", "-p", prompt, *args]

    @contextmanager
    def interactive(self, steps: Sequence[Step], *args: str) -> Iterator[Terminal]:
        """Yields a terminal that is ready for a prompt. The requests are in `self.model.requests`."""
        self.model.play(steps)
        with Terminal(self, self.program, "--permission-mode", "manual", *args) as terminal:
            terminal.wait_for("❯")
            yield terminal

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("Bash", {"command": command})
            case Read(path):
                return Call("Read", {"file_path": str(self.project / path)})
            case Write(path, content):
                return Call("Write", {"file_path": str(self.project / path), "content": content})
            case Edit(path, old, new):
                return Call("Edit", {"file_path": str(self.project / path), "old_string": old, "new_string": new})
            case Subagent(prompt):
                task = {"description": "Delegate", "prompt": prompt, "subagent_type": "general-purpose"}
                return Call("Agent", task | {"run_in_background": False})
        return action
