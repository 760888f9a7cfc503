"""Whether a call tries to put a running system right, by an edit or by other means."""

import re
from functools import lru_cache

from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.shell import without_heredocs
from loopwarden.regexes import regex
from loopwarden.stems import Sieved, has_any

_REACH = 600  # characters of a command
_VERBS = regex(
    r"(?<![a-z])(?:re)?(?:start|load|boot|deploy|build|install|create|set|up|down|apply|push|publish|upgrade|update"
    r"|migrate|rollout|rollback|scale|patch|p?kill|killall|stop|prune|purge|flush(?:all|db)?|clean|clear|invalidate"
    r"|delete|enable|disable|login|chown|export|unset|sync|put|alter|grant|drop|reindex|generate|rerun|redeploy)"
    r"(?![a-z/])"
)
# An address, a comment or a program's text may hold any word, and `deploy status` only looks.
_NO_VERBS = regex(
    r"\w{1,9}://\S*|^ {0,40}#.*|\b(?:python[\d.]{0,4} -c|(?:node|bun|ruby) -e) [\s\S]*"
    r"|\b(?:get|describe) \w{1,20}|\b\w{1,20} (?:status|logs|list)\b|\bdeploy/",
    re.MULTILINE,
)
_NO_VERB_STEMS = ("://", "#", " -c ", " -e ", "get ", "describe ", " status", " logs", " list", "deploy/")
_REMEDIES = {
    "restart": Sieved(
        regex(r"\b(?:restart|reload|p?kill|killall|compose(?: \S{1,80}){0,4} up|docker run)\b"),
        "restart|reload|kill|compose|docker run",
    ),
    "deploy": Sieved(
        regex(r"\b(?:(?:re)?deploy|git push|(?:kubectl|terraform) apply|helm upgrade)\b"), "deploy|push|apply|upgrade"
    ),
    "clean": Sieved(
        regex(r"\b(?:reinstall|no-cache|cache clean)\b|\brm -rf? .{0,80}(?:node_modules|cache|deriveddata|\.next)"),
        "reinstall|cache|rm -r",
    ),
}
_SCRATCH = ("/tmp/", "/private/tmp/", "/var/folders/")


def tries_a_fix(parsed: ParsedCall) -> bool:
    """An edit, a restart, a change of configuration, a rebuild, a push and the like."""
    if parsed.role == "edit":
        return not _writes_only_scratch(parsed)
    if parsed.role not in ("run", "other"):
        return False
    if parsed.command is None:
        return parsed.call.tool_is_external and bool(_VERBS.search(parsed.call.tool.lower()))
    line, heredocs = without_heredocs(parsed.line)
    is_experiment = bool(heredocs)  # it writes a program, and runs that
    if parsed.edited and not is_experiment:
        return True
    return bool(_VERBS.search(_words_that_act(line[:_REACH])))


def remedy_of(parsed: ParsedCall) -> str | None:
    """Which of the usual remedies a command is, however it is worded."""
    if parsed.command is None or parsed.role not in ("run", "edit"):
        return None
    words = _words_that_act(without_heredocs(parsed.line)[0][:_REACH])
    return next((name for name, wording in _REMEDIES.items() if wording.search(words)), None)


@lru_cache(maxsize=256)
def _words_that_act(line: str) -> str:
    words = line.lower()
    return _NO_VERBS.sub("", words) if has_any(words, _NO_VERB_STEMS) else words


def _writes_only_scratch(parsed: ParsedCall) -> bool:
    is_project_in_scratch = (parsed.call.cwd or "").startswith(_SCRATCH)
    if is_project_in_scratch or not parsed.written:
        return False
    return all(path.startswith(_SCRATCH) for path in parsed.written)
