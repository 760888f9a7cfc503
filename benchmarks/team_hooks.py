"""What a team's committed hook costs, with the `loopwarden` on PATH: `python benchmarks/team_hooks.py`.

Run it with that installation's own Python.
"""

import json
from statistics import median

from hooks import BARE, SAMPLES, payloads, seconds
from resident import scratch_home

from loopwarden.hosts.install_plan import hook_command
from loopwarden.hosts.team_hooks import team_command

HOST = "claude-code"


def main():
    commands = {"installed": hook_command(HOST), "committed": team_command(HOST, "before")}
    times = {name: [] for name in ("bare", *commands)}
    for sample in range(SAMPLES):
        times["bare"].append(seconds(BARE))
        for name, command in commands.items():
            for event, fields in payloads(HOST, name, sample):
                times[name].append(seconds(command, json.dumps(fields | {"hook_event_name": event}).encode()))
    for name in commands:
        cost = median(times[name])
        print(f"{name} hook / bare Python: {cost / median(times['bare']):.2f} ({cost * 1000:.1f} ms)")


if __name__ == "__main__":
    with scratch_home():
        main()
