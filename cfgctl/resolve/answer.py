"""What a program obeys for one key."""

from dataclasses import replace
from typing import Any, NamedTuple

from cfgctl.model import MISSING, Code, Key, Refused, Scope
from cfgctl.resolve.findings import Finding, Origin
from cfgctl.resolve.layers import Layer
from cfgctl.resolve.stack import Resolution, Stack


class Answer(NamedTuple):
    stack: Resolution
    key: Key
    value: Any  # MISSING if it is not set, or if the program does not start
    origin: Origin | None


def obstacles(stack: Stack) -> list[Finding]:
    """The faults that leave the program with no values at all. A missing work folder can still come from a flag."""
    return [finding for finding in stack.findings if finding.fatal and finding.code is not Code.NO_WORK_DIR]


def refuse_if_unread(stack: Stack) -> None:
    """The program may well read a file that is past cfgctl's limits, so any answer would be a guess."""
    for finding in stack.findings:
        if finding.code == Code.OVER_LIMIT:
            raise Refused(f"{finding.origin.file}: {finding.message}")


def holding(stack: Resolution, key: Key) -> Resolution:
    """The layers to ask about a key. For allowed_sandbox_modes, say, that is requirements.toml as it is written."""
    side = stack.program.side_layer(key)
    if not side:
        return stack
    layers = [Layer(layer.name, layer.document, None if layer.name is side else {}) for layer in stack.layers]
    for own, layer in zip(layers, stack.layers, strict=True):
        own.withdrawn = [] if layer.name is side else layer.withdrawn
    return replace(stack, spec=stack.program.root(side), layers=tuple(layers))


def answer_for(stack: Resolution, key: Key) -> Answer:
    stack = holding(stack, key)
    spec, value, origin = stack.spec.find(key), stack.value(key), stack.origin(key)
    if spec and spec.row.switch and isinstance(value, dict):
        # A feature with options is still on or off.
        value, origin = stack.value((*key, spec.row.switch)), stack.origin((*key, spec.row.switch))
    if value is MISSING and spec and spec.row.default is not MISSING and not stack.named(Scope.DEFAULT):
        value, origin = spec.row.default, Origin(Scope.DEFAULT)
    return Answer(stack, key, MISSING, None) if obstacles(stack) else Answer(stack, key, value, origin)
