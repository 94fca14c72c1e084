"""Permission rules that load, but do nothing or too much."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from cfgctl import keys
from cfgctl.core.check import migration_hint
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer, numbered
from cfgctl.core.stack import Stack
from cfgctl.model import Key
from cfgctl.programs.claude import rule_syntax

PATH_SUCCESSORS = {"Write": "Edit", "NotebookEdit": "Edit", "MultiEdit": "Edit", "Glob": "Read"}
GONE_TOOLS = ("BashOutput", "TaskOutput", "MultiEdit", "LS", "NotebookRead", "SlashCommand")
_COMMON_TOOLS = (
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "NotebookEdit",
    "Read",
    "Skill",
    "WebFetch",
    "WebSearch",
    "Write",
)
_OTHER_TOOLS = (
    "Artifact", "AskUserQuestion", "CronCreate", "CronDelete", "CronList", "EnterPlanMode", "EnterWorktree",
    "ExitPlanMode", "ExitWorktree", "ListMcpResourcesTool", "LSP", "Monitor", "PowerShell", "PushNotification",
    "ReadMcpResourceTool", "RemoteTrigger", "ScheduleWakeup", "SendMessage", "TaskCreate", "TaskGet", "TaskList",
    "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "Workflow",
)  # fmt: skip
_SYSTEM_FOLDERS = (
    "/home/",
    "/Users/",
    "/root/",
    "/etc/",
    "/tmp/",
    "/var/",
    "/usr/",
    "/opt/",
    "/mnt/",
    "/private/",
    "/Volumes/",
)

Placed = tuple[Layer, Key, str]


def rules(layer: Layer) -> Iterator[tuple[str, Key, str]]:
    for name in rule_syntax.LISTS:
        for position, rule in numbered(keys.typed(layer.data, ("permissions", name), list)):
            if isinstance(rule, str):
                yield name, ("permissions", name, position), rule


def check(stack: Stack, layers: list[Layer]) -> Iterator[Finding]:
    stricter: dict[str, dict[tuple[str, str | None], Placed]] = {"deny": {}, "ask": {}}
    listed = [(layer, *rule) for layer in layers for rule in rules(layer)]
    for layer, name, key, rule in listed:
        if name in stricter:
            stricter[name].setdefault(_meaning(rule), (layer, key, rule))
    for layer, name, key, rule in listed:
        if why := never_matches(rule) or _one_slash(stack, rule):
            message = f"the {name} rule {keys.string(rule)} never matches: {why[0]}"
            is_fixable = name != "allow" and rule.partition("(")[0] in PATH_SUCCESSORS
            yield Finding(
                "warning",
                "dead-rule",
                layer.origin(key),
                message,
                migration_hint(why[1], "unsafe" if is_fixable else ""),
            )
        elif (old := rule.partition("(")[0]) in rule_syntax.RENAMED_TOOLS:
            hint = migration_hint(f"It is now called {rule_syntax.RENAMED_TOOLS[old]}.", "safe")
            yield Finding("warning", "deprecated-key", layer.origin(key), f"the tool name {old} is deprecated", hint)
        elif name != "deny":
            yield from _covered(layer, name, key, rule, stricter)
        if name == "allow" and layer.name == "project" and rule in ("Bash", "Bash(*)"):
            message = "this rule lets anyone who trusts the project run any command unasked"
            yield Finding(
                "warning", "full-access", layer.origin(key), message, "Allow single commands, such as Bash(npm test)."
            )


@lru_cache(maxsize=4096)
def never_matches(rule: str) -> tuple[str, str] | None:
    tool, content = rule_syntax.split(rule)
    if content is not None and tool in PATH_SUCCESSORS:
        right = PATH_SUCCESSORS[tool]
        return (
            f"{tool}(path) is not consulted",
            f"Write {right}({content}): it covers every tool that {right.lower()}s files.",
        )
    if tool in GONE_TOOLS:
        return f"the tool {tool} is gone", "Remove the rule."
    if tool not in _COMMON_TOOLS and tool not in _OTHER_TOOLS and "_" not in tool and "*" not in tool:
        from difflib import get_close_matches

        close = get_close_matches(tool.strip(), _COMMON_TOOLS, 1)
        return (
            f"cfgctl knows no tool called {keys.string(tool)}",
            f"Did you mean {close[0]}?" if close else "Write one tool for each rule.",
        )
    if tool == "Bash" and content:
        if content.startswith("command:") and content != "command:*":
            return "the command is matched without the word command:", f"Write Bash({content[8:]})."
        if ":*" in content.removesuffix(":*") and not re.search(r"\w:\*$|://|:\*:\*$", content):
            return ":* is special only at the end", "Use a plain * elsewhere."
        if content.endswith(":*") and "*" in content[:-2]:
            return "before a final :* another star is taken literally", f"Write Bash({content[:-2]} *)."
    if tool in ("Read", "Edit") and content and content.startswith("../"):
        return "a path cannot lead out of its anchor", "Start it with ~/ or with // for an absolute path."
    return None


def _one_slash(stack: Stack, rule: str) -> tuple[str, str] | None:
    if not rule.startswith(("Read(/", "Edit(/")):
        return None
    path = rule[5:-1]
    is_absolute = path.startswith(_SYSTEM_FOLDERS) or (
        not stack.env.isolated and path.startswith((stack.env.cwd + "/", stack.env.home + "/"))
    )
    if (
        not is_absolute
        or path.startswith("//")
        or (
            path.count("/") == 2
            and path.startswith(("/tmp/", "/private/", "/var/"))
            and not stack.env.isolated
            and stack.env.is_folder(stack.env.cwd + path.rpartition("/")[0])
        )
    ):
        return None
    return (
        "one slash starts at the project or settings folder, not at the root",
        f"An absolute path takes two slashes, //: {rule[:5]}/{path}).",
    )


@lru_cache(maxsize=4096)
def _meaning(rule: str) -> tuple[str, str | None]:
    tool, content = rule_syntax.split(rule)
    if tool == "Bash" and content and content.endswith(":*"):
        content = content[:-2] + " *"
    return tool.removesuffix("__*"), content and content.removeprefix("./") if tool != "Bash" else content


def _covered(
    layer: Layer, name: str, key: Key, rule: str, stricter: dict[str, dict[tuple[str, str | None], Placed]]
) -> Iterator[Finding]:
    """Looks up each wider rule that could exist, so the work does not grow with the number of deny rules."""
    tool, content = _meaning(rule)
    wider = [(tool, content)]
    # A rule without content names one tool, while Edit(path) and Read(path) reach several.
    if tool not in ("Edit", "Read"):
        wider += [(tool, None), (tool.rpartition("__")[0], None)]
    if tool == "Bash" and content:
        words = content.split(" ")
        wider += [(tool, " ".join(words[:count]) + " *") for count in range(1, min(len(words), 8) + 1)]
    for list_name in ("deny", "ask") if name == "allow" else ("deny",):
        held = stricter[list_name]
        if found := next((held[each] for each in wider if each in held), None) if held else None:
            message = f"the {name} rule {rule} has no effect: the {list_name} rule {found[2]} wins from any layer"
            yield Finding(
                "warning",
                "covered-rule",
                layer.origin(key),
                message,
                "Remove one of the two.",
                related=found[0].origin(found[1]),
            )
            return
