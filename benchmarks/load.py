"""How 100 red turns end, with ten agents in worktrees on a busy machine: `python benchmarks/load.py [BUSY]`.

BUSY is the number of spinning processes for each core (default 8). Exits 1 if any turn ends in silence.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from resident import scratch_home

from loopwarden.hosts.install_plan import hook_command

AGENTS = 10
TURNS = 10
SPIN = "import time\nend = time.time() + 1200\nwhile time.time() < end: pass"


def send(tree, event, **fields):
    payload = {"hook_event_name": event, "session_id": tree.name, "cwd": str(tree)} | fields
    done = subprocess.run(
        hook_command("claude-code"), shell=True, input=json.dumps(payload).encode(), stdout=subprocess.PIPE, cwd=tree
    )
    return json.loads(done.stdout or "{}")


def red_turn(tree, number):
    """Edits and commands take turns at breaking the check."""
    file, text = tree / "code.txt", f"BAD {number}\n"
    if number % 2:
        call = {"tool_name": "Bash", "tool_input": {"command": f"./generate {number}"}}
    else:
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": text}}
    send(tree, "UserPromptSubmit", prompt=f"Task {number}")
    send(tree, "PreToolUse", **call, tool_use_id=f"call-{number}")
    file.write_text(text)
    send(tree, "PostToolUse", **call, tool_use_id=f"call-{number}", tool_response={"stdout": ""})
    began = time.monotonic()
    reply = send(tree, "Stop", last_assistant_message=f"Done with {number}.")
    return ending_of(reply), time.monotonic() - began


def ending_of(reply):
    if reply.get("decision") == "block":
        return "held"
    return "reported" if reply else "silent"


def main(scratch, busy=8):
    repository = scratch / "app"
    repository.mkdir()
    (repository / "code.txt").write_text("fine\n")
    (repository / ".loopwarden.toml").write_text('[check]\ncommand = "! grep BAD code.txt"\n')
    commit = "git add . && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start"
    worktrees = "; ".join(f"git worktree add -q ../agent-{number}" for number in range(AGENTS))
    setup = f"git init -q; {commit}; loopwarden trust --yes; {worktrees}"
    subprocess.run(setup, shell=True, cwd=repository, check=True, stdout=subprocess.DEVNULL)
    spinning = [subprocess.Popen([sys.executable, "-S", "-c", SPIN]) for _ in range(int(busy) * os.cpu_count())]
    try:
        with ThreadPoolExecutor(AGENTS) as pool:
            agents = pool.map(lambda tree: [red_turn(tree, n) for n in range(TURNS)], sorted(scratch.glob("agent-*")))
            turns = [turn for agent in agents for turn in agent]
    finally:
        for process in spinning:
            process.kill()
            process.wait()
    endings = Counter(ending for ending, _ in turns)
    print(", ".join(f"{endings[ending]} {ending}" for ending in ("held", "reported", "silent")))
    print(f"the slowest end of a turn took {max(seconds for _, seconds in turns):.1f} s")
    return bool(endings["silent"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scratch_home():
        sys.exit(main(Path(folder), *sys.argv[1:]))
