"""Finds passwords that have no key, by their place in an address, a command or a call."""

import re
from collections.abc import Iterator
from itertools import takewhile

from teamlore_core.redaction.values import Secret, Value, value_at

# A password may hold `@`, so the host follows the last one that is not in a path or a query.
_UP_TO_HOST = (
    r"(?P<value>\S{1,300}?)(?=@(?:[\w\[$<{%]|/\w)[^\s@]{0,300}+(?!@)"
    r"|@[\w.:-]{2,200}+(?:(?:/[\w./-]{0,200}+)?\?\w{2,40}=|/@|[^\s@]{0,300}://|[\w/.-]*+[\"'],))"
)
_URL = re.compile(
    r"://[^\s:/\[\"'<>]{0,200}+:(?!\d{2,5}(?:[/?#,][\w./=&?:%,-]*+@|[\w/.-]*+[\"')\]][,\s]))"
    + _UP_TO_HOST
)
_USER = r"[\w.$-]{1,64}+"
_ADDRESSES = (
    # Go's MySQL driver, and Oracle's
    re.compile(rf"(?<![\w.$-]){_USER}:(?!//)(?P<value>\S{{1,100}}?)@(?:tcp[46]?|unix|cloudsql)\("),
    re.compile(rf"(?i:jdbc:oracle:\w{{3,4}}):{_USER}/{_UP_TO_HOST}"),
)
# Without a scheme it might be an image, a package or `mailto:`.
_BARE_ADDRESS = re.compile(
    rf"(?<![^\s\"'`=(])(?!mailto:){_USER}:(?!//)(?P<value>\S{{6,100}}?)"
    r"@(?!sha\d)(?:[A-Za-z][\w.-]{1,200}+(?::\d{2,5}\b|/\w)|\d{1,3}(?:\.\d{1,3}){3}\b|/\w|\([\w.-]+:\d)"
    r"(?![^\s@]{0,100}@)"
)

