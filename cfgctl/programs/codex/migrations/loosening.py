"""Whether a change lets Codex do more. Where that cannot be told, it counts as looser."""

import os
from typing import Any

from cfgctl.model import MISSING, Key, Scope, Table, keys
from cfgctl.programs.codex import TOML, places
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.programs.codex.settings import permissions

_SANDBOX, _APPROVAL = ("sandbox_mode",), ("approval_policy",)
# By a key's last name, from strict to loose. MISSING stands where no value does.
_ORDERS: dict[str, tuple[Any, ...]] = {
    "approval_policy": ("untrusted", "granular", "on-request", MISSING, "never"),
    "sandbox_mode": ("read-only", "workspace-write", MISSING, "danger-full-access"),
    "approvals_reviewer": ("user", MISSING, "auto_review"),
    "approval_mode": ("prompt", MISSING, "writes", "auto", "approve"),
    "default_tools_approval_mode": ("prompt", MISSING, "writes", "auto", "approve"),
    "network_access": (False, MISSING, True),
    "exclude_slash_tmp": (True, MISSING, False),
    "exclude_tmpdir_env_var": (True, MISSING, False),
}
_SWITCHES = ("network_access", "exclude_slash_tmp", "exclude_tmpdir_env_var")
_UNSET_MEANS = {"approvals_reviewer": "user", **dict.fromkeys(_SWITCHES, False)}
_READ_AS = dict.fromkeys(("on-failure", "suggest", "auto-edit", "full-auto"), "on-request")
_READ_AS["guardian_subagent"] = "auto_review"
_UNORDERED = (("permissions",), ("features", "network_proxy"), ("sandbox_workspace_write", "writable_roots"))


def loosens(before: CodexResolution, after: CodexResolution) -> str | None:
    old, new = _guards(before.value((), {})), _guards(after.value((), {}))
    if not after.offers(("profile",)) and (selected := _selected_profile(before)):
        old |= _guards(selected)
        winner = after.winner(_SANDBOX)
        if _SANDBOX in _guards(selected) and winner and winner.name == Scope.DEFAULT:
            new[_SANDBOX] = "workspace-write"  # the default in any trusted project
    for key in {**old, **new}:
        if _is_looser(key, old.get(key, MISSING), new.get(key, MISSING)):
            return keys.dotted(key)
    return None


def _guards(settings: Table) -> dict[Key, Any]:
    """The values that bear on approvals and the sandbox."""
    found = {
        key: _READ_AS.get(value, value) if isinstance(value, str) else value
        for key, value in keys.leaves(settings)
        if key[-1] in _ORDERS or any(keys.within(key, table) for table in _UNORDERED)
    }
    if isinstance(policy := settings.get("approval_policy"), dict):
        # A granular table that may ask about everything is no stricter than on-request.
        asks = keys.typed(policy, ("granular",), dict).values()
        found[_APPROVAL] = "on-request" if asks and all(asks) else "granular"
    if isinstance(name := settings.get("default_permissions"), str):
        found[_SANDBOX] = permissions.BUILT_IN.get(name, found.get(_SANDBOX, MISSING))
        found |= {} if name in permissions.BUILT_IN else {("default_permissions",): name}
    return found


def _is_looser(key: Key, old: Any, new: Any) -> bool:
    if keys.same(old, new):
        return False
    if key[-1] == "writable_roots":
        return any(root not in keys.typed(old, (), list) for root in keys.typed(new, (), list))
    order = _ORDERS.get(str(key[-1]))
    if not order:
        return True
    old, new = (_UNSET_MEANS.get(str(key[-1]), MISSING) if value is MISSING else value for value in (old, new))
    return (order.index(new) if new in order else 0) > (order.index(old) if old in order else 0)


def _selected_profile(stack: CodexResolution) -> Table:
    """What a `profile = "x"` line once selected, wherever those settings are by now."""
    name, layer = stack.typed(("profile",), str), stack.winner(("profile",))
    if not name or not layer or not layer.document:
        return {}
    file = os.path.join(os.path.dirname(layer.document.path), name + places.PROFILE_ENDING)
    selected = dict(stack.env.document(file, TOML).data)
    for other in stack.layers:
        selected |= keys.typed(other.document.data, ("profiles", name), dict) if other.document else {}
    return selected
