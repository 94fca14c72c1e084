"""Claude Code."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cfgctl.catalog import Catalog
from cfgctl.formats import Dialect
from cfgctl.model import Scope
from cfgctl.resolve import program

if TYPE_CHECKING:
    from cfgctl.programs.claude.facts import ClaudeFacts
    from cfgctl.resolve.assets import AssetKind

JSON = Dialect("json", forgiving=True)


class Claude(program.Program["ClaudeFacts"]):
    name, title = "claude", "Claude Code"
    catalog = Catalog(os.path.join(os.path.dirname(__file__), "catalog"), JSON)
    layers = (Scope.USER, Scope.PROJECT, Scope.LOCAL, Scope.MANAGED)
    unseen = "server-delivered, MDM and registry policy"
    restart = "Claude Code picks up most edits while it runs; the model and env need a new session."

    @property
    def places(self) -> program.Places:
        from cfgctl.programs.claude import places

        return places

    @property
    def resolver(self) -> program.Resolver[ClaudeFacts]:
        from cfgctl.programs.claude.settings import resolving

        return resolving

    @property
    def kinds(self) -> Sequence[AssetKind[ClaudeFacts]]:
        from cfgctl.programs.claude.assets import kinds

        return kinds.KINDS

    @property
    def checker(self) -> program.Checker[ClaudeFacts]:
        from cfgctl.programs.claude import checks

        return checks

    @property
    def command_judge(self) -> program.CommandJudge[ClaudeFacts]:
        from cfgctl.programs.claude.permissions import calls

        return calls

    @property
    def tool_judge(self) -> program.ToolJudge[ClaudeFacts]:
        from cfgctl.programs.claude.permissions import calls

        return calls

    @property
    def migrator(self) -> program.Migrator[ClaudeFacts]:
        from cfgctl.programs.claude import migrator

        return migrator

    @property
    def quickstart(self) -> program.Quickstart:
        from cfgctl.programs.claude import quickstart

        return quickstart


PROGRAM = Claude()
