"""The exit statuses that `run` gives in place of the command's own. All but the first two are a shell's."""

import os

OUTPUT_LOST = 1
STOPPED_A_LOOP = 3
NOT_RUNNABLE = 126
NOT_FOUND = 127
_SIGNAL_BASE = 128


def killed_by(signal_number: int) -> int:
    return _SIGNAL_BASE + signal_number


def from_wait_status(wait_status: int) -> int:
    if os.WIFSIGNALED(wait_status):
        return killed_by(os.WTERMSIG(wait_status))
    return os.WEXITSTATUS(wait_status)
