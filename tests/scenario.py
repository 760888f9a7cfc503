"""Short ways to write a run, and to read one from a file."""

import gzip
import json
from itertools import count
from pathlib import Path

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.events import Message, Prompt, ToolCall
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.transcripts.formats import read_file

DATA = Path(__file__).parent / "data"

_serial = count()


def shell(command, output="", exit_code=0, **more):
    return ToolCall("Bash", "shell", command=command, output=output, exit_code=exit_code, **{"cwd": "/app"} | more)


def red(value=3, command="pytest -q", failing=1, **more):
    lines = [f"FAILED test_cart.py::test_{n} - assert {value} == 5" for n in range(failing)]
    return shell(command, "\n".join([*lines, f"{failing} failed, 4 passed in 0.{next(_serial)}s"]), 1, **more)


def green(command="pytest -q", **more):
    return shell(command, "5 passed in 0.1s", **more)


def edit(path="cart.py", old=None, new=None, error=None, **more):
    arguments = {"old_string": old or f"old_{next(_serial)}", "new_string": new or f"new_{next(_serial)}"}
    return ToolCall("Edit", "edit", arguments, path=path, output=error or "Updated.", is_error=bool(error), **more)


def read(path=None, first=1, last=30, **more):
    path = path or f"module_{next(_serial)}.py"
    text = "\n".join(f"{n:6}\tline {n} of {path}" for n in range(first, last + 1))
    return ToolCall("Read", "read", {"offset": first, "limit": last}, path=path, output=text, is_error=False, **more)


def tool(name, output, is_error=False, ending="finished", **arguments):
    return ToolCall(name, "other", arguments, output=output, is_error=is_error, ending=ending)


def person(text, **more):
    return Prompt(text, **more)


def says(text):
    return Message(text)


def track(*events, **rules):
    session = Session(Rules(**rules))
    for event in events:
        session.take(neutral(event))
    return session


def cases(*events, **rules):
    """Each case as (pattern, opened at, status)."""
    return [(case.pattern, case.opened_at, case.status) for case in track(*events, **rules).cases]


def read_runs(path):
    """The file's runs as (recording, events), and its damaged lines."""
    runs = []

    def start(format):
        events = []
        runs.append((Recording(format, events.append), events))
        return runs[-1][0]

    damaged = read_file(Path(path), start)
    for recording, _ in runs:
        recording.finish()
    return runs, damaged


def events_in(path):
    [(_, events)], _ = read_runs(path)
    return events


def calls_in(path):
    return sorted((event for event in events_in(path) if isinstance(event, ToolCall)), key=lambda call: call.number)


def rows(path):
    data = path.read_bytes()
    return [json.loads(line) for line in (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines()]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
