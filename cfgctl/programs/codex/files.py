"""Codex's other files. Each kind has a module of its own, imported when that kind is asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from importlib import import_module

from cfgctl import keys
from cfgctl.core.assets import Asset, Part
from cfgctl.core.env import Env, descent
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import Problem
from cfgctl.programs.codex import places

KINDS = ("config", "instructions", "skills", "rules", "hooks", "agents", "mcp")
FLAGS_FILE = "/<session-flags>/config.toml"  # what Codex calls the source of a value given with -c
NO_SESSION = "Codex starts no session"


def assets(stack: Stack, kind: str) -> Iterable[Asset]:
    if kind in ("config", "mcp"):
        return _unread(stack) if kind == "config" else _servers(stack)
    found: Iterable[Asset] = import_module(f"cfgctl.programs.codex.{kind}").assets(stack)
    return found


def check_files(env: Env, kind: str, files: list[tuple[str, str]]) -> Iterator[Finding]:
    found = (
        (_stray(*file) for file in files)
        if kind == "stray"
        else import_module(f"cfgctl.programs.codex.{kind}").alone(env, files)
    )
    return (finding for asset in found for finding in asset.findings)


def is_distrusted(layer: Layer) -> bool:
    """Only this closes a layer's folder: --ignore-user-config leaves out config.toml alone."""
    return layer.name == "project" and layer.state == "disabled"


def rejected(asset: Asset, problem: Problem, code: str, cost: str) -> Asset:
    """The problem's offset is a line. A file past cfgctl's own limits is not called broken: Codex may well read it."""
    origin = asset.origin(problem.offset or 1)
    if problem.code != "over-limit":
        return asset.rejected(Finding("error", code, origin, problem.message, problem.hint, cost=cost))
    asset.findings.append(Finding("error", problem.code, origin, problem.message, problem.hint))
    return asset.passed_over(f"cfgctl cannot tell whether it loads: {problem.message}")


def _stray(layer: str, path: str) -> Asset:
    why = "Codex reads its settings only from .codex/config.toml, in exactly that spelling"
    return Asset("config", path, layer).passed_over(why, "unread-file", "Write the settings there, as TOML.")


def _unread(stack: Stack) -> Iterator[Asset]:
    env, home = stack.env, places.home(stack.env)
    folders = [home] + [
        os.path.join(step, name)
        for step in descent(stack.facts["root"], env.cwd)
        for name in env.names(step)
        if name.lower() == ".codex"
    ]
    for folder in dict.fromkeys(folders):
        for name in env.names(folder):
            path = os.path.join(folder, name)
            place = places.classify(env, path)
            if place and place[0] == "stray":
                yield _stray(place[1], path)
            elif name in ("requirements.toml", "managed_config.toml"):
                why = f"Codex reads {name} only from {places.system(env)}"
                yield Asset("config", path, "user" if folder == home else "project").passed_over(why, "unread-file")
            elif name.endswith(places.PROFILE_ENDING) and all(layer.path != path for layer in stack.layers):
                if folder == home:
                    yield Asset("config", path, "profile").passed_over(
                        f"it needs --profile {name.removesuffix(places.PROFILE_ENDING)}"
                    )
                else:
                    yield Asset("config", path, "project").passed_over(
                        f"profiles are read only from {home}", "unread-file"
                    )


def _servers(stack: Stack) -> Iterator[Asset]:
    for layer in stack.layers:
        if not layer.document or layer.name == "requirements":
            continue
        asset = Asset("mcp", layer.document.path, layer.name)
        for name in keys.typed(layer.document.data, ("mcp_servers",), dict):
            key = ("mcp_servers", name)
            switch = stack.origin((*key, "enabled"))
            if layer.state != "active":
                state = "not read"
            elif switch and stack.value((*key, "enabled")) is False:
                state = "disabled" + ("" if switch.file == layer.path else f" by the {switch.layer} layer")
            else:
                others = [
                    other.name for other, _ in stack.offers(key) if other is not layer and other.name != "default"
                ]
                state = "enabled" + (f", merged with the {' and '.join(others)} layer" if others else "")
            asset.parts.append(Part(name, state, state.startswith("enabled"), layer.origin(key).line))
        if asset.parts:
            asset.active = any(part.on for part in asset.parts)
            yield asset if layer.state == "active" else asset.passed_over(layer.reason or "")
