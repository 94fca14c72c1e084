"""Each kind of file that Codex looks at, with the two that have no module of their own."""

import os
from collections.abc import Iterator, Sequence

from cfgctl.model import LayerState, PlacedFile, Scope, keys
from cfgctl.programs.codex import places
from cfgctl.programs.codex.assets import agents, hooks, instructions, rules, skills
from cfgctl.programs.codex.facts import CodexFacts, CodexResolution
from cfgctl.resolve.assets import Asset, AssetKind, Part, classify, never_read, settings_files
from cfgctl.system import Env, descent

_SYSTEM = r"(?:etc/codex|OpenAI/Codex)/"


def _strays(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    why = "Codex reads its settings only from .codex/config.toml, in exactly that spelling"
    hint = "Write the settings there, as TOML."
    return [never_read("config", path, layer, why, hint) for layer, path in files]


def _unread(stack: CodexResolution) -> Iterator[Asset]:
    env, home = stack.env, places.personal_folder(stack.env)
    steps = descent(stack.facts.root, env.cwd)
    folders = [home, *(os.path.join(at, name) for at in steps for name in env.names(at) if name.lower() == ".codex")]
    for folder in dict.fromkeys(folders):
        for name in env.names(folder):
            path = os.path.join(folder, name)
            kind, layer = classify(stack.program, env, path) or (None, Scope.USER)
            if kind is _STRAYS:
                yield from _strays(env, [PlacedFile(layer, path)])
            elif name in ("requirements.toml", "managed_config.toml"):
                why = f"Codex reads {name} only from {places.system(env)}"
                yield never_read("config", path, Scope.USER if folder == home else Scope.PROJECT, why)
            elif name.endswith(places.PROFILE_ENDING) and all(each.path != path for each in stack.layers):
                if folder == home:
                    why = f"it needs --profile {name.removesuffix(places.PROFILE_ENDING)}"
                    yield Asset("config", path, Scope.PROFILE).passed_over(why)
                else:
                    yield never_read("config", path, Scope.PROJECT, f"profiles are read only from {home}")


def _servers(stack: CodexResolution) -> Iterator[Asset]:
    for layer in stack.layers:
        if not layer.document or layer.name == Scope.REQUIREMENTS:
            continue
        asset = Asset("mcp", layer.document.path, layer.name)
        for name in keys.typed(layer.document.data, ("mcp_servers",), dict):
            key = ("mcp_servers", name)
            switch = stack.origin((*key, "enabled"))
            is_on = False
            if layer.state != LayerState.ACTIVE:
                state = "not read"
            elif switch and stack.value((*key, "enabled")) is False:
                state = "disabled" + ("" if switch.file == layer.path else f" by the {switch.layer} layer")
            else:
                givers = (other for other, _ in stack.offers(key) if other.name != Scope.DEFAULT)
                others = [other.name.value for other in givers if other is not layer]
                is_on, state = True, "enabled" + (f", merged with the {' and '.join(others)} layer" if others else "")
            asset.parts.append(Part(name, state, is_on, layer.origin(key).line))
        if asset.parts:
            asset.active = any(part.on for part in asset.parts)
            yield asset if layer.state == LayerState.ACTIVE else asset.passed_over(layer.reason or "")


def _in_any_folder(pattern: str) -> dict[str, Scope]:
    return {r"\.codex/" + pattern: Scope.PROJECT, _SYSTEM + pattern: Scope.SYSTEM}


_SETTINGS = _in_any_folder(r"config\.toml") | {
    r"\.codex/[^/]*\.config\.toml": Scope.PROFILE,
    _SYSTEM + r"managed_config\.toml": Scope.MANAGED,
    _SYSTEM + r"requirements\.toml": Scope.REQUIREMENTS,
}
_MISNAMED = _in_any_folder(r"(?i:settings(?:\.local)?\.json|config\.(?:json|ya?ml))") | {
    r"(?i:\.codex/(?:config\.toml|settings\.json))": Scope.PROJECT
}
_INSTRUCTIONS = {r"AGENTS(?:\.override)?\.md": Scope.PROJECT}
_SKILLS = {r"\.(?:agents|codex)/skills/(?:.+/)?(?i:skill\.md)": Scope.PROJECT}
_STRAYS = AssetKind("config", _unread, _strays, _MISNAMED, is_prose=True)

KINDS: list[AssetKind[CodexFacts]] = [
    AssetKind("config", settings_files, None, _SETTINGS, ["config.toml"]),
    _STRAYS,
    AssetKind("instructions", instructions.assets, instructions.alone, _INSTRUCTIONS, is_prose=True),
    AssetKind("skills", skills.assets, skills.alone, _SKILLS, ["skills/x/SKILL.md"], is_prose=True),
    AssetKind("rules", rules.assets, rules.alone, _in_any_folder(r"rules/.*\.rules"), ["x.rules"], is_prose=True),
    AssetKind("hooks", hooks.assets, hooks.alone, _in_any_folder(r"hooks\.json")),
    AssetKind("agents", agents.assets, agents.alone, _in_any_folder(r"agents/.*\.toml"), ["x.toml"]),
    AssetKind("mcp", _servers),
]
