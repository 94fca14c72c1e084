"""What Claude Code obeys where that is not its merged view: trust, locks and variables."""

from collections.abc import Callable
from typing import Any

from cfgctl.model import MISSING, Code, Key, Scope
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.settings.launch import effort_named
from cfgctl.resolve import Draft
from cfgctl.system import git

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
    word = text.strip().lower()
    return True if word in ("1", "true", "yes", "on") else False if word in ("0", "false", "no", "off") else None


def _meaning(on: object, off: object = None) -> Callable[[str], object]:
    """For a variable that is a switch: the key's value when it is on, and when it is off."""
    return lambda text: {True: on, False: off, None: None}[_switch(text)]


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
    "DISABLE_AUTO_COMPACT": ("autoCompactEnabled", _meaning(False)),
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": ("autoMemoryEnabled", _meaning(False, True)),
    "CLAUDE_CODE_DISABLE_FAST_MODE": ("fastMode", _meaning(False)),
    "CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING": ("fileCheckpointingEnabled", _meaning(False)),
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": ("includeGitInstructions", _meaning(False, True)),
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": ("promptSuggestionEnabled", _switch),
    "CLAUDE_CODE_NO_FLICKER": ("tui", _meaning("fullscreen", "default")),
    "CLAUDE_CODE_PROMPT_CACHE_TTL": ("promptCacheTtl", _one_of("5m", "1h")),
    "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL": ("subagentPromptCacheTtl", _one_of("5m", "1h")),
    "CLAUDE_CODE_PROCESS_WRAPPER": ("processWrapper", str),
    "CLAUDE_CODE_DISABLE_WORKFLOWS": ("disableWorkflows", _meaning(True)),
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": ("disableBundledSkills", _meaning(True)),
    "CLAUDE_CODE_DISABLE_AGENT_VIEW": ("disableAgentView", _meaning(True)),
    "CLAUDE_CODE_DISABLE_ARTIFACT": ("disableArtifact", _meaning(True)),
    "CLAUDE_CODE_USER_DIALOG_TIMEOUT_MS": ("dialogExpiry", "{}ms".format),
    "CLAUDE_AFK_TIMEOUT_MS": ("askUserQuestionTimeout", "{}ms".format),
}


def wait_for_trust(stack: ClaudeBuilder) -> None:
    if stack.facts.state.trusted or stack.env.trust_all:
        return
    hint = "Start claude in this folder and accept its trust dialog."
    for layer in stack.named(Scope.PROJECT, Scope.LOCAL):
        grants = [("permissions", name) for name in ("allow", "additionalDirectories")]
        has_grants = any(layer.get(key) not in (MISSING, []) for key in grants)
        if has_grants and (layer.name == Scope.PROJECT or _has_a_tracked_local_file(stack)):
            for key in grants:
                layer.ignore(key, "the folder is not trusted yet", hint, Code.UNTRUSTED_PROJECT)


def _has_a_tracked_local_file(stack: ClaudeBuilder) -> bool:
    """The two local files are one layer, so both wait for trust if either came with the repository."""
    return any(layer.exists and git.tracks(stack.env, layer.path or "") for layer in stack.named(Scope.LOCAL))


def apply_locks(stack: ClaudeBuilder) -> None:
    others = [layer for layer in stack.layers if layer.name != Scope.MANAGED]
    for lock, locked in _LOCKS.items() if len(others) < len(stack.layers) else ():
        for layer in others if stack.value(lock) is True else ():
            for key in locked if layer.source not in ("--disallowedTools", "--disallowed-tools") else ():
                layer.forbid(key, f"managed settings set {lock[-1]}")
    plugins_only = stack.value(("strictPluginOnlyCustomization",))
    if plugins_only is True or (isinstance(plugins_only, list) and "hooks" in plugins_only):
        for layer in others:
            reason = "managed settings set strictPluginOnlyCustomization"
            layer.forbid(("hooks",), reason)
    if stack.value(("disableAllHooks",)) is True:
        everywhere = stack.winner(("disableAllHooks",)) not in others
        for layer in stack.layers if everywhere else others:
            layer.ignore(("hooks",), "disableAllHooks is on", code=Code.IGNORED_KEY)
    _forbid_mode(stack, "bypassPermissions", [("permissions", "disableBypassPermissionsMode")])
    _forbid_mode(stack, "auto", [("permissions", "disableAutoMode"), ("disableAutoMode",)])


def _forbid_mode(stack: ClaudeBuilder, mode: str, locks: list[Key]) -> None:
    """A refused mode becomes the default. Only a refused flag for bypassing gives way to the next mode."""
    holders = [layer for layer in stack.layers if layer.get(MODE) == mode]
    if not holders or all(stack.value(lock) != "disable" for lock in locks):
        return
    name = locks[0][-1]
    for layer in reversed(holders):
        gives_way = mode != "auto" and layer.source not in (None, "--settings")
        decided = stack.winner(MODE) is layer and not gives_way
        layer.forbid(MODE, f"{name} is set")
        if decided:
            stack.shadow(MODE, f"outranked by a mode that {name} refuses")


def variable_layers(stack: ClaudeBuilder) -> list[Draft]:
    """A variable outranks its key in every file; an `env` entry in a file overrides the shell's variable."""
    layers = []
    from_files = stack.typed(("env",), dict)
    shell = {} if stack.env.isolated else stack.env.variables
    for variable in sorted(_VARIABLES.keys() & {*from_files, *shell}):
        (name, convert), text = _VARIABLES[variable], from_files.get(variable, shell.get(variable))
        value = convert(text) if text and len(text) < 1000 else None
        if value is not None:
            holder = stack.winner(("env", variable))
            layer = Draft(Scope.ENV, holder.document if holder else None, source=f"${variable}", data={})
            layer.put((name,), value, written_as=("env", variable))
            layers.append(layer)
    return layers
