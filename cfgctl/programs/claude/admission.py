"""Managed settings that are valid, and yet keep Claude Code from starting."""

from __future__ import annotations

import os
import re

from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.model import Key

_PROVIDER_VARIABLES = ("CLAUDE_CODE_USE_", "ANTHROPIC_BASE_URL")


def check(stack: Stack) -> None:
    if any(layer.data for layer in stack.named("managed")):
        _check_version(stack)
        _check_providers(stack)
        if _managed(stack, "forceLoginOrgUUID") == []:
            _refuse(stack, ("forceLoginOrgUUID",), "forceLoginOrgUUID allows no organization")
        helper = stack.value(("policyHelper", "path"))
        if isinstance(helper, str) and not os.path.isabs(helper):
            _refuse(stack, ("policyHelper", "path"), "policyHelper.path must be an absolute path")


def _managed(stack: Stack, name: str) -> object:
    given = [value for layer, value in stack.offers((name,)) if layer.name == "managed"]
    return next((value for value in reversed(given) if value), given[-1] if given else None)


def _refuse(stack: Stack, key: Key, message: str) -> None:
    # Checked alone, a policy may be meant for other releases and machines.
    stack.findings.append(Finding("warning" if stack.env.isolated else "fatal", "conflict", stack.blame(key), message))


def _check_version(stack: Stack) -> None:
    for name, sign in (("requiredMinimumVersion", 1), ("requiredMaximumVersion", -1)):
        found = re.fullmatch(
            r"[v=]?(\d{1,9})\.(\d{1,9})\.(\d{1,9})(-[\w.-]+)?(\+.*)?", stack.typed((name,), str).strip()
        )
        if found:
            release = stack.program.catalog.release
            # A pre-release comes before its release.
            wanted = [*map(int, found.groups()[:3]), not found[4]]
            known = [*map(int, release.split(".")), True]
            if (wanted > known) - (wanted < known) == sign:
                _refuse(stack, (name,), f"{name} rules out Claude Code {release}, the release that cfgctl describes")


def _check_providers(stack: Stack) -> None:
    allowed = stack.value(("allowedProviders",))
    if not isinstance(allowed, list) or "anthropic" in allowed:
        return
    variables = [*stack.env.variables, *stack.typed(("env",), dict)]
    may_go_elsewhere = stack.env.isolated or stack.offers(("forceLoginGatewayUrl",))
    if not allowed:
        _refuse(stack, ("allowedProviders",), "allowedProviders allows no provider")
    elif not may_go_elsewhere and not any(name.startswith(_PROVIDER_VARIABLES) for name in variables):
        _refuse(
            stack, ("allowedProviders",), 'allowedProviders leaves out "anthropic", and no other provider is set up'
        )
