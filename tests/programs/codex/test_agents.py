"""Codex's custom agents."""

import pytest

from tests.programs.codex.cases.agents import AGENT_LAYOUTS, AGENTS, PROJECT_AGENTS, declared, role
from tests.programs.codex.cases.common import complaints, listed, loaded, short
from tests.support.places import CODEX


@pytest.mark.parametrize("case", AGENT_LAYOUTS.values(), ids=AGENT_LAYOUTS)
def test_which_agents_load(world, case):
    assert loaded(world.lay_out(case.scenario), "agents", *case.scenario.options) == case.expected


def test_with_a_profile_a_found_agent_beats_a_declared_one(world):
    world.write({CODEX: declared("r"), "home/.codex/p.config.toml": ""} | role(AGENTS + "a.toml"))
    assert loaded(world, "agents") == {"r": CODEX}
    assert loaded(world, "agents", "--profile", "p") == {"r": AGENTS + "a.toml"}


def test_an_agent_that_inherits_its_description_loads_both_files(world):
    world.lay_out(AGENT_LAYOUTS["an inherited description"].scenario)
    assert [(row["file"], row["active"]) for row in listed(world, "agents")] == [
        (AGENTS + "a.toml", True),
        (PROJECT_AGENTS + "a.toml", True),
    ]


@pytest.mark.parametrize(
    ("files", "paths", "expected"),
    [
        (role(PROJECT_AGENTS + "a.toml") | role(PROJECT_AGENTS + "b.toml"), ["."], ("error", "bad-agent", 1)),
        (role(PROJECT_AGENTS + "a.toml", more='sandbox_mode = "read-only"'), ["."], ("warning", "ignored-key", 4)),
    ],
    ids=short,
)
def test_findings_in_agents(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]
