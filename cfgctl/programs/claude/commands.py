"""Whether Claude Code would allow a tool call: deny, then ask, then allow, then the mode."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from cfgctl import keys
from cfgctl.core.assets import Decision, Match
from cfgctl.core.env import inside
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.formats.shell import Command, Script
from cfgctl.model import Key, Refused
from cfgctl.programs.claude import bash_rules, rule_syntax

OTHER_TOOLS = True

_READERS, _WRITERS = ("Read", "Glob", "Grep"), ("Write", "Edit", "NotebookEdit")
_PROTECTED_FOLDERS = (".git", ".claude", ".vscode", ".idea", ".husky")
_PROTECTED_FILES = (
    ".mcp.json",
    ".claude.json",
    ".gitconfig",
    ".gitmodules",
    ".bashrc",
    ".bash_profile",
    ".zshrc",
    ".zprofile",
    ".profile",
)
_NOT_PLAIN = (
    "&",
    "subshell",
    "command_substitution",
    "process_substitution",
    "simple_expansion",
    "expansion",
    "compound_statement",
    "function_definition",
)


class Rule(NamedTuple):
    list_name: str
    tool: str
    content: str | None
    text: str
    layer: Layer
    key: Key


def decide(stack: Stack, script: str) -> Decision:
    return Call(stack, "Bash", script).decide()


def decide_call(stack: Stack, call: str) -> Decision:
    found = re.fullmatch(r"([\w.-]+)(?:\((.*)\))?", call.strip(), re.S)
    if not found or (found[1] in (*_READERS, *_WRITERS, "WebFetch", "Bash") and not found[2]):
        raise Refused(
            "--call takes Tool(subject)", "For example Read(.env), WebFetch(https://example.com) or mcp__server__tool."
        )
    return Call(stack, rule_syntax.RENAMED_TOOLS.get(found[1], found[1]), found[2] or "").decide()


class Call:
    def __init__(self, stack: Stack, tool: str, subject: str) -> None:
        self.stack = stack
        self.env = stack.env
        self.tool = tool
        self.subject = subject
        self.mode = stack.value(("permissions", "defaultMode"), "default")
        self.matches: list[Match] = []
        self.rules = [
            Rule(name, *rule_syntax.split(text), text, layer, key)
            for name in rule_syntax.LISTS
            for layer, key, text in stack.items(("permissions", name))
        ]
        added = stack.typed(("permissions", "additionalDirectories"), list)
        self.folders = [self.env.cwd, *(self.env.real(self._absolute(folder)) for folder in added)]

    def decide(self) -> Decision:
        self._note(lambda rule: rule.content is None and _names(rule, self.tool), self.subject or self.tool)
        whole_tool = any(match.decision == "allow" for match in self.matches)
        unapproved = self._examine(whole_tool)
        found = {match.decision for match in self.matches}
        if "deny" in found:
            return self._settled("deny", "A deny rule matches, and deny wins from any layer.", "deny")
        if "ask" in found:
            return self._asks("An ask rule matches, and ask wins over allow.", "ask")
        if unapproved and self.mode != "bypassPermissions":
            return self._asks(unapproved, None)
        if unapproved:
            return self._settled("allow", "The mode is bypassPermissions, and no deny or ask rule matches.", None)
        return self._settled(
            "allow", "Allow rules cover it." if "allow" in found else "It needs no rule in this mode.", "allow"
        )

    def _asks(self, reason: str, by: str | None) -> Decision:
        if self.mode == "dontAsk":
            return self._settled("deny", f"{reason} The mode is dontAsk, so it is refused instead.", by)
        sandbox = self.stack.typed(("sandbox",), dict)
        if not by and self.tool == "Bash" and sandbox.get("enabled") and sandbox.get("autoAllowBashIfSandboxed", True):
            return Decision(None, f"{reason} The sandbox is on: it runs unasked if it can run there.", self.matches)
        if not by and self.mode == "auto":
            return Decision(None, f"{reason} The mode is auto, so a model decides.", self.matches)
        return self._settled("ask", reason, by, ("PreToolUse", "PermissionRequest"))

    def _settled(
        self, decision: str, reason: str, by: str | None, events: tuple[str, ...] = ("PreToolUse",)
    ) -> Decision:
        for match in self.matches:
            match.decides = match.decision == by
        hooked = [
            event
            for event in events
            if any(self._is_hooked(group) for group in self.stack.typed(("hooks", event), list))
        ]
        if hooked and by != "deny":
            return Decision(
                None, f"{reason} That gives {decision}, but a {hooked[0]} hook can decide otherwise.", self.matches
            )
        return Decision(decision, reason, self.matches)

    def _is_hooked(self, group: object) -> bool:
        matcher = keys.typed(group, ("matcher",), str)
        if not keys.typed(group, ("hooks",), list):
            return False
        if re.fullmatch(r"[\w|, -]+", matcher):
            return self.tool in re.split(r"\s*[|,]\s*", matcher)
        try:
            return matcher == "*" or bool(re.search(matcher, self.tool))
        except re.error:
            return True

    def _note(self, fits: Callable[[Rule], bool], subject: str) -> bool:
        """Record the rules that match; true if an allow rule is among them."""
        matched = [rule for rule in self.rules if fits(rule)]
        self.matches += [Match(rule.text, rule.list_name, rule.layer.origin(rule.key), subject) for rule in matched]
        return any(rule.list_name == "allow" for rule in matched)

    def _examine(self, whole_tool: bool) -> str | None:
        """Why the call is not approved, if it is not."""
        if self.tool == "Bash":
            return self._script(Script(self.subject), whole_tool)
        if self.tool in (*_READERS, *_WRITERS):
            return self._path(self.subject, self.tool in _WRITERS, whole_tool)
        if self.tool == "WebFetch":
            host = _host(self.subject)
            whole_tool |= self._note(lambda rule: rule.tool == "WebFetch" and _is_domain(rule.content, host), host)
        elif self.subject:
            whole_tool |= self._note(
                lambda rule: rule.tool == self.tool and bash_rules.matches(rule.content or "", self.subject),
                self.subject,
            )
        return None if whole_tool or self.tool in ("Agent", "TodoWrite", "TaskStop") else "No rule allows it."

    def _absolute(self, path: str) -> str:
        return self.env.absolute(self.env.expand_home(path))

    def _path(self, written: str, writes: bool, whole_tool: bool) -> str | None:
        path = self._absolute(written)
        names = list(dict.fromkeys([path, self.env.real(path)]))
        allowed = [self._path_rules("Edit" if writes else "Read", name) for name in names]
        for name in names if writes else ():
            self._path_rules("Read", name, ("deny",))
        if not writes:
            allowed = [
                ok or self._path_rules("Edit", name, ("allow",)) for ok, name in zip(allowed, names, strict=True)
            ]
        if writes and any(_is_protected(name) for name in names):
            return "Claude Code always asks before it changes this file."
        is_inside = all(any(inside(name, folder) for folder in self.folders) for name in names)
        if whole_tool or all(allowed) or (is_inside and (not writes or self.mode == "acceptEdits")):
            return None
        return f"No rule allows {'writing' if writes else 'reading'} {written}" + (
            "." if is_inside else ", which is outside the working directories."
        )

    def _path_rules(self, tool: str, path: str, lists: tuple[str, ...] = rule_syntax.LISTS) -> bool:
        standing: list[Rule] = []
        for rule in self.rules:
            if rule.tool != tool or not rule.content or rule.list_name not in lists:
                continue
            from cfgctl.programs.claude import path_rules

            if path_rules.matches(
                self.env, rule.layer, rule.content.removeprefix("!"), path, rule.list_name == "allow"
            ):
                # !pattern lifts earlier patterns of the same list in the same file.
                lifted = [held for held in standing if (held.layer, held.list_name) != (rule.layer, rule.list_name)]
                standing = lifted if rule.content.startswith("!") else [*standing, rule]
        return self._note(set(standing).__contains__, path)

    def _bash_rules(self, allow_sees: list[str], deny_sees: list[str], exact: bool = False) -> bool:
        def fits(rule: Rule) -> bool:
            if rule.tool != "Bash" or not rule.content or (exact and "*" in rule.content):
                return False
            return any(
                bash_rules.matches(rule.content, text)
                for text in (allow_sees if rule.list_name == "allow" else deny_sees)
            )

        return self._note(fits, deny_sees[0])

    def _script(self, script: Script, whole_tool: bool) -> str | None:
        whole = script.source.strip()
        is_one = len(script.commands) == 1 and script.commands[0].text == whole
        spelled_out = not is_one and self._bash_rules([whole], [whole], exact=True)
        reasons = [self._command(command) for command in script.commands]
        for operator, target in script.redirects:
            if target != os.devnull and not (operator in (">&", "<&") and target.isdecimal()):
                reasons.append(self._path(target, not operator.startswith("<"), False))
        if not script.is_valid or script.constructs.intersection(_NOT_PLAIN):
            reasons.append(
                "It uses &, a subshell, a substitution or a variable, which rules with content do not approve."
            )
        return None if whole_tool or spelled_out else next(filter(None, reasons), None)

    def _command(self, command: Command) -> str | None:
        allowed = self._bash_rules(bash_rules.as_allow_sees(command), bash_rules.as_deny_sees(command))
        edits = bash_rules.program_and_arguments(command)[0] in bash_rules.EDITS_FILES
        reasons = [self._path(path, edits, False) for path in bash_rules.paths(command)]
        is_outside = any(
            reason and not reason.endswith(tuple(f" {path}." for path in bash_rules.paths(command)))
            for reason in reasons
        )
        if is_outside:
            return next(filter(None, reasons))
        if allowed or bash_rules.only_reads(command) or (edits and self.mode == "acceptEdits"):
            return None
        return f"No rule allows {command.text}."


def _names(rule: Rule, tool: str) -> bool:
    is_server = rule.tool.startswith("mcp__") and rule.tool.count("__") == 1
    return bash_rules.has_pieces(tool, (rule.tool + "__*" * is_server).split("*"))


def _host(url: str) -> str:
    try:
        return (urlsplit(url if "://" in url else f"//{url}").hostname or "").rstrip(".")
    except ValueError:
        raise Refused("WebFetch takes a URL") from None


def _is_domain(content: str | None, host: str) -> bool:
    if not content:
        return False
    pattern = content.removeprefix("domain:").lower().rstrip(".")
    labels, wanted = host.split("."), pattern.split(".")
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(labels) == len(wanted) and all(
        bash_rules.has_pieces(label, each.split("*")) for label, each in zip(labels, wanted, strict=True)
    )


def _is_protected(path: str) -> bool:
    *folders, name = path.lower().split(os.sep)
    return name in _PROTECTED_FILES or any(folder in _PROTECTED_FOLDERS for folder in folders)
