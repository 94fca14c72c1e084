"""What Claude Code 2.1.358 does in the corners of its resolution. tests/live/claude asks the program itself."""

import json

import pytest

from cfgctl.model import MISSING, LayerState, Scope, keys
from cfgctl.programs.claude import PROGRAM
from cfgctl.resolve.answer import answer_for
from tests.support.world import Scenario

FILES = {
    "user": "home/.claude/settings.json",
    "project": "repo/sub/.claude/settings.json",
    "local": "repo/sub/.claude/settings.local.json",
    "root_local": "repo/.claude/settings.local.json",
    "managed": "etc/claude-code/managed-settings.json",
    "drop_in": "etc/claude-code/managed-settings.d/a.json",
    "state": "home/.claude.json",
}
HOOK = {"type": "command", "command": "true"}
GROUP = {"hooks": [HOOK]}
TOOL_HOOK = {"type": "mcp_tool", "server": "a", "tool": "b"}
MARKETPLACE = {"source": {"source": "github", "repo": "a/b"}}
MASK = {"path": "a", "mode": "mask"}
DROPPED = object()


def resolved(world, args=(), variables=(), **files):
    files = {FILES[name]: content for name, content in files.items()}
    return world.lay_out(Scenario(files, list(args), "repo/sub", dict(variables))).resolve(PROGRAM, platform="linux")


def at(key, value):
    return keys.nest(keys.parse(key), value)


def value_of(stack, key):
    return answer_for(stack, keys.parse(key)).value


