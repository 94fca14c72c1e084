"""How new JSON is spelled: as the text around it is."""

import json
import re
from functools import cached_property
from typing import Any

from cfgctl.formats.editor import Editor
from cfgctl.formats.edits import Remarks, Step
from cfgctl.formats.json.outline import JsonOutline
from cfgctl.formats.outline import Brackets, Member
from cfgctl.model import Key, Table


class JsonEditor(Editor):
    outline: JsonOutline

    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        super().__init__(text, data, remarks)
        if not text[self.top :].strip():
            self.text = text[: self.top] + "{}" + self.newline
        self.outline = JsonOutline(self.text)

    @cached_property
    def _first(self) -> Member | None:
        """The member whose layout stands for that of the file."""
        root = self.outline.brackets(self.outline.outermost(()))
        return root.members[0] if root and root.members else None

    @cached_property
    def _step(self) -> str:
        indent = self.indent(self._first.start) if self._first else None
        if indent is not None:
            return indent.removeprefix(self.indent(self.text.index("{")) or "")
        indented = re.search(r'\n([ \t]+)"', self.text)
        return indented[1] if indented else "  "

    def spell(self, value: Any, indent: str | None, like: Member | None = None) -> str:
        is_flat = indent is None or self._is_one_line_group(like)
        separators = self.comma() if is_flat else ",", self.separator(None)
        spelled = json.dumps(value, ensure_ascii=False, indent=None if is_flat else self._step, separators=separators)
        return spelled.replace("\n", f"\n{indent}")

    def _is_one_line_group(self, member: Member | None) -> bool:
        if not member or self.text[member.value] not in "{[" or member.end - member.value == len("{}"):
            return False
        return self.text.find("\n", member.value, member.end) < 0

    def spell_name(self, name: Key) -> str:
        return json.dumps(name[0], ensure_ascii=False)

    def separator(self, like: Member | None) -> str:
        like = like or self._first
        used = self.text[like.name_end : like.value] if like and like.value - like.name_end <= len(" : ") else ""
        return used if used in (":", " : ") else ": "

    def comma(self) -> str:
        return "," if self.separator(None) == ":" else ", "

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        owner = self.outline.member(inside.key)
        indent = self.indent(owner.start) if owner else None
        if indent is None:
            body = self.comma().join(self.spell_member(inside, step, None) for step in steps)
        else:
            deeper = indent + self._step
            body = ",".join(f"\n{deeper}{self.spell_member(inside, step, deeper)}" for step in steps) + f"\n{indent}"
        self.splice(inside.open + 1, inside.close, body)

    def rename(self, was: Key, key: Key) -> bool:
        member = self.outline.member(was) if key[:-1] == was[:-1] else None
        if member:
            self.splice(member.start, member.name_end, self.spell_name(key[-1:]))
        return bool(member)
