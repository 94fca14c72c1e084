"""Hiding secrets: by key, by name, and inside URLs, arguments and commands."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.core.document import Document
from cfgctl.model import Key

MASK = "********"

_SECRET_WORDS = frozenset((
    "token", "secret", "secrets", "password", "passwd", "pass", "pwd", "passphrase", "key", "apikey", "credential",
    "credentials", "auth", "authorization", "cookie", "pat", "bearer", "signature", "sig", "dsn", "jwt",
))  # fmt: skip
_SECRET_ENDINGS = ("password", "passwd", "token", "secret", "apikey", "accesskey", "privatekey")
# A name that ends like this points at a secret, or describes one, but is not one.
_POINTERS = frozenset((
    "file", "path", "dir", "var", "vars", "env", "ref", "name", "id", "url", "uri", "endpoint", "helper", "store",
    "method", "mode", "type", "ms", "limit", "sock", "enabled", "provider", "command", "scope", "host", "user",
))  # fmt: skip
_HARMLESS_HEADERS = frozenset(("accept", "content-type", "user-agent", "accept-language", "accept-encoding"))
_SWITCHES = frozenset(("", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "*", MASK))
_PROSE = ("to", "is", "or", "and", "needs", "takes")  # after a flag, in cfgctl's own sentences
_RANDOM_BUT_PUBLIC = ("hash", "Id", "_id", "UUID", "UUID[]", "ref", "Digests.*[]")
_PREFIXES = ("sk-", "sk_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "eyJ", "hf_")

_VALUE = r"""(?:\\"[^"\n]*\\"|"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;,)\]}\\]+)"""
_ASSIGNMENT = r"""(?<![\w.-])([\w.-]+)(\\?["']?[ \t]*[=:][ \t]*|[ \t]+)"""
_SCHEME = r"(?i)(?:bearer|basic|token)[ \t]+"
_ANYWHERE = (
    r"""(?i)(\bbearer[ \t]+)([^\s"'\\)]{8,})""",
    r"""(://[^\s/:@"']*:)([^\s/"']+)(?=@)""",
    r"""(://)([^\s/:@"']{12,})(?=@)""",
    r"""((?:^|\s)(?:-u|--user)[ =]["']?[^\s:"']+:)([^\s"')]+)""",
    r"""(\b(?:sshpass -p ?|mysql\w* (?:\S+ ){0,8}?-p)["']?)([^\s"')]+)""",
)
_RUN = "[A-Za-z0-9_+-]{20,}"
_SUSPECT = re.compile(r"[=@]|:(?!\*\))|(?:^|[\s\"'])-|[\w+-]{20}|earer|EARER")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    words = [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if not words or words[-1] in _POINTERS or words == ["pwd"] or "public" in words:
        return False
    return any(word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS) for word in words) or words[-1] == "headers"


def _is_harmless(value: str) -> bool:
    """A switch, or a reference to where the secret is kept."""
    bare = value.strip("\\\"' ")
    if bare.lower() in _SWITCHES or bare.startswith(("env:", "file:", "op://", "$(", "~/")):
        return True
    return "$" in bare and bool(re.fullmatch(r"(?:\w+ )?\$(?:[A-Z_][A-Z0-9_]*|\{\w+(?::-)?\}?)", bare))


@lru_cache(maxsize=4096)
def text(source: str) -> str:
    """Free text with whatever looks like a secret hidden. Line breaks stay."""
    if not _SUSPECT.search(source):
        return source
    source = _named_values(source)
    if "://" in source or " -" in source or "earer" in source.lower():
        for pattern in _ANYWHERE:
            source = re.sub(pattern, lambda found: found[0] if _is_harmless(found[2]) else found[1] + MASK, source)
    return re.sub(_RUN, _token, source)


def _named_values(source: str) -> str:
    pieces, done = [], 0
    for found in re.finditer(_ASSIGNMENT, source):
        name, sign = found[1], found[2].strip()
        if found.start() < done or not (sign or name.startswith("--")) or not is_secret_name(name):
            continue
        scheme = re.compile(_SCHEME).match(source, found.end())
        value = re.compile(_VALUE).match(source, scheme.end() if scheme else found.end())
        is_port = sign == ":" and source.endswith(("//", "@"), 0, found.start())
        if not value or is_port or _is_harmless(value[0]) or value[0][0] in "[{":
            continue
        if not sign and (value[0][0] == "-" or value[0] in _PROSE):
            continue
        quote = value[0][: len(value[0]) - len(value[0].lstrip("\\\"'"))][:2]
        closing = quote if len(value[0]) > len(quote) and value[0].endswith(quote) else ""
        pieces += [source[done : value.start()], quote, MASK, closing]
        done = value.end()
    return "".join(pieces) + source[done:]


def _token(found: re.Match[str]) -> str:
    run, before = found[0], found.string[max(found.start() - 200, 0) : found.start()]
    if run.startswith(_PREFIXES) and re.search("[0-9A-Z]", run):
        return MASK
    word = re.split(r"""[\s"'(]""", before)[-1]
    is_place = ("/" in word or "\\" in word or word.endswith(("sha256:", "@", "#"))) and "://" not in word
    return MASK if not is_place and _is_random(run) else run


def _is_random(run: str) -> bool:
    """Generated text keeps changing between digits and letter cases; names and versions do so far less often."""
    pieces = re.split("[_+-]", run)
    if any(len(piece) >= 20 and len(re.findall(r"\d+", piece)) >= 3 for piece in pieces):
        return True
    changes = len(re.findall("[A-Z]+|[a-z]+|[0-9]+", run))
    return len(pieces) <= 1 + len(run) // 12 and changes >= 0.45 * len(run) and run not in (run.lower(), run.upper())


def _is_secret(key: Key, spec: Spec | None) -> bool:
    said = spec.get("secret") if spec else None
    name = next((part for part in reversed(key) if type(part) is str), "")
    if said == "header" or (not spec and len(key) > 1 and str(key[-2]).lower().endswith("headers")):
        return name.lower() not in _HARMLESS_HEADERS
    if said in ("always", "unless-reference"):
        return True
    # The catalog marks its own secrets, so a name counts only where the user chose it.
    if spec and not spec.pattern.endswith(("*", "*[]")):
        return False
    return is_secret_name(name) or (not spec and any(is_secret_name(str(part)) for part in key[-2:-1]))


def _scalar(key: Key, spec: Spec | None, value: Any, previous: Any = None) -> Any:
    if value is None or type(value) is bool:
        return value
    if spec and (
        value in spec.get("enum", ()) or (spec.get("secret") == "never" and spec.pattern.endswith(_RANDOM_BUT_PUBLIC))
    ):
        return value
    if spec and spec.get("secret") == "never":
        # People paste the token itself where its variable's name belongs.
        return re.sub(_RUN, _token, value) if type(value) is str else value
    after_flag = type(previous) is str and previous.startswith("--") and "=" not in previous
    if _is_secret(key, spec) or (after_flag and is_secret_name(previous) and not str(value).startswith("-")):
        always = bool(spec and spec.get("secret") == "always")
        return value if value == "" or (_is_harmless(str(value)) and not always) else MASK
    if type(value) is str and previous in ("-u", "--user") and ":" in value:
        return value.partition(":")[0] + ":" + MASK
    return text(value) if type(value) is str else value


def secrets(key: Key, spec: Spec | None, data: Any, previous: Any = None) -> Iterator[tuple[Key, Any]]:
    """Each value at or below a key that holds a secret, with what may be shown of it."""
    if isinstance(data, dict):
        for name, held in data.items():
            yield from secrets((*key, name), spec.child(name) if spec else None, held)
    elif isinstance(data, list):
        item = spec.child(0) if spec else None
        for position, held in enumerate(data):
            yield from secrets((*key, position), item, held, data[position - 1] if position else None)
    elif (masked := _scalar(key, spec, data, previous)) is not data and masked != data:
        yield key, masked


def value(key: Key, spec: Spec | None, data: Any, show: bool = False) -> Any:
    """A copy that is fit to print: JSON's types only and, unless shown on request, no secrets."""
    hidden = {} if show else dict(secrets(key, spec, data))

    def copy(at: Key, held: Any) -> Any:
        if at in hidden:
            return hidden[at]
        if isinstance(held, dict):
            return {name: copy((*at, name), member) for name, member in held.items()}
        if isinstance(held, list):
            return [copy((*at, position), item) for position, item in enumerate(held)]
        if held is None or isinstance(held, str | int) or (isinstance(held, float) and math.isfinite(held)):
            return held
        return held.isoformat() if hasattr(held, "isoformat") else str(held)

    return copy(key, data)


def shown(key: Key, spec: Spec | None, data: Any) -> str:
    """A short, masked value for a message."""
    spelled = json.dumps(value(key, spec, data), ensure_ascii=False)
    return spelled if len(spelled) <= 80 else spelled[:79] + "…"


@cache
def lines(document: Document, spec: Spec | None) -> list[str]:
    """A file's lines with secret values replaced. Pass each line to be shown through `text` too, for its comment."""
    if document.problem:
        return _unparsed_lines(document.text)
    spans = [(document.outline.member(key), masked) for key, masked in secrets((), spec, document.data)]
    if document.repeats_names:
        spans += [(earlier, MASK) for earlier, _ in document.outline.repeated()]
    pieces, done = [], 0
    for member, masked in sorted(spans, key=lambda span: span[0].value):
        breaks = document.text.count("\n", member.value, member.end)
        pieces += [document.text[done : member.value], keys.string(masked), "\n" * breaks]
        done = member.end
    return ("".join(pieces) + document.text[done:]).split("\n")


def _unparsed_lines(source: str) -> list[str]:
    """With no structure to go by, a value stays only after a name that is plainly harmless."""
    masked, risky = [], False
    for line in source.split("\n"):
        opens_risk = bool(re.search(r"(?i)\b(?:env|\w*headers|query_params|args|set)\b", line))
        risky = opens_risk or (risky and not re.match(r"\s*[\[\]}]", line))
        name = re.match(r"""\s*["']?([\w.-]+)["']?\s*[=:]?\s*""", line)
        if name and is_secret_name(name[1].rpartition(".")[2]) and line[name.end() :].strip(" \r[{"):
            line = line[: name.end()] + MASK
        elif risky and not line.lstrip().startswith("["):
            line = re.sub(r"""("(?:[^"\\]|\\.)*"?|'[^']*'?)(\s*[=:])?""", _unless_name, line)
        masked.append(line)
    return masked


def _unless_name(found: re.Match[str]) -> str:
    return found[0] if found[2] else f'"{MASK}"'
