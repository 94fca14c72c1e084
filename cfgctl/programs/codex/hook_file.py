"""The faults for which Codex drops a whole hooks.json, or a whole [hooks] table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core import suggest
from cfgctl.core.document import Document
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.shapes import Fault, Report
from cfgctl.model import Key
from cfgctl.programs.codex import JSON, PROGRAM

_LOST = "Codex drops every hook in this file"
_BY_EVENT = 'Key hooks by event: {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": […]}]}}.'
_NULLABLE = (
    "description", "matcher", "timeout", "statusMessage", "commandWindows", "command_windows", "onFailure",
    "additionalContextLimit",
)  # fmt: skip


def findings(layer: str, document: Document) -> Iterator[Finding]:
    """Errors drop the file. The other findings are its unknown keys."""
    if document.problem:
        yield unreadable("error", layer, document, _LOST)
        return
    is_inline = document.dialect is not JSON
    data = {"hooks": document.data["hooks"]} if is_inline else document.data
    report = Report(data, PROGRAM.catalog.spec(section="hooks"), table="a table" if is_inline else "an object")
    faults = [fault for fault in report.faults if not _is_tolerated(fault.key, keys.dig(data, fault.key))]
    for fault in (*faults, *_handler_faults(report, data), *_spelling_faults(report, document)):
        message, hint = f"{keys.dotted(fault.key)} {fault.text}", _BY_EVENT if fault.key == ("hooks",) else None
        fix = "unsafe" if hint and not is_inline else None
        yield Finding("error", fault.code, Origin(layer, document, fault.key), message, hint, cost=_LOST, fix=fix)
    for key in () if is_inline else report.unknown:
        # A handler in the place of a group is told once, as a hook that never runs.
        if len(key) != 4 or "type" not in keys.dig(data, key[:3]):
            meant = suggest.for_key(PROGRAM, key, root=report.spec)
            message = f"{keys.dotted(key)} is not known to Codex {PROGRAM.catalog.release}, and does nothing there"
            hint = meant.hint if meant else None
            yield Finding("warning", "unknown-key", Origin(layer, document, key), message, hint)


def _is_tolerated(key: Key, value: Any) -> bool:
    is_events_or_group = key[0] == "hooks" and len(key) in (1, 3)
    return (value is None and key[-1] in _NULLABLE) or (value == [] and is_events_or_group)


def _handler_faults(report: Report, data: Any) -> Iterator[Fault]:
    for key, handler in keys.expand(("hooks", "*", "*", "hooks", "*"), data):
        kind = keys.dig(handler, ("type",)) if report.spec.find(key) else None
        if kind == "command" and "commandWindows" in handler and "command_windows" in handler:
            yield Fault("conflict", (*key, "command_windows"), None, "is another name of commandWindows; both are set")
        if kind == "mcp_tool" and _holds_null(keys.typed(handler, ("input",), dict)):
            yield Fault("bad-value", (*key, "input"), None, "cannot hold null")
        if kind in ("command", "mcp_tool") and keys.typed(handler, ("timeout",), int) >= 2**64:
            yield Fault("bad-value", (*key, "timeout"), None, "is too large")


def _holds_null(value: Any) -> bool:
    return value is None or any(_holds_null(member) for _, member in keys.members(value))


def _spelling_faults(report: Report, document: Document) -> Iterator[Fault]:
    unknown = set(report.unknown)
    for _, last in document.outline.repeated() if document.repeats_names else ():
        if report.spec.find(last.key) and last.key not in unknown and "input" not in last.key[:-1]:
            yield Fault("duplicate-key", last.key, None, "is written twice")
    if re.search(r"\\u[dD][89a-fA-F]", document.text):
        for key, value in keys.expand(("hooks", "*", "*", "hooks", "*", "*"), document.data):
            if report.spec.find(key[:-1]) and isinstance(value, str) and re.search("[\ud800-\udfff]", value):
                yield Fault("syntax", key, None, "holds half of a surrogate pair")
