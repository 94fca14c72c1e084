"""Whether Claude Code would allow a tool call: deny, then ask, then allow, then the mode."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cfgctl.model import LayerState, Refused, State, Verdict, keys
from cfgctl.programs.claude import JSON
from cfgctl.programs.claude.assets import kinds
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import bash_rules, rule_syntax, web_rules
from cfgctl.programs.claude.permissions.bash_script import ScriptReview
from cfgctl.programs.claude.permissions.file_access import FileAccess
from cfgctl.programs.claude.permissions.ruling import Grade, Objection, Rule, Ruling
from cfgctl.resolve import Draft, numbered
from cfgctl.resolve.decisions import Decision

TOOL_PREFIX = ""

_READERS, _WRITERS = ("Read", "Glob", "Grep"), ("Write", "Edit", "NotebookEdit")
_NEED_NO_RULE = ("Agent", "TodoWrite", "TaskStop")
_SUBJECT_PARAMETERS = {"Agent": "subagent_type", "WebSearch": "query", "Skill": "skill"}


def decide(stack: ClaudeResolution, script: str) -> Decision:
    return _decide(stack, "Bash", script)


def decide_call(stack: ClaudeResolution, call: str) -> Decision:
    found = re.fullmatch(r"([\w.-]+)(?:\((.*)\))?", call.strip(), re.S)
    if not found or (found[1] in (*_READERS, *_WRITERS, "WebFetch", "Bash") and not found[2]):
        hint = "For example Read(.env), WebFetch(https://example.com) or mcp__server__tool."
        raise Refused("--call takes Tool(subject)", hint)
    return _decide(stack, rule_syntax.RENAMED_TOOLS.get(found[1], found[1]), found[2] or "")


def _decide(stack: ClaudeResolution, tool: str, subject: str) -> Decision:
    decision = Call(stack, tool, subject).decide()
    if idle := dict(_idle_rules(stack)):
        trial = Call(stack, tool, subject, idle)
        trial.decide()
        for rule, match in trial.ruling.matches.items():
            if rule in idle:
                match.note, match.decides = idle[rule], False
                decision.idle.append(match)
    return decision


def _idle_rules(stack: ClaudeResolution) -> Iterator[tuple[Rule, str]]:
    """Rules that wait for trust, are overruled, or lie in a file that is dropped or not read from here."""
    layers = []
    for asset in kinds.unread(stack):
        layers.append(Draft(asset.layer, stack.env.document(asset.file, JSON)))
        layers[-1].switch_off(LayerState.DISABLED, asset.reason or "", *(found.hint for found in asset.findings[:1]))
    unread = replace(stack, layers=tuple(layers))
    for name in rule_syntax.LISTS:
        for entry in (*stack.entries(("permissions", name)), *unread.entries(("permissions", name))):
            is_idle = entry.state != State.EFFECTIVE and isinstance(entry.value, list)
            for position, text in numbered(entry.value) if is_idle else ():
                if isinstance(text, str) and not rule_syntax.malformed(text, name == "allow"):
                    rule = Rule(name, *rule_syntax.split(text), text, entry.layer, (*entry.key, position))
                    yield rule, f"{entry.reason}. {entry.hint or ''}".strip()


class Call:
    def __init__(self, stack: ClaudeResolution, tool: str, subject: str, more: Iterable[Rule] = ()) -> None:
        self._stack, self._tool, self._subject = stack, tool, subject
        self._can_change = tool in _WRITERS or tool.startswith("mcp__")
        self.ruling = Ruling(stack, more)

    def decide(self) -> Decision:
        ruling = self.ruling
        whole_tool = (rule for rule in ruling.rules if rule.content is None and _names(rule, self._tool))
        overcome = Grade.UNAPPROVED if ruling.note(whole_tool, self._subject or self._tool) else 0
        self._examine()
        if ruling.mode == "bypassPermissions":
            overcome = Grade.PROTECTED
        standing = [objection for objection in ruling.objections if objection.grade > overcome]
        if standing:
            return self._objected(max(standing, key=_weight))
        if any(rule.list_name == "allow" for rule in ruling.matches):
            return self._settled(Verdict.ALLOW, "Allow rules cover it.", "allow")
        reason = "The mode is bypassPermissions, and no deny or ask rule matches."
        return self._settled(Verdict.ALLOW, reason if ruling.objections else "It needs no rule in this mode.", None)

    def _examine(self) -> None:
        ruling, tool, subject = self.ruling, self._tool, self._subject
        own = [rule for rule in ruling.rules if rule.tool == tool and rule.content]
        if tool == "Bash":
            ScriptReview(ruling, subject).run()
        elif tool in _READERS:
            FileAccess(ruling).read(subject)
        elif tool in _WRITERS:
            FileAccess(ruling).write(subject)
            ruling.note((rule for rule in ruling.rules if rule[:3] == ("deny", "Read", None)), subject)
        elif tool == "WebFetch":
            host, path = web_rules.host_and_path(subject)
            allowed = ruling.note((rule for rule in own if web_rules.matches(rule.content or "", host)), host)
            if not allowed and not web_rules.is_preapproved(host, path):
                ruling.object("No rule in force allows it, and cfgctl does not know it as a site that needs none.")
        elif not ruling.note((rule for rule in own if _fits(rule, subject)), subject) and tool not in _NEED_NO_RULE:
            is_certain = tool == "WebSearch" or tool.startswith("mcp__")
            doubt = "" if is_certain else " Whether it needs one depends on more than the settings."
            ruling.object(f"No rule in force allows it.{doubt}", is_certain=is_certain)
        if ruling.mode == "plan" and self._can_change:
            ruling.object("In plan mode, allow rules do not approve a tool that can make changes.", Grade.PLANNED)

    def _objected(self, objection: Objection) -> Decision:
        ruling, reason = self.ruling, objection.reason
        if not objection.is_certain:
            return self._open(reason)
        if objection.grade == Grade.DENIED:
            return self._settled(Verdict.DENY, reason, "deny")
        by = "ask" if any(rule.list_name == "ask" for rule in ruling.matches) else None
        if objection.grade < Grade.GUARDED and (other := self._other_judge()):
            return self._open(f"{reason} {other}")
        if ruling.mode == "dontAsk":
            return self._settled(Verdict.DENY, f"{reason} The mode is dontAsk, so it is refused instead.", by)
        if ruling.is_on("denyInsteadOfPrompting"):
            return self._settled(Verdict.DENY, f"{reason} denyInsteadOfPrompting is on, so it is refused instead.", by)
        return self._settled(Verdict.ASK, reason, by, ("PreToolUse", "PermissionRequest"))

    def _other_judge(self) -> str | None:
        """What may approve a call in the user's place."""
        stack, mode = self._stack, self.ruling.mode
        sandbox = stack.typed(("sandbox",), dict)
        if self._tool == "Bash" and sandbox.get("enabled") and sandbox.get("autoAllowBashIfSandboxed", True):
            return "The sandbox is on: it runs unasked if it can run there."
        if mode == "auto":
            return "The mode is auto, so a model decides."
        has_auto = "disable" not in (stack.value(("disableAutoMode",)), stack.value(("permissions", "disableAutoMode")))
        is_protected = any(objection.grade == Grade.PROTECTED for objection in self.ruling.objections)
        only_asks = self._can_change and not is_protected
        if mode == "plan" and has_auto and not only_asks and stack.value(("useAutoModeDuringPlan",)) is not False:
            return "In plan mode a model may decide, unless useAutoModeDuringPlan is false."
        return None

    def _open(self, reason: str) -> Decision:
        return Decision(None, reason, list(self.ruling.matches.values()))

    def _settled(
        self, decision: Verdict, reason: str, by: str | None, events: tuple[str, ...] = ("PreToolUse",)
    ) -> Decision:
        matches = list(self.ruling.matches.values())
        for match in matches:
            match.decides = match.decision == by
        for event in events if by != "deny" and not self._stack.facts.hooks_are_off else ():
            if any(map(self._is_hooked, self._stack.typed(("hooks", event), list))):
                return self._open(f"{reason} That gives {decision}, but a {event} hook can decide otherwise.")
        return Decision(decision, reason, matches)

    def _is_hooked(self, group: object) -> bool:
        matcher = keys.typed(group, ("matcher",), str)
        if not keys.typed(group, ("hooks",), list):
            return False
        if re.fullmatch(r"[\w|, -]+", matcher):
            names = (name.strip() for name in re.split(r"[|,]", matcher))
            return self._tool in (rule_syntax.RENAMED_TOOLS.get(name, name) for name in names)
        # Any richer expression is taken to match: running one from a file could take for ever.
        if not re.fullmatch(r"(?:[\w|^$-]|\.\*)*", matcher):
            return True
        return any(bash_rules.has_pieces(self._tool, _unanchored(each).split(".*")) for each in matcher.split("|"))


