"""Skills: where Codex looks, what it calls them, and which ones are switched off."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence

from cfgctl.model import Code, PlacedFile, Problem, Scope, keys
from cfgctl.programs.codex import JSON, places, trust
from cfgctl.programs.codex.assets.common import rejected
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve import Origin, warning
from cfgctl.resolve.assets import Asset, never_read
from cfgctl.system import Env, descent

NAME = "SKILL.md"
LONGEST_NAME = 64
_DEEPEST, _MOST_FOLDERS, _MOST_ENTRIES = 6, 2000, 20_000
_LISTING_ORDER = (Scope.PROJECT, Scope.USER, Scope.DEFAULT, Scope.SYSTEM)
_PLUGIN_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")


def assets(stack: CodexResolution) -> list[Asset]:
    env, found = stack.env, dict[str, Asset]()
    # A skill reached twice is listed once, and then counts as the user's.
    for scope, root in sorted(roots(stack), key=lambda root: root[0] == Scope.PROJECT):
        for asset in _search(env, scope, root):
            first = found.setdefault(asset.file, asset)
            if (asset.loaded or asset.broken) and not (first.loaded or first.broken):
                found[asset.file] = asset
    plugins: dict[str, str | None] = {}
    for skill in found.values():
        if skill.name and (plugin := _plugin(env, os.path.dirname(skill.file), plugins)):
            skill.name = f"{plugin}:{skill.name}"
    listed = sorted(found.values(), key=lambda asset: (_LISTING_ORDER.index(asset.layer), asset.name or ""))
    _switch_off(stack, listed)
    _mark_ambiguous(listed)
    return [*listed, *_prompts(env)]


def slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:LONGEST_NAME]


def alone(env: Env, files: Sequence[PlacedFile]) -> list[Asset]:
    found = []
    for layer, path in files:
        below_root = re.split(r"[/\\]\.(?:agents|codex)[/\\]skills[/\\](?:\.system[/\\])?", path)[-1]
        found.append(_skill(env, layer, path, below_root.split(os.sep)[:-1]))
    plugins: dict[str, str | None] = {}
    loose = (skill for skill in found if not _plugin(env, os.path.dirname(skill.file), plugins)) if found[1:] else ()
    _mark_ambiguous(list({env.real(skill.file): skill for skill in loose}.values()))
    return found


def roots(stack: CodexResolution) -> list[tuple[Scope, str]]:
    env, home = stack.env, places.personal_folder(stack.env)
    top = trust.project_root(env, stack.facts.root_markers, needs_head=False)
    found = [(Scope.PROJECT, os.path.join(folder, ".agents", "skills")) for folder in descent(top, env.cwd)]
    found += [(layer.name, os.path.join(folder, "skills")) for layer, folder in places.layer_folders(stack)]
    found.append((Scope.USER, os.path.join(env.home, ".agents", "skills")))
    if stack.value(("skills", "bundled", "enabled")) is not False:
        found.append((Scope.DEFAULT, os.path.join(home, "skills", ".system")))
    return found


def _prompts(env: Env) -> Iterator[Asset]:
    folder = os.path.join(places.personal_folder(env), "prompts")
    for name in env.names(folder):
        if name.endswith(".md"):
            has_skill = env.exists(os.path.join(env.home, ".agents", "skills", slug(name[:-3]), NAME))
            hint = "cfgctl migrate --unsafe turns it into a skill."
            asset = Asset("skills", os.path.join(folder, name), Scope.USER)
            yield asset.passed_over("Codex no longer has custom prompts", None if has_skill else Code.UNREAD_FILE, hint)


def _search(env: Env, scope: Scope, root: str) -> Iterator[Asset]:
    """Breadth first, as Codex searches, and some way past its limits, to tell what they leave out."""
    waiting: deque[tuple[str, list[str]]] = deque([(env.real(root) if env.exists(root) else root, [])])
    seen = {waiting[0][0]}
    folders = entries = 0
    while waiting and folders < 10 * _MOST_FOLDERS:
        folder, steps = waiting.popleft()
        folders += len(steps) <= _DEEPEST
        for entry in env.files.entries(folder):
            entries += len(steps) <= _DEEPEST
            if not entry.is_folder:
                if entry.name.lower() != NAME.lower():
                    if not steps and entry.name.endswith(".md") and entry.name.lower() != "readme.md":
                        yield never_read("skills", entry.path, scope, f"a skill is a folder with a {NAME} in it")
                elif folders > _MOST_FOLDERS or entries > _MOST_ENTRIES:
                    limits = f"{_MOST_FOLDERS:,} folders or {_MOST_ENTRIES:,} entries"
                    yield never_read("skills", entry.path, scope, f"Codex stops searching a folder after {limits}")
                else:
                    yield _skill(env, scope, entry.path, steps)
            elif entry.name.startswith("."):
                # A hidden folder is not marked as seen, since a link may reach it under a visible name.
                if env.is_file(path := os.path.join(entry.path, NAME)):
                    yield _skill(env, scope, path, [*steps, entry.name])
            elif len(steps) <= _DEEPEST:
                real = env.real(entry.path) if entry.is_link else entry.path
                if real not in seen:
                    seen.add(real)
                    waiting.append((real, [*steps, entry.name]))


def _skill(env: Env, scope: Scope, path: str, steps: list[str]) -> Asset:
    from cfgctl.programs.codex.assets import skill_file

    asset = Asset("skills", path, scope)
    folder, name = os.path.split(path)
    if name != NAME:
        return never_read("skills", path, scope, f"its name must be exactly {NAME}")
    if any(step.startswith(".") for step in steps):
        return asset.passed_over("it is in a hidden folder")
    if len(steps) > _DEEPEST:
        return never_read("skills", path, scope, f"it is more than {_DEEPEST} folders deep")
    if env.is_link(path):
        why = f"Codex skips a {NAME} that is a symbolic link"
        return never_read("skills", path, scope, why, "Link its folder instead.")
    try:
        asset.name = skill_file.name(env.read(path) or b"", os.path.basename(folder), LONGEST_NAME)
    except Problem as problem:
        return rejected(asset, problem, Code.BAD_SKILL, "the skill does not load")
    options = os.path.join(folder, "agents", "openai.yaml")
    try:
        if (content := env.read(options)) and not skill_file.is_for_codex(content):
            asset.passed_over("policy.products in agents/openai.yaml leaves Codex out")
    except Problem as problem:
        asset.reason = f"Codex ignores its agents/openai.yaml: {problem.message}"
        origin = Origin(scope, path=options, at=(problem.line, 1))
        cost = "the skill loads without this file, its policy included"
        asset.findings.append(warning(Code.UNREAD_FILE, origin, problem.message, problem.hint, cost))
    return asset


def _plugin(env: Env, folder: str, known: dict[str, str | None]) -> str | None:
    """The name of the nearest plugin at or above a folder. `known` remembers the folders seen."""
    if folder not in known:
        manifests = (f"{folder}{os.sep}{name}{os.sep}plugin.json" for name in _PLUGIN_FOLDERS)
        manifest = next((env.document(path, JSON) for path in manifests if env.is_file(path)), None)
        name = manifest.data.get("name", "") if manifest and not manifest.problem else None
        above, own = os.path.split(folder)
        if isinstance(name, str):
            known[folder] = name if name.strip() else own
        else:
            known[folder] = _plugin(env, above, known) if own else None
    return known[folder]


def _switch_off(stack: CodexResolution, skills: list[Asset]) -> None:
    last_said: dict[tuple[str, str], tuple[int, bool]] = {}  # selector: (its place in the order, enabled)
    entries = [
        (layer.origin(key), entry)
        for layer in stack.named(Scope.USER, Scope.PROFILE, Scope.CLI)
        for key, entry in keys.expand(("skills", "config", "*"), layer.data)
        if isinstance(entry, dict)
    ]
    by_file = {skill.file: skill for skill in skills}
    for order, (origin, entry) in enumerate(entries):
        path = stack.env.real(keys.typed(entry, ("path",), str)) if "path" in entry else ""
        meant = by_file.get(os.path.join(path, NAME)) or (by_file.get(path) if "name" in entry else None)
        if meant:
            message = f"this entry has no effect: it needs either a name, or the path of the {NAME} itself"
            meant.findings.append(warning(Code.IGNORED_KEY, origin, message))
        elif ("path" in entry) != ("name" in entry):
            selector = ("path", path) if path else ("name", keys.typed(entry, ("name",), str).strip())
            last_said[selector] = order, entry.get("enabled") is not False
    for skill in skills:
        said = (last_said.get(selector, (-1, True)) for selector in (("path", skill.file), ("name", skill.name or "")))
        if skill.loaded and not max(said)[1]:
            skill.passed_over("[[skills.config]] disables it")


def _mark_ambiguous(skills: list[Asset]) -> None:
    by_name: dict[str | None, list[Asset]] = {}
    for skill in skills:
        if skill.loaded:
            by_name.setdefault(skill.name, []).append(skill)
    for name, namesakes in by_name.items():
        for skill in namesakes if len(namesakes) > 1 else ():
            skill.reason = f"{len(namesakes)} skills are called {name}, so typing ${name} picks none of them"
            if skill.layer != Scope.DEFAULT:
                hint = "Rename or disable one."
                skill.findings.append(warning(Code.AMBIGUOUS_SKILL, skill.origin(), skill.reason, hint))
