"""What Codexify takes from Codex's user file, as one more layer that points at Codex's own lines."""

from __future__ import annotations

import os

from cfgctl import keys
from cfgctl.core.env import Env
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Report
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Table
from cfgctl.programs.codex import TOML
from cfgctl.programs.codex import places as codex

_DESKTOP = {
    "git-worktree-root": "root",
    "worktree-upstream-refresh-mode": "upstreamRefreshMode",
    "worktree-auto-cleanup-enabled": "autoCleanupEnabled",
    "worktree-keep-count": "keepCount",
}
_SERVER_FIELDS = {
    "command": "command",
    "args": "args",
    "env": "env",
    "cwd": "cwd",
    "url": "url",
    "bearer_token_env_var": "bearerTokenEnvVar",
    "http_headers": "httpHeaders",
    "env_http_headers": "envHttpHeaders",
    "startup_timeout_ms": "startupTimeoutSec",
    "startup_timeout_sec": "startupTimeoutSec",
    "tool_timeout_sec": "toolTimeoutSec",
    "enabled_tools": "tools",
    "disabled_tools": "disabledTools",
    "enabled": "disabled",
}
_NOT_WITH = {
    "command": (
        "url",
        "bearer_token",
        "bearer_token_env_var",
        "http_headers",
        "env_http_headers",
        "http_headers_helper",
    ),
    "url": ("args", "cwd", "env", "env_vars", "bearer_token", "http_headers_helper"),
}
_DROPPED_BY = {
    "command": ("url", "type", "bearerTokenEnvVar", "httpHeaders", "envHttpHeaders"),
    "url": ("command", "args", "env", "cwd"),
}


def codex_home(env: Env) -> str:
    return os.path.join(env.home, ".codex") if codex.home_is_missing(env) else codex.home(env)


def layer(stack: Stack) -> Layer:
    env = stack.env
    document = env.document(os.path.join(codex.home(env), codex.CONFIG), TOML)
    inherited = Layer("codex", document, {})
    if document.problem:
        inherited.state, inherited.reason = "broken", f"nothing is inherited: {document.problem.message}"
    for written, name in _DESKTOP.items():
        key, value = ("worktrees", name), keys.dig(document.data, ("desktop", written))
        if value is not MISSING:
            inherited.put(key, value.strip() if isinstance(value, str) else value, ("desktop", written))
            if inherited.get(key) == "" or not _fits(stack, key, value):
                inherited.withdraw(key, "ignored", "Codexify cannot use this value")
    if stack.value(("codexMcp", "enabled"), True) is True:
        for name, server in keys.typed(document.data, ("mcp_servers",), dict).items():
            _import_server(stack, inherited, name, keys.typed(server, (), dict))
    return inherited


def _fits(stack: Stack, key: Key, value: object) -> bool:
    spec = stack.spec.find(key)
    return bool(spec and not Report(value, spec, key).faults)


def _import_server(stack: Stack, inherited: Layer, name: str, server: Table) -> None:
    key, written = ("mcpServers", name), ("mcp_servers", name)
    inherited.put(key, {}, written)
    for field, ours in _SERVER_FIELDS.items():
        if field in server:
            value = server[field]
            if field == "enabled" and isinstance(value, bool):
                value = not value
            elif field == "startup_timeout_ms" and type(value) is int:
                value /= 1000
            inherited.put((*key, ours), value, (*written, field))
    why = _unusable(server) or (None if _fits(stack, key, inherited.get(key)) else "a field has the wrong type")
    if why:
        inherited.withdraw(key, "ignored", f"Codexify skips this server: {why}")
        return
    if "url" in server:
        inherited.put((*key, "type"), "streamable-http", (*written, "url"))
    for item in keys.typed(server, ("env_vars",), list):
        variable = str(item.get("name") if isinstance(item, dict) else item)
        if variable in stack.env.variables and inherited.get((*key, "env", variable)) is MISSING:
            inherited.put((*key, "env", variable), stack.env.variables[variable], (*written, "env_vars"))


def _unusable(server: Table) -> str | None:
    transport = "command" if "command" in server else "url"
    if transport not in server:
        return "it has no command and no url"
    for field in _NOT_WITH[transport]:
        if field in server:
            return f"it has {field} beside {transport}"
    if any(type(value) in (int, float) and value < 0 for value in server.values()):
        return "a timeout is negative"
    if not isinstance(server.get("env_vars", []), list):
        return "a field has the wrong type"
    sources = [
        item.get("source", "local") for item in keys.typed(server, ("env_vars",), list) if isinstance(item, dict)
    ]
    places = [server.get("environment_id", "local"), *sources]
    if server.get("experimental_environment") == "remote" or any(place != "local" for place in places):
        return "it does not run locally"
    return None


def overlay(inherited: Layer, own: Layer) -> None:
    """A transport in Codexify's file drops what belongs to the inherited one."""
    for name, server in keys.typed(own.data, ("mcpServers",), dict).items():
        given = [transport for transport in _DROPPED_BY if isinstance(server, dict) and transport in server]
        key = ("mcpServers", name)
        if len(given) == 1 and inherited.get(key) is not MISSING:
            for field in _DROPPED_BY[given[0]]:
                inherited.withdraw((*key, field), "shadowed", f"Codexify's file gives this server a {given[0]}")
            if given == ["url"] and "type" not in server:
                own.put((*key, "type"), "streamable-http", (*key, "url"))
