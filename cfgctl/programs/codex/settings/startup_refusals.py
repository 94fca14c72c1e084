"""Whether Codex would start on the merged configuration."""

import json
from collections.abc import Iterator

from cfgctl.catalog import Fault, ShapeCheck
from cfgctl.model import Code, Scope, Severity, Table, keys
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.programs.codex.settings import feature_rules, permissions, reading, shape_rules
from cfgctl.programs.codex.settings.shape_rules import ADJUSTABLE_PROVIDERS, RESERVED_PROVIDERS, clash
from cfgctl.resolve import Draft, Finding
from cfgctl.system import links

_ENTERPRISE_KEYS = (
    "url", "auth", "oauth", "oauth_resource", "scopes", "bearer_token_env_var", "http_headers", "env_http_headers",
    "http_headers_helper",
)  # fmt: skip
_BY_EVENT = "Hooks are keyed by event: [[hooks.PreToolUse]] with a string matcher, then [[hooks.PreToolUse.hooks]]."
_MUST_EXIST = {"model_instructions_file": True, "experimental_compact_prompt_file": True, "model_catalog_json": False}


def check_project_search(stack: CodexBuilder) -> None:
    """Codex needs these to find the project files, so no project file can hide a fault in them."""
    needed = ("projects", "project_root_markers")
    if any(fault.key[0] in needed for layer in stack.layers if layer.report for fault in layer.report.faults):
        merged = {name: stack.value((name,)) for name in needed if stack.offers((name,))}
        for fault in ShapeCheck(merged, stack.spec).faults:
            _report(stack, fault)


def check_shapes(stack: CodexBuilder, alone: dict[Draft, list[Fault]]) -> None:
    """Only the merged result has to be valid, so a higher layer can hide a fault."""
    merged = stack.value((), {})
    # Layers that are valid alone have the right types when merged, except in tables that take exactly one member.
    with_one_member = {name: merged[name] for name in ("otel", "approval_policy") if name in merged}
    parts = merged if any(alone.values()) else with_one_member
    told = {(finding.code, finding.origin.key) for finding in stack.findings}
    for fault in (*ShapeCheck(parts, stack.spec).faults, *shape_rules.faults(merged)):
        if (fault.code, fault.key) not in told:
            _report(stack, fault)
    for layer, key, cause in stack.facts.unresolved_paths:
        list_key = keys.without_positions(key)
        if stack.loads and stack.winner(list_key) is layer and not stack.env.isolated:
            message = f"{keys.dotted(key)} stays relative, because {cause.message} in this file"
            hint = "Codex resolves paths only in a file that is valid alone. Write an absolute path."
            stack.refuse(Code.BAD_VALUE, layer.origin(key), message, hint)


def check_strictly(stack: CodexBuilder, alone: dict[Draft, list[Fault]]) -> None:
    for layer, faults in alone.items():
        # Here Codex reads a project's file whole, with the keys that it then drops.
        whole = Draft(layer.name, layer.document)
        report = reading.respell(whole, stack.spec) if layer.name == Scope.PROJECT else layer.report
        if report and layer.name == Scope.PROJECT:
            faults = [*report.faults, *shape_rules.faults(whole.data), *(f for f in faults if f.code == Code.CONFLICT)]
        unknown = [*(report.unknown if report else ())]
        if layer.report and any(key == ("tui", "whimsy") for key, _, _ in layer.report.marked):
            unknown.append(("tui", "whimsy"))
        for key in unknown:
            parent = stack.spec.find(key[:-1])
            if not parent or parent.row.unknown != "silent":
                fault = Fault(Code.UNKNOWN_KEY, key, "is unknown, which --strict-config refuses")
                stack.findings.append(layer.finding(fault))
        if layer.document and stack.loads:
            for fault in {fault.key: fault for fault in faults if not reading.is_checked_later(layer, fault)}.values():
                fault = fault._replace(text=f"{fault.text}; with --strict-config each file must be valid alone")
                stack.findings.append(layer.finding(fault))


def check_meaning(stack: CodexBuilder) -> None:
    merged = stack.value((), {})
    for fault in (*_providers(merged), *permissions.faults(stack, merged), *_files(stack, merged), *_others(merged)):
        _report(stack, fault)
    for fault in _enterprise_servers(stack, merged):  # one of its checks applies only if all else is sound
        _report(stack, fault)


def check_features(stack: CodexBuilder) -> None:
    """After requirements, which can turn a feature on or off."""
    if not any(finding.fatal and finding.origin.key[:1] == ("features",) for finding in stack.findings):
        features = {name: stack.value(("features", name), None) for name in feature_rules.FEATURES}
        for fault in feature_rules.faults(features):
            _report(stack, fault)


