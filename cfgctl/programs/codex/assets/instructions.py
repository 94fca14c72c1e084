"""The AGENTS.md chain, and how it spends its budget of bytes."""

import os
import re
from collections.abc import Iterator, Sequence

from cfgctl.model import Code, PlacedFile, Problem, Scope
from cfgctl.programs.codex import places, trust
from cfgctl.programs.codex.assets.common import decoded, rejected
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.programs.codex.settings import resolving
from cfgctl.resolve import warning
from cfgctl.resolve.assets import Asset, Budget, never_read
from cfgctl.system import MIB, Env, descent, git

NAMES = ("AGENTS.override.md", "AGENTS.md")
_NEAR_MISSES = ("agents.md", "Agents.md", "AGENTS.MD", "AGENTS.local.md", "AGENT.md", "AGENTS.md.txt")
_LARGEST = 256 * MIB  # Codex has no limit, and only the start of a file is looked at
_RAISE = "Shorten the files above it, or raise project_doc_max_bytes."


def assets(stack: CodexResolution) -> Iterator[Asset]:
    env = stack.env
    yield from _personal(env)
    root = trust.project_root(env, stack.facts.root_markers, needs_head=False)
    chain = list(_chain(stack, descent(root, env.cwd)))
    loop = next((asset for asset in chain if asset.broken), None)
    is_untrusted = trust.active_level(stack) == "untrusted"
    for asset in chain:
        if asset.loaded and (is_untrusted or loop):
            asset.findings, asset.budget, asset.truncated = [], None, False
            if is_untrusted:
                asset.passed_over("the project is marked untrusted", Code.UNTRUSTED_PROJECT)
            elif loop:
                asset.passed_over(f"{loop.file} cannot be read, which drops every project file")
        yield asset
    for layer, folder in places.layer_folders(stack):
        if layer.name != Scope.USER and env.is_file(path := os.path.join(folder, NAMES[-1])) and folder != env.cwd:
            why = f"Codex reads it only from {places.personal_folder(env)} and each folder down to the one it starts in"
            yield never_read("instructions", path, layer.name, why)


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    """Each file as the last of its chain, under the budget that its repository sets."""
    for _, path in files:
        folder = os.path.dirname(path)
        folders = descent(git.root(env, folder) or folder, folder)
        configs = [os.path.join(step, ".codex", places.CONFIG) for step in folders]
        stack = resolving.resolve_files(env, [PlacedFile(Scope.PROJECT, each) for each in filter(env.exists, configs)])
        if os.path.basename(folder) != ".codex":
            yield from (asset for asset in _chain(stack, folders) if asset.file == path)


def _personal(env: Env) -> Iterator[Asset]:
    chosen = None
    for name in NAMES:
        path = os.path.join(places.personal_folder(env), name)
        if not env.is_file(path):
            continue
        asset = Asset("instructions", path, Scope.USER)
        if chosen:
            asset.passed_over(f"{chosen} takes its place")
        elif _is_blank(os.fsencode(env.text(path))):
            asset.passed_over("it is blank")
        else:
            chosen = name
        yield asset


def _chain(stack: CodexResolution, folders: list[str]) -> Iterator[Asset]:
    env = stack.env
    spec = stack.spec.listed("project_doc_max_bytes")
    assert spec
    given = stack.value(("project_doc_max_bytes",))
    left = whole = given if type(given) is int else spec.row.default
    fallbacks = [str(name).strip() for name in stack.typed(("project_doc_fallback_filenames",), list)]
    names = list(dict.fromkeys([*NAMES, *fallbacks]))
    for folder in folders:
        # `validate PATH` skips near misses, since listing a monorepo's root for each file would be quadratic.
        wanted = (name for name in names if env.exists(os.path.join(folder, name)))
        present = set(wanted if env.isolated else env.names(folder))
        chosen = None
        for name in filter(present.__contains__, names):
            asset = Asset("instructions", os.path.join(folder, name), Scope.PROJECT)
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
            asset = Asset("instructions", os.path.join(folder, name), Scope.PROJECT)
            yield asset.passed_over(why, Code.UNREAD_FILE if name in _NEAR_MISSES and not chosen else None)


def _is_blank(content: bytes) -> bool:
    # Python alone counts four control characters as white space.
    return not re.search(r"[\S\x1c-\x1f]", content.decode("utf-8", "replace"))


def _spend(asset: Asset, content: bytes, left: int, whole: int) -> int:
    kept = content[: max(left, 0)]
    if _is_blank(content):
        asset.passed_over("it is blank, and still hides the other names in its folder")
        return 0
    if _is_blank(kept):
        asset.budget = Budget(whole - left, 0, len(content), whole)
        why = f"the budget of {whole:,} bytes is spent before it" if whole else "project_doc_max_bytes is 0"
        asset.passed_over(why, Code.CUT_INSTRUCTIONS if whole else None, _RAISE)
        return 0
    asset.budget = Budget(whole - left, len(kept), len(content), whole)
    try:
        decoded(content)
    except Problem as problem:
        cost = "the model sees U+FFFD in place of some characters"
        asset.findings.append(warning(problem.code, asset.origin(problem.line), problem.message, problem.hint, cost))
    if len(kept) < len(content):
        line = kept.count(b"\n") + 1
        asset.truncated = True
        asset.reason = f"it is cut at line {line}, where the budget of {whole:,} bytes runs out"
        cost = f"the model never sees its last {len(content) - len(kept):,} bytes"
        asset.findings.append(warning(Code.CUT_INSTRUCTIONS, asset.origin(line), asset.reason, _RAISE, cost))
    return len(kept)
