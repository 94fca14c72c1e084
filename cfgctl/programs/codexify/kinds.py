"""Codexify's MCP servers, and the files that it never reads."""

import os
from collections.abc import Iterator

from cfgctl.model import PlacedFile, Scope, keys
from cfgctl.programs.codexify import checks, places
from cfgctl.resolve import Resolution
from cfgctl.resolve.assets import Asset, AssetKind, Part, never_read, settings_files


def _unread(stack: Resolution[None]) -> Iterator[Asset]:
    env, chosen = stack.env, places.chosen_file(stack.env)
    near, old = os.path.join(env.cwd, places.NAME), places.old_file(env)
    if near != chosen and env.exists(near):
        why = "Codexify does not look in the folder that it starts in"
        yield never_read("config", near, Scope.USER, why, "Name it with --config or CODEXIFY_CONFIG.")
    if old != chosen and env.exists(old):
        yield _of_codex_free(PlacedFile(Scope.USER, old))


def _of_codex_free(file: PlacedFile) -> Asset:
    hint = "cfgctl migrate --unsafe carries it over; delete it afterwards."
    return never_read("config", file.path, Scope.USER, "it is Codex Free's file", hint)


def _servers(stack: Resolution[None]) -> Iterator[Asset]:
    for layer in stack.named(Scope.CODEX, Scope.USER):
        if not layer.document:
            continue
        asset = Asset("mcp", layer.document.path, layer.name)
        table = "mcp_servers" if layer.name == Scope.CODEX else "mcpServers"
        skipped = {gone.key[1]: gone.reason for gone in layer.withdrawn if gone.key[:-1] == ("mcpServers",)}
        for name in keys.typed(layer.document.data, (table,), dict):
            server = stack.typed(("mcpServers", name), dict)
            is_on = False
            if name in skipped or name not in keys.typed(layer.data, ("mcpServers",), dict):
                state = skipped.get(name, "not imported: codexMcp.enabled is off")
            elif why := checks.server_fault(stack, server):
                state = f"skipped: it {why}"
            else:
                is_on = not server.get("disabled")
                state = f"enabled, {server.get('mode')} mode" if is_on else "disabled"
            asset.parts.append(Part(name, state, is_on, layer.document.locate((table, name))[0]))
        asset.loaded = bool(keys.typed(layer.data, ("mcpServers",), dict))
        asset.active = any(part.on for part in asset.parts)
        if asset.parts:
            yield asset


_OF_CODEX_FREE = {r"\.codex-free/codex\.config\.json": Scope.USER}

KINDS: list[AssetKind[None]] = [
    AssetKind("config", settings_files, None, {r"codexify\.config\.json": Scope.USER}),
    AssetKind("config", _unread, lambda _, files: map(_of_codex_free, files), _OF_CODEX_FREE, is_prose=True),
    AssetKind("mcp", _servers),
]
