"""Gemini CLI."""

import json
from collections.abc import Sequence

from clients.runner import DUMMY_KEY, FOR_NODE, Client
from clients.script import Action, Call, Edit, Read, Shell, Subagent, Write
from clients.wire import generate_content

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "tools": {"useRipgrep": False},
}


class GeminiCli(Client):
    host = "gemini-cli"
    program = "gemini"
    wire = generate_content
    transcript_glob = ".gemini/tmp/*/chats/**/*.jsonl"
    resume = ("--resume", "latest")

    def configure(self) -> None:
        self.env |= FOR_NODE | {
            "GEMINI_API_KEY": DUMMY_KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.write(self.home / ".gemini/settings.json", json.dumps(SETTINGS))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt, *args]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("run_shell_command", {"command": command})
            case Read(path):
                return Call("read_file", {"file_path": path})
            case Write(path, content):
                return Call("write_file", {"file_path": path, "content": content})
            case Edit(path, old, new):
                return Call("replace", {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new})
            case Subagent(prompt):
                return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})
        return action
