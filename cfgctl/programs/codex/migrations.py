"""Codex's migrations that are more than a catalog row."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.env import Env
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.formats.edits import Edit
from cfgctl.migrate import proposals as common
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, Table
from cfgctl.programs.codex import JSON, hooks, loosening, places, profile_tables, prompts, trust

PROJECT_FOLDER, HOME_VARIABLE = ".codex", "CODEX_HOME"
loosens = loosening.loosens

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


def known_projects(stack: Stack) -> list[str]:
    return [folder for folder in stack.typed(("projects",), dict) if os.path.isabs(folder)]


def project_root(stack: Stack, folder: str) -> str | None:
    return trust.marked_root(stack.env, folder, stack.facts["markers"])


def in_layer(stack: Stack, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    yield from profile_tables.proposals(stack.env, layer)
    yield from _environment_lists(layer)
    old = ("approval_policy", "reject")
    if reject := keys.typed(layer.document.data, old, dict):
        granular = dict.fromkeys(_GRANULAR, True) | {name: not refused for name, refused in reject.items()}
        why = 'The reject table became granular, where true means "may ask" instead of "refuse".'
        yield Proposal("unsafe", layer.origin(old), why, [[Edit(("approval_policy", "granular"), granular, old)]])


def beside(stack: Stack) -> Iterator[Proposal]:
    for layer, folder in places.layer_folders(stack):
        yield from in_file(stack.env, layer.name, os.path.join(folder, hooks.NAME))
    yield from prompts.proposals(stack)


def in_file(env: Env, layer: str, path: str) -> Iterator[Proposal]:
    if os.path.basename(path) == hooks.NAME:
        yield from _hooks_file(Layer(layer, env.document(path, JSON)))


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
