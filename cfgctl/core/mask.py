"""Hiding secrets in values and in a file's lines."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from cfgctl import keys
from cfgctl.core import secret_text
from cfgctl.core.catalog import Spec
from cfgctl.core.document import Document
from cfgctl.core.secret_text import MASK, is_harmless, is_secret_name
from cfgctl.model import Key

_HARMLESS_HEADERS = frozenset(
    ("accept", "content-type", "user-agent", "accept-language", "accept-encoding", "api-version")
)
_RANDOM_BUT_PUBLIC = ("hash", "Id", "_id", "UUID", "UUID[]", "ref", "Digests.*[]")

text = secret_text.masked


def _is_secret(key: Key, spec: Spec | None) -> bool:
    said = spec.get("secret") if spec else None
    if said in ("always", "unless-reference", "never"):
        return bool(said != "never")
    # The catalog marks its own secrets, so a name counts only where the user chose it.
    if spec and not spec.pattern.endswith(("*", "*[]")):
        return False
    *above, name = [part for part in key if type(part) is str] or [""]
    if (
        said == "header"
        or above[-1:] == ["query_params"]
        or (not spec and above and above[-1].lower().endswith("headers"))
    ):
        return name.lower() not in _HARMLESS_HEADERS
    return is_secret_name(name) or (not spec and bool(above) and is_secret_name(above[-1]))


def _scalar(key: Key, spec: Spec | None, value: Any, previous: Any) -> Any:
    """`previous` is the list item before it, which may be the flag that it belongs to."""
    said = spec.get("secret") if spec else None
    if spec and said == "never":
        # People paste the token itself where its variable's name belongs.
        is_public = type(value) is not str or spec.pattern.endswith(_RANDOM_BUT_PUBLIC)
        return value if is_public else secret_text.without_tokens(value)
    after_flag = type(previous) is str and previous.startswith("--") and "=" not in previous
    is_flags_value = after_flag and is_secret_name(previous) and not str(value).startswith("-")
    if _is_secret(key, spec) or (is_flags_value and not secret_text.is_plain_word(previous, str(value))):
        is_listed = bool(spec and value in spec.get("enum", ()))
        return value if value == "" or is_listed or (is_harmless(str(value)) and said != "always") else MASK
    if type(value) is not str:
        return value
    if str(key[-1]).lower().endswith("helper"):
        # The command's job is to print a credential.
        return re.sub(r"\b((?:echo|printf)\s+(?:-\w+\s+)?)(?![\"']?\$)[^|;&]+", rf"\1{MASK}", text(value))
    user, colon, _ = value.partition(":")
    return f"{user}:{MASK}" if previous in ("-u", "--user") and colon and not user.isdecimal() else text(value)


def secrets(key: Key, spec: Spec | None, data: Any, previous: Any = None) -> Iterator[tuple[Key, Any]]:
    """Each value at or below a key that holds a secret, with what may be shown of it."""
    if isinstance(data, dict):
        for name, held in data.items():
            yield from secrets((*key, name), spec.child(name) if spec else None, held)
    elif isinstance(data, list):
        item = spec.child(0) if spec else None
        is_words = set(map(type, data)) <= {str} and not _is_secret((*key, 0), item)
        for position in secret_text.suspects(data) if is_words else range(len(data)):
            yield from secrets((*key, position), item, data[position], data[position - 1] if position else None)
    elif data is not None and type(data) is not bool:
        masked = _scalar(key, spec, data, previous)
        if masked is not data and masked != data:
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
