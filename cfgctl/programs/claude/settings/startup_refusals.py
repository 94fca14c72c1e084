"""Managed settings that are valid, and yet keep Claude Code from starting."""

import os
import re

from cfgctl.model import Code, Key, Scope, Severity
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.resolve import Finding

_VERSION = r"[v=]?(\d{1,9})\.(\d{1,9})\.(\d{1,9})(-[\w.-]+)?(\+.*)?"
_PROVIDER_VARIABLES = ("CLAUDE_CODE_USE_", "ANTHROPIC_BASE_URL")


def check(stack: ClaudeBuilder) -> None:
    if any(layer.data for layer in stack.named(Scope.MANAGED)):
        _check_version(stack)
        _check_providers(stack)
        if _managed(stack, "forceLoginOrgUUID") == []:
            refuse(stack, ("forceLoginOrgUUID",), "forceLoginOrgUUID allows no organization")
        helper = stack.value(("policyHelper", "path"))
        if isinstance(helper, str) and not os.path.isabs(helper):
            refuse(stack, ("policyHelper", "path"), "policyHelper.path must be an absolute path")


def _managed(stack: ClaudeBuilder, name: str) -> object:
    given = [value for layer, value in stack.offers((name,)) if layer.name == Scope.MANAGED]
    return next((value for value in reversed(given) if value), given[-1] if given else None)


def refuse(stack: ClaudeBuilder, key: Key, message: str) -> None:
    # Checked alone, a policy may be meant for other releases and machines.
    severity = Severity.WARNING if stack.env.isolated else Severity.FATAL
    stack.findings.append(Finding(severity, Code.CONFLICT, stack.blame(key), message))


def _check_version(stack: ClaudeBuilder) -> None:
    for name, sign in (("requiredMinimumVersion", 1), ("requiredMaximumVersion", -1)):
        found = re.fullmatch(_VERSION, stack.typed((name,), str).strip())
        if found:
            release = stack.program.catalog.release
            # A pre-release comes before its release.
            wanted = [*map(int, found.groups()[:3]), not found[4]]
            known = [*map(int, release.split(".")), True]
            if (wanted > known) - (wanted < known) == sign:
                refuse(stack, (name,), f"{name} rules out Claude Code {release}, the release that cfgctl describes")


def _check_providers(stack: ClaudeBuilder) -> None:
    allowed = stack.value(("allowedProviders",))
    if not isinstance(allowed, list) or "anthropic" in allowed:
        return
    variables = [*stack.env.variables, *stack.typed(("env",), dict)]
    may_go_elsewhere = stack.env.isolated or stack.offers(("forceLoginGatewayUrl",))
    if not allowed:
        refuse(stack, ("allowedProviders",), "allowedProviders allows no provider")
    elif not may_go_elsewhere and not any(name.startswith(_PROVIDER_VARIABLES) for name in variables):
        refuse(stack, ("allowedProviders",), 'allowedProviders leaves out "anthropic", and no other provider is set up')
