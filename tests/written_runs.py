"""Transcripts in the events format."""

from agent import FAILURE
from scenario import write_lines

RED = f"{FAILURE}\n1 failed in 0.1s"


def ran(command, output="", exit_code=0):
    return {"type": "tool", "tool": "Bash", "command": command, "output": output, "exit_code": exit_code}


def edited(old, new, path="cart.py"):
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return {"type": "tool", "tool": "Edit", "input": arguments, "output": "Updated.", "is_error": False}


def said(speaker, text):
    return {"type": {"person": "prompt", "agent": "message"}[speaker], "text": text}


def write_run(user, name, *events):
    return write_lines(user.project / name, events)
