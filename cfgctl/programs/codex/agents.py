"""Custom agents: found in agents folders or declared under [agents], and which definition wins."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core import suggest
from cfgctl.core.assets import Asset, Part
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault, Report
from cfgctl.core.stack import Stack
from cfgctl.model import Table
from cfgctl.programs.codex import PROGRAM, TOML, shape_rules

_OWN_KEYS = ("name", "description", "nickname_candidates")
_LOST = "Codex leaves this agent out"


class Role:
    """`asset` is the file that gives its description."""

    def __init__(self, name: str, asset: Asset, origin: Origin, is_described: bool) -> None:
        self.name = name
        self.asset = asset
        self.origin = origin
        self.is_described = is_described


def assets(stack: Stack) -> list[Asset]:
    listed: dict[str, Asset] = {}
    winners: dict[str, Role] = {}
    for layer in stack.named("system", "user", "profile", "project", "managed"):
        in_layer: dict[str, Role] = {}
        for role in _roles(stack.env, layer, listed):
            if in_layer.setdefault(role.name, role) is not role:
                _reject(role.asset, role.origin, f"another agent in this layer is called {role.name}")
            elif role.is_described:
                if lower := winners.get(role.name):
                    lower.asset.reason = f"the {layer.name} layer defines {role.name} too, and wins"
                winners[role.name] = role
            elif role.name not in winners:
                _reject(role.asset, role.origin, f"the agent {role.name} has no description")
    for asset in listed.values():
        asset.loaded = asset.active = False
    for role in winners.values():
        role.asset.loaded = True
        role.asset.active = not os.path.islink(role.asset.file) or bool(role.origin.key[:1] == ("agents",))
        role.asset.parts.append(Part(role.name, "offered", role.asset.active, role.origin.line))
    return [asset for asset in listed.values() if asset.loaded or asset.reason]


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    """A file that the config.toml above it declares needs none of the three usual fields."""
    for layer, path in files:
        folder = path[: path.rindex(f"{os.sep}agents{os.sep}")]
        declared = keys.expand(
            ("agents", "*", "config_file"), env.document(os.path.join(folder, "config.toml"), TOML).data
        )
        asset = Asset("agents", path, layer)
        _read(env, asset, is_declared=any(env.absolute(str(file), folder) == path for _, file in declared))
        yield asset


def _reject(asset: Asset, origin: Origin, message: str, hint: str | None = None) -> None:
    asset.rejected(Finding("error", "bad-agent", origin, message, hint, cost=_LOST))


def _roles(env: Env, layer: Layer, listed: dict[str, Asset]) -> Iterator[Role]:
    if not layer.path:
        return

    def asset_of(path: str) -> Asset:
        return listed.setdefault(path, Asset("agents", path, layer.name))

    declared_files = set()
    for name, table in sorted(keys.typed(layer.data, ("agents",), dict).items()):
        if not isinstance(table, dict):
            continue
        origin, path = layer.origin(("agents", name)), keys.typed(table, ("config_file",), str)
        declared_files.add(path)
        if path and not env.is_file(path):
            _reject(asset_of(layer.path), origin, f"the config_file of {name} does not exist: {path}")
        elif why := _bad_description(table):
            _reject(asset_of(layer.path), origin, f"{name}: {why}")
        elif (data := _read(env, asset_of(path), is_declared=True) if path else {}) is not None:
            giver = asset_of(path if "description" in data else layer.path)
            place = Origin(layer.name, env.document(path, TOML), ("description",)) if "description" in data else origin
            yield Role(
                data.get("name", "").strip() or name, giver, place, "description" in data or "description" in table
            )
    if layer.name in ("system", "user", "project"):
        for path in sorted(_files(env, os.path.join(os.path.dirname(layer.path), "agents"), set())):
            if layer.state == "disabled":
                asset_of(path).passed_over(layer.reason or "")
            elif not path.endswith(".toml"):
                asset_of(path).passed_over(
                    "an agent is a .toml file",
                    "unread-file" if path.endswith(".md") and "readme" not in path.lower() else None,
                )
            elif path not in declared_files and (found := _read(env, asset_of(path), is_declared=False)) is not None:
                origin = Origin(layer.name, env.document(path, TOML), ("name",))
                yield Role(found["name"].strip(), asset_of(path), origin, "description" in found)


def _files(env: Env, folder: str, seen: set[str]) -> Iterator[str]:
    if env.real(folder) not in seen:
        seen.add(env.real(folder))
        for entry in env.entries(folder):
            yield from _files(env, entry.path, seen) if os.path.isdir(entry.path) else [entry.path]


def _bad_description(table: Table) -> str | None:
    if "description" in table and not keys.typed(table, ("description",), str).strip():
        return "description must be text that is not blank"
    names = [
        name.strip() if isinstance(name, str) else "" for name in keys.typed(table, ("nickname_candidates",), list)
    ]
    is_fine = (
        names and len(set(names)) == len(names) and all(re.fullmatch(r"[\w -]+", name, re.ASCII) for name in names)
    )
    if "nickname_candidates" in table and not is_fine:
        return "nickname_candidates must list different names made of ASCII letters, digits, spaces, - and _"
    return None


def _read(env: Env, asset: Asset, is_declared: bool) -> Table | None:
    document = env.document(asset.file, TOML)
    if document.problem:
        asset.rejected(unreadable("error", asset.layer, document, _LOST))
        return None
    data = document.data
    settings = {name: value for name, value in data.items() if name not in _OWN_KEYS}
    report = Report(settings, PROGRAM.catalog.spec())
    faults = [*report.faults, *shape_rules.faults(settings)]
    faults += [Fault("", key, None, "is not a key of an agent file") for key in report.unknown if len(key) == 1]
    for name in ("name", "developer_instructions"):
        if (name in data or not is_declared) and not keys.typed(data, (name,), str).strip():
            faults.append(Fault("", (name,), None, "must be given, as text that is not blank"))
    for fault in faults:
        meant = suggest.for_key(PROGRAM, fault.key) if fault.key[0] in settings else None
        _reject(
            asset,
            Origin(asset.layer, document, fault.key),
            f"{keys.dotted(fault.key)} {fault.text}",
            meant.hint if meant else None,
        )
    if why := _bad_description(data):
        _reject(asset, Origin(asset.layer, document), why)
    elif env.isolated and not is_declared and "description" not in data:
        _reject(asset, Origin(asset.layer, document), "description must be given")
    if asset.broken:
        return None
    if os.path.islink(asset.file):
        asset.reason = "Codex offers an agent whose file is a symbolic link, but cannot start it"
        asset.findings.append(
            Finding("warning", "bad-agent", asset.origin(), asset.reason, "Link the agents folder instead.")
        )
    if "sandbox_mode" in data:
        origin = Origin(asset.layer, document, ("sandbox_mode",))
        asset.findings.append(
            Finding("warning", "ignored-key", origin, "sandbox_mode has no effect: an agent gets its parent's sandbox")
        )
    return data
