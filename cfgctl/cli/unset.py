"""cfgctl unset"""

from __future__ import annotations

from cfgctl.cli.set import write_one
from cfgctl.cli.table import Given
from cfgctl.core.setting import Setting


def run(given: Given) -> int:
    return write_one(given, Setting.drop, removes=True)
