"""The folders in which Claude Code looks for skills, commands, subagents and output styles, and who wins a name."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cfgctl.model import Scope
from cfgctl.programs.claude import places
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.resolve.assets import Asset
from cfgctl.system import Env, ancestors, git

SKILLS, COMMANDS, AGENTS, STYLES = "skills", "commands", "agents", "output-styles"


class Root(NamedTuple):
    layer: Scope  # CLI for a folder given to --add-dir
    folder: str
    why_off: str | None


def roots(stack: ClaudeResolution, kind: str) -> list[Root]:
    """Managed, user, the project's from the nearest up, then added folders."""
    env = stack.env
    added = [] if kind == STYLES else stack.facts.added_folders
    folders = [
        (Scope.MANAGED, os.path.join(places.managed_folder(env), ".claude", kind)),
        (Scope.USER, os.path.join(places.personal_folder(env), kind)),
        *((Scope.PROJECT, os.path.join(step, ".claude", kind)) for step in _climb(env, kind)),
        *((Scope.CLI, os.path.join(env.absolute(step), ".claude", kind)) for step in added),
    ]
    return [Root(layer, folder, _why_off(stack, kind, layer)) for layer, folder in folders]


def _climb(env: Env, kind: str) -> Iterator[str]:
    for step in ancestors(env.cwd):
        if step == env.real(env.home):
            return
        yield step
        if git.is_checkout(env, step, needs_head=False):
            if not env.exists(os.path.join(step, ".claude", kind)) and (main := git.main_checkout(env, step)):
                yield main
            return


def _why_off(stack: ClaudeResolution, kind: str, layer: Scope) -> str | None:
    facts, locked = stack.facts, stack.value(("strictPluginOnlyCustomization",), [])
    if facts.is_safe_mode:
        return "--safe-mode is given"
    if facts.is_bare and kind != STYLES and (kind, layer) != (SKILLS, Scope.CLI):
        return "--bare is given"
    if facts.has_no_slash_commands and kind in (SKILLS, COMMANDS):
        return "--disable-slash-commands is given"
    is_locked = kind != STYLES and (locked is True or (locked and (AGENTS if kind == AGENTS else SKILLS) in locked))
    if is_locked and (layer != Scope.MANAGED or kind == COMMANDS):
        return "managed settings set strictPluginOnlyCustomization"
    is_left_out = layer != Scope.MANAGED and (Scope.PROJECT if layer == Scope.CLI else layer) not in facts.sources
    return "--setting-sources leaves it out" if is_left_out else None


def below(path: str, kind: str) -> list[str]:
    """The names on the way from a kind's folder to a file: git, push.md for .claude/commands/git/push.md."""
    marker = f"{os.sep}.claude{os.sep}{kind}{os.sep}"
    return (path.rpartition(marker) if marker in path else path.rpartition(f"{os.sep}{kind}{os.sep}"))[2].split(os.sep)


def distinct(env: Env, assets: Iterable[Asset]) -> list[Asset]:
    """Each file once, under its real path."""
    kept: dict[str, Asset] = {}
    for asset in assets:
        asset.file = env.real(asset.file)
        if asset.file not in kept or (asset.loaded and not kept[asset.file].loaded):
            kept[asset.file] = asset
    return list(kept.values())


def settle_names(assets: Iterable[Asset]) -> None:
    """The first file to claim a name keeps it."""
    winners: dict[str | None, Asset] = {}
    for asset in assets:
        if asset.loaded and (winner := winners.setdefault(asset.name, asset)) is not asset:
            asset.passed_over(f"{winner.file} has the same name, and wins")
