"""Styled lines: in colour on a terminal, plain in a pipe. Text from a file never reaches either unescaped."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

from cfgctl.results.request import Options, Request
from cfgctl.secrets import mask

Span = tuple[str, str]  # text, and a style in rich's words
Line = Sequence[Span]

CLOSED_PIPE = 141


class Row(NamedTuple):
    """The last cell goes on a line of its own if it does not fit. The note always does, under the second cell."""

    cells: Sequence[Span]
    note: Span = ("", "")
    heading: str = ""


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else "    " if char == "\t" else ascii(char)[1:-1] for char in text)


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would try again as it exits
        raise


def complain(*lines: str) -> None:
    """A standard error that cannot be written changes no exit status."""
    with suppress(OSError):
        _write(sys.stderr, "".join(f"{printable(mask.last_resort(line))}\n" for line in lines))


def emit(text: str, is_receipt: bool = False) -> None:
    """A receipt is for files that are written already, so a failure to print it must not look like a failed write."""
    try:
        _write(sys.stdout, text)
    except OSError as error:
        if not is_receipt:
            raise SystemExit(CLOSED_PIPE) if isinstance(error, BrokenPipeError) else error from None
        complain(f"cfgctl: done, but the report of it could not be printed: {error.strerror}")


class Page:
    def __init__(self, options: Options) -> None:
        request = Request(options)
        self.path, self.where, self.command, self.env = request.short, request.where, request.command, request.env
        self.is_terminal = sys.stdout.isatty()
        wanted = (self.is_terminal and os.environ.get("TERM") != "dumb") or os.environ.get("FORCE_COLOR")
        self._in_colour = bool(wanted) and not os.environ.get("NO_COLOR")
        self.has_symbols = (self.is_terminal or self._in_colour) and "utf" in (sys.stdout.encoding or "").lower()
        self.width = (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if self.is_terminal else sys.maxsize
        self.lines: list[Line] = []

    def line(self, *spans: Span) -> None:
        self.lines.append(spans)

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.line()

    def say(self, text: str | None, style: str = "", indent: int = 0) -> None:
        """A paragraph, if there is one."""
        self.lines += [[(" " * indent + row, style)] for row in self.wrapped(text, indent)] if text else []

    def commands(self, lead: str, commands: Iterable[str]) -> None:
        """Never wrapped, so that they can be pasted."""
        for number, command in enumerate(commands):
            self.say(None if number else lead, "dim")
            self.line((f"  {command}", "bold"))

    def wrapped(self, text: str, indent: int = 0) -> list[str]:
        """Only on a terminal, and only at spaces."""
        if not self.is_terminal:
            return [text]
        from cfgctl.render import layout

        return layout.wrapped(printable(text), self.width - indent)

    def table(self, rows: Sequence[Row], indent: int = 2) -> None:
        from cfgctl.render import layout

        layout.table(self, rows, indent)

    def tree(self, title: Line, branches: Sequence[Sequence[Line]]) -> None:
        from cfgctl.render import layout

        layout.tree(self, title, branches)

    def symbol(self, fancy: str, plain: str = "") -> str:
        return fancy if self.has_symbols else plain

    def fit(self, text: str, used: int) -> str:
        room = max(self.width - used, 20)
        return text if len(text) <= room else text[: room - 3] + "..."

    def finish(self, is_receipt: bool = False) -> None:
        lines, self.lines = self.lines, []
        if self._in_colour:
            from rich.style import Style

            rows = ("".join(Style.parse(style).render(printable(text)) for text, style in line) for line in lines)
        else:
            rows = ("".join(printable(text) for text, _ in line) for line in lines)
        emit("".join(row.rstrip() + "\n" for row in rows), is_receipt)
