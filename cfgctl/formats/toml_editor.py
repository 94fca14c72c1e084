"""Editing TOML outside brackets: pairs, headers, and the comments that belong to them."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from cfgctl import keys
from cfgctl.formats import toml_outline
from cfgctl.formats import toml_spelling as spelling
from cfgctl.formats.editor import Editor
from cfgctl.formats.edits import Remarks, Step
from cfgctl.formats.outline import Brackets, Member
from cfgctl.formats.toml_outline import Section, TomlOutline
from cfgctl.model import MISSING, Key, Table

# Where insertions share an offset: the last line is ended, then come pairs, then headers, the deepest first.
_LINE_END, _PAIRS, _HEADERS = -1000, -999, -2


class TomlEditor(Editor):
    outline: TomlOutline
    comments = staticmethod(toml_outline.comments)

    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        super().__init__(text, data, remarks)
        self.outline = TomlOutline(text)
        self._unended = not text.endswith("\n") and bool(text.lstrip("\ufeff"))
        self._blank = not text.strip("\ufeff \t\r\n")

    def spell(self, value: Any, indent: str | None, replaces: Member | None = None) -> str:
        was_literal = replaces and self.text[replaces.value] == "'"
        if was_literal and isinstance(value, str) and "'" not in value and value.isprintable():
            return f"'{value}'"
        return spelling.inline(value)

    def spell_name(self, name: Key) -> str:
        return spelling.name(name)

    def separator(self, inside: Brackets) -> str:
        return " = "

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        body = ", ".join(self.spell_member(inside, step, None) for step in steps)
        held = self.text[inside.open + 1 : inside.close]
        if "\n" in held:
            line = self.line_start(inside.close)
            self.splice(
                line, line, f"{self.text[line : inside.close]}  {body}{',' * (']' == self.text[inside.close])}\n"
            )
        else:
            self.splice(inside.open + 1, inside.close, f" {body} " if self.text[inside.open] == "{" else body)

    @cached_property
    def _under(self) -> dict[Key, tuple[list[Section], list[tuple[Section, Member]]]]:
        """For each key, the headers at or below it, and the pairs that reach it from a header above."""
        under: dict[Key, tuple[list[Section], list[tuple[Section, Member]]]] = {}
        for section in self.outline.finish().sections.values():
            for length in range(len(section.key) + 1):
                under.setdefault(section.key[:length], ([], []))[0].append(section)
            for pair in section.pairs:
                for length in range(len(section.key) + 1, len(pair.key) + 1):
                    under.setdefault(pair.key[:length], ([], []))[1].append((section, pair))
        return under

    def _next_line(self, offset: int) -> int:
        return self.text.find("\n", offset) + 1 or len(self.text)

    def _after(self, section: Section) -> int:
        return self._next_line(section.pairs[-1].end if section.pairs else section.end)

    @cached_property
    def _statement_ends(self) -> set[int]:
        return {self._next_line(pair.end) for pair in self.outline.finish().pairs.values()}

    def _with_comments_above(self, offset: int) -> int:
        start = self.line_start(offset)
        # The last line of a multi-line string can look like a comment.
        while start > 1 and start not in self._statement_ends:
            above = self.line_start(start - 1)
            line = self.text[above:start].lstrip()
            if not line.startswith("#") or line.startswith("#:"):
                break
            start = above
        return start

    def _with_comments_below(self, start: int) -> int:
        """Comments straight under a table belong to it, unless a header follows them at once."""
        end = start
        while self.text[end : self._next_line(end)].lstrip(" \t").startswith("#"):
            end = self._next_line(end)
        return start if self.text[end : self._next_line(end)].strip() else end

    def _add(self, offset: int, lines: str, order: int) -> None:
        if offset == len(self.text) and self._unended:
            self._unended = False
            self.splice(offset, offset, "\n", _LINE_END)
        self.splice(offset, offset, lines, order)

    def _line(self, key: Key, statement: str, indent: str = "") -> str:
        above, beside = self.remarks.pop(key, ([], ""))
        return "".join(f"{indent}{line}\n" for line in [*above, statement + beside])

    def _pair_line(self, table: Key, key: Key, value: Any, indent: str = "") -> str:
        return self._line(key, f"{spelling.name(key[len(table) :])} = {spelling.inline(value)}", indent)

    def _section_text(self, key: Key, pairs: Table) -> str:
        lines = [self._pair_line(key, (*key, name), value) for name, value in pairs.items()]
        return self._line(key, spelling.header(key)) + "".join(lines)

    def insert_outside(self, steps: list[Step]) -> None:
        headerless: dict[Key, Table] = {}
        for _, key, value in steps:
            parent = key[:-1]
            sections, dotted = self._under[parent]
            if type(key[-1]) is int:
                self._insert_item(key, value)
            elif dotted:
                section, last = dotted[-1]
                indent = self.indent(last.start) or ""
                lines = [self._pair_line(section.key, *leaf, indent) for leaf in keys.leaves(value, key)]
                self._add(self._next_line(last.end), "".join(lines), _PAIRS)
            elif spelling.needs_header(value):
                self._add_sections(key, value, sections[-1] if parent else None)
            elif parent in self.outline.sections:
                self._add_pair(self.outline.sections[parent], key, value)
            else:
                headerless.setdefault(parent, {})[key[-1]] = value
        for parent, pairs in headerless.items():
            first = self._under[parent][0][0]
            self._add(self._with_comments_above(first.start), self._section_text(parent, pairs) + "\n", 0)
        root = self.outline.sections[()]
        if not root.pairs and self._top < len(self.text) and any(self._is_top_pair(step) for step in steps):
            self._add(self._top, "\n", _PAIRS + 1)

    @staticmethod
    def _is_top_pair(step: Step) -> bool:
        return len(step.key) == 1 and not spelling.needs_header(step.value)

    @cached_property
    def _top(self) -> int:
        """Where the first top-level pair belongs: above the first header and its comments."""
        headers = self._under[()][0][1:]
        return self._with_comments_above(headers[0].start) if headers else len(self.text)

    def _add_pair(self, section: Section, key: Key, value: Any) -> None:
        indent = (self.indent(section.pairs[-1].start) or "") if section.pairs else ""
        offset = self._after(section) if section.key or section.pairs else self._top
        self._add(offset, self._pair_line(section.key, key, value, indent), _PAIRS)

    def _add_sections(self, key: Key, value: Any, after: Section | None) -> None:
        offset = self._with_comments_below(self._after(after)) if after else len(self.text)
        text = "".join("\n" + self._section_text(*section) for section in spelling.sections(key, value))
        if self._blank or self.text.endswith(("\n\n", "\n\r\n"), 0, offset):
            text, self._blank = text[1:], False
        self._add(offset, text, _HEADERS - len(key))

    def _insert_item(self, key: Key, value: Any) -> None:
        if not isinstance(value, dict):
            return  # Headers cannot hold it. Once they are removed, the list is written again in brackets.
        if key[-1]:
            self._add_sections(key, value, self._under[(*key[:-1], key[-1] - 1)][0][-1])
        else:
            text = "".join(self._section_text(*section) + "\n" for section in spelling.sections(key, value))
            self._add(self._with_comments_above(self._under[key][0][0].start), text, 1)

    def remove_outside(self, key: Key) -> None:
        # A key that cannot be added or replaced under headers takes its whole list along, to be written anew.
        sections, dotted = self._under.get(key) or self._under[key[:-1]]
        for _, pair in dotted:
            self._remove_lines(self.line_start(pair.start), self._next_line(pair.end))
        for section in sections:
            start = self.line_start(section.start)
            end = self._after(section)
            if not self.comments(self.text[self._with_comments_above(start) : end]):
                start, end = self._with_one_gap(start, end)
            self._remove_lines(start, end)

    def _with_one_gap(self, start: int, end: int) -> tuple[int, int]:
        above = self.line_start(start - 1) if start > 1 else start
        below = self._next_line(end)
        if self.text[end:below].strip():
            return start, end
        if above < start and not self.text[above:start].strip():
            return above, end
        return start, below if above == start else end

    def _remove_lines(self, start: int, end: int) -> None:
        """Comments stay, with a blank line after them so that they do not seem to describe what follows."""
        kept = "".join(f"{comment}\n" for comment in self.comments(self.text[start:end]))
        orphans = kept or self._with_comments_above(start) < start
        self.splice(start, end, kept + "\n" * bool(orphans and self.text[end : self._next_line(end)].strip()))

    def rename(self, was: Key, key: Key) -> None:
        sections, dotted = self._under.get(was, ([], []))
        if not sections and not dotted:
            super().rename(was, key)
        elif dotted and not sections and key[:-1] == was[:-1]:
            for section, pair in dotted:
                self.splice(pair.start, pair.name_end, spelling.name((key + pair.key[len(was) :])[len(section.key) :]))
        elif sections and not dotted and self._headers_can_reach(key):
            for section in sections:
                self.splice(section.name_start, section.name_end, spelling.name(key + section.key[len(was) :]))
        elif was in self.outline.pairs:
            self._lift_comments(self.outline.pairs[was], key)

    def _headers_can_reach(self, key: Key) -> bool:
        return not self.outline.outermost(key) and all(type(part) is str for part in key)

    def _lift_comments(self, pair: Member, to: Key) -> None:
        """Take a pair's comments out of the text, to be written with its successor."""
        value = keys.dig(self.data, pair.key)
        if self.outline.outermost(to) or value is MISSING or isinstance(value, dict) or spelling.needs_header(value):
            return
        start, line = self._with_comments_above(pair.start), self.line_start(pair.start)
        rest = self.rest_of_line(pair.end)
        beside = rest[0].rstrip() if rest and rest[1] else ""
        self.remarks[to] = self.comments(self.text[start:line]), beside
        self.splice(start, line)
        self.splice(pair.end, pair.end + len(beside))

    def extract(self, key: Key) -> tuple[str, str]:
        """Split a table off with its comments: the text without it, and the table as a document of its own."""
        sections, dotted = self._under[key]
        if dotted or not sections:
            return self.text, ""
        own: list[str] = []
        for section in sorted(sections, key=lambda section: section.key != key):
            start, line = self._with_comments_above(section.start), self.line_start(section.start)
            end = self._with_comments_below(self._after(section))
            header = "" if section.key == key else spelling.header(section.key[len(key) :])
            rest = self.text[section.end : end]
            own.append(self.text[start:line] + header + (rest if header else rest.lstrip()))
            self.splice(*self._with_one_gap(start, end))
        return self._result(), self.newline.join(part.rstrip() + self.newline for part in own)


EDITOR = TomlEditor
