import os
import random
from collections import Counter

import pytest


@pytest.fixture
def chance():
    """CFGCTL_LIVE_SEED chooses other generated files."""
    return random.Random(int(os.environ.get("CFGCTL_LIVE_SEED", "0")))


@pytest.fixture(scope="module")
def total(request):
    """What a module's batches counted, printed at the end; pytest shows it with -s."""
    tally = Counter()
    yield tally
    print(f"\n{request.path.name}:", ", ".join(f"{count} {name}" for name, count in tally.items()))
