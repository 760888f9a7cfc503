"""Plays an editor: starts the agent that the arguments name, and sends it one prompt by the Agent Client Protocol."""

import json
import subprocess
import sys
from pathlib import Path


def ask(agent, method, **params):
    print(
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=agent.stdin, flush=True
    )
    return next(message for message in map(json.loads, agent.stdout) if message.get("id") == method)["result"]


if __name__ == "__main__":
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as agent:
        ask(agent, "initialize", protocolVersion=1, clientCapabilities={})
        session = ask(agent, "session/new", cwd=str(Path.cwd()), mcpServers=[])["sessionId"]
        ask(agent, "session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Fix it."}])
        agent.communicate()
