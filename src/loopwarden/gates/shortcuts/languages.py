"""How each language's frameworks declare a test, and mark it as one that does not count.

All patterns but `files` and `noise` are tried on code whose comments and strings have been blanked out.
"""

import re
from typing import NamedTuple

_NEVER = "(?!)"


class Language(NamedTuple):
    files: str  # the paths that can hold tests
    noise: str  # comments and strings
    test: str  # from the start of a declaration, with the group `name`
    mark_before: str = _NEVER  # skips the next test or group
    mark_within: str = _NEVER  # skips the test that it stands in, or else the block that its line opens
    mark_of_file: str = _NEVER
    focus: str = _NEVER  # skips every other test
    group: str = r"^[ \t]*(?:\w+ +){0,4}(?:class|mod) "


# A string that is not closed ends with its line. To try again from each of its quotes would take quadratic time.
_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_TRIPLE = r'"""(?s:.*?)(?:"""|\Z)'
_SLASHES = r"//(?!go:build).*|/\*(?s:.*?)(?:\*/|\Z)"
_TITLE = r"""(?P<name>["'`][^"'`]{0,500}["'`]|[\w.]+)"""
_METHOD = r"(?s:.{0,2000}?)\b(?:void|fun|def|Task|ValueTask) +(?P<name>\w+|`[^`\n]+`)"
_SCRIPT = r"\.[cm]?[jt]sx?$"
_TEST_FOLDER = r"(?:^|/)(?:tests?|__tests__|spec)/"
_PYTEST_MARK = r"\bmark\.(?:skip|skipif|xfail)\b"

_LANGUAGES = (
    Language(
        files=r"(?:^|/)test[^/]*\.py$|(?<!run)_tests?\.py$",
        noise=rf"#.*|{_TRIPLE}|'''(?s:.*?)(?:'''|\Z)|{_DOUBLE}|{_SINGLE}",
        test=r"^[ \t]*(?:async +)?def +(?P<name>test\w*)",
        mark_before=r"^[ \t]*@[\w.]*\b(?:skip\w*|xfail\w*|expectedFailure)\b|\bmarks *=.{0,200}?" + _PYTEST_MARK,
        mark_within=r"\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest)\(|\braise +[\w.]*SkipTest\b",
        mark_of_file=rf"^[ \t]*pytestmark *=(?:.|\n[ \t]){{0,500}}?{_PYTEST_MARK}|^[ \t]*__test__ *= *False"
        r"|^(?:\w+ *= *)?pytest\.importorskip\(|\ballow_module_level *= *True|^raise +[\w.]*SkipTest\b"
        r"|\bdef setUp\w*\(.{0,80}\n.{0,80}(?:skipTest\(|SkipTest\b)",
    ),
    Language(
        files=rf"(?:[._-](?:test|spec|cy)|(?:^|/)test[^/]*|{_TEST_FOLDER}.*){_SCRIPT}",
        # A slash after one of these characters opens a regular expression.
        noise=rf"{_SLASHES}|{_DOUBLE}|{_SINGLE}|`(?:[^`\\]|\\(?s:.))*+`?|(?<=[(,=])[ ]?/(?![/*])(?:[^/\\\n]|\\.)++/",
        test=r"(?<![\w.$])(?:Deno\.)?(?:[xf]?it|x?test|x?specify)"
        r"(?:\.(?:only|skip|todo|concurrent|serial|failing|fails|fixme|ignore))*"
        r"(?:\.(?:each|for|skipIf|runIf)(?s:.{1,2000}?)[)`])?\(\s*" + _TITLE,
        mark_within=r"(?<![\w.$])(?:it|test|describe|context|suite|specify)(?:\.\w+)?"
        r"\.(?:skip|skipIf|todo|failing|fails|fixme)\b|(?<![\w.$])x(?:it|test|describe|context|specify)[(.]"
        r"|\b(?:this|t|ctx)\.(?:skip|todo)\("
        r"|(?<![\w.$])(?:it|test|describe|suite)\([\"'`] *[\"'`], *\{ *(?:skip|todo) *:(?! *false)",
        focus=r"(?<![\w.$])(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|f(?:it|describe)\(\s*[\"'`])",
    ),
    Language(
        files=r"_test\.go$",
        noise=rf"{_SLASHES}|{_DOUBLE}|{_CHARACTER}|`[^`]*+`",
        test=r"^func +(?:\([^)\n]*\) *)?(?P<name>(?:Test(?!Main\b)|Fuzz|Example)\w*)\(",
        mark_within=r"(?:\b[tf]|\.T\(\))\.Skip(?:f|Now)?\(",
        mark_of_file=r"^//go:build\b",
    ),
    Language(
        files=r"\.rs$",
        noise=rf'{_SLASHES}|\br(#+)"(?s:.*?)(?:"\1|\Z)|"(?:[^"\\]|\\(?s:.))*+"?|{_CHARACTER}',
        test=r"#\[(?:\w+::)*(?:test|rstest|test_case)\b(?s:.{0,2000}?)\bfn +(?P<name>\w+)",
        mark_before=r"#\[(?:ignore\b|cfg_attr\(.{0,200}\bignore\b|cfg\((?:any\(\)|false)\))",
    ),
    Language(
        files=rf"(?:(?:Tests?|IT|Spec)|(?:^|/)Test[^/]*|{_TEST_FOLDER}.*)\.(?:java|kt|groovy)$",
        noise=rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_CHARACTER}",
        test=r"@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b" + _METHOD,
        mark_before=r"@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\benabled *= *false",
        mark_within=r"\bassume(?:True|False|That)\(",
    ),
    Language(
        files=r"(?i:test|spec).*\.cs$",
        noise=rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_CHARACTER}",
        test=r"\[(?:Fact|Theory|Test|TestCase|TestCaseSource|(?:Data)?TestMethod)\b" + _METHOD,
        mark_before=r"[\[,] *(?:Ignore|Explicit) *[(\],]|\[(?:Fact|Theory|InlineData)\(.{0,200}\bSkip *=",
        mark_within=r"\bAssert\.(?:Ignore|Inconclusive|Skip)\(",
    ),
    Language(
        files=r"(?:_spec|_test|(?:^|/)test_[^/]*)\.rb$",
        noise=rf"#.*|^=begin(?s:.*?)(?:^=end|\Z)|{_DOUBLE}|{_SINGLE}",
        test=r"^[ \t]*(?:[xf]?(?:it|specify|scenario|example)[ (]+|test[ (]+(?=[\"'])|def +(?=test_))"
        r"""(?P<name>["'][^"']*["']|test_\w+|\{.*|do\b)""",
        mark_within=r"^[ \t]*(?:x(?:it|specify|scenario|example|describe|context)|skip|pending)\b(?! *[=.])"
        r"|, *(?::(?:skip|pending)\b|(?:skip|pending):).{0,200}\bdo\b",
        focus=r"^[ \t]*f(?:it|describe|context)[ (]+[\"'A-Z]|, *(?::focus\b|focus: *true)",
    ),
    Language(
        files=r"Test\.php$",
        noise=rf"{_SLASHES}|{_DOUBLE}|{_SINGLE}",
        test=r"(?:#\[Test\](?s:.{0,500}?)function +|\bfunction +(?=test))(?P<name>\w+)",
        mark_within=r"\bmarkTest(?:Skipped|Incomplete)\(",
    ),
)


def language_of(path: str) -> Language | None:
    """Return None for a file that holds no tests."""
    return next((language for language in _LANGUAGES if re.search(language.files, path)), None)
