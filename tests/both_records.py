"""A real client with our hooks, and its run as the hooks and as a scan have it."""

import json
from contextlib import contextmanager

from clients import Shell, need
from clients.record import FILES, TEST
from verbs import live_runs, printed

NUDGE = "You seem to be in a loop"
# The same command each time, worded so that no client's own detector steps in.
RERUNS = [Shell(TEST.command.replace(" ", " " * width)) for width in range(1, 9)]


@contextmanager
def hooked(kind):
    need(kind)
    with kind(FILES) as client:
        printed(client, "install", client.host)
        yield client


def agreed(client):
    """The run's calls and cases, which must be the same in both records."""
    [live] = [run for run in live_runs(client) if run["calls"]]
    [scanned] = json.loads(printed(client, "scan", "--json"))["runs"]
    assert gist(live) == gist(scanned)
    return gist(live)


def gist(run):
    return run["calls"], [(case["kind"], case["calls"], case["status"]) for case in run["cases"]]
