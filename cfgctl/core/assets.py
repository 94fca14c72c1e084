"""The other files of a set-up, and the decisions that their rules give."""

from __future__ import annotations

from collections.abc import Iterator

from cfgctl.core.findings import Finding, Origin
from cfgctl.core.stack import Stack

KINDS = ("config", "instructions", "skills", "rules", "hooks", "agents", "mcp")


class Part:
    """One thing in a file: a hook, a server, a role. `state` is a word or two; `on` is whether it has effect."""

    __slots__ = ("line", "name", "on", "state")

    def __init__(self, name: str, state: str, on: bool, line: int | None = None) -> None:
        self.name = name
        self.state = state
        self.on = on
        self.line = line


class Asset:
    """A file that the program looks at. It starts as loaded and active, until something says otherwise."""

    def __init__(self, kind: str, file: str, layer: str, name: str | None = None) -> None:
        self.kind = kind
        self.file = file
        self.layer = layer
        self.name = name
        self.exists = self.loaded = self.active = True
        self.truncated = self.broken = False
        self.reason: str | None = None
        self.parts: list[Part] = []
        self.budget: tuple[int, int, int, int] | None = None  # bytes: spent before it, taken, its size, the whole
        self.findings: list[Finding] = []

    def passed_over(self, reason: str, warning: str | None = None, hint: str | None = None) -> Asset:
        """With a code in `warning`, validate reports it too."""
        self.loaded = self.active = False
        self.reason = reason
        if warning:
            self.findings.append(Finding("warning", warning, self.origin(), f"this file is not read: {reason}", hint))
        return self

    def rejected(self, *findings: Finding) -> Asset:
        self.passed_over(findings[0].message).broken = True
        self.findings += findings
        return self

    def origin(self, line: int = 1, column: int = 1) -> Origin:
        return Origin(self.layer, file=self.file, position=(line, column))


class Match:
    """A rule that matched. `decides` is false for one that lost."""

    def __init__(self, rule: str, decision: str, origin: Origin, subject: str, note: str | None = None) -> None:
        self.rule = rule
        self.decision = decision
        self.origin = origin
        self.subject = subject
        self.note = note
        self.decides = False


class Decision:
    """`decision` is None where files cannot tell."""

    def __init__(self, decision: str | None, reason: str, matches: list[Match] | None = None) -> None:
        self.decision = decision
        self.reason = reason
        self.matches = matches or []
        self.idle: list[Match] = []  # rules that would match, each with a note on why it is not in force
        self.findings: list[Finding] = []


def listed(stack: Stack, kind: str | None = None) -> list[Asset]:
    files = stack.program.part("files")
    found = list(_config(stack)) if kind in (None, "config") else []
    for wanted in files.KINDS if files else ():
        if kind in (None, wanted):
            found += files.assets(stack, wanted)
    return sorted(found, key=lambda asset: KINDS.index(asset.kind))


def _config(stack: Stack) -> Iterator[Asset]:
    faulty = {finding.origin.file: finding for finding in reversed(stack.findings) if finding.severity == "error"}
    seen = set()
    for layer in stack.layers:
        if not layer.path or layer.path in seen:
            continue
        seen.add(layer.path)
        asset = Asset("config", layer.path, layer.name)
        asset.exists = bool(layer.document and layer.document.exists)
        if layer.state != "active":
            asset.passed_over(layer.reason if layer.reason and asset.exists else "there is no such file")
        if layer.path in faulty and asset.exists:
            asset.broken, asset.reason = True, faulty[layer.path].message
        yield asset
