"""Runs the real coding agents against a scripted model. `scripts/install-clients` installs them.

need(Codex)
with Codex(files={"cart.py": "total = 1\\n"}) as codex:
    run = codex.run([Shell("cat cart.py"), Say("Done.")])
assert "total = 1" in run.requests[1].text
"""

from clients.claude_code import ClaudeCode
from clients.cline import Cline
from clients.codex import Codex, poll
from clients.copilot_cli import CopilotCli
from clients.gemini_cli import GeminiCli
from clients.kilo import Kilo
from clients.model import Request
from clients.opencode import OpenCode
from clients.pi import Pi
from clients.qwen_code import QwenCode
from clients.runner import Client, Run, in_clients, need
from clients.script import Call, Edit, Parallel, Read, Say, Shell, Step, Subagent, Write
from clients.terminal import Terminal

CLIENTS = (ClaudeCode, Codex, GeminiCli, OpenCode, CopilotCli, Pi, QwenCode, Kilo)  # those that take our hooks

__all__ = [
    "CLIENTS",
    "Call",
    "ClaudeCode",
    "Client",
    "Cline",
    "Codex",
    "CopilotCli",
    "Edit",
    "GeminiCli",
    "Kilo",
    "OpenCode",
    "Parallel",
    "Pi",
    "QwenCode",
    "Read",
    "Request",
    "Run",
    "Say",
    "Shell",
    "Step",
    "Subagent",
    "Terminal",
    "Write",
    "in_clients",
    "need",
    "poll",
]
