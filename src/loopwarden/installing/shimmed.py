"""What an agent's shim runs: given the job's folder and a command, print the shell code that starts it with hooks."""

import os
import shlex
import sys
from pathlib import Path

from loopwarden.installing.one_job import with_hooks


def main(folder: str, *words: str) -> None:
    launch = with_hooks(words, os.environ, Path(folder), {})
    for warning in launch.warnings:
        print(f"loopwarden: {warning}", file=sys.stderr)
    exports = [f"export {name}={shlex.quote(value)}" for name, value in launch.variables.items()]
    sys.stdout.buffer.write(os.fsencode("\n".join([*exports, f"exec {shlex.join(launch.words)}"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
