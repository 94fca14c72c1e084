"""Settings that a project's files may tighten but not loosen."""

from cfgctl.model import MISSING, Code, Key, Scope, keys
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.resolve import Draft

_INBOUND, _LOOSEST_FIRST = ("crossSessionInbound",), ("accept", "hold", "refuse")
_REMOTE_CONTROL = ("remoteControlAtStartup",)
_UNSANDBOXED = ("sandbox", "allowUnsandboxedCommands")
_NETWORK = ("sandbox", "network")
_DOMAINS = (*_NETWORK, "allowedDomains")
_BLOCKS = ("blockReadsOutsideWorkingDirectories", "blockWritesOutsideWorkingDirectories")
_FOLDER_GRANTS = (
    ("permissions", "additionalDirectories"),
    ("sandbox", "filesystem", "allowRead"),
    ("sandbox", "filesystem", "allowWrite"),
)
# What a locked sandbox takes from no project file.
_OPENINGS = (
    _DOMAINS,
    *((*_NETWORK, name) for name in ("allowUnixSockets", "allowMachLookup", "httpProxyPort", "socksProxyPort")),
    *((*_NETWORK, name) for name in ("allowAllUnixSockets", "allowLocalBinding")),
    *(("sandbox", name) for name in ("excludedCommands", "ignoreViolations")),
    *(("sandbox", name) for name in ("enableWeakerNestedSandbox", "enableWeakerNetworkIsolation")),
    ("sandbox", "filesystem", "allowWrite"),
)


def apply(stack: ClaudeBuilder) -> None:
    project = [layer for layer in stack.named(Scope.PROJECT, Scope.LOCAL) if layer.data]
    others = stack.named(Scope.USER, Scope.CLI, Scope.MANAGED)
    if any(_REMOTE_CONTROL[0] in layer.data for layer in project):
        is_off = False in _by_layer(project, _REMOTE_CONTROL)
        _refuse(project, _REMOTE_CONTROL, "a project's files can only turn this off", True)
        if is_off:
            _give_way(stack.named(Scope.CLI, Scope.MANAGED), _REMOTE_CONTROL, [True])
        else:
            _refuse(project, _REMOTE_CONTROL, "the other local file outranks it", False)
    if any(_INBOUND[0] in layer.data for layer in project):
        _tighten_inbound(project, others)
    if any("sandbox" in layer.data for layer in project):
        _hold_sandbox(stack, project, others)
    local = stack.named(Scope.LOCAL)
    if len(local) == 2 and local[0].data and not stack.env.isolated:
        _hold_subfolder(stack, local[0])


def _hold_subfolder(stack: ClaudeBuilder, local: Draft) -> None:
    for block in _BLOCKS:
        if _decided(stack.named(Scope.MANAGED), ("permissions", block)) is True:
            reason = f"under a managed {block}, only the local file at the repository's root can open folders"
            for key in _FOLDER_GRANTS:
                local.forbid(key, reason, Code.IGNORED_KEY)


def _decided(layers: list[Draft], key: Key) -> object:
    return next((layer.get(key) for layer in reversed(layers) if layer.get(key) is not MISSING), MISSING)


def _by_layer(project: list[Draft], key: Key) -> list[object]:
    return [_decided([layer for layer in project if layer.name == name], key) for name in (Scope.PROJECT, Scope.LOCAL)]


def _refuse(project: list[Draft], key: Key, reason: str, value: object = MISSING) -> None:
    """Forbid this value in the project's files; with no value given, forbid any but false."""
    for layer in project:
        if layer.get(key) == value or (value is MISSING and layer.get(key) is not False):
            layer.forbid(key, reason)


def _give_way(layers: list[Draft], key: Key, looser: list[object]) -> None:
    for layer in layers:
        if layer.get(key) in looser:
            layer.shadow(key, "a project's stricter value wins")


def _tighten_inbound(project: list[Draft], others: list[Draft]) -> None:
    values = [_decided(others, _INBOUND), *_by_layer(project, _INBOUND)]
    rank = max(_LOOSEST_FIRST.index(str(value)) for value in values if value is not MISSING)
    for looser in _LOOSEST_FIRST[:rank]:
        _refuse(project, _INBOUND, "a project's files can only make this stricter", looser)
    _give_way([layer for layer in others if layer.name != Scope.USER], _INBOUND, [*_LOOSEST_FIRST[:rank]])


def _hold_sandbox(stack: ClaudeBuilder, project: list[Draft], others: list[Draft]) -> None:
    _refuse(project, ("sandbox", "allowNestedUserNamespaces"), "a project's files cannot turn this on", True)
    if _decided(others, _UNSANDBOXED) is False:
        _refuse(project, _UNSANDBOXED, "a project's files cannot turn this back on", True)
    if stack.value((*_NETWORK, "strictAllowlist")) is True:
        _refuse(project, _DOMAINS, "sandbox.network.strictAllowlist is on")
    locks: list[Key] = [_UNSANDBOXED] if _decided(stack.named(Scope.CLI, Scope.MANAGED), _UNSANDBOXED) is False else []
    locks += [key for key in [(*_NETWORK, "allowManagedDomainsOnly")] if stack.value(key) is True]
    if not locks:
        return
    reason = f"{keys.dotted(locks[0])} locks the sandbox against a project's files"
    for key in _OPENINGS:
        _refuse(project, key, reason)
    for key in (("sandbox", "enabled"), ("sandbox", "failIfUnavailable")):
        if _decided(others, key) is True:
            _refuse(project, key, reason, False)
