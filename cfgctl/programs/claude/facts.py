"""What resolving learns about a launch of Claude Code, beside its values."""

from collections.abc import Sequence
from typing import NamedTuple

from cfgctl.model import Scope
from cfgctl.programs.claude.state import StateFile
from cfgctl.resolve import Builder, Resolution


class ClaudeFacts(NamedTuple):
    state: StateFile
    sources: Sequence[Scope] = ()  # those that --setting-sources leaves on
    is_bare: bool = False
    is_safe_mode: bool = False
    has_no_slash_commands: bool = False
    added_folders: Sequence[str] = ()
    plugin_folders: Sequence[str] = ()
    given_servers: Sequence[str] = ()  # the files of --mcp-config
    only_given_servers: bool = False
    default_model: str = "opus"  # after the lists that allow and deny models
    denied_paths: frozenset[str] = frozenset()  # those that some layer's sandbox denies outright

    @property
    def hooks_are_off(self) -> bool:
        return self.is_bare or self.is_safe_mode


ClaudeBuilder = Builder[ClaudeFacts]
ClaudeResolution = Resolution[ClaudeFacts]
