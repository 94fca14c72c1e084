"""Columns, trees and paragraphs, laid out by rich, which knows how wide each character is."""

import io
import re
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from cfgctl.render.page import Line, Page, Row, printable

# Wider than any path, so that rich never breaks or crops one. What is too wide for the terminal is moved here instead.
_CONSOLE = Console(file=io.StringIO(), width=100_000, force_terminal=False, legacy_windows=False)
_WIDEST_COLUMNS = 110
_GAP = 2


def wrapped(text: str, width: int) -> list[str]:
    """While the text is wrapped, a private character stands for each space in the name of a folder."""
    text = re.sub(r"/[^/,;:]{1,80}(?<![ ~.])(?=/)", lambda folder: folder[0].replace(" ", "\ue000"), text)
    width = max(width, max(map(cell_len, text.split(" "))) + 1)
    return [line.plain.rstrip().replace("\ue000", " ") for line in Text(text).wrap(_CONSOLE, width)]


def table(page: Page, rows: Sequence[Row], indent: int) -> None:
    """The columns take the width that keeps the most rows on one line. Wider rows are left out of them."""
    leads = [[_text([cell]) for cell in row.cells[:-1]] for row in rows]
    widths = [sum(cell.cell_len + _GAP for cell in lead) for lead in leads]
    rooms = [page.width - indent - cell_len(row.cells[-1][0]) for row in rows]

    def merit(width: int) -> tuple[int, int]:
        return sum(max(width, own) <= room for own, room in zip(widths, rooms, strict=True)), width

    widest = max({0, *(own for own in widths if own <= min(page.width - indent, _WIDEST_COLUMNS))}, key=merit)
    fits = [own <= widest for own in widths]
    grid = Table.grid(padding=(0, _GAP, 0, 0), pad_edge=True, collapse_padding=False)
    for lead in (lead for lead, is_narrow in zip(leads, fits, strict=True) if is_narrow):
        grid.add_row(*lead)
    below = indent + min(max((lead[0].cell_len for lead in leads), default=0) + _GAP, 13)
    aligned = iter(_lines(page, grid))
    for row, is_narrow in zip(rows, fits, strict=True):
        start = next(aligned) if is_narrow else [(text + " " * _GAP, style) for text, style in row.cells[:-1]]
        used = indent + sum(cell_len(text) for text, _ in start)
        page.say(row.heading, "bold", indent - _GAP)
        if used + cell_len(row.cells[-1][0]) <= page.width:
            page.line((" " * indent, ""), *start, row.cells[-1])
        else:
            page.line((" " * indent, ""), *start)
            page.say(*row.cells[-1], below)
        page.say(*row.note, below)


def tree(page: Page, title: Line, branches: Sequence[Sequence[Line]]) -> None:
    """Each branch is some lines."""
    root = Tree(_text(title), guide_style="dim")
    for lines in branches:
        root.add(Group(*map(_text, lines)))
    page.lines += _lines(page, root)


def _text(line: Line) -> Text:
    return Text.assemble(*((printable(text), style) for text, style in line), no_wrap=True)


def _lines(page: Page, renderable: RenderableType) -> list[Line]:
    options = _CONSOLE.options.copy()
    options.encoding = "utf-8" if page.has_symbols else "ascii"
    lines = _CONSOLE.render_lines(renderable, options, pad=False)
    return [[(segment.text, str(segment.style or "")) for segment in line] for line in lines]
