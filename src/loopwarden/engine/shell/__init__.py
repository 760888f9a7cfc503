"""Read shell commands."""

from loopwarden.engine.shell.heredocs import without_heredocs
from loopwarden.engine.shell.script import Script, Step, parse

__all__ = ["Script", "Step", "parse", "without_heredocs"]
