"""Where secrets stand, and the shapes that give them away. To teach loopwarden another, add a row.

Text comes here cut short, quoted inside other commands or echoed in an error, where no shell parser would accept it.
So the patterns follow the shell's words, quotes and separators themselves.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from loopwarden.masking import conditions


class Rule(NamedTuple):
    name: str
    stems: tuple[str, ...]  # every match holds one of these, in small letters, which are far quicker to look for
    pattern: str  # its group `value` is the secret
    applies: Callable[[str, re.Match[str]], bool]  # given the value without its quotes


# Without quotes, a value goes on through `&`, `;` and `,` unless another pair or a space follows.
_UNQUOTED = r"""(?:\\[^\n"']|[^\s"'&;,|\\]|[&;,](?![\s&"']|[\w.-]{1,40}[=:]|\Z)){1,2000}"""
_QUOTED = r"""\\"[^"\n]{1,2000}"?|"(?! )(?:\\.|[^"\\\n]){1,2000}"?|\$?'(?! )(?:'\\''|[^'\n]){1,2000}'?"""
_WORD = rf"(?:{_QUOTED}|{_UNQUOTED})"
_VALUE = rf"(?P<value>{_WORD})"
_ARGUMENT = rf"(?![-<>]|\d>){_VALUE}"
_NOT_PLAIN = r"(?=\S{8})(?=[^\s\dA-Z]{0,40}[\dA-Z])"  # of some length, and with a digit or a capital
_GAP = r"[ \t]{1,8}"
_SAME_COMMAND = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\\\n|[^\n;|&"']){0,200}?"""
_IS = r"""(?:\\?["']\]?)?[ \t]{0,8}(?P<sign>=>|:=|:(?![:/])|=(?!=))[ \t]{0,8}(?:[bru](?=["']))?"""


def _in_any_case(words: str) -> str:
    """Alternatives that `re` can rule out by their first letter, which it cannot do under its own flag."""
    return "|".join(f"[{word[0]}{word[0].upper()}](?i:{word[1:]})" for word in words.split())


_KINDS_OF_KEY = _in_any_case("api access private account secret signing encryption master auth license subscription")
_SECRET_WORDS = _in_any_case(
    "passw(?:or)?d pass[_-]?phrase secret token credentials? storepass keypass requirepass masterauth mnemonic"
)
_SECRET = rf"(?:(?:{_KINDS_OF_KEY})[_-]?(?i:key)|{_SECRET_WORDS}|_PWD|_PASS|_PW|_PIN|SSHPASS|_AUTH(?![A-Z_]))"
_SECRET_STEMS = ("pass", "secret", "token", "credential", "key", "auth", "mnemonic", "_pw", "_pin")
_HINT_WORDS = _in_any_case("key pass pwd? auth creds? salt pepper seed psk otp jwt sig signature session(?:_?id)?")
_HINT = rf"(?:(?<![A-Za-z])(?:{_HINT_WORDS})|Key|Pass|Pwd|Auth|Salt|KEY|PASS|PWD)"
_HINT_STEMS = ("key", "pass", "pw", "auth", "cred", "salt", "pepper", "seed", "psk", "otp", "jwt", "sig", "session")

_READS_A_PASSWORD = (
    r"(?:--?(?:password|passphrase|token|secret|key)-(?:stdin|fd)|--with-token|sudo(?: -\w{1,4}){0,3} -[a-z]{0,3}S"
    r"|\b(?:ch|smb|ht|vnc)?passwd|\b(?:login|kinit|cryptsetup|ssh-add|su|secrets?)(?![\w./-])"
    r"|pass(?:in)? (?:stdin|insert))"
)


def _option(programs: str, letters: str, gap: str = "[ =]{0,4}") -> Rule:
    """A short option with which these programs, and those whose names start alike, take a password."""
    names = tuple(programs.split())
    pattern = rf"(?<![\w-])(?:{'|'.join(names)})[\w-]{{0,20}}(?= ){_SAME_COMMAND} -[{letters}]{gap}{_ARGUMENT}"
    stems = tuple(name for name in names if not _holds_another(name, names))
    return Rule(f"{names[0]} -{letters}", stems, pattern, conditions.unless_reference)


def _holds_another(name: str, names: tuple[str, ...]) -> bool:
    return any(other in name for other in names if other != name)


def _prefixed(prefixes: str) -> Rule:
    starts = prefixes.split()
    # A fingerprint may have left its <marks> in a token.
    pattern = rf"(?<![A-Za-z0-9])(?P<value>(?:{'|'.join(map(re.escape, starts))})[\w<>.-]{{16,2000}})"
    return Rule("a service's token", tuple(map(str.lower, starts)), pattern, conditions.is_no_name)


# These are secrets wherever they stand, even in a path or an id.
BY_SHAPE = (
    Rule(
        "private key",
        ("private key",),
        r"(?P<value>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?s:.)*)",
        conditions.always,
    ),
    _prefixed(
        """
        sk- sk_live_ sk_test_ rk_live_ rk_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- xoxa- xoxb- xoxc-
        xoxd- xoxe- xoxp- xoxr- xoxs- xapp- npm_ hf_ pypi- AIza ya29. GOCSPX- SG. whsec_ dop_v1_ shpat_ gsk_ xai- hvs.
        sbp_ dckr_pat_ AGE-SECRET-KEY-
        """
    ),
    Rule("AWS key", ("akia", "asia"), r"(?<![A-Za-z0-9])(?P<value>(?:AKIA|ASIA)[A-Z0-9]{16})\b", conditions.always),
    Rule("JWT", ("eyj",), r"(?<![A-Za-z0-9])(?P<value>eyJ[\w<>-]{8,2000}\.[\w<>.-]{8,4000})", conditions.always),
    Rule("bot token", (":aa",), r"\d:(?P<value>AA[\w-]{30,100})", conditions.always),
)

_IN_REQUESTS = (
    Rule(
        "header",
        ("authorization", "cookie", "x-auth"),
        r"""(?i:authorization|cookie|x-auth)["']?\s{0,4}[:=]\s{0,4}["']?(?P<value>[^"'\n]{1,2000})""",
        conditions.always,
    ),
    Rule("bearer", ("bearer ",), r"\b(?i:bearer) (?P<value>(?![a-z]{1,14}\b)[\w.~+/=-]{8,2000})", conditions.always),
    Rule(
        "URL's password",
        ("://",),
        r"""://[^\s:/"]{0,100}:(?!\d{1,5}[/?"'])(?P<value>[^\s/"]{1,500}|[^\s@"]{1,500})@""",
        conditions.unless_reference,
    ),
    Rule("URL's user", ("://",), r"://(?P<value>[^\s:/@]{12,500})(?::[^\s/]{0,500})?@", conditions.could_be_secret),
    Rule("DSN", ("@tcp(", "@unix("), r"\w:(?P<value>[^\s:]{1,200})@(?:tcp|unix)\(", conditions.unless_reference),
    Rule(
        "webhook or signed URL",
        ("hook", "sig", "key="),
        r"(?:hooks\.slack\.com/services/|/api/webhooks/|[?&](?i:sig|signature|key|x-amz-signature)=)"
        r"""(?P<value>[^\s'"&]{8,2000})""",
        conditions.unless_reference,
    ),
    Rule(
        "user and password",
        ("-u", "u ", "-auth", "-a ", "-cred"),
        r"""(?:\s-[uU] ?|\s-[sSfkLiv]{1,4}u |--(?:proxy-)?user[ =]|--(?:auth|creds)[ =]|\bhttps? -a )['"]?"""
        r"""(?P<user>[\w.@\\-]{0,100})[:%](?!//|[YmdHs]\b|%)(?P<value>[^\s'"]{1,500})""",
        conditions.is_users_password,
    ),
    Rule(
        "key as a user",
        ("-u",),
        r"""(?: -u ?|--user[ =])['"]?(?P<value>[\w-]{12,500}):""",
        conditions.looks_like_key,
    ),
    Rule(
        "pair in code",
        ("auth", "login("),
        rf"""(?:[Aa]uth=?|login)\((?:{_QUOTED}), ?(?=["']){_VALUE}""",
        conditions.is_a_value,
    ),
    Rule(
        "cookies", ("curl",), rf"\bcurl(?= ){_SAME_COMMAND} (?:-b|--cookie) (?=\S{{1,80}}=){_VALUE}", conditions.always
    ),
)

_BY_NAME = (
    Rule(
        "secret's name and value",
        _SECRET_STEMS,
        rf"(?P<name>{_SECRET})(?P<suffix>(?:[_-][A-Za-z0-9]{{1,20}}){{0,3}}|\d{{1,3}}){_IS}"
        rf"(?P<value>(?:(?i:bearer|basic) )?{_WORD})",
        conditions.is_value_of_secret,
    ),
    Rule(
        "secret's option",
        ("pass", "secret", "token", "credential", "key", "auth", "mnemonic", "pw", "_pin"),
        rf"(?<![\w-])--?(?!no-|with-|ask-)[\w.-]{{0,40}}?(?:{_SECRET}|(?<=--)(?:pass|pwd?))"
        rf"(?:{_GAP}|', (?=')|\", ?(?=\"))" + _ARGUMENT,
        conditions.is_a_value,
    ),
    Rule(
        "secret setting",
        ("set ", "setx ", "env "),
        rf"\b(?:set|SET|setx|setenv|ENV) (?:-[\w-]{{1,20}} ){{0,3}}"
        rf"(?:\S{{1,100}}{_SECRET}|requirepass|password) {_ARGUMENT}",
        conditions.is_a_value,
    ),
    Rule(
        "stored secret",
        ("secret", "ssm"),
        rf"(?:secret|\bssm ){_SAME_COMMAND} (?:-b|--body|--value|--secret-string|--from-literal[ =][\w.-]{{1,60}})"
        rf"[ =]{_ARGUMENT}",
        conditions.unless_reference,
    ),
    Rule("secrets set", ("secret",), rf"secrets?[ :]set \w{{1,60}}={_VALUE}", conditions.unless_reference),
    Rule(
        "SQL",
        ("password", "identified"),
        r"(?i:password[ (]|identified (?:with \w{1,40} )?by )(?=\\?['\"][^\s'\"])" + _VALUE,
        conditions.unless_reference,
    ),
    Rule("XML", ("</",), rf"<\w{{0,30}}{_SECRET}>(?P<value>[^<\n]{{1,2000}})</", conditions.unless_reference),
    Rule(
        "name and value as two fields",
        ("value",),
        rf"""{_SECRET}["']?(?:,\s{{0,20}}["']?|\s{{1,20}})(?i:value){_IS}{_VALUE}""",
        conditions.unless_reference,
    ),
    Rule("openssl", ("pass:",), rf"""-pass(?:in|out|word)? ["']?pass:{_VALUE}""", conditions.unless_reference),
    Rule(
        "hinting name and value",
        _HINT_STEMS,
        rf"(?P<name>{_HINT})(?:_\d{{1,2}}|_BASE)?{_IS}{_VALUE}",
        conditions.is_hinted_secret,
    ),
    Rule(
        "word after a secret's name",
        _SECRET_STEMS,
        rf"""(?:{_SECRET}|{_in_any_case("api.key auth")}|_KEY|--key)"""
        rf"""(?:["'],)?(?: (?:is|was|provided|given):?)? {_ARGUMENT}""",
        conditions.could_be_secret,
    ),
)

_BY_PROGRAM = (
    _option("mysql mariadb 7z rar unrar", "p", gap=""),
    _option("mongo cqlsh influx", "p"),
    Rule("sshpass", ("sshpass",), rf"\bsshpass (?:-\w ){{0,3}}-p ?{_VALUE}", conditions.unless_reference),
    Rule(
        "-p beside a user",
        (" -u ", "--user"),
        rf" (?:-[uU]|--user(?:name)?) {_WORD} -[pP] {_ARGUMENT}",
        conditions.is_no_port,
    ),
    Rule(
        "secure string",
        ("securestring",),
        rf"ConvertTo-SecureString (?:-String )?{_ARGUMENT}",
        conditions.unless_reference,
    ),
    Rule("login with a key", ("login ",), rf" login {_ARGUMENT}", conditions.looks_like_key),
    Rule("word after key", ("key ",), rf"\b[Kk]ey {_NOT_PLAIN}{_ARGUMENT}", conditions.is_odd_input),
    Rule("login -p", ("login",), rf" login(?= ){_SAME_COMMAND} -p[ =]{_ARGUMENT}", conditions.unless_reference),
    _option("redis-cli valkey-cli redis-benchmark", "a"),
    _option("sqlcmd osql bcp mosquitto_ ipmitool zip unzip", "P"),
    _option("ldap security", "w", gap=" "),
    Rule("lftp", ("lftp",), rf"\blftp(?= ){_SAME_COMMAND} -u ?[\w.@-]{{1,100}},{_VALUE}", conditions.unless_reference),
    _option("ssh-keygen", "NP"),
    _option("openssl", "kK", gap=" "),
    _option("snmp", "cAX", gap=" "),
    Rule(
        "htpasswd",
        ("htpasswd",),
        rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}}(?: [^\s|;&>]{{1,200}}){{1,2}} {_ARGUMENT}",
        conditions.always,
    ),
    Rule(
        "sqlplus",
        ("sqlplus",),
        r"\bsqlplus (?:-\w ){0,2}\w{1,60}/(?P<value>[^\s@]{1,200})",
        conditions.unless_reference,
    ),
    Rule(
        "second operand",
        ("add_user", "change_password", "wpa_passphrase"),
        rf"\b(?:add_user|change_password|wpa_passphrase) {_WORD} {_ARGUMENT}",
        conditions.unless_reference,
    ),
    Rule(
        "piped into a password prompt",
        ("echo ", "printf ", "yes "),
        rf"\b(?:echo|printf|yes)(?: -[neE]{{1,3}})?(?: ['\"]?%s(?:\\n)?['\"]?)? {_VALUE}"
        rf" ?\|{_SAME_COMMAND}{_READS_A_PASSWORD}",
        conditions.unless_reference,
    ),
    Rule(
        "written to a file of secrets",
        ("echo ", "printf "),
        rf"\b(?:echo|printf)(?: -n)? {_VALUE} ?>>? ?"
        r"\S{0,100}(?:pass(?:wd|word)?|secret|token|[._]key)(?:\.txt)?(?!\S)",
        conditions.unless_reference,
    ),
    Rule(
        "here-string for a password prompt",
        ("<<<",),
        rf"{_READS_A_PASSWORD}{_SAME_COMMAND}<<< ?{_VALUE}",
        conditions.unless_reference,
    ),
)

# Any program and any name: here the value itself must look like a secret.
BY_LOOK = (
    Rule("any variable", ("=",), rf"(?<![\w-])(?P<name>[\w-]{{1,60}}+)={_NOT_PLAIN}{_VALUE}", conditions.is_odd_value),
    Rule(
        "any option", (" -",), rf" (?P<name>--?[A-Za-z][\w-]{{0,40}}) {_NOT_PLAIN}{_ARGUMENT}", conditions.is_odd_value
    ),
    Rule(
        "anything echoed",
        ("echo ", "printf "),
        rf"\b(?:echo|printf)(?: -n| ['\"]?%s['\"]?)? {_VALUE} ?[|>]",
        conditions.is_odd_input,
    ),
    Rule("any here-string", ("<<<",), rf"<<< ?{_VALUE}", conditions.is_odd_input),
    Rule(
        "any header",
        ("-h ", "--header"),
        rf"""(?:-H |--header[ =])["'](?P<name>[\w-]{{1,60}}): ?{_VALUE}""",
        conditions.is_odd_value,
    ),
    Rule(
        "any word with a sign in it",
        tuple("!@%*"),
        r"""(?<![^\s"'])(?P<value>[A-Za-z0-9]{1,40}+(?!@[0-9a-f]{6,8}\b)[!@%*][A-Za-z0-9!@#$%&*]{0,40})"""
        r"""(?![^\s"'])""",
        conditions.looks_made_up,
    ),
)

BY_CONTEXT = (*_IN_REQUESTS, *_BY_NAME, *_BY_PROGRAM)
