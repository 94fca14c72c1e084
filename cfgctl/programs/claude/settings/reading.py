"""What Claude Code makes of one settings file."""

import re
from typing import Any

from cfgctl.catalog import Fault, ShapeCheck, Spec
from cfgctl.formats.json import reader as json
from cfgctl.model import Code, Key, LayerState, Problem, Scope, Severity, Table, keys
from cfgctl.model.wording import counted, listing
from cfgctl.programs.claude import JSON
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.settings import fault_effects, guards, refinements, rewriting, sandbox_lists
from cfgctl.resolve import Draft, Finding, error, numbered, unreadable
from cfgctl.system import MIB

LARGEST = 2 * MIB
_OPEN_BLOCKS = ("permissions", "sandbox", "attribution")
# The program's schema leaves these out, so the catalog cannot vouch for all their members.
_UNDECLARED_TABLES = {
    "breakReminder": ("enabled", "intervalMinutes", "breakThresholdMinutes", "message"),
    "quietHours": ("enabled", "start", "end"),
}
_OPEN_THROUGHOUT = ("footerLinksRegexes", "spinnerTipsOverride", "spellcheck", "modelSettings")


def prepare(stack: ClaudeBuilder, layer: Draft) -> None:
    document, severity = layer.document, Severity.FATAL if layer.name == Scope.MANAGED else Severity.ERROR
    if document and document.problem:
        _drop(stack, layer, [unreadable(severity, layer.name, document)], _as_meant(document.text))
    elif document and len(document.raw or b"") > LARGEST:
        message = "the file is larger than 2 MiB, the most that Claude Code reads"
        _drop(stack, layer, [Finding(severity, Code.UNREADABLE_FILE, layer.origin(), message)], layer.data)
    elif layer.data:
        _read(stack, layer)


def _read(stack: ClaudeBuilder, layer: Draft) -> None:
    written = layer.data
    rewriting.before_checking(layer, stack.spec)
    has_sandbox_lists = not {"filesystem", "network"}.isdisjoint(keys.typed(layer.data, ("sandbox",), dict))
    if has_sandbox_lists:
        sandbox_lists.before_checking(stack, layer)
    report = layer.report = ShapeCheck(layer.data, stack.spec)
    faults = [*report.faults, *refinements.faults(layer.data, stack.spec)]
    if faults or report.unknown:
        strays = list(guards.strays(written, faults, stack.spec, layer.name == Scope.MANAGED))
        faults = strays + [fault for fault in faults if all(fault.key != stray.key for stray in strays)]
    findings = list(fault_effects.charge_all(stack, layer, faults)) if faults else []
    if "permissions" in layer.data:
        _drop_malformed_rules(stack, layer, written)
    if findings:
        if layer.name == Scope.CLI and _needs_sandbox(written, faults):
            findings[0] = findings[0]._replace(severity=Severity.FATAL)
        _drop(stack, layer, findings, written)
        return
    for key in report.nulls:
        layer.take(key)
    for key in report.unknown:
        if not _is_kept(layer, key) and not sandbox_lists.owns(key, stack.env.platform):
            layer.ignore(key, "Claude Code does not know this key")
    for table in filter(layer.data.__contains__, _UNDECLARED_TABLES):
        for name in set(layer.data[table]).difference(_UNDECLARED_TABLES[table]):
            layer.ignore((table, name), "Claude Code does not know this key")
    for key, spec, value in report.marked:
        _apply_marks(layer, key, spec, value)
    rewriting.after_checking(layer)
    if has_sandbox_lists:
        sandbox_lists.rewrite(stack, layer)


def _apply_marks(layer: Draft, key: Key, spec: Spec, value: Any) -> None:
    scopes = spec.row.scopes
    if isinstance(value, str):
        scopes = spec.row.value_scopes.get(value, scopes)
        if value in spec.row.value_aliases and layer.get(key) == value:
            layer.put(key, spec.row.value_aliases[value])
    if scopes and layer.name.value not in scopes:
        what = keys.string(value) if spec.row.value_scopes else "this key"
        places = listing(["--settings" if scope == "cli" else scope for scope in scopes], "or")
        layer.ignore(
            key, f"{what} counts only in {places} settings", f"Move it to {places} settings.", Code.IGNORED_KEY
        )


def _is_kept(layer: Draft, key: Key) -> bool:
    """Whether an unknown member stays in the merged settings."""
    if len(key) == 2 and key[0] in _OPEN_BLOCKS:
        return layer.name != Scope.MANAGED or layer.get(key) is not None
    return len(key) == 1 or key[0] in _OPEN_THROUGHOUT


def _drop_malformed_rules(stack: ClaudeBuilder, layer: Draft, written: Table) -> None:
    for name in rule_syntax.LISTS:
        rules = keys.typed(layer.data, ("permissions", name), list)
        for position, rule in list(numbered(rules)):
            is_odd = isinstance(rule, str) and not rule_syntax.is_usual(rule)
            why = rule_syntax.malformed(rule, name == "allow") if is_odd else None
            if why:
                key: Key = ("permissions", name, position)
                message = f"the {name} rule {keys.string(rule)} is malformed: {why[0]}"
                cost = "Claude Code skips this rule"
                stack.findings.append(error(Code.BAD_RULE, layer.origin(key), message, why[1], cost))
                layer.ignore(key, why[0], why[1])
        key = ("permissions", name)
        if layer.name == Scope.MANAGED and name != "allow" and layer.get(key) == [] and keys.dig(written, key):
            layer.take(key)
            last = next(finding for finding in reversed(stack.findings) if finding.origin.key[:2] == key)
            stack.findings[stack.findings.index(last)] = fault_effects.withhold_grants(layer, key, last)


def _needs_sandbox(written: Table, faults: list[Fault]) -> bool:
    is_broken = any(fault.key in (("sandbox",), ("sandbox", "enabled")) for fault in faults)
    return (is_broken and written.get("sandbox") is not None) or keys.dig(written, ("sandbox", "enabled")) is True


def _drop(stack: ClaudeBuilder, layer: Draft, findings: list[Finding], meant: Table) -> None:
    counts = [(len(keys.typed(meant, ("permissions", name), list)), f"{name} rule") for name in rule_syntax.LISTS]
    counts.append((sum(1 for _ in keys.expand(("hooks", "*", "*", "hooks", "*"), meant)), "hook"))
    lost = listing([counted(count, noun) for count, noun in counts if count], "and")
    cost = f"this file is dropped{f', and {lost} with it' if lost else ''}"
    stack.findings += [finding._replace(cost=cost) for finding in findings]
    layer.data, layer.withdrawn = meant, []
    layer.switch_off(LayerState.BROKEN, "the file is dropped")


def _as_meant(text: str) -> Table:
    """What a file that does not parse would have said, as far as comments and stray commas are its only faults."""

    for noise in (r"//.*|/\*[\s\S]*?(?:\*/|\Z)", r",(?=\s*[}\]])"):
        text = re.sub(f"({json.STRING})|{noise}", lambda found: found[1] or "", text)
    try:
        return JSON.parse(text)[0]
    except Problem:
        return {}
