"""What the core needs from a program: one folder, whose parts are imported when a command needs them.

places      configured(env), target(env, layer), classify(path)      required
layers      load(env), load_files(env, files)                        required
checks      check(stack), groups(files)
files       KINDS, assets(stack, kind), check_file(env, path, kind)
commands    decide(stack, tool, subject)
migrations  proposals(stack), loosens(before, after)
quickstart  settings(env, answers)
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cfgctl.core.catalog import Catalog
from cfgctl.formats.dialect import Dialect

if TYPE_CHECKING:
    from cfgctl.core.env import Env
    from cfgctl.core.stack import Stack


class Program:
    def __init__(
        self,
        package: str,
        title: str,
        dialect: Dialect,
        *,
        layers: tuple[str, ...],
        unseen: str,
        restart: str,
        rank: int = 100,
    ) -> None:
        self.package = package
        self.name = package.rpartition(".")[2]
        self.title = title
        self.dialect = dialect
        self.layers = layers  # those that cfgctl can write, the default one first
        self.unseen = unseen  # what cannot be seen from files
        self.restart = restart  # when an edit takes effect
        self.rank = rank  # the lowest is listed first, and is the one meant when nothing else decides
        self.folder = os.path.dirname(sys.modules[package].__file__ or "")
        self.catalog = Catalog(os.path.join(self.folder, "catalog"))
        self.table = "a table" if dialect.syntax == "toml" else "an object"
        self._parts: dict[str, Any] = {}

    def part(self, name: str) -> Any:
        """One of the modules above, or None if the program has no such part."""
        if name not in self._parts:
            exists = os.path.exists(os.path.join(self.folder, name + ".py"))
            self._parts[name] = import_module(f"{self.package}.{name}") if exists else None
        return self._parts[name]

    def load(self, env: Env) -> Stack:
        stack: Stack = self.part("layers").load(env)
        return stack
