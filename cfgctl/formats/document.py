"""One file as read. A failure to read or parse it is a value, so one bad file never hides another."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from cfgctl.formats.dialect import Dialect
from cfgctl.formats.outline import Outline
from cfgctl.model import Code, Key, Problem, Table


class Document:
    def __init__(
        self, path: str, dialect: Dialect, raw: bytes | None, problem: Problem | None = None, data: Table | None = None
    ) -> None:
        """`data` spares the parse where the bytes have just been parsed."""
        self.path, self.dialect, self.raw, self.problem = path, dialect, raw, problem
        self.exists = raw is not None or problem is not None
        self.text = ""
        self.data: Table = {}
        self.repeats_names = False
        if raw is None:
            return
        try:
            self.text = dialect.decode(raw)
            self.data, self.repeats_names = dialect.parse(self.text) if data is None else (data, False)
        except UnicodeDecodeError as error:
            # The text stops at the first bad byte: nothing after it can be masked reliably.
            self.text = raw[: error.start].decode()
            self.problem = Problem(Code.SYNTAX, "the file is not UTF-8", len(self.text), "Save it as UTF-8.")
        except Problem as found:
            self.problem = found

    @cached_property
    def outline(self) -> Outline:
        return self.dialect.reader.outline(self.text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.text.split("\n")))

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        index = min(bisect_left(self._line_ends, offset + 1), len(self._line_ends) - 1)
        start = self._line_ends[index - 1] if index else int(self.text.startswith("\ufeff"))
        return index + 1, max(offset - start, 0) + 1

    @property
    def problem_position(self) -> tuple[int, int]:
        return self.position(self.problem.offset if self.problem else 0)

    def locate(self, key: Key) -> tuple[int, int]:
        return self.position(self.outline.offset(key) if key and not self.problem else 0)
