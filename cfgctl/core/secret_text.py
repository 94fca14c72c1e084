"""Telling secrets by their names, and finding them inside URLs, arguments and commands."""

from __future__ import annotations

import re
from functools import lru_cache

MASK = "********"

_WORDS = frozenset((
    "token", "secret", "secrets", "password", "passwd", "pass", "pwd", "passphrase", "key", "apikey", "credential",
    "credentials", "auth", "authorization", "cookie", "pat", "bearer", "signature", "sig", "dsn", "jwt",
))  # fmt: skip
_ENDINGS = ("password", "passwd", "token", "secret", "apikey", "accesskey", "privatekey")
# A name that ends like this points at a secret, or describes one, but is not one.
_POINTERS = frozenset((
    "file", "path", "dir", "var", "vars", "env", "ref", "name", "id", "url", "uri", "endpoint", "helper", "store",
    "method", "mode", "type", "ms", "limit", "sock", "enabled", "provider", "command", "scope", "host", "user",
    "ttl", "count", "timeout", "length", "size", "seconds", "port", "region", "prefix", "level", "budget", "cap",
))  # fmt: skip
_PLACEHOLDERS = frozenset(("", "true", "false", "yes", "no", "on", "off", "none", "null", "*", "value", "text", MASK))
_PROSE = ("to", "is", "or", "and", "needs", "takes")  # after a flag, in cfgctl's own sentences
_PREFIXES = ("sk-", "sk_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "eyJ", "hf_")

_SHORTEST_TOKEN = 20
_RUN = f"[A-Za-z0-9_+-]{{{_SHORTEST_TOKEN},}}"
_RUN_AS_ZEROS = bytes(48 if chr(byte) in "_+-" or bytes([byte]).isalnum() else 32 for byte in range(256))
# Whatever is masked holds one of these, in lower case, or else a long run.
_CLUES = "token|secret|pass|pwd|key|credential|auth|cookie|pat(?![ch])|bearer|sig|dsn|jwt|headers|mysql|-u|@"

_VALUE = r"""(?:\\"[^"\n]*\\"|"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;,)\]}\\]+)"""
_ASSIGNMENT = r"""(?<![\w.-])([\w.-]+)(\\?["']?[ \t]*[=:][ \t]*|[ \t]+)"""
_SCHEME = r"(?i)(?:bearer|basic|token)[ \t]+"
_CREDENTIALS = (  # (a clue, a pattern whose second group is the secret)
    ("earer", r"""(?i)(\bbearer[ \t]+)(?!(?-i:[a-z]+)\b[^\w-])([^\s"'\\)]{8,})"""),
    ("@", r"""(://[^\s/:@"']*:)(?!\d+/)([^\s"']+)(?=@)"""),
    ("@", r"""(://)([^\s/:@"']{12,})(?=@)"""),
    ("-u", r"""((?:^|\s)(?:-u|--user)[ =]["']?(?!\d+:)[^\s:"']+:)([^\s"')]+)"""),
    (" -p", r"""(\b(?:sshpass -p ?|mysql\w* (?:\S+ ){0,8}?-p)["']?)([^\s"')]+)"""),
)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    if not _has_clue(name.lower()):
        return False
    words = [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if not words or words[-1] in _POINTERS or words[0] == "no" or name == "PWD" or "public" in words:
        return False
    return any(word in _WORDS or word.endswith(_ENDINGS) for word in words) or words[-1] == "headers"


def is_harmless(value: str) -> bool:
    """A switch, a placeholder, or a reference to where the secret is kept."""
    bare = value.strip("\\\"'`. ")
    if (
        bare.lower() in _PLACEHOLDERS
        or (bare.isdecimal() and len(bare) < 4)
        or bare.startswith(("env:", "file:", "op://", "$(", "~/"))
    ):
        return True
    if re.fullmatch(r"\.{0,2}(?:/[\w.@ -]+){2,}", bare) and not _is_random(bare.replace("/", "")):
        return True
    return "$" in bare and bool(re.fullmatch(r"(?:\w+ )?\$(?:[A-Z_][A-Z0-9_]*|\{\w+(?::-)?\}?)", bare))


def is_plain_word(name: str, value: str) -> bool:
    """After an everyday word such as key or auth, another word is prose or a subcommand: key:generate."""
    return name.lstrip("-").lower() in ("key", "auth", "sig") and bool(re.fullmatch("[a-z]+(?::[a-z*]+)*", value))


def suspects(words: list[str]) -> list[int]:
    """The positions in a list that may hold a secret, alone or after a flag. One test clears most lists whole."""
    joined = "\n".join(words)
    if without_tokens(joined) != joined or joined.count("\n") >= len(words):
        return list(range(len(words)))
    lowered, positions = joined.lower(), dict[int, None]()
    line = offset = 0
    while clue := _has_clue(lowered, offset):
        line += lowered.count("\n", offset, clue.start())
        positions[line] = None
        if words[line][:1] == "-" and line + 1 < len(words):
            positions[line + 1] = None
        offset = clue.end()
    return list(positions)


def _has_long_run(source: str) -> bool:
    return b"0" * _SHORTEST_TOKEN in source.encode("utf-8", "replace").translate(_RUN_AS_ZEROS)


_has_clue = re.compile(_CLUES).search


def masked(source: str) -> str:
    """Free text with whatever looks like a secret hidden. Line breaks stay."""
    lowered = source.lower()
    if _has_clue(lowered):
        source = _without_named_values(source) if "=" in source or ":" in source or "--" in source else source
        for clue, pattern in _CREDENTIALS:
            if clue in lowered:
                source = re.sub(pattern, lambda found: found[0] if is_harmless(found[2]) else found[1] + MASK, source)
    return without_tokens(source)


def without_tokens(source: str) -> str:
    is_long = len(source) >= _SHORTEST_TOKEN and _has_long_run(source)
    return re.sub(_RUN, _unless_token, source) if is_long else source


def _without_named_values(source: str) -> str:
    pieces, done = [], 0
    for found in re.finditer(_ASSIGNMENT, source):
        name, sign = found[1], found[2].strip()
        if found.start() < done or not (sign or name.startswith("--")) or not is_secret_name(name):
            continue
        scheme = re.compile(_SCHEME).match(source, found.end())
        value = re.compile(_VALUE).match(source, scheme.end() if scheme else found.end())
        is_port = sign == ":" and source.endswith(("//", "@"), 0, found.start())
        if not value or is_port or is_harmless(value[0]) or value[0][0] in "[{":
            continue
        if sign != "=" and is_plain_word(name, value[0]):
            continue
        if not sign and (value[0][0] == "-" or value[0] in _PROSE):
            continue
        quote = value[0][: len(value[0]) - len(value[0].lstrip("\\\"'"))][:2]
        closing = quote if len(value[0]) > len(quote) and value[0].endswith(quote) else ""
        pieces += [source[done : value.start()], quote, MASK, closing]
        done = value.end()
    return "".join(pieces) + source[done:]


def _unless_token(found: re.Match[str]) -> str:
    run = found[0]
    if run.startswith(_PREFIXES) and re.search("[0-9A-Z]", run):
        return MASK
    if not _is_random(run):
        return run
    word = re.split(r"""[\s"'(]""", found.string[max(found.start() - 200, 0) : found.start()])[-1]
    is_place = ("/" in word or "\\" in word or word.endswith(("sha256:", "@", "#"))) and "://" not in word
    return run if is_place else MASK


def _is_random(run: str) -> bool:
    """Generated text keeps changing between digits and letter cases; names and versions do so far less often."""
    pieces = run.replace("_", "-").replace("+", "-").split("-")
    longest = max(pieces, key=len)
    if len(longest) >= _SHORTEST_TOKEN and len(re.findall(r"\d+", longest)) >= 3:
        return True
    if len(pieces) > 1 + len(run) // 12 or run in (run.lower(), run.upper()):
        return False
    return len(re.findall("[A-Z]+|[a-z]+|[0-9]+", run)) >= 0.45 * len(run)
