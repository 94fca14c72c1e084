"""The functions that a .rules file may call, and the rules that they make."""

from __future__ import annotations

import json
import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from cfgctl.model import Code, Problem
from cfgctl.resolve import Origin
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env

if TYPE_CHECKING:
    from cfgctl.formats.starlark import Call

# function: (its parameters with their types, how many are required)
_PREFIX_RULE = {"pattern": list, "decision": str, "match": list, "not_match": list, "justification": str}
_SIGNATURES: dict[str, tuple[dict[str, type], int]] = {
    "prefix_rule": ({**_PREFIX_RULE, "canonical_matching": bool}, 1),
    "host_executable": ({"name": str, "paths": list}, 2),
    "network_rule": ({"host": str, "protocol": str, "decision": str, "justification": str}, 3),
}
_TYPES = {list: "a list", str: "a string", bool: "True or False"}
_DECISIONS = ("allow", "prompt", "forbidden")
_PROTOCOLS = ("http", "https", "https_connect", "http-connect", "socks5_tcp", "socks5_udp")
_WORD_PIECE = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^ \t\n'"\\]+"""
_EXAMPLE_TOKEN = re.compile(rf"#[^\n]*|((?:{_WORD_PIECE})+)|([^ \t\n])", re.DOTALL)


class Rule(NamedTuple):
    pattern: list[list[str]]  # the alternatives for each word
    decision: str
    origin: Origin
    why: str | None
    any_case: bool

    def matches(self, words: list[str]) -> bool:
        if len(words) < len(self.pattern):
            return False
        pairs = zip(words, self.pattern, strict=False)
        if self.any_case:
            return all(word.casefold() in map(str.casefold, choices) for word, choices in pairs)
        return all(word in choices for word, choices in pairs)

    def __str__(self) -> str:
        return json.dumps([words[0] if len(words) == 1 else words for words in self.pattern], ensure_ascii=False)


class Policy:
    def __init__(self, env: Env) -> None:
        self.env = env
        self.rules: list[Rule] = []
        self.executables: dict[str, list[str]] = {}

    def matching(self, words: list[str], among: list[Rule] | None = None) -> list[Rule]:
        """A program given as a path falls back to the rules for its last name, unless host_executable omits it."""
        rules = self.rules if among is None else among
        exact = [rule for rule in rules if rule.matches(words)]
        if exact or "/" not in words[0]:
            return exact
        path = self._absolute(words[0])
        name = os.path.basename(path)

        def is_admitted(rule: Rule) -> bool:
            own_spellings = [word for word in rule.pattern[0] if rule.any_case and word.casefold() == name.casefold()]
            return all(path in self.executables.get(spelling, [path]) for spelling in (name, *own_spellings))

        return [rule for rule in rules if rule.matches([name, *words[1:]]) and is_admitted(rule)]

    def add(self, text: str, asset: Asset) -> None:
        """Run one file."""
        from cfgctl.formats import starlark

        calls, problem = starlark.calls(text, tuple(_SIGNATURES))
        examples: list[tuple[Rule, str, int, list[str]]] = []
        for call in calls:
            try:
                given = _bind(call)
                if call.function == "prefix_rule":
                    self.rules.append(rule := _prefix_rule(given, asset.origin(call.line)))
                    for name in ("not_match", "match"):
                        numbered = enumerate(given.get(name, ()), 1)
                        examples += [(rule, name, number, _example(example)) for number, example in numbered]
                elif call.function == "host_executable":
                    self._host_executable(given["name"], given["paths"])
                else:
                    _check_network_rule(given)
            except ValueError as error:
                raise Problem(Code.BAD_RULE, f"{call.function}: {error}", line=call.line) from None
        if problem:
            raise problem
        # Examples are checked last, as they depend on every host_executable of the file.
        for rule, name, number, words in examples:
            if bool(self.matching(words, [rule])) != (name == "match"):
                verdict = "does not match" if name == "match" else "matches"
                message = f"prefix_rule: example {number} in {name} {verdict}"
                raise Problem(Code.BAD_RULE, message, line=rule.origin.line or 1)

    def _absolute(self, path: str) -> str:
        return re.sub("^//", "/", self.env.absolute(self.env.expand_home(path)))

    def _host_executable(self, name: str, paths: list[Any]) -> None:
        if name in ("", ".", "..") or "/" in name:
            raise ValueError("name must be a program's bare name")
        if not all(isinstance(path, str) and os.path.isabs(path) for path in paths):
            raise ValueError("each path must be absolute, with no ~")
        self.executables[name] = [self._absolute(path) for path in paths]
        if any(os.path.basename(path) != name for path in self.executables[name]):
            raise ValueError("each path must end in the name")


