"""What each mistake in a settings file costs. The catalog gives the usual cost; the exceptions are here."""

from collections.abc import Iterator
from typing import Any

from cfgctl.catalog import Fault
from cfgctl.catalog.keywords import Effect, Row
from cfgctl.model import MISSING, Code, Key, Scope, Severity, keys
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.settings import guards, sandbox_lists
from cfgctl.programs.claude.settings.refinements import AWS_PAIRS
from cfgctl.programs.claude.settings.sandbox_lists import FILES, NETWORK
from cfgctl.resolve import Draft, Finding, warning

_RULE_GRANTS = ("allow", "additionalDirectories")
_PATH_GRANTS = ("allowRead", "allowWrite", "allow")
# Each list of restrictions, and the grants that are withheld if it is unreadable: a bad deny list voids allow.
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


def charge_all(stack: ClaudeBuilder, layer: Draft, faults: list[Fault]) -> Iterator[Finding]:
    """Apply each fault's effect, and yield those that drop the file. A bad filesystem.ask entry is charged first."""
    for fault in sorted(faults, key=lambda fault: fault.key[:3] != (*FILES, "ask")):
        is_withheld = fault.key[:2] == FILES and fault.key[2:3] and layer.get(fault.key[:3]) is MISSING
        if not is_withheld and (finding := _charge(stack, layer, fault)):
            yield finding


def _charge(stack: ClaudeBuilder, layer: Draft, fault: Fault) -> Finding | None:
    """Apply what one fault costs. A fault that costs the whole file is returned instead."""
    is_managed = layer.name == Scope.MANAGED
    cost, key, replacement = _cost(layer, fault, stack.env.platform)
    message = f"{keys.dotted(layer.written(fault.key))} {fault.text}"
    finding, value = warning(fault.code, layer.origin(fault.key), message), layer.get(key)
    severity = Severity.ERROR if is_managed else Severity.WARNING
    if cost == "file":
        return finding._replace(severity=Severity.ERROR)
    if cost == "start":
        finding = finding._replace(severity=Severity.FATAL)
    elif cost == "becomes" and value is not MISSING:
        layer.put(key, replacement)
        finding = finding._replace(severity=severity, cost="Claude Code puts a strict value in its place")
    elif cost == "key":
        severity = Severity.ERROR if key[0] in ("permissions", "hooks") else severity
        finding = finding._replace(severity=severity, cost=f"Claude Code drops {keys.dotted(key)}")
        layer.ignore(key, message)
    elif cost == "repaired":
        finding = finding._replace(cost=_repair(fault.key))
    if _loses_a_restriction(layer, fault.key, cost, value):
        finding = withhold_grants(layer, fault.key[: 3 if key[0] == "sandbox" else 2], finding)
    if is_managed and cost == "key" and _is_salvaged(key) and layer.get(key[:-1]) == []:
        layer.take(key[:-1])
    stack.findings.append(finding)
    return None


def _cost(layer: Draft, fault: Fault, platform: str) -> tuple[Effect, Key, Any]:
    """What is done (file, start, key, becomes, repaired or kept), to which key, and the value that takes its place."""
    key, is_managed = fault.key, layer.name == Scope.MANAGED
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
    is_all_or_nothing = key[0] == "gatewayInternalNetworks" or "pluginDigests" in key[2:3]
    if is_all_or_nothing and fault.code == Code.WRONG_TYPE and type(key[-1]) is int:
        whole = layer.report.spec.find(key[:-1]) if layer.report else None
        return "becomes", key[:-1], whole.row.becomes if whole else []
    row = fault.spec.row if fault.spec else Row({})
    if is_managed:
        return _managed_cost(layer, fault, row)
    cost = row.bad_enum if fault.code == Code.BAD_VALUE and row.bad_enum else row.bad
    return cost, key[: len(key) - row.loses], row.becomes


def _managed_cost(layer: Draft, fault: Fault, row: Row) -> tuple[Effect, Key, Any]:
    key, value = fault.key, layer.get(fault.key)
    cost, strict = row.managed, row.managed_becomes
    if fault.code == Code.BAD_VALUE and row.bad_enum == "file":
        return "key", key[:1], None
    if key == AWS_PAIRS and (isinstance(value, list) or keys.dig(value, ("accessKeyIdVar",)) is not MISSING):
        return ("kept", key, None) if isinstance(value, list) else ("becomes", key, [])
    is_switch = isinstance(strict, bool) and row.type == ["boolean"]
    if value in ("true", "false") and (is_switch or key in _QUOTABLE_SWITCHES):
        return "becomes", key, value == "true"
    if key in (NETWORK[:1], NETWORK) and strict and "'covers':" in repr(value):
        covering = {"covers": "everything"}
        strict = strict | (covering if key == NETWORK else {"network": strict["network"] | covering})
    is_unset = value is None and key[0] in _NULL_IS_UNSET and not (len(key) > 2 and key[1] == "credentials")
    is_off = strict == "disable" and (value is False or value == "false")
    if cost == "becomes" and (is_off or is_unset):
        cost = "key"
    return cost, key[: len(key) - row.managed_loses], strict


def _is_under_guard_event(key: Key) -> bool:
    return key[0] == "hooks" and len(key) > 1 and key[1] in guards.GUARD_EVENTS


def _sandbox_list_cost(layer: Draft, key: Key) -> tuple[Effect, Key, Any]:
    if key[:3] == (*FILES, "deny") and (len(key) == 3 or sandbox_lists.has_unreadable_path(layer.get(key[:4]))):
        return "key" if layer.name == Scope.MANAGED else "file", key[:4], None
    return "repaired", key, None


def _repair(key: Key) -> str:
    if key[2] == "allow" or key[1:3] == ("network", "ask"):
        return "Claude Code skips it"
    if key[1] == "network":
        return "Claude Code denies the whole domain, or every domain if it cannot read which"
    return "Claude Code denies the paths that it can read there"


def _spoils_a_mask(layer: Draft, key: Key) -> bool:
    entry = layer.get(key[:4])
    return keys.dig(entry, ("mode",)) == "mask" and key[4] not in ("path", "name")


def _loses_a_restriction(layer: Draft, key: Key, cost: str, lost: Any) -> bool:
    if key[:3] == (*FILES, "ask"):
        entries = layer.get(key[:4]) if isinstance(layer.get(key[:3]), list) else layer.get(key[:3])
        return sandbox_lists.has_unreadable_path(entries)
    if layer.name != Scope.MANAGED or cost != "key" or (key in _GRANTS and lost is None):
        return False
    return key in _GRANTS or (key[0] != "permissions" and (key[:2] in _GRANTS or key[:3] in _GRANTS))


def withhold_grants(layer: Draft, restrictions: Key, finding: Finding) -> Finding:
    table = restrictions[:-1]
    held = [(*table, name) for name in _GRANTS[restrictions] if layer.get((*table, name)) is not MISSING]
    for key in held:
        layer.ignore(key, "the restrictions beside it cannot be read")
    mode = ("permissions", "defaultMode")
    if table == mode[:1] and layer.get(mode) not in (MISSING, "plan", "dontAsk"):
        layer.put(mode, "default")
    if not held or finding.fatal:
        return finding
    return finding._replace(severity=Severity.ERROR, cost=f"{finding.cost}, and withholds what is allowed beside it")


def _is_salvaged(key: Key) -> bool:
    """Whether a managed list loses only its bad items, and is unset if none is left."""
    if key[0] == "permissions":
        return key[1:2] == ("additionalDirectories",)
    return key[0] in ("sandbox", "autoMode", "worktree") and "credentials" not in key