# key, as written, as read from the user file, as read from a managed file
READINGS = [
    ("enabledMcpjsonServers", "a", ["a"], MISSING),
    ("enabledMcpjsonServers", "a,b", DROPPED, MISSING),
    ("disabledMcpjsonServers", "", DROPPED, MISSING),
    ("disableDeepLinkRegistration", True, "disable", "disable"),
    ("disableDeepLinkRegistration", False, MISSING, MISSING),
    ("disableAutoMode", False, DROPPED, MISSING),
    ("disableAutoMode", True, DROPPED, "disable"),
    ("strictPluginOnlyCustomization", "false", MISSING, True),
    ("crossSessionInbound", None, MISSING, "refuse"),
    ("availableModels", None, DROPPED, []),
    ("gatewayInternalNetworks", ["10.0.0.0/8", 7], MISSING, ["(unreadable)"]),
    ("allowedMcpServers", [{}, {"serverName": "a", "serverUrl": "b"}], [], []),
    ("allowedChannelPlugins", ["a@b"], DROPPED, [{"marketplace": "b", "plugin": "a"}]),
    ("footerLinksRegexes", [{"type": "regex"}], [{"type": "regex"}], [{"type": "regex"}]),
    ("voice", {"enabled": True, "zz": 1}, {"enabled": True}, {"enabled": True}),
    ("permissions.zz", None, None, MISSING),
    ("quietHours", {"start": "24:00"}, DROPPED, MISSING),
    ("env.A", 12345678901234567890, "12345678901234567000", "12345678901234567000"),
    ("env.A", 1e-7, "1e-7", "1e-7"),
    ("managedMcpServers.a", {"type": "http", "url": "http://a.invalid"}, MISSING, MISSING),
    ("modelPricing.overrides.a", {"input": 1, "output": 1, "cacheRead": 1}, MISSING, MISSING),
    ("extraKnownMarketplaces", {"a": MARKETPLACE, "b": {"source": {"source": "zz"}}}, DROPPED, MISSING),
    ("extraKnownMarketplaces.a", {"source": {"source": "url", "url": "zz"}}, MISSING, MISSING),
    ("extraKnownMarketplaces.a", {"source": {"source": "settings", "name": "b", "plugins": []}}, MISSING, MISSING),
    ("extraKnownMarketplaces.a", MARKETPLACE | {"pluginDigests": {"p": [7]}},
     *[MARKETPLACE | {"pluginDigests": {"p": []}}] * 2),
    ("strictKnownMarketplaces", [{"source": "url", "url": "zz"}], DROPPED, []),
    ("hooks", {"PreToolUse": None, "Stop": [GROUP]}, {"Stop": [GROUP]}, {"Stop": [GROUP]}),
    ("hooks", [GROUP], DROPPED, MISSING),
    ("hooks", {"Stop": [GROUP], "zz": {"PreToolUse": [GROUP]}}, DROPPED, MISSING),
    ("hooks.Stop", [GROUP | {"PreToolUse": [GROUP]}], DROPPED, [GROUP]),
    ("hooks.Stop", [{"hooks": [{"type": "http", "url": "zz"}]}], [{"hooks": []}], [{"hooks": []}]),
    ("hooks.PreToolUse", [{"hooks": [TOOL_HOOK | {"onFailure": 7}]}],
     *[[{"hooks": [TOOL_HOOK | {"onFailure": "block"}]}]] * 2),
    ("PreToolUse", 7, DROPPED, 7),
    ("zz", [GROUP], DROPPED, [GROUP]),
    ("zz.Stop", [GROUP], [GROUP], [GROUP]),
    ("zz.a.b.c.PreToolUse", [7], DROPPED, [7]),
    ("zz.a.b.c.d.PreToolUse", [7], [7], [7]),
    ("mcpServers.PreToolUse", [GROUP], [GROUP], [GROUP]),
    ("permissions", {"allow": ["Read"], "deny": ["bash"]}, {"allow": ["Read"], "deny": []}, {}),
    ("permissions", {"allow": ["Read"], "deny": None}, DROPPED, {"allow": ["Read"]}),
    ("autoMode", {"allow": ["a"], "soft_deny": [7, "b"]}, DROPPED, {"soft_deny": ["b"]}),
    ("sandbox.filesystem", {"ask": "a"},
     *[{"ask": [{"path": "a"}], "deny": ["a"], "denyRead": ["a"], "denyWrite": ["a"]}] * 2),
    ("sandbox.filesystem", {"ask": [{"path": "a", "access": "zz"}]},
     *[{"ask": [], "deny": ["a"], "denyRead": ["a"], "denyWrite": ["a"]}] * 2),
    ("sandbox.filesystem", {"ask": 7, "allowWrite": ["a"]}, {"ask": []}, {"ask": []}),
    ("sandbox.filesystem", {"deny": [{"path": "a", "access": "write"}]}, *[{"denyWrite": ["a"]}] * 2),
    ("sandbox.filesystem", {"allow": [{"path": ["a", "b"]}, 7]}, *[{"allowWrite": ["a", "b"]}] * 2),
    ("sandbox.filesystem", {"allow": ["a"], "allowWrite": "b"}, *[{"allowWrite": ["b", "a"]}] * 2),
    ("sandbox.filesystem", {"allowWrite": "b"}, DROPPED, {}),
    ("sandbox.filesystem", {"denyRead": [7, "a"], "allowRead": ["b"]}, DROPPED, {"denyRead": ["a"]}),
    ("sandbox.network", {"deny": [7, "a.invalid"]}, *[{"deniedDomains": ["*", "a.invalid"]}] * 2),
    ("sandbox.network", {"deny": [{"domain": "a.invalid", "path": "/x"}]}, {}, {}),
    ("sandbox.credentials.files", [MASK | {"extract": 7}], DROPPED, [{"path": "a", "mode": "deny"}]),
    ("sandbox.credentials.files", [MASK | {"extract": "a"}], DROPPED, [{"path": "a", "mode": "deny"}]),
    ("sandbox.credentials.preset", None, DROPPED, "standard"),
    ("sandbox.windows.backend", "zz", DROPPED, "sandboxuser"),
]  # fmt: skip


@pytest.mark.parametrize("layer", ["user", "managed"])
@pytest.mark.parametrize(("key", "written", "user", "managed"), READINGS)
def test_what_is_left_of_a_value(world, layer, key, written, user, managed):
    stack = resolved(world, **{layer: at(key, written)})
    is_dropped = stack.named(Scope(layer))[0].state == LayerState.BROKEN
    assert (DROPPED if is_dropped else value_of(stack, key)) == {"user": user, "managed": managed}[layer]


