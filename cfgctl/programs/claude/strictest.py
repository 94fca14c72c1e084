"""Keys where the highest layer does not simply win."""

from __future__ import annotations

from typing import Any

from cfgctl.core.catalog import Spec
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key

REASON = "for this key the strictest value wins, from any layer"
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
