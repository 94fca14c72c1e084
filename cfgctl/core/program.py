"""What the core needs from a program: one folder, whose parts are imported when a command needs them.

places      configured(env), target(env, layer), classify(env, path), and optionally groups(files)
layers      load(env), load_files(env, files)

The other parts are optional:

checks      check(stack), other_launches(stack)
files       KINDS, assets(stack, kind), check_files(env, kind, files)
commands    decide(stack, script); with OTHER_TOOLS also decide_call(stack, call)
migrations  proposals(stack), normalise(stack, values), loosens(before, after)
quickstart  QUESTIONS, starters(env, answers)
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cfgctl.core.catalog import Catalog, Spec
from cfgctl.formats.dialect import Dialect
from cfgctl.model import Key, Refused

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
        unchecked_kinds: tuple[str, ...] = (),
    ) -> None:
        self.package = package
        self.name = package.rpartition(".")[2]
        self.title = title
        self.dialect = dialect
        self.layers = layers  # those that cfgctl can write, the default one first
        self.unseen = unseen  # what cannot be seen from files
        self.restart = restart  # when an edit takes effect
        self.unchecked_kinds = unchecked_kinds  # kinds of file that it has, and cfgctl does not read
        self.rank = rank  # the lowest is listed first, and is the one meant when nothing else decides
        self.folder = os.path.dirname(sys.modules[package].__file__ or "")
        self.catalog = Catalog(os.path.join(self.folder, "catalog"), has_javascript_numbers=dialect.forgiving)
        self.table = "a table" if dialect.syntax == "toml" else "an object"
        self._parts: dict[str, Any] = {}

    def part(self, name: str) -> Any:
        """One of the modules above, or None if the program has no such part."""
        if name not in self._parts:
            exists = os.path.exists(os.path.join(self.folder, name + ".py"))
            self._parts[name] = import_module(f"{self.package}.{name}") if exists else None
        return self._parts[name]

    def target(self, env: Env, layer: str | None) -> tuple[str, str]:
        """The layer and file that a write goes to."""
        self.check_layer(layer)
        target: tuple[str, str] = self.part("places").target(env, layer)
        return target

    def would_read_in(self, env: Env, folder: str) -> tuple[str, ...]:
        """Those of the program's sample names that would be files of its own in this folder."""
        places = self.part("places")
        return tuple(
            name for name in getattr(places, "SAMPLES", ()) if places.classify(env, os.path.join(folder, name))
        )

    def check_layer(self, layer: str | None) -> None:
        if layer and layer not in self.layers:
            raise Refused(f"{self.title} has no {layer} file", f"Its layers are {', '.join(self.layers)}.")

    def other_launches(self, stack: Stack) -> list[tuple[Env, str, str]]:
        """Other ways to start on the same files: how, when a cost applies, and the worst that a finding may be."""
        find = getattr(self.part("checks"), "other_launches", None)
        return list(find(stack)) if find else []

    def side_root(self, key: Key) -> tuple[str, Spec] | None:
        """The layer whose file has keys of its own, and their root, if this key is one of those and no setting."""
        for layer in self.layers if key and not self.catalog.spec().knows(key) else ():
            root = self.catalog.spec(section=layer) if self.catalog.file(layer) else None
            if root and root.knows(key):
                return layer, root
        return None

    def load_files(self, env: Env, files: list[tuple[str, str]]) -> Stack:
        """Only these (layer, path) files, as if trusted."""
        stack: Stack = self.part("layers").load_files(env.alone(), files)
        return stack

    def load(self, env: Env) -> Stack:
        stack: Stack = self.part("layers").load(env)
        return stack
