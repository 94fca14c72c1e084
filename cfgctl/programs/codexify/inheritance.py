"""What Codexify takes from Codex's user file, as one more layer that points at Codex's own lines."""

import os

from cfgctl.catalog import ShapeCheck
from cfgctl.model import MISSING, Key, LayerState, Scope, Table, keys
from cfgctl.programs.codex import TOML
from cfgctl.programs.codex import places as codex
from cfgctl.resolve import Builder, Draft
from cfgctl.system import Env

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
    return os.path.join(env.home, ".codex") if codex.home_is_missing(env) else codex.personal_folder(env)


def layer(stack: Builder[None]) -> Draft:
    env = stack.env
    document = env.document(os.path.join(codex.personal_folder(env), codex.CONFIG), TOML)
    inherited = Draft(Scope.CODEX, document, {})
    if document.problem:
        inherited.state, inherited.reason = LayerState.BROKEN, f"nothing is inherited: {document.problem.message}"
    for written, name in _DESKTOP.items():
        key, value = ("worktrees", name), keys.dig(document.data, ("desktop", written))
        if value is not MISSING:
            inherited.put(key, value.strip() if isinstance(value, str) else value, ("desktop", written))
            if inherited.get(key) == "" or not _fits(stack, key, value):
                inherited.ignore(key, "Codexify cannot use this value")
    if stack.value(("codexMcp", "enabled"), True) is True:
        for name, server in keys.typed(document.data, ("mcp_servers",), dict).items():
            _import_server(stack, inherited, name, keys.typed(server, (), dict))
    return inherited


def _fits(stack: Builder[None], key: Key, value: object) -> bool:
    spec = stack.spec.find(key)
    return bool(spec and not ShapeCheck(value, spec, key).faults)


def _import_server(stack: Builder[None], inherited: Draft, name: str, server: Table) -> None:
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
        inherited.ignore(key, f"Codexify skips this server: {why}")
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
    sources = [item.get("source", "local") for item in server.get("env_vars", []) if isinstance(item, dict)]
    places = [server.get("environment_id", "local"), *sources]
    if server.get("experimental_environment") == "remote" or any(place != "local" for place in places):
        return "it does not run locally"
    return None


def overlay(inherited: Draft, own: Draft) -> None:
    """A transport in Codexify's file drops what belongs to the inherited one."""
    for name, server in keys.typed(own.data, ("mcpServers",), dict).items():
        given = [transport for transport in _DROPPED_BY if isinstance(server, dict) and transport in server]
        key = ("mcpServers", name)
        if len(given) == 1 and inherited.get(key) is not MISSING:
            for field in _DROPPED_BY[given[0]]:
                inherited.shadow((*key, field), f"Codexify's file gives this server a {given[0]}")
            if given == ["url"] and "type" not in server:
                own.put((*key, "type"), "streamable-http", (*key, "url"))
