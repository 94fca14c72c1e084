"""Keys where the highest layer does not simply win."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from cfgctl.core.catalog import Spec
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Table

REASON = "for this key the strictest value wins, from any layer"
_MODE = ("permissions", "defaultMode")
_MERGED_WITHIN_A_LAYER = ("spellcheck", "breakReminder", "quietHours", "vimInsertModeRemaps")


def merging(spec: Spec | None, lower: Layer, upper: Layer) -> str:
    rule = spec.get("merge") if spec else None
    # The files of one layer, managed or local, are merged with each other first, and by plainer rules.
    is_within_layer = lower.name == upper.name
    if rule == "managed-replaces":
        return "replace" if upper.name == "managed" and not is_within_layer else "append"
    if rule == "replace" and not (is_within_layer and spec and spec.pattern in _MERGED_WITHIN_A_LAYER):
        return "replace"
    return "append"


def apply(stack: Stack) -> None:
    _keep_lists_under_objects(stack)
    for name in ("local", "managed"):
        for lower, upper in combinations([layer for layer in stack.named(name) if layer.data], 2):
            for key in list(_clashes(lower.data, upper.data, ())):
                lower.withdraw(key, "shadowed", f"outranked by another {name} file")
    # A mode that a local file may not set has replaced the other local file's by the time it is passed over.
    for lower, upper in combinations(stack.named("local"), 2):
        if any(gone.key == _MODE and gone.code == "ignored-key" for gone in upper.withdrawn):
            lower.withdraw(_MODE, "shadowed", "outranked by another local file")
    contested = {
        key: spec
        for layer in stack.layers
        for key, spec, _ in (layer.report.marked if layer.report else ())
        if "merge" in spec.row
    }
    for key, spec in contested.items():
        rule = spec.row["merge"]
        if rule.endswith("-wins"):
            order = {"true-wins": [True, False], "false-wins": [False, True]}.get(rule) or spec.row["enum"]
            _strictest_wins(stack, key, order)
        elif rule.startswith("project-cannot-undo-user"):
            kept = rule.endswith("true")
            if any(layer.get(key) is kept for layer in stack.named("user")):
                for layer in stack.named("project"):
                    if layer.get(key) is (not kept):
                        layer.withdraw(
                            key, "ignored", "a project file cannot undo the user's choice", code="ignored-key"
                        )


def _keep_lists_under_objects(stack: Stack) -> None:
    """An object does not replace a list. Only keys that take any value can hold both."""
    layers = [layer for layer in stack.layers if layer.data]
    for (start, lower), (end, upper) in combinations(enumerate(layers), 2):
        for key in list(_clashes(lower.data, upper.data, ())):
            is_merged = merging(stack.spec.child(key[0]), lower, upper) != "replace"
            is_next = all(between.get(key) is MISSING for between in layers[start + 1 : end])
            if is_merged and is_next and isinstance(lower.get(key), list) and isinstance(upper.get(key), dict):
                upper.withdraw(key, "ignored", "an object does not replace a list")


def _clashes(lower: Table, upper: Table, at: Key) -> Iterator[Key]:
    """Where values of different kinds meet. The loser must not keep the winner from joining lower layers."""
    for name in lower.keys() & upper.keys():
        if isinstance(lower[name], dict) and isinstance(upper[name], dict):
            yield from _clashes(lower[name], upper[name], (*at, name))
        elif any(isinstance(lower[name], kind) != isinstance(upper[name], kind) for kind in (dict, list)):
            yield (*at, name)


def _strictest_wins(stack: Stack, key: Key, order: list[Any]) -> None:
    holders = [layer for layer in stack.layers if layer.get(key) is not MISSING]
    # Among the files of one layer the last one wins, as usual.
    last = {layer.name: layer for layer in holders}
    for layer in holders:
        if last[layer.name] is not layer:
            layer.withdraw(key, "shadowed", f"outranked by another {layer.name} file")
    holders = list(last.values())
    strictest = min((layer.get(key) for layer in holders), key=order.index, default=None)
    for layer in holders:
        if layer.get(key) != strictest:
            layer.withdraw(key, "shadowed", REASON)
