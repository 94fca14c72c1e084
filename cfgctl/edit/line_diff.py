"""Hunks of changed lines, in time that grows with the file. difflib alone is quadratic on files of look-alike lines."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

Row = tuple[str, int, int]  # the sign, and the positions reached in the old and the new lines
_LARGEST_CAREFUL_STRETCH = 200


def hunks(old: list[str], new: list[str], context: int) -> Iterator[list[Row]]:
    rows = list(_rows(old, new))
    near = {index + step for index, row in enumerate(rows) if row[0] != " " for step in range(-context, context + 1)}
    hunk: list[Row] = []
    for index, row in enumerate(rows):
        if index in near:
            hunk.append(row)
        elif hunk:
            yield hunk
            hunk = []
    if hunk:
        yield hunk


def _rows(old: list[str], new: list[str]) -> Iterator[Row]:
    """Lines that occur once in each text are anchors; difflib compares the short stretches between them."""
    old_counts, new_counts = Counter(old), Counter(new)
    anchors = {line: there for there, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    here = there = 0
    for position, line in enumerate(old):
        if anchors.get(line, -1) >= there:
            yield from _stretch(old[here:position], new[there : anchors[line]], here, there)
            here, there = position + 1, anchors[line] + 1
            yield " ", position, there - 1
    yield from _stretch(old[here:], new[there:], here, there)


def _stretch(old: list[str], new: list[str], here: int, there: int) -> Iterator[Row]:
    if old == new:
        yield from ((" ", here + step, there + step) for step in range(len(old)))
        return
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _LARGEST_CAREFUL_STRETCH)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for step in range(old_start, old_end):
            is_equal = action == "equal"
            yield " " if is_equal else "-", here + step, there + new_start + (step - old_start) * is_equal
        if action != "equal":
            yield from (("+", here + old_end, there + step) for step in range(new_start, new_end))
