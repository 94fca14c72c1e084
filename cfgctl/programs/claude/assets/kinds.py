"""Each kind of file that Claude Code looks at. Two are also listed here: hooks, and misplaced settings."""

import os
from collections.abc import Iterator

from cfgctl.model import LayerState, Scope, keys
from cfgctl.programs.claude import places
from cfgctl.programs.claude.assets import agents, instructions, servers, skills, styles
from cfgctl.programs.claude.facts import ClaudeFacts, ClaudeResolution
from cfgctl.programs.claude.plugins import loading, published
from cfgctl.resolve.assets import Asset, AssetKind, Part, classify, never_read, settings_files
from cfgctl.system import descent, git

_IGNORE_FILE = ".claudeignore"


def _stray(layer: Scope, path: str) -> Asset:
    hint = None
    if path.endswith(_IGNORE_FILE):
        why, hint = "Claude Code has no ignore file", "To hide files, add deny rules such as Read(private/**)."
    elif "mcp" in os.path.basename(path).lower():
        why = "Claude Code does not look for servers in this folder"
        hint = "Move it to .mcp.json in the project's own folder."
    elif os.path.basename(path) == places.MANAGED:
        why = "managed settings are read only from the system's folder"
    else:
        why = "Claude Code reads .claude/settings.json and .claude/settings.local.json, in exactly that spelling"
    return never_read("config", path, layer, why, hint)


def unread(stack: ClaudeResolution) -> Iterator[Asset]:
    env = stack.env
    read = {env.real(layer.path) for layer in stack.layers if layer.path}
    personal = places.personal_folder(env)
    folders = [os.path.join(step, ".claude") for step in descent(git.root(env, env.cwd) or env.cwd, env.cwd)]
    for folder in dict.fromkeys([personal, *folders]):
        for name in env.names(folder):
            path = os.path.join(folder, name)
            kind, layer = classify(stack.program, env, path) or (None, Scope.LOCAL)
            if env.real(path) in read or not (kind or name == places.LOCAL):
                continue
            if kind is STRAYS:
                yield _stray(layer, path)
            elif folder == personal and name == places.LOCAL:
                why = "there is no local file for a user; this one applies only when started in the home directory"
                yield never_read("config", path, Scope.LOCAL, why, "Move its settings to settings.json beside it.")
            elif kind and kind.name == "config":
                why = f"Claude Code reads this {name} only when started in its directory, not in one below it"
                hint = f"Start it in {os.path.dirname(folder)}, or pass the file with --settings."
                yield never_read("config", path, layer, why, hint)


def _strays(stack: ClaudeResolution) -> Iterator[Asset]:
    yield from unread(stack)
    if stack.env.is_file(path := os.path.join(stack.env.cwd, _IGNORE_FILE)):
        yield _stray(Scope.PROJECT, path)


def _hooks(stack: ClaudeResolution) -> Iterator[Asset]:
    for layer in stack.layers:
        if not layer.document or layer.name == Scope.ENV:
            continue
        asset = Asset("hooks", layer.document.path, layer.name)
        lost = {gone.key: gone.reason for gone in layer.withdrawn}
        for key, handler in keys.expand(("hooks", "*", "*", "hooks", "*"), layer.document.data):
            why = next((lost[key[:length]] for length in range(len(key) + 1) if key[:length] in lost), None)
            why = why or ("hooks are off for this launch" if stack.facts.hooks_are_off else None)
            matcher = keys.typed(layer.document.data, (*key[:3], "matcher"), str)
            actions = (keys.typed(handler, (name,), str) for name in ("command", "url", "tool", "prompt"))
            does = next(filter(None, actions), "?")
            name = f"{key[1]}{f'({matcher})' if matcher else ''}: {does}"
            asset.parts.append(Part(name, "does not run" if why else "runs", not why, layer.origin(key).line))
            asset.reason = asset.reason or why
        faults = (each.origin for each in stack.findings if each.origin.file == asset.file)
        asset.broken = any(origin.key[:1] == ("hooks",) for origin in faults)
        asset.loaded = asset.active = any(part.on for part in asset.parts)
        if asset.parts:
            asset.broken |= layer.state == LayerState.BROKEN
            yield asset


def _markdown(folder: str) -> dict[str, Scope]:
    return {rf"\.claude/{folder}/.*\.md": Scope.PROJECT}


_INSTRUCTIONS = {r"CLAUDE\.md|\.claude/rules/.*\.mdc?": Scope.PROJECT, r"CLAUDE\.local\.md": Scope.LOCAL}
_SKILLS = {r"\.claude/skills/(?:.+/(?i:skill\.md)|[^/]+\.md)": Scope.PROJECT}
_MANIFESTS = {r"\.claude-plugin/(?:plugin|marketplace)\.json": Scope.PROJECT}
_SETTINGS = {
    r"\.claude/settings\.json": Scope.PROJECT,
    r"\.claude/settings\.local\.json": Scope.LOCAL,
    r"managed-settings(?:\.d/[^./][^/]*)?\.json": Scope.MANAGED,
}
_MISPLACED = {
    r"(?i:\.claude/(?:settings|settings\.local|mcp)\.json)|\.claude/\.mcp\.json|\.claudeignore": Scope.PROJECT,
    r"\.claude/managed-(?:mcp|settings)\.json": Scope.MANAGED,
}
_SERVERS = {r"\.mcp\.json": Scope.PROJECT, r"managed-mcp\.json": Scope.MANAGED}
STRAYS = AssetKind("config", _strays, lambda _, files: [_stray(*file) for file in files], _MISPLACED, is_prose=True)

KINDS: list[AssetKind[ClaudeFacts]] = [
    AssetKind("config", settings_files, None, _SETTINGS, ["settings.json", "x.json"]),
    STRAYS,
    AssetKind("instructions", instructions.assets, instructions.alone, _INSTRUCTIONS, ["x.md"], is_prose=True),
    AssetKind("skills", skills.skills, skills.skills_alone, _SKILLS, ["skills/x/SKILL.md"], is_prose=True),
    AssetKind("commands", skills.commands, skills.commands_alone, _markdown("commands"), is_prose=True),
    AssetKind("agents", agents.assets, agents.alone, _markdown("agents"), is_prose=True),
    AssetKind("styles", styles.assets, styles.alone, _markdown("output-styles"), is_prose=True),
    AssetKind("hooks", _hooks),
    AssetKind("mcp", servers.assets, servers.alone, _SERVERS),
    AssetKind(
        "plugins",
        loading.assets,
        published.alone,
        _MANIFESTS,
        ["plugin.json"],
        is_prose=True,
        members=published.members,
    ),
]
