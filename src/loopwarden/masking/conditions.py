"""Whether a value that a rule has found is to be masked. Each condition gets the value, unquoted, and the match."""

import re

from loopwarden.masking import looks
from loopwarden.regexes import regex

# What follows in a name such as `token_file`, whose value is about a secret and is none.
_ABOUT_A_SECRET = regex(
    r"(?i)(?:file|path|dir|ur[il]|name|type|count|limit|length|len|size|ttl|expir\w{1,6}"
    r"|budget|usage|env|stdin|fd|ids?)\Z"
)
_NO_VALUE = regex(
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|str|string|int|bool|required|missing|invalid|expired|not"
    r"|incorrect|empty|unset|authentication|permission|command|must|is|the|this|expected|unexpected|unable|cannot"
    r"|option|flag|argument|parameter|and|or|to|in|for|\W{1,3})[.)\]}]{0,3}"
)
_CODE = regex(r"(?:os\.(?:environ|getenv)|process\.env\.|self\.|settings\.|config\.|await\Z|[a-z_.]{3,40}\()")
_ABOUT_A_THING = regex(
    r"(?i)(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))"
    r"(?:[gu]?u?ids?|sha\d{0,3}|sha\d{1,3}sum|md5|hash|checksum|digest|integrity|etag|commit|rev|revision|ref|base|head"
    r"|onto|from|to|since|until|before|after|branch|tag|version|image|container|name|class|run|job|trace|request|resume"
    r"|session|filter|grep|test|tests|model|address|tenant|subscription|project|cursor|oid|expected|actual)\Z"
)
_ORDINARY_KEY = regex(
    r"(?:PRIMARY|FOREIGN|CACHE|SORT|PARTITION|HASH|RANGE|ROUTING|OBJECT|S3|PUBLIC|PROJECT|ISSUE|CONFIG|ROW|ID)_\Z"
)
_TAKES_HASHES = regex(r"\b(?:git|gh|hg|jj|docker|podman|grep|rg|sha\d{0,3}sum|md5sum|pytest)\b")
_HASH_LENGTHS = (40, 64)
_COMMAND_END = regex(r"[\n;&]")
_PROSE = regex(r"[a-z] \Z")
_VARIABLE = regex(r"[A-Z]{2,20}(?:_[A-Z]{2,20}){1,6}")
_PORTS = regex(r"[\d.:-]{1,60}(?:/tcp|/udp)?")
_NAME_LIKE_A_TOKEN = regex(r"(?:npm|hf|pypi|xai)(?:[-_.][a-z]{1,12}){2,20}")
_REACH = 300  # characters around a value that can tell what it is for
_LONGEST_TOKEN_NUMBER = 5  # digits
_LONGEST_TEST_COUNT = 3  # digits
_LONGEST_WORD = 11  # characters


def always(value: str, found: re.Match[str]) -> bool:
    return True


def unless_reference(value: str, found: re.Match[str]) -> bool:
    return not looks.is_reference(value)


def is_a_value(value: str, found: re.Match[str]) -> bool:
    """A reference is no value, nor is the next word of a sentence about the secret."""
    return not looks.is_reference(value) and not _NO_VALUE.fullmatch(value)


def is_no_port(value: str, found: re.Match[str]) -> bool:
    """A `-p` beside a user gives a password, or else a port."""
    if "mysql" in _before(found):  # it asks for the password where a space follows `-p`
        return False
    return is_a_value(value, found) and not _PORTS.fullmatch(value)


def looks_made_up(value: str, found: re.Match[str]) -> bool:
    return looks.looks_made_up(value)


def could_be_secret(value: str, found: re.Match[str]) -> bool:
    return looks.could_be_secret(value)


def looks_like_key(value: str, found: re.Match[str]) -> bool:
    return looks.looks_like_key(value)


def is_users_password(value: str, found: re.Match[str]) -> bool:
    if _is_group(value, found["user"]):
        return False
    is_refspec = found.string.endswith("push", 0, found.start())
    return not is_refspec and not looks.is_reference(value)


