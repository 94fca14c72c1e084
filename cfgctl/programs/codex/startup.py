"""Whether Codex would start on the merged configuration."""

from __future__ import annotations

import json
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core import links
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault, Report
from cfgctl.core.stack import Stack
from cfgctl.model import Key, Table
from cfgctl.programs.codex import feature_rules, permissions, reading, shape_rules
from cfgctl.programs.codex.shape_rules import ADJUSTABLE_PROVIDERS, RESERVED_PROVIDERS, Clash

_ENTERPRISE_KEYS = (
    "url", "auth", "oauth", "oauth_resource", "scopes", "bearer_token_env_var", "http_headers", "env_http_headers",
    "http_headers_helper",
)  # fmt: skip
_MUST_EXIST = {"model_instructions_file": True, "experimental_compact_prompt_file": True, "model_catalog_json": False}


def check_project_search(stack: Stack) -> None:
    """Codex needs these to find the project files, so no project file can hide a fault in them."""
    needed = ("projects", "project_root_markers")
    if any(fault.key[0] in needed for layer in stack.layers if layer.report for fault in layer.report.faults):
        for fault in Report(
            {name: stack.value((name,)) for name in needed if stack.offers((name,))}, stack.spec
        ).faults:
            _report(stack, fault)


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
    raw_paths: list[tuple[Layer, Key, Fault]] = stack.facts.get("raw_paths", [])
    for layer, key, cause in raw_paths:
        list_key = keys.without_positions(key)
        if stack.loads and stack.winner(list_key) is layer and not stack.env.isolated:
            message = f"{keys.dotted(key)} stays relative, because {keys.dotted(cause.key)} {cause.text} in this file"
            hint = "Codex resolves paths only in a file that is valid alone. Write an absolute path."
            stack.findings.append(Finding("fatal", "bad-value", layer.origin(key), message, hint))


def check_strictly(stack: Stack, alone: dict[Layer, list[Fault]]) -> None:
    for layer, faults in alone.items():
        # Here Codex reads a project's file whole, with the keys that it then drops.
        whole = Layer(layer.name, layer.document)
        report = reading.respell(whole, stack.spec) if layer.name == "project" else layer.report
        if report and layer.name == "project":
            faults = [*report.faults, *shape_rules.faults(whole.data), *(f for f in faults if f.code == "conflict")]
        unknown = [*(report.unknown if report else ())]
        if layer.report and any(key == ("tui", "whimsy") for key, _, _ in layer.report.marked):
            unknown.append(("tui", "whimsy"))
        for key in unknown:
            parent = stack.spec.find(key[:-1])
            if not parent or parent.get("unknown") != "silent":
                fault = Fault("unknown-key", key, None, "is unknown, which --strict-config refuses")
                stack.findings.append(reading.finding(layer, fault))
        if layer.document and stack.loads:
            for fault in {fault.key: fault for fault in faults if not reading.is_checked_later(layer, fault)}.values():
                fault.text += "; with --strict-config each file must be valid alone"
                stack.findings.append(reading.finding(layer, fault))


def check_meaning(stack: Stack) -> None:
    merged = stack.value((), {})
    for fault in (*_providers(merged), *permissions.faults(stack, merged), *_files(stack, merged), *_others(merged)):
        _report(stack, fault)
    for fault in _enterprise_servers(stack, merged):
        _report(stack, fault)


def check_features(stack: Stack) -> None:
    """After requirements, which can turn a feature on or off."""
    if not any(finding.fatal and finding.origin.key[:1] == ("features",) for finding in stack.findings):
        features = {name: stack.value(("features", name), None) for name in feature_rules.FEATURES}
        for fault in feature_rules.faults(features):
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
    if isinstance(chosen, str) and chosen not in (*RESERVED_PROVIDERS, *ADJUSTABLE_PROVIDERS, *defined):
        text = f"names a provider that no [{keys.dotted(('model_providers', chosen))}] table defines"
        yield Fault("undefined-name", ("model_provider",), None, text)
    yield from shape_rules.adjustments(("model_providers", "gcp"), keys.typed(defined, ("gcp",), dict))


def _enterprise_servers(stack: Stack, merged: Table) -> Iterator[Fault]:
    sign_in = ("mcp_enterprise_managed_auth", "idp")
    for _, highest in stack.offers(sign_in)[-1:]:
        if stack.loads and not {"issuer", "client_id"} <= set(highest):
            yield Fault("missing-key", sign_in, None, "needs issuer and client_id in the highest layer that sets it")
    for key, server in keys.expand(("mcp_servers", "*"), merged):
        if keys.dig(server, ("auth",)) != "ema_auth":
            continue
        parts = [name for name in server if name in _ENTERPRISE_KEYS]
        layers = (layer for layer in stack.layers if layer.name != "project")
        if not any(all(keys.same(layer.get((*key, name)), server[name]) for name in parts) for layer in layers):
            text = f'is "ema_auth", so one layer that is not a project must give all of {", ".join(parts)}'
            yield Fault("conflict", (*key, "auth"), None, text)


def _files(stack: Stack, merged: Table) -> Iterator[Fault]:
    env = stack.env
    for name, needs_text in _MUST_EXIST.items():
        path = merged.get(name)
        if not isinstance(path, str) or (env.isolated and not links.is_beside(env, path, stack.blame((name,)).file)):
            continue
        if not env.is_file(path):
            yield Fault("missing-file", (name,), None, f"names a file that does not exist: {path}")
        elif needs_text and not env.text(path).strip():
            yield Fault("missing-file", (name,), None, f"names a file that is blank or unreadable: {path}")
        elif not needs_text and not _lists_models(env.text(path)):
            yield Fault("bad-value", (name,), None, f"names a file that is not JSON with a list of models: {path}")


def _lists_models(text: str) -> bool:
    try:
        return bool(keys.typed(json.loads(text), ("models",), list))
    except (ValueError, RecursionError):
        return False


def _others(merged: Table) -> Iterator[Fault]:
    for key, preset in keys.expand(("tui", "presets", "*"), merged):
        if key[-1] not in tuple("0123456789"):
            yield Fault("bad-value", key, None, "must be named by a single digit")
        elif not str(keys.dig(preset, ("input",))).strip():
            yield Fault("bad-value", (*key, "input"), None, "must not be blank")
    for name in keys.typed(merged, ("responses_api_metadata",), dict):
        if not keys.is_bare(name.replace(".", "_")) or not name[0].isalpha() or len(name) > 64:
            yield Fault(
                "bad-value", ("responses_api_metadata", name), None, "must be named by a short ASCII identifier"
            )
    key = ("mcp_enterprise_managed_auth", "idp")
    provider = keys.typed(merged, key, dict)
    if "token_endpoint_auth_method" in provider and "client_secret" not in provider:
        yield Fault("missing-key", key, None, "needs client_secret beside token_endpoint_auth_method")
    elif not str(provider.get("client_secret")).strip():
        yield Fault("bad-value", (*key, "client_secret"), None, "must not be blank")
    if keys.typed(merged, ("thread_unload_delay_secs",), int) >= 2**63 - 1:
        yield Fault("bad-value", ("thread_unload_delay_secs",), None, "is too long a time")
    windows = keys.typed(merged, ("windows",), dict)
    if windows.get("sandbox") == "mxc" and windows.get("allow_mxc") is False:
        yield Clash(("windows", "allow_mxc"), ("windows", "sandbox"), 'cannot be false while sandbox is "mxc"')
