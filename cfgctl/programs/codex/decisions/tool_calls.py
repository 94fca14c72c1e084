"""What Codex does when the model calls a tool of an MCP server."""

import re
from dataclasses import replace

from cfgctl.model import Key, Refused, Scope, Verdict, keys
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve.decisions import Decision, Match

TOOL_PREFIX = "mcp__"
_RUNS_UNASKED = {"auto": "is read-only, or neither destructive nor reaching outside", "writes": "is read-only"}


def decide_call(stack: CodexResolution, call: str) -> Decision:
    decision = _decide(stack, call)
    if stack.waits_for_trust:
        trusted = _decide(stack.program.resolve(replace(stack.env, trust_all=True)), call)
        decision.idle = [match for match in trusted.matches if match.origin.layer == Scope.PROJECT]
        for match in decision.idle:
            match.note, match.decides = "the project is not trusted", False
    return decision


def _decide(stack: CodexResolution, call: str) -> Decision:
    """The model sees dashes and dots as _, and the settings use the server's own spelling. Both are taken here."""
    if not re.fullmatch(r"mcp__.+__.+", call := call.strip()):
        raise Refused("for Codex, --call takes mcp__SERVER__TOOL", "Use --command for a shell command.")
    defined = stack.typed(("mcp_servers",), dict)
    servers = [name for name in defined if _plain(call).startswith(f"mcp__{_plain(name)}__")]
    if not servers:
        waits = " The project's own file waits for trust." * stack.waits_for_trust
        return Decision(None, f"No file in force defines that server; a plugin may add it.{waits}")
    name = next((name for name in servers if call.startswith(f"mcp__{name}__")), max(servers, key=len))
    return _Call(stack, ("mcp_servers", name), call, call[len(f"mcp__{name}__") :]).decide()


def _plain(name: str) -> str:
    return re.sub("[.-]", "_", name)


class _Call:
    def __init__(self, stack: CodexResolution, server: Key, call: str, tool: str) -> None:
        self._stack, self._server, self._call, self._tool = stack, server, call, tool

    def decide(self) -> Decision:
        stack, server, tool = self._stack, self._server, self._tool
        settings = stack.typed(server, dict)
        named = [*settings.get("disabled_tools", ()), *settings.get("enabled_tools", ()), *settings.get("tools", ())]
        if settings.get("enabled") is False:
            return self._by(("enabled",), Verdict.FORBIDDEN, "The server is disabled, so its tools are not offered.")
        if tool not in named and (alike := [name for name in named if _plain(name) == _plain(tool)]):
            return Decision(None, f"The settings name {alike[0]}, which counts only if the server spells it just so.")
        if tool in settings.get("disabled_tools", ()):
            return self._by(("disabled_tools",), Verdict.FORBIDDEN, "disabled_tools lists it, so it is not offered.")
        if tool not in settings.get("enabled_tools", [tool]):
            return self._by(("enabled_tools",), Verdict.FORBIDDEN, "enabled_tools leaves it out, so it is not offered.")
        own = ("tools", tool, "approval_mode")
        key = own if stack.offers((*server, *own)) else ("default_tools_approval_mode",)
        return self._by_mode(key, stack.value((*server, *key), "auto"))

    def _by_mode(self, key: Key, mode: str) -> Decision:
        if mode == "approve":
            return self._by(key, Verdict.ALLOW, "Its approval mode is approve, so it runs unasked.")
        decision, otherwise = self._when_approval_is_needed()
        if mode == "prompt" or decision == Verdict.ALLOW:
            return self._by(key, decision, f"Its approval mode is {mode}, and {otherwise}.")
        says = f"It runs unasked if the server says that it {_RUNS_UNASKED.get(mode, 'needs no approval')}"
        return self._by(key, None, f"Its approval mode is {mode}. {says}; otherwise {otherwise}.")

    def _when_approval_is_needed(self) -> tuple[Verdict | None, str]:
        stack = self._stack
        is_reviewed = stack.value(("approvals_reviewer",)) == "auto_review"
        if stack.value(("approval_policy",)) != "never":
            return (None, "a reviewing model decides") if is_reviewed else (Verdict.PROMPT, "Codex asks first")
        sandbox = stack.value(("sandbox_mode",), None)
        if sandbox is None or (sandbox == "danger-full-access" and is_reviewed):
            return None, "cfgctl has not seen what Codex does under this sandbox when it may not ask"
        if sandbox == "danger-full-access":
            return Verdict.ALLOW, "with full access and approval_policy never, it runs unasked"
        return Verdict.FORBIDDEN, "Codex refuses it, since approval_policy does not let it ask"

    def _by(self, key: Key, decision: Verdict | None, reason: str) -> Decision:
        origin = self._stack.origin((*self._server, *key))
        rule, word = keys.dotted((*self._server, *key)), str(decision or "open")
        matches = [Match(rule, word, origin, self._call, decides=True)] if origin else []
        return Decision(decision, reason, matches)
