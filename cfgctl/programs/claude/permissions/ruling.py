"""What is gathered about one tool call: the rules that match it, and what stands in its way."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from cfgctl.model import Key
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.resolve import Layer
from cfgctl.resolve.decisions import Match


class Rule(NamedTuple):
    list_name: str
    tool: str
    content: str | None
    text: str
    layer: Layer
    key: Key


class Grade(IntEnum):
    """How much it takes to overcome an objection."""

    UNAPPROVED = 1  # an allow rule for the whole tool
    PLANNED = 2  # leaving plan mode
    PROTECTED = 3  # the bypassPermissions mode
    GUARDED = 4  # the user's answer
    DENIED = 5  # nothing


class Objection(NamedTuple):
    reason: str
    grade: Grade
    is_certain: bool


class Ruling:
    def __init__(self, stack: ClaudeResolution, more: Iterable[Rule] = ()) -> None:
        self.stack = stack
        self.env = stack.env
        self.mode = stack.value(("permissions", "defaultMode"), "default")
        self.rules = [
            Rule(name, *rule_syntax.split(text), text, layer, key)
            for name in rule_syntax.LISTS
            for layer, key, text in stack.items(("permissions", name))
        ]
        self.rules += more
        self.matches: dict[Rule, Match] = {}
        self.objections: list[Objection] = []

    def is_on(self, name: str) -> bool:
        return self.stack.value(("permissions", name)) is True

    def object(self, reason: str, grade: Grade = Grade.UNAPPROVED, is_certain: bool = True) -> None:
        self.objections.append(Objection(reason, grade, is_certain))

    def record(self, rule: Rule, subject: str) -> Match:
        if rule not in self.matches:
            self.matches[rule] = Match(rule.text, rule.list_name, rule.layer.origin(rule.key), subject)
        return self.matches[rule]

    def note(self, rules: Iterable[Rule], subject: str, is_certain: bool = True) -> bool:
        """Record rules that match and take effect; true if an allow rule is among them."""
        lists = set()
        for rule in rules:
            lists.add(rule.list_name)
            self.record(rule, subject)
        doubt = f"rule matches {subject}, but Claude Code may not see that in a command of this form."
        if "deny" in lists:
            reason = "A deny rule matches, and deny wins from any layer." if is_certain else f"A deny {doubt}"
            self.object(reason, Grade.DENIED, is_certain)
        if "ask" in lists:
            reason = "An ask rule matches, and ask wins over allow." if is_certain else f"An ask {doubt}"
            self.object(reason, Grade.GUARDED, is_certain)
        return "allow" in lists
