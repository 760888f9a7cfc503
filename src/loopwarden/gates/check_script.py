"""Make a check that is written as shell commands fail if any of them does."""

import subprocess

# `bash -e` passes over a failure in `! command` and before `&&`.
_FAIL_IF_THAT_DID = "(exit $?) || exit"


def strict_command(bash: str, script: str) -> list[str]:
    """A script that reads `$?` deals with failures itself, at least where it does."""
    options = ["-o", "pipefail"]
    if "$?" not in script:
        options.insert(0, "-e")
    parts: list[str] = []
    for command in _commands(bash, script):
        if parts and "$?" not in command:
            parts.append(_FAIL_IF_THAT_DID)
        parts.append(command)
    return [bash, *options, "-c", "\n".join(parts)]


def _commands(bash: str, script: str) -> list[str]:
    """Cut the script at those line ends at which a command is complete."""
    lines = script.replace("\r\n", "\n").strip().split("\n")
    commands: list[str] = []
    unfinished: list[str] = []
    for number, line in enumerate(lines, 1):
        is_remark = not line.strip() or line.lstrip().startswith("#")
        if is_remark and not unfinished:
            continue
        unfinished.append(line)
        if number == len(lines) or _is_complete(bash, "\n".join(unfinished)):
            commands.append("\n".join(unfinished))
            unfinished = []
    return commands


def _is_complete(bash: str, text: str) -> bool:
    """An open here-document is only a warning, and a final backslash not even that."""
    if text.endswith("\\"):
        return False
    done = subprocess.run([bash, "-n", "-O", "extglob"], input=f"{text}\n".encode(), capture_output=True, env={})
    return done.returncode == 0 and not done.stderr