def _is_group(value: str, user: str) -> bool:
    """`-u` also takes a user and a group, as in `root:root` and `1000:100`."""
    are_numbers = value.isdecimal() and user.isdecimal()
    return are_numbers or value == user


def is_value_of_secret(value: str, found: re.Match[str]) -> bool:
    """The name says that the value is a secret, so only what is plainly something else stays."""
    if not _is_literal(value, found):
        return False
    name, suffix = found["name"], found["suffix"]
    if _ABOUT_A_SECRET.search(suffix):
        return looks.looks_like_key(value)
    if suffix.startswith("-"):  # as often a branch or a package as a header
        return looks.could_be_secret(value)
    if name == "token" and _is_token_number(value):
        return False
    is_in_a_sentence = found["sign"] == ":" and _PROSE.search(_before(found))
    if is_in_a_sentence:
        return not _continues_sentence(value, name)
    return True


def _is_literal(value: str, found: re.Match[str]) -> bool:
    return is_a_value(value, found) and not _CODE.match(value)


def _is_token_number(value: str) -> bool:
    """A model's tokens have numbers, as in `eos_token=2`."""
    return value.isdecimal() and len(value) <= _LONGEST_TOKEN_NUMBER


def _continues_sentence(value: str, name: str) -> bool:
    """Messages go on after a secret's name: "no such secret: DB_URL", "unexpected token: name"."""
    if _VARIABLE.fullmatch(value):
        return True
    is_word = len(value) <= _LONGEST_WORD and not looks.could_be_secret(value)
    return is_word and name in ("token", "credentials")


def is_hinted_secret(value: str, found: re.Match[str]) -> bool:
    """The name is a secret's in some programs and not in others."""
    if not _is_literal(value, found) or looks.is_path(value):
        return False
    name = found["name"]
    is_assigned = found["sign"] == "="
    if name.lower().startswith("session"):
        return looks.could_be_secret(value) and not _is_agents_session(value)
    if name == "PASS" and not is_assigned:  # a test's report
        return False
    is_set = is_assigned or found["value"].startswith(("'", '"'))
    if is_set and name.lower() in ("pass", "pw"):
        return len(value) > _LONGEST_TEST_COUNT
    if is_assigned and _is_variable_for_a_key(found):
        return True
    return looks.could_be_secret(value)


def _is_agents_session(value: str) -> bool:
    return looks.is_uuid(value) or value.startswith("ses_")


def _is_variable_for_a_key(found: re.Match[str]) -> bool:
    """`STRIPE_KEY` is one, and `PRIMARY_KEY` is not."""
    if found["name"] != "KEY":
        return False
    before = _before(found)
    return before.endswith("_") and not _ORDINARY_KEY.search(before)


def is_odd_value(value: str, found: re.Match[str]) -> bool:
    """Any option, variable or header may hold a secret, unless its name says that it is a hash, an id or a name."""
    name = found["name"]
    if _ABOUT_A_THING.search(name):
        return False
    if looks.is_uuid(value):
        return name in ("-k", "-t")
    if name.startswith("-") and looks.is_long_hex(value):
        own_command = _COMMAND_END.split(_before(found))[-1]
        return not _TAKES_HASHES.search(own_command)
    return is_odd_input(value, found)


def is_odd_input(value: str, found: re.Match[str]) -> bool:
    """What is handed to a later command may be a secret, unless that command takes a commit or a checksum."""
    if not looks.is_long_hex(value):
        return looks.looks_secret(value)
    if len(value) not in _HASH_LENGTHS:
        return True
    return not _TAKES_HASHES.search(found.string, found.end(), found.end() + _REACH)


def is_no_name(value: str, found: re.Match[str]) -> bool:
    """`npm_config_registry` and `hf_hub_download_file` start like tokens."""
    return not _NAME_LIKE_A_TOKEN.fullmatch(value)


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _REACH, 0) : found.start()]
