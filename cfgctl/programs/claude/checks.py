"""What validate says about Claude Code's settings, beyond what it drops."""

import os
import re
from collections.abc import Iterator

from cfgctl.checks import common
from cfgctl.model import Code, Scope, Table, keys
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_checks
from cfgctl.resolve import Finding, Layer, Origin, numbered, warning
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
        excluded = keys.typed(layer.data, ("sandbox", "excludedCommands"), list)
        for position, command in numbered(excluded):
            if keys.is_bare(command) and {f"{command} *", f"{command}:*"}.isdisjoint(excluded):
                message = f"this entry of excludedCommands covers {command} only when it has no arguments"
                origin = layer.origin(("sandbox", "excludedCommands", position))
                yield warning(Code.DEAD_RULE, origin, message, f'Write "{command} *".')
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
            if "Tool" in event or event.startswith("Permission"):
                yield from _rule_as_matcher(layer.origin(("hooks", event, group_position, "matcher")), group)
            for position, handler in numbered(group.get("hooks", [])):
                command = keys.typed(handler, ("command",), str)
                origin = layer.origin(("hooks", event, group_position, "hooks", position, "command"))
                yield from _unset_variables(origin, command, layer)
                # A personal hook may be meant for other projects.
                is_anchored = any(mark in f" {command}" for mark in (" /", " ~", "$HOME"))
                if is_of_project or (is_anchored and "CLAUDE_PROJECT_DIR" not in command):
                    yield from common.hook_script(env, origin, command, {"CLAUDE_PROJECT_DIR": project}, project)


def _rule_as_matcher(origin: Origin, group: Table) -> Iterator[Finding]:
    """Bash(.*) and Read(Mcp.*) are left alone, since as regular expressions they do match tools."""
    for alternative in re.findall(r"(?:[^|(]|\([^()]*\))+", keys.typed(group, ("matcher",), str)):
        found = re.fullmatch(r"(\w+)\((?![?|])([^()]+)(?<!\|)\)", alternative)
        if (
            found
            and found[1] in rule_checks.KNOWN_TOOLS
            and not re.fullmatch(r"(?:[A-Z][\w|]*)?(?:\.\*)?", found[2][:40])
        ):
            message = f"the matcher {alternative} never matches: a matcher is compared with the tool's name alone"
            yield warning(
                Code.BAD_HOOK, origin, message, f"Write {found[1]} here, and put the rule in the hook's `if`."
            )


def _unset_variables(origin: Origin, command: str, layer: Layer) -> Iterator[Finding]:
    for name in dict.fromkeys(re.findall(r"\$\{?(CLAUDE_(?:TOOL_\w+|FILE_PATHS?))\b", command)):
        if f"{name}=" not in command and name not in keys.typed(layer.data, ("env",), dict):
            hint = "A hook gets the call as JSON on its standard input: jq -r .tool_input.file_path, for example."
            yield warning(Code.BAD_HOOK, origin, f"this hook reads ${name}, which Claude Code never sets", hint)
