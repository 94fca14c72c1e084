"""What keeps an instructions file from loading: flags, claudeMdExcludes, and rules that deny reading it."""

import os
import re
from fnmatch import fnmatchcase

from cfgctl.model import Scope
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import path_rules
from cfgctl.programs.claude.permissions.ruling import Ruling

_MOST_ALTERNATIVES = 1000


class Exclusions:
    def __init__(self, stack: ClaudeResolution, only_managed: bool) -> None:
        self._stack, self._only_managed = stack, only_managed
        denials = [rule for rule in Ruling(stack).rules if rule[:2] == ("deny", "Read")]
        self._denies_all = any(rule.content is None for rule in denials)
        self._denied = [each for rule in denials if rule.content for each in path_rules.patterns(stack.env, rule)]

    def why(self, layer: Scope, *names: str) -> str | None:
        """`names` are the paths by which the file is reached."""
        stack, variable = self._stack, "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
        if stack.facts.is_safe_mode or stack.facts.is_bare:
            return "--safe-mode or --bare is given"
        if str(stack.value(("env", variable), stack.env.variables.get(variable))).lower() in ("1", "true"):
            return f"{variable} is set"
        if layer == Scope.MANAGED:
            return None
        if layer not in stack.facts.sources:
            return "--setting-sources leaves it out"
        if self._only_managed:
            return "instructionFiles is managed-only"
        for pattern in stack.typed(("claudeMdExcludes",), list):
            if any(_matches(pattern.removeprefix("!"), name) != pattern.startswith("!") for name in names):
                return f"claudeMdExcludes has {pattern}"
        is_denied = self._denies_all or any(path_rules.matching(self._denied, name) for name in names)
        return "a deny rule forbids reading it" if is_denied and layer != Scope.USER else None


def _matches(pattern: str, path: str) -> bool:
    """A glob on the whole absolute path, with ** and {a,b}."""
    waiting, steps = [pattern], path.split(os.sep)
    for _ in range(_MOST_ALTERNATIVES):
        if not waiting:
            break
        if braces := re.search(r"\{([^{}]*,[^{}]*)\}", text := waiting.pop()):
            waiting += [text[: braces.start()] + each + text[braces.end() :] for each in braces[1].split(",")]
            continue
        reached = {0}
        for name in text.split("/"):
            if name == "**":
                reached = set(range(min(reached, default=len(steps) + 1), len(steps) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(steps) and fnmatchcase(steps[at], name)}
        if len(steps) in reached:
            return True
    return False
