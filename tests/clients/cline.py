"""Cline CLI, whose transcripts we only read."""

import json
from collections.abc import Sequence

from clients.runner import DUMMY_KEY, Client
from clients.script import Action, Call, Edit, Read, Shell, Subagent, Write
from clients.wire import chat_completions

PROVIDER = "openai-compatible"


class Cline(Client):
    host = "cline"
    program = "cline"
    wire = chat_completions
    transcript_glob = ".cline/data/sessions/*/*.messages.json"

    def configure(self) -> None:
        self.env |= {
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            "CLINE_SESSION_BACKEND_MODE": "local",
        }
        settings = {"provider": PROVIDER, "apiKey": DUMMY_KEY, "model": "scripted", "baseUrl": f"{self.model.url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": PROVIDER, "providers": {PROVIDER: provider}}
        self.write(self.home / ".cline/data/settings/providers.json", json.dumps(providers))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["--act", "--auto-approve", "true", *args, prompt]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("run_commands", {"commands": [command]})
            case Read(path):
                return Call("read_files", {"files": [{"path": str(self.project / path)}]})
            case Write(path, content):
                return Call("editor", {"path": str(self.project / path), "new_text": content})
            case Edit(path, old, new):
                return Call("editor", {"path": str(self.project / path), "old_text": old, "new_text": new})
            case Subagent(prompt):
                return Call("spawn_agent", {"systemPrompt": "Help out.", "task": prompt})
        return action
