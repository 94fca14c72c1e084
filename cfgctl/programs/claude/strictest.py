"""Keys where the highest layer does not simply win."""

from __future__ import annotations

from typing import Any

from cfgctl.core.catalog import Spec
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key


def merging(spec: Spec | None, lower: Layer, upper: Layer) -> str:
    rule = spec.get("merge") if spec else None
    is_within_managed = lower.name == upper.name == "managed"
    if rule == "managed-replaces":
        return "replace" if upper.name == "managed" and not is_within_managed else "append"
    if rule == "replace" and not (is_within_managed and spec and spec.pattern == "spellcheck"):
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
    # Among managed files the last one wins, as usual.
    outranked = [layer for layer in holders if layer.name == "managed"][:-1]
    strictest = min((layer.get(key) for layer in holders if layer not in outranked), key=order.index, default=None)
    for layer in holders:
        if layer.get(key) != strictest or layer in outranked:
            layer.withdraw(key, "shadowed", "for this key the strictest value wins, from any layer")
