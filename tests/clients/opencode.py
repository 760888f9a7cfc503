"""OpenCode."""

import json
from collections.abc import Sequence
from pathlib import Path

from clients.runner import DUMMY_KEY, Client
from clients.script import Action, Call, Edit, Read, Shell, Subagent, Write
from clients.wire import chat_completions

DISABLED = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE", "FFF")
# A run is too short to gain from Bun's top JIT tier or to need garbage collection, half of its CPU time.
FOR_SHORT_RUNS = {"BUN_JSC_useFTLJIT": "0", "BUN_JSC_useGC": "0"}


class OpenCode(Client):
    host = "opencode"
    program = "opencode"
    wire = chat_completions
    transcript_glob = ".local/share/opencode/opencode.db"
    resume = ("--continue",)
    plugin_package = "@opencode-ai/plugin"

    @property
    def settings_folder(self) -> Path:
        return self.home / ".config" / self.program

    def configure(self) -> None:
        prefix, folder = self.program.upper(), self.settings_folder
        self.env |= {f"{prefix}_DISABLE_{feature}": "1" for feature in DISABLED} | FOR_SHORT_RUNS
        # OpenCode installs its plugin package into each folder of settings, unless that seems done. Where it does try,
        # the model's 404 makes it give up at once.
        lock = {"packages": {"": {"dependencies": {self.plugin_package: "*"}}}}
        self.write(folder / "package-lock.json", json.dumps(lock))
        (folder / "node_modules").mkdir()
        self.env["npm_config_registry"] = self.model.url
        # In place of the built-in catalogue, whose thousands of models it would work through at each start.
        self.write(self.root / "models.json", "{}")
        self.env[f"{prefix}_MODELS_PATH"] = str(self.root / "models.json")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
            "models": {"m": {"limit": {"context": 200_000, "output": 8000}}},
        }
        config = {
            "model": "scripted/m",
            "provider": {"scripted": provider},
            "autoupdate": False,
            "share": "disabled",
            "lsp": False,
            "formatter": False,
            "snapshot": False,  # Kilo keeps a lock for these, which the next run can wait a minute for
        }
        self.write(folder / f"{self.program}.json", json.dumps(config))

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return ["run", "--title", "test", *args, prompt]

    def translate(self, action: Action) -> Call:
        match action:
            case Shell(command):
                return Call("bash", {"command": command})
            case Read(path):
                return Call("read", {"filePath": str(self.project / path)})
            case Write(path, content):
                return Call("write", {"filePath": str(self.project / path), "content": content})
            case Edit(path, old, new):
                return Call("edit", {"filePath": str(self.project / path), "oldString": old, "newString": new})
            case Subagent(prompt):
                return Call("task", {"description": "Delegate", "prompt": prompt, "subagent_type": "general"})
        return action
