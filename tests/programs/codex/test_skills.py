"""Codex's skills."""

import pytest

from tests.programs.codex.cases.common import complaints, listed, loaded, short
from tests.programs.codex.cases.skills import SKILL_FILES, SKILL_LAYOUTS, SKILLS, fenced, skills, switch
from tests.support.places import CODEX


@pytest.mark.parametrize("case", SKILL_LAYOUTS.values(), ids=SKILL_LAYOUTS)
def test_which_skills_load(world, case):
    assert loaded(world.lay_out(case.scenario), "skills", *case.scenario.options) == case.expected


@pytest.mark.parametrize(("text", "options", "name", "is_broken"), SKILL_FILES, ids=short)
def test_skill_files(world, text, options, name, is_broken):
    world.write({SKILLS + "folder/SKILL.md": text, SKILLS + "folder/agents/openai.yaml": options})
    [row] = listed(world, "skills")
    assert (row["name"] if row["loaded"] else None, row["broken"]) == (name, is_broken)


@pytest.mark.parametrize(
    ("files", "paths", "expected"),
    [
        ({SKILLS + "a/SKILL.md": fenced("name: a\ndescription: [b]")}, ["."], ("error", "bad-skill", 3)),
        ({SKILLS + "a/SKILL.md": fenced("x: " + "[" * 100_000)}, ["."], ("error", "over-limit", 1)),
        (skills(SKILLS + "a") | {SKILLS + "a/agents/openai.yaml": "\npolicy: a"}, ["."], ("warning", "unread-file", 2)),
        (skills(SKILLS + "a") | {CODEX: switch(path=f"$ROOT/{SKILLS}a")}, [], ("warning", "ignored-key", 1)),
    ],
    ids=short,
)
def test_findings_in_skills(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]
