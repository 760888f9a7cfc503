"""An outside obstacle: the network, a login, signing, a permission, a limit or a rule refuses this."""

import re

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import Row, first_that_fits
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.obstacles import obstacle_in
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.regexes import regex

_REACH = 2000  # characters

_THIS_MACHINE = regex(r"\blocalhost\b|\b127\.0\.0\.1\b|\b0\.0\.0\.0\b|::1\b|\.sock\b|\.s\.PGSQL")
_IS_ASSERTED = regex(r"\b(?:assert|expect)", re.IGNORECASE)
_HOST_REFUSES = regex(
    r"\b(?:command|call|tool|action|write|edit|operation)(?: \S{1,200}){0,2} (?:was |is |has been )?"
    r"(?:rejected|blocked|denied|not allowed)\b|\b(?:denied|blocked) (?:this|by (?:\w{1,20} ){0,2}(?:policy|hook|rule))"
    r"|\bmust be within (?:\w{1,9} ){0,3}workspace|\boutside (?:of )?the (?:workspace|sandbox|allowed)"
    r"|\bapproval is required",
    re.IGNORECASE,
)
_REFUSED = catalogue.REFUSED.says("The call never ran: the agent's host, or a rule in it, refuses it.")

_BY_WORDING = (
    Row(
        catalogue.SIGNING,
        r"gpg failed to sign|signing failed|failed to (?:sign|write commit object)|couldn't (?:load public key|sign)"
        r"|no signing certificate|requires a (?:development team|provisioning profile)",
        "Signing fails, since its key cannot be used from here.",
    ),
    Row(
        catalogue.PERMISSION,
        r"sudo: (?:a (?:password|terminal) is required|no tty present)|is not in the sudoers|are you root\?",
        "This takes rights that only the person can grant.",
    ),
    Row(
        catalogue.LOGIN,
        r"could not read (?:username|password) for|(?:auth|npm|docker|az|gcloud) login\b|unable to locate credentials",
        "The service wants a login, and there is none.",
    ),
    Row(
        catalogue.QUOTA,
        r"rate.?limit (?:exceeded|reached)|quota (?:has been )?(?:exceeded|exhausted)|exceeded your (?:\w+ )?quota"
        r"|insufficient[ _](?:quota|credits?)|usage limit",
        "The service's limit on use has been reached.",
    ),
)
_UNREACHABLE = catalogue.NETWORK.says("The other host cannot be reached from here.")
_NO_LOGIN = catalogue.LOGIN.says("The service does not accept the login, key or token that it gets from here.")
# By the names in `observing/obstacles.py`. On this machine such a service is the agent's own to put right.
_OF_ANOTHER_HOST = {
    "no connection": _UNREACHABLE,
    "no answer": _UNREACHABLE,
    "no network": catalogue.NETWORK.says("The host's name does not resolve here, or there is no route to it."),
    "bad certificate": catalogue.CERTIFICATE.says("The other host's certificate is not trusted here."),
    "no login": _NO_LOGIN,
    "401": _NO_LOGIN,
    "403": catalogue.PERMISSION.says("The service forbids this request."),
    "429": catalogue.QUOTA.says("The service's limit on requests has been reached."),
}
_OF_THIS_MACHINE = {
    "no permission": catalogue.PERMISSION.says("The system, or a sandbox, denies this access."),
    "no space": catalogue.DISK_FULL.says("The disk, or this account's share of it, is full."),
}
_OF_A_PARSER = regex(r"pars[ei]|syntax|lex|well-formed|\b(?:line|column|position) \d", re.IGNORECASE)
_NAMES_A_HOST = regex(r"://\w|(?<![\w.])host \w|\bport \d|\w\.[a-z]{2,6}:\d|\d\.\d{1,3}\.\d{1,3}[: ]")


def outside_obstacle(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    if _never_ran(result, cause):
        return _REFUSED
    is_report_of_a_check = result.assessment.tally or cause.test or _IS_ASSERTED.search(cause.text)
    if is_report_of_a_check:  # whose tests may provoke any error
        return None
    if diagnosis := first_that_fits(_BY_WORDING, cause.text):
        return diagnosis
    obstacle = obstacle_in(cause.text)
    if obstacle is None:
        return None
    if obstacle.name in _OF_THIS_MACHINE:
        return _OF_THIS_MACHINE[obstacle.name]
    may_be_local = obstacle.name in ("no connection", "no answer") and not _NAMES_A_HOST.search(cause.text)
    is_a_parsers_token = obstacle.name == "no login" and _OF_A_PARSER.search(cause.text)
    if may_be_local or is_a_parsers_token or is_about_this_machine(result, cause):
        return None
    return _OF_ANOTHER_HOST.get(obstacle.name)


def is_about_this_machine(result: ParsedResult, cause: Cause) -> bool:
    parsed = result.parsed
    return bool(_THIS_MACHINE.search(f"{cause.text} {(parsed.line or parsed.call.arguments.text)[:_REACH]}"))


def _never_ran(result: ParsedResult, cause: Cause) -> bool:
    call = result.parsed.call
    if call.ending == "refused":
        return True
    is_hosts_own_error = call.is_error and call.exit_code is None
    return bool(is_hosts_own_error and _HOST_REFUSES.search(cause.text))
