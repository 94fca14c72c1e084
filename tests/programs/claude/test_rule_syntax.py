"""Which permission rules Claude Code loads."""

import pytest

from cfgctl.programs.claude.permissions import rule_syntax


@pytest.mark.parametrize(
    ("rule", "in_allow", "in_deny"),
    [
        ("(ls)", True, True),
        ("(*)", False, True),
        ("()", False, False),
        ("Bash\\(ls", True, True),
        ("Bash\\(ls)", False, False),
        ("Cd(a:*)", False, False),
        ("mcp__(ls)", True, True),
        ("mcp__a(name:value)", False, False),
        ("mcp__a__b(name:value)", False, True),
        ("mcp__a__b(name:)", False, False),
        ("mcp__a__b(https://a.invalid)", False, False),
        ("mcp__a__*(name:value)", False, False),
        ("mcp__a__b*", True, True),
        ("mcp__*__b", False, True),
    ],
)
def test_which_rules_load(rule, in_allow, in_deny):
    assert [rule_syntax.malformed(rule, allows) is None for allows in (True, False)] == [in_allow, in_deny]
