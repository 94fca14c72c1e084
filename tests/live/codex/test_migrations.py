"""`migrate --write` changes nothing that the real Codex obeys, in any folder or profile.

CFGCTL_LIVE_STACKS and CFGCTL_LIVE_SEED choose the random stacks. cfgctl only runs the command, so that the verdict
owes nothing to its idea of Codex.
"""

import os
import tempfile
import traceback
from collections import Counter
from contextlib import chdir
from itertools import product
from random import Random
from unittest.mock import patch

import pytest

from tests.live.codex.launches import Launcher, errors_of_launcher, within_reach
from tests.live.codex.old_stacks import Files, Stack, random_stack
from tests.support.world import World

_FIRST = int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
_SEEDS = range(_FIRST, _FIRST + int(os.environ.get("CFGCTL_LIVE_STACKS", "30")))
_BATCH = 100


@pytest.mark.parametrize("seeds", [_SEEDS[at : at + _BATCH] for at in range(0, len(_SEEDS), _BATCH)], ids=str)
def test_safe_migrations_keep_behaviour(seeds, total):
    tally = Counter({"stacks": len(seeds), "changed by migrate": 0, "launches compared": 0})
    with Launcher() as launcher:
        failures = [f"seed {seed}: {found}" for seed in seeds if (found := _fault(random_stack(seed), launcher, tally))]
    total.update({**tally, "stacks failed": len(failures)})
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
    if len(seeds) >= 30:
        assert tally["changed by migrate"] > len(seeds) / 3, "migrate changes too few stacks to prove anything"
        assert tally["of them loading"] > tally["launches compared"] * 2 / 3, "too few launches load"


def test_launcher_agrees_with_real_launches(total):
    """The shifted layers must act as --profile does, and the search mode must be the one that the model is offered."""
    with Launcher() as launcher:
        for seed in _SEEDS[:: 10 if len(_SEEDS) < 1000 else 20]:
            stack, random = random_stack(seed), Random(seed)
            launch = stack.files, random.choice(stack.folders), random.choice(stack.profiles or [None])
            assert errors_of_launcher(launcher.obeyed(*launch), *launch) == {}, f"seed {seed}: {launch}"
            total["launches checked with codex exec"] += 1


def _fault(stack: Stack, launcher: Launcher, tally: Counter) -> str | None:
    after, status, said = _migrated(stack)
    lines = [] if status in (0, 1) else [f"migrate ended with {status}:\n{said}"]
    tally["changed by migrate"] += after != stack.files
    for profile, folder in product([None, *stack.profiles], stack.folders):
        if within_reach(stack.files, folder, profile) == within_reach(after, folder, profile):
            tally["launches with untouched files"] += 1
            continue
        old = launcher.obeyed(stack.files, folder, profile)
        if profile and not old["loads"]:  # moving [profiles.NAME] to its file is meant to make it start
            continue
        new = launcher.obeyed(after, folder, profile)
        tally.update({"launches compared": 1, "of them loading": int(old["loads"])})
        for key in sorted(old | new) if old["loads"] == new["loads"] else ["loads"]:
            if old.get(key) != new.get(key):
                lines.append(f"in {folder}, profile {profile}: {key} was {old.get(key)!r}, is {new.get(key)!r}")
    if not lines:
        return None
    for name in sorted(stack.files | after):
        if name.endswith(".toml"):
            lines.append(f"--- {name}\n{stack.files.get(name, '(absent)')}".rstrip())
            if stack.files.get(name) != after.get(name):
                lines.append(f"+++ became\n{after.get(name, '(absent)')}".rstrip())
    return "\n".join([f"cd {stack.start} && cfgctl {' '.join(stack.argv)}", *lines])


def _migrated(stack: Stack) -> tuple[Files, int | str, str]:
    """The files afterwards, the exit status and the output."""
    with tempfile.TemporaryDirectory(prefix="cfgctl-migrate-") as folder:
        world = World(folder).write(stack.files).mkdir(stack.start, *stack.folders)
        env = {"PATH": os.defpath, "LANG": "C.UTF-8", **world.isolation}
        with patch.dict(os.environ, env, clear=True), chdir(world.root / stack.start):
            try:
                status, *said = world.run(*stack.argv)
            except Exception:  # reported with its seed, and the other stacks still run
                status, said = traceback.format_exc(), []
        patterns = "etc/codex/*.toml", "**/.codex/*.toml", "**/.git/HEAD"
        names = [path.relative_to(world.root).as_posix() for pattern in patterns for path in world.root.glob(pattern)]
        return {name: world.read(name) for name in names}, status, "".join(said)
