"""What in a host's own settings keeps our installed hooks from running: one module for each host."""

from collections.abc import Callable, Iterator

from loopwarden.installing.obstacles import claude_code, codex, gemini_cli, opencode
from loopwarden.installing.obstacles.site import Obstacle, Site

OBSTACLES: dict[str, Callable[[Site], Iterator[Obstacle]]] = {
    "claude-code": claude_code.obstacles,
    "codex": codex.obstacles,
    "gemini-cli": gemini_cli.obstacles,
    "opencode": opencode.obstacles,
}
