"""Codexify's migrations that are more than a catalog row, and what counts as loosening."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core import plan
from cfgctl.core.env import Env, inside
from cfgctl.core.findings import Origin
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.formats.edits import Edit
from cfgctl.migrate import proposals as common
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, Table
from cfgctl.programs.codexify import JSON, places

PROJECT_FOLDER = HOME_VARIABLE = ""
_MODE, _COMMANDS, _OLD_COMMANDS = ("exec", "mode"), ("exec", "extraAllowedCommands"), ("allowedCommands",)
_CODEX_FREE_COMMANDS = (
    "ls", "cat", "grep", "find", "head", "tail", "wc", "echo", "pwd", "which", "rg", "sed", "awk", "sort", "uniq",
    "diff", "true", "false",
)  # fmt: skip


def normalise(stack: Stack, values: dict[Key, Any]) -> None:
    """Every value that is left tells how Codexify behaves."""


def loosens(before: Stack, after: Stack) -> str | None:
    if before.value(_MODE) == "allowlist":
        added = [name for name in after.typed(_COMMANDS, list) if name not in before.typed(_COMMANDS, list)]
        if added or after.value(_MODE) != "allowlist":
            return "the exec allowlist"
    script = ("worktrees", "allowSetupScript")
    return keys.dotted(script) if after.value(script) is True and before.value(script) is not True else None


def known_projects(stack: Stack) -> list[str]:
    return []


def project_root(stack: Stack, folder: str) -> None:
    return None


def in_file(env: Env, layer: str, path: str) -> list[Proposal]:
    return []


def in_layer(stack: Stack, own: Layer) -> Iterator[Proposal]:
    if own.document and isinstance(commands := own.document.data.get("allowedCommands"), list):
        origin = Origin("user", own.document, _OLD_COMMANDS)
        if stack.value(_MODE) == "allowlist":
            why = "This list is ignored, and adding it to the working allowlist would widen that."
            yield Proposal("safe", origin, why, [[Edit(_OLD_COMMANDS)]])
        elif commands and common.is_vacant(own.document.data, _COMMANDS, or_taken=True):
            held = keys.typed(own.document.data, _COMMANDS, list)
            edits = [Edit(_MODE, "allowlist"), Edit(_COMMANDS, held + [name for name in commands if name not in held])]
            why = "This list is ignored; as a working allowlist it starts to block other commands."
            yield Proposal("unsafe", origin, why, [[*edits, Edit(_OLD_COMMANDS)]])
        else:
            yield Proposal("safe", origin, "This list is ignored.", [[Edit(_OLD_COMMANDS)]])


def beside(stack: Stack) -> Iterator[Proposal]:
    env = stack.env
    old = env.document(places.old_file(env), JSON)
    if old.problem:
        yield from common.repair(Layer("user", old))
    elif old.exists and _carried(env):
        why = "Codexify does not read Codex Free's file: its settings are copied over, with its exec allowlist."
        yield Proposal("unsafe", Origin("user", old), why, build=_carry_over)


def _carry_over(env: Env, _: list[Origin]) -> list[plan.Change]:
    return [plan.edited(env.document(places.user_file(env), JSON), _carried(env), "user")]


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
    execution = old["exec"] = {
        name: value for name, value in keys.typed(old, ("exec",), dict).items() if value is not None
    }
    if execution.setdefault("mode", "allowlist") == "allowlist":
        execution.setdefault(
            "extraAllowedCommands", [*listed, *(name for name in _CODEX_FREE_COMMANDS if name not in listed)]
        )
    new = env.document(places.user_file(env), JSON).data
    for name in keys.typed(new, ("mcpServers",), dict):
        keys.typed(old, ("mcpServers",), dict).pop(name, None)  # two definitions of a server do not mix
    if "review" in new or keys.dig(new, _MODE) == "unrestricted":
        old.pop("diff" if "review" in new else "exec", None)
    return [
        Edit(key, value) for key, value in keys.leaves(old) if value not in (None, {}) and common.is_vacant(new, key)
    ]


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
