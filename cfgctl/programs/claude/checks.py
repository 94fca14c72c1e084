"""What validate says about Claude Code's settings, beyond what it drops."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core import check as common
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer, numbered
from cfgctl.core.stack import Stack
from cfgctl.programs.claude import rule_checks

_NOT_EXPANDED = "Settings are used as written. Export the variable in your shell, or write its value."


def other_launches(stack: Stack) -> Iterator[tuple[Env, str, str]]:
    """Other ways to start on the same files: (how, when a cost applies, the worst that a finding may be)."""
    if stack.waits_for_trust:
        yield stack.env.but(trust_all=True), "", "error"


def check(stack: Stack) -> Iterator[Finding]:
    layers = [layer for layer in stack.layers if layer.report and layer.document]
    yield from rule_checks.check(stack, layers)
    for layer in layers:
        yield from common.literal_variables(
            layer, (("env", "*"), ("permissions", "additionalDirectories", "*")), _NOT_EXPANDED
        )
        if not stack.env.isolated:
            yield from _overridden_variables(stack, layer)
        if "hooks" in layer.data:
            yield from _hooks(stack.env, layer)


def _overridden_variables(stack: Stack, layer: Layer) -> Iterator[Finding]:
    for key, value in keys.expand(("env", "*"), layer.data):
        if stack.env.variables.get(str(key[1]), value) != value and stack.winner(key) is layer:
            message = f"{keys.dotted(key)} overrides the different value that {key[1]} has in your shell"
            yield Finding(
                "warning", "overridden-variable", layer.origin(key), message, "Remove it here to let the shell decide."
            )


def _hooks(env: Env, layer: Layer) -> Iterator[Finding]:
    is_of_project = layer.name in ("project", "local")
    project = os.path.dirname(os.path.dirname(layer.path or "")) if env.isolated else env.cwd
    for event, groups in keys.typed(layer.data, ("hooks",), dict).items():
        for group_position, group in numbered(groups):
            for position, handler in numbered(group.get("hooks", [])):
                command = keys.typed(handler, ("command",), str)
                # A personal hook may be meant for other projects.
                if is_of_project or (
                    "CLAUDE_PROJECT_DIR" not in command and any(mark in f" {command}" for mark in (" /", " ~", "$HOME"))
                ):
                    origin = layer.origin(("hooks", event, group_position, "hooks", position, "command"))
                    yield from common.hook_script(env, origin, command, {"CLAUDE_PROJECT_DIR": project}, project)
