"""The AGENTS.md chain, and how it spends its budget of bytes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cfgctl.core import git
from cfgctl.core.assets import Asset
from cfgctl.core.env import MIB, Env, descent
from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.model import Problem
from cfgctl.programs.codex import layers, places, trust
from cfgctl.programs.codex.files import rejected

NAMES = ("AGENTS.override.md", "AGENTS.md")
_NEAR_MISSES = ("agents.md", "Agents.md", "AGENTS.MD", "AGENTS.local.md", "AGENT.md", "AGENTS.md.txt")
_LARGEST = 256 * MIB  # Codex has no limit, and only the start of a file is looked at
_RAISE = "Shorten the files above it, or raise project_doc_max_bytes."


def assets(stack: Stack) -> Iterator[Asset]:
    env = stack.env
    yield from _personal(env)
    root = trust.project_root(env, stack.facts["markers"], needs_head=False)
    chain = list(_chain(stack, descent(root, env.cwd)))
    loop = next((asset for asset in chain if asset.broken), None)
    is_untrusted = trust.active_level(stack) == "untrusted"
    for asset in chain:
        if asset.loaded and (is_untrusted or loop):
            asset.findings, asset.budget, asset.truncated = [], None, False
            if is_untrusted:
                asset.passed_over("the project is marked untrusted", "untrusted-project")
            elif loop:
                asset.passed_over(f"{loop.file} cannot be read, which drops every project file")
        yield asset
    for layer, folder in places.layer_folders(stack):
        if layer.name != "user" and env.is_file(path := os.path.join(folder, NAMES[-1])) and folder != env.cwd:
            why = f"Codex reads it only from {places.home(env)}, and from each folder down to the one it starts in"
            yield Asset("instructions", path, layer.name).passed_over(why, "unread-file")


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    """Each file as the last of its chain, under the budget that its repository sets."""
    for _, path in files:
        folder = os.path.dirname(path)
        folders = descent(git.root(env, folder) or folder, folder)
        configs = [os.path.join(step, ".codex", places.CONFIG) for step in folders]
        stack = layers.load_files(env, [("project", config) for config in configs if env.exists(config)])
        if os.path.basename(folder) != ".codex":
            yield from (asset for asset in _chain(stack, folders) if asset.file == path)


def _personal(env: Env) -> Iterator[Asset]:
    chosen = None
    for name in NAMES:
        path = os.path.join(places.home(env), name)
        if not env.is_file(path):
            continue
        asset = Asset("instructions", path, "user")
        if chosen:
            asset.passed_over(f"{chosen} takes its place")
        elif _is_blank(os.fsencode(env.text(path))):
            asset.passed_over("it is blank")
        else:
            chosen = name
        yield asset


def _chain(stack: Stack, folders: list[str]) -> Iterator[Asset]:
    env = stack.env
    spec = stack.spec.listed("project_doc_max_bytes")
    assert spec
    given = stack.value(("project_doc_max_bytes",))
    left = whole = given if type(given) is int else spec.row["default"]
    fallbacks = [str(name).strip() for name in stack.typed(("project_doc_fallback_filenames",), list)]
    names = list(dict.fromkeys([*NAMES, *fallbacks]))
    for folder in folders:
        # Alone, only the chain matters, and listing a monorepo's root once for each file would be quadratic.
        present = (
            {name for name in names if env.exists(os.path.join(folder, name))}
            if env.isolated
            else set(env.names(folder))
        )
        chosen = None
        for name in filter(present.__contains__, names):
            asset = Asset("instructions", os.path.join(folder, name), "project")
            if chosen:
                yield asset.passed_over(f"{chosen} takes its place")
                continue
            is_special = env.exists(asset.file) and not env.is_file(asset.file)
            try:
                content = None if is_special else env.read(asset.file, _LARGEST)
            except Problem as problem:
                yield rejected(asset, problem, problem.code, "Codex drops the instructions of the whole project")
                continue
            if content is None:
                yield asset.passed_over("it is not a regular file, or it is a link to nothing")
                continue
            chosen = name
            left -= _spend(asset, content, left, whole)
            yield asset
        for name in sorted(present.intersection((*_NEAR_MISSES, "CLAUDE.md")).difference(names)):
            why = "Codex reads AGENTS.md, AGENTS.override.md and the names in project_doc_fallback_filenames"
            asset = Asset("instructions", os.path.join(folder, name), "project")
            yield asset.passed_over(why, "unread-file" if name in _NEAR_MISSES and not chosen else None)


def _is_blank(content: bytes) -> bool:
    # Python alone counts four control characters as white space.
    return not re.search(r"[\S\x1c-\x1f]", content.decode("utf-8", "replace"))


def _spend(asset: Asset, content: bytes, left: int, whole: int) -> int:
    kept = content[: max(left, 0)]
    if _is_blank(content):
        asset.passed_over("it is blank, and still hides the other names in its folder")
        return 0
    if _is_blank(kept):
        asset.budget = whole - left, 0, len(content), whole
        why = f"the budget of {whole:,} bytes is spent before it" if whole else "project_doc_max_bytes is 0"
        asset.passed_over(why, "cut-instructions" if whole else None, _RAISE)
        return 0
    asset.budget = whole - left, len(kept), len(content), whole
    try:
        content.decode()
    except UnicodeDecodeError as error:
        origin = asset.origin(content.count(b"\n", 0, error.start) + 1)
        cost = "the model sees U+FFFD in place of some characters"
        asset.findings.append(
            Finding("warning", "syntax", origin, "the file is not UTF-8", "Save it as UTF-8.", cost=cost)
        )
    if len(kept) < len(content):
        line = kept.count(b"\n") + 1
        asset.truncated = True
        asset.reason = f"it is cut at line {line}, where the budget of {whole:,} bytes runs out"
        cost = f"the model never sees its last {len(content) - len(kept):,} bytes"
        asset.findings.append(
            Finding("warning", "cut-instructions", asset.origin(line), asset.reason, _RAISE, cost=cost)
        )
    return len(kept)
