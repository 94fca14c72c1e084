"""Skills: where Codex looks, how it reads a SKILL.md, and which ones are switched off."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.assets import Asset
from cfgctl.core.env import Env, descent
from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.model import Problem
from cfgctl.programs.codex import places, trust

NAME = "SKILL.md"
LONGEST_NAME = 64
_DEEPEST, _MOST_FOLDERS = 6, 2000


def assets(stack: Stack) -> list[Asset]:
    env, found = stack.env, dict[str, Asset]()
    # A skill reached twice is listed once, and then counts as the user's.
    for scope, root in sorted(roots(stack), key=lambda root: root[0] == "project"):
        for asset in _search(env, scope, root):
            found.setdefault(asset.file, asset)
    order = ("project", "user", "default", "system")
    listed = sorted(found.values(), key=lambda asset: (order.index(asset.layer), asset.name or ""))
    _switch_off(stack, listed)
    _mark_ambiguous(listed)
    prompts = os.path.join(places.home(env), "prompts")
    for name in env.names(prompts):
        if name.endswith(".md"):
            has_skill = env.exists(os.path.join(env.home, ".agents", "skills", slug(name[:-3]), NAME))
            hint = "cfgctl migrate --unsafe turns it into a skill."
            asset = Asset("skills", os.path.join(prompts, name), "user")
            listed.append(
                asset.passed_over("Codex no longer has custom prompts", None if has_skill else "unread-file", hint)
            )
    return listed


def slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:LONGEST_NAME]


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    for layer, path in files:
        parts = path.split(os.sep)
        root = next(
            index
            for index in range(1, len(parts))
            if parts[index] == "skills" and parts[index - 1] in (".agents", ".codex")
        )
        yield _skill(env, layer, path, [part for part in parts[root + 1 : -1] if part != ".system"])


def roots(stack: Stack) -> list[tuple[str, str]]:
    env, home = stack.env, places.home(stack.env)
    top = trust.project_root(env, stack.facts["markers"], needs_head=False)
    found = [("project", os.path.join(folder, ".agents", "skills")) for folder in descent(top, env.cwd)]
    found += [(layer.name, os.path.join(folder, "skills")) for layer, folder in places.layer_folders(stack)]
    found.append(("user", os.path.join(env.home, ".agents", "skills")))
    if stack.value(("skills", "bundled", "enabled")) is not False:
        found.append(("default", os.path.join(home, "skills", ".system")))
    return found


def _search(env: Env, scope: str, root: str) -> Iterator[Asset]:
    waiting: deque[tuple[str, list[str]]] = deque([(env.real(root), [])])
    seen = {waiting[0][0]}
    for count in range(1, 10 * _MOST_FOLDERS):
        if not waiting:
            return
        folder, steps = waiting.popleft()
        for entry in env.entries(folder):
            if entry.name.lower() == NAME.lower() and not os.path.isdir(entry.path):
                if count <= _MOST_FOLDERS:
                    yield _skill(env, scope, entry.path, steps)
                else:
                    why = f"Codex stops searching a skills folder after {_MOST_FOLDERS} folders"
                    yield Asset("skills", entry.path, scope).passed_over(why, "unread-file")
            elif entry.is_file(follow_symlinks=False):
                if not steps and entry.name.endswith(".md") and entry.name.lower() != "readme.md":
                    why = f"a skill is a folder with a {NAME} in it"
                    yield Asset("skills", entry.path, scope).passed_over(why, "unread-file")
            elif len(steps) <= _DEEPEST and entry.name not in (".system", ".git") and os.path.isdir(entry.path):
                real = env.real(entry.path) if entry.is_symlink() else entry.path
                is_hidden = entry.name.startswith(".")
                if is_hidden:
                    # One look inside, without claiming the folder: it may be reached under another name.
                    path = os.path.join(entry.path, NAME)
                    yield from [_skill(env, scope, path, [*steps, entry.name])] if env.is_file(path) else []
                elif real not in seen:
                    seen.add(real)
                    waiting.append((real, [*steps, entry.name]))


def _skill(env: Env, scope: str, path: str, steps: list[str]) -> Asset:
    asset = Asset("skills", path, scope)
    if os.path.basename(path) != NAME:
        return asset.passed_over(f"its name must be exactly {NAME}", "unread-file")
    if any(step.startswith(".") for step in steps):
        return asset.passed_over("it is in a hidden folder")
    if len(steps) > _DEEPEST:
        return asset.passed_over(f"it is more than {_DEEPEST} folders deep", "unread-file")
    if os.path.islink(path):
        return asset.passed_over(
            f"Codex skips a {NAME} that is a symbolic link", "unread-file", "Link its folder instead."
        )
    try:
        asset.name = _name(env, path)
    except Problem as problem:
        origin = asset.origin((problem.offset or 0) + 1)
        return asset.rejected(
            Finding("error", "bad-skill", origin, problem.message, problem.hint, cost="the skill does not load")
        )
    products = keys.dig(
        _options(env, os.path.join(os.path.dirname(path), "agents", "openai.yaml")), ("policy", "products")
    )
    if isinstance(products, list) and products and "codex" not in (product.lower() for product in products):
        asset.passed_over("policy.products in agents/openai.yaml leaves Codex out")
    return asset


def _name(env: Env, path: str) -> str:
    from cfgctl.formats import frontmatter

    try:
        text = (env.read(path) or b"").decode()
    except UnicodeDecodeError:
        raise Problem("syntax", "the file is not UTF-8", 0, "Save it as UTF-8.") from None
    parts = frontmatter.split(text)
    if not parts or not parts[0]:
        hint = "Save it without a byte order mark." if text.startswith("\ufeff") else "Line 1 must be ---."
        raise Problem("syntax", "it does not start with YAML front matter between two lines of ---", 0, hint)
    try:
        header = frontmatter.load(parts[0])
    except Problem:
        header = frontmatter.load(_with_quotes(parts[0]))
    if not isinstance(header, frontmatter.Mapping):
        raise Problem(
            "syntax", "the front matter has no description", 0, "Add a line such as description: What it does."
        )
    for field, kind in (("name", str), ("description", str), ("metadata", dict)):
        if field in header.repeated or not isinstance(header.get(field), (kind, type(None))):
            raise Problem("syntax", f"{field} must be given once, as {'text' if kind is str else 'a map'}")
    if not (header.get("description") or "").strip():
        raise Problem(
            "syntax", "the front matter has no description", 0, "Add a line such as description: What it does."
        )
    name = " ".join((header.get("name") or "").split()) or os.path.basename(os.path.dirname(path))
    if len(name) > LONGEST_NAME:
        raise Problem("syntax", f"the name is longer than {LONGEST_NAME} characters")
    return name


def _with_quotes(header: str) -> str:
    """Codex's second try: it quotes plain values that YAML would take for structure."""
    lines, block_indent = [], None
    for line in header.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (not line.strip() or indent > block_indent):
            lines.append(line)
            continue
        name, colon, rest = line.partition(":")
        value = re.split(r"(?:^|\s)#", rest)[0].strip()
        block_indent = indent if value[:1] in ("|", ">") and value else None
        if colon and rest[:1].isspace() and value and value[0] not in "|>'\"" and _needs_quotes(value):
            line = f"{name}: '{value.replace(chr(39), chr(39) * 2)}'"
        lines.append(line)
    return "\n".join(lines)


