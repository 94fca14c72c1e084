"""What the user has told init."""

from dataclasses import dataclass

from cfgctl.model import Refused, Scope, scope

DEFAULT_PRESET = "balanced"
PRESETS = {
    "cautious": "It reads freely, and asks before it changes anything.",
    "balanced": "It edits the project, and asks before it goes further.",
    "ci": "It never asks: what is not allowed fails.",
}


@dataclass
class Answers:
    """What the flags or the dialogue of init said; None where they have not."""

    preset: str | None = None
    layer: Scope | None = None
    trust: bool = False
    work_dir: str | None = None
    port: int | None = None
    token: bool = False

    def __post_init__(self) -> None:
        self.layer = scope(self.layer)
        if self.preset not in (None, *PRESETS):
            raise Refused(f"the presets are {', '.join(PRESETS)}")
        if self.port is not None and self.port not in range(65536):
            raise Refused("--port takes a number from 0 to 65535")
