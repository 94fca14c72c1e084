"""Codexify, a local MCP server that gives ChatGPT Codex's tools."""

from cfgctl.core.program import Program
from cfgctl.formats.dialect import Dialect

JSON = Dialect("json", mark=False)

PROGRAM = Program(
    __name__,
    "Codexify",
    JSON,
    layers=("user",),
    unseen="MCP servers that only the codex executable reports",
    restart="Codexify reads its configuration at start: restart it.",
    rank=2,
    unchecked_kinds=("instructions", "skills"),
)
