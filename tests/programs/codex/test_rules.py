"""Codex's rule files, and its decisions about commands."""

import os

import pytest

from cfgctl.formats import starlark
from tests.programs.codex.cases.common import complaints, decision, listed, short
from tests.programs.codex.cases.rules import DECISIONS, FORBID, RULE_FILES, RULES, SAVED_BROAD_RULE


@pytest.mark.parametrize("name", DECISIONS)
def test_what_decides(world, name):
    case = DECISIONS[name]
    world.lay_out(case.scenario)
    options = case.scenario.options
    assert {command: decision(world, command, *options) for command in case.expected} == case.expected


@pytest.mark.parametrize("text", RULE_FILES, ids=short)
def test_rule_files(world, text):
    world.write({"repo/.codex/rules/a.rules": text})
    assert complaints(world, ".") == ([("error", "bad-rule", RULE_FILES[text])] if RULE_FILES[text] else [])


@pytest.mark.parametrize(
    ("files", "paths", "expected"), [(SAVED_BROAD_RULE, [], ("warning", "dead-rule", 1))], ids=short
)
def test_findings_in_rules(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "for a in range(100000):\n  for b in range(100000):\n    pass",
        "x = max(range(2000000000))",
        'x = "abcd" * 2000000000',
        "x = [0]\nfor a in range(100):\n  x += x",
        "x = " + "[" * 100_000 + "]" * 100_000,
    ],
    ids=short,
)
@pytest.mark.skipif(os.name == "nt", reason="only a child process can be limited")
def test_a_runaway_file_gets_no_verdict(world, monkeypatch, text):
    monkeypatch.setattr(starlark, "SECONDS", 1)
    world.write({RULES + "a.rules": FORBID, RULES + "b.rules": text})
    assert [(row["loaded"], row["broken"]) for row in listed(world, "rules")] == [(True, False), (False, False)]
    done = world.run("explain", "--program", "codex", "--command", "echo no")
    assert done.status == 2
    assert "cfgctl's limits" in done.err
