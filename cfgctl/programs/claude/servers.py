"""Claude Code's MCP servers, which are not in its settings files. An entry is taken whole, by name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from cfgctl import keys
from cfgctl.core.assets import Asset, Part
from cfgctl.core.env import Env, ancestors
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import Table
from cfgctl.programs.claude import JSON, PROGRAM, places, server_entries
from cfgctl.secrets import exposure

Source = tuple[Asset, Table]  # a file, and its usable servers
_ALL_LOST = "Claude Code loads no server from this file"


def read(env: Env, layer: str, path: str) -> Source:
    asset, document = Asset("mcp", path, layer), env.document(path, JSON)
    if document.problem:
        return asset.rejected(unreadable("error", layer, document, _ALL_LOST)), {}
    if not isinstance(document.data.get("mcpServers"), dict):
        hint = 'Servers go inside {"mcpServers": {…}}.'
        return asset.rejected(
            Finding(
                "error",
                "missing-key",
                Origin(layer, document),
                "the file has no mcpServers object",
                hint,
                cost=_ALL_LOST,
            )
        ), {}
    asset.findings += exposure.findings(env, layer, document, PROGRAM.catalog.spec(section="mcp"))
    return asset, _usable(asset, document.data["mcpServers"], Layer(layer, document))


def _usable(asset: Asset, servers: Table, layer: Layer | None) -> Table:
    usable = {}
    for name, server in servers.items():
        key = ("mcpServers", name)
        origin = layer.origin(key) if layer else Origin(asset.layer, file=asset.file)
        why = server_entries.fault(key, server)
        if why:
            asset.broken, asset.reason = True, why
            asset.findings.append(Finding("error", "bad-server", origin, why, cost="Claude Code skips this server"))
        else:
            usable[name] = server_entries.members(server)
        asset.parts.append(Part(name, "skipped" if why else "enabled", not why, origin.line))
    return usable


def _sources(stack: Stack) -> Iterator[Source]:
    """The highest first."""
    env, state = stack.env, stack.facts["state"]

    def from_state(layer: str, holder: Table) -> Iterator[Source]:
        if servers := keys.typed(holder, ("mcpServers",), dict):
            asset = Asset("mcp", state.path, layer)
            yield asset, _usable(asset, servers, None)

    managed = os.path.join(places.managed_folder(env), "managed-mcp.json")
    given = [("cli", env.absolute(path)) for path in stack.facts["launch"].get("mcp", ())[::-1]]
    yield from (read(env, layer, path) for layer, path in [("managed", managed), *given] if env.exists(path))
    yield from from_state("local", state.project)
    paths = (os.path.join(folder, ".mcp.json") for folder in ancestors(env.cwd))
    yield from (read(env, "project", path) for path in paths if env.exists(path))
    yield from from_state("user", state.top)


def assets(stack: Stack) -> list[Asset]:
    sources = list(_sources(stack))
    is_exclusive = any(asset.layer == "managed" for asset, _ in sources)
    winners: dict[str, Asset] = {}
    for asset, servers in sources:
        if asset.layer not in ("managed", "cli") and (is_exclusive or "only_given_mcp" in stack.facts["launch"]):
            asset.passed_over(
                "managed-mcp.json excludes it" if is_exclusive else "--strict-mcp-config is given"
            ).parts = []
        for part in (part for part in asset.parts if part.on):
            if asset.layer == "project" and part.name in stack.typed(("disabledMcpjsonServers",), list):
                part.state = "disabled by disabledMcpjsonServers"
            elif winners.setdefault(part.name, asset) is not asset:
                part.state = f"hidden by the {winners[part.name].layer} server of this name"
            else:
                part.state = _state(stack, asset.layer, part.name, servers[part.name])
            part.on = part.state.startswith("enabled")
        asset.active = asset.loaded and any(part.on for part in asset.parts)
    return [asset for asset, _ in reversed(sources)]


def _state(stack: Stack, layer: str, name: str, server: Table) -> str:
    project = stack.facts["state"].project
    if any(_is_listed(entry, name, server) for entry in stack.typed(("deniedMcpServers",), list)):
        return "blocked by deniedMcpServers"
    allowed = stack.value(("allowedMcpServers",))
    if isinstance(allowed, list):
        # Where the list names any command or URL, a server of that kind must match by it.
        by = "serverCommand" if "command" in server else "serverUrl"
        if not any(_is_listed(entry, name, server) for entry in [entry for entry in allowed if by in entry] or allowed):
            return "not in allowedMcpServers"
    if name in keys.typed(project, ("disabledMcpServers",), list):
        return "disabled with /mcp"
    approved = stack.typed(("enabledMcpjsonServers",), list) + keys.typed(project, ("enabledMcpjsonServers",), list)
    if layer == "project" and name not in approved and stack.value(("enableAllProjectMcpServers",)) is not True:
        return "enabled; an interactive session asks first"
    return "enabled"


def _is_listed(entry: Table, name: str, server: Table) -> bool:
    if "serverUrl" in entry:
        return "url" in server and fnmatchcase(server["url"], re.sub(r"([\[?])", r"[\1]", entry["serverUrl"]))
    return entry.get("serverName") == name or entry.get("serverCommand") == [
        server.get("command"),
        *server.get("args", ()),
    ]
