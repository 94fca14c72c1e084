"""What a program obeys for one key, with the evidence."""

from __future__ import annotations

from typing import Any

from cfgctl import keys
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Refused


def obstacles(stack: Stack) -> list[Finding]:
    """The faults that leave the program with no values at all."""
    harmless = stack.facts.get("harmless_to_values", ())
    return [finding for finding in stack.findings if finding.fatal and finding not in harmless]


def refuse_if_unread(stack: Stack) -> None:
    """The program may well read a file that is past cfgctl's limits, so any answer would be a guess."""
    for finding in stack.findings:
        if finding.code == "over-limit":
            raise Refused(f"{finding.origin.file}: {finding.message}")


def holding(stack: Stack, key: Key) -> Stack:
    """A key of a file with keys of its own, such as a file of limits, is answered from that file as it is written."""
    side = stack.program.side_root(key) if stack.spec is stack.program.catalog.spec() else None
    if not side:
        return stack
    own = Stack(stack.program, stack.env)
    own.spec, own.findings, own.facts = side[1], stack.findings, stack.facts
    for layer in stack.layers:
        own.layers.append(Layer(layer.name, layer.document, None if layer.name == side[0] else {}))
        own.layers[-1].withdrawn = [] if layer.name == side[0] else layer.withdrawn
    return own


class Answer:
    def __init__(self, stack: Stack, key: Key) -> None:
        self.stack = stack = holding(stack, key)
        self.key = key
        self.spec = stack.spec.find(key)
        self.is_known = stack.spec.knows(key)
        dormant = [f"Here it has no effect: {why}." for at, why in stack.dormant.items() if keys.within(key, at)]
        self.note = next(iter(dormant), stack.notes.get(key)) if key else None
        self.value: Any = stack.value(key)
        self.origin = stack.origin(key)
        if self.spec and "switch" in self.spec.row and isinstance(self.value, dict):
            # A feature with options is still on or off.
            switch = (*key, self.spec.row["switch"])
            self.value, self.origin = stack.value(switch), stack.origin(switch)
        if self.value is MISSING and self.spec and "default" in self.spec.row and not stack.named("default"):
            self.value, self.origin = self.spec.row["default"], Origin("default")
        if obstacles(stack):
            self.value, self.origin = MISSING, None
