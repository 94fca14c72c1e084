"""cfgctl against the real Codex. CFGCTL_LIVE_STACKS and CFGCTL_LIVE_SEED choose the random stacks."""

import os
from collections import Counter

import pytest

from tests.live.codex.comparison import disagreements
from tests.live.codex.stacks import random_stack
from tests.programs.codex.cases.settings import FATAL, SAVED, VALUES

_FIRST = int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
_SEEDS = range(_FIRST, _FIRST + int(os.environ.get("CFGCTL_LIVE_STACKS", "300")))
_BATCH = 100
_RECORDED = FATAL | {name: scenario for name, (scenario, _) in (VALUES | SAVED).items()}


@pytest.mark.parametrize("seeds", [_SEEDS[at : at + _BATCH] for at in range(0, len(_SEEDS), _BATCH)], ids=str)
def test_random_stacks(seeds, total):
    tally = Counter()
    found = {seed: lines for seed in seeds if (lines := disagreements(random_stack(seed), tally))}
    total.update(tally)
    assert not found, "\n\n".join("\n".join([f"seed {n}", *found[n], str(random_stack(n))]) for n in found)
    assert len(seeds) < _BATCH or tally["loading"] > _BATCH // 3, "too few stacks load to compare their values"


@pytest.mark.parametrize("name", _RECORDED)
def test_recorded_case(name):
    assert disagreements(_RECORDED[name], Counter()) == []