def _unanchored(expression: str) -> str:
    return f".*{expression}.*".removeprefix(".*^").removesuffix("$.*")


def _weight(objection: Objection) -> tuple[bool, bool, Grade]:
    """A possible denial outweighs a certain question, and that a possible one."""
    return objection.grade == Grade.DENIED, objection.is_certain, objection.grade


def _names(rule: Rule, tool: str) -> bool:
    is_server = rule.tool.startswith("mcp__") and rule.tool.count("__") == 1
    return bash_rules.has_pieces(tool, (rule.tool + "__*" * is_server).split("*"))


def _fits(rule: Rule, subject: str) -> bool:
    """A rule with content, for a tool other than the shell, the file tools and WebFetch."""
    content = rule.content or ""
    parameter, colon, value = content.partition(":")
    if colon and rule.list_name != "allow" and parameter == _SUBJECT_PARAMETERS.get(rule.tool):
        return bash_rules.has_pieces(subject, value.split("*"))
    if rule.list_name == "ask":  # these tools consult only their allow and deny rules
        return False
    if rule.tool == "Skill":
        content, subject = content.removeprefix("/"), subject.removeprefix("/")
        return subject.startswith(content[:-2]) if content.endswith((":*", " *")) else subject == content
    return rule.tool == "Agent" and rule.list_name == "deny" and subject.lower() == content.lower()
