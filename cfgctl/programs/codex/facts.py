"""What resolving learns about a launch of Codex, beside its values."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cfgctl.catalog import Fault
from cfgctl.model import Key, Table
from cfgctl.resolve import Builder, Layer, Resolution, Stack


class CodexFacts(NamedTuple):
    root: str  # of the project
    root_markers: Sequence[object] = (".git",)
    trust_root: str | None = None  # the checkout whose trust entry counts
    trusts_by_flag: bool = False
    ignores_rules: bool = False
    bypasses_hook_trust: bool = False
    requirements: Mapping[str, Any] = {}  # requirements.toml, if it is valid
    # Paths that stay relative because of a fault elsewhere in their file.
    unresolved_paths: tuple[tuple[Layer, Key, Fault], ...] = ()

    @property
    def required_profiles(self) -> Table:
        return {name: held for name, held in self.requirements.get("permissions", {}).items() if name != "filesystem"}


CodexStack = Stack[CodexFacts, Layer]
CodexBuilder = Builder[CodexFacts]
CodexResolution = Resolution[CodexFacts]
