"""Claude Code's migrations that are more than a catalog row, and what counts as loosening."""

from collections.abc import Iterator, Sequence
from typing import Any

from cfgctl.formats.edits import Edit
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, PlacedFile, Tier, keys
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.permissions.rule_checks import GONE_TOOLS, PATH_SUCCESSORS
from cfgctl.resolve import Layer, Origin
from cfgctl.system import git

_MODES = ("plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions")  # from strict to loose
_WITHOUT_EFFECT = ("taskOutputMaxChars", "keybindingFlavor", "feedbackDrafts", "teammateDefaultModel")
_GUARDS = (
    "permissions", "sandbox", "autoMode", "disableAllHooks", "enableAllProjectMcpServers", "enabledMcpjsonServers",
    "allowedMcpServers", "skipDangerousModePermissionPrompt", "skipAutoPermissionPrompt", "skipWebFetchPreflight",
)  # fmt: skip
# Keys whose names start like this restrict; any other guard grants when it is switched on or added to.
_RESTRICTING = (
    "deny", "denied", "ask", "block", "disableBypass", "disableAutoMode", "strict", "failIf", "allowManaged",
)  # fmt: skip


def _working_rules(stack: ClaudeResolution, name: str) -> list[str]:
    """Each rule by its tool's present name, without those that cannot match."""
    parsed = map(rule_syntax.split, stack.typed(("permissions", name), list))
    working = (rule for rule in parsed if rule[0] not in GONE_TOOLS and not (rule[1] and rule[0] in PATH_SUCCESSORS))
    return sorted({f"{tool}({content})" if content else tool for tool, content in working})


def normalise(stack: ClaudeResolution, values: dict[Key, Any]) -> None:
    for name in _WITHOUT_EFFECT:
        values.pop((name,), None)
    for name in rule_syntax.LISTS:
        values["permissions", name] = _working_rules(stack, name)
    has_texts = ("attribution", "commit") in values or ("attribution", "pr") in values
    if values.pop(("includeCoAuthoredBy",), True) is False and not has_texts:
        values["attribution", "commit"] = values["attribution", "pr"] = ""
    if ("voiceEnabled",) in values:
        values.setdefault(("voice", "enabled"), values.pop(("voiceEnabled",)))
    if values.pop(("disableArtifact",), False):
        values["enableArtifact",] = False


def loosens(before: ClaudeResolution, after: ClaudeResolution) -> str | None:
    """Where it cannot be told whether a change lets Claude Code do more, it counts as looser."""
    old, new = _guards(before), _guards(after)
    return next((keys.dotted(key) for key in {**old, **new} if _is_looser(key, old.get(key), new.get(key))), None)


def _guards(stack: ClaudeResolution) -> dict[Key, Any]:
    found = {key: value for name in _GUARDS for key, value in keys.leaves(stack.value((name,)), (name,))}
    found |= {("permissions", name): _working_rules(stack, name) for name in rule_syntax.LISTS}
    return {key: value for key, value in found.items() if stack.spec.knows(key) and value != {}}


def _is_looser(key: Key, old: Any, new: Any) -> bool:
    if key == ("permissions", "defaultMode"):
        return _MODES.index(new or "default") > _MODES.index(old or "default")
    restricts = str(key[-1]).startswith(_RESTRICTING) or key == ("sandbox", "enabled")
    if isinstance(old, list) or isinstance(new, list):
        before, after = ({repr(item) for item in keys.typed(items, (), list)} for items in (old, new))
        # A deny rule that starts with ! lifts another.
        return bool(before - after or any("(!" in item for item in after - before) if restricts else after - before)
    return old != new and (not new and bool(old) if restricts else bool(new) or old is False)


def known_projects(stack: ClaudeResolution) -> list[str]:
    return list(stack.facts.state.projects)


def project_root(stack: ClaudeResolution, folder: str) -> str | None:
    return git.root(stack.env, folder)


def beside(stack: ClaudeResolution, given: Sequence[PlacedFile]) -> list[Proposal]:
    return []


def in_layer(stack: ClaudeResolution, layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    yield from _rules(layer)
    data = layer.document.data
    patterns, deny = data.get("ignorePatterns"), ("permissions", "deny")
    held = keys.typed(data, deny, list)
    has_room = keys.is_vacant(data, deny) or isinstance(keys.dig(data, deny), list)
    if isinstance(patterns, list) and all(isinstance(pattern, str) for pattern in patterns) and has_room:
        rules = [rule for pattern in patterns if (rule := f"Read({pattern})") not in held]
        why = "Files are now hidden by Read(…) rules in permissions.deny, which start to work."
        old = ("ignorePatterns",)
        yield Proposal(Tier.UNSAFE, layer.origin(old), why, [[Edit(deny, held + rules), Edit(old)]])


def _rules(layer: Layer) -> Iterator[Proposal]:
    assert layer.document
    for name in rule_syntax.LISTS:
        rules = keys.typed(layer.document.data, ("permissions", name), list)
        present = {rule for rule in rules if isinstance(rule, str)}
        for position, rule in enumerate(rules):
            key = ("permissions", name, position)
            tool, bracket, rest = rule.partition("(") if isinstance(rule, str) else ("", "", "")
            origin = Origin(layer.name, layer.document, key)
            if tool in rule_syntax.RENAMED_TOOLS:
                new = rule_syntax.RENAMED_TOOLS[tool]
                why = f"The tool {tool} is now called {new}."
                yield Proposal(Tier.SAFE, origin, why, [[Edit(key, new + bracket + rest)]])
            elif tool in PATH_SUCCESSORS and rule_syntax.split(rule)[1]:
                new = f"{PATH_SUCCESSORS[tool]}({rest}"
                if new in present:
                    why = f"{rule} never matches, and {new} is there already."
                    yield Proposal(Tier.SAFE, origin, why, [[Edit(key)]])
                elif name == "allow":
                    why = f"{rule} never matches. {new} would, but that grants a permission, so it is left to you."
                    yield Proposal(Tier.MANUAL, origin, why)
                else:
                    yield Proposal(Tier.UNSAFE, origin, f"{rule} never matches; {new} does.", [[Edit(key, new)]])
            elif tool in GONE_TOOLS:
                yield Proposal(Tier.SAFE, origin, f"The tool {tool} is gone.", [[Edit(key)]])
