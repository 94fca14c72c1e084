"""What migrate could do to a stack's files, before any of it is proved."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cfgctl.catalog import legacy, pattern_key, suggest
from cfgctl.edit import plan
from cfgctl.formats import repairs
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Code, Key, Problem, Scope, Table, Tier, keys
from cfgctl.resolve import Layer, Origin, Resolution
from cfgctl.system import Env


@dataclass(frozen=True)
class Proposal:
    """It has `options`, sets of edits to the origin's file that are tried in turn, or `build` makes whole files.

    Proposals for one file that share a `build` are built at once. `makes` is the file that one of them creates.
    """

    tier: Tier
    origin: Origin
    why: str
    options: Sequence[list[Edit]] = ()
    build: Callable[[Env, list[Origin]], list[plan.Change]] | None = None
    makes: str | None = None


def common(stack: Resolution, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    if layer.document.problem:
        yield from repair(layer)
        return
    forms = layer.old_forms()
    for form in forms:
        origin, options = Origin(layer.name, layer.document, form.key), _options(form, layer.document.data)
        if layer.name == Scope.PROJECT and form.row.tier == Tier.SAFE and form.only_restates_default:
            why = f"{form.row.why} In a project's file it also overrides what each person has chosen."
            yield Proposal(Tier.UNSAFE, origin, why, options)
        elif form.row.tier:
            yield Proposal(form.row.tier, origin, form.row.why, options)
    yield from _misplaced(stack, layer, {form.key for form in forms})


def own_layers(stack: Resolution) -> list[Layer]:
    return [layer for layer in stack.named(*stack.program.layers) if layer.exists]


def repair(layer: Layer) -> Iterator[Proposal]:
    document = layer.document
    assert document and document.problem
    origin = Origin(layer.name, document, at=document.problem_position)
    text, done = repairs.repair(document.dialect.syntax, document.text)
    try:
        document.dialect.parse(text)
    except Problem:
        done = []
    if done:
        why = "; ".join(done)
        why = f"{why[0].upper()}{why[1:]}."
        yield Proposal(Tier.UNSAFE, origin, why, build=lambda *_: [plan.rewritten(document, text, layer.name)])
    else:
        why = f"Mend this first: {document.problem.message}. {document.problem.hint or ''}"
        yield Proposal(Tier.MANUAL, origin, why.strip())


def _options(form: legacy.OldForm, data: Table) -> list[list[Edit]]:
    row, new = form.row, form.successor
    if row.tier == Tier.MANUAL:
        return []
    value: Any = form.new_value
    if row.divide:
        if type(value) is not int:
            return []
        value = value // row.divide if value % row.divide == 0 else value / row.divide
    others = [Edit(pattern_key(name), held) for name, held in row.set.items()]
    if not new:
        return [[Edit(form.key, row.value), *others]]
    held = keys.dig(data, new)
    if keys.is_vacant(data, new) or held is None:
        return [[Edit(new, value, form.key), *others]]
    if isinstance(held, dict) and isinstance(value, dict):
        return [[Edit(form.key)], [Edit(form.key), Edit(new, value | held)]]
    # With both spellings present, the proof shows which of the two values is the one in force.
    return [[Edit(form.key)], [Edit(form.key), Edit(new, value)]] if keys.is_vacant(data, new, or_taken=True) else []


def _misplaced(stack: Resolution, layer: Layer, handled: set[Key]) -> Iterator[Proposal]:
    if not layer.report or not layer.document:
        return
    data = layer.document.data
    for key in (*layer.report.unknown, *(fault.key for fault in layer.report.faults)):
        if key in handled or key[:2] in handled or any(type(part) is int for part in key):
            continue
        meant = suggest.for_key(layer.report.spec, key, keys.dig(data, key))
        if meant and keys.dig(data, meant.instead_of) is not MISSING:
            origin = Origin(layer.name, layer.document, key)
            if meant.certain and keys.is_vacant(data, meant.key):
                why = meant.hint if meant.code == Code.MISPLACED_KEY else f"It is spelt {keys.dotted(meant.key)}."
                move = Edit(meant.key, keys.dig(data, meant.instead_of), meant.instead_of)
                yield Proposal(Tier.UNSAFE, origin, why, [[move]])
            else:
                yield Proposal(Tier.MANUAL, origin, meant.hint + (" That key is set already." if meant.certain else ""))
