"""Output styles, of which the outputStyle setting selects one by its exact name."""

import os
from collections.abc import Sequence

from cfgctl.model import Code, PlacedFile, Scope
from cfgctl.programs.claude.assets import folders, header
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.resolve import warning
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env

_ORDER = (Scope.MANAGED, Scope.PROJECT, Scope.USER)


def assets(stack: ClaudeResolution) -> list[Asset]:
    env, listed = stack.env, []
    for root in sorted(folders.roots(stack, folders.STYLES), key=lambda root: _ORDER.index(root.layer)):
        for asset in (Asset("styles", path, root.layer) for path in env.walk(root.folder) if path.endswith(".md")):
            listed.append(asset.passed_over(root.why_off) if root.why_off else check(env, asset))
    folders.settle_names(listed := folders.distinct(env, listed))
    chosen = str(stack.value(("outputStyle",), "default"))
    is_found = any(asset.loaded and asset.name == chosen for asset in listed)
    for asset in (asset for asset in listed if asset.loaded and asset.name != chosen):
        asset.active, asset.reason = False, asset.reason or "outputStyle does not select it"
        if not is_found and chosen.lower() in (_stem(asset).lower(), str(asset.name).lower()):
            message, hint = "outputStyle selects no style: it must equal a style's name", f"Write {asset.name}."
            asset.findings.append(warning(Code.UNDEFINED_NAME, stack.blame(("outputStyle",)), message, hint))
    return listed


def alone(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    return [check(env, Asset("styles", path, layer)) for layer, path in files]


def check(env: Env, asset: Asset) -> Asset:
    if found := header.read(env, asset):
        asset.findings += found.bad_yaml("the style goes by its file's name")
        asset.name = found.text("name") or _stem(asset)
    return asset


def _stem(asset: Asset) -> str:
    return os.path.basename(asset.file)[:-3]
