"""A scan without a process of its own, and Claude Code's transcripts to give it."""

import sys
from datetime import UTC, datetime
from importlib import import_module
from uuid import NAMESPACE_OID, uuid5

from written_runs import RED

from loopwarden.engine.rules import Rules
from loopwarden.scan.one_file import scan_file
from loopwarden.scan.selection import Selection
from loopwarden.scan.summary import summary_of
from loopwarden.transcripts.discovery import candidates

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

START = 1_780_000_000
REPLY_DOLLARS = 0.5  # of each reply in `transcript`
FAIL = ("pytest -q", RED)


def scan(*paths, **selected):
    selection = Selection(**selected)
    files = filter(selection.may_hold, candidates([str(path) for path in paths]))
    return summary_of([scan_file(file, Rules()) for file in files], selection, Rules())


def counts(findings):
    return findings.totals.runs, findings.totals.calls, findings.totals.loops


def transcript(session, *steps, start=START, cwd="/srv/shop", model="claude-opus-4-5"):
    """A step is a prompt, or a command with its error or None. Each record comes ten seconds after the last."""
    records = []

    def add(type, **message):
        stamp = datetime.fromtimestamp(start + 10 * len(records), UTC).isoformat()
        uuid = str(uuid5(NAMESPACE_OID, f"{session} {len(records)}"))
        records.append(
            {"type": type, "uuid": uuid, "sessionId": session, "cwd": cwd, "timestamp": stamp, "message": message}
        )

    for number, step in enumerate(steps):
        if isinstance(step, str):
            add("user", content=step)
            continue
        command, error = step
        call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
        add("assistant", id=f"{session}-{number}", model=model, usage={"input_tokens": 100_000}, content=[call])
        output = f"Exit code 1\n{error}" if error else f"Done with {command}"
        add(
            "user",
            content=[{"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": bool(error)}],
        )
    return records


def fork(parent, session, *steps, declared=True, start=START + 3600):
    """Older versions of Claude Code do not say whose a copied record is."""
    origin = {"requestSessionId": parent[0]["sessionId"]} if declared else {}
    copied = [origin | record | {"sessionId": session} for record in parent]
    return copied + transcript(session, *steps, start=start, cwd=parent[0]["cwd"])
