"""Which run, and which thread of an IDE, a process is part of, as far as its environment says."""

from collections.abc import Mapping

_RUN_VARIABLES = ("LOOPWARDEN_RUN", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")


def own_run(environment: Mapping[str, str]) -> str | None:
    return next(filter(None, map(environment.get, _RUN_VARIABLES)), None)


def own_thread(environment: Mapping[str, str]) -> str | None:
    return environment.get("BB_THREAD_ID") or None
