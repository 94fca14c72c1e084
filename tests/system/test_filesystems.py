"""Planned files look just as they do once they are written. Each test asks an Overlay, writes, and asks the disk."""

import stat
from pathlib import PurePosixPath

import pytest

from cfgctl.model import Problem
from cfgctl.programs.codex import PROGRAM
from cfgctl.resolve.assets import listed
from cfgctl.system.filesystems import MIB, Disk
from tests.programs.codex.cases.rules import ALLOW, FORBID, RULES
from tests.programs.codex.cases.skills import OWN_SKILLS, SKILL, SKILLS
from tests.support.places import CODEX, TRUSTED
from tests.support.world import Link

STORED = {
    CODEX: TRUSTED,
    RULES + "a.rules": ALLOW,
    RULES + "c.rules": FORBID,
    SKILLS + "a/SKILL.md": SKILL,
    SKILLS + "c/SKILL.md": SKILL,
    SKILLS + "linked": Link("$ROOT/store/linked"),
    "store/linked/SKILL.md": SKILL,
    SKILLS + "dangling": Link("$ROOT/later"),
    "store/shared.rules": ALLOW,
    "home/.codex/AGENTS.md": Link("$ROOT/store/shared.rules"),
    "repo/.codex/rules": Link("$ROOT/store"),
}
# None deletes a file.
PLANS = {
    "nothing": {},
    "a file between two others": {RULES + "b.rules": FORBID},
    "an empty file": {RULES + "b.rules": ""},
    "a new folder": {SKILLS + "b/SKILL.md": SKILL},
    "several new folders": {OWN_SKILLS + "x/y/SKILL.md": SKILL},
    "a name that starts like another": {SKILLS + "ab/SKILL.md": SKILL},
    "a replacement": {RULES + "a.rules": "(", SKILLS + "a/SKILL.md": "---\nname: other\ndescription: d\n---\n"},
    "a deletion": {RULES + "a.rules": None},
    "the last file of a folder": {SKILLS + "a/SKILL.md": None},
    "a deletion of what is not there": {RULES + "b.rules": None, OWN_SKILLS + "x/SKILL.md": None},
    "a move": {SKILLS + "a/SKILL.md": None, OWN_SKILLS + "a/SKILL.md": SKILL},
    "through a link": {"repo/.codex/rules/new.rules": FORBID, SKILLS + "linked/SKILL.md": None},
    "the folder that a link waits for": {"later/SKILL.md": SKILL},
    "behind a link": {"store/new.rules": FORBID, "store/shared.rules": None, "store/linked/sub/SKILL.md": SKILL},
}
NAMES = {name for files in (STORED, *PLANS.values()) for name in files} | {RULES + "a.rules/below", "nowhere"}
PATHS = sorted({str(step) for name in map(PurePosixPath, NAMES) for step in (name, *name.parents)})


def carry_out(world, plan):
    world.write({name: content for name, content in plan.items() if content is not None})
    for name in (name for name, content in plan.items() if content is None):
        (world.root / name).unlink(missing_ok=True)


def content(files, path):
    try:
        return files.read(path, MIB)
    except Problem as problem:
        return problem.code


def entries(files, path):
    return list(files.entries(path))


def kind(files, path):
    status = files.status(path)
    return status and (stat.S_IFMT(status.mode), status.size if stat.S_ISREG(status.mode) else None)


def seen(world, files, question):
    return {name: question(files, str(world.root / name)) for name in PATHS}


def listing(world, files, name):
    return [
        (asset.file, asset.name, asset.loaded, asset.broken, asset.reason, asset.parts)
        for asset in listed(world.resolve(PROGRAM, files=files), name)
    ]


@pytest.mark.parametrize("question", [content, entries, kind])
@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_every_path_looks_as_it_will_on_disk(world, plan, question):
    planned = seen(world, world.write(STORED).overlay(plan), question)
    carry_out(world, plan)
    assert planned == seen(world, Disk(), question)


@pytest.mark.parametrize("name", ["skills", "rules"])
@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_a_program_lists_what_it_will_find_on_disk(world, plan, name):
    planned = listing(world, world.write(STORED).overlay(plan), name)
    carry_out(world, plan)
    assert planned == listing(world, Disk(), name) != []


@pytest.mark.parametrize("question", [content, entries, kind])
def test_a_later_plan_goes_over_an_earlier_one(world, question):
    first = {RULES + "a.rules": None, RULES + "b.rules": ALLOW, RULES + "c.rules": ALLOW}
    second = {RULES + "a.rules": FORBID, RULES + "b.rules": None}
    planned = seen(world, world.write(STORED).overlay(second, world.overlay(first)), question)
    carry_out(world, first | second)
    assert planned == seen(world, Disk(), question)


def test_planning_leaves_the_disk_alone(world):
    before = seen(world.write(STORED), Disk(), content)
    assert seen(world, world.overlay(PLANS["a move"]), content) != before
    assert seen(world, Disk(), content) == before
