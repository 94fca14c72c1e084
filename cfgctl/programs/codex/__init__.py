"""OpenAI Codex."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cfgctl.catalog import Catalog
from cfgctl.formats import Dialect
from cfgctl.model import Scope
from cfgctl.resolve import program

if TYPE_CHECKING:
    from cfgctl.programs.codex.facts import CodexFacts
    from cfgctl.resolve.assets import AssetKind

TOML = Dialect("toml", deepest=81)
JSON = Dialect("json", mark=False)


class Codex(program.Program["CodexFacts"]):
    name, title = "codex", "Codex"
    catalog = Catalog(os.path.join(os.path.dirname(__file__), "catalog"), TOML)
    layers = (Scope.USER, Scope.PROJECT, Scope.PROFILE, Scope.SYSTEM, Scope.MANAGED, Scope.REQUIREMENTS)
    unseen = "cloud and MDM policy"
    restart = "Codex reads its configuration at start: restart a running session."

    @property
    def places(self) -> program.Places:
        from cfgctl.programs.codex import places

        return places

    @property
    def resolver(self) -> program.Resolver[CodexFacts]:
        from cfgctl.programs.codex.settings import resolving

        return resolving

    @property
    def kinds(self) -> Sequence[AssetKind[CodexFacts]]:
        from cfgctl.programs.codex.assets import kinds

        return kinds.KINDS

    @property
    def checker(self) -> program.Checker[CodexFacts]:
        from cfgctl.programs.codex import checks

        return checks

    @property
    def command_judge(self) -> program.CommandJudge[CodexFacts]:
        from cfgctl.programs.codex.decisions import commands

        return commands

    @property
    def tool_judge(self) -> program.ToolJudge[CodexFacts]:
        from cfgctl.programs.codex.decisions import tool_calls

        return tool_calls

    @property
    def migrator(self) -> program.Migrator[CodexFacts]:
        from cfgctl.programs.codex.migrations import migrator

        return migrator

    @property
    def quickstart(self) -> program.Quickstart:
        from cfgctl.programs.codex import quickstart

        return quickstart


PROGRAM = Codex()
