"""Custom agents: found in agents folders or declared under [agents], and which definition wins."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfgctl.catalog import Fault, ShapeCheck, suggest
from cfgctl.checks import exposure
from cfgctl.model import Code, PlacedFile, Scope, Severity, Table, keys
from cfgctl.programs.codex import PROGRAM, TOML, places
from cfgctl.programs.codex.assets.common import FLAGS_FILE, is_distrusted
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.programs.codex.settings import shape_rules
from cfgctl.resolve import Layer, Origin, error, unreadable, warning
from cfgctl.resolve.assets import Asset, Part
from cfgctl.system import Env

_OWN_KEYS = ("name", "description", "nickname_candidates")
_LOST = "Codex leaves this agent out"


class Role(NamedTuple):
    name: str
    origin: Origin  # where it is defined, and so where a fault of the whole role is told
    description: Origin | None
    settings: Asset | None


def assets(stack: CodexResolution) -> list[Asset]:
    files = _Files(stack.env)
    winners: dict[str, Role] = {}
    for layer in stack.named(*places.MERGED_LAYERS):
        names = set()
        for role in files.roles(layer):
            lower = winners.get(role.name)
            if role.name in names:
                files.reject(role.origin, f"another agent in this layer is called {role.name}")
            elif lower:
                for loser in filter(None, (files.at(lower.origin), lower.settings)):
                    loser.reason = loser.reason or f"the {layer.name} layer defines {role.name} too, and wins"
                description, settings = role.description or lower.description, role.settings or lower.settings
                winners[role.name] = Role(role.name, role.origin, description, settings)
            elif role.description:
                winners[role.name] = role
            else:
                files.reject(role.origin, f"the agent {role.name} has no description")
            names.add(role.name)
    switch = _switched_off_by(stack)
    for role in winners.values():
        assert role.description
        is_usable = not switch and not (role.settings and stack.env.is_link(role.settings.file))
        describer = files.at(role.description)
        _take(describer, Part(role.name, switch or "offered", is_usable, role.description.line))
        if role.settings and role.settings is not describer:
            _take(role.settings, Part(role.name, "takes its settings from here", is_usable))
    return [asset for asset in files.listed.values() if asset.loaded or asset.reason]


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    """A file that the config.toml above it declares needs none of the three usual fields."""
    named: set[tuple[str, str]] = set()
    declared: dict[str, set[str]] = {}
    for layer, path in sorted(files, key=lambda file: file[1].split(os.sep)):
        folder = path.rpartition(f"{os.sep}agents{os.sep}")[0]
        if folder not in declared:
            config = env.document(os.path.join(folder, "config.toml"), TOML).data
            given = keys.expand(("agents", "*", "config_file"), config)
            declared[folder] = {env.absolute(str(file), folder) for _, file in given}
        asset = Asset("agents", path, layer)
        data = _read(env, asset, is_declared=path in declared[folder])
        if data is not None and path not in declared[folder]:
            name, origin = data["name"].strip(), Origin(layer, env.document(path, TOML), ("name",))
            if (folder, name) in named:
                _reject(asset, origin, f"another agent in this layer is called {name}")
            elif "description" not in data:
                _reject(asset, origin, f"the agent {name} has no description")
            named.add((folder, name))
        yield asset


def _take(asset: Asset, part: Part) -> None:
    asset.loaded = True
    asset.active |= part.on
    asset.parts.append(part)
    if not asset.findings:
        asset.reason = None


def _switched_off_by(stack: CodexResolution) -> str | None:
    if True in (stack.value(("features", "multi_agent_v2")), stack.value(("features", "multi_agent_v2", "enabled"))):
        return None
    if stack.value(("agents", "enabled")) is False:
        return "off by agents.enabled"
    if stack.value(("features", "multi_agent")) is False:
        return "off by features.multi_agent"
    depth = stack.value(("agents", "max_depth"))
    return "off by agents.max_depth" if type(depth) is int and depth <= 0 else None


def _reject(asset: Asset, origin: Origin, message: str, hint: str | None = None) -> None:
    asset.rejected(error(Code.BAD_AGENT, origin, message, hint, _LOST))


class _Files:
    """The files met so far. None is loaded until a role that wins takes something from it."""

    def __init__(self, env: Env) -> None:
        self.env = env
        self.listed: dict[str, Asset] = {}

    def at(self, origin: Origin) -> Asset:
        return self._asset(origin.file or FLAGS_FILE, origin.layer)

    def reject(self, origin: Origin, message: str) -> None:
        _reject(self.at(origin), origin, message)

    def roles(self, layer: Layer) -> Iterator[Role]:
        declared = list(self._declared(layer))
        yield from declared
        # A profile lies in the user's folder, so the files there come again, and beat what config.toml declares.
        if layer.name not in (Scope.CLI, Scope.MANAGED):
            yield from self._found(layer, {role.settings.file for role in declared if role.settings})

    def _asset(self, path: str, layer: Scope) -> Asset:
        if path not in self.listed:
            self.listed[path] = asset = Asset("agents", path, layer)
            asset.loaded = asset.active = False
        return self.listed[path]

    def _declared(self, layer: Layer) -> Iterator[Role]:
        for name, table in sorted(keys.typed(layer.data, ("agents",), dict).items()):
            if not isinstance(table, dict):
                continue
            origin, path = layer.origin(("agents", name)), keys.typed(table, ("config_file",), str)
            description = origin if "description" in table else None
            if path and not self.env.is_file(path):
                self.reject(origin, f"the config_file of {name} is not an existing file: {path}")
            elif faults := list(_own_faults(table)):
                self.reject(origin, f"{keys.dotted(('agents', name, *faults[0].key))} {faults[0].text}")
            elif not path:
                yield Role(name, origin, description, None)
            elif (data := _read(self.env, asset := self._asset(path, layer.name), is_declared=True)) is not None:
                if "description" in data:
                    description = Origin(layer.name, self.env.document(path, TOML), ("description",))
                yield Role(data.get("name", "").strip() or name, origin, description, asset)

    def _found(self, layer: Layer, declared: set[str]) -> Iterator[Role]:
        for path in self.env.walk(os.path.join(os.path.dirname(layer.path or ""), "agents")):
            asset = self._asset(path, layer.name)
            if is_distrusted(layer):
                asset.passed_over(layer.reason or "")
            elif os.path.splitext(path)[1] != ".toml":
                is_meant = path.lower().endswith((".md", ".toml")) and "readme" not in os.path.basename(path).lower()
                asset.passed_over("an agent is a NAME.toml file", Code.UNREAD_FILE if is_meant else None)
            elif not self.env.is_file(path):
                asset.passed_over("it is a link to nothing", Code.UNREAD_FILE)
            elif path not in declared and (data := _read(self.env, asset, is_declared=False)) is not None:
                origin = Origin(asset.layer, self.env.document(path, TOML), ("name",))
                yield Role(data["name"].strip(), origin, origin if "description" in data else None, asset)


def _own_faults(table: Table, *texts: str) -> Iterator[Fault]:
    for name in ("description", *texts):
        if name in table and not keys.typed(table, (name,), str).strip():
            yield Fault(Code.BAD_VALUE, (name,), "must be text that is not blank")
    if "nickname_candidates" in table:
        given = keys.typed(table, ("nickname_candidates",), list)
        names = {name.strip() for name in given if isinstance(name, str)}
        if not names or len(names) < len(given) or not all(re.fullmatch("[A-Za-z0-9 _-]+", name) for name in names):
            text = "must list different names made of ASCII letters, digits, spaces, - and _"
            yield Fault(Code.BAD_VALUE, ("nickname_candidates",), text)


def _setting_faults(settings: Table) -> Iterator[Fault]:
    report = ShapeCheck(settings, PROGRAM.catalog.spec())
    for fault in (*report.faults, *shape_rules.faults(settings)):
        # These fit Codex's types; it refuses them only in the configuration that it starts with.
        is_removed = fault.code == Code.REMOVED_KEY and len(fault.key) == 1
        if not is_removed and (fault.key, keys.dig(settings, fault.key)) != (("approval_policy",), "untrusted"):
            yield fault
    for key in report.unknown:
        if len(key) == 1:
            yield Fault(Code.UNKNOWN_KEY, key, "is not a key of an agent file")
    old, new = "max_threads", "max_concurrent_threads_per_session"
    if {old, new} <= keys.typed(settings, ("agents",), dict).keys():
        yield Fault(Code.CONFLICT, ("agents", old), f"is an old name of {new}, and both are set")


def _read(env: Env, asset: Asset, is_declared: bool) -> Table | None:
    document = env.document(asset.file, TOML)
    if document.problem:
        asset.rejected(unreadable(Severity.ERROR, asset.layer, document, _LOST))
        return None
    data = document.data
    faults = [*_setting_faults({name: value for name, value in data.items() if name not in _OWN_KEYS})]
    required = () if is_declared else ("name", "developer_instructions")
    faults += _own_faults(data, "developer_instructions", *required)
    faults += [Fault(Code.MISSING_KEY, (name,), "must be given") for name in required if name not in data]
    if not isinstance(data.get("name", ""), str):
        faults.append(Fault(Code.WRONG_TYPE, ("name",), "must be text"))
    for fault in {fault.key: fault for fault in faults}.values():
        meant = suggest.for_key(PROGRAM.catalog.spec(), fault.key) if fault.code == Code.UNKNOWN_KEY else None
        origin = Origin(asset.layer, document, fault.key)
        _reject(asset, origin, fault.message, meant.hint if meant else None)
    if faults:
        return None
    if env.is_link(asset.file):
        asset.reason = "Codex offers an agent whose file is a symbolic link, but cannot start it"
        hint = "Link the agents folder instead."
        asset.findings.append(warning(Code.BAD_AGENT, asset.origin(), asset.reason, hint))
    asset.findings += exposure.findings(env, asset.layer, document, PROGRAM.catalog.spec())
    if "sandbox_mode" in data:
        message = "sandbox_mode has no effect: an agent gets its parent's sandbox"
        origin = Origin(asset.layer, document, ("sandbox_mode",))
        asset.findings.append(warning(Code.IGNORED_KEY, origin, message))
    return data
