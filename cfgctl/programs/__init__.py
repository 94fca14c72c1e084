"""The programs that cfgctl knows: every folder here is one. There is no list to edit."""

from __future__ import annotations

import os
from importlib import import_module

from cfgctl.core.program import Program


def every() -> list[Program]:
    names = [name for folder in __path__ for name in os.listdir(folder) if name.isalnum()]
    found: list[Program] = [import_module(f"{__name__}.{name}").PROGRAM for name in names]
    return sorted(found, key=lambda program: (program.rank, program.name))