def _bind(call: Call) -> dict[str, Any]:
    parameters, required = _SIGNATURES[call.function]
    given = dict(zip(parameters, call.args, strict=False))
    if len(call.args) > len(parameters) or not given.keys().isdisjoint(call.keywords):
        raise ValueError("it is given too many arguments, or one twice")
    given |= call.keywords
    for name, value in given.items():
        if name not in parameters:
            raise ValueError(f"it takes {', '.join(parameters)}, but not {name}")
        if type(value) is not parameters[name]:
            raise ValueError(f"{name} must be {_TYPES[parameters[name]]}")
    for name in list(parameters)[:required]:
        if name not in given:
            raise ValueError(f"{name} is missing")
    if call.has_tuple:
        raise ValueError("it takes lists, not tuples")
    if "justification" in given and not given["justification"].strip():
        raise ValueError("justification cannot be blank")
    return given


def _prefix_rule(given: dict[str, Any], origin: Origin) -> Rule:
    pattern = [token if isinstance(token, list) else [token] for token in given["pattern"]]
    if not pattern or not all(map(_is_words, pattern)):
        raise ValueError("pattern must be a list of words, or of lists of alternatives, and not empty")
    decision = given.get("decision", "allow")
    if decision not in _DECISIONS:
        raise ValueError(f"decision must be one of {', '.join(_DECISIONS)}")
    return Rule(pattern, decision, origin, given.get("justification"), given.get("canonical_matching", False))


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(word, str) for word in value)


def _example(example: Any) -> list[str]:
    words = _split(example) if isinstance(example, str) else example
    if not _is_words(words):
        raise ValueError("an example must be a command, as a string or a list of words")
    return list(words)


def _split(example: str) -> list[str]:
    """As Rust's shlex splits. Python's differs on comments, on joined lines and on escapes in double quotes."""
    tokens = _EXAMPLE_TOKEN.findall(example)
    if any(stray for _, stray in tokens):
        raise ValueError("an example has an unclosed quote, or ends in a backslash")
    return [re.sub(_WORD_PIECE, _unquoted, word, flags=re.DOTALL) for word, _ in tokens if word]


def _unquoted(found: re.Match[str]) -> str:
    piece = found[0]
    if piece[0] == '"':
        return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", piece[1:-1])
    if piece[0] == "\\":
        return piece[1].replace("\n", "")
    return piece[1:-1] if piece[0] == "'" else piece


def _check_network_rule(given: dict[str, Any]) -> None:
    host = given["host"].strip()
    parts = re.fullmatch(r"\[([^\]]*)\](?::[0-9]+)?|(?!\[)(?:([^:]+):[0-9]+|(.*))", host, re.DOTALL)
    name = "".join(parts.groups("")).rstrip(".").strip() if parts else ""
    if not name or re.search(r"[*/?#\s]", name):
        raise ValueError("host must be a bare host name, with no scheme or wildcard")
    if given["protocol"] not in _PROTOCOLS:
        raise ValueError("protocol must be http, https, socks5_tcp or socks5_udp")
    if given["decision"] not in (*_DECISIONS, "deny"):
        raise ValueError(f"decision must be one of {', '.join(_DECISIONS)}, deny")
