"""Whether a value that a rule has found is to be masked. Each condition gets the value, unquoted, and the match."""

import re

from loopwarden.masking import looks

# What follows in a name such as `token_file`, whose value is about a secret and is none.
_ABOUT_A_SECRET = re.compile(
    r"(?i)(?:file|path|dir|ur[il]|name|type|count|limit|length|len|size|ttl|expir\w{1,6}"
    r"|budget|usage|env|stdin|fd|ids?)\Z"
)
_NO_VALUE = re.compile(
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|str|string|int|bool|required|missing|invalid|expired|not"
    r"|incorrect|empty|unset|authentication|permission|command|must|is|the|this|expected|unexpected|unable|cannot"
    r"|option|flag|argument|parameter|and|or|to|in|for|\W{1,3})[.)\]}]{0,3}"
)
_CODE = re.compile(r"(?:os\.(?:environ|getenv)|process\.env\.|self\.|settings\.|config\.|await\Z|[a-z_.]{3,40}\()")
_ABOUT_A_THING = re.compile(
    r"(?i)(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))"
    r"(?:[gu]?u?ids?|sha\d{0,3}|sha\d{1,3}sum|md5|hash|checksum|digest|integrity|etag|commit|rev|revision|ref|base|head"
    r"|onto|from|to|since|until|before|after|branch|tag|version|image|container|name|class|run|job|trace|request|resume"
    r"|session|filter|grep|test|tests|model|address|tenant|subscription|project|cursor|oid|expected|actual)\Z"
)
_ORDINARY_KEY = re.compile(
    r"(?:PRIMARY|FOREIGN|CACHE|SORT|PARTITION|HASH|RANGE|ROUTING|OBJECT|S3|PUBLIC|PROJECT|ISSUE|CONFIG|ROW|ID)_\Z"
)
_TAKES_HASHES = re.compile(r"\b(?:git|gh|hg|jj|docker|podman|grep|rg|sha\d{0,3}sum|md5sum|pytest)\b")
_HASH_LENGTHS = (40, 64)
_COMMAND_END = re.compile(r"[\n;&]")
_PROSE = re.compile(r"[a-z] \Z")
_VARIABLE = re.compile(r"[A-Z]{2,20}(?:_[A-Z]{2,20}){1,6}")
_PORTS = re.compile(r"[\d.:-]{1,60}(?:/tcp|/udp)?")
_NAME_LIKE_A_TOKEN = re.compile(r"(?:npm|hf|pypi|xai)(?:[-_.][a-z]{1,12}){2,20}")
_REACH = 300  # characters around a value that can tell what it is for


def always(value: str, found: re.Match[str]) -> bool:
    return True


def unless_reference(value: str, found: re.Match[str]) -> bool:
    return not looks.is_reference(value)


def is_a_value(value: str, found: re.Match[str]) -> bool:
    """Not a reference, nor the next word of a sentence about the secret."""
    return not looks.is_reference(value) and not _NO_VALUE.fullmatch(value)


def is_no_port(value: str, found: re.Match[str]) -> bool:
    """For a `-p` beside a user. MySQL asks for the password where a space follows it."""
    return is_a_value(value, found) and not _PORTS.fullmatch(value) and "mysql" not in _before(found)


def looks_made_up(value: str, found: re.Match[str]) -> bool:
    return looks.looks_made_up(value)


def could_be_secret(value: str, found: re.Match[str]) -> bool:
    return looks.could_be_secret(value)


def looks_secret_or_is_hex(value: str, found: re.Match[str]) -> bool:
    return looks.looks_secret(value) or looks.is_long_hex(value) or looks.is_uuid(value)


def is_users_password(value: str, found: re.Match[str]) -> bool:
    is_group = value == found["user"] or (value.isdecimal() and found["user"].isdecimal())
    is_refspec = found.string.endswith("push", 0, found.start())
    return not is_group and not is_refspec and not looks.is_reference(value)


def is_value_of_secret(value: str, found: re.Match[str]) -> bool:
    """The name says that it is, so only what is plainly something else stays."""
    if not is_a_value(value, found) or _CODE.match(value):
        return False
    if _ABOUT_A_SECRET.search(found["suffix"]):
        return looks_secret_or_is_hex(value, found)
    if found["suffix"].startswith("-"):  # as often a branch or a package as a header
        return looks.could_be_secret(value)
    if found["name"] == "token" and value.isdecimal() and len(value) < 6:  # a model's, as in `eos_token=2`
        return False
    if found["sign"] == ":" and _PROSE.search(_before(found)):  # "unexpected token: name", "no such secret: DB_URL"
        is_word = len(value) < 12 and not looks.could_be_secret(value)
        goes_on_in_words = is_word and found["name"] in ("token", "credentials")
        return not goes_on_in_words and not _VARIABLE.fullmatch(value)
    return True


def is_hinted_secret(value: str, found: re.Match[str]) -> bool:
    """The name is a secret's in some places and not in others."""
    name, is_assigned = found["name"], found["sign"] == "="
    if not is_a_value(value, found) or _CODE.match(value) or looks.is_path(value):
        return False
    if name.lower().startswith("session"):  # agents have sessions too
        return looks.could_be_secret(value) and not looks.is_uuid(value) and not value.startswith("ses_")
    if name == "PASS" and not is_assigned:  # a test's report
        return False
    if name.lower() in ("pass", "pw") and (is_assigned or found["value"].startswith(("'", '"'))):
        return len(value) > 3  # a shorter one counts tests
    if name == "KEY" and is_assigned and _before(found).endswith("_") and not _ORDINARY_KEY.search(_before(found)):
        return True
    return looks.could_be_secret(value)


def is_odd_value(value: str, found: re.Match[str]) -> bool:
    """For the value of any option, variable or header, unless its name says that it is a hash, an id or a name."""
    name = found["name"]
    if _ABOUT_A_THING.search(name):
        return False
    if looks.is_uuid(value):
        return name in ("-k", "-t")
    if name.startswith("-") and looks.is_long_hex(value):
        return not _TAKES_HASHES.search(_COMMAND_END.split(_before(found))[-1])
    return is_odd_input(value, found)


def is_odd_input(value: str, found: re.Match[str]) -> bool:
    """For what is handed to a later command, which may be one that takes a commit or a checksum."""
    if not looks.is_long_hex(value):
        return looks.looks_secret(value)
    used_as_hash = _TAKES_HASHES.search(found.string, found.end(), found.end() + _REACH)
    return not (len(value) in _HASH_LENGTHS and used_as_hash)


def is_no_name(value: str, found: re.Match[str]) -> bool:
    """`npm_config_registry` and `hf_hub_download_file` start like tokens."""
    return not _NAME_LIKE_A_TOKEN.fullmatch(value)


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _REACH, 0) : found.start()]
