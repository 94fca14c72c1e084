"""Permission rules that load, but do nothing or too much."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from cfgctl.model import Code, Key, Scope, Severity, Tier, keys
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.resolve import Finding, Layer, numbered, warning

PATH_SUCCESSORS = {"Write": "Edit", "NotebookEdit": "Edit", "MultiEdit": "Edit", "Glob": "Read"}
GONE_TOOLS = ("BashOutput", "TaskOutput", "MultiEdit", "LS", "NotebookRead", "SlashCommand")
_COMMON_TOOLS = (
    "Agent", "Bash", "Edit", "Glob", "Grep", "NotebookEdit", "Read", "Skill", "WebFetch", "WebSearch", "Write",
)  # fmt: skip
KNOWN_TOOLS = frozenset((
    *_COMMON_TOOLS,
    "Artifact", "AskUserQuestion", "Brief", "Cd", "CronCreate", "CronDelete", "CronList", "DesignSync",
    "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "LSP", "ListAgents",
    "ListMcpResources", "ListMcpResourcesTool", "ListPeers", "Monitor", "PowerShell", "PushNotification", "REPL",
    "ReadMcpResource", "ReadMcpResourceDirTool", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings",
    "ScheduleWakeup", "SendFeedback", "SendMessage", "SendUserFile", "SendUserMessage", "ShareOnboardingGuide",
    "TaskCreate", "TaskGet", "TaskList", "TaskStop", "TaskUpdate", "TeamCreate", "TeamDelete", "TodoWrite",
    "ToolSearch", "WaitForMcpServers", "Workflow",
))  # fmt: skip
_SYSTEM_FOLDERS = (
    "/home/", "/Users/", "/root/", "/etc/", "/tmp/", "/var/", "/usr/", "/opt/", "/mnt/", "/private/", "/Volumes/",
)  # fmt: skip
_LONGEST_PREFIX = 8  # words

Placed = tuple[Layer, Key, str]
Meaning = tuple[str, str | None]


def _placed(layers: list[Layer]) -> list[tuple[Layer, str, Key, str]]:
    return [
        (layer, name, ("permissions", name, position), rule)
        for layer in layers
        for name, rules in layer.data.get("permissions", {}).items()
        if name in rule_syntax.LISTS
        for position, rule in numbered(rules)
    ]


def check(stack: ClaudeResolution, layers: list[Layer]) -> Iterator[Finding]:
    listed = _placed(layers)
    stricter = _Stricter([(layer, name, key, rule) for layer, name, key, rule in listed if name != "allow"])
    for layer, name, key, rule in listed:
        is_usual = rule_syntax.is_usual(rule)
        if why := (not is_usual and never_matches(rule)) or (rule[4:6] == "(/" and _one_slash(stack, rule)):
            message = f"the {name} rule {keys.string(rule)} never matches: {why[0]}"
            is_fixable = name != "allow" and rule.partition("(")[0] in PATH_SUCCESSORS
            fix = Tier.UNSAFE if is_fixable else None
            yield Finding(Severity.WARNING, Code.DEAD_RULE, layer.origin(key), message, why[1], fix=fix)
        elif not is_usual and (old := rule.partition("(")[0]) in rule_syntax.RENAMED_TOOLS:
            hint = f"It is now called {rule_syntax.RENAMED_TOOLS[old]}."
            message = f"the tool name {old} is deprecated"
            yield Finding(Severity.WARNING, Code.DEPRECATED_KEY, layer.origin(key), message, hint, fix=Tier.SAFE)
        elif name != "deny" and stricter.may_cover(name, rule):
            yield from _covered(layer, name, key, rule, stricter.by_meaning)
        if name == "allow" and layer.name == Scope.PROJECT and rule in ("Bash", "Bash(*)"):
            message = "this rule lets anyone who trusts the project run any command unasked"
            hint = "Allow single commands, such as Bash(npm test)."
            yield warning(Code.FULL_ACCESS, layer.origin(key), message, hint)


class _Stricter:
    """The deny and ask rules, indexed only if some other rule begins like one of them."""

    def __init__(self, listed: list[tuple[Layer, str, Key, str]]) -> None:
        self._listed = listed
        self._denied = {_head(rule) for _, name, _, rule in listed if name == "deny"}
        self._heads = self._denied | {_head(rule) for _, name, _, rule in listed if name == "ask"}

    def may_cover(self, name: str, rule: str) -> bool:
        heads = self._heads if name == "allow" else self._denied
        return _head(rule) in heads or rule.partition("(")[0] in heads

    @cached_property
    def by_meaning(self) -> dict[str, dict[Meaning, Placed]]:
        index: dict[str, dict[Meaning, Placed]] = {"deny": {}, "ask": {}}
        lifted = {(layer, name, rule[:5]) for layer, name, _, rule in self._listed if rule[4:6] == "(!"}
        for layer, name, key, rule in self._listed:
            is_idle = name == "ask" and rule.startswith(("Skill(", "Agent(", "Task("))
            if not is_idle and (layer, name, rule[:5]) not in lifted:
                index[name].setdefault(_meaning(rule), (layer, key, rule))
        return index


def _head(rule: str) -> str:
    """What a rule shares with any rule that covers it: a command's first word, a server, a path, or just the tool."""
    if rule.startswith("mcp__"):
        return rule[5:].partition("__")[0]
    if rule.startswith("Bash("):
        return rule.partition(" ")[0].removesuffix(")").removesuffix(":*").removesuffix("(*")
    return rule.removesuffix("(*)").replace("(./", "(").replace("Task", "Agent")


