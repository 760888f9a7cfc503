import os

import pytest
from click.testing import CliRunner

from loopwarden.commands.group import loopwarden


@pytest.fixture
def say(user, monkeypatch):
    """Runs a verb for the scratch user in this process, which is far quicker, and returns all that it printed."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in user.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(user.project)

    def say(*words, status=0):
        done = CliRunner().invoke(loopwarden, words, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return say