MODE = "permissions.defaultMode"
LOCKED = at("sandbox.allowUnsandboxedCommands", False)
SONNET_LOW = at("modelSettings.sonnet.effortLevel", "low")
# what is given, the key, its value, the layer that gives it
STACKS = [
    ({"user": {"claudeMdExcludes": ["a", "a"]}, "local": {"claudeMdExcludes": []}}, "claudeMdExcludes", ["a"], "user"),
    ({"user": at("breakReminder.message", "a"), "project": {"breakReminder": {}}}, "breakReminder", {}, "project"),
    ({"local": at("permissions.additionalDirectories", ["/a"]),
      "managed": at("permissions.blockReadsOutsideWorkingDirectories", True)},
     "permissions.additionalDirectories", MISSING, None),
    ({"project": {"axScreenReader": True}}, "axScreenReader", MISSING, None),
    ({"local": {"maxEffortLevel": "low"}, "root_local": {"maxEffortLevel": "high"}}, "maxEffortLevel", "high", "local"),
    ({"user": {"zz": [1]}, "managed": {"zz": True}, "drop_in": {"zz": [2]}}, "zz", [1, 2], "managed"),
    ({"user": at("sandbox.filesystem.ask", ["a"]), "managed": at("sandbox.filesystem.denyRead", ["a"])},
     "sandbox.filesystem.ask", [], "user"),
    ({"project": {"remoteControlAtStartup": True}}, "remoteControlAtStartup", MISSING, None),
    ({"project": {"remoteControlAtStartup": False}, "managed": {"remoteControlAtStartup": True}},
     "remoteControlAtStartup", False, "project"),
    ({"project": {"crossSessionInbound": "refuse"}, "managed": {"crossSessionInbound": "hold"}},
     "crossSessionInbound", "refuse", "project"),
    ({"user": {"crossSessionInbound": "hold"}, "local": {"crossSessionInbound": "accept"}},
     "crossSessionInbound", "hold", "user"),
    ({"user": LOCKED, "project": at("sandbox.allowUnsandboxedCommands", True)},
     "sandbox.allowUnsandboxedCommands", False, "user"),
    ({"user": at("sandbox.enabled", True), "project": at("sandbox.enabled", False), "managed": LOCKED},
     "sandbox.enabled", True, "user"),
    ({"local": at("sandbox.excludedCommands", ["a"]), "args": ["--settings", json.dumps(LOCKED)]},
     "sandbox.excludedCommands", MISSING, None),
    ({"user": at("hooks.Stop", [GROUP]), "managed": {"strictPluginOnlyCustomization": ["hooks"]}},
     "hooks", MISSING, None),
    ({"args": ["--allowedTools", "B* Read"]}, "permissions.allow", ["Read"], "cli"),
    ({"args": ["--permission-mode", "auto", "--model", "claude-haiku-4-5"]},
     "permissions.defaultMode", "default", "default"),
    ({"user": at(MODE, "plan") | {"disableAutoMode": "disable"}, "args": ["--permission-mode", "auto"]},
     MODE, "default", "default"),
    ({"user": at(MODE, "plan"), "managed": at("permissions.disableBypassPermissionsMode", "disable"),
      "args": ["--dangerously-skip-permissions"]}, MODE, "plan", "user"),
    ({"user": {"disableBypassPermissionsMode": "disable"}, "args": ["--dangerously-skip-permissions"]},
     MODE, "bypassPermissions", "cli"),
    ({"user": {"model": "sonnet", "availableModels": ["claude-sonnet-4"]}}, "model", "claude-sonnet-4-6", "user"),
    ({"user": {"model": "claude-sonnet-5-6", "availableModels": ["sonnet", "sonnet-4-6"]}}, "model", MISSING, None),
    ({"user": {"model": "opusplan", "availableModels": ["sonnet"]}}, "model", "opusplan", "user"),
    ({"user": {"model": "sonnet"}, "managed": {"deniedModels": ["claude-sonnet-5-6"]}},
     "model", "claude-sonnet-5-5", "user"),
    ({"user": {"model": "claude-opus-5-5"},
      "managed": {"availableModels": ["claude-opus-5"], "availableModelsMatch": "exact"}}, "model", MISSING, None),
    ({"user": {"model": "opus", "effortLevel": "low"}}, "effortLevel", MISSING, None),
    (
        {"local": at("permissions.defaultMode", "plan"), "root_local": at("permissions.defaultMode", "auto")},
        "permissions.defaultMode",
        "default",
        "default",
    ),
    ({"user": {"effortLevel": "low"}}, "effortLevel", "low", "user"),
    ({"user": {"unknown": ["a"]}, "project": {"unknown": {}}}, "unknown", ["a"], "user"),
    ({"managed": {"wslInheritsWindowsSettings": "false"}}, "wslInheritsWindowsSettings", False, "managed"),
    ({"user": {"model": "m", "sandbox": {"filesystem": {"allowWrite": 5, "ask": [{}]}}}}, "model", "m", "user"),
    ({"user": {"model": "claude-opus-5", "effortLevel": "low"}}, "effortLevel", "low", "user"),
    ({"project": {"model": "claude-opus-4-6", "effortLevel": "xhigh"}}, "effortLevel", "high", "project"),
    ({"project": {"model": "claude-haiku-4-5", "effortLevel": "low"}}, "effortLevel", MISSING, None),
    ({"project": {"model": "sonnet", "effortLevel": "high"} | SONNET_LOW}, "effortLevel", "low", "project"),
    ({"managed": SONNET_LOW, "drop_in": {"model": "sonnet", "effortLevel": "high"}}, "effortLevel", "low", "managed"),
    ({"user": SONNET_LOW, "project": {"model": "sonnet", "effortLevel": "high"}}, "effortLevel", "high", "project"),
    ({"user": {"maxEffortLevel": "low"}, "managed": {"lockedEffortLevel": "high"}}, "effortLevel", "high", "managed"),
    ({"managed": {"maxEffortLevel": "low", "lockedEffortLevel": "high"}}, "effortLevel", "low", "managed"),
    ({"args": ["--effort", "low"], "variables": {"CLAUDE_CODE_EFFORT_LEVEL": "auto"}}, "effortLevel", MISSING, None),
    ({"args": ["--effort", "med"]}, "effortLevel", "medium", "cli"),
]  # fmt: skip


