"""Guess key names from the string constants of an executable, which are stored end to end with no separator."""

import re
from collections.abc import Iterable

_LONGEST_NAME = 64
_MOST_OCCURRENCES = 12  # a name that is more common than this says nothing about its neighbours


class PackedStrings:
    def __init__(self, data: bytes) -> None:
        self._text = b" ".join(re.findall(rb"[A-Za-z0-9_]{12,}", data)).decode()

    def next_to(self, names: Iterable[str]) -> set[str]:
        """Every string that starts where one of the names ends, or ends where one starts."""
        guesses: set[str] = set()
        for name in names:
            found = list(re.finditer(re.escape(name), self._text))
            for match in found if len(found) <= _MOST_OCCURRENCES else ():
                before = self._text[max(match.start() - _LONGEST_NAME, 0) : match.start()].rpartition(" ")[2]
                after = self._text[match.end() : match.end() + _LONGEST_NAME].partition(" ")[0]
                guesses.update(before[start:] for start in range(len(before)))
                guesses.update(after[: end + 1] for end in range(len(after)))
        return guesses
