"""Planning init: a program's preset, added to whatever its file holds already."""

from __future__ import annotations

from typing import Any

from cfgctl import keys
from cfgctl.core import plan
from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.core.stack import Stack
from cfgctl.formats import edits
from cfgctl.formats.edits import Edit
from cfgctl.migrate.proposals import is_vacant
from cfgctl.model import MISSING, Key

PRESETS = {
    "cautious": "It reads freely, and asks before it changes anything.",
    "balanced": "It edits the project, and asks before it goes further.",
    "ci": "It never asks: what is not allowed fails.",
}


def as_port(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 6 and int(text) < 65536 else None


class Answers:
    """What the flags or the dialogue said; empty where they have not."""

    def __init__(
        self, preset: str, layer: str, trust: bool, work_dir: str | None, port: int | None, token: bool
    ) -> None:
        self.preset = preset
        self.layer = layer
        self.trust = trust
        self.work_dir = work_dir
        self.port = port
        self.token = token


class Starter:
    """What a preset wants in one file. `comments` go above new keys, where the format has comments."""

    def __init__(
        self, layer: str, path: str, values: dict[Key, Any], comments: dict[Key, str] | None = None, heading: str = ""
    ) -> None:
        self.layer = layer
        self.path = path
        self.values = values
        self.comments = comments or {}
        self.heading = heading
        self.holds_secret = False
        self.asked_for: set[Key] = set()  # the user named these values, so they replace the file's own
        self.only_if_missing: set[Key] = {("$schema",)}  # any value of the file's own is as good
        self.not_applied: dict[Key, Any] = {}  # where the file has a value of its own

    def change(self, program: Program, env: Env) -> plan.Change:
        plan.require_proper_target(env, self.path, self.layer)
        document = env.document(self.path, program.dialect)
        wanted: list[Edit] = []
        for key, value in self.values.items():
            held = keys.dig(document.data, key)
            if isinstance(held, list) and isinstance(value, list):
                wanted.append(Edit(key, held + [item for item in value if item not in held]))
            elif key in self.asked_for or (held is MISSING and is_vacant(document.data, key)):
                wanted.append(Edit(key, value))
            elif key not in self.only_if_missing and not keys.same(held, value):
                self.not_applied[key] = value
        remarks: edits.Remarks = {key: ([f"# {text}"], "") for key, text in self.comments.items()}
        change = plan.edited(document, wanted, self.layer, self.heading, remarks)
        change.tighten = self.holds_secret
        return change


class Start:
    """All that init does for one program."""

    def __init__(self, program: Program, env: Env, answers: Answers) -> None:
        self.program = program
        wanted = list(program.part("quickstart").starters(env, answers))
        starters = [each for each in wanted if isinstance(each, Starter)]
        self.keys = list(starters[0].values)
        self.starters = starters
        changes = [each.change(program, env) if isinstance(each, Starter) else each for each in wanted]
        self.changes = [change for change in changes if change.after != change.before]

    def overruled(self, stack: Stack) -> list[str]:
        """The preset's keys whose values are not in force, though the file has them."""
        first = self.starters[0]
        return [
            keys.dotted(key)
            for key, value in first.values.items()
            if key not in first.only_if_missing
            and not (
                set(value) <= set(stack.typed(key, list)) if isinstance(value, list) else stack.value(key) == value
            )
        ]
