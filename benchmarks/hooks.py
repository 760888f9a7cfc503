"""What a hook costs, as ratios within one run: `python benchmarks/hooks.py [HOST]`."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from resident import peak_megabytes, scratch_home

from loopwarden.hosts.install_plan import hook_command

BARE = f"{shlex.quote(sys.executable)} -S -I -c pass"
SAMPLES = 200


def work(number):
    """A test run, a read, an edit and a search, in turn. Every twentieth test run starts a loop."""
    round, step = divmod(number, 4)
    if step == 0:
        value = round if round % 20 > 4 else round // 20
        trace = "".join(f'  File "/app/m{n}.py", line {n}, in step\n    call({n})\n' for n in range(12))
        return (
            "Bash",
            {"command": "pytest -q"},
            f"Traceback (most recent call last):\n{trace}ValueError: bad {value}",
            1,
        )
    if step == 1:
        return "Read", {"file_path": f"/app/m{round}.py"}, "".join(f"x{n} = f({round})\n" for n in range(150)), 0
    if step == 2:
        return "Edit", {"file_path": "/app/a.py", "old_string": f"v{round}", "new_string": f"v{round + 1}"}, "", 0
    return "Bash", {"command": f"grep -rn name{round} src"}, f"src/a.py:3:name{round} = 1\n" * 20, 0


def payloads(host, session, number):
    tool, arguments, output, code = work(number)
    call = {"session_id": session, "cwd": "/app", "tool_name": tool, "tool_input": arguments}
    call["tool_use_id"] = f"c{number}"
    if host == "copilot-cli":
        return copilot_payloads(session, tool, arguments, output, code)
    if host == "pi":
        result = {"content": f"{output}\n\nCommand exited with code {code}" if code else output, "is_error": bool(code)}
        return [("tool_call", call), ("tool_result", call | result)]
    if host == "qwen-code":
        return qwen_payloads(call, output, code)
    if host in ("opencode", "kilo"):
        before = {"input": {"tool": tool.lower(), "sessionID": session, "callID": f"c{number}", "args": arguments}}
        after = before | {"output": {"output": output, "metadata": {"exit": code}}}
        return [("tool.execute.before", before | {"output": {"args": arguments}}), ("tool.execute.after", after)]
    if host == "gemini-cli":
        text = f"Output: {output}\nExit Code: {code}\nProcess Group PGID: 1" if tool == "Bash" else output
        del call["tool_use_id"]
        return [("BeforeTool", call), ("AfterTool", call | {"tool_response": {"llmContent": text}})]
    if host == "codex":
        return [("PreToolUse", call), ("PostToolUse", call | {"tool_response": output})]
    if code:
        return [("PreToolUse", call), ("PostToolUseFailure", call | {"error": f"Exit code {code}\n{output}"})]
    return [("PreToolUse", call), ("PostToolUse", call | {"tool_response": {"stdout": output}})]


def copilot_payloads(session, tool, arguments, output, code):
    call = {"sessionId": session, "cwd": "/app", "timestamp": time.time_ns(), "toolName": tool, "toolArgs": arguments}
    text = f"{output}\n<shellId: 1 completed with exit code {code}>" if tool == "Bash" else output
    return [(None, call), (None, call | {"toolResult": {"resultType": "success", "textResultForLlm": text}})]


def qwen_payloads(call, output, code):
    """Its hook before a call looks at the end of the transcript, which is long here."""
    transcript = Path.home() / "qwen.jsonl"
    if not transcript.exists():
        reply = {"type": "assistant", "message": {"parts": [{"text": "words " * 200}]}}
        transcript.write_text(f"{json.dumps(reply)}\n" * 1000)
    call = call | {"tool_call_id": call["tool_use_id"], "transcript_path": str(transcript)}
    if code:
        error = f"Output: {output}\nExit Code: {code}\nProcess Group PGID: 1"
        return [("PreToolUse", call), ("PostToolUseFailure", call | {"error": error})]
    return [("PreToolUse", call), ("PostToolUse", call | {"tool_response": {"llmContent": output}})]


def seconds(command, data=b""):
    began = time.perf_counter()
    subprocess.run(command, shell=True, input=data, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - began


def call(host, session, number):
    """The mean of the hook before and the hook after."""
    named = [fields | {"hook_event_name": name} if name else fields for name, fields in payloads(host, session, number)]
    sent = [json.dumps(fields).encode() for fields in named]
    return sum(seconds(hook_command(host), data) for data in sent) / 2


def main(host="claude-code"):
    for number in range(5000):
        call(host, "long", number)
    for run in range(49):
        for number in range(48):
            call(host, f"short-{run}", number)
    bare, early, late = [], [], []
    for sample in range(SAMPLES):
        bare.append(seconds(BARE))
        early.append(call(host, f"short-{sample // 4 % 49}", 48 + sample % 4 + sample // 196 * 4))
        late.append(call(host, "long", 5000 + sample))
    runs = json.loads(subprocess.check_output([sys.executable, "-m", "loopwarden", "status", "--json"]))["runs"]
    assert any(run["calls"] == 5000 + SAMPLES and run["cases"] for run in runs), "the hooks did not do their work"
    print(f"hook / bare Python:    {median(early) / median(bare):.2f} ({median(early) * 1000:.1f} ms)")
    print(f"call 5,000 / call 50:  {median(late) / median(early):.2f}")
    print(f"resident with 50 runs: {peak_megabytes():.0f} MB at its peak")


if __name__ == "__main__":
    with scratch_home():
        main(*sys.argv[1:])
