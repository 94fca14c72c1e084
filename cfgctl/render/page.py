"""Styled lines: in colour on a terminal, plain in a pipe. Text from a file never reaches either unescaped."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TextIO

from cfgctl import keys
from cfgctl.core import git
from cfgctl.core.env import Env, inside
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.stack import Stack
from cfgctl.model import Key, Refused, Table
from cfgctl.secrets import mask

Span = tuple[str, str]  # text, and a style in rich's words


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else "    " if char == "\t" else ascii(char)[1:-1] for char in text)


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))


def complain(*lines: str) -> None:
    """A standard error that cannot be written changes no exit status."""
    with suppress(OSError):
        _write(sys.stderr, "".join(f"{printable(mask.last_resort(line))}\n" for line in lines))
        sys.stderr.flush()


def refusal(refused: Refused, as_json: bool) -> None:
    message, hint = mask.text(refused.message), refused.hint and mask.text(refused.hint)
    complain(f"cfgctl: {message}", *([f"  {hint}"] if hint else []))
    if as_json:
        print(json.dumps({"error": message, "hint": hint}))


def _each_string(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {change(name): _each_string(held, change) for name, held in data.items()}
    if isinstance(data, list):
        return [_each_string(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


class Page:
    def __init__(self, env: Env, show_secrets: bool, launch: Sequence[str] = ()) -> None:
        """`launch` are the options that say where and how the program starts, for suggested commands."""
        self._launch = launch
        self.is_receipt = False  # files are written already, so a failure to say so must not look like a failed write
        self.checks_paths = False
        self.placing: list[str] = []  # the options that say whose the given files are
        self.env = env
        self.show_secrets = show_secrets
        self.is_terminal = sys.stdout.isatty()
        wanted = self.is_terminal and env.variables.get("TERM") != "dumb"
        self._in_colour = (wanted or bool(env.variables.get("FORCE_COLOR"))) and not env.variables.get("NO_COLOR")
        self.has_symbols = (self.is_terminal or self._in_colour) and "utf" in (sys.stdout.encoding or "").lower()
        self.width = (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if self.is_terminal else sys.maxsize
        self._lines: list[tuple[Span, ...]] = []

    def line(self, *spans: Span) -> None:
        self._lines.append(spans)

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self.line()

    def say(self, text: str, style: str = "", indent: int = 0) -> None:
        """A paragraph, wrapped on a terminal."""
        self.hang((" " * indent, ""), text=text, style=style)

    def hang(self, *lead: Span, text: str, style: str = "") -> None:
        """A paragraph whose first line has a lead, and whose other lines are indented to clear it."""
        indent = sum(len(span[0]) for span in lead)
        if indent > self.width // 2:
            self.line(*lead)
            lead, indent = (("    ", ""),), 4
        row = ""
        for word in printable(text).split(" "):
            if row and indent + len(row) + 1 + len(word) > self.width:
                self.line(*lead, (row, style))
                lead, row = ((" " * indent, ""),), word
            else:
                row = f"{row} {word}" if row else word
        self.line(*lead, (row, style))

    def symbol(self, fancy: str, plain: str = "") -> str:
        return fancy if self.has_symbols else plain

    @cached_property
    def root(self) -> str:
        """The repository that the user is in, or else the folder."""
        return git.root(self.env, self.env.cwd) or self.env.cwd

    def path(self, path: str) -> str:
        """As short as it can be and still be typed."""
        env = self.env
        if path != env.cwd and inside(path, self.root) and not inside(env.home, self.root):
            return path[len(env.cwd) + 1 :] if inside(path, env.cwd) else os.path.relpath(path, env.cwd)
        return "~" + path[len(env.home) :] if inside(path, env.home) and env.home != os.sep else path

    def place(self, origin: Origin) -> str:
        if not origin.file:
            return origin.source or "built in"
        return self.path(origin.file) + (f":{origin.line}" if origin.line else "")

    def masked(self, stack: Stack, key: Key, value: Any) -> Any:
        return mask.value(key, stack.spec.find(key), value, self.show_secrets)

    def text(self, text: str) -> str:
        return text if self.show_secrets else mask.text(text)

    def value(self, stack: Stack, key: Key, value: Any) -> str:
        return json.dumps(self.masked(stack, key, value), ensure_ascii=False)

    def fit(self, text: str, used: int) -> str:
        room = max(self.width - used, 20)
        return text if len(text) <= room else text[: room - 3] + "..."

    def warn(self, message: str) -> None:
        complain(f"cfgctl: {message}")

    def command(self, *words: str) -> str:
        """A cfgctl command to suggest, for the same folder and launch as this one."""
        return shlex.join(["cfgctl", *words, *self._launch])

    def hint(self, finding: Finding) -> str | None:
        hint = mask.text(finding.hint or "")
        if finding.fix:
            path = [self.path(finding.origin.file or "")] * self.checks_paths
            command = self.command("migrate", *path, *self.placing, *["--unsafe"] * (finding.fix == "unsafe"))
            hint += " To see a fix: " + command.replace(" '~/", " ~/'")
        return hint.strip() or None

    def _screen(self, text: str) -> str:
        return text if self.show_secrets else mask.last_resort(text)

    def _print(self, text: str) -> None:
        try:
            _write(sys.stdout, text)
            sys.stdout.flush()
        except OSError as error:
            if not self.is_receipt:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.warn(f"done, but the report of it could not be printed: {error.strerror}")

    def json(self, document: Table) -> None:
        self._print(json.dumps(_each_string(document, self._screen), indent=2 if self.is_terminal else None) + "\n")

    def bare(self, value: Any, syntax: str) -> None:
        """A string as it is, a table in the program's own syntax, anything else as JSON."""
        if isinstance(value, dict) and syntax == "toml":
            from cfgctl.formats.toml_spelling import inline

            text = "\n".join(f"{keys.dotted(key)} = {inline(held)}" for key, held in keys.leaves(value))
        else:
            indent = 2 if isinstance(value, dict) else None
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
        text = self._screen(text)
        self._print(("\n".join(map(printable, text.split("\n"))) if self.is_terminal else text) + "\n")

    def finish(self, documents: list[Table] | None) -> None:
        """Print the lines, or with --json the documents instead."""
        lines, self._lines = self._lines, []
        if documents is not None:
            self.json(documents[0] if len(documents) == 1 else _several(documents))
            return
        paint = _painter() if self._in_colour else lambda text, style: text
        rows = (
            "".join(paint(printable(self._screen(text)), style) for text, style in spans).rstrip() for spans in lines
        )
        self._print("".join(row + "\n" for row in rows))


def _several(documents: list[Table]) -> Table:
    together: Table = {"program": None, "programs": documents}
    if all("loads" in document for document in documents):
        together["loads"] = all(document["loads"] for document in documents)
    if all("files" in document for document in documents):
        together["files"] = [row for document in documents for row in document["files"]]
    return together


def _painter() -> Any:
    # rich's styles alone: its console takes as long to import as a whole answer does to work out.
    from rich.style import Style

    return lambda text, style: Style.parse(style).render(text) if style else text
