"""What goes into Claude Code. Plain hooks do the watching. The mod only draws, where mods are available."""

import json
from pathlib import Path

from loopwarden.hosts.claude_code import foreign
from loopwarden.hosts.claude_code.hooks import EVENTS
from loopwarden.hosts.claude_code.obstacles import obstacles
from loopwarden.hosts.claude_code.spec import HOME, HOST
from loopwarden.hosts.install_plan import InstallPlan, client_words, command_handler, timeout_of
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import team_handler
from loopwarden.places import ASSETS

_PLUGIN = ASSETS / "claude-code"
_FILES_OF_THE_PLUGIN = (".claude-plugin/plugin.json", "hooks/register.tsx", "skills/stages/SKILL.md")
_GENERATED = ("tsconfig.json", ".claude-plugin/types")


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    settings_file = _settings_file(project, environment)
    mod = settings_file.parent / "skills" / "loopwarden"
    return InstallPlan(
        settings_file,
        hooks={name: command_handler(HOST.name, timeout_of(kind)) for name, kind in EVENTS.items()},
        files={mod / name: text for name, text in _mod_files().items()},
        advice="Conversations that start from now on are watched.",
        generated=tuple(mod / name for name in _GENERATED),
    )


def team_plan(project: Path) -> InstallPlan:
    """The mod stays personal. Without it, a new case shows as a line in the conversation."""
    return InstallPlan(
        project / ".claude" / "settings.json",
        hooks={name: team_handler(HOST.name, kind, timeout_of(kind)) for name, kind in EVENTS.items()},
        advice="Start it in the repository's root.",
        personal=("/.claude/settings.local.json", "/.claude/skills/loopwarden/"),
    )


def _settings_file(project: Path | None, environment: Environment) -> Path:
    if project:
        return project / ".claude" / "settings.local.json"  # the command names this machine's paths
    return HOME.path(environment) / "settings.json"


def _mod_files() -> dict[str, str]:
    files = {name: (_PLUGIN / name).read_text("utf-8") for name in _FILES_OF_THE_PLUGIN}
    files["hooks/hooks.json"] = json.dumps({"modules": ["./register.tsx"]})
    files["hooks/client.json"] = json.dumps(client_words())
    return files


SETUP = Setup(plan, team_plan, obstacles, ignored_callers=foreign.last_ignored)
