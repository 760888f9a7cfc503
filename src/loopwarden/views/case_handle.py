"""How a case is named on a command line."""

import shlex

from loopwarden.engine.cases import Case


def arguments_for(run: str, case: Case, run_id: str | None = None) -> str:
    """For `show` and `dismiss`. `run` is a path or an id, and `run_id` picks one of a file's several runs."""
    which = ["--run", run_id] if run_id else []
    return shlex.join([run, *which, "--case", str(case.id)])
