"""Changing a text so that it holds new data, and nothing else about it changes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from cfgctl import keys
from cfgctl.formats import edits
from cfgctl.formats.dialect import Dialect
from cfgctl.formats.edits import Edit, Remarks, Step
from cfgctl.formats.outline import Brackets, Member, Outline
from cfgctl.model import MISSING, Key, Problem, Refused, Table

_MOST_ROUNDS = 8
_REST_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(#[^\r\n]*)?(?=\r?\n|\Z)")
_COMMA = re.compile(r"\s*(?:#.*\n\s*)*,")
_SPACES = re.compile(r"[ \t]*")


def edit(
    dialect: Dialect, text: str, data: Table, changes: Sequence[Edit], remarks: Remarks | None = None
) -> tuple[str, Table]:
    """The edited text and its data. Each round is parsed again, so a wrong splice is refused, never returned."""
    editor: type[Editor] = import_module(f"cfgctl.formats.{dialect.syntax}_editor").EDITOR
    wanted, before = edits.apply(data, changes), text
    remarks = dict(remarks or {})
    moves = [change for change in changes if change.was is not None and change.value is not MISSING]
    try:
        if moves:
            text = editor(text, data, remarks).move(moves)
            data = dialect.parse(text)[0]
        for _ in range(_MOST_ROUNDS):
            steps = list(edits.steps(data, wanted))
            if not steps:
                if Counter(editor.comments(before)) - Counter(editor.comments(text)):
                    raise Refused("this edit would lose a comment", "Make it by hand.")
                return text, data
            text = editor(text, data, remarks).take(steps)
            data = dialect.parse(text)[0]
    except Problem as problem:
        raise Refused(f"this edit would break the file: {problem.message}") from None
    raise Refused("this edit would alter other settings", "Make it by hand.")


class Editor:
    """One round of splices. This class edits between brackets; a format adds its spelling and its own structure."""

    outline: Outline

    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        self.text = text
        self.data = data
        self.remarks = remarks
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self._splices: list[tuple[int, int, int, str]] = []

    @staticmethod
    def comments(text: str) -> list[str]:
        return []

    def spell(self, value: Any, indent: str | None, replaces: Member | None = None) -> str:
        """A value as text; `indent` is that of its line, or None where it must stay on one line."""
        raise NotImplementedError

    def spell_name(self, name: Key) -> str:
        raise NotImplementedError

    def separator(self, inside: Brackets) -> str:
        """What stands between a name and its value."""
        raise NotImplementedError

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        """Put the first members into empty brackets."""
        raise NotImplementedError

    def insert_outside(self, steps: list[Step]) -> None:
        raise NotImplementedError

    def remove_outside(self, key: Key) -> None:
        raise NotImplementedError

    def move(self, moves: list[Edit]) -> str:
        """Rename what can stay in place. Later rounds do the rest as an insertion and a removal."""
        taken: set[Key] = set()
        for key, _, was in moves:
            assert was is not None
            vacant = keys.dig(self.data, key) is MISSING and key not in taken
            taken.add(key)
            if vacant:
                self.rename(was, key)
        return self._result()

    def rename(self, was: Key, key: Key) -> None:
        member, inside = self.outline.member(was), self._brackets_around(was)
        if member and inside and key[:-1] == was[:-1]:
            self.splice(member.start, member.name_end, self.spell_name(key[len(inside.key) :]))

    def take(self, steps: list[Step]) -> str:
        """Additions go first, so that what will be removed still shows how its neighbours are laid out."""
        additions: list[Step] = []
        for step in steps:
            member = self.outline.member(step.key) if step.action == "replace" else None
            if member:
                self._replace(member, step.value)
            elif step.action == "insert":
                additions.append(step)
        if additions:
            self._insert(additions)
        if not self._splices:
            self._remove([step.key for step in steps])
        return self._result()

    def splice(self, start: int, end: int, text: str = "", order: int = 0) -> None:
        self._splices.append((start, order, end, text.replace("\n", self.newline)))

    def _result(self) -> str:
        pieces, done = [], 0
        for start, _, end, text in sorted(self._splices, key=lambda splice: splice[:3]):
            pieces += [self.text[done:start], text]
            done = max(done, end)
        return "".join(pieces) + self.text[done:]

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1 or int(self.text.startswith("\ufeff"))

    def spaces_before(self, offset: int) -> int:
        while offset and self.text[offset - 1] in " \t":
            offset -= 1
        return offset

    def indent(self, offset: int) -> str | None:
        """The indent of something that starts its line."""
        start = self.spaces_before(offset)
        return self.text[start:offset] if not start or self.text[start - 1] in "\n\ufeff" else None

    def rest_of_line(self, offset: int) -> re.Match[str] | None:
        """Matches if only a comma and a comment follow."""
        return _REST_OF_LINE.match(self.text, offset)

    def spell_member(self, inside: Brackets, step: Step, indent: str | None) -> str:
        value = self.spell(step.value, indent)
        if type(step.key[-1]) is int:
            return value
        return self.spell_name(step.key[len(inside.key) :]) + self.separator(inside) + value

    def _brackets_around(self, key: Key) -> Brackets | None:
        trail = self.outline.trail(key[:-1])
        return self.outline.brackets(trail[-1]) if trail else None

    def _keep_comments(self, start: int, end: int) -> None:
        """Save the comments in a stretch that is about to go, above the line on which it starts."""
        kept = "".join(f"{comment}\n" for comment in self.comments(self.text[start:end]))
        if kept:
            trail_start = self.line_start(start)
            self.splice(trail_start, trail_start, kept, order=-1)

    def _replace(self, member: Member, value: Any) -> None:
        self._keep_comments(member.value, member.end)
        self.splice(member.value, member.end, self.spell(value, self.indent(member.start), member))

    def _insert(self, steps: list[Step]) -> None:
        groups: dict[Brackets | None, list[Step]] = {}
        for step in steps:
            groups.setdefault(self._brackets_around(step.key), []).append(step)
        for inside, group in groups.items():
            if inside is None:
                self.insert_outside(group)
            elif not inside.members:
                self.fill(inside, group)
            else:
                places: dict[int, list[Step]] = {}
                for step in group:
                    position = step.key[-1] if type(step.key[-1]) is int else len(inside.members)
                    places.setdefault(position, []).append(step)
                for position, new in places.items():
                    self._insert_at(inside, position, new)

    def _insert_at(self, inside: Brackets, position: int, steps: list[Step]) -> None:
        neighbour = inside.members[max(position - 1, 0)]
        indent = self.indent(neighbour.start)
        spelled = [self.spell_member(inside, step, indent) for step in steps]
        comma = ", " if indent is None else f",\n{indent}"
        rest = self.rest_of_line(neighbour.end)
        if not position:
            self.splice(neighbour.start, neighbour.start, comma.join(spelled) + comma, order=-1)
        elif indent is not None and rest and rest[1]:
            # The neighbour's comment stays on the neighbour's line.
            has_comma = "," in self.text[neighbour.end : rest.start(1)]
            self.splice(neighbour.end, neighbour.end, "" if has_comma else ",")
            self.splice(rest.end(), rest.end(), comma[1:] + comma.join(spelled) + "," * has_comma)
        else:
            self.splice(neighbour.end, neighbour.end, comma + comma.join(spelled))

    def _remove(self, gone: list[Key]) -> None:
        groups: dict[Brackets, set[Member]] = {}
        for key in gone:
            inside = self._brackets_around(key)
            if inside:
                groups.setdefault(inside, set()).update(inside.under[key])
            else:
                self.remove_outside(key)
        for inside, members in groups.items():
            self._remove_from(inside, members)

    def _remove_from(self, inside: Brackets, gone: set[Member]) -> None:
        last = next((member for member in reversed(inside.members) if member not in gone), None)
        if not last and not self.comments(self.text[inside.open : inside.close + 1]):
            self.splice(inside.open + 1, inside.close)
            return
        keeps_trailing_comma = _COMMA.match(self.text, inside.members[-1].end)
        for member in inside.members:
            comma = _COMMA.match(self.text, member.end)
            if comma and (member in gone or (member is last and not keeps_trailing_comma)):
                self.splice(comma.end() - 1, comma.end())
            if member not in gone:
                continue
            self._keep_comments(member.start, member.end)
            rest = self.rest_of_line(member.end)
            if rest and self.indent(member.start) is not None:
                if rest[1]:
                    self.splice(member.start, rest.start(1))
                else:
                    self.splice(self.line_start(member.start), self.text.index("\n", rest.end()) + 1)
            elif last and member.start < last.start and comma:
                self.splice(member.start, member.end)
                spaces = _SPACES.match(self.text, comma.end())
                self.splice(comma.end(), spaces.end() if spaces else comma.end())
            else:
                self.splice(self.spaces_before(member.start), member.end)
