"""Codex's migrations that are more than a catalog row, and what counts as loosening."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from cfgctl import keys
from cfgctl.core import plan
from cfgctl.core import proposals as common
from cfgctl.core.env import Env
from cfgctl.core.findings import Origin
from cfgctl.core.layers import Layer
from cfgctl.core.proposals import Proposal
from cfgctl.core.stack import Stack
from cfgctl.formats.edits import Edit
from cfgctl.formats.toml_editor import TomlEditor
from cfgctl.model import MISSING, Key, Refused, Table
from cfgctl.programs.codex import JSON, TOML, hooks, launch, places, prompts

# From strict to loose. Values that Codex refuses stand where their authors meant them to.
_ORDERS: dict[Key, tuple[Any, ...]] = {
    ("approval_policy",): ("untrusted", "on-request", "never"),
    ("sandbox_mode",): ("read-only", "workspace-write", MISSING, "danger-full-access"),
    ("approvals_reviewer",): ("user", "auto_review"),
    ("sandbox_workspace_write", "network_access"): (False, True),
    ("sandbox_workspace_write", "exclude_slash_tmp"): (True, False),
    ("sandbox_workspace_write", "exclude_tmpdir_env_var"): (True, False),
}
_MEANT_AS_ON_REQUEST = ("on-failure", "suggest", "auto-edit", "full-auto", "granular")
_EXPRESSED_ELSEWHERE = (
    ("features", "web_search_request"), ("features", "web_search_cached"), ("js_repl_node_path",),
    ("js_repl_node_module_dirs",), ("agents", "job_max_runtime_seconds"), ("features", "unified_exec"),
)  # fmt: skip
_GRANULAR = ("sandbox_approval", "rules", "mcp_elicitations")


def normalise(stack: Stack, values: dict[Key, Any]) -> None:
    """Leave only what tells how Codex behaves."""
    for key in _EXPRESSED_ELSEWHERE:
        values.pop(key, None)
    if isinstance(values.get(("tools", "web_search")), bool):
        del values["tools", "web_search"]
    if ("disable_paste_burst",) in values:
        values.setdefault(("tui", "disable_paste_burst"), values.pop(("disable_paste_burst",)))


def loosens(before: Stack, after: Stack) -> str | None:
    selected = _selected_profile(before) if not after.offers(("profile",)) else {}
    for key, order in _ORDERS.items():
        old, new = keys.dig(selected, key), after.value(key)
        if _rank(new, order) > _rank(before.value(key) if old is MISSING else old, order):
            return keys.dotted(key)
    roots = ("sandbox_workspace_write", "writable_roots")
    if any(root not in before.typed(roots, list) for root in after.typed(roots, list)):
        return keys.dotted(roots)
    proxy = ("features", "network_proxy")
    if after.typed(proxy, dict) and after.value(proxy) != before.value(proxy):
        return "what the sandbox may reach"
    return None


def _rank(value: Any, order: tuple[Any, ...]) -> int:
    if isinstance(value, dict) or value in _MEANT_AS_ON_REQUEST:
        value = "on-request"
    elif value is MISSING and False in order:
        value = False
    return order.index(value) if value in order else 0


def _selected_profile(stack: Stack) -> Table:
    """What a `profile = "x"` line once selected, wherever those settings are by now."""
    name, layer = stack.typed(("profile",), str), stack.winner(("profile",))
    if not name or not layer or not layer.document:
        return {}
    file = stack.env.document(os.path.join(os.path.dirname(layer.document.path), name + places.PROFILE_ENDING), TOML)
    selected = dict(file.data)
    for other in stack.layers:
        selected |= keys.typed(other.document.data, ("profiles", name), dict) if other.document else {}
    return selected


def proposals(stack: Stack) -> Iterator[Proposal]:
    for layer in common.own_layers(stack):
        assert layer.document
        yield from _profiles(stack.env, layer)
        yield from _environment_lists(layer)
        old = ("approval_policy", "reject")
        if reject := keys.typed(layer.document.data, old, dict):
            granular = dict.fromkeys(_GRANULAR, True) | {name: not refused for name, refused in reject.items()}
            why = 'The reject table became granular, where true means "may ask" instead of "refuse".'
            yield Proposal("unsafe", layer.origin(old), why, [[Edit(("approval_policy", "granular"), granular, old)]])
    in_folders = [(layer.name, os.path.join(folder, hooks.NAME)) for layer, folder in places.layer_folders(stack)]
    for name, path in stack.facts.get("other_files", in_folders):
        if os.path.basename(path) == hooks.NAME:
            yield from _hooks_file(Layer(name, stack.env.document(path, JSON)))
    if not stack.env.isolated:
        yield from prompts.proposals(stack)


def _environment_lists(layer: Layer) -> Iterator[Proposal]:
    """Both forms work, so the lists are converted only where a file mixes them, which stops Codex."""
    assert layer.document
    key = ("shell_environment_policy",)
    policy = keys.typed(layer.document.data, key, dict)
    for name, action in (("exclude", "exclude"), ("include_only", "include")):
        patterns, filters = policy.get(name), policy.get("filters")
        if isinstance(patterns, list) and isinstance(filters, dict):
            added = [
                Edit((*key, "filters", str(pattern)), action)
                for pattern in patterns
                if filters.get(str(pattern)) != "exclude"
            ]
            why = "A file cannot have both this list and filters, so its patterns become filters."
            yield Proposal("unsafe", layer.origin((*key, name)), why, [[*added, Edit((*key, name))]])


def _profiles(env: Env, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    folder = os.path.dirname(layer.document.path)
    for key, table in keys.expand(("profiles", "*"), layer.document.data):
        origin, name = Origin(layer.name, layer.document, key), str(key[1])
        path = os.path.join(folder, name + places.PROFILE_ENDING)
        if layer.name != "user" and not (env.isolated and layer.name == "project"):
            yield Proposal(
                "manual",
                origin,
                f"Profiles are NAME.config.toml files in Codex's home; a {layer.name} file cannot have any.",
            )
        elif not launch.is_profile_name(name) or not isinstance(table, dict):
            yield Proposal(
                "manual", origin, "A profile is a table whose name has only letters, digits, - and _; rename it first."
            )
        elif env.exists(path) and not keys.same(env.document(path, TOML).data, table):
            yield Proposal(
                "manual",
                origin,
                f"{os.path.basename(path)} exists already: merge this table into it, then delete the table.",
            )
        else:
            why = f"Profiles are now files: this one moves to {os.path.basename(path)}, for --profile {name}."
            yield Proposal(
                "safe", origin, why, build=partial(_move_profile, layer.document.path, layer.name, key, path)
            )


def _move_profile(source: str, layer: str, key: Key, path: str, env: Env) -> list[plan.Change]:
    document, new = env.document(source, TOML), env.document(path, TOML)
    table = keys.dig(document.data, key)
    rest, own = ("", "") if new.exists else TomlEditor(document.text, document.data, {}).extract(key)
    if not own:
        # Written with braces or dotted keys, the table has no lines of its own; its comments stay where they are.
        made = (
            []
            if new.exists
            else [
                plan.edited(new, [Edit((name,), value) for name, value in table.items()], "profile", "\n" * (not table))
            ]
        )
        return [*made, plan.edited(document, [Edit(key)], layer)]
    changes = [plan.rewritten(new, own, "profile"), plan.rewritten(document, rest, layer)]
    after = plan.preview(env, changes)
    others = {name: held for name, held in document.data["profiles"].items() if name != key[1]}
    left = after.document(source, TOML).data
    is_whole = keys.same(after.document(path, TOML).data, table) and keys.same(
        {"profiles": {}} | left, document.data | {"profiles": others}
    )
    if not is_whole:
        raise Refused("moving this table would alter other settings")
    return changes


def _hooks_file(layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    if layer.document.problem:
        yield from common.repair(layer)
    data = layer.document.data
    if "$schema" in data:
        yield Proposal(
            "unsafe",
            layer.origin(("$schema",)),
            "Codex rejects a hooks.json that has this key.",
            [[Edit(("$schema",))]],
        )
    if not isinstance(data.get("hooks"), list):
        return
    by_event: dict[str, list[Table]] = {}
    for entry in data["hooks"]:
        group = dict(entry) if isinstance(entry, dict) else {}
        event, matcher = group.pop("event", None), group.get("matcher")
        if isinstance(matcher, dict) and set(matcher) <= {"toolName"}:
            group = {name: matcher.get("toolName", "") if name == "matcher" else held for name, held in group.items()}
        if event not in hooks.events() or not isinstance(group.get("matcher", ""), str):
            yield Proposal(
                "manual",
                layer.origin(("hooks",)),
                "Key these hooks by event; an entry has an event or matcher that Codex lacks.",
            )
            return
        by_event.setdefault(event, []).append(group if "hooks" in group else _wrapped(group))
    why = "Codex reads hooks keyed by event, each with a string matcher; they then wait for your trust."
    yield Proposal("unsafe", layer.origin(("hooks",)), why, [[Edit(("hooks",), by_event)]])


def _wrapped(entry: Table) -> Table:
    handler = {"type": "command"} | {name: held for name, held in entry.items() if name != "matcher"}
    return {name: entry[name] for name in ("matcher",) if name in entry} | {"hooks": [handler]}
