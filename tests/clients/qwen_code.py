"""Qwen Code."""

import json
from collections.abc import Sequence

from clients.runner import DUMMY_KEY, FOR_NODE, Client
from clients.script import Action, Call, Edit, Read, Shell, Subagent, Write
from clients.wire import chat_completions

SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False},
    "ui": {"enableFollowupSuggestions": False},
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}


class QwenCode(Client):
    host = "qwen-code"
    program = "qwen"
    wire = chat_completions
    transcript_glob = ".qwen/projects/*/chats/*.jsonl"
    resume = ("--continue",)
    oldest_node = 22

    def configure(self) -> None:
        self.env |= FOR_NODE | {
            "OPENAI_API_KEY": DUMMY_KEY,
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "scripted",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }
        self.write(self.home / ".qwen/settings.json", json.dumps(SETTINGS))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["--yolo", "-p", prompt, *args]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("run_shell_command", {"command": command})
            case Read(path):
                return Call("read_file", {"file_path": str(self.project / path)})
            case Write(path, content):
                return Call("write_file", {"file_path": str(self.project / path), "content": content})
            case Edit(path, old, new):
                return Call("edit", {"file_path": str(self.project / path), "old_string": old, "new_string": new})
            case Subagent(prompt):
                brief = {"description": "Delegate", "prompt": prompt}
                return Call("agent", brief | {"subagent_type": "general-purpose", "run_in_background": False})
        return action
