"""What validate says about Claude Code's settings, beyond what it drops."""

import os
from collections.abc import Iterator

from cfgctl.checks import common
from cfgctl.model import Code, Scope, keys
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_checks
from cfgctl.resolve import Finding, Layer, numbered, warning
from cfgctl.system import Env

_LITERAL = (("env", "*"), ("permissions", "additionalDirectories", "*"))
_NOT_EXPANDED = "Settings are used as written. Export the variable in your shell, or write its value."


def check(stack: ClaudeResolution) -> Iterator[Finding]:
    layers = [layer for layer in stack.layers if layer.report and layer.document]
    yield from rule_checks.check(stack, layers)
    for layer in layers:
        yield from common.literal_variables(layer, _LITERAL, _NOT_EXPANDED)
        if not stack.env.isolated:
            yield from _overridden_variables(stack, layer)
        if "hooks" in layer.data:
            yield from _hooks(stack.env, layer)


def _overridden_variables(stack: ClaudeResolution, layer: Layer) -> Iterator[Finding]:
    for key, value in keys.expand(("env", "*"), layer.data):
        if stack.env.variables.get(str(key[1]), value) != value and stack.winner(key) is layer:
            message = f"{keys.dotted(key)} overrides the different value that {key[1]} has in your shell"
            hint = "Remove it here to let the shell decide."
            yield warning(Code.OVERRIDDEN_VARIABLE, layer.origin(key), message, hint)


def _hooks(env: Env, layer: Layer) -> Iterator[Finding]:
    is_of_project = layer.name in (Scope.PROJECT, Scope.LOCAL)
    project = os.path.dirname(os.path.dirname(layer.path or "")) if env.isolated else env.cwd
    for event, groups in keys.typed(layer.data, ("hooks",), dict).items():
        for group_position, group in numbered(groups):
            for position, handler in numbered(group.get("hooks", [])):
                command = keys.typed(handler, ("command",), str)
                # A personal hook may be meant for other projects.
                is_anchored = any(mark in f" {command}" for mark in (" /", " ~", "$HOME"))
                if is_of_project or (is_anchored and "CLAUDE_PROJECT_DIR" not in command):
                    origin = layer.origin(("hooks", event, group_position, "hooks", position, "command"))
                    yield from common.hook_script(env, origin, command, {"CLAUDE_PROJECT_DIR": project}, project)
