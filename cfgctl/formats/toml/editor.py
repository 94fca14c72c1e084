"""Editing TOML outside brackets: pairs, headers, and the comments that belong to them."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from cfgctl.formats.editor import NEW_LINES, Editor, Span
from cfgctl.formats.edits import Remarks, Step
from cfgctl.formats.outline import Brackets, Member
from cfgctl.formats.toml import outline as toml_outline
from cfgctl.formats.toml import reader as toml
from cfgctl.formats.toml import spelling
from cfgctl.formats.toml.outline import Section, TomlOutline
from cfgctl.model import Key, Table, keys


class _Written(NamedTuple):
    """How a key is written: the headers at or below it, and the pairs that reach it from a table above."""

    sections: list[Section]
    pairs: list[tuple[Key, Member]]


class _Addition:
    """What goes in between two lines, in this order."""

    def __init__(self) -> None:
        self.pairs: list[str] = []
        self.closing: list[tuple[Key, str]] = []  # sections that belong to the table above
        self.opening: list[tuple[Key, str]] = []  # sections that lead up to the header below

    def sections(self) -> list[str]:
        # A header belongs to the latest item of its list, so one item is finished before the next begins.
        closing = sorted(self.closing, key=lambda section: -len(section[0]))
        return [text for _, text in closing + sorted(self.opening, key=lambda section: len(section[0]))]


class TomlEditor(Editor):
    outline: TomlOutline
    closes_up_brackets = False
    comments = staticmethod(toml_outline.comments)

    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        super().__init__(text, data, remarks)
        self.outline = TomlOutline(text)
        self._additions: defaultdict[int, _Addition] = defaultdict(_Addition)
        # A batch asks for the same places again and again, and a block of comments may be long.
        self._comment_tops: dict[Section | Member, int] = {}
        self._section_ends: dict[Section, tuple[int, int]] = {}

    def spell(self, value: Any, indent: str | None, like: Member | None = None) -> str:
        if like and isinstance(value, str):
            # Readers disagree on whether CRLF inside a string is one character or two.
            return spelling.quoted_like(value, self.text[like.value : like.value + 3], self.newline == "\n")
        return spelling.inline(value)

    def spell_name(self, name: Key) -> str:
        return spelling.name(name)

    def separator(self, like: Member | None) -> str:
        return "=" if like and like.value == like.name_end + 1 else " = "

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        members = [self.spell_member(inside, step, None) for step in steps]
        indent = self.indent(inside.close)
        if indent is None:
            padding = " " * (self.text[inside.open] == "{")
            self.splice(inside.open + 1, inside.close, padding + ", ".join(members) + padding)
            return
        line = inside.close - len(indent)
        comment = self.with_comments_above(line)
        deeper = self.text[comment : self.spaces_after(comment)]
        if len(deeper) <= len(indent):
            deeper = indent + ("\t" if "\t" in indent else "  ")
        self.splice(line, line, "".join(f"{deeper}{member},\n" for member in members))

    @cached_property
    def _under(self) -> dict[Key, _Written]:
        under: defaultdict[Key, _Written] = defaultdict(lambda: _Written([], []))
        for section in self.outline.finish().sections.values():
            for length in range(len(section.key) + 1):
                under[section.key[:length]].sections.append(section)
            for pair in section.pairs:
                for length in range(len(section.key) + 1, len(pair.key) + 1):
                    under[pair.key[:length]].pairs.append((section.key, pair))
        return under

    def _written(self, key: Key) -> _Written:
        inside = self.brackets_around(key)
        return _Written([], [(inside.key, member) for member in inside.under[key]]) if inside else self._under[key]

    @cached_property
    def _comment_starts(self) -> set[int]:
        return toml_outline.comment_starts(self.text)

    def with_comments_above(self, line: int) -> int:
        while (above := self.line_above(line)).startswith("#") and not above.startswith("#:"):
            start = self.line_start(line - 1)
            # The last line of a multi-line string can look like a comment.
            if ('"""' in above or "'''" in above) and self.spaces_after(start) not in self._comment_starts:
                break
            line = start
        return line

    def _above(self, statement: Section | Member) -> int:
        if statement not in self._comment_tops:
            self._comment_tops[statement] = self.with_comments_above(self.line_start(statement.start))
        return self._comment_tops[statement]

    def _ends(self, section: Section) -> tuple[int, int]:
        """After its last pair, and after the comments straight under that, unless a header follows them at once."""
        if section not in self._section_ends:
            start = end = self.next_line(section.pairs[-1].end if section.pairs else section.end)
            while self.line_at(end).startswith("#"):
                end = self.next_line(end)
            self._section_ends[section] = start, start if self.line_at(end) else end
        return self._section_ends[section]

    @cached_property
    def _bottom(self) -> int:
        """The end of the text, or the start of a last line that holds only spaces."""
        line = self.line_start(len(self.text))
        return len(self.text) if self.line_at(line) else line

    @cached_property
    def _headers(self) -> list[Section]:
        return self._under[()].sections[1:]

    @cached_property
    def _first_pair_line(self) -> int:
        """Where the first top-level pair belongs: above the first header and its comments."""
        return self._above(self._headers[0]) if self._headers else self._bottom

    def take(self, steps: list[Step]) -> str:
        # Headers can hold only tables. A list that gets another kind of item is removed, then written in brackets.
        mixed = {
            key[:-1]: None
            for action, key, value in steps
            if action != "remove" and type(key[-1]) is int and not isinstance(value, dict)
            if not self.outline.outermost(key)
        }
        if mixed:
            steps = [*steps, *(Step("remove", key) for key in mixed)]
            steps = [step for step in steps if not any(step.key[:cut] in mixed for cut in range(len(step.key)))]
        return super().take(steps)

    def insert_outside(self, steps: list[Step]) -> None:
        headerless: dict[Key, Table] = {}
        for _, key, value in steps:
            parent = key[:-1]
            sections, dotted = self._under[parent]
            if key[-1] == 0:
                self._add_sections_before(sections[0], key, value)
            elif type(key[-1]) is int:
                self._add_sections_after(self._under[(*parent, key[-1] - 1)].sections, key, value)
            elif dotted:
                self._add_pairs_after(*dotted[-1], list(keys.leaves(value, key)))
            elif spelling.needs_header(value):
                self._add_sections_after(sections, key, value)
            elif parent in self.outline.sections:
                self._add_pair(self.outline.sections[parent], key, value)
            else:
                headerless.setdefault(parent, {})[str(key[-1])] = value
        for parent, pairs in headerless.items():
            self._add_sections_before(self._under[parent].sections[0], parent, pairs)
        for offset, addition in self._additions.items():
            self.splice(offset, offset, self._spaced(offset, addition), NEW_LINES)

    def _add_pairs_after(self, table: Key, last: Member, pairs: list[tuple[Key, Any]]) -> None:
        self._additions[self.next_line(last.end)].pairs += [
            self._pair_line(key[len(table) :], value, last, self.indent(last.start) or "") for key, value in pairs
        ]

    def _add_pair(self, section: Section, key: Key, value: Any) -> None:
        if section.pairs:
            self._add_pairs_after(section.key, section.pairs[-1], [(key, value)])
        elif section.key:
            line = self._pair_line(key[-1:], value, None, self.indent(section.start) or "")
            self._additions[self._ends(section)[0]].pairs.append(line)
        else:
            self._additions[self._first_pair_line].pairs.append(self._pair_line(key, value, None, ""))

    def _add_sections_after(self, family: list[Section], key: Key, value: Any) -> None:
        offset = self._ends(family[-1])[1] if len(key) > 1 else self._bottom
        like = family[-1] if len(key) > 1 else next(iter(self._headers), None)
        self._additions[offset].closing.append((key, self._sections_text(key, value, like)))

    def _add_sections_before(self, first: Section, key: Key, value: Any) -> None:
        self._additions[self._above(first)].opening.append((key, self._sections_text(key, value, first)))

    def _pair_line(self, name: Key, value: Any, like: Member | None, indent: str) -> str:
        return f"{indent}{spelling.name(name)}{self.separator(like)}{spelling.inline(value)}\n"

    def _sections_text(self, key: Key, value: Any, like: Section | None) -> str:
        pair = like.pairs[0] if like and like.pairs else None
        indent = (like and self.indent(like.start)) or ""
        pair_indent = (self.indent(pair.start) or "") if pair else indent
        return "\n".join(
            f"{indent}{spelling.header(table)}\n"
            + "".join(self._pair_line((name,), held, pair, pair_indent) for name, held in pairs.items())
            for table, pairs in spelling.sections(key, value)
        )

    def _spaced(self, offset: int, addition: _Addition) -> str:
        """New lines with the blank lines that set them off from their neighbours."""
        sections = addition.sections()
        text = "\n".join(["".join(addition.pairs), *sections] if addition.pairs else sections)
        is_first_pair = not self.outline.sections[()].pairs and offset == self._first_pair_line
        above = self.line_above(offset)
        if above and (not addition.pairs or (is_first_pair and not above.startswith("#:"))):
            text = "\n" + text
        if offset > self.top and self.text[offset - 1] != "\n":
            text = "\n" + text
        return text + "\n" * bool((sections or is_first_pair) and self.line_at(offset))

    def lines_outside(self, gone: list[Key]) -> list[Span]:
        pairs = [reaching for key in gone for reaching in self._under[key].pairs]
        sections = [section for key in gone for section in self._under[key].sections]
        for table, count in Counter(table for table, _ in pairs).items():
            section = self.outline.sections[table]
            if count == len(section.pairs) and self._is_implied(section):
                sections.append(section)
        lines = [(self.line_start(pair.start), self.next_line(pair.end)) for _, pair in pairs]
        return lines + [(self.line_start(section.start), self._ends(section)[0]) for section in sections]

    def _is_implied(self, section: Section) -> bool:
        """Whether a header says nothing once its pairs are gone: those of its subtables make the table."""
        if not section.key or type(section.key[-1]) is int or len(self._under[section.key].sections) == 1:
            return False
        return not self.comments(self.text[self._above(section) : self._ends(section)[1]])

    def rename(self, was: Key, key: Key) -> bool:
        sections, pairs = self._written(was)
        if key[:-1] != was[:-1] and (pairs or not self._headers_can_reach(key)):
            return False
        for table, pair in pairs:
            self.splice(pair.start, pair.name_end, spelling.name((key + pair.key[len(was) :])[len(table) :]))
        for section in sections:
            self.splice(section.name_start, section.name_end, spelling.name(key + section.key[len(was) :]))
        return True

    def _headers_can_reach(self, key: Key) -> bool:
        parents = [key[:length] for length in range(1, len(key))]
        return not any(self._under[held].pairs or isinstance(keys.dig(self.data, held), list) for held in parents)

    def lift(self, was: Key, key: Key) -> None:
        sections, reaching = self._written(was)
        pairs = [pair for _, pair in reaching] + [pair for section in sections for pair in section.pairs]
        statements: list[Section | Member] = [*sections, *pairs]
        for statement in statements:
            self._lift_comments(statement, key + statement.key[len(was) :])
        for pair in pairs:
            to, spelled = key + pair.key[len(was) :], self.text[pair.value : pair.end]
            if to not in self.spellings:
                self.spellings[to] = spelled.replace("\r\n", "\n")
                if self.comments(spelled):
                    self.splice(pair.value, pair.end, spelling.inline(keys.dig(self.data, pair.key)))

    def _lift_comments(self, statement: Section | Member, to: Key) -> None:
        indent, rest = self.indent(statement.start), self.rest_of_line(statement.end)
        if indent is None:
            return
        start, line = self._above(statement), statement.start - len(indent)
        above, beside = self.comments(self.text[start:line]), ""
        self.splice(start, line)
        if rest and rest[1]:
            comment = self.spaces_before(rest.start(1))
            beside = self.text[comment : rest.end()]
            self.splice(comment, rest.end())
        if above or beside:
            earlier, earlier_beside = self.remarks.get(to, ([], ""))
            self.remarks[to] = earlier + self.comments(earlier_beside) + above, beside

    def deliver(self, spellings: dict[Key, str]) -> str:
        self.outline.finish()
        for key, (above, beside) in self.remarks.items():
            statement = self.outline.sections.get(key) or self.outline.member(key)
            owns_line = statement and self.indent(statement.start) is not None
            rest = self.rest_of_line(statement.end) if statement and owns_line else None
            if rest and beside and not rest[1]:
                self.splice(self.spaces_before(rest.end()), rest.end(), beside)
                beside = ""
            self._write_at(key, above + self.comments(beside))
        for key, spelled in spellings.items():
            member = self.outline.member(key)
            if member and self._can_respell(member, spelled, spellings):
                self.replace(member, spelled)
            else:
                self._write_at(key, self.comments(spelled))
        return self.result()

    def _can_respell(self, member: Member, spelled: str, spellings: dict[Key, str]) -> bool:
        key = member.key
        if any(key[:length] in spellings for length in range(len(key))):
            return False
        return keys.same(toml.parse(f"v = {spelled}")[0]["v"], keys.dig(self.data, key))

    def _write_at(self, key: Key, comments: list[str]) -> None:
        """Put comments above the line on which a key, or else the nearest table above it, is first written."""
        if comments:
            start = self.outline.offset(key)
            owner = self.line_owner(key) if self.indent(start) is None else None
            self.write_above(owner.start if owner else start, comments)

    def lift_comments(self, key: Key) -> Remarks:
        """Splice out the comments of the pairs that make a table, and return them by member."""
        lifted: Remarks = {}
        for _, pair in self._under.get(key, ([], []))[1]:
            start, line, rest = self._above(pair), self.line_start(pair.start), self.rest_of_line(pair.end)
            beside = rest[0].rstrip() if rest and rest[1] else ""
            lifted[pair.key[len(key) :]] = self.comments(self.text[start:line]), beside
            self.splice(start, line)
            self.splice(pair.end, pair.end + len(beside))
        return lifted

    def extract(self, tables: list[Key]) -> tuple[str, dict[Key, str]]:
        """Split off the tables that have headers, with their comments: the rest, and each as a document."""
        lines: list[Span] = []
        following = dict(pairwise(self._headers))
        texts = {
            key: self._as_document(key, following, lines)
            for key in tables
            if self._under[key].sections and not self._under[key].pairs and isinstance(keys.dig(self.data, key), dict)
        }
        self.remove_lines(lines, keep_comments=False)
        return self.result(), texts

    def _as_document(self, key: Key, following: dict[Section, Section], lines: list[Span]) -> str:
        """Adds the lines that it takes to `lines`."""
        sections = self._under[key].sections
        parts: list[str] = []
        for section in sorted(sections, key=lambda section: section.key != key):
            start, end = self._above(section), self._ends(section)[1]
            if section in following and keys.within(following[section].key, key):
                end = self._above(following[section])
            lines.append((start, end))
            body = self.text[section.end : end]
            if section.key == key:
                part = self.text[start : self.line_start(section.start)] + body.lstrip(" \t").lstrip("\r\n")
            else:
                part = self.text[start : section.start] + spelling.header(section.key[len(key) :]) + body
            parts += [part.rstrip()] if part.strip() else []
        return (self.newline * 2).join(parts) + self.newline
