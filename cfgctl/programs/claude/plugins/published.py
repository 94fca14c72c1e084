"""Plugins and marketplaces that are checked by path, as in a repository that only publishes them."""

import os
from collections.abc import Iterator, Sequence

from cfgctl.model import PlacedFile, Scope
from cfgctl.programs.claude.plugins import contents, manifests
from cfgctl.programs.claude.plugins.contents import Component
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env, ancestors, links


def members(env: Env, path: str) -> list[str]:
    """The files that a manifest brings in. A server file is left out, as its name is enough to find it."""
    return [each for each in _components(env, os.path.dirname(os.path.dirname(path))) if not each.endswith(".mcp.json")]


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    for layer, path in files:
        if path.endswith((manifests.PLUGIN, manifests.MARKETPLACE)):
            read = manifests.plugin if path.endswith(manifests.PLUGIN) else manifests.marketplace
            yield read(env, layer, os.path.dirname(os.path.dirname(path)))[0]
        elif component := next(filter(None, (_components(env, root).get(path) for root in ancestors(path))), None):
            yield contents.check(env, layer, component, "")


def _components(env: Env, root: str) -> dict[str, Component]:
    """Those of the plugin at a folder, and of each plugin that a marketplace there gives by its path."""

    def find() -> dict[str, Component]:
        if not env.is_folder(os.path.join(root, manifests.FOLDER)):
            return {}
        entries = manifests.marketplace(env, Scope.PROJECT, root)[1].values()
        plugins = [(entry["source"], entry) for entry in entries if isinstance(entry["source"], str)]
        outside = {at: Component("skills", at, []) for at, _ in plugins if links.target_outside(env, at, root)}
        plugins = [each for each in plugins if each[0] not in outside]  # those are reported, and not searched
        plugins += [(root, {})] * env.is_file(os.path.join(root, manifests.PLUGIN))
        found = (contents.find(env, at, manifests.plugin(env, Scope.PROJECT, at)[1], entry) for at, entry in plugins)
        return outside | {each.path: each for components in found for each in components}

    return env.once((_components, root), find)
