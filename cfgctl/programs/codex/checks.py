"""What validate says about Codex's settings, beyond what stops it from starting."""

import re
from collections.abc import Iterator

from cfgctl.checks import common
from cfgctl.model import MISSING, Code, Key, Scope, keys
from cfgctl.model.wording import counted
from cfgctl.programs.codex.assets.common import is_distrusted
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve import Finding, Layer, warning
from cfgctl.system import links

_VARIABLE_NAMES = (("mcp_servers", "*", "bearer_token_env_var"), ("model_providers", "*", "env_key"))
_LITERAL: dict[str, tuple[Key, ...]] = {
    "To pass a variable on, list its name in env_vars.": (("mcp_servers", "*", "env", "*"),),
    "Use env_http_headers, or bearer_token_env_var or env_key for a token.": (
        ("mcp_servers", "*", "http_headers", "*"),
        ("model_providers", "*", "http_headers", "*"),
        ("model_providers", "*", "experimental_bearer_token"),
    ),
    "Write the variable's name alone, without $ or braces.": _VARIABLE_NAMES,
    "Write the value out.": (
        ("mcp_servers", "*", "command"),
        ("mcp_servers", "*", "cwd"),
        ("mcp_servers", "*", "url"),
        ("model_providers", "*", "base_url"),
        ("shell_environment_policy", "set", "*"),
        ("sandbox_workspace_write", "writable_roots", "*"),
        ("log_dir",),
    ),
}
_ONLY_FROM: dict[Key, tuple[Scope, ...]] = {
    ("skills", "config"): (Scope.USER, Scope.PROFILE, Scope.CLI),
    ("hooks", "state"): (Scope.USER, Scope.PROFILE, Scope.CLI),
    ("project_root_markers",): (Scope.SYSTEM, Scope.USER, Scope.PROFILE, Scope.CLI, Scope.MANAGED),
}


def check(stack: CodexResolution) -> Iterator[Finding]:
    for layer in stack.layers:
        if is_distrusted(layer) and layer.document and layer.exists:
            lost = counted(sum(1 for _ in keys.leaves(layer.document.data)), "setting")
            message = f"this file is not read, with its {lost}: {layer.reason}"
            yield warning(Code.UNTRUSTED_PROJECT, layer.origin(), message, f"To trust it: {layer.remedy}")
        elif layer.report and layer.document:
            yield from _requirements(stack, layer) if layer.name == Scope.REQUIREMENTS else _settings(stack, layer)
            if stack.env.isolated and stack.loads:
                yield from _declared_inline(stack, layer)


def _declared_inline(stack: CodexResolution, layer: Layer) -> Iterator[Finding]:
    """`validate PATH` lists no companion files, so it checks [hooks] and [agents] with their config file."""
    assert layer.document
    if "hooks" in layer.document.data:
        from cfgctl.programs.codex.assets import hooks

        yield from hooks.inline(stack.env, layer).findings
    if any(isinstance(role, dict) for _, role in keys.expand(("agents", "*"), layer.data)):
        from cfgctl.programs.codex.assets import agents

        for asset in agents.assets(stack):
            for finding in asset.findings:
                # A description may come from a lower layer, and a file outside the repository from the user's machine.
                role = keys.typed(layer.data, finding.origin.key[:2], dict) if asset.file == layer.path else None
                file = asset.file if role is None else role.get("config_file", "")
                if links.is_beside(stack.env, file, layer.path) or (role and not file and "description" in role):
                    yield finding


def _settings(stack: CodexResolution, layer: Layer) -> Iterator[Finding]:
    assert layer.document
    data = layer.document.data
    for hint, patterns in _LITERAL.items():
        yield from common.literal_variables(layer, patterns, hint)
    for finding in common.literal_variables(layer, (("mcp_servers", "*", "args", "*"),), "Write the value out."):
        # A shell, or mcp-remote, expands variables itself.
        if not any(word in keys.dig(data, finding.origin.key[:3]) for word in ("-c", "-lc", "mcp-remote")):
            yield finding
    for key, layers in _ONLY_FROM.items():
        if layer.name not in layers and keys.dig(data, key) is not MISSING:
            message = f"{keys.dotted(key)} has no effect in a {layer.name} file"
            yield warning(Code.IGNORED_KEY, layer.origin(key), message, "Set it in the user file.")
    for key, _ in keys.expand(("projects", "*"), data):
        folder = str(key[1])
        if folder.startswith("~") or (folder.endswith("/") and folder != "/"):
            message = f"{keys.dotted(key)} never matches: Codex compares the exact absolute path"
            yield warning(Code.IGNORED_KEY, layer.origin(key), message, "Write it out, with no ~ and no final slash.")
    if stack.winner(("default_permissions",)) is layer:
        for key, _ in keys.expand(("sandbox_workspace_write", "*"), data):
            message = f"{keys.dotted(key)} has no effect: default_permissions selects a profile, which replaces it"
            yield warning(Code.IGNORED_KEY, layer.origin(key), message, "Set it in a [permissions.NAME] profile.")
    for key, name in (each for pattern in _VARIABLE_NAMES for each in keys.expand(pattern, data)):
        if isinstance(name, str) and "$" not in name and not re.fullmatch(r"\w*", name) and len(name) > 20:
            message = f"{keys.dotted(key)} takes the name of a variable, and this looks like the key itself"
            yield warning(Code.BAD_VALUE, layer.origin(key), message, "Export the key, and name that variable here.")
    has_full_access = layer.get(("sandbox_mode",)) == "danger-full-access"
    never_asks = layer.get(("approval_policy",)) == "never"
    is_open = stack.value(("sandbox_mode",)) == "danger-full-access" and stack.value(("approval_policy",)) == "never"
    opens_it = (has_full_access and never_asks) or ((has_full_access or never_asks) and is_open)
    if layer.name == Scope.PROJECT and opens_it:
        key = ("sandbox_mode",) if has_full_access else ("approval_policy",)
        message = 'danger-full-access with approval_policy = "never" lets anyone who can edit this file run anything'
        yield warning(Code.FULL_ACCESS, layer.origin(key), message, "Keep that choice in a personal profile.")


def _requirements(stack: CodexResolution, layer: Layer) -> Iterator[Finding]:
    for key, _ in keys.expand(("features", "*"), stack.facts.requirements):
        if not stack.spec.find(key):
            message = f"{keys.dotted(key)} is not a feature of {stack.program.described}"
            yield warning(Code.UNKNOWN_KEY, layer.origin(key), message)
