"""The skills, commands, agents, styles, hooks and servers that one plugin adds."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cfgctl.model import Code, Scope, Severity, Table, keys
from cfgctl.programs.claude import JSON
from cfgctl.programs.claude.assets import agents, header, servers, skills, styles
from cfgctl.programs.claude.plugins import manifests
from cfgctl.programs.claude.plugins.manifests import KIND, PLUGIN_LOST
from cfgctl.programs.claude.settings.guards import GUARD_EVENTS
from cfgctl.resolve import Origin, error, unreadable
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env, inside, links

Role = Literal["commands", "skills", "agents", "outputStyles", "hooks", "mcpServers"]
_FOLDERS: dict[Role, str] = {"commands": "commands", "agents": "agents", "outputStyles": "output-styles"}
_FILES: dict[Role, str] = {"hooks": "hooks/hooks.json", "mcpServers": ".mcp.json"}


class Component(NamedTuple):
    role: Role
    path: str
    folders: list[str]  # those between the kind's folder and the file, which are part of its name


def find(env: Env, root: str, manifest: Table, entry: Table) -> list[Component]:
    """Commands come before skills, since in a plugin a command wins a name. `entry` is the marketplace's."""

    def given(holder: Table, role: Role) -> list[str]:
        named = (env.absolute(path, root) for _, path in manifests.paths(holder, role))
        return [path for path in named if inside(path, root)]

    found: list[Component] = []
    for role, usual in _FOLDERS.items():
        starts = given(manifest, role) if role in manifest else [os.path.join(root, usual)]
        for start in starts + given(entry, role):
            if env.isolated and links.target_outside(env, start, root):
                found.append(Component(role, start, []))  # to be reported, and not searched
                continue
            files = [start] if env.is_file(start) else env.walk(start, follows_links=False)
            named = (path for path in files if path.lower().endswith(".md"))
            found += [Component(role, path, path[len(start) + 1 :].split(os.sep)[:-1]) for path in named]
    default = os.path.join(root, "skills") if env.is_folder(os.path.join(root, "skills")) else None
    picks = "skills" in entry and env.is_file(os.path.join(root, manifests.MARKETPLACE))
    starts = [default] * (not picks) if default else []
    found += [
        each for start in starts + given(manifest, "skills") + given(entry, "skills") for each in _skills(env, start)
    ]
    if not default and env.is_file(own := os.path.join(root, skills.NAME)):
        found.append(Component("skills", own, []))
    for role, usual in _FILES.items():
        files = list(filter(env.is_file, [env.absolute(usual, root), *given(manifest, role)]))
        found += [Component(role, path, []) for path in files if path.endswith(".json")]
    return list({each.path: each for each in found}.values())


def _skills(env: Env, start: str) -> Iterator[Component]:
    own = os.path.join(start, skills.NAME)
    paths = [own] if env.is_file(own) else [os.path.join(each.path, skills.NAME) for each in env.files.entries(start)]
    return (Component("skills", path, []) for path in filter(env.is_file, paths))


def check(env: Env, layer: Scope, component: Component, prefix: str) -> Asset:
    role, path, folders = component
    asset, stem = Asset(KIND, path, layer), os.path.basename(path)[:-3]
    if role == "mcpServers":
        asset = servers.read(env, layer, path, of_plugin=True)[0]
        asset.kind = KIND
    elif role == "hooks":
        _check_hooks(env, asset)
    elif role == "outputStyles":
        asset.name = f"{prefix}:{styles.check(env, asset).name}"
    elif found := header.read(env, asset) if role == "agents" else skills.check(env, asset):
        if role == "agents":
            asset.findings += found.bad_yaml("the agent loses its description and its limit on tools")
            agents.check_tools(found)
        if stem.lower() == "skill" and role != "agents":
            stem, folders = os.path.basename(os.path.dirname(path)), folders[:-1]
        asset.name = ":".join([prefix, *folders, found.text("name") or stem])
    return asset


def _check_hooks(env: Env, asset: Asset) -> None:
    """`stops_session` marks a fault that loses the whole plugin."""
    document = env.document(asset.file, JSON)
    if document.problem:
        asset.rejected(unreadable(Severity.ERROR, asset.layer, document, "Claude Code drops this file's hooks"))
    elif "hooks" not in document.data and any(
        isinstance(held, list) and name[:1].isupper() for name, held in document.data.items()
    ):
        asset.stops_session = any(map(document.data.get, GUARD_EVENTS))
        cost = PLUGIN_LOST if asset.stops_session else "Claude Code drops this file's hooks"
        hint = 'Put the events inside {"hooks": {…}}.'
        asset.rejected(error(Code.BAD_HOOK, asset.origin(), "the file has no hooks object", hint, cost))
    elif isinstance(document.data.get("hooks"), list):
        origin, message = (
            Origin(asset.layer, document, ("hooks",)),
            "hooks must be an object with a list for each event",
        )
        asset.rejected(error(Code.BAD_HOOK, origin, message, cost=PLUGIN_LOST)).stops_session = True
    elif faults := header.broken_guards(document.data):
        origin = Origin(asset.layer, document, faults[0].key)
        asset.rejected(error(Code.BAD_HOOK, origin, faults[0].message, cost=PLUGIN_LOST)).stops_session = True
    elif not keys.typed(document.data, ("hooks",), dict):
        asset.passed_over("it gives no hook")
