"""The faults of plugin.json and marketplace.json that lose a plugin, or all of them."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from types import UnionType

from cfgctl.formats import Document
from cfgctl.model import Code, Key, Scope, Severity, Table, keys
from cfgctl.model.wording import listing
from cfgctl.programs.claude import JSON
from cfgctl.programs.claude.assets import server_entries
from cfgctl.programs.claude.settings.guards import GUARD_EVENTS
from cfgctl.resolve import Finding, Origin, error, unreadable, warning
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env

KIND, FOLDER = "plugins", ".claude-plugin"
PLUGIN, MARKETPLACE = os.path.join(FOLDER, "plugin.json"), os.path.join(FOLDER, "marketplace.json")
COMPONENTS = ("commands", "agents", "skills", "outputStyles", "hooks", "mcpServers")
PLUGIN_LOST, _ALL_LOST = "Claude Code does not load the plugin", "Claude Code loads no plugin of this marketplace"
_TYPES: dict[str, tuple[type | UnionType, str]] = {
    "defaultEnabled": (bool, "true or false"),
    "dependencies": (list, "a list of plugins"),
    "hooks": (str | list | dict, "a path, or an object of events"),
}
_NEEDED = {"userConfig": ("type", "title", "description"), "lspServers": ("command", "extensionToLanguage")}

Complaints = Iterator[tuple[Key, str]]


def paths(holder: Table, name: str) -> list[tuple[Key, str]]:
    """The paths that a manifest gives for one kind of component."""
    given = holder.get(name)
    listed = keys.expand((name, "*"), holder) if isinstance(given, list) else [((name,), given)]
    return [(key, path) for key, path in listed if isinstance(path, str)]


def plugin(env: Env, layer: Scope, root: str) -> tuple[Asset, Table]:
    """The manifest is optional."""
    document = env.document(os.path.join(root, PLUGIN), JSON)
    asset = Asset(KIND, document.path, layer, exists=document.exists)
    if document.exists and (found := _findings(layer, document, _plugin_faults(document.data), PLUGIN_LOST)):
        asset.rejected(*found)
    for key, path in (each for name in COMPONENTS if not asset.broken for each in paths(document.data, name)):
        is_there = env.is_folder if key[0] == "skills" else env.exists
        if path.startswith("./") and not is_there(env.absolute(path, root)):
            message = (
                f"{keys.dotted(key)} names no {'folder' if key[0] == 'skills' else 'file or folder'} of the plugin"
            )
            asset.findings.append(warning(Code.MISSING_FILE, Origin(layer, document, key), message))
    return asset, document.data


def marketplace(env: Env, layer: Scope, root: str) -> tuple[Asset, dict[str, Table]]:
    """With its usable entries, by name. A source that is a path is made absolute."""
    document = env.document(os.path.join(root, MARKETPLACE), JSON)
    asset, entries = Asset(KIND, document.path, layer, exists=document.exists), dict[str, Table]()
    if not document.exists:
        return asset.passed_over("there is no such file"), {}
    if found := _findings(layer, document, _marketplace_faults(document.data), _ALL_LOST):
        return asset.rejected(*found), {}
    base = keys.typed(document.data, ("metadata", "pluginRoot"), str)
    for key, entry in keys.expand(("plugins", "*"), document.data):
        if found := _findings(layer, document, _entry_faults(key, entry, bool(base)), PLUGIN_LOST):
            asset.findings += found
            asset.broken, asset.reason = True, found[0].message
        elif isinstance(source := entry["source"], str):
            source = env.absolute(source if source.startswith(".") else os.path.join(base, source), root)
            entries.setdefault(entry["name"], entry | {"source": source})
            if conflicts(entry) and env.exists(os.path.join(source, PLUGIN)):
                message = "this entry has strict false and lists components, but its plugin has a manifest too"
                asset.findings.append(error(Code.BAD_PLUGIN, Origin(layer, document, key), message, cost=PLUGIN_LOST))
        else:
            entries.setdefault(entry["name"], entry)
    return asset, entries


def _findings(layer: Scope, document: Document, faults: Complaints, cost: str) -> list[Finding]:
    if document.problem:
        return [unreadable(Severity.ERROR, layer, document, cost)]
    return [
        error(Code.BAD_PLUGIN, Origin(layer, document, key), f"{keys.dotted(key)} {text}", cost=cost)
        for key, text in faults
    ]


def _name_faults(holder: Table, at: Key = ()) -> Complaints:
    if not (name := keys.typed(holder, ("name",), str)) or " " in name or re.match("@.*/", name):
        yield (*at, "name"), "must be given, without spaces, and not as @scope/name"
    if not isinstance(holder.get("version", ""), str):
        yield (*at, "version"), "must be a string"


def _plugin_faults(data: Table, at: Key = ()) -> Complaints:
    """A marketplace's entry takes a manifest's members too."""
    yield from _name_faults(data, at)
    for name, (kind, expected) in _TYPES.items():
        if name in data and not isinstance(data[name], kind):
            yield (*at, name), f"must be {expected}"
    for key, path in (each for name in COMPONENTS for each in paths(data, name)):
        is_bundle = key[0] == "mcpServers" and path.endswith((".mcpb", ".dxt"))
        if not path.startswith("./") and (key[0], path) != ("skills", ".") and not is_bundle:
            yield (*at, *key), "must be a path that starts with ./"
        elif key[0] == "agents" and not path.endswith(".md"):
            yield (*at, *key), "must name .md files, not a folder; leave it out to have the agents folder read"
    for name in ("commands", "agents", "skills"):
        if not all(isinstance(path, str) for path in keys.typed(data, (name,), list)):
            yield (*at, name), "must list paths"
    for name, server in keys.typed(data, ("mcpServers",), dict).items():
        # A plugin's servers get a prefix, so no name is reserved.
        yield from (
            ((*at, "mcpServers", name, *key[1:]), text) for key, text in islice(server_entries.faults(("",), server), 1)
        )
    for name, needed in _NEEDED.items():
        for member, held in keys.typed(data, (name,), dict).items():
            if missing := [each for each in needed if each not in keys.typed(held, (), dict)]:
                yield (*at, name, member), f"needs {listing(missing, 'and')}"
    if any(keys.typed(data, ("hooks", "hooks", event), list) for event in GUARD_EVENTS):
        yield (*at, "hooks", "hooks"), "must go: here the events stand directly in hooks"


def _marketplace_faults(data: Table) -> Complaints:
    yield from _name_faults(data)
    if not isinstance(data.get("owner"), dict):
        yield ("owner",), "must be an object with a name"


def _entry_faults(key: Key, entry: object, has_base: bool) -> Complaints:
    if not isinstance(entry, dict):
        yield key, "must be an object"
        return
    yield from _plugin_faults(entry, key)
    source = entry.get("source")
    if not isinstance(source, str | dict):
        yield key, "needs a source"
    elif isinstance(source, str) and (".." in source.split("/") or not (has_base or f"{source}/".startswith("./"))):
        yield (*key, "source"), "must be a path that starts with ./ and has no .. in it"
    if "author" in entry and not keys.typed(entry, ("author", "name"), str):
        yield (*key, "author"), "must be an object with a name"
    for name, kind in (("repository", str), ("description", str), ("keywords", list)):
        if not isinstance(entry.get(name, kind()), kind):
            yield (*key, name), f"must be a {'string' if kind is str else 'list'}"
    if ":" not in str(entry.get("homepage", ":")):
        yield (*key, "homepage"), "must be a URL"


def conflicts(entry: Table) -> bool:
    """Whether a marketplace's entry claims to be the whole definition, which a plugin.json then contradicts."""
    return entry.get("strict") is False and not entry.keys().isdisjoint(set(COMPONENTS) - {"mcpServers"})
