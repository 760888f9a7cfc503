"""GitHub Copilot CLI."""

from collections.abc import Sequence

from clients.runner import CACHE, DUMMY_KEY, Client
from clients.script import Action, Call, Edit, Read, Shell, Subagent, Write
from clients.wire import chat_completions


class CopilotCli(Client):
    host = "copilot-cli"
    program = "copilot"
    wire = chat_completions
    transcript_glob = ".copilot/session-state/*/events.jsonl"
    resume = ("--continue",)

    def configure(self) -> None:
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_PKG_CACHE_HOME": str(CACHE / "copilot"),  # into which it unpacks itself, once
        }

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["--allow-all", "-p", prompt, *args]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("bash", {"command": command, "description": "Run it"})
            case Read(path):
                return Call("view", {"path": str(self.project / path)})
            case Write(path, content):
                return Call("create", {"path": str(self.project / path), "file_text": content})
            case Edit(path, old, new):
                return Call("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})
            case Subagent(prompt):
                brief = {"description": "Delegate", "name": "helper", "prompt": prompt}
                return Call("task", brief | {"agent_type": "general-purpose", "mode": "sync"})
        return action
