"""Set a repository up for a team: its settings, the hosts' committed hooks, and the ignore rules for both."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loopwarden.gates import stamps
from loopwarden.gates.git import GitError
from loopwarden.hosts import all_hosts, host_named
from loopwarden.installing import ignore_rules
from loopwarden.installing.ignore_rules import IgnoreRules
from loopwarden.installing.plans import Change, Installation
from loopwarden.installing.project_file import changes_to_declare
from loopwarden.installing.team import TeamHooks, write_shared
from loopwarden.places import PROJECT_FILE, places


class Outcome(NamedTuple):
    changes: list[Change]
    to_commit: list[str]  # relative to the root
    warnings: list[str]  # what only the person can put right


def chosen_hooks(root: Path, hosts: Sequence[str]) -> list[TeamHooks]:
    """Where no host is named, a team's earlier choice stands. The first time, all hosts get hooks."""
    if hosts:
        return [TeamHooks(host_named(name), root) for name in dict.fromkeys(hosts)]
    everyones = [TeamHooks(host, root) for host in all_hosts()]
    return [hooks for hooks in everyones if hooks.is_present()] or everyones


class Rollout:
    def __init__(self, root: Path, hooks: list[TeamHooks], environment: Mapping[str, str]) -> None:
        self._root = root
        self._hooks = hooks
        self._environment = environment
        self._rules = IgnoreRules(root, environment)
        self._personal = [f"{stamps.FOLDER}/", *(rule for each in hooks for rule in each.plan.personal)]

    def carry_out(self, check: str | None) -> Outcome:
        """Every file is read before any is written, so one that cannot be understood leaves all as they were."""
        changes = changes_to_declare(self._root, check)
        for hooks in self._hooks:
            changes += hooks.changes_to_write()
        changes += self._rules.changes_to_add(self._personal)
        write_shared(changes)
        for hooks in self._hooks:
            changes += self._retire_project_install(hooks)
        paths = [self._root / PROJECT_FILE, *(path for hooks in self._hooks for path in hooks.paths)]
        names = [self._name_of(path) for path in paths]
        try:
            mended = self._let_in(names)
            warnings = list(self._warnings(names))
        except GitError as error:
            mended, warnings = [], [f"Git could not say whether it ignores these files: {error}"]
        written = {change.path for change in changes}
        changes += [change for change in mended if change.path not in written]
        return Outcome(changes, [*names, ignore_rules.FILE], warnings)

    def _retire_project_install(self, hooks: TeamHooks) -> list[Change]:
        """One that lies where the team's hooks do is replaced by them. One in a file for personal settings stays."""
        plan = hooks.host.setup.plan(self._root, self._environment)
        if plan.settings_file != hooks.plan.settings_file:
            return []
        installation = Installation(plan, places(self._environment).state)
        changes = installation.changes_to_uninstall()
        installation.uninstall(changes)
        return changes

    def _let_in(self, names: list[str]) -> list[Change]:
        """Only the root's own rules are mended. Mending one person's would shut files out for the whole team."""
        # An ignored file with other settings in it may hold the person's keys.
        private = {self._name_of(hooks.file) for hooks in self._hooks if hooks.holds_other_settings()}
        rules = []
        for name in names:
            rule = self._rules.rule_against(name)
            if rule and rule.source == ignore_rules.FILE and name not in private:
                rules += self._rules.rules_to_let_in(name)
        changes = self._rules.changes_to_add(rules)
        write_shared(changes)
        return changes

    def _warnings(self, names: list[str]) -> Iterator[str]:
        for name in (*names, ignore_rules.FILE):
            if rule := self._rules.rule_against(name):
                yield (
                    f"{name} will not reach your team: git ignores it, by {rule}. "
                    f"See that it holds nothing private, then run: git add --force {shlex.quote(name)}"
                )
        tracked = [name for name in self._rules.tracked(self._personal) if (self._root / name).exists()]
        if tracked:
            yield f"Git tracks files that are personal. To keep them out, run: git rm --cached {shlex.join(tracked)}"

    def _name_of(self, path: Path) -> str:
        """Git knows a file by where it really is."""
        return str(path.resolve().relative_to(self._root.resolve()))
