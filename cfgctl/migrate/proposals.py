"""What migrate could do to a stack's files, before any of it is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cfgctl import keys
from cfgctl.core import legacy, plan, suggest
from cfgctl.core.catalog import pattern_key
from cfgctl.core.env import Env
from cfgctl.core.findings import Origin
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.formats import repairs
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Key, Problem, Table


@dataclass(frozen=True)
class Proposal:
    """It has `options`, sets of edits to the origin's file that are tried in turn, or `build` makes whole files.

    Proposals for one file that share a `build` are built at once. `makes` is the file that one of them creates.
    """

    tier: str
    origin: Origin
    why: str
    options: Sequence[list[Edit]] = ()
    build: Callable[[Env, list[Origin]], list[plan.Change]] | None = None
    makes: str | None = None


def common(stack: Stack, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    if layer.document.problem:
        yield from repair(layer)
        return
    forms = legacy.in_layer(stack.program.catalog, layer)
    for form in (form for form in forms if form.tier != "code"):
        origin, options = Origin(layer.name, layer.document, form.key), _options(form, layer.document.data)
        if layer.name == "project" and form.tier == "safe" and form.only_restates_default:
            why = f"{form.why} In a project's file it also overrides what each person has chosen."
            yield Proposal("unsafe", origin, why, options)
        else:
            yield Proposal(form.tier, origin, form.why, options)
    yield from _misplaced(stack, layer, {form.key for form in forms})


def own_layers(stack: Stack) -> list[Layer]:
    return [layer for layer in stack.named(*stack.program.layers) if layer.document and layer.document.exists]


def repair(layer: Layer) -> Iterator[Proposal]:
    document = layer.document
    assert document and document.problem
    origin = Origin(layer.name, document, position=document.position(document.problem.offset or 0))
    text, done = repairs.repair(document.dialect.syntax, document.text)
    try:
        document.dialect.parse(text)
    except Problem:
        done = []
    if done:
        why = "; ".join(done)
        yield Proposal(
            "unsafe",
            origin,
            f"{why[0].upper()}{why[1:]}.",
            build=lambda *_: [plan.rewritten(document, text, layer.name)],
        )
    else:
        yield Proposal(
            "manual", origin, f"Mend this first: {document.problem.message}. {document.problem.hint or ''}".strip()
        )


def _options(form: legacy.OldForm, data: Table) -> list[list[Edit]]:
    row, new = form.row, form.successor
    if form.tier == "manual":
        return []
    value: Any = row.get("value", form.value)
    if "divide" in row:
        if type(value) is not int:
            return []
        value = value // row["divide"] if value % row["divide"] == 0 else value / row["divide"]
    others = [Edit(pattern_key(name), held) for name, held in row.get("set", {}).items()]
    if new is None:
        return [[Edit(form.key, value if "value" in row else MISSING), *others]]
    held = keys.dig(data, new)
    if is_vacant(data, new) or held is None:
        return [[Edit(new, value, form.key), *others]]
    if isinstance(held, dict) and isinstance(value, dict):
        return [[Edit(form.key)], [Edit(form.key), Edit(new, value | held)]]
    # With both spellings present, the proof shows which of the two values is the one in force.
    return [[Edit(form.key)], [Edit(form.key), Edit(new, value)]] if is_vacant(data, new, or_taken=True) else []


def is_vacant(data: Table, key: Key, or_taken: bool = False) -> bool:
    """Whether a value can go at a key without displacing anything."""
    above = (keys.dig(data, key[:length]) for length in range(1, len(key)))
    return all(held is MISSING or isinstance(held, dict) for held in above) and (
        or_taken or keys.dig(data, key) is MISSING
    )


def _misplaced(stack: Stack, layer: Layer, handled: set[Key]) -> Iterator[Proposal]:
    if not layer.report or not layer.document:
        return
    data = layer.document.data
    for key in (*layer.report.unknown, *(fault.key for fault in layer.report.faults)):
        if key in handled or key[:2] in handled or any(type(part) is int for part in key):
            continue
        meant = suggest.for_key(stack.program, key, keys.dig(data, key), layer.report.spec)
        if meant and keys.dig(data, meant.instead_of) is not MISSING:
            origin = Origin(layer.name, layer.document, key)
            if meant.certain and is_vacant(data, meant.key):
                why = meant.hint if meant.code == "misplaced-key" else f"It is spelt {keys.dotted(meant.key)}."
                yield Proposal(
                    "unsafe", origin, why, [[Edit(meant.key, keys.dig(data, meant.instead_of), meant.instead_of)]]
                )
            else:
                yield Proposal("manual", origin, meant.hint + (" That key is set already." if meant.certain else ""))
