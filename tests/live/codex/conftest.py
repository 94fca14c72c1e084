import os
import random

import pytest


@pytest.fixture
def chance():
    """CFGCTL_LIVE_SEED chooses other generated files."""
    return random.Random(int(os.environ.get("CFGCTL_LIVE_SEED", "0")))
