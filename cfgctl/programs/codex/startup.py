"""Whether Codex would start on the merged configuration."""

from __future__ import annotations

from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core.env import inside
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault, Report
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Table
from cfgctl.programs.codex import reading, shape_rules
from cfgctl.programs.codex.shape_rules import BEDROCK_PROVIDERS, RESERVED_PROVIDERS, Clash

BUILT_IN_PERMISSIONS = {
    ":read-only": "read-only",
    ":workspace": "workspace-write",
    ":danger-full-access": "danger-full-access",
}
_BEDROCK_KEYS = ("base_url", "auth", "http_headers", "aws")
_MUST_EXIST = {"model_instructions_file": True, "experimental_compact_prompt_file": True, "model_catalog_json": False}


def check_shapes(stack: Stack, alone: dict[Layer, list[Fault]]) -> None:
    """Only the merged result has to be valid, so a higher layer can hide a fault."""
    merged = stack.value((), {})
    # Layers that are valid alone have the right types when merged, except in tables that take exactly one member.
    parts = (
        merged
        if any(alone.values())
        else {name: merged[name] for name in ("otel", "approval_policy") if name in merged}
    )
    told = {finding.message for finding in stack.findings}
    for fault in (*Report(parts, stack.spec).faults, *shape_rules.faults(merged)):
        if f"{keys.dotted(fault.key)} {fault.text}" not in told:
            _report(stack, fault)
    for layer, key, cause in stack.facts.get("raw_paths", ()):
        list_key = key[: next((index for index, part in enumerate(key) if type(part) is int), len(key))]
        if stack.loads and stack.winner(list_key) is layer and not stack.env.isolated:
            message = f"{keys.dotted(key)} stays relative, because {keys.dotted(cause.key)} {cause.text} in this file"
            hint = "Codex resolves paths only in a file that is valid alone. Write an absolute path."
            stack.findings.append(Finding("fatal", "bad-value", layer.origin(key), message, hint))


def check_strictly(stack: Stack, alone: dict[Layer, list[Fault]]) -> None:
    for layer, faults in alone.items():
        unknown = [*(layer.report.unknown if layer.report else ())]
        if layer.document and keys.dig(layer.document.data, ("tui", "whimsy")) is not MISSING:
            unknown.append(("tui", "whimsy"))
        for key in unknown:
            parent = stack.spec.find(key[:-1])
            if not parent or parent.get("unknown") != "silent":
                fault = Fault("unknown-key", key, None, "is unknown, which --strict-config refuses")
                stack.findings.append(reading.finding(layer, fault))
        if layer.document and stack.loads:
            for fault in faults:
                fault.text += "; with --strict-config each file must be valid alone"
                stack.findings.append(reading.finding(layer, fault))


def check_meaning(stack: Stack) -> None:
    merged = stack.value((), {})
    for fault in (*_providers(merged), *_permissions(stack, merged), *_files(stack, merged), *_others(merged)):
        _report(stack, fault)


def _report(stack: Stack, fault: Fault) -> None:
    origin, message = stack.blame(fault.key), f"{keys.dotted(fault.key)} {fault.text}"
    related = stack.blame(fault.other) if isinstance(fault, Clash) else None
    if related and not origin.file:
        origin, related = related, origin
    if (
        stack.env.isolated
        and fault.code in ("missing-key", "undefined-name")
        and _may_be_defined_elsewhere(fault, origin.layer)
    ):
        hint = "That is fine if another file supplies the rest."
        stack.findings.append(Finding("note", "partial-definition", origin, message, hint))
    else:
        stack.findings.append(Finding("fatal", fault.code, origin, message, related=related))


def _may_be_defined_elsewhere(fault: Fault, layer: str) -> bool:
    # Lists replace each other, so an item cannot be completed by another layer.
    return layer in ("project", "profile", "managed") and not any(type(part) is int for part in fault.key)


def _providers(merged: Table) -> Iterator[Fault]:
    defined = keys.typed(merged, ("model_providers",), dict)
    chosen = merged.get("model_provider")
    if isinstance(chosen, str) and chosen not in (*RESERVED_PROVIDERS, *BEDROCK_PROVIDERS, *defined):
        text = f"names a provider that no [{keys.dotted(('model_providers', chosen))}] table defines"
        yield Fault("undefined-name", ("model_provider",), None, text)
    for provider in BEDROCK_PROVIDERS:
        for name, value in keys.typed(defined, (provider,), dict).items():
            if name not in _BEDROCK_KEYS and value not in ("", False, "responses"):
                text = f"cannot be changed: this provider takes only {', '.join(_BEDROCK_KEYS)}"
                yield Fault("conflict", ("model_providers", provider, name), None, text)


def _permissions(stack: Stack, merged: Table) -> Iterator[Fault]:
    profiles = keys.typed(merged, ("permissions",), dict) | stack.facts.get("required_profiles", {})
    for name in profiles:
        if name.startswith(":"):
            yield Fault("bad-value", ("permissions", name), None, "starts with a colon, which marks built-in profiles")
    if merged.get("permissions") and not {"default_permissions", "sandbox_mode"} & set(merged):
        yield Fault("missing-key", ("permissions",), None, "needs default_permissions or sandbox_mode beside it")
    key: Key = ("default_permissions",)
    seen: set[str] = set()
    name = merged.get("default_permissions")
    while isinstance(name, str) and name not in BUILT_IN_PERMISSIONS:
        if name in seen or name not in profiles:
            text = "leads round in a circle" if name in seen else "names a permission profile that is not defined"
            yield Fault("conflict" if name in seen else "undefined-name", key, None, text)
            return
        seen.add(name)
        key, name = ("permissions", name, "extends"), keys.dig(profiles, (name, "extends"))


def _files(stack: Stack, merged: Table) -> Iterator[Fault]:
    env = stack.env
    for name, needs_text in _MUST_EXIST.items():
        path = merged.get(name)
        if not isinstance(path, str) or (env.isolated and not inside(path, env.cwd)):
            continue
        if not env.is_file(path):
            yield Fault("missing-file", (name,), None, f"names a file that does not exist: {path}")
        elif needs_text and not env.text(path).strip():
            yield Fault("missing-file", (name,), None, f"names a file that is blank or unreadable: {path}")


def _others(merged: Table) -> Iterator[Fault]:
    budget = keys.dig(merged, ("features", "rollout_budget"))
    options = budget if isinstance(budget, dict) else {"enabled": budget}
    if options.get("enabled") is True and not {"limit_tokens", "limit_budget"} & set(options):
        yield Fault("missing-key", ("features", "rollout_budget"), None, "needs limit_tokens or limit_budget")
    windows = keys.typed(merged, ("windows",), dict)
    if windows.get("sandbox") == "mxc" and windows.get("allow_mxc") is False:
        yield Clash(("windows", "allow_mxc"), ("windows", "sandbox"), 'cannot be false while sandbox is "mxc"')
