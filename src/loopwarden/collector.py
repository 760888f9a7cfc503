"""Python's garbage collector, in the processes that are ours. A program that imports loopwarden keeps its own ways."""

import atexit
import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000  # Python's own choice is 700 to 2,000


def collect_seldom() -> None:
    """Call this before the imports. They leave no garbage, and searching them is a fifth of a short process's time."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches them several times more as it ends
