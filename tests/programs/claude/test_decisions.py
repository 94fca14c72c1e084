"""Claude Code's decisions about commands and other tool calls."""

import pytest

from tests.programs.claude import cases
from tests.support.places import CLAUDE


def explain(world, call):
    return world.explain("--program", "claude", "--call", call)


@pytest.mark.parametrize("name", cases.TABLES)
def test_decisions(world, name):
    table = cases.TABLES[name]
    world.lay_out(cases.scenario(table.settings))
    expected = dict(table.rows())
    assert {call: explain(world, call)["decision"] for call in expected} == expected


def hook(event, matcher):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]}]}}


@pytest.mark.parametrize(
    ("settings", "call", "decision"),
    [
        ({"permissions": {"defaultMode": "auto"}}, "Bash(make)", None),
        ({"permissions": {"defaultMode": "auto", "ask": ["Bash(make)"]}}, "Bash(make)", "ask"),
        ({"permissions": {"defaultMode": "plan"}}, "Bash(make)", None),
        ({"permissions": {"defaultMode": "plan"}, "disableAutoMode": "disable"}, "Bash(make)", "ask"),
        ({"sandbox": {"enabled": True}}, "Bash(make)", None),
        ({"sandbox": {"enabled": True}, "permissions": {"defaultMode": "dontAsk"}}, "Bash(make)", None),
        (hook("PreToolUse", "Bash"), "Bash(ls)", None),
        (hook("PreToolUse", "Edit|Write"), "Bash(ls)", "allow"),
        (hook("PreToolUse", "mcp__.*"), "Bash(ls)", "allow"),
        (hook("PreToolUse", "^Ba.*$"), "Bash(ls)", None),
        (hook("PreToolUse", "(.*)*x"), "mcp__" + "a" * 60, None),
        (hook("PermissionRequest", ""), "Bash(ls)", "allow"),
        (hook("PermissionRequest", ""), "Bash(make)", None),
        (hook("PreToolUse", "*") | {"permissions": {"deny": ["Bash(make)"]}}, "Bash(make)", "deny"),
        ({}, "Bash(git log --unheard-of)", None),
        ({}, "Skill(tidy)", None),
        ({"permissions": {"allow": ["Bash"]}}, "Bash(touch .git/a > b)", None),
        ({"permissions": {"deny": ["Read(a)"]}}, "Bash(export A 'b;c' && cat a)", None),
        ({"permissions": {"allow": ["Bash(make:*)"]}}, 'Bash(make "a $B")', None),
        ({"permissions": {"allow": ["Bash"], "deny": ["Read(.env)"]}}, "Bash(echo $(cat .env))", None),
        ({"permissions": {"allow": ["Bash"], "deny": ["Bash(make:*)"]}}, "Bash(A=make; $A)", None),
        ({"permissions": {"deny": ["Bash(make *)"], "ask": ["Bash(make a)"]}}, "Bash((make a))", None),
    ],
)
def test_no_decision_where_files_cannot_tell(world, settings, call, decision):
    assert explain(world.write({CLAUDE: settings}), call)["decision"] == decision


def test_each_matching_rule_is_shown_once_with_its_line(world):
    world.write({CLAUDE: {"permissions": {"allow": ["Bash(git:*)"], "deny": ["Bash(git push:*)"]}}})
    rules = explain(world, "Bash(git push; git push -f)")["rules"]
    assert {(rule["rule"], rule["decides"], rule["line"]) for rule in rules} == {
        ("Bash(git:*)", False, 4),
        ("Bash(git push:*)", True, 7),
    }
    assert len(rules) == 2


MANY = [f"{tool}({form.format(n)})" for n in range(2500) for tool, form in [
    ("Bash", "tool{} *"), ("Bash", "* x{}"), ("Read", "**/d{}/*.txt"), ("Edit", "~/d{}/**"),
]]  # fmt: skip


@pytest.mark.parametrize(
    ("rules", "call"),
    [
        (MANY, "Bash(cat a b | sort > c && make)"),
        ([f"Bash({'*a' * 40}b)"], f"Bash({'a' * 5000})"),
        ([f"Read({'*a' * 40}?b)", f"Read({'**/a/' * 30}b)"], f"Write({'a/' * 80}{'a' * 200})"),
        (["Bash(x)"], f"Bash({'make && ' * 10_000}make)"),
        (["Bash(x)"], f"Bash({'nohup ' * 10_000}make)"),
    ],
    ids=["many rules", "many stars", "many stars in a path", "many commands", "many wrappers"],
)
def test_large_inputs_are_decided(world, rules, call):
    world.write({CLAUDE: {"permissions": {"deny": rules}}})
    assert explain(world, call)["decision"] == "ask"


@pytest.mark.parametrize("script", ["a $(" * 500 + "b" + ")" * 500, "a|" * 50_000], ids=["nested", "open pipeline"])
def test_scripts_that_would_take_long_are_refused(world, script):
    done = world.run("explain", "--program", "claude", "--command", script)
    assert (done.status, "cfgctl's limit" in " ".join(done.err.split())) == (2, True)
