"""Claude Code's MCP servers, which are not in its settings files. An entry is taken whole, by name."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from cfgctl.checks import exposure
from cfgctl.model import Code, Key, PlacedFile, Scope, Severity, Table, keys
from cfgctl.programs.claude import JSON, PROGRAM, places
from cfgctl.programs.claude.assets import server_entries
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.resolve import Finding, Layer, Origin, error, unreadable
from cfgctl.resolve.assets import Asset, Part
from cfgctl.system import Env, ancestors

Source = tuple[Asset, Table]  # a file, and its usable servers
_ALL_LOST = "Claude Code loads no server from this file"


def read(env: Env, layer: Scope, path: str, of_plugin: bool = False) -> Source:
    """A plugin's file needs no mcpServers object around its servers."""
    asset, document = Asset("mcp", path, layer), env.document(path, JSON)
    if document.problem:
        return asset.rejected(unreadable(Severity.ERROR, layer, document, _ALL_LOST)), {}
    if of_plugin and "mcpServers" not in document.data:
        asset.findings += exposure.findings(env, layer, document, PROGRAM.catalog.spec("mcpServers", "mcp"))
        return asset, _usable(asset, document.data, Layer(layer, document), at=())
    if not isinstance(document.data.get("mcpServers"), dict):
        hint = 'Servers go inside {"mcpServers": {…}}.'
        message = "the file has no mcpServers object"
        return asset.rejected(error(Code.MISSING_KEY, Origin(layer, document), message, hint, _ALL_LOST)), {}
    asset.findings += exposure.findings(env, layer, document, PROGRAM.catalog.spec(section="mcp"))
    return asset, _usable(asset, document.data["mcpServers"], Layer(layer, document))


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    """A plugin needs no manifest, so only a file beside .git or .claude is sure to be a project's."""
    for layer, path in files:
        beside = set(env.names(os.path.dirname(path)))
        is_sure = ".claude-plugin" not in beside and (layer != Scope.PROJECT or beside & {".git", ".claude"})
        data = env.document(path, JSON).data
        is_bare = bool(data) and all(keys.typed(held, (), dict).keys() & {"command", "url"} for held in data.values())
        asset = read(env, layer, path, of_plugin=not is_sure and (is_bare or ".claude-plugin" in beside))[0]
        if is_bare and not is_sure and "mcpServers" not in data and ".claude-plugin" not in beside:
            message = "the file has no mcpServers object, so its servers load only if this folder is a plugin"
            asset.findings.append(Finding(Severity.NOTE, Code.MISSING_KEY, asset.origin(), message))
        yield asset


def _usable(asset: Asset, servers: Table, layer: Layer | None, at: Key = ("mcpServers",)) -> Table:
    usable = {}
    for name, server in servers.items():
        key = (*at, name)
        origin = layer.origin(key) if layer else Origin(asset.layer, path=asset.file)
        why = server_entries.fault(key, server)
        if why:
            asset.broken, asset.reason = True, why
            asset.findings.append(error(Code.BAD_SERVER, origin, why, cost="Claude Code skips this server"))
        else:
            usable[name] = server_entries.members(server)
        asset.parts.append(Part(name, "skipped" if why else "enabled", not why, origin.line))
    return usable


def _sources(stack: ClaudeResolution) -> Iterator[Source]:
    """The files that define servers, the one that outranks the others first."""
    env, state = stack.env, stack.facts.state

    def from_state(layer: Scope, holder: Table) -> Iterator[Source]:
        if servers := keys.typed(holder, ("mcpServers",), dict):
            asset = Asset("mcp", state.path, layer)
            yield asset, _usable(asset, servers, None)

    managed = os.path.join(places.managed_folder(env), "managed-mcp.json")
    given = [(Scope.CLI, env.absolute(path)) for path in stack.facts.given_servers[::-1]]
    yield from (read(env, layer, path) for layer, path in [(Scope.MANAGED, managed), *given] if env.exists(path))
    yield from from_state(Scope.LOCAL, state.project)
    paths = (os.path.join(folder, ".mcp.json") for folder in ancestors(env.cwd))
    yield from (read(env, Scope.PROJECT, path) for path in paths if env.exists(path))
    yield from from_state(Scope.USER, state.top)


def assets(stack: ClaudeResolution) -> list[Asset]:
    sources = list(_sources(stack))
    is_exclusive = any(asset.layer == Scope.MANAGED for asset, _ in sources)
    winners: dict[str, Asset] = {}
    for asset, servers in sources:
        if asset.layer not in (Scope.MANAGED, Scope.CLI) and (is_exclusive or stack.facts.only_given_servers):
            why = "managed-mcp.json excludes it" if is_exclusive else "--strict-mcp-config is given"
            asset.passed_over(why).parts = []
        for position, part in enumerate(asset.parts):
            why_off: str | None = part.state
            if part.on and asset.layer == Scope.PROJECT and part.name in stack.typed(("disabledMcpjsonServers",), list):
                why_off = "disabled by disabledMcpjsonServers"
            elif part.on and winners.setdefault(part.name, asset) is not asset:
                why_off = f"hidden by the {winners[part.name].layer} server of this name"
            elif part.on:
                why_off = _why_off(stack, part.name, servers[part.name])
            needs_approval = asset.layer == Scope.PROJECT and not _is_approved(stack, part.name)
            asks = "; an interactive session asks first" * needs_approval
            asset.parts[position] = part._replace(state=why_off or f"enabled{asks}", on=not why_off)
        asset.active = asset.loaded and any(part.on for part in asset.parts)
    return [asset for asset, _ in reversed(sources)]


def _why_off(stack: ClaudeResolution, name: str, server: Table) -> str | None:
    project = stack.facts.state.project
    if any(_is_listed(entry, name, server) for entry in stack.typed(("deniedMcpServers",), list)):
        return "blocked by deniedMcpServers"
    allowed = stack.value(("allowedMcpServers",))
    if isinstance(allowed, list):
        # Where the list names any command or URL, a server of that kind must match by it.
        by = "serverCommand" if "command" in server else "serverUrl"
        if not any(_is_listed(entry, name, server) for entry in [entry for entry in allowed if by in entry] or allowed):
            return "not in allowedMcpServers"
    return "disabled with /mcp" if name in keys.typed(project, ("disabledMcpServers",), list) else None


def _is_approved(stack: ClaudeResolution, name: str) -> bool:
    key = ("enabledMcpjsonServers",)
    approved = stack.typed(key, list) + keys.typed(stack.facts.state.project, key, list)
    return name in approved or stack.value(("enableAllProjectMcpServers",)) is True


def _is_listed(entry: Table, name: str, server: Table) -> bool:
    if "serverUrl" in entry:
        return "url" in server and fnmatchcase(server["url"], re.sub(r"([\[?])", r"[\1]", entry["serverUrl"]))
    command = [server.get("command"), *server.get("args", ())]
    return entry.get("serverName") == name or entry.get("serverCommand") == command
