"""Subagents: which files define one, who wins a name, and which tools each really gets."""

import os
from collections.abc import Sequence

from cfgctl.model import Code, PlacedFile, Scope, Severity
from cfgctl.model.wording import listing
from cfgctl.programs.claude.assets import folders, header
from cfgctl.programs.claude.assets.folders import AGENTS
from cfgctl.programs.claude.assets.header import Header
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.permissions.rule_checks import GONE_TOOLS, KNOWN_TOOLS
from cfgctl.programs.claude.settings.guards import GUARD_EVENTS
from cfgctl.resolve import Finding, error
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env

_ORDER = (Scope.MANAGED, Scope.PROJECT, Scope.CLI, Scope.USER)
_FIELDS = ("name", "description", "tools", "disallowedTools", "permissionMode", "maxTurns", "mcpServers")
_BY_LOWER_CASE = {tool.lower(): tool for tool in KNOWN_TOOLS}
_LOST = "Claude Code leaves this agent out"


def assets(stack: ClaudeResolution) -> list[Asset]:
    env, listed = stack.env, []
    for root in sorted(folders.roots(stack, AGENTS), key=lambda root: _ORDER.index(root.layer)):
        for path in env.walk(root.folder, skipped=("node_modules",)):
            if path.lower().endswith((".md", ".yaml", ".yml")):
                asset = Asset(AGENTS, path, root.layer)
                listed.append(asset.passed_over(root.why_off) if root.why_off else _agent(env, asset))
    folders.settle_names(listed := folders.distinct(env, listed))
    denied = {rule_syntax.split(rule) for rule in stack.typed(("permissions", "deny"), list)}
    for asset in listed:
        if asset.loaded and not denied.isdisjoint({("Agent", asset.name), ("Agent", None)}):
            asset.active, asset.reason = False, "a deny rule hides it from the model"
    return listed


def alone(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    return [_agent(env, Asset(AGENTS, path, layer)) for layer, path in files]


def _agent(env: Env, asset: Asset) -> Asset:
    if not asset.file.endswith(".md"):
        return asset.passed_over("an agent is a NAME.md file")
    if not (found := header.read(env, asset)):
        return asset
    for finding in found.bad_yaml(_LOST):
        return asset.rejected(finding._replace(severity=Severity.ERROR))
    asset.name = found.text("name") or None
    if not asset.name:
        # Notes beside the agents have no front matter, and are no mistake.
        is_meant = "description" in found.fields or found.body.lstrip().startswith("---\nname:")
        is_meant &= os.path.basename(asset.file).lower() != "readme.md"
        why = "an agent needs front matter that starts on line 1 and gives a name"
        return asset.passed_over(why, Code.BAD_AGENT if is_meant else None)
    if refusal := _refusal(found):
        return asset.rejected(error(Code.BAD_AGENT, found.origin(refusal[0]), refusal[1], cost=_LOST))
    check_tools(found)
    return asset


def _refusal(found: Header) -> tuple[str, str] | None:
    """The field that loses the agent, and why."""
    if not found.text("description"):
        return "description", "the front matter has no description"
    if ":" in found.text("name") or found.text("name").startswith("-"):
        return "name", "a name cannot hold a colon or start with a dash"
    for event in filter(found.fields.get, GUARD_EVENTS):
        return event, f"{event} belongs under hooks"
    if not isinstance(hooks := found.fields.get("hooks"), dict) and (hooks or hooks == []):
        return "hooks", "hooks must be a map of events"
    return next((("hooks", fault.message) for fault in header.broken_guards(found.fields)), None)


def check_tools(found: Header) -> None:
    found.warn_of_near_misses(_FIELDS)
    if "tools" not in found.fields:
        for name in found.fields.keys() & {"allowed-tools", "allowedTools", "allowed_tools"}:
            message = f"{name} is not a field of an agent, so this one gets every tool"
            found.warn(Code.UNKNOWN_KEY, name, message, "Call the field tools.")
        return
    tools = [word.partition("(")[0] for word in found.words("tools")]
    if miscased := [tool for tool in tools if _BY_LOWER_CASE.get(tool.lower(), tool) != tool]:
        right = listing([_BY_LOWER_CASE[tool.lower()] for tool in miscased], "and")
        message = f"the agent does not get {listing(miscased, 'or')}, since letter case counts"
        found.warn(Code.BAD_AGENT, "tools", message, f"Write {right}.")
    if gone := [tool for tool in tools if tool in GONE_TOOLS]:
        is_all = len(gone) == len(tools)
        message = f"Claude Code no longer has {listing(gone, 'or')}" + ", so the agent cannot be started" * is_all
        severity = Severity.WARNING if is_all else Severity.NOTE
        found.asset.findings.append(Finding(severity, Code.REMOVED_KEY, found.origin("tools"), message))
