"""Claude Code's other files: those that it never reads, and its hooks and MCP servers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from cfgctl import keys
from cfgctl.core import git
from cfgctl.core.assets import Asset, Part
from cfgctl.core.env import Env, descent
from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.programs.claude import places, servers

KINDS = ("config", "hooks", "mcp")


def assets(stack: Stack, kind: str) -> Iterable[Asset]:
    return {"config": _unread, "hooks": _hooks, "mcp": servers.assets}[kind](stack)


def check_files(env: Env, kind: str, files: list[tuple[str, str]]) -> Iterator[Finding]:
    for layer, path in files:
        yield from (_stray(layer, path) if kind == "stray" else servers.read(env, layer, path)[0]).findings


def _stray(layer: str, path: str) -> Asset:
    if "mcp" in os.path.basename(path).lower():
        why, hint = (
            "Claude Code does not look for servers in this folder",
            "Move it to .mcp.json in the project's own folder.",
        )
    elif os.path.basename(path) == places.MANAGED:
        why, hint = "managed settings are read only from the system's folder", None
    else:
        why, hint = (
            "Claude Code reads .claude/settings.json and .claude/settings.local.json, in exactly that spelling",
            None,
        )
    return Asset("config", path, layer).passed_over(why, "unread-file", hint)


def _unread(stack: Stack) -> Iterator[Asset]:
    env = stack.env
    read = {env.real(layer.path) for layer in stack.layers if layer.path}
    personal = places.config_folder(env)
    folders = [os.path.join(step, ".claude") for step in descent(git.root(env, env.cwd) or env.cwd, env.cwd)]
    for folder in dict.fromkeys([personal, *folders]):
        for name in env.names(folder):
            path = os.path.join(folder, name)
            place = places.classify(env, path)
            if env.real(path) in read or not (place or name == places.LOCAL):
                continue
            if place and place[0] == "stray":
                yield _stray(place[1], path)
            elif folder == personal and name == places.LOCAL:
                why = "there is no local file for a user; this one applies only when started in the home directory"
                yield Asset("config", path, "local").passed_over(
                    why, "unread-file", "Move its settings to settings.json beside it."
                )
            elif place and place[0] == "config":
                why = f"Claude Code reads this {name} only when started in its directory, not in one below it"
                hint = f"Start it in {os.path.dirname(folder)}, or pass the file with --settings."
                yield Asset("config", path, place[1]).passed_over(why, "unread-file", hint)


def _hooks(stack: Stack) -> Iterator[Asset]:
    for layer in stack.layers:
        if not layer.document or layer.name == "env":
            continue
        asset = Asset("hooks", layer.document.path, layer.name)
        lost = {gone.key: gone.reason for gone in layer.withdrawn}
        for key, handler in keys.expand(("hooks", "*", "*", "hooks", "*"), layer.document.data):
            why = next((lost[key[:length]] for length in range(len(key) + 1) if key[:length] in lost), None)
            why = why or ("hooks are off for this launch" if "no_hooks" in stack.facts["launch"] else None)
            matcher = keys.typed(layer.document.data, (*key[:3], "matcher"), str)
            does = next(
                filter(None, (keys.typed(handler, (name,), str) for name in ("command", "url", "tool", "prompt"))), "?"
            )
            name = f"{key[1]}{f'({matcher})' if matcher else ''}: {does}"
            asset.parts.append(Part(name, "does not run" if why else "runs", not why, layer.origin(key).line))
            asset.reason = asset.reason or why
        asset.broken = any(
            found.origin.file == asset.file and found.origin.key[:1] == ("hooks",) for found in stack.findings
        )
        asset.loaded = asset.active = any(part.on for part in asset.parts)
        if asset.parts:
            asset.broken |= layer.state == "broken"
            yield asset
