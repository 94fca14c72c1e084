"""Codexify's MCP servers, and the files that it never reads."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core.assets import Asset, Part
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.programs.codexify import checks, places

KINDS = ("config", "mcp")


def assets(stack: Stack, kind: str) -> Iterator[Asset]:
    return _unread(stack) if kind == "config" else _servers(stack)


def _unread(stack: Stack) -> Iterator[Asset]:
    env, chosen = stack.env, places.chosen_file(stack.env)
    near, old = os.path.join(env.cwd, places.NAME), places.old_file(env)
    if near != chosen and env.exists(near):
        why = "Codexify does not look in the folder that it starts in"
        yield Asset("config", near, "user").passed_over(why, "unread-file", "Name it with --config or CODEXIFY_CONFIG.")
    if old != chosen and env.exists(old):
        yield _of_codex_free(old)


def _of_codex_free(path: str) -> Asset:
    hint = "cfgctl migrate --unsafe carries it over; delete it afterwards."
    return Asset("config", path, "user").passed_over("it is Codex Free's file", "unread-file", hint)


def check_files(env: Env, kind: str, files: list[tuple[str, str]]) -> Iterator[Finding]:
    return (finding for _, path in files for finding in _of_codex_free(path).findings)


def _servers(stack: Stack) -> Iterator[Asset]:
    for layer in stack.named("codex", "user"):
        if not layer.document:
            continue
        asset = Asset("mcp", layer.document.path, layer.name)
        table = "mcp_servers" if layer.name == "codex" else "mcpServers"
        skipped = {
            gone.key[1]: gone.reason for gone in layer.withdrawn if len(gone.key) == 2 and gone.key[0] == "mcpServers"
        }
        for name in keys.typed(layer.document.data, (table,), dict):
            server = stack.typed(("mcpServers", name), dict)
            if name in skipped or name not in keys.typed(layer.data, ("mcpServers",), dict):
                state = skipped.get(name, "not imported: codexMcp.enabled is off")
            elif why := checks.server_fault(stack, server):
                state = f"skipped: it {why}"
            else:
                state = "disabled" if server.get("disabled") else f"enabled, {server.get('mode')} mode"
            asset.parts.append(Part(name, state, state.startswith("enabled"), layer.document.locate((table, name))[0]))
        asset.loaded = bool(keys.typed(layer.data, ("mcpServers",), dict))
        asset.active = any(part.on for part in asset.parts)
        if asset.parts:
            yield asset
