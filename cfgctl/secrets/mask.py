"""Hiding what might be a secret. Among variables, headers and arguments, only what is plainly harmless is shown."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cfgctl.catalog import Spec
from cfgctl.model import Key, keys
from cfgctl.secrets import detect, looks, names, places, scan
from cfgctl.secrets.places import Place

MASK = "********"

_MODEL = (
    r"(?i)(?:[\w.-]+[/.])?(?:claude|gpt|o[1-9]|opus|sonnet|haiku|fable|gemini|gemma|qwen|deepseek|llama|mi[sx]tral|glm"
    r"|kimi|grok|minimax|codestral|devstral|text-embedding)[\w.:@\[\]-]*"
)
_EVERYDAY = frozenset((
    "production", "development", "staging", "verbose", "warning", "default", "enabled", "disabled", "localhost",
    "always", "python3", "sqlite3", "context7", "base64", "oauth2", "sha256", "node18", "node20", "node22",
))  # fmt: skip
_PASSWORD_FLAGS = ("-p", "-P", "-a", "-k", "-t", "-w", "-s")
_PIN_BEFORE = ("@", "#", "sha256:", "sha256-", "sha512-", "rev=", "ref=", "/commit/", "/tree/", "/blob/", "/archive/")
_PIN_NAMES = r"(?i:commit|sha\d*|ref|rev|revision|digest|checksum|checkout|pin|version|hash)\W{0,4}$"
_SHORTEST_PASSWORD = 6
_WIDEST_SHOWN = 80


def text(source: str) -> str:
    """Free text, such as a command, a rule or a message. Line breaks stay."""
    found = [hit[:2] for hit in scan.hits(source)] if scan.may_hold_any(source) else []
    return _replaced(source, [*found, *_odd_words(source)])


def last_resort(source: str) -> str:
    """For all that cfgctl prints: it hides only tokens and URL passwords, so it never garbles a sentence or a path."""
    return _replaced(source, [*looks.tokens(source), *(hit[:2] for hit in scan.in_urls(source))])


def _replaced(source: str, spans: Iterable[looks.Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [source[done:start], MASK]
        pieces.append("\n" * source.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + source[done:]


def _odd_words(source: str) -> Iterator[looks.Span]:
    """Words that nothing names, but that look generated or chosen as a password."""
    for word in re.finditer(r"""[^\s"'()`,;<>|]{8,}""", source) if re.search("[0-9A-Z]", source) else ():
        if re.fullmatch(r"(?=.*[A-Z])(?=.*[a-z])(?=.*(?:[0-9][a-z]{2}|[0-9][!#%^&]|[!#%^&@][0-9]))[^/.=_-]*", word[0]):
            yield word.span()
        elif looks.has_long_run(word[0]) and not looks.is_path(word[0].rpartition("=")[2].rstrip(".:0123456789")):
            runs = re.compile(r"[\w+-]{16,}" if "." in word[0] else r"[\w+/-]{16,}", re.A)
            for run in runs.finditer(source, *word.span()):
                if looks.is_generated(run[0]) and not _is_pin(source, run):
                    yield run.span()


def _is_pin(source: str, run: re.Match[str]) -> bool:
    """Whether a run is words that end in a commit or a digest, going by what stands around it."""
    digits = len(run[0]) - len(run[0].rstrip("0123456789abcdef"))
    before = source[max(run.end() - digits - 120, 0) : run.end() - digits]
    is_placed = before.endswith(_PIN_BEFORE) or re.search(rf"git(?:hub|lab)\S*$|\d{{14}}-$|{_PIN_NAMES}", before)
    nearby = source[max(run.start() - 200, 0) : run.end() + 200]
    is_checked = digits in (40, 64) and re.search(r"\bgit [a-z]|\bsha\d*sum\b", nearby)
    is_pin = digits >= 7 and (is_placed or is_checked) and looks.is_wordy(run[0][:-digits])
    return bool(is_pin) or run[0].startswith(("sha256-", "sha512-"))


def is_readable(name: str, value: str) -> bool:
    """Whether the value of a variable or a header is plainly harmless."""
    if scan.is_harmless(value):
        return not detect.in_text(value)
    if names.says(name):
        return False
    if _is_public_by_name(name, value):
        return True
    if text(value) != value:
        return False
    if len(value) < _SHORTEST_PASSWORD or value.lower() in _EVERYDAY or _is_address(value):
        return True
    is_model = re.fullmatch(_MODEL, value[:200])
    return bool(names.is_descriptive(name) or is_model or re.fullmatch(r"[\d.]{1,9}", value)) and looks.is_wordy(value)


def _is_public_by_name(name: str, value: str) -> bool:
    """Pins and the names of models can look as generated as any token."""
    is_pin = re.fullmatch("[0-9a-f]{7,64}", value) and re.search(_PIN_NAMES, name)
    return bool(is_pin) or (name.upper().endswith("MODEL") and not detect.in_text(value))


def _is_address(value: str) -> bool:
    """A URL with nothing in its query that could be a code, or a list of paths."""
    if re.fullmatch(r"[a-z][\w+.:-]*://\S*", value):
        return not any(map(looks.is_like_password, re.findall(r"=([^&#=]+)", value.partition("?")[2])))
    return all(looks.is_path(part) or looks.is_reference(part) for part in value.split(":"))


