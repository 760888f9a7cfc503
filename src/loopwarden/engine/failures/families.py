"""How the common tools say that they failed or passed, and how they name a failing test.

To teach loopwarden a tool, add a row. Every pattern is matched at the start of a line, after its indent.
"""

import re
from typing import NamedTuple

from loopwarden.regexes import regex

_SOME = r"[1-9]\d{0,6}"
_FILE = r"[^\s:]{1,300}\.\w{1,6}"


class Family(NamedTuple):
    name: str
    failed: str = ""  # a failing summary: it holds even at exit 0, and against another tool's pass
    passed: str = ""
    heading: str = ""  # starts one failure's report; its one group is the name


FAMILIES = (
    Family(
        "pytest",
        failed=rf"(?:=+ )?(?:\d+ \w+, ){{0,5}}{_SOME} (?:failed|errors?)(?:, \d+ \w+){{0,6}} in \d"
        r"|(?:FAILED|ERROR) \S+\.py\b"
        r"|(?:=+ )?no tests ran in|=+ (?:FAILURES|ERRORS) =|\S+::\S+ (?:FAILED|ERROR)\b",
        passed=r"(?:=+ )?\d+ (?:passed|xfailed|skipped)(?:, \d+ \w+){0,6} in \d",
    ),
    Family(
        "unittest",
        failed=r"FAILED \((?:failures|errors)=|\*\*\*Test Failed\*\*\*|DO \*NOT\* COMMIT",
        passed=r"OK(?: \(.{1,80}\))?$",
        heading=r"(?:FAIL|ERROR): (\w+ \(.+)",
    ),
    Family(
        "node:test",
        failed=rf"[#ℹ] fail +{_SOME}$",
        passed=r"[#ℹ] fail 0$",
        heading=r"not ok \d+ (?:- )?(?!.*# TODO)(.+)",
    ),
    Family(
        "jest",
        failed=rf"(?:Tests|Test Suites): +{_SOME} failed|FAIL +\S",
        passed=r"Tests: +(?:\d+ (?:skipped|todo), ){0,2}\d+ passed",
        heading=r"● (?!Console)(.+)",
    ),
    Family(
        "vitest",
        failed=rf"(?:Tests|Test Files) +{_SOME} failed|⎯+ Failed (?:Tests|Suites)",
        passed=r"Tests +\d+ (?:passed|expected fail)",
        heading=r"FAIL +(\S+ +[>\[].+)",
    ),
    Family(
        "mocha", failed=rf"{_SOME} (?:failing|tests? failed|failed|fail)$", passed=r"\d+ (?:passing|passed) \(|0 fail$"
    ),
    Family(
        "cargo",
        failed=r"test result: FAILED|error: (?:could not compile|test failed|aborting due)|error\[E\d+\]",
        passed=r"test result: ok|Finished .{1,80} target",
        heading=r"---- (\S+) stdout ----",
    ),
    Family(
        "go",
        failed=r"--- FAIL: |FAIL$|exit status [1-9]",
        passed=r"ok +\t|PASS$",
        heading=r"(?:--- FAIL: |=== (?:RUN|NAME|CONT) +)(\S+)",
    ),
    Family(
        "xunit",
        failed=rf"(?:\[\w+\] )?Tests run: \d+, +(?:Failures: {_SOME}|Failures: 0, Errors: {_SOME})|FAILURES!|ERRORS!"
        rf"|Tests: \d+, Assertions: \d+, (?:Errors|Failures): {_SOME}"
        rf"|\d+ (?:runs|examples?|tests?), (?:\d+ assertions, )?(?:{_SOME} failures?|0 failures, {_SOME} errors?)"
        r"|Result: FAIL|Failed! +- Failed",
        passed=r"\d+ (?:runs|examples?|tests?), (?:\d+ assertions, )?0 failures|Result: PASS|Passed! +-",
        heading=r"(\w+#test_\w+)",
    ),
    Family(
        "ctest",
        failed=rf"\d+% tests passed, {_SOME} tests? failed",
        passed=r"100% tests passed",
        heading=r"\d+/\d+ Test +#\d+: (\S+) \.*\*\*\*",
    ),
    Family(
        "build",
        failed=r"g?make(?:\[\d+\])?: (?:\*\*\*|\[.{1,200}\] Error)|CMake Error|ninja: build stopped|npm (?:error|ERR!)"
        r"|(?:\[\w+\] )?BUILD FAIL|ELIFECYCLE|error Command failed|Failed to compile|error during build",
        passed=r"(?:\[\w+\] )?BUILD SUCCESS|✓ built in|[Bb]uild succeeded|Compiled successfully",
    ),
    Family(
        "compiler",
        failed=rf"(?!\S+_test\.go){_FILE}(?::\d+){{1,2}}(?::| -) (?:fatal )?error\b|{_FILE}\(\d+,\d+\): error"
        r"|collect2: error"
        rf"|{_SOME} errors?(?: generated\.|, \d+ warning.*)?$",
    ),
    Family(
        "linter",
        failed=rf"✖ \d+ problems? \({_SOME} error|Found {_SOME} errors?\b(?! \(\d+ fixed, 0 remaining)"
        rf"|{_SOME} issues?:$",
        passed=r"All checks passed|Success: no issues|0 issues\.|0 errors, ",
    ),
    Family(
        "git",
        failed=r"CONFLICT \(|Automatic merge failed|! \[(?:remote )?rejected\]|husky - .{1,60} failed",
    ),
)

