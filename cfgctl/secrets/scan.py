"""Where a line of text holds credentials: in a URL, a connection string, an assignment, a flag or a header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgctl.secrets import looks, names
from cfgctl.secrets.names import Says


class Hit(NamedTuple):
    """A stretch to hide. An evident one is also reported."""

    start: int
    end: int
    is_evident: bool


# Programs that take a password after a short flag, and that flag.
_SHORT_FLAGS = {
    r"mysql\w*|mariadb[\w-]*": "-p(?! )",
    r"sshpass|mongo\w*|(?:docker|podman|az|oc|registry) login|cypher-shell": "-p ?",
    r"redis-cli|valkey-cli": "-a ",
    r"sqlcmd|bcp|mosquitto_[ps]ub|ipmitool": "-P ?",
    r"ldap[a-z]+": "-w ",
}
_PROGRAMS = "mysql|mariadb|mongo|login|cypher|-cli|sqlcmd|bcp|mosquitto|ipmitool|ldap"
_has_clue = re.compile(f"{names.CLUES}|{_PROGRAMS}|-[a-z]{{0,4}}u\\b|-u|@|hook|basic |identified|sudo -|sqlplus").search

_NAME = (
    r"""(?<![\w.-])([\w.-]+)(\\?["']?[ \t]{0,40}(?:=>|:-(?=.{0,200}\})|[=:])[ \t]{0,40}"""
    r"""|\\?["'], ?(?=\\?["'])|[ \t]{1,40})"""
)
_QUOTED = r"""\\"(?:[^"\\\n]|\\[^"\n])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|\{[^"'{}\n]{1,200}\}(?=[;"']|$)"""
_BARE = r"""(?:[^\s"'\\]|\\(?!["n]))+"""
_AFTER_SPACE = r"""(?:(?:is|was):? )?\\?["'`]?([^\s"'`\\]{6,200}(?<![.,;)]))"""
_SCHEME = r"(?i)(?:bearer|basic|token|api-?(?:key|token)|digest|bot|key|ssws|negotiate)(?:[ \t]+|$)"
_FLAG_VALUE = r"""["']?(?P<secret>(?<=')[^'\n]+|(?<=")[^"\n]+|[^\s"')\\]+)"""
_FORMS = (  # (a clue, a pattern)
    ("earer", r"""(?i)\bbearer[ \t]{1,9}(?!(?-i:[A-Z]?[a-z]+)\b(?![-.]\w))(?P<secret>[^\s"'\\)]{8,})"""),
    ("basic ", r"\bBasic (?P<secret>(?![A-Z]?[a-z]+\b)[A-Za-z0-9+/]{12,}=*)"),
    ("|", r"""\b(?:echo|printf) (?:-\w{1,3} )?\\?["']?(?P<secret>[^\n"'\\|]{1,200}?)\\?["']? ?\|[^|\n]{0,200}?"""
     r"(?:sudo -\w{0,3}S|-stdin|--with-token|--with-api-key|chpasswd)"),
    ("identified", r"(?i)identified by " + _FLAG_VALUE),
    ("-", r"""(?:^|\s)(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?\\?["']?(?![\d$]|\w{1,20}://)[^\s:"']{1,200}:"""
     r"""(?P<secret>[^\s"')\\]+)"""),
    # Go and Oracle write user:password@tcp(host) and user/password@host:1521.
    ("@", r"""(?:(?<![^\s"'=(])|(?<=thin:)|(?<=oci:))[\w.-]{1,64}[:/](?!//)(?P<secret>[^\s"':]{1,200}?)"""
     r"@(?:tcp6?\(|unix\(|\(|/|[\w.-]{1,200}:\d{2,5}(?!\w))"),
    ("hook", r"""://[^\s"']{1,200}?/(?:web)?hooks?/(?:[\w-]{1,24}/){0,3}?(?P<secret>(?=[\w-]{0,40}\d)[\w-]{25,})"""),
    ("oracle", r"""jdbc:oracle:\w{1,9}:\w{1,64}/(?P<secret>[^\s"']{1,200})@"""),
    ("sqlplus", r"""sqlplus (?:-\w{1,9} ){0,4}\w{1,64}/(?P<secret>[^\s"'@]+)"""),
)  # fmt: skip
_WEB_SCHEMES = ("http", "https", "ws", "wss", "ssh", "git", "docker", "oci", "file")
_PROSE = ("to", "is", "or", "and", "needs", "takes")  # what follows a flag in cfgctl's own sentences
_LONGEST_JUDGED = 300


def may_hold_any(text: str) -> bool:
    """A quick test that every text with a hit passes."""
    return bool(_has_clue(text.lower())) or looks.has_long_run(text)


def hits(text: str) -> Iterator[Hit]:
    """In no particular order, and they may overlap."""
    yield from (Hit(*span, True) for span in looks.tokens(text))
    lowered = text.lower()
    if not _has_clue(lowered):
        return
    yield from in_urls(text)
    yield from _named(text)
    patterns = [pattern for clue, pattern in _FORMS if clue in lowered]
    if " -" in text and re.search(f"{_PROGRAMS}|sshpass", lowered):
        patterns += [
            rf"\b(?:{programs}) (?:[^\s;|&]{{1,200}} ){{0,12}}?{flag}{_FLAG_VALUE}"
            for programs, flag in _SHORT_FLAGS.items()
        ]
    for found in (found for pattern in patterns for found in re.finditer(pattern, text)):
        if not is_harmless(found["secret"]):
            yield Hit(*found.span("secret"), is_evident(Says.SECRET, found["secret"]))


def is_harmless(value: str) -> bool:
    """Whether a value may be shown even under a name such as PASSWORD."""
    return looks.is_switch(value.strip("*")) or looks.is_reference(value) or looks.is_path(value)


def is_evident(says: Says, value: str) -> bool:
    """Whether a value under a name is beyond doubt a secret."""
    value = value[:_LONGEST_JUDGED]
    if scheme := re.match(_SCHEME, value):
        value = value[scheme.end() :]
    if is_harmless(value) or looks.is_placeholder(value) or re.match(r"[\w+.-]+://|ssh-|-----BEGIN (?!.*PRIV)", value):
        return False
    if says is Says.SECRET:
        return True
    password = re.sub(r"^\w+[/:]", "", value)  # user:password
    is_chosen = looks.is_like_password(password) and len(password) >= 8 and not re.search("[-_./]", password)
    return says is Says.MAYBE and not re.search(r"\s", value) and (is_chosen or looks.is_generated(value))


def in_urls(text: str) -> Iterator[Hit]:
    """A password may hold any character, so it runs to the last @ before the next URL."""
    for found in re.finditer(r"""://((?:(?!://)[^\s"'])*)""", text) if "@" in text else ():
        credentials, at, _ = found[1].rpartition("@")
        user, colon, password = credentials.partition(":")
        if not at or re.search("[/?#]", user):
            name = found[1].partition("@")[0]
            if at and not re.search("[/?#:]", name) and looks.is_generated(name):
                yield Hit(found.start(1), found.start(1) + len(name), True)
            continue
        is_web = text[max(found.start() - 9, 0) : found.start()].lower().endswith(_WEB_SCHEMES)
        has_port = re.match(r"\d+[/?]", password) and (is_web or "." in user or user == "localhost")
        is_git_path = user.startswith("git@") and "/" in password
        if looks.is_generated(user) and "." not in user and not looks.is_reference(user):
            yield Hit(found.start(1), found.start(1) + len(user), not password or password == "x-oauth-basic")
        if colon and not has_port and not is_git_path and password and not looks.is_reference(password):
            start = found.start(1) + len(user) + 1
            yield Hit(start, start + len(password), not looks.is_placeholder(password[:_LONGEST_JUDGED]))


def _named(text: str) -> Iterator[Hit]:
    """NAME=value, "name": "value", --flag value and Header: value."""
    hidden_to = reported_to = 0
    for found in re.finditer(_NAME, text):
        name, sign = found[1], found[2].strip(" \t\\\"',")
        before = text[max(found.start() - 2, 0) : found.start()]
        if found.end() < reported_to or (found.start() < hidden_to and before.endswith("=")):
            continue
        # In a connection string, unlike in a shell, PWD is the password.
        says = Says.SECRET if name == "PWD" and ";" in before else names.says(name)
        is_host = sign == ":" and before.endswith(("//", "@"))
        if not says or is_host:
            continue
        if not (sign or name[0] == "-" or _is_variable_command(text, found.start())):
            # In prose and among arguments a name is followed by a space alone, so the value has to look the part.
            word = re.compile(_AFTER_SPACE).match(text, found.end())
            if word and says is Says.SECRET and _looks_the_part(word[1]):
                yield Hit(*word.span(1), is_evident(says, word[1]))
            continue
        # A value inside one that is hidden already is only judged, so that no stretch is read again and again.
        reach = found.end() + _LONGEST_JUDGED if found.start() < hidden_to else len(text)
        start, end = _value(text, found, reach)
        value = text[start : min(end, start + _LONGEST_JUDGED)]
        # In a query or a connection string the next setting follows at once.
        own = re.split(r"[&;] ?(?=[\w -]+=|$)", value)[0] if sign == "=" else value
        if _is_value(name, found[2], own) and not is_harmless(own.rstrip(",.")):
            hidden_to = max(hidden_to, end)
            is_sentence = sign == ":" and start == found.end() and re.match("[a-z]+ [a-z]", own)
            hit = Hit(start, end, not is_sentence and is_evident(says, own))
            reported_to = end if hit.is_evident else reported_to
            yield hit


def _looks_the_part(word: str) -> bool:
    is_chosen = looks.is_like_password(word) and not re.search(r"[/=()]|\.[a-z]|^-|^[a-z0-9]+(?:[-_][a-z0-9]+)+$", word)
    return (is_chosen or (looks.is_generated(word) and "." not in word)) and not is_harmless(word)


def _is_variable_command(text: str, start: int) -> bool:
    return text.endswith(("set ", "setx ", "setenv ", "-x ", "-gx "), 0, start)


def _value(text: str, name: re.Match[str], reach: int) -> looks.Span:
    """Where the value after a name starts and ends, without its quotes."""
    start = name.end()
    if reference := re.compile(r"\$?\{\{[^{}]{0,200}\}\}|<[^<>]{0,80}>").match(text, start):
        return reference.span()
    if name[2].startswith(":-"):  # the default in ${NAME:-default}
        return start, text.index("}", start)
    opening = text[name.start() - 1 : name.start()]
    is_enclosed = opening in ("'", '"') and opening not in name[2]
    is_open = text.startswith(opening * is_enclosed or "\0", start)
    if not is_open and (quoted := re.compile(_QUOTED).match(text, start, reach)):
        quote = 2 if quoted[0][0] == "\\" else 1
        is_closed = len(quoted[0]) > quote and quoted[0][-1] in "\"'}"
        return start + quote, quoted.end() - quote * is_closed
    # In "Cookie: a=b; c=d" and "PASSWORD=two words", the value is all the rest of the argument.
    is_header = name[2].startswith(": ")
    rest = r"""(?:[^"'\\\n]|\\(?!["n]))*""" if is_enclosed or is_header else f"(?:{_BARE})?"
    bare = re.compile(rest).match(text, start, reach)
    assert bare
    return start, bare.end() - (bare[0].endswith(")") and "(" not in bare[0])


def _is_value(name: str, sign: str, value: str) -> bool:
    """False for what only looks like a named value: key:generate, --auth oauth, Token: keep it short."""
    if value[:1] in ("[", "{") or (not sign.strip(" \t\\\"',") and (value[:1] == "-" or value in _PROSE)):
        return False
    if sign == ":" and name[0] != "-":
        return not re.fullmatch(r"[a-z*][a-z:* -]*\)?", value)
    is_word = re.match(r"[A-Za-z][a-z-]*(?: |$)", value) and not re.match(_SCHEME, value)
    return "=" in sign or names.says(name) is Says.SECRET or not is_word
