"""Codexify, a local MCP server that gives ChatGPT Codex's tools."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cfgctl.catalog import Catalog
from cfgctl.formats import Dialect
from cfgctl.model import Scope
from cfgctl.resolve import program

if TYPE_CHECKING:
    from cfgctl.resolve.assets import AssetKind

JSON = Dialect("json", mark=False)


class Codexify(program.Program[None]):
    name, title = "codexify", "Codexify"
    catalog = Catalog(os.path.join(os.path.dirname(__file__), "catalog"), JSON)
    layers = (Scope.USER,)
    unseen = "MCP servers that only the codex executable reports"
    restart = "Codexify reads its configuration at start: restart it."
    unchecked_kinds = ("instructions", "skills")

    @property
    def places(self) -> program.Places:
        from cfgctl.programs.codexify import places

        return places

    @property
    def resolver(self) -> program.Resolver[None]:
        from cfgctl.programs.codexify import resolving

        return resolving

    @property
    def kinds(self) -> Sequence[AssetKind[None]]:
        from cfgctl.programs.codexify import kinds

        return kinds.KINDS

    @property
    def checker(self) -> program.Checker[None]:
        from cfgctl.programs.codexify import checks

        return checks

    @property
    def command_judge(self) -> program.CommandJudge[None]:
        from cfgctl.programs.codexify import commands

        return commands

    @property
    def migrator(self) -> program.Migrator[None]:
        from cfgctl.programs.codexify import migrator

        return migrator

    @property
    def quickstart(self) -> program.Quickstart:
        from cfgctl.programs.codexify import quickstart

        return quickstart


PROGRAM = Codexify()