def never_matches(rule: str) -> tuple[str, str] | None:
    tool, content = rule_syntax.split(rule)
    if tool == "Bash":
        return _dead_command(content) if content else None
    if content is not None and tool in PATH_SUCCESSORS:
        right = PATH_SUCCESSORS[tool]
        hint = f"Write {right}({content}): it covers every tool that {right.lower()}s files."
        return f"{tool}(path) is not consulted", hint
    if tool in GONE_TOOLS:
        return f"the tool {tool} is gone", "Remove the rule."
    if tool not in KNOWN_TOOLS and "_" not in tool and "*" not in tool:
        return _unknown_tool(tool)
    if tool in ("Read", "Edit") and content and ("/../" in f"/{content}" or "/./" in content):
        return "a rule's path is not resolved, so . and .. match nothing", "Write the path from ./, ~/ or // down."
    if tool == "WebSearch" and content and not content.startswith("query:"):
        return "WebSearch rules take no search words", "Write WebSearch alone."
    if tool == "WebFetch" and content and re.fullmatch(r"domain:[\w.*-]+(:\d+|/.*)", content):
        return "only the host is compared, without port or path", "Leave only the host after domain:."
    return None


def _unknown_tool(tool: str) -> tuple[str, str]:
    close = get_close_matches(tool.strip(), _COMMON_TOOLS, 1)
    hint = "Check the name; a newer Claude Code may know it." if tool.isalnum() else "Write one tool for each rule."
    return f"cfgctl knows no tool called {keys.string(tool)}", f"Did you mean {close[0]}?" if close else hint


def _dead_command(content: str) -> tuple[str, str] | None:
    if content.startswith("command:") and content != "command:*":
        return "the command is matched without the word command:", f"Write Bash({content[8:]})."
    if content.endswith(":*"):
        if "*" in content[:-2]:
            return "before a final :* another star is taken literally", f"Write Bash({content[:-2]} *)."
        if content.endswith(" :*"):
            return "a space stands before :*", f"Write Bash({content[:-2].rstrip()}:*)."
    # Later in a command, as in `npm run test:* --watch`, the colon may well be meant.
    elif ":*" in content and re.match(r"[^\s:*]+:\*", content):
        return ":* is special only at the end", "Use a space and a plain * elsewhere."
    return None


def _one_slash(stack: ClaudeResolution, rule: str) -> tuple[str, str] | None:
    if not rule.startswith(("Read(/", "Edit(/")) or rule[6:7] == "/":
        return None
    env, path = stack.env, rule[5:-1]
    is_own = not env.isolated and path.startswith((env.cwd + "/", env.home + "/"))
    if not is_own and not path.startswith(_SYSTEM_FOLDERS):
        return None
    if not is_own and not env.isolated and env.is_folder(f"{env.cwd}/{path.split('/')[1]}"):
        return None
    hint = f"An absolute path takes two slashes, //: {rule[:5]}/{path})."
    return "one slash starts at the project or settings folder, not at the root", hint


def _meaning(rule: str) -> Meaning:
    """The same for two spellings of one rule."""
    tool, content = rule_syntax.split(rule)
    if tool == "Bash" and content and content.endswith(":*") and "*" not in content[:-2]:
        content = content[:-2] + " *"
    elif tool in ("Read", "Edit") and content and not content.startswith(".//"):
        content = content.removeprefix("./")
    return tool.removesuffix("__*") if tool.count("__") == 2 else tool, content


def _wider(tool: str, content: str | None) -> Iterator[Meaning]:
    yield tool, content
    # A rule without content names one tool, while Edit(path) and Read(path) reach several.
    if tool not in ("Edit", "Read"):
        yield tool, None
    if tool.startswith("mcp__") and tool.count("__") == 2:
        yield tool.rpartition("__")[0], None
    if tool == "Bash" and content:
        words = content.split(" ", _LONGEST_PREFIX)
        for count, word in enumerate(words, 1):
            if "*" in word:
                break
            yield tool, " ".join(words[:count]) + " *"


def _starts_alike(layer: Layer, stricter: Placed) -> bool:
    """A path with one slash starts at a folder that depends on its file."""
    other, _, rule = stricter
    if layer is other or not re.match(r"(Read|Edit)\(/(?!/)", rule):
        return True
    return {layer.name, other.name} <= {Scope.PROJECT, Scope.LOCAL, Scope.MANAGED}


def _is_consulted_first(ask: str, deny: str) -> bool:
    """An ask rule that spells a command out wins over a deny rule that reaches it only by a wildcard."""
    (tool, asked), (_, denied) = rule_syntax.split(ask), rule_syntax.split(deny)
    if tool != "Bash" or not asked or not denied:
        return False
    spelled = asked.removesuffix(":*")
    return "*" not in spelled and spelled != denied.removesuffix(":*")


def _covered(
    layer: Layer, name: str, key: Key, rule: str, stricter: dict[str, dict[Meaning, Placed]]
) -> Iterator[Finding]:
    """Looks up each wider rule that could exist, so the work does not grow with the number of deny rules."""
    for list_name in ("deny", "ask") if name == "allow" else ("deny",):
        held = stricter[list_name]
        found = next((held[each] for each in _wider(*_meaning(rule)) if each in held), None) if held else None
        if found and _starts_alike(layer, found) and not (name == "ask" and _is_consulted_first(rule, found[2])):
            message = f"the {name} rule {rule} has no effect: the {list_name} rule {found[2]} wins from any layer"
            hint, winner = "Remove one of the two.", found[0].origin(found[1])
            yield Finding(Severity.WARNING, Code.COVERED_RULE, layer.origin(key), message, hint, related=winner)
            return