@pytest.mark.parametrize(("given", "key", "value", "layer"), STACKS)
def test_what_a_stack_comes_to(world, given, key, value, layer):
    answer = answer_for(resolved(world, **given), keys.parse(key))
    assert (answer.value, answer.origin and answer.origin.layer.value) == (value, layer)


@pytest.mark.parametrize(
    ("given", "starts"),
    [
        ({"managed": {"allowedProviders": []}}, False),
        ({"managed": {"allowedProviders": ["bedrock"]}}, False),
        ({"managed": {"allowedProviders": ["anthropic"]}}, True),
        ({"managed": {"forceLoginOrgUUID": []}}, False),
        ({"managed": {"policyHelper": {"path": "relative"}}}, False),
        ({"managed": {"deniedModels": ["opus", "sonnet", "haiku"]}}, False),
        ({"managed": {"deniedModels": ["opus", "sonnet"]}}, True),
        ({"managed": {"availableModels": ["zz"], "availableModelsMatch": "exact"}}, False),
        ({"managed": {"deniedModels": ["opus"]}, "user": {"availableModels": ["opus"]}}, False),
        ({"managed": {"deniedModels": ["claude-opus-5-6"], "availableModels": []}}, True),
        ({"args": ["--settings", '{"sandbox": null}']}, True),
        ({"state": b""}, True),
        ({"state": b" \r\n"}, True),
        ({"state": b"\xef\xbb\xbf"}, True),
        ({"state": "\ufeff{}".encode("utf-16-le")}, False),
    ],
)
def test_whether_it_starts(world, given, starts):
    assert resolved(world, **given).loads is starts


@pytest.mark.parametrize(
    ("name", "is_a_folder", "starts"),
    [("managed", True, False), ("managed", False, False), ("drop_in", True, True), ("drop_in", False, False)],
)
def test_a_folder_or_a_link_loop_for_a_managed_file(world, name, is_a_folder, starts):
    path = world.root / FILES[name]
    path.parent.mkdir(parents=True)
    path.mkdir() if is_a_folder else path.symlink_to(path.name)
    assert resolved(world).loads is starts


@pytest.mark.parametrize(
    ("written", "severity"),
    [({"theme": 7}, "warning"), ({"model": 7}, "error"), (at("permissions.deny", ["bash"]), "error")],
)
def test_a_lost_file_or_rule_is_an_error_and_a_lenient_key_a_warning(world, written, severity):
    assert [finding.severity.value for finding in resolved(world, user=written).findings] == [severity]
