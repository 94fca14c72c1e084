"""Codex's AGENTS.md files."""

import pytest

from tests.programs.codex.cases.common import complaints, loaded, short
from tests.programs.codex.cases.instructions import INSTRUCTION_LAYOUTS, TOP


@pytest.mark.parametrize("case", INSTRUCTION_LAYOUTS.values(), ids=INSTRUCTION_LAYOUTS)
def test_which_instructions_load(world, case):
    assert loaded(world.lay_out(case.scenario), "instructions", *case.scenario.options) == case.expected


@pytest.mark.parametrize(
    ("files", "paths", "expected"),
    [
        ({TOP: "a\n" * 20_000}, ["."], ("warning", "cut-instructions", 16_385)),
        ({TOP: "a".encode("utf-16")}, ["."], ("warning", "syntax", 1)),
        ({"repo/.codex/AGENTS.md": "a"}, [], ("warning", "unread-file", 1)),
    ],
    ids=short,
)
def test_findings_in_instructions(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]
