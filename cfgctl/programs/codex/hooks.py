"""Hooks from hooks.json and from [hooks] tables, each running or waiting for trust."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core import check, git, suggest
from cfgctl.core.assets import Asset, Part
from cfgctl.core.document import Document
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Report
from cfgctl.core.stack import Stack
from cfgctl.model import Key, Table
from cfgctl.programs.codex import JSON, PROGRAM, TOML

NAME = "hooks.json"
_WITHOUT_MATCHER = ("PreModelRequest", "PostModelRequest", "UserPromptSubmit", "Stop", "Interrupt")
_BRIEF = ("SessionEnd", "Interrupt")
_MANAGED = ("requirements", "system", "managed")
_DEFAULT_CONTEXT_LIMIT = 2500
_LOST = "Codex drops every hook in this file"


def events() -> list[str]:
    return PROGRAM.catalog.spec("hooks", "hooks").names


def assets(stack: Stack) -> Iterator[Asset]:
    env = stack.env
    states: Table = {}
    for layer in stack.named("user", "profile", "cli"):
        for name, state in keys.typed(layer.data, ("hooks", "state"), dict).items():
            states[name] = states.get(name, {}) | keys.typed(state, (), dict)
    trusts_all = "bypass_hook_trust" in stack.facts["launch"]
    for layer, document in _sources(stack):
        asset = Asset("hooks", document.path, layer.name)
        if layer.state == "disabled":
            yield asset.passed_over(layer.reason or "")
        elif stack.value(("features", "hooks")) is False:
            yield asset.passed_over("features.hooks is off")
        elif stack.facts["requirements"].get("allow_managed_hooks_only") and layer.name not in _MANAGED:
            yield asset.passed_over("requirements.toml allows only managed hooks")
        else:
            yield read(env, asset, document, None if trusts_all or layer.name in _MANAGED else states)


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    return (read(env, Asset("hooks", path, layer), env.document(path, JSON), None) for layer, path in files)


def _sources(stack: Stack) -> Iterator[tuple[Layer, Document]]:
    env, seen = stack.env, set()
    checkout = git.root(env, env.cwd, needs_head=True)
    main = git.main_checkout(env, checkout) if checkout else None
    for layer in stack.named("requirements") + stack.named("system", "user", "profile", "project", "managed"):
        if not layer.path or layer.path in seen:
            continue
        seen.add(layer.path)
        inline = layer.path
        if layer.name == "project" and checkout and main:
            inline = os.path.join(main, os.path.relpath(inline, checkout))
        own = env.document(os.path.join(os.path.dirname(inline), NAME), JSON)
        if own.exists and layer.name in ("system", "user", "project"):
            yield layer, own
        document = env.document(inline, TOML)
        if set(keys.typed(document.data, ("hooks",), dict)).intersection(events()):
            yield layer, document


def read(env: Env, asset: Asset, document: Document, states: Table | None) -> Asset:
    """`states` is None for hooks that need no trust."""
    if document.dialect is JSON and (faults := list(_file_faults(asset, document))):
        return asset.rejected(*faults)
    for event in events():
        for key, group in keys.expand(("hooks", event, "*"), document.data):
            if isinstance(group, dict):
                _read_group(env, asset, document, key, group, states)
    asset.loaded, asset.active = bool(asset.parts), any(part.on for part in asset.parts)
    if not asset.loaded:
        asset.reason = asset.reason or "it gives no hook"
    return asset


def _file_faults(asset: Asset, document: Document) -> Iterator[Finding]:
    if document.problem:
        yield unreadable("error", asset.layer, document, _LOST)
        return
    report = Report(document.data, PROGRAM.catalog.spec(section="hooks"), table="an object")
    for fault in report.faults:
        hint = None
        if fault.key == ("hooks",):
            hint = 'Key hooks by event: {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": […]}]}}. Fixable with cfgctl migrate.'
        yield Finding(
            "error",
            fault.code,
            Origin(asset.layer, document, fault.key),
            f"{keys.dotted(fault.key)} {fault.text}",
            hint,
            cost=_LOST,
        )
    for _, last in document.outline.repeated() if document.repeats_names else ():
        if report.spec.find(last.key):
            yield Finding(
                "error",
                "duplicate-key",
                Origin(asset.layer, document, last.key),
                f"{keys.dotted(last.key)} is written twice",
                cost=_LOST,
            )
    for key in report.unknown:
        if len(key) != 4 or key[-1] not in ("type", "command"):
            meant = suggest.for_key(PROGRAM, key, root=report.spec)
            message = f"{keys.dotted(key)} is not known to Codex {PROGRAM.catalog.release}, and does nothing there"
            asset.findings.append(
                Finding(
                    "warning", "unknown-key", Origin(asset.layer, document, key), message, meant.hint if meant else None
                )
            )


def _read_group(env: Env, asset: Asset, document: Document, key: Key, group: Table, states: Table | None) -> None:
    def skip(at: Key, why: str, hint: str | None = None, silently: bool = False) -> None:
        asset.broken, asset.reason = asset.broken or not silently, why
        origin = Origin(asset.layer, document, at)
        asset.findings.append(Finding("warning", "bad-hook", origin, why, hint, cost="this hook never runs"))

    event = key[1]
    matcher = None if event in _WITHOUT_MATCHER else group.get("matcher")
    if "hooks" not in group and "type" in group:
        skip(
            key,
            "a handler stands directly in the event's list",
            'Wrap it in a group: {"hooks": [handler]}.',
            silently=True,
        )
    if isinstance(matcher, str) and not _is_pattern(matcher):
        skip(
            (*key, "matcher"),
            "the matcher is not a regular expression that Codex takes",
            "It matches tool names, such as Bash|Edit.",
        )
        return
    for at, handler in keys.expand(("hooks", "*"), group, key):
        kind = keys.dig(handler, ("type",))
        if kind in ("prompt", "agent") or (kind == "mcp_tool" and event == "SessionEnd"):
            skip(at, f"Codex does not run {kind} hooks{' on SessionEnd' * (kind == 'mcp_tool')}")
        elif kind == "command" and not keys.typed(handler, ("command",), str).strip():
            skip(at, "the command is blank")
        elif kind in ("command", "mcp_tool"):
            origin = Origin(asset.layer, document, at)
            name = f"{document.path}:{_snake(event)}:{at[2]}:{at[4]}"
            state = "runs" if states is None else _trust(states.get(name, {}), _hash(event, matcher, handler))
            does = handler.get("command") or f"{handler.get('server')}/{handler.get('tool')}"
            asset.parts.append(
                Part(f"{event}{f'({matcher})' if matcher else ''}: {does}", state, state == "runs", origin.line)
            )
            if state.startswith(("waits", "changed")):
                asset.findings.append(
                    Finding(
                        "warning",
                        "untrusted-hook",
                        origin,
                        f"this {event} hook does not run: it {state.replace('changed', 'has changed')}",
                        "Review and trust it in Codex, with /hooks.",
                    )
                )
            if kind == "command":
                base = os.path.dirname(os.path.dirname(document.path)) if env.isolated else env.cwd
                if (
                    asset.layer == "project"
                    or does.lstrip("\"' ").startswith(("/", "~", "$HOME"))
                    or " /" in does
                    or " ~" in does
                ):
                    asset.findings += check.hook_script(env, origin, does, {}, base)


def _trust(state: Table, current: str | None) -> str:
    if state.get("enabled") is False:
        return "disabled"
    if "trusted_hash" not in state:
        return "waits for trust"
    if current is None:
        return "trusted once; cfgctl cannot check this kind's hash"
    return "runs" if state["trusted_hash"] == current else "changed since it was trusted"


def _snake(event: str) -> str:
    return re.sub("(?<!^)(?=[A-Z])", "_", event).lower()


def _hash(event: str, matcher: Any, handler: Table) -> str | None:
    from hashlib import sha256

    timeout = handler.get("timeout", 1 if event in _BRIEF else 600)
    if handler["type"] != "command" or type(timeout) is not int:
        return None
    timeout = min(max(timeout, 1), 3) if event in _BRIEF else max(timeout, 1)
    hashed = {
        "type": "command",
        "command": handler["command"],
        "timeout": timeout,
        "async": handler.get("async", False),
    }
    hashed |= {
        name: handler[name]
        for name in ("statusMessage", "additionalContextLimit")
        if handler.get(name, _DEFAULT_CONTEXT_LIMIT) != _DEFAULT_CONTEXT_LIMIT
    }
    identity = {"event_name": _snake(event), "hooks": [hashed]} | ({} if matcher is None else {"matcher": matcher})
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + sha256(text.encode("utf-8", "replace")).hexdigest()


def _is_pattern(matcher: str) -> bool:
    """By Python's grammar, less what Rust's lacks (look-around, back references) and plus its Unicode classes."""
    if matcher == "*":
        return True
    if re.search(r"\(\?<?[=!]|\\[1-9]", matcher):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(re.sub(r"\\[pP](?:\{[^}]*\}|\w)|\\z", "x", matcher).replace("(?<", "(?P<"))
    except (re.error, OverflowError, RecursionError):
        return False
    return True