def _report(stack: CodexBuilder, fault: Fault) -> None:
    origin, message = stack.blame(fault.key), fault.message
    related = stack.blame(fault.other) if fault.other else None
    if related and not origin.file:
        origin, related = related, origin
    is_lack = fault.code in (Code.MISSING_KEY, Code.UNDEFINED_NAME)
    if is_lack and stack.env.isolated and _may_be_defined_elsewhere(fault, origin.layer):
        hint = "That is fine if another file supplies the rest."
        stack.findings.append(Finding(Severity.NOTE, Code.PARTIAL_DEFINITION, origin, message, hint))
    else:
        stack.refuse(fault.code, origin, message, _BY_EVENT if fault.key == ("hooks",) else None, related)


def _may_be_defined_elsewhere(fault: Fault, layer: Scope) -> bool:
    # Lists replace each other, so an item cannot be completed by another layer.
    return layer in (Scope.PROJECT, Scope.PROFILE, Scope.MANAGED) and not any(type(part) is int for part in fault.key)


def _providers(merged: Table) -> Iterator[Fault]:
    defined = keys.typed(merged, ("model_providers",), dict)
    chosen = merged.get("model_provider")
    if isinstance(chosen, str) and chosen not in (*RESERVED_PROVIDERS, *ADJUSTABLE_PROVIDERS, *defined):
        text = f"names a provider that no [{keys.dotted(('model_providers', chosen))}] table defines"
        yield Fault(Code.UNDEFINED_NAME, ("model_provider",), text)
    yield from shape_rules.adjustments(("model_providers", "gcp"), keys.typed(defined, ("gcp",), dict))


def _enterprise_servers(stack: CodexBuilder, merged: Table) -> Iterator[Fault]:
    sign_in = ("mcp_enterprise_managed_auth", "idp")
    for _, highest in stack.offers(sign_in)[-1:]:
        if stack.loads and not {"issuer", "client_id"} <= set(highest):
            yield Fault(Code.MISSING_KEY, sign_in, "needs issuer and client_id in the highest layer that sets it")
    for key, server in keys.expand(("mcp_servers", "*"), merged):
        if keys.dig(server, ("auth",)) != "ema_auth":
            continue
        parts = [name for name in server if name in _ENTERPRISE_KEYS]
        layers = (layer for layer in stack.layers if layer.name != Scope.PROJECT)
        if not any(all(keys.same(layer.get((*key, name)), server[name]) for name in parts) for layer in layers):
            text = f'is "ema_auth", so one layer that is not a project must give all of {", ".join(parts)}'
            yield Fault(Code.CONFLICT, (*key, "auth"), text)


def _files(stack: CodexBuilder, merged: Table) -> Iterator[Fault]:
    env = stack.env
    for name, needs_text in _MUST_EXIST.items():
        path = merged.get(name)
        if not isinstance(path, str) or (env.isolated and not links.is_beside(env, path, stack.blame((name,)).file)):
            continue
        if not env.is_file(path):
            yield Fault(Code.MISSING_FILE, (name,), f"names a file that does not exist: {path}")
        elif needs_text and not env.text(path).strip():
            yield Fault(Code.MISSING_FILE, (name,), f"names a file that is blank or unreadable: {path}")
        elif not needs_text and not _lists_models(env.text(path)):
            yield Fault(Code.BAD_VALUE, (name,), f"names a file that is not JSON with a list of models: {path}")


def _lists_models(text: str) -> bool:
    try:
        return bool(keys.typed(json.loads(text), ("models",), list))
    except (ValueError, RecursionError):
        return False


def _others(merged: Table) -> Iterator[Fault]:
    for key, preset in keys.expand(("tui", "presets", "*"), merged):
        if key[-1] not in tuple("0123456789"):
            yield Fault(Code.BAD_VALUE, key, "must be named by a single digit")
        elif not str(keys.dig(preset, ("input",))).strip():
            yield Fault(Code.BAD_VALUE, (*key, "input"), "must not be blank")
    for name in keys.typed(merged, ("responses_api_metadata",), dict):
        if not keys.is_bare(name.replace(".", "_")) or not name[0].isalpha() or len(name) > 64:
            yield Fault(Code.BAD_VALUE, ("responses_api_metadata", name), "must be named by a short ASCII identifier")
    key = ("mcp_enterprise_managed_auth", "idp")
    provider = keys.typed(merged, key, dict)
    if "token_endpoint_auth_method" in provider and "client_secret" not in provider:
        yield Fault(Code.MISSING_KEY, key, "needs client_secret beside token_endpoint_auth_method")
    elif not str(provider.get("client_secret")).strip():
        yield Fault(Code.BAD_VALUE, (*key, "client_secret"), "must not be blank")
    if keys.typed(merged, ("thread_unload_delay_secs",), int) >= 2**63 - 1:
        yield Fault(Code.BAD_VALUE, ("thread_unload_delay_secs",), "is too long a time")
    windows = keys.typed(merged, ("windows",), dict)
    if windows.get("sandbox") == "mxc" and windows.get("allow_mxc") is False:
        yield clash(("windows", "allow_mxc"), ("windows", "sandbox"), 'cannot be false while sandbox is "mxc"')
