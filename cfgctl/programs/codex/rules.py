"""Loading .rules files. One error in any of them discards them all."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cfgctl import keys
from cfgctl.core.assets import Asset
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.shapes import counted
from cfgctl.core.stack import Stack
from cfgctl.model import Problem
from cfgctl.programs.codex import places

if TYPE_CHECKING:
    from cfgctl.formats.starlark import Call

# function: (its parameters with their types, how many are required)
_SIGNATURES: dict[str, tuple[dict[str, type], int]] = {
    "prefix_rule": (
        {
            "pattern": list,
            "decision": str,
            "match": list,
            "not_match": list,
            "justification": str,
            "canonical_matching": bool,
        },
        1,
    ),
    "host_executable": ({"name": str, "paths": list}, 2),
    "network_rule": ({"host": str, "protocol": str, "decision": str, "justification": str}, 3),
}
_DECISIONS = ("allow", "prompt", "forbidden")
_PROTOCOLS = ("http", "https", "https_connect", "http-connect", "socks5_tcp", "socks5_udp")


class Rule:
    def __init__(
        self, pattern: list[list[str]], decision: str, origin: Origin, why: str | None, any_case: bool
    ) -> None:
        self.pattern = pattern
        self.decision = decision
        self.origin = origin
        self.why = why
        self.any_case = any_case

    def matches(self, words: list[str]) -> bool:
        if len(words) < len(self.pattern):
            return False
        if self.any_case:
            return all(
                word.lower() in map(str.lower, choices) for word, choices in zip(words, self.pattern, strict=False)
            )
        return all(word in choices for word, choices in zip(words, self.pattern, strict=False))

    def __str__(self) -> str:
        return json.dumps(
            [choices[0] if len(choices) == 1 else choices for choices in self.pattern], ensure_ascii=False
        )


class Policy:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.executables: dict[str, list[str]] = {}
        self.assets: list[Asset] = []

    def matching(self, words: list[str], among: list[Rule] | None = None) -> list[Rule]:
        """A program given as a path falls back to the rules for its last name, unless host_executable omits it."""
        rules = self.rules if among is None else among
        exact = [rule for rule in rules if rule.matches(words)]
        if exact or not words or "/" not in words[0]:
            return exact
        name = os.path.basename(words[0])
        if os.path.normpath(words[0]) not in self.executables.get(name, [os.path.normpath(words[0])]):
            return []
        return [rule for rule in rules if rule.matches([name, *words[1:]])]

    def read(self, env: Env, layer: str, path: str) -> None:
        from cfgctl.formats import starlark

        asset = Asset("rules", path, layer)
        self.assets.append(asset)
        count = len(self.rules)
        try:
            calls = starlark.calls(_text(env, path), tuple(_SIGNATURES))
            # Examples are checked last, as they depend on every host_executable of the file.
            for call in sorted(calls, key=lambda call: call.function != "host_executable"):
                self._take(call, asset)
            asset.name = counted(len(self.rules) - count, "rule")
        except Problem as problem:
            code = "over-limit" if problem.code == "over-limit" else "bad-rule"
            cost = None if code == "over-limit" else "Codex discards every rules file, forbidden rules included"
            asset.rejected(
                Finding("error", code, asset.origin(problem.offset or 1), problem.message, problem.hint, cost=cost)
            )

    def _take(self, call: Call, asset: Asset) -> None:
        try:
            given = _bind(call)
            if call.function == "prefix_rule":
                self._prefix_rule(given, asset.origin(call.line))
            elif call.function == "host_executable":
                self._host_executable(given["name"], given["paths"])
            else:
                _network_rule(given)
        except ValueError as error:
            raise Problem("bad-rule", f"{call.function}: {error}", call.line) from None

    def _prefix_rule(self, given: dict[str, Any], origin: Origin) -> None:
        pattern = [token if isinstance(token, list) else [token] for token in given["pattern"]]
        if not pattern or not all(map(_is_words, pattern)):
            raise ValueError("pattern must be a list of words, or of lists of alternatives, and not empty")
        if given.get("decision", "allow") not in _DECISIONS:
            raise ValueError(f"decision must be one of {', '.join(_DECISIONS)}")
        rule = Rule(
            pattern,
            given.get("decision", "allow"),
            origin,
            given.get("justification"),
            given.get("canonical_matching", False),
        )
        for name in ("match", "not_match"):
            for example in given.get(name, ()):
                words = _split(example) if isinstance(example, str) else example
                if not _is_words(words):
                    raise ValueError(f"an example in {name} must be a command, as a string or a list of words")
                if bool(self.matching(words, [rule])) != (name == "match"):
                    raise ValueError(
                        f"the {name} example {shlex.join(words)} {'does not match' if name == 'match' else 'matches'}"
                    )
        self.rules.append(rule)

    def _host_executable(self, name: str, paths: list[Any]) -> None:
        if not name or "/" in name:
            raise ValueError("name must be a program's bare name")
        if not all(isinstance(path, str) and os.path.isabs(path) and os.path.basename(path) == name for path in paths):
            raise ValueError(f"each path must be absolute and end in {name}")
        self.executables[name] = [os.path.normpath(path) for path in paths]


def _text(env: Env, path: str) -> str:
    try:
        text = (env.read(path) or b"").decode()
    except UnicodeDecodeError:
        raise Problem("syntax", "the file is not UTF-8, so no session starts", 1, "Save it as UTF-8.") from None
    if text.startswith("\ufeff"):
        raise Problem("syntax", "the file starts with a byte order mark", 1, "Save it as UTF-8 without BOM.")
    return text


def _split(example: str) -> list[str]:
    lexer = shlex.shlex(example, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = []
    # A comment starts only at the start of a word.
    while not example[lexer.instream.tell() :].lstrip().startswith("#") and (word := lexer.get_token()) is not None:  # type: ignore[attr-defined]
        words.append(word)
    return words


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(word, str) for word in value)


def _bind(call: Call) -> dict[str, Any]:
    parameters, required = _SIGNATURES[call.function]
    given = dict(zip(parameters, call.args, strict=False))
    if len(call.args) > len(parameters) or given.keys() & call.keywords.keys():
        raise ValueError("it is given too many arguments, or one twice")
    given |= call.keywords
    for name, value in given.items():
        if name not in parameters:
            raise ValueError(f"it takes {', '.join(parameters)}, but not {name}")
        if type(value) is not parameters[name]:
            raise ValueError(f"{name} must be a {parameters[name].__name__}")
    for name in list(parameters)[:required]:
        if name not in given:
            raise ValueError(f"{name} is missing")
    if call.has_tuple:
        raise ValueError("it takes lists, not tuples")
    if not given.get("justification", "given").strip():
        raise ValueError("justification cannot be blank")
    return given


def _network_rule(given: dict[str, Any]) -> None:
    host = given["host"].strip()
    if not host or any(char in host for char in "*/?# "):
        raise ValueError("host must be a bare host name, with no scheme or wildcard")
    if given["protocol"] not in _PROTOCOLS or given["decision"] not in (*_DECISIONS, "deny"):
        raise ValueError("protocol must be http, https, socks5_tcp or socks5_udp, and decision allow, prompt or deny")


def _unread(asset: Asset) -> Asset | None:
    folder, name = os.path.split(asset.file)
    if os.path.basename(folder) != "rules":
        return asset.passed_over("Codex does not look in folders below rules", "unread-file")
    if not name.endswith(".rules") or name == ".rules":
        return asset.passed_over(
            "its name does not end in .rules",
            "unread-file" if ".rule" in name.lower() or name.endswith(".star") else None,
        )
    if os.path.islink(asset.file):
        return asset.passed_over(
            "Codex skips a rules file that is a symbolic link", "unread-file", "Link the rules folder instead."
        )
    return None


def load(stack: Stack) -> Policy:
    env, policy = stack.env, Policy()
    for layer, folder in places.layer_folders(stack):
        for entry in env.entries(os.path.join(folder, "rules")):
            paths = [inner.path for inner in env.entries(entry.path)] if os.path.isdir(entry.path) else [entry.path]
            for asset in (Asset("rules", path, layer.name) for path in paths):
                if layer.state == "disabled":
                    policy.assets.append(asset.passed_over(layer.reason or ""))
                elif "ignore_rules" in stack.facts["launch"] and layer.name != "system":
                    policy.assets.append(asset.passed_over("--ignore-rules is given"))
                elif _unread(asset):
                    policy.assets.append(asset)
                else:
                    policy.read(env, layer.name, asset.file)
        for entry in env.entries(os.path.join(folder, "policy")):
            if entry.name.endswith(".codexpolicy"):
                policy.assets.append(
                    Asset("rules", entry.path, layer.name).passed_over("rules now go in rules/*.rules", "unread-file")
                )
    if broken := next((asset for asset in policy.assets if asset.broken), None):
        policy.rules, policy.executables = [], {}
        for asset in policy.assets:
            if asset.loaded:
                asset.passed_over(f"it is discarded, because of the error in {os.path.basename(broken.file)}")
    _add_required(stack, policy)
    return policy


def _add_required(stack: Stack, policy: Policy) -> None:
    layer = stack.named("requirements")[0]
    required = list(keys.expand(("rules", "prefix_rules", "*"), stack.facts["requirements"]))
    for key, rule in required:
        pattern = [[token["token"]] if "token" in token else token["any_of"] for token in rule["pattern"]]
        policy.rules.append(
            Rule(
                pattern,
                rule["decision"],
                layer.origin(key),
                rule.get("justification"),
                rule.get("canonical_matching", False),
            )
        )
    if required and layer.path:
        policy.assets.append(Asset("rules", layer.path, layer.name, counted(len(required), "rule")))


def assets(stack: Stack) -> list[Asset]:
    return load(stack).assets


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    for layer, path in files:
        policy = Policy()
        if unread := _unread(Asset("rules", path, layer)):
            yield unread
        else:
            policy.read(env, layer, path)
            yield from policy.assets
