"""Verbs without a process of their own, which is far quicker. For tests that are about something else."""

import json
import os
from contextlib import chdir
from threading import Lock
from unittest.mock import patch

from click.testing import CliRunner

from loopwarden.commands.group import loopwarden

_surroundings = Lock()  # all threads share the environment and the working folder


def printed(owner, *words):
    """What the verb prints in the environment and the project of a user or a client. It must succeed."""
    with _surroundings, patch.dict(os.environ, owner.env, clear=True), chdir(owner.project):
        done = CliRunner().invoke(loopwarden, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def live_runs(owner):
    return json.loads(printed(owner, "status", "--json"))["runs"]


def trust(owner):
    printed(owner, "trust", "--yes")
