"""Claude Code."""

from cfgctl.core.program import Program
from cfgctl.formats.dialect import Dialect

JSON = Dialect("json", forgiving=True)

PROGRAM = Program(
    __name__,
    "Claude Code",
    JSON,
    layers=("user", "project", "local", "managed"),
    unseen="server-delivered, MDM and registry policy",
    restart="Claude Code picks up most edits while it runs; the model and env need a new session.",
    rank=1,
    unchecked_kinds=("instructions", "skills", "rules", "agents"),
)
