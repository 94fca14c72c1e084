"""Skills and commands, which share one set of names: what follows a / in Claude Code."""

import os
from collections.abc import Iterator, Sequence

from cfgctl.model import Code, PlacedFile, Scope
from cfgctl.programs.claude.assets import folders, header
from cfgctl.programs.claude.assets.folders import COMMANDS, SKILLS, Root
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.resolve.assets import Asset, never_read
from cfgctl.system import MIB, Env
from cfgctl.system.paths import ancestors

NAME = "SKILL.md"
_LARGEST_SKILL = 1_000_000
_FIELDS = ("allowed-tools", "disallowed-tools", "disable-model-invocation", "user-invocable", "argument-hint")
_FIELDS_LOST = "Claude Code loads the file without any of its fields"


def skills(stack: ClaudeResolution) -> list[Asset]:
    return _of_kind(stack, SKILLS)


def commands(stack: ClaudeResolution) -> list[Asset]:
    return _of_kind(stack, COMMANDS)


def skills_alone(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    return [_skill(env, layer, path, folders.below(path, SKILLS)) for layer, path in files]


def commands_alone(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    return [_command(env, layer, path, folders.below(path, COMMANDS)) for layer, path in files]


def _of_kind(stack: ClaudeResolution, kind: str) -> list[Asset]:
    """Skills and commands compete for names, so one search finds both."""
    return [asset for asset in stack.env.once((_both, stack), lambda: _both(stack)) if asset.kind == kind]


def _both(stack: ClaudeResolution) -> list[Asset]:
    env, listed = stack.env, list[Asset]()
    for kind, find in ((SKILLS, _skills_in), (COMMANDS, _commands_in)):
        for root in folders.roots(stack, kind):
            taken = {asset.name for asset in listed if asset.loaded}
            for asset in find(env, root):
                if root.why_off:
                    asset.passed_over(root.why_off).findings = []
                elif (kind, root.layer) == (SKILLS, Scope.CLI) and asset.name in taken:
                    asset.name = f"{root.folder.split(os.sep)[-3]}:{asset.name}"
                listed.append(asset)
    folders.settle_names(listed := folders.distinct(env, listed))
    for asset in listed:
        name = str(asset.name).rpartition(":")[2] if asset.kind == SKILLS else str(asset.name)
        if asset.loaded and stack.value(("skillOverrides", name)) == "off":
            asset.passed_over("skillOverrides turns it off")
    return listed


def _skills_in(env: Env, root: Root) -> Iterator[Asset]:
    """Also those one level too high or too deep, to say why they do not load."""
    for entry in env.files.entries(root.folder):
        if not entry.is_folder:
            paths = [entry.path] * entry.name.endswith(".md")
        else:
            inner = env.files.entries(entry.path)
            paths = [each.path for each in inner if each.name.lower() == NAME.lower()]
            paths = paths or list(filter(env.is_file, (os.path.join(each.path, NAME) for each in inner)))
        yield from (_skill(env, root.layer, path, path[len(root.folder) + 1 :].split(os.sep)) for path in paths)


def _skill(env: Env, layer: Scope, path: str, steps: list[str]) -> Asset:
    asset = Asset(SKILLS, path, layer, steps[0])
    own = list(ancestors(path))[max(len(steps) - 1, 0)]  # the folder directly under skills
    if len(steps) > 2 and any(env.exists(os.path.join(own, name)) for name in (NAME, ".claude-plugin")):
        return asset.passed_over("it lies inside a skill or a plugin")
    if len(steps) == 1 and steps[0] != NAME:
        is_meant = env.text(path).startswith("---")
        return asset.passed_over(f"a skill is a folder with a {NAME} in it", Code.UNREAD_FILE if is_meant else None)
    if steps[1:] != [NAME]:
        return never_read(SKILLS, path, layer, f"Claude Code reads only skills/NAME/{NAME}, at exactly that depth")
    if steps[0] == "synced":
        return never_read(SKILLS, path, layer, "Claude Code keeps the name synced for itself", "Rename the folder.")
    found = check(env, asset, _LARGEST_SKILL)
    if found and set(found.words("paths")) - {"**"}:
        asset.passed_over("it waits until a file that matches its paths is read")
    return asset


def _commands_in(env: Env, root: Root) -> Iterator[Asset]:
    for path in env.walk(root.folder, skipped=("node_modules",)):
        if path.lower().endswith(".md"):
            yield _command(env, root.layer, path, path[len(root.folder) + 1 :].split(os.sep))


def _command(env: Env, layer: Scope, path: str, steps: list[str]) -> Asset:
    folder, name = os.path.split(path)
    is_skill = name.lower() == NAME.lower()
    own_name = steps[:-1] or [COMMANDS] if is_skill else [*steps[:-1], name[:-3]]
    asset = Asset(COMMANDS, path, layer, ":".join(own_name))
    if not name.endswith(".md"):
        return asset.passed_over("its name must end in .md, in lower case", Code.UNREAD_FILE)
    if not is_skill and any(env.is_file(os.path.join(folder, each)) for each in (NAME, NAME.lower())):
        return asset.passed_over(f"the {NAME} beside it makes the whole folder one command")
    check(env, asset)
    return asset


def check(env: Env, asset: Asset, largest: int = MIB) -> header.Header | None:
    """The front matter of a skill or a command, wherever it lies. No field is required."""
    found = header.read(env, asset, largest)
    if found:
        asset.findings += found.bad_yaml(_FIELDS_LOST)
        found.warn_of_near_misses(_FIELDS)
        for fault in header.broken_guards(found.fields)[:1]:
            asset.broken, asset.reason = True, fault.message
            found.warn(Code.BAD_HOOK, "hooks", f"{fault.message}; Claude Code drops its hooks and its allowed-tools")
    return found
