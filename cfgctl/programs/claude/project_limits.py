"""Settings that a project's files may tighten but not loosen."""

from __future__ import annotations

from cfgctl import keys
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key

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


def apply(stack: Stack) -> None:
    project = [layer for layer in stack.named("project", "local") if layer.data]
    others = stack.named("user", "cli", "managed")
    if any(_REMOTE_CONTROL[0] in layer.data for layer in project):
        is_off = False in _by_layer(project, _REMOTE_CONTROL)
        _refuse(project, _REMOTE_CONTROL, "a project's files can only turn this off", True)
        if is_off:
            _give_way(stack.named("cli", "managed"), _REMOTE_CONTROL, [True])
        else:
            _refuse(project, _REMOTE_CONTROL, "the other local file outranks it", False)
    if any(_INBOUND[0] in layer.data for layer in project):
        _tighten_inbound(project, others)
    if any("sandbox" in layer.data for layer in project):
        _hold_sandbox(stack, project, others)
    local = stack.named("local")
    if len(local) == 2 and local[0].data and not stack.env.isolated:
        _hold_subfolder(stack, local[0])


def _hold_subfolder(stack: Stack, local: Layer) -> None:
    for block in _BLOCKS:
        if _decided(stack.named("managed"), ("permissions", block)) is True:
            reason = f"under a managed {block}, only the local file at the repository's root can open folders"
            for key in _FOLDER_GRANTS:
                local.withdraw(key, "forbidden", reason, code="ignored-key")


def _decided(layers: list[Layer], key: Key) -> object:
    return next((layer.get(key) for layer in reversed(layers) if layer.get(key) is not MISSING), MISSING)


def _by_layer(project: list[Layer], key: Key) -> list[object]:
    return [_decided([layer for layer in project if layer.name == name], key) for name in ("project", "local")]


def _refuse(project: list[Layer], key: Key, reason: str, value: object = MISSING) -> None:
    """Withdraw one value, or else any but false."""
    for layer in project:
        if layer.get(key) == value or (value is MISSING and layer.get(key) is not False):
            layer.withdraw(key, "forbidden", reason, code="forbidden-value")


def _give_way(layers: list[Layer], key: Key, looser: list[object]) -> None:
    for layer in layers:
        if layer.get(key) in looser:
            layer.withdraw(key, "shadowed", "a project's stricter value wins")


def _tighten_inbound(project: list[Layer], others: list[Layer]) -> None:
    values = [_decided(others, _INBOUND), *_by_layer(project, _INBOUND)]
    rank = max(_LOOSEST_FIRST.index(str(value)) for value in values if value is not MISSING)
    for looser in _LOOSEST_FIRST[:rank]:
        _refuse(project, _INBOUND, "a project's files can only make this stricter", looser)
    _give_way([layer for layer in others if layer.name != "user"], _INBOUND, [*_LOOSEST_FIRST[:rank]])


def _hold_sandbox(stack: Stack, project: list[Layer], others: list[Layer]) -> None:
    _refuse(project, ("sandbox", "allowNestedUserNamespaces"), "a project's files cannot turn this on", True)
    if _decided(others, _UNSANDBOXED) is False:
        _refuse(project, _UNSANDBOXED, "a project's files cannot turn this back on", True)
    if stack.value((*_NETWORK, "strictAllowlist")) is True:
        _refuse(project, _DOMAINS, "sandbox.network.strictAllowlist is on")
    locks: list[Key] = [_UNSANDBOXED] if _decided(stack.named("cli", "managed"), _UNSANDBOXED) is False else []
    locks += [key for key in [(*_NETWORK, "allowManagedDomainsOnly")] if stack.value(key) is True]
    if not locks:
        return
    reason = f"{keys.dotted(locks[0])} locks the sandbox against a project's files"
    for key in _OPENINGS:
        _refuse(project, key, reason)
    for key in (("sandbox", "enabled"), ("sandbox", "failIfUnavailable")):
        if _decided(others, key) is True:
            _refuse(project, key, reason, False)
