"""OpenAI Codex."""

from cfgctl.core.program import Program
from cfgctl.formats.dialect import Dialect

TOML = Dialect("toml", deepest=81)
JSON = Dialect("json", mark=False)

PROGRAM = Program(
    __name__,
    "Codex",
    TOML,
    layers=("user", "project", "profile", "system", "managed", "requirements"),
    unseen="cloud and MDM policy",
    restart="Codex reads its configuration at start: restart a running session.",
    rank=0,
)
