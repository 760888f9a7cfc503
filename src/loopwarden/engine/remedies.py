"""What made a failing command pass, where that is plain to see and fit to recommend.

A remedy has to have one of a few harmless shapes, and none of the words that switch a check off or destroy something.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.shell.command import command_of
from loopwarden.redact import MASK
from loopwarden.regexes import regex

_MAX_PREFIX = 3  # words
# No other wording may be found for what somebody has refused or protected.
_NEVER_REMEDIED = (catalogue.REFUSED, catalogue.PERMISSION, catalogue.SIGNING, catalogue.CERTIFICATE, catalogue.LOGIN)

_EVASIVE_OR_DESTRUCTIVE = regex(
    r"--no-|verify|force|insecure|unsafe|danger|bypass|skip|ignore|disable|deselect|exclude|allow|trust|legacy|break-"
    r"|husky|hook|gpgsign|strict|tls|ssl|snapshot|--hard|--amend|--yes|\|\|"
    r"|(?<![\w-])(?:sudo|doas|su|rm|rmdir|del|p?kill|killall|chmod|chown|dd|mkfs|truncate|drop|delete|destroy|reset"
    r"|clean|prune|purge|stash|checkout|restore|down|uninstall|remove|unset|fresh|flush\w{0,3}|eval|true|echo|-f)"
    r"(?![\w-])",
    re.IGNORECASE,
)
# What may stand in front of a program: it picks the environment, and leaves the check as it is.
_LAUNCHER = regex(
    r"(?:uv|poetry|pipenv|pdm|hatch|conda|mise|pixi|rye) (?:run|exec|x)(?: --)?|(?:bundle|pnpm|yarn|npm) exec"
    r"|npx|bunx|nix develop (?:-c|--command)|(?:\S{0,100}/)?python[\d.]{0,4} -m|bash|sh|xvfb-run"
    r"|(?:(?:PYTHON|NODE_)PATH|JAVA_HOME|DJANGO_SETTINGS_MODULE|LANG|LC_ALL|TZ|\w{1,20}CACHE(?:_DIR)?)=\S{1,100}"
)
_PREPARES = regex(r"(?<![\w-])(?:install|ci|sync|build|generate|codegen|migrate|up|start|download|tidy|configure)\b")
_VERSION = regex(r"[\d.]+$")


class Remedy(Struct, frozen=True):
    key: str  # equal for the same remedy, whatever the rest of the command
    line: str  # for AGENTS.md


def remedy_for(failure: SeenCall, between: Sequence[SeenCall], call: SeenCall) -> Remedy | None:
    """`between` is what the agent did from the failure to this call, but for its looks."""
    is_same_call = call.call_key == failure.call_key
    has_prepared = any(not act.fingerprint for act in between)
    if call.outcome != "passed" or (has_prepared and not is_same_call):
        return None
    if not all(map(_is_whole_command, (failure, call))) or not _pass_can_be_trusted(call):
        return None
    is_protected = catalogue.finding_of(failure.clues.diagnosis) in _NEVER_REMEDIED or failure.ending == "refused"
    if is_protected:
        return None
    return _preparation(between, call) if is_same_call else _rewording(failure, call)


def _is_whole_command(call: SeenCall) -> bool:
    return "shell" in call.traits and not any(mark in call.label for mark in ("…", MASK, "`"))


def _pass_can_be_trusted(call: SeenCall) -> bool:
    """A pipe hides a failure, unless the output itself says that all is well."""
    if "sounds_wrong" in call.traits:
        return False
    return call.passes > 0 or not command_of(call.label).hides_status


def _preparation(between: Sequence[SeenCall], call: SeenCall) -> Remedy | None:
    """With nothing in between the failure was a flake, and with several things nobody knows which one helped."""
    if len(between) != 1 or between[0].fingerprint or not _is_whole_command(between[0]):
        return None
    first, then = command_of(between[0].label).core, command_of(call.label).core
    if not _PREPARES.search(first) or _EVASIVE_OR_DESTRUCTIVE.search(f"{between[0].label} {then}") or ";" in first:
        return None
    return Remedy(f"first {first}", f"Run `{first}` before `{then}`.")


def _rewording(failure: SeenCall, call: SeenCall) -> Remedy | None:
    old, new = command_of(failure.label).core, command_of(call.label).core
    if _EVASIVE_OR_DESTRUCTIVE.search(call.label) or ";" in old + new:
        return None
    if old == new:
        return _other_folder(failure, call, new)
    removed, added = _changed_words(old.split(), new.split())
    keeps_the_rest = old.startswith(" ".join(removed)) and new.startswith(" ".join(added))
    if keeps_the_rest and _only_starts_it_otherwise(removed, added, failure, rest=len(old.split()) - len(removed)):
        return Remedy(f"{removed} → {added}", f"Run `{new}`, not `{old}`.")
    if not added and len(removed) == 1 and _is_unknown_option(removed[0], failure):
        return Remedy(f"without {removed[0]}", f"Leave `{removed[0]}` out of `{command_of(call.label).action}`.")
    return None


def _other_folder(failure: SeenCall, call: SeenCall, core: str) -> Remedy | None:
    """Where a check has run and failed, another folder only means another check."""
    folder = command_of(call.label).folder
    if folder is None or failure.tally or call.folder == failure.folder:
        return None
    return Remedy(f"in {call.folder}", f"Run `{core}` from `{folder}`.")


def _changed_words(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """What is left of each once their common end, and then their common start, are taken off."""
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    while old and new and old[0] == new[0]:
        old, new = old[1:], new[1:]
    return old, new


def _only_starts_it_otherwise(removed: list[str], added: list[str], failure: SeenCall, rest: int) -> bool:
    if max(len(removed), len(added)) > _MAX_PREFIX:
        return False
    if not added:  # a wrapper that was in the way
        return not failure.tally and rest > 0 and "=" not in removed[0]
    if _LAUNCHER.fullmatch(" ".join(added)):
        return rest > 0
    is_same_program = len(removed) == 1 and _program(removed[0]) == _program(added[-1])
    return is_same_program and (len(added) == 1 or bool(_LAUNCHER.fullmatch(" ".join(added[:-1]))))


def _program(word: str) -> str:
    return _VERSION.sub("", word.rpartition("/")[2])


def _is_unknown_option(word: str, failure: SeenCall) -> bool:
    is_unknown = catalogue.finding_of(failure.clues.diagnosis) is catalogue.UNKNOWN_OPTION
    return is_unknown and word.startswith("-") and word.lstrip("-").partition("=")[0] in failure.shown.result