def _needs_quotes(value: str) -> bool:
    from cfgctl.formats import frontmatter

    if re.search(r":\s", value):
        return True
    try:
        frontmatter.load(value if value[0] in "[{@`" else "")
    except Problem:
        return True
    return False


def _options(env: Env, path: str) -> Any:
    from cfgctl.formats import frontmatter

    try:
        return frontmatter.load(text) if (text := env.text(path)) else None
    except (Problem, UnicodeError):
        return None


def _switch_off(stack: Stack, skills: list[Asset]) -> None:
    by_selector: dict[tuple[str, str], tuple[int, bool]] = {}
    entries = [
        entry
        for layer in stack.named("user", "profile", "cli")
        for entry in keys.typed(layer.data, ("skills", "config"), list)
    ]
    for order, entry in enumerate(entries):
        path, name = (keys.typed(entry, (field,), str).strip() for field in ("path", "name"))
        if bool(path) != bool(name):
            by_selector[("path", stack.env.real(path)) if path else ("name", name)] = (
                order,
                entry.get("enabled") is not False,
            )
    for skill in skills if by_selector else ():
        said = filter(None, (by_selector.get(("path", skill.file)), by_selector.get(("name", skill.name or ""))))
        if skill.loaded and not max(said, default=(0, True))[1]:
            skill.passed_over("[[skills.config]] disables it")


def _mark_ambiguous(skills: list[Asset]) -> None:
    by_name: dict[str | None, list[Asset]] = {}
    for skill in skills:
        if skill.loaded:
            by_name.setdefault(skill.name, []).append(skill)
    for name, namesakes in by_name.items():
        for skill in namesakes if len(namesakes) > 1 else ():
            skill.reason = f"{len(namesakes)} skills are called {name}, so typing ${name} picks none of them"
            if skill.layer != "default":
                skill.findings.append(
                    Finding("warning", "ambiguous-skill", skill.origin(), skill.reason, "Rename or disable one.")
                )
