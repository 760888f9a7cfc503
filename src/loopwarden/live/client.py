"""What hosts run on every tool call, with `python -S -I`. Users' settings name this path, so it can never move.

Python compiles a script anew each time, but keeps a module compiled. So all the work is in `messenger`.
"""

import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__.rpartition("/")[0])
    from messenger import run_hook  # type: ignore[import-not-found]

    del sys.path[0]
    run_hook(sys.argv[1:])
