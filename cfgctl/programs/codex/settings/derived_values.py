"""From the merged configuration to what Codex obeys: aliases, keys that compete, and computed defaults."""

from cfgctl.catalog import pattern_key
from cfgctl.model import MISSING, Code, Key, Scope, Table
from cfgctl.programs.codex import places, trust
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.programs.codex.settings import permissions
from cfgctl.programs.codex.settings.launch import APPROVE_FOR_ME
from cfgctl.resolve import Draft

SANDBOX, APPROVAL, PERMISSIONS = ("sandbox_mode",), ("approval_policy",), ("default_permissions",)
WEB_SEARCH = ("web_search",)
_SIGN_IN = ("mcp_enterprise_managed_auth",)

# With both spellings in the merged table, layers do not matter. For other aliases the current name wins.
_ALIAS_WINS = ("connectors", "request_permissions", "memory_tool", "telepathy")
_DEFAULTS_BY_TRUST = {
    None: ("on-request", "read-only", "the project has no trust entry"),
    "trusted": ("on-request", "workspace-write", "the project is trusted"),
    "untrusted": ("untrusted", "workspace-write", "the project is marked untrusted"),
}


def resolve_aliases(stack: CodexBuilder) -> None:
    marked = (each for each in stack.marked() if each[0][0] not in ("profiles", "hooks"))
    aliases = {key: pattern_key(spec.row.alias_of) for key, spec, _ in marked if spec.row.alias_of}
    for old, new in aliases.items():
        _settle(stack, old, new, old_wins=old[-1] in _ALIAS_WINS)
    for name, server in stack.typed(("mcp_servers",), dict).items():
        if isinstance(server, dict):
            _timeouts_in_seconds(stack, ("mcp_servers", name), server)
    _drop_inert_values(stack)


def _drop_inert_values(stack: CodexBuilder) -> None:
    for name in list(stack.typed(("features",), dict)):
        spec = stack.spec.find(("features", name))
        if not spec or not spec.row.fixed:
            continue
        key = ("features", name)
        why = "this feature cannot be turned off" if spec.row.default else "this feature cannot be turned on"
        if stack.value(key) is not spec.row.default:
            stack.ignore(key, why, code=None if spec.row.stage == "removed" else Code.IGNORED_KEY)
    for layer in stack.named(Scope.PROJECT):
        layer.ignore(_SIGN_IN, "a project file may not set this key", code=Code.IGNORED_KEY)
    if isinstance(stack.value(("tools", "web_search")), bool):
        stack.ignore(("tools", "web_search"), "true or false has no effect here: set web_search")


def _settle(stack: CodexBuilder, old: Key, new: Key, old_wins: bool) -> None:
    if not stack.offers(old):
        return
    if stack.offers(new) and not old_wins:
        stack.shadow(old, f"{new[-1]} wins over this old name from any layer", shown=new)
        return
    stack.shadow(new, f"the old name {old[-1]} wins from any layer")
    for layer in stack.layers:
        layer.rename(old, new)


def _timeouts_in_seconds(stack: CodexBuilder, server: Key, merged: dict[str, object]) -> None:
    if type(merged.get("startup_timeout_ms")) is int:
        seconds = (*server, "startup_timeout_sec")
        is_alone = "startup_timeout_sec" not in merged
        _settle(stack, (*server, "startup_timeout_ms"), seconds, old_wins=False)
        for layer, value in stack.offers(seconds) if is_alone else ():
            layer.put(seconds, value / 1000)
    for name in ("startup_timeout_sec", "tool_timeout_sec"):
        if type(merged.get(name)) is int:
            for layer, value in stack.offers((*server, name)):
                layer.put((*server, name), float(value))


def _profile_decides(stack: CodexBuilder) -> Draft | None:
    """Of sandbox_mode and default_permissions the higher layer decides; within one layer, default_permissions."""
    by_profile, by_mode = stack.winner(PERMISSIONS), stack.winner(SANDBOX)
    if not by_profile or not by_mode or (by_profile.name, by_mode.source) == (Scope.CLI, APPROVE_FOR_ME):
        return by_profile
    return None if stack.layers.index(by_mode) > stack.layers.index(by_profile) else by_profile


def chosen_sandbox(stack: CodexBuilder) -> tuple[Draft | None, Key, object]:
    """The layer and key that decide the sandbox, and the mode. Changes nothing."""
    if layer := _profile_decides(stack):
        return layer, PERMISSIONS, permissions.as_sandbox(permissions.defined(stack), layer.get(PERMISSIONS))
    return stack.winner(SANDBOX), SANDBOX, stack.value(SANDBOX, _by_trust(stack)[1])


