"""Codex's migrations that are more than a catalog row."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from cfgctl.formats.edits import Edit
from cfgctl.migrate import proposals as common
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, PlacedFile, Table, Tier, keys
from cfgctl.programs.codex import JSON, places, trust
from cfgctl.programs.codex.assets import hooks
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.programs.codex.migrations import loosening, profile_tables, prompts
from cfgctl.resolve import Layer

loosens = loosening.loosens

_EXPRESSED_ELSEWHERE = (
    ("features", "web_search_request"), ("features", "web_search_cached"), ("js_repl_node_path",),
    ("js_repl_node_module_dirs",), ("agents", "job_max_runtime_seconds"), ("features", "unified_exec"),
)  # fmt: skip
_GRANULAR = ("sandbox_approval", "rules", "mcp_elicitations")


def normalise(stack: CodexResolution, values: dict[Key, Any]) -> None:
    for key in _EXPRESSED_ELSEWHERE:
        values.pop(key, None)
    if isinstance(values.get(("tools", "web_search")), bool):
        del values["tools", "web_search"]
    if ("disable_paste_burst",) in values:
        values.setdefault(("tui", "disable_paste_burst"), values.pop(("disable_paste_burst",)))


def known_projects(stack: CodexResolution) -> list[str]:
    return [folder for folder in stack.typed(("projects",), dict) if os.path.isabs(folder)]


def project_root(stack: CodexResolution, folder: str) -> str | None:
    return trust.marked_root(stack.env, folder, stack.facts.root_markers)


def in_layer(stack: CodexResolution, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    yield from profile_tables.proposals(stack.env, layer)
    yield from _environment_lists(layer)
    old = ("approval_policy", "reject")
    if reject := keys.typed(layer.document.data, old, dict):
        granular = dict.fromkeys(_GRANULAR, True) | {name: not refused for name, refused in reject.items()}
        why = 'The reject table became granular, where true means "may ask" instead of "refuse".'
        yield Proposal(Tier.UNSAFE, layer.origin(old), why, [[Edit(("approval_policy", "granular"), granular, old)]])


def beside(stack: CodexResolution, given: Sequence[PlacedFile]) -> Iterator[Proposal]:
    here = [(layer.name, os.path.join(folder, hooks.NAME)) for layer, folder in places.layer_folders(stack)]
    for name, path in (*here, *given):
        if os.path.basename(path) == hooks.NAME:
            yield from _hooks_file(Layer(name, stack.env.document(path, JSON)))
    yield from prompts.proposals(stack)


def _environment_lists(layer: Layer) -> Iterator[Proposal]:
    """Both forms work, so the lists are converted only where a file mixes them, which stops Codex."""
    assert layer.document
    key = ("shell_environment_policy",)
    policy = keys.typed(layer.document.data, key, dict)
    for name, action in (("exclude", "exclude"), ("include_only", "include")):
        patterns, filters = policy.get(name), policy.get("filters")
        if isinstance(patterns, list) and isinstance(filters, dict):
            unlisted = (pattern for pattern in map(str, patterns) if filters.get(pattern) != "exclude")
            added = [Edit((*key, "filters", pattern), action) for pattern in unlisted]
            why = "A file cannot have both this list and filters, so its patterns become filters."
            yield Proposal(Tier.UNSAFE, layer.origin((*key, name)), why, [[*added, Edit((*key, name))]])


def _hooks_file(layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    if layer.document.problem:
        yield from common.repair(layer)
    data = layer.document.data
    if "$schema" in data:
        why = "Codex rejects a hooks.json that has this key."
        yield Proposal(Tier.UNSAFE, layer.origin(("$schema",)), why, [[Edit(("$schema",))]])
    if not isinstance(data.get("hooks"), list):
        return
    by_event: dict[str, list[Table]] = {}
    for entry in data["hooks"]:
        group = dict(entry) if isinstance(entry, dict) else {}
        event, matcher = group.pop("event", None), group.get("matcher")
        if isinstance(matcher, dict) and set(matcher) <= {"toolName"}:
            group = {name: matcher.get("toolName", "") if name == "matcher" else held for name, held in group.items()}
        if event not in hooks.events() or not isinstance(group.get("matcher", ""), str):
            why = "Key these hooks by event; an entry has an event or matcher that Codex lacks."
            yield Proposal(Tier.MANUAL, layer.origin(("hooks",)), why)
            return
        by_event.setdefault(event, []).append(group if "hooks" in group else _wrapped(group))
    why = "Codex reads hooks keyed by event, each with a string matcher; they then wait for your trust."
    yield Proposal(Tier.UNSAFE, layer.origin(("hooks",)), why, [[Edit(("hooks",), by_event)]])


def _wrapped(entry: Table) -> Table:
    handler = {"type": "command"} | {name: held for name, held in entry.items() if name != "matcher"}
    return {name: entry[name] for name in ("matcher",) if name in entry} | {"hooks": [handler]}
