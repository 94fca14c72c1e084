"""Planning init: a program's preset, added to whatever its file holds already."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from cfgctl.edit import plan
from cfgctl.formats import edits
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Key, Scope, keys
from cfgctl.model.answers import Answers
from cfgctl.resolve import Program, Resolution
from cfgctl.system import Env


@dataclass(repr=False)
class Starter:
    """What a preset wants in one file."""

    layer: Scope
    path: str
    values: dict[Key, Any]
    comments: dict[Key, str] = field(default_factory=dict)  # they go above new keys, where the format has comments
    heading: str = ""
    holds_secret: bool = False
    asked_for: Collection[Key] = ()  # the user named these values, so they replace the file's own
    only_if_missing: Collection[Key] = (("$schema",),)  # any value of the file's own is as good
    not_applied: dict[Key, Any] = field(default_factory=dict)  # where the file has a value of its own

    def change(self, program: Program, env: Env) -> plan.Change:
        plan.require_proper_target(env, self.path, self.layer)
        document = env.document(self.path, program.catalog.dialect)
        wanted: list[Edit] = []
        for key, value in self.values.items():
            held = keys.dig(document.data, key)
            if isinstance(held, list) and isinstance(value, list):
                wanted.append(Edit(key, held + [item for item in value if item not in held]))
            elif key in self.asked_for or (held is MISSING and keys.is_vacant(document.data, key)):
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
        wanted = list(program.quickstart.starters(env, answers))
        self.starters = [each for each in wanted if isinstance(each, Starter)]
        self.keys = list(self.starters[0].values)
        changes = [each.change(program, env) if isinstance(each, Starter) else each for each in wanted]
        self.changes = [change for change in changes if change.after != change.before]

    def overruled(self, stack: Resolution) -> list[str]:
        """The preset's keys whose values are not in force, though the file has them."""
        first = self.starters[0]

        def is_in_force(key: Key, value: object) -> bool:
            return set(value) <= set(stack.typed(key, list)) if isinstance(value, list) else stack.value(key) == value

        wanted = (each for each in first.values.items() if each[0] not in first.only_if_missing)
        return [keys.dotted(key) for key, value in wanted if not is_in_force(key, value)]
