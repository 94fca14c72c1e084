"""What Claude Code makes of one settings file."""

from __future__ import annotations

import re
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.core.env import MIB
from cfgctl.core.findings import Finding, unreadable
from cfgctl.core.layers import Layer, numbered
from cfgctl.core.shapes import Fault, Report, counted, listing
from cfgctl.core.stack import Stack
from cfgctl.formats import json
from cfgctl.model import Key, Problem, Table
from cfgctl.programs.claude import JSON, costs, guards, refinements, rewriting, rule_syntax, sandbox_lists
from cfgctl.programs.claude.costs import NO_START

LARGEST = 2 * MIB
_OPEN_BLOCKS = ("permissions", "sandbox", "attribution")
# The program's schema leaves these out, so the catalog cannot vouch for all their members.
_UNDECLARED_TABLES = {
    "breakReminder": ("enabled", "intervalMinutes", "breakThresholdMinutes", "message"),
    "quietHours": ("enabled", "start", "end"),
}
_OPEN_THROUGHOUT = ("footerLinksRegexes", "spinnerTipsOverride", "spellcheck", "modelSettings")


def prepare(stack: Stack, layer: Layer) -> None:
    document = layer.document
    if document and document.problem:
        finding = unreadable("fatal" if layer.name == "managed" else "error", layer.name, document)
        _drop(stack, layer, [finding], _as_meant(document.text))
    elif document and len(document.raw or b"") > LARGEST:
        message = "the file is larger than 2 MiB, the most that Claude Code reads"
        severity = "fatal" if layer.name == "managed" else "error"
        _drop(stack, layer, [Finding(severity, "unreadable-file", layer.origin(), message)], layer.data)
    elif layer.data:
        _read(stack, layer)


def _read(stack: Stack, layer: Layer) -> None:
    written = layer.data
    rewriting.before_checking(layer)
    has_sandbox_lists = not {"filesystem", "network"}.isdisjoint(keys.typed(layer.data, ("sandbox",), dict))
    if has_sandbox_lists:
        sandbox_lists.before_checking(stack, layer)
    report = layer.report = Report(layer.data, stack.spec, table="an object")
    faults = [*report.faults, *refinements.faults(layer.data, stack.spec)]
    if faults or report.unknown:
        strays = list(guards.strays(written, faults, stack.spec, layer.name == "managed"))
        faults = strays + [fault for fault in faults if all(fault.key != stray.key for stray in strays)]
    findings = list(costs.charge_all(stack, layer, faults)) if faults else []
    if "permissions" in layer.data:
        _drop_malformed_rules(stack, layer, written)
    if findings:
        if layer.name == "cli" and _needs_sandbox(written, faults):
            findings[0].fatal = True
        _drop(stack, layer, findings, written)
        return
    for key in report.nulls:
        layer.take(key)
    for key in report.unknown:
        if not _is_kept(layer, key) and not sandbox_lists.owns(key, stack.env.platform):
            layer.withdraw(key, "ignored", "Claude Code does not know this key")
    for table in filter(layer.data.__contains__, _UNDECLARED_TABLES):
        for name in set(layer.data[table]).difference(_UNDECLARED_TABLES[table]):
            layer.withdraw((table, name), "ignored", "Claude Code does not know this key")
    for key, spec, value in report.marked:
        _apply_marks(layer, key, spec, value)
    rewriting.after_checking(layer)
    if has_sandbox_lists:
        sandbox_lists.rewrite(stack, layer)


def _apply_marks(layer: Layer, key: Key, spec: Spec, value: Any) -> None:
    scopes = spec.get("scopes")
    if isinstance(value, str):
        scopes = spec.get("value_scopes", {}).get(value, scopes)
        if value in spec.get("value_aliases", ()) and layer.get(key) == value:
            layer.put(key, spec.row["value_aliases"][value])
    if scopes and layer.name not in scopes:
        what = keys.string(value) if "value_scopes" in spec.row else "this key"
        places = listing(["--settings" if scope == "cli" else scope for scope in scopes], "or")
        layer.withdraw(
            key, "ignored", f"{what} counts only in {places} settings", f"Move it to {places} settings.", "ignored-key"
        )


def _is_kept(layer: Layer, key: Key) -> bool:
    """Whether an unknown member stays in the merged settings."""
    if len(key) == 2 and key[0] in _OPEN_BLOCKS:
        return layer.name != "managed" or layer.get(key) is not None
    return len(key) == 1 or key[0] in _OPEN_THROUGHOUT


def _drop_malformed_rules(stack: Stack, layer: Layer, written: Table) -> None:
    for name in rule_syntax.LISTS:
        rules = keys.typed(layer.data, ("permissions", name), list)
        for position, rule in list(numbered(rules)):
            why = (
                rule_syntax.malformed(rule, name == "allow")
                if isinstance(rule, str) and not rule_syntax.is_usual(rule)
                else None
            )
            if why:
                key: Key = ("permissions", name, position)
                message = f"the {name} rule {keys.string(rule)} is malformed: {why[0]}"
                cost = "Claude Code skips this rule"
                stack.findings.append(Finding("error", "bad-rule", layer.origin(key), message, why[1], cost=cost))
                layer.withdraw(key, "ignored", why[0], why[1])
        key = ("permissions", name)
        if layer.name == "managed" and name != "allow" and layer.get(key) == [] and keys.dig(written, key):
            layer.take(key)
            last = next(finding for finding in reversed(stack.findings) if finding.origin.key[:2] == key)
            costs.withhold_grants(layer, key, last)


def _needs_sandbox(written: Table, faults: list[Fault]) -> bool:
    is_broken = any(fault.key in (("sandbox",), ("sandbox", "enabled")) for fault in faults)
    return (is_broken and written.get("sandbox") is not None) or keys.dig(written, ("sandbox", "enabled")) is True


def _drop(stack: Stack, layer: Layer, findings: list[Finding], meant: Table) -> None:
    counts = [(len(keys.typed(meant, ("permissions", name), list)), f"{name} rule") for name in rule_syntax.LISTS]
    counts.append((sum(1 for _ in keys.expand(("hooks", "*", "*", "hooks", "*"), meant)), "hook"))
    lost = listing([counted(count, noun) for count, noun in counts if count], "and")
    for finding in findings:
        finding.cost = NO_START if finding.fatal else f"this file is dropped{f', and {lost} with it' if lost else ''}"
    stack.findings += findings
    layer.data, layer.withdrawn = meant, []
    layer.switch_off("broken", "the file is dropped")


def _as_meant(text: str) -> Table:
    """What a file that does not parse would have said, as far as comments and stray commas are its only faults."""

    for noise in (r"//.*|/\*[\s\S]*?(?:\*/|\Z)", r",(?=\s*[}\]])"):
        text = re.sub(f"({json.STRING})|{noise}", lambda found: found[1] or "", text)
    try:
        return JSON.parse(text)[0]
    except Problem:
        return {}