def _argument(word: str, previous: str, is_hit: bool) -> str:
    """A hidden argument keeps only the name that it starts with: --password=, DB_PASSWORD= or Cookie:."""
    named = re.match(r"(--?[\w.-]+|\w+)=|([\w-]+): ", word)
    name, value = (named[1] or named[2], word[named.end() :]) if named else ("", word)
    is_header = previous in ("-H", "--header", "--headers")
    if is_hit or (named and looks.is_generated(name)):
        is_shown = False
    elif is_header and not named:
        is_shown = is_readable(*word.partition(":")[::2])
    elif named and not name.startswith("-"):
        is_shown = is_readable(name, value)
    else:
        is_shown = _is_plain_argument(name or (previous if previous.startswith("-") else ""), value)
    return word if is_shown else (named[0] if named and not looks.is_generated(name) else "") + MASK


def _is_plain_argument(flag: str, word: str) -> bool:
    if is_readable(flag, word):
        return True
    if text(word) != word or word.startswith("{") or "://" in word:
        return text(word) == word and " " in word and not word.startswith("{")
    if re.fullmatch(r"[\w.-]+:[^\s/@]+@[A-Za-z][\w-]*\.[\w.-]+.*", word[:400]):  # user:password@host
        return False
    if word.startswith("-p") and not word.startswith("--"):
        return not looks.is_like_password(word)
    is_compound = bool(re.search(r"[-/.:@_ ]", word)) and not re.search(r"^\S*[!#%^&]\S*$", word.split("#")[0][:400])
    if flag in _PASSWORD_FLAGS and not word.startswith("-"):
        return is_compound and word == word.lower() and looks.is_wordy(word)
    return is_compound or not looks.is_like_password(word)


def _scalar(key: Key, spec: Spec | None, value: str) -> str:
    place, name = places.of(key, spec), places.name(key)
    if not value or (spec and value in spec.row.enum):
        return value
    if place is Place.PUBLIC:
        return last_resort(value)
    if place is Place.POINTER:
        is_name = re.fullmatch(r"[A-Z_*][A-Z0-9_*]*|[a-z_*-]+", value) or scan.is_harmless(value)
        is_plain = is_name or (looks.is_wordy(value) and not looks.is_like_password(value) and " " not in value)
        return value if is_plain and text(value) == value else MASK
    if place is Place.SECRET:
        return value if looks.is_reference(value) and not detect.in_text(value) else MASK
    if place is Place.NAMED or places.says(key, spec):
        return value if is_readable("password" if places.says(key, spec) else name, value) else MASK
    if _is_public_by_name(name, value):
        return value
    if name.lower().endswith("helper"):
        return text(_replaced(value, [found.span("secret") for found in re.finditer(detect.ECHOED, value)]))
    if not spec and re.fullmatch(r"[^\s/.:_-]*", value) and looks.is_like_password(value):
        return MASK
    return text(value)


def hidden(key: Key, spec: Spec | None, data: object, program: object = None) -> Iterator[tuple[Key, str]]:
    """Each value at or below a key that cannot be shown whole, with what may be shown of it."""
    if isinstance(data, dict):
        for name, held in data.items():
            if name == "value" and isinstance(held, str) and places.label(data) and not scan.is_harmless(held):
                yield (*key, name), MASK
            else:
                yield from hidden((*key, name), places.child(spec, name), held, data.get("command"))
    elif isinstance(data, list) and keys.holds_arguments(key) and not any(isinstance(x, dict | list) for x in data):
        words = [str(word) for word in data]
        found = places.argument_hits(program, words)
        for position, word in enumerate(words):
            if (shown := _argument(word, words[position - 1] if position else "", position in found)) != word:
                yield (*key, position), shown
    elif isinstance(data, list):
        for position, held in enumerate(data):
            yield from hidden((*key, position), places.child(spec, 0), held)
    elif isinstance(data, str) and keys.holds_arguments(key[:-1]) and type(key[-1]) is int:
        yield from ((key, shown) for _, shown in hidden(key[:-1], None, [data]))
    elif isinstance(data, str | int | float) and not isinstance(data, bool):
        is_plain_number = not isinstance(data, str) and places.of(key, spec) in (Place.TEXT, Place.PUBLIC)
        could_be_secret = not is_plain_number or places.says(key, spec)
        if could_be_secret and (shown := _scalar(key, spec, str(data))) != str(data):
            yield key, shown


def value(key: Key, spec: Spec | None, data: Any, show: bool = False) -> Any:
    """A copy that is fit to print: JSON's types only and, unless shown on request, no secrets."""
    stand_ins = {} if show else dict(hidden(key, spec, data))

    def copy(at: Key, held: Any) -> Any:
        if at in stand_ins:
            return stand_ins[at]
        if isinstance(held, dict):
            return {name: copy((*at, name), member) for name, member in held.items()}
        if isinstance(held, list):
            return [copy((*at, position), item) for position, item in enumerate(held)]
        if held is None or isinstance(held, str | int) or (isinstance(held, float) and math.isfinite(held)):
            return held
        return held.isoformat() if hasattr(held, "isoformat") else str(held)

    return copy(key, data)


def shown(key: Key, spec: Spec | None, data: object) -> str:
    """A short, masked value for a message."""
    spelled = json.dumps(value(key, spec, data), ensure_ascii=False)
    return spelled if len(spelled) <= _WIDEST_SHOWN else spelled[: _WIDEST_SHOWN - 1] + "…"
