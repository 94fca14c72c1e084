"""What Claude Code makes of one settings file, and what each mistake in it costs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.core.env import MIB
from cfgctl.core.findings import Finding, unreadable
from cfgctl.core.layers import Layer, numbered
from cfgctl.core.shapes import Fault, Report, counted, listing
from cfgctl.core.stack import Stack
from cfgctl.formats import json
from cfgctl.model import MISSING, Key, Problem, Table
from cfgctl.programs.claude import JSON, rewriting, rule_syntax

LARGEST = 2 * MIB
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
NO_START = "Claude Code does not start"


def prepare(stack: Stack, layer: Layer) -> None:
    document = layer.document
    if document and document.problem:
        problem = document.problem
        is_fatal = layer.name == "managed" and problem.code != "unreadable-file"
        finding = unreadable("fatal" if is_fatal else "error", layer.name, document)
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
    report = layer.report = Report(layer.data, stack.spec, table="an object")
    findings: list[Finding] = []
    for fault in (*report.faults, *_stray_guards(layer.data, report)):
        findings += _charge(stack, layer, fault)
    _drop_malformed_rules(stack, layer)
    if findings:
        if layer.name == "cli" and _needs_sandbox(written, report.faults):
            findings[0].fatal = True
        _drop(stack, layer, findings, written)
        return
    for key in report.nulls:
        layer.take(key)
    for key in report.unknown:
        if _is_stripped(key):
            layer.withdraw(key, "ignored", "Claude Code does not know this key")
    for key, spec, value in report.marked:
        _apply_marks(layer, key, spec, value)
    rewriting.after_checking(layer, stack.env.platform)


def _apply_marks(layer: Layer, key: Key, spec: Spec, value: Any) -> None:
    scopes = spec.get("scopes")
    if isinstance(value, str):
        scopes = spec.get("value_scopes", {}).get(value, scopes)
        if value in spec.get("value_aliases", ()):
            layer.put(key, spec.row["value_aliases"][value])
    if scopes and layer.name not in scopes:
        what = keys.string(value) if "value_scopes" in spec.row else "this key"
        places = listing(["--settings" if scope == "cli" else scope for scope in scopes], "or")
        layer.withdraw(
            key, "ignored", f"{what} counts only in {places} settings", f"Move it to {places} settings.", "ignored-key"
        )


def _is_stripped(key: Key) -> bool:
    return key[0] in ("statusLine", "worktree", "hooks") or key[:2] == ("sandbox", "network")


def _charge(stack: Stack, layer: Layer, fault: Fault) -> list[Finding]:
    """Apply what one fault costs. A fault that costs the whole file is returned instead."""
    row = fault.spec.row if fault.spec else {}
    key, prefix = fault.key, "managed_" if layer.name == "managed" else ""
    is_guard = key[0] == "hooks" and len(key) > 1 and key[1] in GUARD_EVENTS
    if layer.name == "managed":
        cost = row.get("managed", "key")
    elif is_guard:
        cost = "file"
    else:
        cost = row.get("bad_enum" if fault.code == "bad-value" and "bad_enum" in row else "bad", "file")
    finding = Finding("warning", fault.code, layer.origin(key), f"{keys.dotted(layer.written(key))} {fault.text}")
    if cost == "file":
        finding.severity = "error"
        return [finding]
    if cost == "start":
        finding.severity, finding.fatal, finding.cost = "error", True, NO_START
    elif cost == "becomes":
        _replace(layer, key, row[prefix + "becomes"], finding)
    elif cost == "key":
        lost = ("hooks",) if is_guard else key[: len(key) - row.get(prefix + "loses", 0)]
        finding.cost = f"Claude Code drops {keys.dotted(lost)}"
        if lost[0] in ("permissions", "hooks") or layer.name == "managed":
            finding.severity = "error"
        layer.withdraw(lost, "ignored", finding.message)
        if layer.name == "managed" and key in (("permissions", "deny"), ("permissions", "ask")):
            _withhold_grants(layer, finding)
    stack.findings.append(finding)
    return []


def _replace(layer: Layer, key: Key, strict: Any, finding: Finding) -> None:
    value = layer.get(key)
    if value is MISSING:
        return
    if value is None and layer.name == "managed":
        layer.take(key)
        finding.cost = f"Claude Code drops {keys.dotted(key)}"
        return
    if isinstance(strict, bool) and value in ("true", "false"):
        strict = value == "true"
    layer.put(key, strict)
    finding.severity = "error" if layer.name == "managed" else "warning"
    finding.cost = "Claude Code puts a strict value in its place"


def _withhold_grants(layer: Layer, finding: Finding) -> None:
    why = "the restrictions beside it cannot be read"
    layer.withdraw(("permissions", "allow"), "ignored", why)
    layer.withdraw(("permissions", "additionalDirectories"), "ignored", why)
    if layer.get(("permissions", "defaultMode")) not in (MISSING, "plan", "dontAsk"):
        layer.put(("permissions", "defaultMode"), "default")
    finding.cost = f"{finding.cost}, and the allow rules beside it"


def _stray_guards(data: Table, report: Report) -> Iterator[Fault]:
    """Claude Code would sooner drop a file than run without a guard hook that was put in the wrong place."""
    for key in report.unknown:
        value = keys.dig(data, key)
        below = [((*key, name), held) for name, held in keys.members(value)] if len(key) == 1 else []
        for place, held in [(key, value), *below]:
            if place[-1] in GUARD_EVENTS and isinstance(held, list) and held:
                yield Fault("misplaced-key", place, None, 'belongs inside "hooks"')
    for key, _ in keys.expand(("hooks", "*"), data) if isinstance(data.get("hooks"), list) else ():
        if any(event in str(keys.dig(data, key)) for event in GUARD_EVENTS):
            yield Fault("wrong-type", key[:1], None, "must be an object with a list for each event")


def _drop_malformed_rules(stack: Stack, layer: Layer) -> None:
    for name in rule_syntax.LISTS if "permissions" in layer.data else ():
        rules = keys.typed(layer.data, ("permissions", name), list)
        for position, rule in list(numbered(rules)):
            why = rule_syntax.malformed(rule, name == "allow") if isinstance(rule, str) else None
            if why:
                key = ("permissions", name, position)
                message = f"the {name} rule {keys.string(rule)} is malformed: {why[0]}"
                cost = "Claude Code skips this rule"
                stack.findings.append(Finding("error", "bad-rule", layer.origin(key), message, why[1], cost=cost))
                layer.withdraw(key, "ignored", why[0], why[1])


def _needs_sandbox(written: Table, faults: list[Fault]) -> bool:
    is_broken = any(fault.key in (("sandbox",), ("sandbox", "enabled")) for fault in faults)
    return is_broken or keys.dig(written, ("sandbox", "enabled")) is True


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
