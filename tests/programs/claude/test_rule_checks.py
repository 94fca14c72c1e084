"""The warnings about Claude Code's permission rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.permissions.rule_checks import never_matches
from tests.programs.claude import cases
from tests.support.places import CLAUDE

PROJECT = "repo/.claude/settings.json"


def codes(world):
    return [finding["code"] for finding in world.findings("--program", "claude")]


@pytest.mark.parametrize(("asked", "is_covered"), [("git push", False), ("git push:*", False), ("git push *", True)])
def test_an_ask_rule_that_spells_a_command_out_is_not_covered(world, asked, is_covered):
    world.write({CLAUDE: {"permissions": {"deny": ["Bash(git:*)"], "ask": [f"Bash({asked})"]}}})
    assert codes(world) == ["covered-rule"] * is_covered


@pytest.mark.parametrize(
    ("rule", "is_dead"),
    [
        *((tool, True) for tool in cases.UNKNOWN_TOOLS),
        ("Write(src/**)", True),
        ("Bash(git:* main)", True),
        ("Bash(git * a:*)", True),
        ("Bash(make :*)", True),
        ("Bash(command:make)", True),
        ("Read(../a)", True),
        ("Read(a/./b)", True),
        ("Read(/etc/a)", True),
        ("WebSearch(words)", True),
        ("WebFetch(domain:a.test:81)", True),
        ("WebFetch(domain:a.test/docs)", True),
        ("ListAgents", False),
        ("SendUserFile", False),
        ("Bash(npm run test:* --watch)", False),
        ("Bash(command:*)", False),
        ("Read(./a/..b)", False),
        ("Read(//etc/a)", False),
        ("WebSearch(query:words)", False),
    ],
)
def test_rules_that_never_match(world, rule, is_dead):
    assert codes(world.write({CLAUDE: {"permissions": {"deny": [rule]}}})) == ["dead-rule"] * is_dead


@pytest.mark.parametrize(
    ("stricter", "allowed", "is_covered"),
    [
        ({"deny": ["Bash(git:*)"]}, "Bash(git push *)", True),
        ({"ask": ["Bash"]}, "Bash(make)", True),
        ({"deny": ["mcp__s__*"]}, "mcp__s__get", True),
        ({"deny": ["Read(./.env)"]}, "Read(.env)", True),
        ({"deny": ["Bash(git push:*)"]}, "Bash(git:*)", False),
        ({"deny": ["Bash(git:*)"]}, "Bash(git*)", False),
        ({"deny": ["Bash(git* *)"]}, "Bash(git*)", False),
        ({"deny": ["Edit"]}, "Edit(src/**)", False),
        ({"deny": ["Read(/src/**)"]}, "Read(/src/**)", False),
        ({"deny": ["Edit(*.txt)", "Edit(!a.txt)"]}, "Edit(*.txt)", False),
        ({"ask": ["Skill(tidy)"]}, "Skill(tidy)", False),
    ],
)
def test_covered_rules(world, stricter, allowed, is_covered):
    world.write({PROJECT: {"permissions": stricter}, CLAUDE: {"permissions": {"allow": [allowed]}}})
    assert codes(world) == ["covered-rule"] * is_covered


@settings(max_examples=500)
@given(st.from_regex(rule_syntax.is_usual.__self__, fullmatch=True))
def test_the_shortcut_for_usual_rules_passes_no_faulty_one(rule):
    assert not (rule_syntax.malformed(rule, True) or rule_syntax.malformed(rule, False) or never_matches(rule))