_LOGIN = r"(?:docker|podman|buildah|skopeo|oras|registry|oc|az|cf|argocd) login"
_ORACLE = r"sqlplus|sqlldr|sqlcl|rman|(?:exp|imp)(?:dp)?|conn(?:ect)?|CONN(?:ECT)?|SQLPLUS"
_ARGUMENTS = r"(?: (?:[^\n]|(?<=\\)\n){0,200}?)?"
# Each program, and what stands between its name and the password.
_COMMANDS = {
    r"(?:mysql|mariadb)[\w-]{0,10}|7za?|unrar": rf"{_ARGUMENTS} -p",
    r"sshpass": r"(?: -\w){0,3} -p ?",
    rf"{_LOGIN}|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell": rf"{_ARGUMENTS} -p ",
    r"sqlcmd|bcp|[io]sql|tsql|mosquitto_[ps]ub|ipmitool|(?:un)?zip": rf"{_ARGUMENTS} -P ?",
    r"(?:redis|valkey)-cli": rf"{_ARGUMENTS} -a ",
    r"ldap[a-z]{3,6}": rf"{_ARGUMENTS} -w ",
    r"curl|https?|lftp": _ARGUMENTS
    + r" (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =]|--auth[ =]|-a (?=\w+:))"
    + r"[\"']?[^\s:/,]{1,100}[:,](?!//)",
    r"smbclient|rpcclient": rf"{_ARGUMENTS} -U ?[\"']?[^\s%]{{1,100}}%",
    r"htpasswd": r" -\w{0,4}b\w{0,4} (?:\S{1,200} )?[\w.-]{1,64} (?=\S{1,200}+(?! \S{1,200}$))",
    r"rabbitmqctl": r" (?:add_user|change_password) \S{1,100} ",
    r"openssl": rf"{_ARGUMENTS} -pass(?:in|out|word)? [\"']?pass:",
    r"ssh-keygen": rf"{_ARGUMENTS} -[NP] ",
    r"net user": r" [\w.-]{1,64} (?=\S{1,200} /(?i:add|domain))",
    r"db2 connect": rf"{_ARGUMENTS} using ",
    r"SET PASSWORD": r" FOR \S{1,100} = (?:PASSWORD\()?",
    r"ConvertTo-SecureString": r" (?:-String )?(?=[\"'])",
    r"echo": r"(?: -n)? (?=\S{1,200} ?\| ?(?:sudo -S|[^\n|]{0,200}(?:word-|passwd --)stdin))"
    r"| [\"']?\w{1,64}:(?=\S{1,200} ?\| ?(?:sudo )?chpasswd)",
    r"IDENTIFIED|(?i:user|to) \S{1,100} identified": (
        r"(?i: (?:with \w{1,40} )?by )(?=[\"'])| BY (?!PASSWORD|RANDOM)"
    ),
}
_PROGRAM = re.compile(
    rf"(?<![\w-])(?:{'|'.join(f'({name})' for name in _COMMANDS)}|({_ORACLE}))(?:\.exe)?(?= )"
)
_ORACLE_LOGIN = r"(?: -\w{1,9}| target| auxiliary| catalog){0,3} (?:userid=)?[\"']?[\w$#]{1,64}/"
_ORACLE_PASSWORD = r"(?:\\?\"(?P<quoted>[^\s\"]{1,100}?)\\?\"|(?P<value>\S{1,100}))(?=@[\w/(\"])"
_CALL = re.compile(r"(?:[Aa]uth(?: ?= ?)?|[Cc]redentials?|[Ll]ogin|[Cc]onnect(?:ion)?|PDO)\(")
_USER_ARGUMENT = re.compile(r"""(["'])[\w.@\\-]{1,100}+\1, ?(?=["'])|[\n)]""")
_USER_IN_PROSE = re.compile(
    r"\b(?:[Cc]red(?:ential)?s|[Ll]ogin)(?: are| is|:) [\w.@-]{1,64}+(?::| / |/(?!\S*[/.][a-z]))"
)


def positional_passwords(text: str) -> Iterator[Secret]:
    for value in (*_in_addresses(text), *_in_commands(text), *_after_a_user(text)):
        if value.is_literal:
            yield value.start, value.end, "PASSWORD"


def _in_addresses(text: str) -> Iterator[Value]:
    if "@" not in text:
        return
    for pattern in (_URL, *_ADDRESSES, _BARE_ADDRESS):
        for found in pattern.finditer(text):
            value = Value(text, *found.span("value"), is_quoted=True)
            if pattern is not _BARE_ADDRESS or value.looks_unusual:
                yield value


def _in_commands(text: str) -> Iterator[Value]:
    leads = [*_COMMANDS.values(), _ORACLE_LOGIN]
    for program in _PROGRAM.finditer(text):
        pattern = leads[(program.lastindex or 1) - 1]
        if not (lead := re.compile(pattern).match(text, program.end())):
            continue
        value = value_at(text, lead.end())
        if pattern is _ORACLE_LOGIN:
            if before_host := re.compile(_ORACLE_PASSWORD).match(text, lead.end()):
                value = Value(text, *before_host.span(before_host.lastindex or 0), is_quoted=True)
            # "connect client/server" is prose.
            if not (before_host or value.looks_unusual or program[0].lower().startswith("sql")):
                continue
        yield value


def _after_a_user(text: str) -> Iterator[Value]:
    """As in `HTTPBasicAuth("app", "…")` and "login: app / …"."""
    starts = [user.end() for user in _USER_IN_PROSE.finditer(text)]
    for call in _CALL.finditer(text):
        users = _USER_ARGUMENT.finditer(text, call.end(), call.end() + 300)
        starts += (user.end() for user in takewhile(lambda user: user[1], users))
    values = (value_at(text, start) for start in starts)
    return (value for value in values if value.looks_unusual)
