"""The obstacles that every program words in its own way."""

import re
from typing import NamedTuple

from loopwarden.digests import checksum
from loopwarden.regexes import regex
from loopwarden.stems import Sieved

_REACH = 1000  # characters of a command

_PORT = regex(r"(?:[\w\]]:|\bport[ =]|:::)(\d{2,5})\b(?!:\d\d)")
_HOST = regex(r"(?:://|(?<![\w.-])(?=localhost:|127\.0\.0\.1:))([\w.:-]{1,200})")
_ADDRESS = regex(r"(?:://|(?<![\w.-])(?=localhost:|127\.0\.0\.1:))([\w.:/@%-]{1,300})")
_PATH = regex(r"(?<![\w/.])(/[\w.-]{1,100}/[\w.-]{1,100})")


class Obstacle(NamedTuple):
    name: str
    wording: str = ""
    target: re.Pattern[str] | None = None  # finds what was being reached for
    stops_every_command: bool = True  # so to try another one is a round, even if nothing was changed


_WORDED = (
    Obstacle(
        "no connection",
        r"connection[ _]refused|econnrefused|(?:couldn't|could not|cannot|can't|failed to|unable to) (?:connect|reach)"
        r"|actively refused|is the (?:server|docker daemon) running",
        _PORT,
    ),
    Obstacle(
        "no network",
        r"could ?n[o']t resolve (?:host|proxy)|\benotfound|eai_again|name or service not known|no such host"
        r"|failure (?:in name resolution|resolving)|network is unreachable|nodename nor servname|name_not_resolved",
    ),
    Obstacle("no answer", r"\betimedout|(?:connection|operation|connect) timed out|i/o timeout|connecttimeout", _PORT),
    Obstacle(
        "bad certificate",
        r"certificate[ _]verif\w{1,7}[ _]failed|self[- _]signed[ _]cert|local[ _]issuer|x509: |pkix path"
        r"|certificate (?:has expired|problem|is not trusted)|unknownissuer",
    ),
    Obstacle(
        "no login",
        r"authentication (?:failed|required)|permission denied \(publickey|bad credentials|access denied for user"
        r"|not (?:logged in|authenticated)|(?:invalid|expired) ?(?:api[ _-]?key|credentials|token)"
        r"|token (?:has |is )?expired",
    ),
    Obstacle(
        "no permission",
        r"permission denied|\beacces\b|\beperm\b|operation not permitted|access ?(?:is )?denied|read-only file system",
        _PATH,
    ),
    Obstacle("no space", r"no space left|enospc|disk quota exceeded"),
    Obstacle("no memory", r"out of memory|oomkilled|cannot allocate memory"),
    Obstacle("port in use", r"eaddrinuse|(?:address|port \d{2,5})(?: is)? already (?:in use|allocated)", _PORT),
    Obstacle("locked", r"database is locked|could not get lock|\.lock': file exists"),
    Obstacle("crashing", r"crashloopbackoff|restarting \(\d|\(unhealthy\)", stops_every_command=False),
    Obstacle("no image", r"imagepullbackoff|errimagepull", stops_every_command=False),
    Obstacle("broken syntax", r"\b(?:indentation|tab|syntax)error\b", stops_every_command=False),
)
OBSTACLE_WORDS = regex("|".join(f"({obstacle.wording})" for obstacle in _WORDED))
_ANY_WORDING = Sieved(
    OBSTACLE_WORDS,
    "refused|connect|reach|running|resol|enotfound|eai_again|not known|such host|servname|timed|timeout|cert|issuer"
    "|x509|pkix|authenticat|denied|credentials|logged in|invalid|expired|eacces|eperm|permitted|read-only|no space"
    "|enospc|quota|memory|oomkilled|eaddrinuse|already|is locked|get lock|.lock'|backoff|restarting|unhealthy"
    "|errimagepull|indentationerror|taberror|syntaxerror",
)

_STATUS = regex(
    r"(?:\bhttp(?:/[\d.]{1,3}| error| status| code|_code|_status)?|\b(?:status|response)(?:[ _]?code)?"
    r"|returned(?: error)?|responded with|→|->|\b(?:get|post|put|patch|delete) \S{1,200})\W{1,4}([45]\d\d)(?![\w.])"
    r"|\b([45]\d\d)\W{1,3}(?:bad (?:request|gateway)|unauthorized|forbidden|not found|method not allowed"
    r"|internal server|service (?:temporarily )?unavailable|gateway time|too many|unprocessable"
    r"|(?:\w{1,9} ){1,2}too large)"
    r"|^(40[0-59]|41[35]|42[29]|50[0-4])(?: [\d.]{1,12}s?)?$"
)
_ERROR_CODE = regex(r"[45]\d\d")
_OF_THE_WHOLE_HOST = ("429", "502", "503", "504")
_OF_THE_CALLER = ("401", "403")


def obstacle_in(line: str) -> Obstacle | None:
    lowered = line.lower()
    if _ERROR_CODE.search(line) and (status := _STATUS.search(lowered)):
        return _obstacle_of_status(status[status.lastindex or 0])
    if wording := _ANY_WORDING.search(lowered):
        return _WORDED[(wording.lastindex or 0) - 1]
    return None


def has_wording_of_obstacle(text: str) -> bool:
    return bool(_ANY_WORDING.search(text.lower()))


def target_of(obstacle: Obstacle, line: str, call: str) -> int | None:
    """Equal for the same port, address or folder. None where neither the line nor the call names one."""
    if obstacle.target is None:
        return None
    found = obstacle.target.search(line) or obstacle.target.search(call, 0, _REACH)
    return checksum(found[1].replace("127.0.0.1", "localhost").rstrip("/")) if found else None


def _obstacle_of_status(code: str) -> Obstacle:
    if code in _OF_THE_WHOLE_HOST:
        return Obstacle(code, target=_HOST)
    return Obstacle(code, target=_ADDRESS, stops_every_command=code in _OF_THE_CALLER)
