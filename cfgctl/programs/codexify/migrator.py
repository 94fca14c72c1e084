"""Codexify's migrations that are more than a catalog row, and what counts as loosening."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from cfgctl.edit import plan
from cfgctl.formats.edits import Edit
from cfgctl.migrate import proposals as common
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, PlacedFile, Scope, Table, Tier, keys
from cfgctl.programs.codexify import JSON, places
from cfgctl.resolve import Layer, Origin, Resolution
from cfgctl.system import Env, inside

_MODE, _COMMANDS, _OLD_COMMANDS = ("exec", "mode"), ("exec", "extraAllowedCommands"), ("allowedCommands",)
_CODEX_FREE_COMMANDS = (
    "ls", "cat", "grep", "find", "head", "tail", "wc", "echo", "pwd", "which", "rg", "sed", "awk", "sort", "uniq",
    "diff", "true", "false",
)  # fmt: skip


def normalise(stack: Resolution[None], values: dict[Key, Any]) -> None:
    """Every value that is left tells how Codexify behaves."""


def loosens(before: Resolution[None], after: Resolution[None]) -> str | None:
    if before.value(_MODE) == "allowlist":
        added = [name for name in after.typed(_COMMANDS, list) if name not in before.typed(_COMMANDS, list)]
        if added or after.value(_MODE) != "allowlist":
            return "the exec allowlist"
    script = ("worktrees", "allowSetupScript")
    return keys.dotted(script) if after.value(script) is True and before.value(script) is not True else None


def known_projects(stack: Resolution[None]) -> list[str]:
    return []


def project_root(stack: Resolution[None], folder: str) -> None:
    return None


def in_layer(stack: Resolution[None], own: Layer) -> Iterator[Proposal]:
    if own.document and isinstance(commands := own.document.data.get("allowedCommands"), list):
        origin = Origin(Scope.USER, own.document, _OLD_COMMANDS)
        if stack.value(_MODE) == "allowlist":
            why = "This list is ignored, and adding it to the working allowlist would widen that."
            yield Proposal(Tier.SAFE, origin, why, [[Edit(_OLD_COMMANDS)]])
        elif commands and keys.is_vacant(own.document.data, _COMMANDS, or_taken=True):
            held = keys.typed(own.document.data, _COMMANDS, list)
            edits = [Edit(_MODE, "allowlist"), Edit(_COMMANDS, held + [name for name in commands if name not in held])]
            why = "This list is ignored; as a working allowlist it starts to block other commands."
            yield Proposal(Tier.UNSAFE, origin, why, [[*edits, Edit(_OLD_COMMANDS)]])
        else:
            yield Proposal(Tier.SAFE, origin, "This list is ignored.", [[Edit(_OLD_COMMANDS)]])


def beside(stack: Resolution[None], given: Sequence[PlacedFile]) -> Iterator[Proposal]:
    env = stack.env
    old = env.document(places.old_file(env), JSON)
    if old.problem:
        yield from common.repair(Layer(Scope.USER, old))
    elif old.exists and _carried(env):
        why = "Codexify does not read Codex Free's file: its settings are copied over, with its exec allowlist."
        yield Proposal(Tier.UNSAFE, Origin(Scope.USER, old), why, build=_carry_over)


def _carry_over(env: Env, _: list[Origin]) -> list[plan.Change]:
    return [plan.edited(env.document(places.user_file(env), JSON), _carried(env), Scope.USER)]


def _carried(env: Env) -> list[Edit]:
    """What Codexify's file lacks; that file wins every clash."""
    old: Table = _relocated(env, env.document(places.old_file(env), JSON).data)
    if "review" in old:
        old.setdefault("diff", old.pop("review"))
    old.pop("chatgptConnectorSettingsUrl", None)
    egress = keys.typed(old, ("artifactEgress",), dict)
    if "maxCachedBytes" in egress:
        egress.setdefault("maxSnapshotBytes", egress.pop("maxCachedBytes"))
    listed = keys.typed(old.pop("allowedCommands", None), (), list)
    # Codex Free allowed only listed commands unless told otherwise; Codexify allows all unless told otherwise.
    execution = old["exec"] = {key: held for key, held in keys.typed(old, ("exec",), dict).items() if held is not None}
    if execution.setdefault("mode", "allowlist") == "allowlist":
        built_in = [name for name in _CODEX_FREE_COMMANDS if name not in listed]
        execution.setdefault("extraAllowedCommands", listed + built_in)
    new = env.document(places.user_file(env), JSON).data
    for name in keys.typed(new, ("mcpServers",), dict):
        keys.typed(old, ("mcpServers",), dict).pop(name, None)  # two definitions of a server do not mix
    if "review" in new or keys.dig(new, _MODE) == "unrestricted":
        old.pop("diff" if "review" in new else "exec", None)
    return [Edit(key, value) for key, value in keys.leaves(old) if value not in (None, {}) and keys.is_vacant(new, key)]


def _relocated(env: Env, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _relocated(env, held) for name, held in value.items()}
    if isinstance(value, list):
        return [_relocated(env, item) for item in value]
    old, new = os.path.dirname(places.old_file(env)), os.path.dirname(places.user_file(env))
    path = value.removeprefix("file:") if isinstance(value, str) else ""
    # cfgctl moves no other file, so a path keeps pointing at what is still there.
    if inside(path, old) and (env.exists(new + path[len(old) :]) or not env.exists(path)):
        return value.replace(old, new, 1)
    return value
