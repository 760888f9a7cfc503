"""A monitor in a loop of your own. The "agent" here only ever has one idea."""

import subprocess
import sys

from loopwarden import Monitor

monitor = Monitor(mode="stop")
monitor.observe({"type": "prompt", "text": "Start the server."})
while True:
    call = {"type": "tool", "tool": "shell", "command": f"{sys.executable} -m no_such_server"}
    verdict = monitor.before(call)
    if not verdict:
        done = subprocess.run(call["command"], shell=True, capture_output=True, text=True)
        verdict = monitor.observe(call | {"output": done.stdout + done.stderr, "exit_code": done.returncode})
    for_the_model = verdict.message or monitor.take_hint()  # a real agent gets this in its next request
    print(verdict.action, for_the_model.partition("\n")[0])
    if verdict.action == "stop":
        break
print(monitor.cases[0].summary)