def choose_sandbox(stack: CodexBuilder) -> None:
    layer, key, mode = chosen_sandbox(stack)
    if not layer:
        return
    loser = SANDBOX if key == PERMISSIONS else PERMISSIONS
    stack.shadow(loser, f"{key[0]} in the {layer.name} layer decides")
    if key == PERMISSIONS and mode:
        layer.put(SANDBOX, mode, written_as=layer.written(PERMISSIONS))
    elif key == PERMISSIONS:
        stack.notes[SANDBOX] = "A permission profile of your own decides, not a sandbox mode: see default_permissions."


def _by_trust(stack: CodexBuilder) -> tuple[str, str, str]:
    approval, sandbox, why = _DEFAULTS_BY_TRUST[trust.active_level(stack)]
    has_no_sandbox = stack.env.platform == "win32" and not stack.offers(("windows", "sandbox"))
    return approval, "read-only" if has_no_sandbox else sandbox, why


def add_defaults(stack: CodexBuilder) -> None:
    approval, sandbox, why = _by_trust(stack)
    by_trust = Draft(Scope.DEFAULT, data={"approval_policy": approval}, reason=why)
    if SANDBOX not in stack.notes:
        by_trust.put(SANDBOX, sandbox)
    # Merging these with the defaults layer is slow where there are thousands of servers.
    features, servers = stack.typed(("features",), dict), stack.typed(("mcp_servers",), dict)
    stack.fill_defaults()
    defaults = stack.layers[0]
    stack.layers.insert(0, by_trust)
    for name, value in features.items():
        spec = stack.spec.find(("features", name)) if isinstance(value, dict) else None
        if spec and spec.row.switch:
            defaults.put(("features", name), {spec.row.switch: spec.row.default})
    for name, server in servers.items():
        if isinstance(server, dict) and "url" in server:
            defaults.take(("mcp_servers", name, "args"))
    _uncover(stack, defaults, (), defaults.data)
    _default_web_search(stack, defaults)
    for name in ("model", "model_reasoning_effort"):
        if not stack.offers((name,)):
            stack.notes[name,] = "With no value, Codex takes the default from its list of models."


def _uncover(stack: CodexBuilder, defaults: Draft, key: Key, table: Table) -> None:
    """Withdraw a scalar that lies between a table and its defaults, so that the two can merge."""
    for name, held in table.items():
        offers = stack.offers((*key, name)) if isinstance(held, dict) else []
        if offers and isinstance(offers[0][1], dict):
            above = offers[0][0]
            for layer in stack.layers[stack.layers.index(defaults) + 1 : stack.layers.index(above)]:
                layer.shadow((*key, name), f"outranked by the {above.name} layer")
            _uncover(stack, defaults, (*key, name), held)


def _default_web_search(stack: CodexBuilder, defaults: Draft) -> None:
    defaults.put(WEB_SEARCH, "cached")
    if stack.winner(WEB_SEARCH) is not defaults:
        return
    for feature, mode in (("web_search_cached", "cached"), ("web_search_request", "live")):
        key = ("features", feature)
        layer = stack.winner(key)
        if layer and stack.value(key) is True:
            layer.put(WEB_SEARCH, mode, written_as=layer.written(key))
            return


def disable_enterprise_servers(stack: CodexBuilder) -> None:
    if stack.value(("features", "use_xaa")) is True and stack.offers(_SIGN_IN):
        return
    for name in list(stack.typed(("mcp_servers",), dict)):
        auth, enabled = ("mcp_servers", name, "auth"), ("mcp_servers", name, "enabled")
        giver = stack.winner(auth)
        if giver and stack.value(auth) == "ema_auth" and stack.value(enabled) is not False:
            why = 'auth = "ema_auth" needs features.use_xaa and [mcp_enterprise_managed_auth]'
            stack.ignore(enabled, why)
            stack.notes[enabled] = f"The server is off: {why}."
            giver.put(enabled, False, written_as=giver.written(auth))


def imply_features(stack: CodexBuilder) -> None:
    option, feature = ("features", "guardianv3", "shadow_enabled"), ("features", "guardianv3.shadow_enabled")
    if (giver := stack.winner(option)) and all(each.name != Scope.REQUIREMENTS for each, _ in stack.offers(feature)):
        for other in stack.named(*places.MERGED_LAYERS):
            other.shadow(feature, "the option in [features.guardianv3] decides")
        giver.put(feature, stack.value(option), written_as=giver.written(option))
    imply_code_mode(stack)


def imply_code_mode(stack: CodexBuilder) -> None:
    only = ("features", "code_mode_only")
    key: Key = ("features", "code_mode")
    layer = stack.winner(only)
    if isinstance(stack.value(key), dict):
        key = (*key, "enabled")
    if layer and stack.value(only) is True and stack.value(key) in (False, MISSING):
        for other in stack.layers:
            if other.name != Scope.DEFAULT:
                other.shadow(key, "code_mode_only turns it on")
        layer.put(key, True, written_as=layer.written(only))
