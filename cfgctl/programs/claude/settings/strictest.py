"""Keys where the highest layer does not simply win."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cfgctl.catalog import Spec
from cfgctl.catalog.keywords import Merge
from cfgctl.model import MISSING, Code, Key, Scope, Table
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.resolve import Layer

_MODE = ("permissions", "defaultMode")
_MERGED_WITHIN_A_LAYER = ("spellcheck", "breakReminder", "quietHours", "vimInsertModeRemaps")


def merging(spec: Spec | None, lower: Layer, upper: Layer) -> Merge:
    rule = spec.row.merge if spec else None
    # The files of one layer, managed or local, are merged with each other first, and by plainer rules.
    is_within_layer = lower.name == upper.name
    if rule == "managed-replaces":
        return "replace" if upper.name == Scope.MANAGED and not is_within_layer else "append"
    if rule == "replace" and not (is_within_layer and spec and spec.pattern in _MERGED_WITHIN_A_LAYER):
        return "replace"
    return "append"


def apply(stack: ClaudeBuilder) -> None:
    _keep_lists_under_objects(stack)
    for name in (Scope.LOCAL, Scope.MANAGED):
        for lower, upper in combinations([layer for layer in stack.named(name) if layer.data], 2):
            for key in list(_clashes(lower.data, upper.data, ())):
                lower.shadow(key, f"outranked by another {name} file")
    # The local files merge before their mode is checked, so a refused mode still displaces the other file's.
    for lower, upper in combinations(stack.named(Scope.LOCAL), 2):
        if any(gone.key == _MODE and gone.code == Code.IGNORED_KEY for gone in upper.withdrawn):
            lower.shadow(_MODE, "outranked by another local file")
    contested = {key: spec for key, spec, _ in stack.marked() if spec.row.merge}
    for key, spec in contested.items():
        rule = spec.row.merge or ""
        if rule.endswith("-wins"):
            order = {"true-wins": [True, False], "false-wins": [False, True]}.get(rule) or spec.row.enum
            _strictest_wins(stack, key, order)
        elif rule.startswith("project-cannot-undo-user"):
            kept = rule.endswith("true")
            if any(layer.get(key) is kept for layer in stack.named(Scope.USER)):
                for layer in stack.named(Scope.PROJECT):
                    if layer.get(key) is (not kept):
                        layer.ignore(key, "a project file cannot undo the user's choice", code=Code.IGNORED_KEY)


def _keep_lists_under_objects(stack: ClaudeBuilder) -> None:
    """An object does not replace a list. Only keys that take any value can hold both."""
    layers = [layer for layer in stack.layers if layer.data]
    for (start, lower), (end, upper) in combinations(enumerate(layers), 2):
        for key in list(_clashes(lower.data, upper.data, ())):
            is_merged = merging(stack.spec.child(key[0]), lower, upper) != "replace"
            is_next = all(between.get(key) is MISSING for between in layers[start + 1 : end])
            if is_merged and is_next and isinstance(lower.get(key), list) and isinstance(upper.get(key), dict):
                upper.ignore(key, "an object does not replace a list")


def _clashes(lower: Table, upper: Table, at: Key) -> Iterator[Key]:
    """The keys that hold, say, a string in one file and a list in the other. The list may still join lower ones."""
    for name in lower.keys() & upper.keys():
        if isinstance(lower[name], dict) and isinstance(upper[name], dict):
            yield from _clashes(lower[name], upper[name], (*at, name))
        elif any(isinstance(lower[name], kind) != isinstance(upper[name], kind) for kind in (dict, list)):
            yield (*at, name)


def _strictest_wins(stack: ClaudeBuilder, key: Key, order: Sequence[object]) -> None:
    holders = [layer for layer in stack.layers if layer.get(key) is not MISSING]
    # Among the files of one layer the last one wins, as usual.
    last = {layer.name: layer for layer in holders}
    for layer in holders:
        if last[layer.name] is not layer:
            layer.shadow(key, f"outranked by another {layer.name} file")
    holders = list(last.values())
    strictest = min((layer.get(key) for layer in holders), key=order.index, default=None)
    for layer in holders:
        if layer.get(key) != strictest:
            layer.shadow(key, "for this key the strictest value wins, from any layer")
