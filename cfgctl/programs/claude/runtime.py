"""What Claude Code obeys where that is not its merged view: trust, locks and variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cfgctl.core import git
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key
from cfgctl.programs.claude import rule_syntax
from cfgctl.programs.claude.launch import effort_named
from cfgctl.programs.claude.state import State

MODE, MODEL, EFFORT = ("permissions", "defaultMode"), ("model",), ("effortLevel",)

_LOCKS: dict[Key, list[Key]] = {
    ("allowManagedPermissionRulesOnly",): [("permissions", name) for name in rule_syntax.LISTS],
    ("allowManagedHooksOnly",): [("hooks",)],
    ("allowManagedMcpServersOnly",): [("allowedMcpServers",)],
    ("sandbox", "network", "allowManagedDomainsOnly"): [("sandbox", "network", "allowedDomains")],
    ("sandbox", "filesystem", "allowManagedReadPathsOnly"): [("sandbox", "filesystem", "allowRead")],
    ("sandbox", "allowManagedExcludedCommandsOnly"): [("sandbox", "excludedCommands")],
}


def _switch(text: str) -> bool | None:
    return {
        "1": True,
        "true": True,
        "yes": True,
        "on": True,
        "0": False,
        "false": False,
        "no": False,
        "off": False,
    }.get(text.strip().lower())


def _turns_off(text: str) -> bool | None:
    return False if _switch(text) else None


def _turns_on(text: str) -> bool | None:
    return _switch(text) or None


def _inverse(text: str) -> bool | None:
    return None if _switch(text) is None else not _switch(text)


def _one_of(*words: str) -> Callable[[str], str | None]:
    return lambda text: text.lower() if text.lower() in words else None


def _effort(text: str) -> str | None:
    return "auto" if text.strip().lower() in ("auto", "unset") else effort_named(text)


# variable: (the key that it outranks, its text as that key's value, or None where it has no effect)
_VARIABLES: dict[str, tuple[str, Callable[[str], Any]]] = {
    "ANTHROPIC_MODEL": ("model", str),
    "CLAUDE_CODE_EFFORT_LEVEL": ("effortLevel", _effort),
    "MAX_THINKING_TOKENS": ("alwaysThinkingEnabled", lambda text: int(text) > 0 if text.isdecimal() else None),
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW": ("autoCompactWindow", lambda text: int(text) if text.isdecimal() else None),
    "DISABLE_AUTO_COMPACT": ("autoCompactEnabled", _turns_off),
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": ("autoMemoryEnabled", _inverse),
    "CLAUDE_CODE_DISABLE_FAST_MODE": ("fastMode", _turns_off),
    "CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING": ("fileCheckpointingEnabled", _turns_off),
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": ("includeGitInstructions", _inverse),
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": ("promptSuggestionEnabled", _switch),
    "CLAUDE_CODE_NO_FLICKER": ("tui", lambda text: {True: "fullscreen", False: "default", None: None}[_switch(text)]),
    "CLAUDE_CODE_PROMPT_CACHE_TTL": ("promptCacheTtl", _one_of("5m", "1h")),
    "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL": ("subagentPromptCacheTtl", _one_of("5m", "1h")),
    "CLAUDE_CODE_PROCESS_WRAPPER": ("processWrapper", str),
    "CLAUDE_CODE_DISABLE_WORKFLOWS": ("disableWorkflows", _turns_on),
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": ("disableBundledSkills", _turns_on),
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": ("disableAgentView", _turns_on),
    "CLAUDE_CODE_DISABLE_ARTIFACT": ("disableArtifact", _turns_on),
    "CLAUDE_CODE_USER_DIALOG_TIMEOUT_MS": ("dialogExpiry", "{}ms".format),
    "CLAUDE_AFK_TIMEOUT_MS": ("askUserQuestionTimeout", "{}ms".format),
}


def wait_for_trust(stack: Stack, state: State) -> None:
    if state.trusted or stack.env.trust_all:
        return
    hint = "Start claude in this folder and accept its trust dialog."
    for layer in stack.named("project", "local"):
        grants = [("permissions", name) for name in ("allow", "additionalDirectories")]
        if any(layer.get(key) not in (MISSING, []) for key in grants) and (
            layer.name == "project" or _has_a_tracked_local_file(stack)
        ):
            for key in grants:
                layer.withdraw(key, "ignored", "the folder is not trusted yet", hint, "untrusted-project")


def _has_a_tracked_local_file(stack: Stack) -> bool:
    """The two local files are one layer, so both wait for trust if either came with the repository."""
    return any(layer.state != "absent" and git.tracks(stack.env, layer.path or "") for layer in stack.named("local"))


def apply_locks(stack: Stack) -> None:
    others = [layer for layer in stack.layers if layer.name != "managed"]
    for lock, locked in _LOCKS.items() if len(others) < len(stack.layers) else ():
        for layer in others if stack.value(lock) is True else ():
            for key in locked if layer.source not in ("--disallowedTools", "--disallowed-tools") else ():
                layer.withdraw(key, "forbidden", f"managed settings set {lock[-1]}", code="forbidden-value")
    plugins_only = stack.value(("strictPluginOnlyCustomization",))
    if plugins_only is True or (isinstance(plugins_only, list) and "hooks" in plugins_only):
        for layer in others:
            reason = "managed settings set strictPluginOnlyCustomization"
            layer.withdraw(("hooks",), "forbidden", reason, code="forbidden-value")
    if stack.value(("disableAllHooks",)) is True:
        everywhere = stack.winner(("disableAllHooks",)) not in others
        for layer in stack.layers if everywhere else others:
            layer.withdraw(("hooks",), "ignored", "disableAllHooks is on", code="ignored-key")
    _forbid_mode(stack, "bypassPermissions", [("permissions", "disableBypassPermissionsMode")])
    _forbid_mode(stack, "auto", [("permissions", "disableAutoMode"), ("disableAutoMode",)])


def _forbid_mode(stack: Stack, mode: str, locks: list[Key]) -> None:
    """A refused mode becomes the default. Only a refused flag for bypassing gives way to the next mode."""
    holders = [layer for layer in stack.layers if layer.get(MODE) == mode]
    if not holders or all(stack.value(lock) != "disable" for lock in locks):
        return
    name = locks[0][-1]
    for layer in reversed(holders):
        gives_way = mode != "auto" and layer.source not in (None, "--settings")
        decided = stack.winner(MODE) is layer and not gives_way
        layer.withdraw(MODE, "forbidden", f"{name} is set", code="forbidden-value")
        if decided:
            stack.withdraw(MODE, "shadowed", f"outranked by a mode that {name} refuses")


def variable_layers(stack: Stack) -> list[Layer]:
    """A variable outranks its key in every file; an `env` entry in a file overrides the shell's variable."""
    layers = []
    from_files = stack.typed(("env",), dict)
    shell = {} if stack.env.isolated else stack.env.variables
    for variable in sorted(_VARIABLES.keys() & {*from_files, *shell}):
        (name, convert), text = _VARIABLES[variable], from_files.get(variable, shell.get(variable))
        value = convert(text) if text and len(text) < 1000 else None
        if value is not None:
            holder = stack.winner(("env", variable))
            layer = Layer("env", holder.document if holder else None, source=f"${variable}", data={})
            layer.put((name,), value, written_as=("env", variable))
            layers.append(layer)
    return layers
