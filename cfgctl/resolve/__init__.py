"""From layers to the values that a program obeys, for any program."""

from cfgctl.resolve.builder import Builder
from cfgctl.resolve.findings import Finding, Origin, error, unreadable, warning
from cfgctl.resolve.layers import Draft, Layer, numbered
from cfgctl.resolve.program import Program
from cfgctl.resolve.stack import Resolution, Stack

__all__ = [
    "Builder", "Draft", "Finding", "Layer", "Origin", "Program", "Resolution", "Stack", "error", "numbered",
    "unreadable", "warning",
]  # fmt: skip
