"""Which of Codex's rules decides a command."""

import re
import shlex

from cfgctl.formats.shell import Command, Script
from cfgctl.model import Code, Refused, Verdict
from cfgctl.model.wording import listing
from cfgctl.programs.codex.assets import rules
from cfgctl.programs.codex.assets.common import NO_SESSION
from cfgctl.programs.codex.assets.rule_calls import Policy
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve.decisions import Decision, Match

_PLAIN = frozenset((
    "program", "list", "pipeline", "command", "command_name", "word", "string", "string_content", "raw_string",
    "number", "concatenation", "&&", "||", ";", "|", '"',
))  # fmt: skip
_STRICTNESS = ("allow", "prompt", "prompt-user", "forbidden")
_SANDBOXES = {"read-only": "in the read-only sandbox", "danger-full-access": "with no sandbox"}


def split(source: str) -> list[list[str]] | None:
    """Codex splits a script only if it is plain words joined by && || ; | or line breaks."""
    script = Script(source)
    is_plain = (
        script.is_valid
        and script.constructs <= _PLAIN
        and not any(re.search(r"^=|[*?\[\]{}~^#\\$`]", word) for word in script.bare_words)
        and not any(re.search(r'\\[$`"\\\n]', text) for text in script.quoted)
        and all(map(_is_plain, script.commands))
    )
    return [command.words for command in script.commands] if is_plain and script.commands else None


def _is_plain(command: Command) -> bool:
    if command.words[:1] != command.spelled[:1] or re.fullmatch("-?(0x)?[0-9]+", "".join(command.words[:1])):
        return False
    # Codex takes neither a number with a base, such as 2#1, nor an empty word glued from several pieces.
    return not any(
        "#" in re.sub(r"""'[^']*'|"[^"]*\"""", "", spelled) or (not word and len(spelled) > 2)
        for word, spelled in zip(command.words, command.spelled, strict=True)
    )


def decide(stack: CodexResolution, source: str) -> Decision:
    policy, assets = rules.load(stack)
    faults = [finding for asset in assets for finding in asset.findings if finding.is_error]
    for finding in faults:
        if finding.code == Code.OVER_LIMIT:
            raise Refused(f"{finding.origin.file}: {finding.message}")
    is_stopped = any(asset.stops_session for asset in assets)
    decision = Decision(None, f"{NO_SESSION}.") if is_stopped else _by_rules(stack, policy, source)
    decision.findings = faults
    for asset in (asset for asset in assets if not asset.loaded and asset.reason):
        for match in _matches(rules.as_if_read(stack.env, asset), _commands(stack, source)):
            match.note = asset.reason
            decision.idle.append(match)
    return decision


def _commands(stack: CodexResolution, source: str) -> list[list[str]]:
    flag = "-c" if stack.value(("allow_login_shell",)) is False else "-lc"
    return split(source) or [[stack.env.variables.get("SHELL") or "/bin/bash", flag, source]]


def _matches(policy: Policy, commands: list[list[str]]) -> list[Match]:
    found = ((words, rule) for words in commands for rule in policy.matching(words))
    return [Match(str(rule), rule.decision, rule.origin, shlex.join(words), rule.why) for words, rule in found]


def _by_rules(stack: CodexResolution, policy: Policy, source: str) -> Decision:
    commands = _commands(stack, source)
    matches = _matches(policy, commands)
    strictest = max((match.decision for match in matches), key=_STRICTNESS.index, default=None)
    covered = {match.subject for match in matches}
    uncovered = next((part for part in map(shlex.join, commands) if part not in covered), None)
    if strictest == "allow" and uncovered:
        return Decision(None, f"No rule in force allows the part {uncovered}. {_without_rule(stack)}", matches)
    if strictest:
        for match in matches:
            match.decides = match.decision == strictest
        return Decision(Verdict(strictest.removesuffix("-user")), _with_rule(stack, strictest), matches)
    unsplit = "This script is not plain words, so rules see only the shell that runs it."
    lead = "No rule in force matches." if split(source) else unsplit
    return Decision(None, f"{lead} {_without_rule(stack)}")


def _with_rule(stack: CodexResolution, decision: str) -> str:
    if decision == "allow":
        return "It may leave the sandbox without asking."
    if decision == "forbidden":
        return "Codex refuses to run it: the strictest matching rule wins."
    policy = stack.value(("approval_policy",))
    if policy == "never" or stack.value(("approval_policy", "granular", "rules")) is False:
        return "The rule wants to ask, but approval_policy does not let it, so Codex refuses the command."
    return "Codex asks first."


def _without_rule(stack: CodexResolution) -> str:
    policy = stack.value(("approval_policy",))
    where = _SANDBOXES.get(stack.value(("sandbox_mode",), None), "under the permission profile")
    if stack.value(("sandbox_mode",)) == "workspace-write":
        roots = [str(root) for root in stack.typed(("sandbox_workspace_write", "writable_roots"), list)]
        roots = [] if ("sandbox_workspace_write",) in stack.dormant else roots
        writable = listing(["the workspace", "temporary folders", *roots], "and")
        where = f"in the sandbox, where it can write to {writable}"
    if policy == "untrusted":
        return f"Codex asks first, unless it knows the command to be harmless; it then runs {where}."
    asking = "and Codex never asks" if policy == "never" else "and the model may ask for more"
    return f"It runs {where}, {asking}. Codex holds back a few commands that it knows to be dangerous."
