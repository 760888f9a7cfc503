"""Pi. Its default tools include no subagent."""

import json
from collections.abc import Sequence

from clients.runner import DUMMY_KEY, FOR_NODE, Client
from clients.script import Action, Call, Edit, Read, Shell, Write
from clients.wire import chat_completions


class Pi(Client):
    host = "pi"
    program = "pi"
    wire = chat_completions
    transcript_glob = ".pi/agent/sessions/*/*.jsonl"
    resume = ("--continue",)
    oldest_node = 22

    def configure(self) -> None:
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"} | FOR_NODE
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": DUMMY_KEY,
            "models": [{"id": "scripted"}],
        }
        self.write(self.home / ".pi/agent/models.json", json.dumps({"providers": {"mock": provider}}))
        settings = {"defaultProvider": "mock", "defaultModel": "scripted"}
        self.write(self.home / ".pi/agent/settings.json", json.dumps(settings))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return [*args, "-p", prompt]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("bash", {"command": command})
            case Read(path):
                return Call("read", {"path": path})
            case Write(path, content):
                return Call("write", {"path": path, "content": content})
            case Edit(path, old, new):
                return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})
        return action
