"""Codexify's layers, lowest first: Codex's file or a variable, then its one file, then flags."""

from collections.abc import Sequence

from cfgctl.catalog import ShapeCheck, Spec
from cfgctl.catalog.keywords import Merge
from cfgctl.model import MISSING, Code, PlacedFile, Scope, Severity, keys
from cfgctl.programs.codexify import JSON, PROGRAM, derived_values, inheritance, launch, places, startup_refusals
from cfgctl.resolve import Builder, Draft, Layer, Origin, Resolution
from cfgctl.system import Env


def resolve(env: Env) -> Resolution[None]:
    return resolve_files(env, [places.target(env, None)])


def resolve_files(env: Env, files: Sequence[PlacedFile]) -> Resolution[None]:
    stack = Builder(PROGRAM, env, None, _merging)
    own = Draft(Scope.USER, env.document(files[0].path, JSON))
    stack.layers = [own, *launch.layers(stack)]
    for layer in filter(stack.parses, stack.layers):
        _read(stack, layer)
    # The file and the flags say whether to inherit Codex's servers, so the lower layers come second.
    below = derived_values.variable_layers(stack)
    if not env.isolated:
        below.append(inheritance.layer(stack))
        inheritance.overlay(below[-1], own)
    stack.layers[:0] = below
    # Some defaults are built from workDir, so it is trimmed and resolved first.
    derived_values.normalise(stack)
    derived_values.add_defaults(stack)
    stack.findings += startup_refusals.faults(stack)
    return stack.freeze()


def _merging(spec: Spec | None, lower: Layer, upper: Layer) -> Merge | None:
    rule = spec.row.merge if spec else None
    return "sorted" if rule == "append" else rule


def _read(stack: Builder[None], layer: Draft) -> None:
    document = layer.document
    report = layer.report = ShapeCheck(layer.data, stack.spec)
    for fault in report.faults:
        # Types are checked in the file; ranges and formats only in what is left after flags.
        row = fault.spec and fault.spec.row
        is_range = fault.code == Code.BAD_VALUE and row and not (row.enum and row.default is not MISSING)
        if is_range and fault.key != ("port",) and stack.winner(fault.key) not in (layer, None):
            continue
        is_later = any(spec.row.later for spec in stack.spec.trail(fault.key))
        stack.findings.append(layer.finding(fault, Severity.WARNING if is_later else Severity.FATAL))
    for key, value in keys.leaves(layer.data):
        spec = stack.spec.find(key) if type(value) is int and value >= 2**64 else None
        if spec and spec.types == {int}:
            message = f"{keys.dotted(key)} does not fit in 64 bits"
            stack.refuse(Code.BAD_VALUE, layer.origin(key), message)
    if document and document.repeats_names:
        for earlier, last in document.outline.repeated():
            spec = stack.spec.find(last.key)
            if spec and not spec.pattern.endswith("*") and not spec.row.later:
                first = Origin(Scope.USER, document, last.key, at=document.position(earlier.start))
                message = f"{keys.dotted(last.key)} is written twice (a duplicate key)"
                stack.refuse(Code.DUPLICATE_KEY, first, message, related=layer.origin(last.key))
    if "review" in layer.data and "diff" in layer.data:
        message, hint = "review is the old name of diff, and both are set", "Keep diff."
        stack.refuse(Code.CONFLICT, layer.origin(("review",)), message, hint)
    for key in report.nulls:
        layer.take(key)
    if "diff" not in layer.data:
        layer.rename(("review",), ("diff",))
    for key in report.unknown:
        layer.ignore(key, "Codexify does not know this key")
