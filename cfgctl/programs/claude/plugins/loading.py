"""Which plugins a launch loads, from marketplaces, from --plugin-dir and from the skills folders."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from cfgctl.model import Code, Scope, Severity, Table, keys
from cfgctl.programs.claude import JSON, places
from cfgctl.programs.claude.assets import folders
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.plugins import contents, manifests
from cfgctl.programs.claude.plugins.manifests import KIND
from cfgctl.resolve import Origin, error, unreadable
from cfgctl.resolve.assets import Asset, Part


class _Plugin(NamedTuple):
    name: str
    layer: Scope
    root: str
    entry: Table  # its marketplace's
    why_off: str | None = None


def assets(stack: ClaudeResolution) -> list[Asset]:
    env, listed = stack.env, list[Asset]()
    given = [
        _Plugin(os.path.basename(path), Scope.CLI, path, {}) for path in map(env.absolute, stack.facts.plugin_folders)
    ]
    replaced = {manifests.plugin(env, each.layer, each.root)[1].get("name", each.name) for each in given}
    others = [*_from_marketplaces(stack, listed), *_in_skills_folders(stack)]
    plugins = given + [
        each._replace(why_off="--plugin-dir replaces it") if each.name in replaced else each for each in others
    ]
    enabled = {each.name for each in plugins if not each.why_off}
    return listed + [asset for each in plugins for asset in _load(stack, each, enabled)]


def _load(stack: ClaudeResolution, plugin: _Plugin, enabled: set[str]) -> list[Asset]:
    env, entry = stack.env, plugin.entry
    own, manifest = manifests.plugin(env, plugin.layer, plugin.root)
    own.name, why = keys.typed(manifest, ("name",), str) or plugin.name, plugin.why_off
    needed = (
        each.get("name") if isinstance(each, dict) else each for each in keys.typed(manifest, ("dependencies",), list)
    )
    if missing := next((name for name in map(str, needed) if name.partition("@")[0] not in enabled), None):
        why = why or f"it depends on {missing}, which is not enabled"
    if own.exists and manifests.conflicts(entry):
        why = why or "its marketplace entry has strict false and components, and it has a manifest too"
    if why or own.broken:
        return [own.passed_over(why) if why else own]
    components = contents.find(env, plugin.root, manifest, entry)
    parts = [contents.check(env, plugin.layer, each, own.name) for each in components]
    for roles in (("commands", "skills"), ("agents",), ("outputStyles",)):
        folders.settle_names(part for part, each in zip(parts, components, strict=True) if each.role in roles)
    fault = next((part.reason for part in parts if part.stops_session), None)
    for asset in [own, *parts] if fault else parts if stack.facts.is_safe_mode else ():
        asset.passed_over(f"the plugin does not load: {fault}" if fault else "--safe-mode is given")
    return [own] * own.exists + parts


def _in_skills_folders(stack: ClaudeResolution) -> Iterator[_Plugin]:
    env, is_trusted = stack.env, stack.facts.state.trusted or stack.env.trust_all
    for layer, holder in ((Scope.USER, places.personal_folder(env)), (Scope.PROJECT, os.path.join(env.cwd, ".claude"))):
        for entry in env.files.entries(os.path.join(holder, "skills")) if layer in stack.facts.sources else ():
            if env.is_file(os.path.join(entry.path, manifests.PLUGIN)):
                name = str(manifests.plugin(env, layer, entry.path)[1].get("name", entry.name))
                why = (
                    "enabledPlugins turns it off"
                    if stack.value(("enabledPlugins", f"{name}@skills-dir")) is False
                    else None
                )
                yield _Plugin(
                    name,
                    layer,
                    entry.path,
                    {},
                    why if is_trusted or layer == Scope.USER else "the folder is not trusted yet",
                )


def _from_marketplaces(stack: ClaudeResolution, listed: list[Asset]) -> Iterator[_Plugin]:
    """Adds the records and catalogs that it reads to `listed`."""
    env, enabled = stack.env, stack.typed(("enabledPlugins",), dict)
    wanted = [name for name, on in enabled.items() if on is True]
    for market, record in _marketplaces(stack, listed).items() if wanted else ():
        names = [name for name in wanted if name.endswith(f"@{market}")]
        if not names:
            continue
        catalog, entries = manifests.marketplace(env, Scope.USER, keys.typed(record, ("installLocation",), str))
        listed.append(catalog)
        source = keys.typed(record, ("source",), dict)
        if why := _why_blocked(stack, source):
            catalog.passed_over(why)
            continue
        for name in names:
            entry = entries.get(name.rpartition("@")[0], {})
            is_in_place = source.get("source") == "directory" and isinstance(entry.get("source"), str)
            root = entry["source"] if is_in_place else _installed(stack, name) if entry else ""
            is_there = env.is_folder(root) if root else False
            state = "enabled" if is_there else "not installed" if entry else "not listed here"
            catalog.parts.append(Part(name, state, is_there))
            if is_there:
                yield _Plugin(entry["name"], stack.blame(("enabledPlugins", name)).layer, root, entry)


def _marketplaces(stack: ClaudeResolution, listed: list[Asset]) -> Table:
    env, cost = stack.env, "Claude Code loses every marketplace"
    document = env.document(os.path.join(places.personal_folder(env), "plugins", "known_marketplaces.json"), JSON)
    asset = Asset(KIND, document.path, Scope.USER)
    listed += [asset] * document.exists
    if document.problem:
        asset.rejected(unreadable(Severity.ERROR, Scope.USER, document, cost))
    for name, record in document.data.items():
        if not keys.typed(record, ("lastUpdated",), str):
            origin = Origin(Scope.USER, document, (name,))
            asset.rejected(error(Code.BAD_PLUGIN, origin, f"{keys.quote(name)} needs lastUpdated", cost=cost))
    declared: Table = {}
    for layer, table in stack.offers(("extraKnownMarketplaces",)):
        if layer.name not in (Scope.PROJECT, Scope.LOCAL) or stack.facts.state.trusted or env.trust_all:
            sources = ((key[0], source) for key, source in keys.expand(("*", "source"), table))
            folders_here = ((name, source) for name, source in sources if source.get("source") == "directory")
            declared |= {
                str(name): {"source": each, "installLocation": env.absolute(each["path"])}
                for name, each in folders_here
            }
    return {} if asset.broken else declared | document.data


def _why_blocked(stack: ClaudeResolution, source: Table) -> str | None:
    """Patterns of hosts and paths are taken to allow, and not to block, since cfgctl does not run them."""
    allowed = stack.value(("strictKnownMarketplaces",), None)
    if source in stack.typed(("blockedMarketplaces",), list):
        return "blockedMarketplaces lists it"
    is_listed = allowed is None or any(each == source or each["source"].endswith("Pattern") for each in allowed)
    return None if is_listed else "strictKnownMarketplaces does not list it"


def _installed(stack: ClaudeResolution, name: str) -> str:
    env = stack.env
    records = env.document(os.path.join(places.personal_folder(env), "plugins", "installed_plugins.json"), JSON).data
    for record in keys.typed(records, ("plugins", name), list):
        is_for_a_project = keys.dig(record, ("scope",)) in ("project", "local")
        if not is_for_a_project or keys.dig(record, ("projectPath",)) in (env.cwd, places.project_root(env)):
            return str(keys.typed(record, ("installPath",), str))
    return ""
