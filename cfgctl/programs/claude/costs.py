"""What each mistake in a settings file costs. The catalog gives the usual cost; the exceptions are here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key
from cfgctl.programs.claude import guards, sandbox_lists
from cfgctl.programs.claude.refinements import AWS_PAIRS
from cfgctl.programs.claude.sandbox_lists import FILES, NETWORK

NO_START = "Claude Code does not start"
_RULE_GRANTS = ("allow", "additionalDirectories")
_PATH_GRANTS = ("allowRead", "allowWrite", "allow")
# A list of restrictions: the grants beside it, which are withheld when it cannot be read.
_GRANTS: dict[Key, tuple[str, ...]] = {
    **{("permissions", name): _RULE_GRANTS for name in ("deny", "ask")},
    **{("autoMode", name): ("allow", "environment") for name in ("soft_deny", "hard_deny")},
    **{(*FILES, name): _PATH_GRANTS for name in ("denyRead", "denyWrite", "deny", "ask")},
    (*NETWORK, "deniedDomains"): ("allowedDomains", "allowLocalPorts", "trustGitOverSsh"),
}
# In a managed file, null at or under these keys is read as not set; elsewhere it is a mistake like any other.
_NULL_IS_UNSET = (
    "permissions", "sandbox", "attribution", "autoMode", "worktree", "availableModelsMatch",
    "strictPluginOnlyCustomization",
)  # fmt: skip
_QUOTABLE_SWITCHES = (("sandbox", "failIfUnavailable"), ("wslInheritsWindowsSettings",))


def charge_all(stack: Stack, layer: Layer, faults: list[Fault]) -> Iterator[Finding]:
    """The faults that cost the whole file. An unreadable ask entry withholds its grants before they are checked."""
    for fault in sorted(faults, key=lambda fault: fault.key[:3] != (*FILES, "ask")):
        is_withheld = fault.key[:2] == FILES and fault.key[2:3] and layer.get(fault.key[:3]) is MISSING
        if not is_withheld and (finding := _charge(stack, layer, fault)):
            yield finding


def _charge(stack: Stack, layer: Layer, fault: Fault) -> Finding | None:
    """Apply what one fault costs. A fault that costs the whole file is returned instead."""
    is_managed = layer.name == "managed"
    cost, key, replacement = _cost(layer, fault, stack.env.platform)
    message = f"{keys.dotted(layer.written(fault.key))} {fault.text}"
    finding = Finding("warning", fault.code, layer.origin(fault.key), message)
    value = layer.get(key)
    if cost == "file":
        finding.severity = "error"
        return finding
    if cost == "start":
        finding.severity, finding.fatal, finding.cost = "error", True, NO_START
    elif cost == "becomes" and value is not MISSING:
        layer.put(key, replacement)
        finding.severity = "error" if is_managed else "warning"
        finding.cost = "Claude Code puts a strict value in its place"
    elif cost == "key":
        finding.cost = f"Claude Code drops {keys.dotted(key)}"
        finding.severity = "error" if is_managed or key[0] in ("permissions", "hooks") else "warning"
        layer.withdraw(key, "ignored", message)
    elif cost == "repaired":
        finding.cost = _repair(fault.key)
    if _loses_a_restriction(layer, fault.key, cost, value):
        withhold_grants(layer, fault.key[: 3 if key[0] == "sandbox" else 2], finding)
    if is_managed and cost == "key" and _is_salvaged(key):
        _drop_if_emptied(layer, key[:-1])
    stack.findings.append(finding)
    return None


def _cost(layer: Layer, fault: Fault, platform: str) -> tuple[str, Key, Any]:
    """What is done (file, start, key, becomes, repaired or kept), to which key, and the value that takes its place."""
    key, is_managed = fault.key, layer.name == "managed"
    if key[-1] == "onFailure" and layer.get((*key[:-1], "type")) == "mcp_tool":
        return "becomes", key, "block"
    if fault.code == guards.CODE or (_is_under_guard_event(key) and layer.get(key[:2]) is not None):
        return "key" if is_managed else "file", ("hooks",), None
    if sandbox_lists.owns(key, platform):
        return _sandbox_list_cost(layer, key)
    if key[:2] == ("sandbox", "credentials") and len(key) > 4 and _spoils_a_mask(layer, key):
        named_by = "path" if key[2] == "files" else "name"
        denial = {named_by: layer.get((*key[:4], named_by)), "mode": "deny"}
        return "becomes" if is_managed else "file", key[:4], denial
    if key[0] == "footerLinksRegexes" and isinstance(layer.get((*key[:2], "type")), str):
        return "kept", key, None
    if (
        fault.code == "wrong-type"
        and type(key[-1]) is int
        and (key[0] == "gatewayInternalNetworks" or "pluginDigests" in key[2:3])
    ):
        whole = layer.report.spec.find(key[:-1]) if layer.report else None
        return "becomes", key[:-1], whole.row["becomes"] if whole else []
    row = fault.spec.row if fault.spec else {}
    if is_managed:
        return _managed_cost(layer, fault, row)
    cost = row.get("bad_enum" if fault.code == "bad-value" and "bad_enum" in row else "bad", "file")
    return cost, key[: len(key) - row.get("loses", 0)], row.get("becomes")


def _managed_cost(layer: Layer, fault: Fault, row: dict[str, Any]) -> tuple[str, Key, Any]:
    key, value = fault.key, layer.get(fault.key)
    cost, strict = row.get("managed", "key"), row.get("managed_becomes")
    if fault.code == "bad-value" and row.get("bad_enum") == "file":
        return "key", key[:1], None
    if key == AWS_PAIRS and (isinstance(value, list) or keys.dig(value, ("accessKeyIdVar",)) is not MISSING):
        return ("kept", key, None) if isinstance(value, list) else ("becomes", key, [])
    is_switch = isinstance(strict, bool) and row["type"] == ["boolean"]
    if value in ("true", "false") and (is_switch or key in _QUOTABLE_SWITCHES):
        return "becomes", key, value == "true"
    if key in (NETWORK[:1], NETWORK) and strict and "'covers':" in repr(value):
        covering = {"covers": "everything"}
        strict = strict | (covering if key == NETWORK else {"network": strict["network"] | covering})
    is_unset = value is None and key[0] in _NULL_IS_UNSET and not (len(key) > 2 and key[1] == "credentials")
    is_off = strict == "disable" and (value is False or value == "false")
    if cost == "becomes" and (is_off or is_unset):
        cost = "key"
    return cost, key[: len(key) - row.get("managed_loses", 0)], strict


def _is_under_guard_event(key: Key) -> bool:
    return key[0] == "hooks" and len(key) > 1 and key[1] in guards.GUARD_EVENTS


def _sandbox_list_cost(layer: Layer, key: Key) -> tuple[str, Key, Any]:
    if key[:3] == (*FILES, "deny") and (len(key) == 3 or sandbox_lists.has_unreadable_path(layer.get(key[:4]))):
        return "key" if layer.name == "managed" else "file", key[:4], None
    return "repaired", key, None


def _repair(key: Key) -> str:
    if key[2] == "allow" or key[1:3] == ("network", "ask"):
        return "Claude Code skips it"
    if key[1] == "network":
        return "Claude Code denies the whole domain, or every domain if it cannot read which"
    return "Claude Code denies the paths that it can read there"


def _spoils_a_mask(layer: Layer, key: Key) -> bool:
    entry = layer.get(key[:4])
    return keys.dig(entry, ("mode",)) == "mask" and key[4] not in ("path", "name")


def _loses_a_restriction(layer: Layer, key: Key, cost: str, lost: Any) -> bool:
    if key[:3] == (*FILES, "ask"):
        entries = layer.get(key[:4]) if isinstance(layer.get(key[:3]), list) else layer.get(key[:3])
        return sandbox_lists.has_unreadable_path(entries)
    if layer.name != "managed" or cost != "key" or (key in _GRANTS and lost is None):
        return False
    return key in _GRANTS or (key[0] != "permissions" and (key[:2] in _GRANTS or key[:3] in _GRANTS))


def withhold_grants(layer: Layer, restrictions: Key, finding: Finding) -> None:
    table = restrictions[:-1]
    held = [(*table, name) for name in _GRANTS[restrictions] if layer.get((*table, name)) is not MISSING]
    for key in held:
        layer.withdraw(key, "ignored", "the restrictions beside it cannot be read")
    mode = ("permissions", "defaultMode")
    if table == mode[:1] and layer.get(mode) not in (MISSING, "plan", "dontAsk"):
        layer.put(mode, "default")
    if held:
        finding.severity, finding.cost = "error", f"{finding.cost}, and withholds what is allowed beside it"


def _is_salvaged(key: Key) -> bool:
    """Whether a managed list loses only its bad items, and is unset if none is left."""
    if key[0] == "permissions":
        return key[1:2] == ("additionalDirectories",)
    return key[0] in ("sandbox", "autoMode", "worktree") and "credentials" not in key


def _drop_if_emptied(layer: Layer, key: Key) -> None:
    if layer.get(key) == []:
        layer.take(key)
