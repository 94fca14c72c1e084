"""Codexify's layers, lowest first: Codex's file or a variable, then its one file, then flags."""

from __future__ import annotations

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Report
from cfgctl.core.stack import Stack
from cfgctl.programs.codexify import JSON, PROGRAM, inheritance, launch, meaning, places, startup


def load(env: Env) -> Stack:
    return load_files(env, [("user", places.chosen_file(env))])


def load_files(env: Env, files: list[tuple[str, str]]) -> Stack:
    stack = Stack(PROGRAM, env, _merging)
    own = Layer("user", env.document(files[0][1], JSON))
    stack.layers = [own, *launch.layers(stack)]
    for layer in stack.layers:
        _read(stack, layer)
    below = meaning.variable_layers(stack)
    if not env.isolated:
        below.append(inheritance.layer(stack))
        inheritance.overlay(below[-1], own)
    stack.layers[:0] = below
    meaning.normalise(stack)
    meaning.add_defaults(stack)
    stack.findings += startup.faults(stack)
    for finding in stack.findings:
        if finding.fatal:
            finding.cost = "Codexify does not start"
    return stack


def _merging(spec: Spec | None, lower: Layer, upper: Layer) -> str | None:
    rule = spec.get("merge") if spec else None
    return "sorted" if rule == "append" else rule


def _read(stack: Stack, layer: Layer) -> None:
    document = layer.document
    if document and document.problem:
        layer.state, layer.reason = "broken", document.problem.message
        stack.findings.append(unreadable("fatal", layer.name, document))
        return
    report = layer.report = Report(layer.data, stack.spec, table="an object")
    for fault in report.faults:
        # Types are checked in the file; ranges and formats only in what is left after flags.
        is_range = fault.code == "bad-value" and fault.spec and not {"enum", "default"}.issubset(fault.spec.row)
        if is_range and fault.key != ("port",) and stack.winner(fault.key) not in (layer, None):
            continue
        is_later = any(spec.get("later") for spec in stack.spec.trail(fault.key))
        message = f"{keys.dotted(fault.key)} {fault.text}"
        stack.findings.append(Finding("warning" if is_later else "fatal", fault.code, layer.origin(fault.key), message))
    for key, value in keys.leaves(layer.data):
        spec = stack.spec.find(key) if type(value) is int and value >= 2**64 else None
        if spec and spec.types == {int}:
            message = f"{keys.dotted(key)} does not fit in 64 bits"
            stack.findings.append(Finding("fatal", "bad-value", layer.origin(key), message))
    if document and document.repeats_names:
        for earlier, last in document.outline.repeated():
            spec = stack.spec.find(last.key)
            if spec and not spec.pattern.endswith("*") and not spec.get("later"):
                first = Origin("user", document, last.key, position=document.position(earlier.start))
                message = f"{keys.dotted(last.key)} is written twice (a duplicate key)"
                stack.findings.append(Finding("fatal", "duplicate-key", first, message, related=layer.origin(last.key)))
    if "review" in layer.data and "diff" in layer.data:
        message, hint = "review is the old name of diff, and both are set", "Keep diff."
        stack.findings.append(Finding("fatal", "conflict", layer.origin(("review",)), message, hint))
    for key in report.nulls:
        layer.take(key)
    if "diff" not in layer.data:
        layer.rename(("review",), ("diff",))
    for key in report.unknown:
        layer.withdraw(key, "ignored", "Codexify does not know this key")
