"""The shapes of the lines in a tool's report. They name no tool, so they also serve for one that has no family."""

import re

from loopwarden.regexes import regex
from loopwarden.stems import Sieved

LOG_PREFIX = regex(
    r"[\[(]?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,]{0,10}Z?[\])]? +(?:\[\d+\] +)?|#\d+ [\d.]+ |\[\d+%\] "
)
ERROR_WORDS = Sieved(
    regex(
        r"(?<![\w/.-])(?:errors?|fail(?:ed|ure|s)?|fatal|panic(?:ked)?|exception|cannot|can't|couldn't|could not"
        r"|unable to|not found"
        r"|no such|denied|refused|rejected|invalid|undefined|unexpected|unknown|unrecognized|missing|timed out|conflict"
        r"|abort(?:ed)?|no \w{1,20} '[^']{1,80}' found"
        r"|does not exist|not allowed|not permitted|mismatch|overflowed|exceeds|died|unbound|forbidden"
        r"|unauthorized)(?![\w/-]|\.\w)",
        re.IGNORECASE,
    ),
    "error|fail|fatal|panic|exception|not|n't|unable|no |denied|refused|rejected|invalid|undefined|unexpected"
    "|unknown|unrecog|missing|timed out|conflict|abort|mismatch|overflowed|exceeds|died|unbound|forbidden"
    "|unauthorized",
)
COMPARISON = Sieved(
    regex(
        r"\b(?:assert(?!ions)\w{0,20}|expect(?:ed)?|received|actual|got|want(?:ed)?|but was|should (?:be|equal))\b"
        r"|\b(?:left|right):| [!=]==? ",
        re.IGNORECASE,
    ),
    "assert|expect|received|actual|got|want|but was|should|left:|right:|= ",
)
VALUE = regex(
    r"# [^\d]|(?:expected|received|actual|got|want(?:ed)?|left|right|found|but)\b|[-+](?![-+]{2})|\S.{0,200} !==? ",
    re.IGNORECASE,
)
DIAGNOSTIC = regex(r"(?:\[ERROR\] )?[^\s:]{1,300}\.\w{1,6}(?::\d+(?::\d+)?(?::| -) |\(\d+,\d+\): |:\[\d+,\d+\] )")
POSITION = regex(r"\d+:\d+ +|\^-+\^? ")
FILE_HEADING = regex(r"(?:In )?(?:\.{0,2}/|[A-Z]:\\)?[\w@.\\/-]{1,300}\.[A-Za-z]\w{0,5}(?: line \d+:)?$")
WARNING = regex(
    r"(?:[^\s:]{1,300}(?::\d+){0,2}(?::| -) |\d+:\d+ +|npm |\[|PHP |\(node:\d+\) )?"
    r"(?:\w{0,30}warn(?:ing)?|note|hint|help|notice|info|debug|deprecated)\b",
    re.IGNORECASE,
)
PASSING = regex(r"[✓✔√] |ok \d|PASS\b|--- (?:PASS|SKIP)|.{0,300}(?:\.\.\. ?ok| PASSED\b.{0,20}| Passed +[\d.]+ sec)$")
PROGRESS = regex(
    r"[.FEsxS]{1,200}(?: +\[ *\d+%\]| +\d+ / \d+.{0,10})?$|[\W_]+$|[-=_⎯]{4,}.{0,200}[-=_⎯]$|Start +\d+:|=== PAUSE"
    r"|# Subtest"
)
# A running tally, in the order that chance gave. The reports further down name the same tests.
TALLY = regex(r".{0,400}(?: \.\.\. ?(?:FAIL(?:ED)?|ERROR)|\(FAILED - \d+\))$")
SECTION = regex(r"(?:[Ff]ailures|Failed examples|Errors|Results):$")
CODE_FRAME = regex(r"[>❯]? {0,6}\d{0,6} {0,2}[|│](?: |$)|\d{1,6}:? {2,}\S|Failure/Error:")
POINTER = regex(r"[\^~]+$|\^-+\^? ")
FRAME = regex(
    r'File "(?P<python>[^"]{1,400})", line \d+(?:, in (?P<python_function>\S+))?'
    r"|(?:at |❯ |--> |from |#\d+ |# |\d+: )(?P<other>.{0,400}?"
    r"(?:\.\w{1,6}[:(]\d+|node:|Native Method|<anonymous>|\{main\}).{0,100})"
    r"|(?P<go>[\w./*()-]{3,200})\((?:0x[\w?, {}.]*|\.\.\.|\{0x.*)?\)$|/\S{1,300}:\d+(?: \+0x\w+)?$"
)
BACKTRACE_LINE = regex(r" {0,60}(?:\d{1,4}: |at )")
LIBRARY = regex(
    r"site-packages|node_modules|node:|/lib/python|<frozen|/rustc/|/gems/"
    r"|^(?:org\.junit|java\.|jdk\.|testing\.|runtime\.|panic)"
)
CHATTER = regex(
    r"(?:stdout|stderr) \||console\.\w+$|Traceback \(most|During handling|The above exception|Stack trace"
    r"|(?:duration_ms|location|stack):|test at "
    r"|npm (?:error|ERR!) A complete log|.{0,80}(?:all warnings being treated|waiting for unfinished)"
    r"|(?:cc|gcc|g\+\+|clang) -"
    r"|.{0,40}\b[Nn]o (?:errors|failures)\b|% Total|stack backtrace|\d+: \w+::|Failed tests?: +\d|\d+\.\.\d+$"
)
FAILURE_COUNT = regex(
    r"\b([1-9]\d{0,6}) (?:tests? |previous )?(fail|error)|\b(fail|error)\w{0,4}[:=]? ?([1-9]\d{0,6})\b", re.IGNORECASE
)
FIXABLE = regex(r"potentially fixable")  # these are among the errors that were counted before
REMAINING = regex(r"\(\d+ fixed, (\d{1,7}) remaining\)")
OTHER_COUNT = Sieved(
    regex(
        r"\b\d+%? (?:tests?|pass|total|warning|problem|examples?|runs|assertions|skip|source file)"
        r"|\b(?:tests(?: run)?|passed|total): +\d|\d+/\d+ (?:sub)?tests",
        re.IGNORECASE,
    ),
    "test|pass|total|warning|problem|example|runs|assertions|skip|source file",
)
