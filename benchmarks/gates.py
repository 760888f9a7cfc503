"""What the gates cost in a repository of 50,000 files, as ratios within one run: `python benchmarks/gates.py`."""

import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from hooks import seconds
from resident import scratch_home

from loopwarden.hosts.install_plan import hook_command

SAMPLES = 21


def before(session, folder, tool, **arguments):
    payload = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(folder)}
    return seconds(
        hook_command("claude-code"), json.dumps(payload | {"tool_name": tool, "tool_input": arguments}).encode()
    )


def main(scratch):
    gated, plain = scratch / "gated", scratch / "plain"
    for number in range(50_000):
        file = gated / f"src/{number // 100}/{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"value = {number}\n")
    (gated / ".loopwarden.toml").write_text('[check]\ncommand = "true"\n[scope]\npaths = ["src/**"]\n')
    commit = "git add . && git -c user.name=Dev -c user.email=dev@example.com -c gc.auto=0 commit -qm Start"
    setup = f"git init -q {plain}; git init -q; sleep 2; {commit}; loopwarden trust --yes; sed -i s/=/==/ src/0/1?.py"
    subprocess.run(setup, shell=True, cwd=gated, check=True, stdout=subprocess.DEVNULL)
    before("warm-up", plain, "Read")
    status, first, later, ungated = [], [], [], []
    for sample in range(SAMPLES):
        status.append(seconds(f"git -C {gated} status"))
        first.append(before(f"gated-{sample}", gated, "Edit", file_path="src/0/0.py"))
        before(f"plain-{sample}", plain, "Read")
        for folder, times in ((gated, later), (plain, ungated)) * 3:
            run = f"{folder.name}-{sample}"
            times.append(before(run, folder, "Bash", command="make") + before(run, folder, "Edit", file_path="src/a"))
    print(f"first edit, with its baseline / git status: {median(first) / median(status):.2f}")
    print(f"later calls / calls without gates:          {median(later) / median(ungated):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scratch_home():
        main(Path(folder))
