"""What resolving learns about a launch of Claude Code, beside its values."""

from collections.abc import Sequence
from typing import NamedTuple

from cfgctl.programs.claude.state import StateFile
from cfgctl.resolve import Builder, Resolution


class ClaudeFacts(NamedTuple):
    state: StateFile
    hooks_are_off: bool = False
    given_servers: Sequence[str] = ()  # the files of --mcp-config
    only_given_servers: bool = False
    default_model: str = "opus"  # after the lists that allow and deny models
    denied_paths: frozenset[str] = frozenset()  # those that some layer's sandbox denies outright


ClaudeBuilder = Builder[ClaudeFacts]
ClaudeResolution = Resolution[ClaudeFacts]
