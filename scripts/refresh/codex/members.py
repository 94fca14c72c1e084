"""Which members one table has. A name is a member when Codex treats it differently from a nonsense name."""

from collections.abc import Collection, Sequence
from typing import Any

from scripts.refresh.codex.judge import expected_words, is_vague, is_wrong_shape, missing_field
from scripts.refresh.codex.names import Names
from scripts.refresh.codex.values import POISON, SAMPLES, Try
from scripts.refresh.group_testing import culprits

STRANGER = "zzname"
_COMMON_SAMPLES = [SAMPLES[kind] for kind in ("boolean", "integer", "string", "array", "object")]


class Table:
    def __init__(self, attempt: Try, base: dict[str, Any], entry: Any = POISON) -> None:
        """Every probe includes the members in `base`. For a map, `entry` is a value that its entries may take."""
        self._attempt = attempt
        self._base = base
        self._values = [POISON, *SAMPLES.values(), entry]
        self._usual = self.reactions(STRANGER)
        self._harmless = [v for v, usual in zip(self._values, self._usual, strict=True) if not is_wrong_shape(usual)]
        self.is_closed = not self._harmless and not any("unknown variant" in usual for usual in self._usual)
        self.types_any_name = not self.is_closed and len(self._harmless) < len(self._values)

    def at(self, name: str) -> Try:
        return lambda value: self._attempt({**self._base, name: value})

    def reactions(self, name: str) -> list[str]:
        return [self.at(name)(value) for value in self._values]

    def has(self, name: str, likely_values: Sequence[Any] = ()) -> bool:
        return any(
            self.at(name)(value) != self.at(STRANGER)(value).replace(STRANGER, name)
            for value in (*self._values, *likely_values)
        )

    def further_members(self, known: Collection[str], names: Names) -> set[str]:
        if self.is_closed and not is_vague(self._usual[0]):
            return set(expected_words(self._usual[0])) - set(known)
        members, tried = set(known), {*known, *self._base}
        while guesses := sorted(self._guesses(members, names) - tried):
            tried.update(guesses)
            members.update(self._members_among(guesses))
        return members - set(known)

    def required(self, examples: dict[str, Any]) -> list[str]:
        """Add the fields that Codex misses, then see which members of that table cannot be left out."""
        given = dict(self._base)
        while (name := missing_field(self._attempt(given))) and name in examples and name not in given:
            given[name] = examples[name]
        usual = self._attempt(given)
        return [name for name in given if self._attempt(without(given, name)) not in ("", usual)]

    def _guesses(self, members: set[str], names: Names) -> set[str]:
        if self.is_closed:
            # Each guess needs probes of its own here. The options of a feature nearly always include `enabled`.
            return names.listed_with(members or {"enabled"})
        return names.for_open_table(members)

    def _members_among(self, guesses: list[str]) -> list[str]:
        if self.is_closed:
            return [name for name in guesses if any(not is_wrong_shape(self.at(name)(v)) for v in _COMMON_SAMPLES)]

        def upsets(group: Sequence[str]) -> bool:
            return is_wrong_shape(self._attempt({**self._base, **dict.fromkeys(group, self._harmless[0])}))

        return [name for name in culprits(guesses, upsets) if self.has(name)] if self._harmless else []


def without(table: dict[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in table.items() if other != name}
