"""Whether the user has trusted a hook as it now stands."""

import json
import re
from typing import Any

from cfgctl.model import Key, Scope, Table, keys
from cfgctl.programs.codex.facts import CodexResolution

RUNS, WAITS, CHANGED = "runs", "waits for trust", "changed since it was trusted"
_BRIEF_EVENTS = ("SessionEnd", "Interrupt")
_EVENTS_WITH_CONTEXT = ("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "SubagentStart")
_DEFAULT_CONTEXT_LIMIT, _LARGEST_TOOL_CONTEXT = 2500, 10_000


def states(stack: CodexResolution) -> Table:
    merged: Table = {}
    for layer in stack.named(Scope.USER, Scope.PROFILE, Scope.CLI):
        for name, said in keys.typed(layer.data, ("hooks", "state"), dict).items():
            merged[name.strip()] = merged.get(name.strip(), {}) | keys.typed(said, (), dict)
    return merged


def name(file: str, key: Key) -> str:
    """What [hooks.state] calls the handler at a key."""
    _, event, group, _, handler = key
    return f"{file}:{_snake_case(str(event))}:{group}:{handler}"


def state(said: Table, event: str, matcher: str | None, handler: Table) -> str:
    if "trusted_hash" not in said:
        return WAITS
    return RUNS if said["trusted_hash"] == _hash(event, matcher, handler) else CHANGED


def _snake_case(event: str) -> str:
    return re.sub("(?<!^)(?=[A-Z])", "_", event).lower()


def _hash(event: str, matcher: str | None, handler: Table) -> str:
    from hashlib import sha256

    given = {member: value for member, value in handler.items() if value is not None}
    timeout = min(given.get("timeout", 1), 3) if event in _BRIEF_EVENTS else given.get("timeout", 600)
    hashed = {"type": given["type"], "timeout": max(timeout, 1)}
    if given["type"] == "command":
        hashed |= {"command": given["command"], "async": given.get("async", False)}
    else:
        hashed |= {"server": given["server"], "tool": given["tool"], "input": _boxed(given.get("input", {}))}
    hashed |= {member: given[member] for member in ("statusMessage", "onFailure") if member in given}
    limit = given.get("additionalContextLimit", _DEFAULT_CONTEXT_LIMIT)
    if given["type"] == "mcp_tool" and not 0 < limit <= _LARGEST_TOOL_CONTEXT:
        limit = _LARGEST_TOOL_CONTEXT
    if event in _EVENTS_WITH_CONTEXT and limit != _DEFAULT_CONTEXT_LIMIT:
        hashed["additionalContextLimit"] = limit
    identity: Table = {"event_name": _snake_case(event), "hooks": [hashed]}
    if matcher is not None:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + sha256(text.encode("utf-8", "replace")).hexdigest()


def _boxed(value: Any) -> Any:
    """Codex hashes the numbers of an input in the private form in which its JSON library keeps them."""
    if isinstance(value, dict):
        return {member: _boxed(held) for member, held in value.items()}
    if isinstance(value, list):
        return [_boxed(item) for item in value]
    return {"$serde_json::private::Number": json.dumps(value)} if type(value) in (int, float) else value
