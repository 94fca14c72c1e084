"""Names that might be keys, read from the Codex executable."""

import array
import itertools
import re
import struct
from collections.abc import Collection
from pathlib import Path

from scripts.refresh.packed_strings import PackedStrings

_NAME = re.compile(rb"[A-Za-z_][\w.-]{0,63}")
_NARROW_REACH = 4
_WIDE_REACH = 20


class Names:
    """serde lists the fields of a struct as (address, length) pairs, except when the struct has a flattened field."""

    def __init__(self, executable: Path) -> None:
        data = executable.read_bytes()
        sections = _sections(data)
        address, constants = sections[".rodata"]
        words = array.array("Q", sections[".data.rel.ro"][1])
        for target, _, addend in struct.iter_unpack("<QQQ", sections.get(".rela.dyn", (0, b""))[1]):
            if 0 <= (index := (target - sections[".data.rel.ro"][0]) // 8) < len(words):
                words[index] = addend
        self._listed = [
            name.decode()
            for start, length in itertools.pairwise(words)
            if start >= address
            and length <= 64
            and _NAME.fullmatch(name := constants[start - address : start - address + length])
        ]
        self._packed = PackedStrings(constants)
        # The keys that -c takes are in a text, with spaces between them.
        self._spaced = {word.decode() for word in re.findall(rb"(?<=\s)[a-z][a-z0-9]*(?:_[a-z0-9]+)+(?=\s)", constants)}
        self._places: dict[str, list[int]] = {}
        for index, listed in enumerate(self._listed):
            self._places.setdefault(listed, []).append(index)

    def for_open_table(self, members: Collection[str]) -> set[str]:
        """Many guesses, for a table that ignores unknown names and so can be shown thousands at once."""
        if not members or not self._places.keys() >= set(members):
            return {*self._places, *self._spaced, *self._packed.next_to(members)}
        return self._spaced.union(*self._stretches(members, _WIDE_REACH))

    def listed_with(self, members: Collection[str]) -> set[str]:
        """The few names in the stretches of the lists that hold most of the members."""
        stretches = self._stretches(members, _NARROW_REACH)
        most = max((len(stretch.intersection(members)) for stretch in stretches), default=0)
        return {name for stretch in stretches if 2 * len(stretch.intersection(members)) > most for name in stretch}

    def _stretches(self, members: Collection[str], reach: int) -> list[set[str]]:
        places = [place for name in members for place in self._places.get(name, [])]
        return [set(self._listed[max(place - reach, 0) : place + reach + 1]) for place in places]


def _sections(elf: bytes) -> dict[str, tuple[int, bytes]]:
    """The address and content of each section of a little-endian ELF64 file, but for the code."""
    table, size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    headers = [struct.unpack_from("<I12xQQQ", elf, table + index * size) for index in range(count)]
    names = headers[names_index][2]
    sections = {}
    for name_offset, address, offset, length in headers:
        name = elf[names + name_offset : elf.index(0, names + name_offset)].decode()
        if name != ".text":
            sections[name] = (address, elf[offset : offset + length])
    return sections
