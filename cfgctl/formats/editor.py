"""Changing a text so that it holds new data, and nothing else about it changes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from cfgctl.formats import edits
from cfgctl.formats.dialect import Dialect
from cfgctl.formats.edits import Edit, Remarks, Step
from cfgctl.formats.json.reader import with_whole_numbers
from cfgctl.formats.outline import Brackets, Member, Outline
from cfgctl.model import MISSING, Key, Problem, Refused, Table, keys

Span = tuple[int, int]

_MOST_ROUNDS = 8
_REST_OF_LINE = re.compile(r"[ \t]*(?:,[ \t]*)?(#[^\r\n]*)?(?=\r?\n|\Z)")
_COMMA = re.compile(r"\s*(?:#.*\n\s*)*,")
_ONE_LINE_COMMA = re.compile(r" ?, ?")
_SPACES = re.compile(r"[ \t]*")

# The order of splices at one offset: what ends the lines above, then comments for the line below, then that line.
NEW_LINES, COMMENTS, BEFORE = -3, -2, -1


def edit(
    dialect: Dialect, text: str, data: Table, changes: Sequence[Edit], remarks: Remarks | None = None
) -> tuple[str, Table]:
    """The edited text and its data. Each round is parsed again, so a wrong splice is refused, never returned."""
    from cfgctl.formats.json.editor import JsonEditor  # both build on this module
    from cfgctl.formats.toml.editor import TomlEditor

    editor = TomlEditor if dialect.syntax == "toml" else JsonEditor
    if dialect.forgiving:
        changes = [change._replace(value=with_whole_numbers(change.value)) for change in changes]
    wanted, before = edits.apply(data, changes), text
    waiting = {key: remark for key, remark in (remarks or {}).items() if _has(wanted, key) and not _has(data, key)}
    moves = [(was, key) for key, _, was in changes if was and was != key and _has(data, was) and _has(wanted, key)]
    spellings: dict[Key, str] = {}

    def round_on(text: str, data: Table) -> Editor:
        made = editor(text, data, waiting)
        made.newline = _newline(before)  # an earlier round may have removed every line
        return made

    try:
        if moves:
            mover = round_on(text, data)
            text, spellings = mover.move(moves), mover.spellings
            data = dialect.parse(text)[0]
        for _ in range(_MOST_ROUNDS):
            if steps := list(edits.steps(data, wanted)):
                text = round_on(text, data).take(steps)
            elif waiting or spellings:
                text = round_on(text, data).deliver(spellings)
                waiting, spellings = {}, {}
            elif Counter(editor.comments(before)) - Counter(editor.comments(text)):
                raise Refused("this edit would lose a comment", "Make it by hand.")
            else:
                return text, data
            data = dialect.parse(text)[0]
    except Problem as problem:
        raise Refused(f"this edit would break the file: {problem.message}") from None
    raise Refused("this edit would alter other settings", "Make it by hand.")


def _newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _has(data: Table, key: Key) -> bool:
    return keys.dig(data, key) is not MISSING


class _Claims:
    """Keys of which none lies within another."""

    def __init__(self) -> None:
        self._keys: set[Key] = set()
        self._above: set[Key] = set()

    def claim(self, key: Key) -> bool:
        above = [key[:length] for length in range(len(key) + 1)]
        if key in self._above or not self._keys.isdisjoint(above):
            return False
        self._keys.add(key)
        self._above.update(above)
        return True


class Editor:
    """One round of splices. This class edits between brackets; a format adds its spelling and its own structure."""

    outline: Outline
    closes_up_brackets = True  # whether brackets on several lines come together once they are emptied

    def __init__(self, text: str, data: Table, remarks: Remarks) -> None:
        self.text, self.data, self.remarks = text, data, remarks
        self.spellings: dict[Key, str] = {}  # the text of each value that is on its way to a key
        self.newline = _newline(text)
        self.top = int(text.startswith("\ufeff"))
        self._splices: list[tuple[int, int, int, str]] = []

    @staticmethod
    def comments(text: str) -> list[str]:
        return []

    def with_comments_above(self, line: int) -> int:
        """The start of the comments that stand straight above a line."""
        return line

    def spell(self, value: Any, indent: str | None, like: Member | None = None) -> str:
        """A value as text; `indent` is that of its line, or None where it must stay on one line."""
        raise NotImplementedError

    def spell_name(self, name: Key) -> str:
        raise NotImplementedError

    def separator(self, like: Member | None) -> str:
        """What stands between a name and its value."""
        raise NotImplementedError

    def comma(self) -> str:
        """What stands between members on one line, where no neighbours show it."""
        return ", "

    def fill(self, inside: Brackets, steps: list[Step]) -> None:
        """Put the first members into empty brackets."""
        raise NotImplementedError

    def insert_outside(self, steps: list[Step]) -> None:
        raise NotImplementedError

    def lines_outside(self, gone: list[Key]) -> list[Span]:
        """The lines that go with keys outside all brackets."""
        raise NotImplementedError

    def rename(self, was: Key, key: Key) -> bool:
        """Give a key a vacant name where it stands, if that can be done."""
        raise NotImplementedError

    def lift(self, was: Key, key: Key) -> None:
        """Take a key's comments out of the text and into `remarks`, and note its `spellings`."""

    def deliver(self, spellings: dict[Key, str]) -> str:
        """Write the remarks and spellings at their keys, which exist by now."""
        return self.text

    def move(self, moves: list[tuple[Key, Key]]) -> str:
        """Rename what can stay in place. Later rounds do the rest as an insertion and a removal."""
        sources, targets = _Claims(), _Claims()
        for was, key in moves:
            is_vacant = not _has(self.data, key) and type(was[-1]) is str and type(key[-1]) is str
            if sources.claim(was) and not (is_vacant and targets.claim(key) and self.rename(was, key)):
                self.lift(was, key)
        return self.result()

    def take(self, steps: list[Step]) -> str:
        """Additions go first, so that what will be removed still shows how its neighbours are laid out."""
        for step in steps:
            member = self.outline.member(step.key) if step.action == "replace" else None
            if member:
                self.replace(member, self.spell(step.value, self.indent(member.start), member))
        self._insert([step for step in steps if step.action == "insert"])
        if not self._splices:
            self._remove([step.key for step in steps])
        return self.result()

    def splice(self, start: int, end: int, text: str = "", order: int = 0) -> None:
        self._splices.append((start, order, end, text.replace("\n", self.newline)))

    def result(self) -> str:
        pieces, done = [], 0
        for start, _, end, text in sorted(self._splices, key=lambda splice: splice[:3]):
            pieces += [self.text[done:start], text]
            done = max(done, end)
        return "".join(pieces) + self.text[done:]

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1 or self.top

    def next_line(self, offset: int) -> int:
        return self.text.find("\n", offset) + 1 or len(self.text)

    def line_at(self, line: int) -> str:
        return self.text[line : self.next_line(line)].strip()

    def line_above(self, line: int) -> str:
        return self.text[self.line_start(line - 1) : line].strip() if line > self.top else ""

    def spaces_before(self, offset: int, spaces: str = " \t") -> int:
        while offset and self.text[offset - 1] in spaces:
            offset -= 1
        return offset

    def spaces_after(self, offset: int) -> int:
        spaces = _SPACES.match(self.text, offset)
        return spaces.end() if spaces else offset

    def indent(self, offset: int) -> str | None:
        """The indent of something that starts its line."""
        start = self.spaces_before(offset)
        return self.text[start:offset] if start == self.top or self.text[start - 1] == "\n" else None

    def rest_of_line(self, offset: int) -> re.Match[str] | None:
        """Matches if only a comma and a comment follow."""
        return _REST_OF_LINE.match(self.text, offset)

    def spell_member(self, inside: Brackets, step: Step, indent: str | None, like: Member | None = None) -> str:
        if type(step.key[-1]) is int:
            return self.spell(step.value, indent, like)
        return self.spell_name(step.key[len(inside.key) :]) + self.separator(like) + self.spell(step.value, indent)

    def brackets_around(self, key: Key) -> Brackets | None:
        trail = self.outline.trail(key[:-1])
        return self.outline.brackets(trail[-1]) if trail else None

    def line_owner(self, key: Key) -> Member | None:
        """The innermost member on the way to a key that starts a line."""
        return next((held for held in reversed(self.outline.trail(key)) if self.indent(held.start) is not None), None)

    def write_above(self, offset: int, comments: list[str]) -> None:
        """Put comments above something that starts its line."""
        indent = self.indent(offset) or ""
        line = offset - len(indent)
        self.splice(line, line, "".join(f"{indent}{comment}\n" for comment in comments), COMMENTS)

    def replace(self, member: Member, spelled: str) -> None:
        self._save_comments(member.value, member.end, member.key)
        self.splice(member.value, member.end, spelled)

    def _save_comments(self, start: int, end: int, holder: Key) -> None:
        """Comments in part of a line that is about to go end up above the key that holds them."""
        comments = self.comments(self.text[start:end])
        if comments and (owner := self.line_owner(holder)):
            self.write_above(owner.start, comments)

    def _insert(self, steps: list[Step]) -> None:
        groups: dict[Brackets | None, list[Step]] = {}
        for step in steps:
            groups.setdefault(self.brackets_around(step.key), []).append(step)
        for inside, group in groups.items():
            if inside is None:
                self.insert_outside(group)
            elif not inside.members:
                self.fill(inside, group)
            else:
                after = {member: position for position, member in enumerate(inside.members, 1)}
                places: dict[int, list[Step]] = {}
                for step in group:
                    # A dotted key joins the others of its table.
                    siblings = inside.under.get(step.key[:-1], inside.members)
                    position = step.key[-1] if type(step.key[-1]) is int else after[siblings[-1]]
                    places.setdefault(position, []).append(step)
                for position, new in places.items():
                    self._insert_at(inside, position, new)

    def _insert_at(self, inside: Brackets, position: int, steps: list[Step]) -> None:
        neighbour = inside.members[max(position - 1, 0)]
        rest = self.rest_of_line(neighbour.end)
        indent = self.indent(neighbour.start) if rest or self.spaces_after(neighbour.end) == inside.close else None
        spelled = [self.spell_member(inside, step, indent, neighbour) for step in steps]
        comma = self._one_line_comma(inside) if indent is None else f",\n{indent}"
        body = comma.join(spelled)
        if not position and indent is not None:
            line = self.with_comments_above(neighbour.start - len(indent))
            self.splice(line, line, f"{indent}{body},\n", NEW_LINES)
        elif not position:
            self.splice(neighbour.start, neighbour.start, body + comma, BEFORE)
        elif indent is not None and rest:
            # The neighbour's comment stays on the neighbour's line.
            has_comma = rest[0].lstrip().startswith(",")
            self.splice(neighbour.end, neighbour.end, "" if has_comma else ",")
            self.splice(rest.end(), rest.end(), f"\n{indent}{body}" + "," * has_comma)
        else:
            self.splice(neighbour.end, neighbour.end, comma + body)

    def _one_line_comma(self, inside: Brackets) -> str:
        first, *second = inside.members[:2]
        used = second and _ONE_LINE_COMMA.fullmatch(self.text, first.end, second[0].start)
        return used[0] if used else self.comma()

    def _remove(self, gone: list[Key]) -> None:
        groups: dict[Brackets, set[Member]] = {}
        outside: list[Key] = []
        for key in gone:
            inside = self.brackets_around(key)
            if inside:
                groups.setdefault(inside, set()).update(inside.under[key])
            else:
                outside.append(key)
        lines = self.lines_outside(outside) if outside else []
        for inside, members in groups.items():
            lines += self._remove_from(inside, members)
        self.remove_lines(lines)

    def _remove_from(self, inside: Brackets, gone: set[Member]) -> list[Span]:
        """Cut out the members that share a line with something, and return the lines of the others."""
        if len(gone) == len(inside.members):
            held = self.text[inside.open + 1 : inside.close]
            if self.closes_up_brackets or "\n" not in held:
                self.splice(inside.open + 1, inside.close)
                return []
        lines = []
        for start, end in self._joined(self._members_and_commas(inside, gone), " \t"):
            indent, following = self.indent(start), self.spaces_after(end)
            if indent is not None and self.text[following] in "#\r\n":
                lines.append((start - len(indent), self.next_line(end)))
                continue
            self._save_comments(start, end, inside.key)
            if indent is not None and following == inside.close:
                # The bracket goes back to the end of the line above, unless a comment may end that line.
                joint = self.spaces_before(start, " \t\r\n")
                self.splice(*((start, following) if "#" in self.text[self.line_start(joint) : joint] else (joint, end)))
            elif indent is None and self.text[following] in "#\r\n,]}":
                self.splice(self.spaces_before(start), end)
            else:
                self.splice(start, following)
        return lines

    def _members_and_commas(self, inside: Brackets, gone: set[Member]) -> Iterator[Span]:
        """The members that go, and as many commas."""
        commas = {member: found.end() for member in inside.members if (found := _COMMA.match(self.text, member.end))}
        kept: Member | None = None
        for goes, members in groupby(inside.members, gone.__contains__):
            run = list(members)
            if not goes:
                kept = run[-1]
                continue
            yield from ((member.start, member.end) for member in run)
            owners = [kept, *run] if kept else run
            if kept and run[-1] in commas:
                owners.remove(self._comma_to_keep(kept, run, commas[run[-1]]))
            yield from ((commas[member] - 1, commas[member]) for member in owners if member in commas)

    def _comma_to_keep(self, kept: Member, run: list[Member], last_comma: int) -> Member:
        """Whose comma stays: the last on the line of the member that stays, unless commas start lines here."""
        if "\n" in self.text[run[-1].end : last_comma]:
            return run[-1]
        for member in run:
            if "\n" in self.text[kept.end : member.start]:
                break
            kept = member
        return kept

    def _joined(self, spans: Iterable[Span], spaces: str) -> list[Span]:
        """Spans with only these characters between them become one."""
        joined: list[Span] = []
        for start, end in sorted(spans):
            if joined and not self.text[joined[-1][1] : start].strip(spaces):
                start, earlier_end = joined.pop()
                end = max(end, earlier_end)
            joined.append((start, end))
        return joined

    def remove_lines(self, lines: Iterable[Span], keep_comments: bool = True) -> None:
        """Comments stay, with a blank line after them so that they do not seem to describe what follows."""
        for start, end in self._joined(lines, " \t\r\n"):
            kept = self.comments(self.text[start:end]) if keep_comments else []
            is_followed = self.line_at(end)[:1] not in ("", "]", "}")
            if kept or self.with_comments_above(start) < start:
                indent = self.text[start : self.spaces_after(start)]
                self.splice(start, end, "".join(f"{indent}{comment}\n" for comment in kept) + "\n" * is_followed)
            else:
                self.splice(*((start, end) if is_followed else self._with_one_gap(start, end)))

    def _with_one_gap(self, start: int, end: int) -> Span:
        """Of the blank lines on both sides of what goes, those on one side go with it."""
        if start > self.top:
            while start > self.top and not self.line_above(start):
                start = self.line_start(start - 1)
            return start, end
        while end < len(self.text) and not self.line_at(end):
            end = self.next_line(end)
        return start, end
