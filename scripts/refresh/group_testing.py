"""Find the few items that cause an effect, in far fewer probes than there are items."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def culprits(items: Sequence[T], has_culprit: Callable[[Sequence[T]], bool]) -> list[T]:
    if not items or not has_culprit(items):
        return []
    if len(items) == 1:
        return [items[0]]
    middle = len(items) // 2
    return culprits(items[:middle], has_culprit) + culprits(items[middle:], has_culprit)
