"""Which run, and which thread of an IDE, a process is part of, as far as its environment says."""

from collections.abc import Mapping

from loopwarden.hosts import all_hosts


def own_run(environment: Mapping[str, str]) -> str | None:
    of_hosts = [host.run_variable for host in all_hosts() if host.run_variable]
    for variable in ("LOOPWARDEN_RUN", *of_hosts):
        if run := environment.get(variable):
            return run
    return None


def own_thread(environment: Mapping[str, str]) -> str | None:
    return environment.get("BB_THREAD_ID") or None


def is_in_ci(environment: Mapping[str, str]) -> bool:
    return environment.get("CI", "").lower() in ("1", "true")
