"""Codex's hooks."""

import pytest

from tests.programs.codex.cases.common import complaints, listed, loaded, short
from tests.programs.codex.cases.hooks import COMMAND, HASHES, HOOK_FILES, HOOK_LAYOUTS, HOOKS, hook, inline, trust
from tests.support.places import CODEX


@pytest.mark.parametrize("case", HOOK_LAYOUTS.values(), ids=HOOK_LAYOUTS)
def test_which_hooks_load(world, case):
    assert loaded(world.lay_out(case.scenario), "hooks", *case.scenario.options) == case.expected


@pytest.mark.parametrize(("content", "count", "is_broken"), HOOK_FILES, ids=short)
def test_hook_files(world, content, count, is_broken):
    [row] = listed(world.write({HOOKS: content}), "hooks")
    assert (len(row["parts"]), row["loaded"], row["broken"]) == (count, bool(count), is_broken)


@pytest.mark.parametrize(("event", "handler", "digest"), HASHES, ids=short)
def test_a_hook_with_its_hash_runs(world, event, handler, digest):
    snake_case = "".join(f"_{char.lower()}" if char.isupper() else char for char in event)[1:]
    world.write({HOOKS: hook(handler, event), CODEX: trust(f"$ROOT/{HOOKS}", digest, snake_case)})
    assert [runs for _, runs in loaded(world, "hooks")] == [True]


@pytest.mark.parametrize(
    ("files", "paths", "expected"),
    [
        ({"repo/.codex/hooks.json": hook(COMMAND, "PreToolUse", matcher="shell")}, ["."], ("warning", "bad-hook", 5)),
        ({CODEX: inline("a")}, [], ("warning", "untrusted-hook", 2)),
    ],
    ids=short,
)
def test_findings_in_hooks(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]
