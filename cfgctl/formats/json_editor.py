"""How new JSON is spelled: as the text around it is."""

from __future__ import annotations

import json
import re
from typing import Any

from cfgctl.formats.editor import Editor
from cfgctl.formats.edits import Remarks, Step
from cfgctl.formats.json_outline import JsonOutline
from cfgctl.formats.outline import Brackets, Member
from cfgctl.model import Key, Table


class JsonEditor(Editor):
    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        super().__init__(text if text.strip("\ufeff \t\r\n") else text.rstrip() + "{}\n", data, remarks)
        self.outline = JsonOutline(self.text)
        indented = re.search(r'\n([ \t]+)"', text)
        self._step = indented[1] if indented else "  "

    def spell(self, value: Any, indent: str | None, replaces: Member | None = None) -> str:
        spelled = json.dumps(value, ensure_ascii=False, indent=None if indent is None else self._step)
        return spelled.replace("\n", f"\n{indent}")

    def spell_name(self, name: Key) -> str:
        return json.dumps(name[0], ensure_ascii=False)

    def separator(self, inside: Brackets) -> str:
        used = self.text[inside.members[0].name_end : inside.members[0].value] if inside.members else ""
        return used if used in (":", " : ") else ": "

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        owner = self.outline.member(inside.key)
        indent = self.indent(owner.start) if owner else None
        if indent is None:
            body = ", ".join(self.spell_member(inside, step, None) for step in steps)
        else:
            deeper = indent + self._step
            body = ",".join(f"\n{deeper}{self.spell_member(inside, step, deeper)}" for step in steps) + f"\n{indent}"
        self.splice(inside.open + 1, inside.close, body)


EDITOR = JsonEditor
