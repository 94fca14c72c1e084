"""The faults for which Codex drops a whole hooks.json, or a whole [hooks] table."""

import re
from collections.abc import Iterator
from typing import Any

from cfgctl.catalog import Fault, ShapeCheck, suggest
from cfgctl.formats import Document
from cfgctl.model import Code, Key, Scope, Severity, Tier, keys
from cfgctl.programs.codex import JSON, PROGRAM
from cfgctl.resolve import Finding, Origin, unreadable, warning

_LOST = "Codex drops every hook in this file"
_BY_EVENT = 'Key hooks by event: {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": […]}]}}.'
_NULLABLE = (
    "description", "matcher", "timeout", "statusMessage", "commandWindows", "command_windows", "onFailure",
    "additionalContextLimit",
)  # fmt: skip


def findings(layer: Scope, document: Document) -> Iterator[Finding]:
    """Errors drop the file. The other findings are its unknown keys."""
    if document.problem:
        yield unreadable(Severity.ERROR, layer, document, _LOST)
        return
    is_inline = document.dialect is not JSON
    data = {"hooks": document.data["hooks"]} if is_inline else document.data
    report = ShapeCheck(data, PROGRAM.catalog.spec(section="hooks"), table="a table" if is_inline else "an object")
    faults = [fault for fault in report.faults if not _is_tolerated(fault.key, keys.dig(data, fault.key))]
    for fault in (*faults, *_handler_faults(report, data), *_spelling_faults(report, document)):
        message, hint = fault.message, _BY_EVENT if fault.key == ("hooks",) else None
        fix = Tier.UNSAFE if hint and not is_inline else None
        yield Finding(
            Severity.ERROR, fault.code, Origin(layer, document, fault.key), message, hint, cost=_LOST, fix=fix
        )
    for key in () if is_inline else report.unknown:
        # A handler in the place of a group is told once, as a hook that never runs.
        if len(key) != 4 or "type" not in keys.dig(data, key[:3]):
            meant = suggest.for_key(report.spec, key)
            message = f"{keys.dotted(key)} is not known to {PROGRAM.described}, and does nothing there"
            hint = meant.hint if meant else None
            yield warning(Code.UNKNOWN_KEY, Origin(layer, document, key), message, hint)


def _is_tolerated(key: Key, value: Any) -> bool:
    is_events_or_group = key[0] == "hooks" and len(key) in (1, 3)
    return (value is None and key[-1] in _NULLABLE) or (value == [] and is_events_or_group)


def _handler_faults(report: ShapeCheck, data: Any) -> Iterator[Fault]:
    for key, handler in keys.expand(("hooks", "*", "*", "hooks", "*"), data):
        kind = keys.dig(handler, ("type",)) if report.spec.find(key) else None
        if kind == "command" and "commandWindows" in handler and "command_windows" in handler:
            yield Fault(Code.CONFLICT, (*key, "command_windows"), "is another name of commandWindows; both are set")
        if kind == "mcp_tool" and _holds_null(keys.typed(handler, ("input",), dict)):
            yield Fault(Code.BAD_VALUE, (*key, "input"), "cannot hold null")
        if kind in ("command", "mcp_tool") and keys.typed(handler, ("timeout",), int) >= 2**64:
            yield Fault(Code.BAD_VALUE, (*key, "timeout"), "is too large")


def _holds_null(value: Any) -> bool:
    return value is None or any(_holds_null(member) for _, member in keys.members(value))


def _spelling_faults(report: ShapeCheck, document: Document) -> Iterator[Fault]:
    unknown = set(report.unknown)
    for _, last in document.outline.repeated() if document.repeats_names else ():
        if report.spec.find(last.key) and last.key not in unknown and "input" not in last.key[:-1]:
            yield Fault(Code.DUPLICATE_KEY, last.key, "is written twice")
    if re.search(r"\\u[dD][89a-fA-F]", document.text):
        for key, value in keys.expand(("hooks", "*", "*", "hooks", "*", "*"), document.data):
            if report.spec.find(key[:-1]) and isinstance(value, str) and re.search("[\ud800-\udfff]", value):
                yield Fault(Code.SYNTAX, key, "holds half of a surrogate pair")