# The last words of a program that died. A pass from a test runner outweighs them: tests log errors too.
_CRASHES = (
    r"(?:fatal|error|panic|ERROR|FATAL|Fatal error|PHP (?:Fatal|Parse) error)(?:\[\w+\]| [A-Z]{1,4}\d{3,5})?: +\S",
    r"Execution halted",
    r"Node\.js v\d",
    r"Exception in thread ",
    r"thread '.{1,200}' (?:\(\d+\) )?panicked at",
    rf"{_FILE}:\d+:in .+ \([\w:]+(?:Error|Exception)\)$",
    r"curl: \(\d+\) ",
    r"(?:Segmentation fault|Aborted \(core dumped\))",
    r"(?:exit|exit code|rc|status)[=:] ?[1-9]\d{0,2}$",
    r"not ok \d+ (?!.*# TODO)",
    r"\d+:\d+ +error ",
    rf"{_FILE}:\d+:\d+: (?!warning|note)\S",
    r"[\w.-]{1,40}: (?:(?:fatal |syntax )?error\b(?!s)|.{0,80} (?:rejected|aborted)$)",
    r"(?:Runtime|Parse|Syntax|Compile) error\b.{0,60}: ",
    r"\[(?:ERROR|FATAL)\] \S",
    r"\^-+\^? SC\d+",
    r"│ Error: \S",
    rf"-- [A-Z ]{{3,60}} -{{1,80}} {_FILE}$",
    r"==\d+==ERROR: \w{1,20}Sanitizer",
)

# A shell or a small utility says that it could not do its job.
_TROUBLE = (
    r"(?:[\w./@()-]{1,80}: ?(?:(?:eval: )?(?:line )?\d+: )?)(?:.{0,300}[: ])?"
    r"(?:[Cc]ommand not found|No such file or directory|no such file or directory|Permission denied|Not a directory"
    r"|Is a directory|Segmentation fault|syntax error|unexpected EOF|no matches found|unterminated|Connection refused"
    r"|Connection timed out|Operation timed out|Could not resolve|invalid option|unrecognized option|unknown command)"
    r"|\w{0,4}sh: \d+: .{1,200}: not found$"
)


def _any(patterns: list[str]) -> re.Pattern[str]:
    return regex("|".join(f"(?:{pattern})" for pattern in patterns if pattern))


FAILED = _any([family.failed for family in FAMILIES])
PASSED = _any([family.passed for family in FAMILIES])
HEADING = _any(
    [
        *(family.heading for family in FAMILIES),
        r"(?:\d{1,4}\) |[✕✖✗×✘] (?!\d+ problem|failing tests)(?:\[fail\]: )?)(.+)",
    ]
)
CRASH = _any(list(_CRASHES))
TROUBLE = regex(_TROUBLE)
EXCEPTION = regex(
    r"(?:Uncaught |Caused by: )?(?:[a-zA-Z_][\w$]{0,60}\.){0,12}(?:[A-Z]\w{0,60})?"
    r"(?:Error|Exception|error|Failure|DoesNotExist|Interrupt)(?: \[\w+\])?(?::|$)"
)


def is_exception(line: str) -> bool:
    """Whether the line names an exception. A compiler's `error:` has the same shape, and is none."""
    return bool(EXCEPTION.match(line)) and not line.startswith("error")
