"""Permission rules as Claude Code parses them: `Tool` or `Tool(content)`."""

import re

LISTS = ("deny", "ask", "allow")
RENAMED_TOOLS = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop"}
FILE_TOOLS = ("Read", "Edit", "Write", "Glob", "NotebookRead", "NotebookEdit")
# Most rules are of these forms, which are well formed and can match. They skip the slower checks.
_USUAL = (
    r"Bash\(\w[\w ./@=-]*(?:\*|(?<! ):\*)?\)|(?:Read|Edit)\((?:[.~]?/)?(?:\.?[\w*-][\w.*-]*/?)\)"
    r"|(?:Read|Edit)\((?:[.~]?/)?(?:[\w*-]+/)+[\w*-][\w.*-]*\)|WebFetch\(domain:[\w.*-]+\)|mcp__[\w-]+"
)
is_usual = re.compile(_USUAL).fullmatch
_PARAMETER = r"\s*(?!https?://)[A-Za-z0-9_.-]+\s*:\s*\S"


def split(rule: str) -> tuple[str, str | None]:
    """The tool, by today's name, and the content; None stands for the whole tool."""
    tool, bracket, rest = _partition(rule) if "\\" in rule else rule.partition("(")
    if not tool or not bracket or not _is_closed(rest):
        return RENAMED_TOOLS.get(rule, rule), None
    content = rest[:-1]
    if "\\" in content:
        content = content.replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\")
    return RENAMED_TOOLS.get(tool, tool), None if content in ("", "*") else content


def _partition(rule: str) -> tuple[str, str, str]:
    """Split at the first bracket that no backslash escapes."""
    start = _without_escapes(rule).find("(")
    return (rule, "", "") if start < 0 else (rule[:start], "(", rule[start + 1 :])


def _without_escapes(text: str) -> str:
    return re.sub(r"\\.", "..", text)


def _is_closed(rest: str) -> bool:
    if rest[-2:-1] != "\\":
        return rest[-1:] == ")"
    body = rest[:-1]
    return rest.endswith(")") and (len(body) - len(body.rstrip("\\"))) % 2 == 0


def is_too_wide(tool: str) -> bool:
    """Whether a tool's name has a * where an allow rule cannot."""
    return "*" in tool and not re.match(r"mcp__(?!__)[^*]+?__.", tool)


def malformed(rule: str, allows: bool) -> tuple[str, str] | None:
    """Why Claude Code skips a rule, and the next step."""
    tool, bracket, rest = _partition(rule) if "\\" in rule else rule.partition("(")
    if not rule.strip():
        return "it names no tool", "Write Tool or Tool(content), such as Bash(npm test)."
    if (bracket and not _is_closed(rest)) or (")" in tool and ")" in _without_escapes(tool)):
        return "its brackets do not close at its end", "Write Tool(content), with nothing after the last bracket."
    if rest == ")":
        return "its brackets are empty", f"Write {tool or 'Tool'} for the whole tool."
    if not tool:
        tool, bracket = rule, ""
    server, _, name = tool[5:].partition("__") if tool.startswith("mcp__") else ("", "", "")
    if server and bracket and (allows or not name or "*" in tool or not re.match(_PARAMETER, rest[:-1])):
        return "an MCP rule takes no pattern in brackets", f"Write {tool} alone."
    if allows and is_too_wide(tool):
        return "an allow rule cannot use * in a tool's name", "Name the tool; for an MCP server write mcp__server."
    if tool[0] != tool[0].upper() and "_" not in tool:
        fix = f"{tool[0].upper()}{rule[1:]}" if bracket else f"Bash({rule} *) for a shell command"
        return "a rule starts with a tool's name, which starts with a capital letter", f"Write {fix}."
    return _bad_content(tool, rest[:-1]) if bracket and rest != "*)" else None


def _bad_content(tool: str, content: str) -> tuple[str, str] | None:
    if tool == "Bash" and content == ":*":
        return "no command stands before :*", "Write Bash for every command."
    if (tool in FILE_TOOLS or tool == "Cd") and ":*" in content:
        return ":* is only for commands", "Use * or ** in a path."
    if tool == "WebFetch" and (not content.startswith("domain:") or "://" in content):
        return "WebFetch takes domain: and a host", "Write WebFetch(domain:example.com)."
    if tool == "WebSearch" and ("*" in content or "?" in content):
        return "WebSearch takes no wildcards", "Write WebSearch alone."
    return None
