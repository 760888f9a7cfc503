"""Code that is handed to an interpreter, as with `python -c`, and only prints or rewrites a file."""

from loopwarden.engine.shell.inputs import heredocs_for
from loopwarden.engine.shell.script import Script, Step
from loopwarden.regexes import regex

_INTERPRETER = regex(r"(?:python[\d.]{0,5}|node|ruby|perl)\Z")
_WRITES_FILE = regex(r"open\([^()\n]{1,200},\s{0,4}(?:mode=)?['\"][wa]b?['\"]|\.write_text\(|writeFileSync\(")
_FILE_NAME = regex(r"['\"]([\w./-]{1,200}\.[A-Za-z]{1,5})['\"]")
_PRINTS_FILE = regex(r"print\(open\([^()]{1,200}\)\.read\(\)\)\s{0,4}\Z")


def is_interpreter(program: str) -> bool:
    return bool(_INTERPRETER.match(program))


def snippet_of(step: Step, script: Script) -> str:
    """The code that an interpreter gets as a word or on its standard input. Empty if it runs a file."""
    match step.words:
        case ("-c" | "-e", code, *_):
            return code
        case () | ("-",):
            return heredocs_for(step, script)
        case _:
            return ""


def only_prints_a_file(code: str) -> bool:
    return bool(_PRINTS_FILE.match(code))


def patches_a_file(code: str) -> bool:
    return bool(files_written_by(code)) and ".read" in code


def rewrites_files(code: str) -> bool:
    """It need not name them, as where it walks a folder."""
    return bool(_WRITES_FILE.search(code)) and ".read" in code


def files_written_by(code: str) -> tuple[str, ...]:
    """The file that a snippet of Python or JavaScript plainly rewrites."""
    if _WRITES_FILE.search(code) and (name := _FILE_NAME.search(code)):
        return (name[1],)
    return ()
