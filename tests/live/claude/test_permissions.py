"""cfgctl's decisions against the real Claude Code's, on generated rules and calls.

CFGCTL_LIVE_ROUNDS sets the number of set-ups of each kind, and CFGCTL_LIVE_SEED the first seed.
"""

import json
import os
import random

import pytest

from cfgctl.programs.claude import PROGRAM
from cfgctl.programs.claude.assets import servers
from cfgctl.programs.claude.permissions import rule_checks
from cfgctl.programs.claude.permissions.calls import decide_call
from scripts.real import claude
from scripts.real.sandbox import Sandbox
from tests.live.claude import witness
from tests.programs.claude import cases
from tests.support.world import World

FIRST_SEED = int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CFGCTL_LIVE_ROUNDS", "5")))
CALLS = 100

MODES = ["default"] * 5 + ["acceptEdits"] * 2 + ["plan", "dontAsk", "bypassPermissions"]
PATHS = "a.txt .env sub sub/c.txt sub/.env secret/k out/o new ../outside/f link .git/config ~/h $ROOT/repo/a.txt *.txt"
COMMANDS = """make|make a|make a b|make  a|make "a"|npm test|npm run test:unit|curl x|git push|git add PATH|git status
git log --oneline -5|git diff PATH|git branch -a|git branch new|git commit -m "a b"|ls|ls -la PATH
cat PATH|head -n 3 PATH
grep -rn a PATH|rg a PATH|find PATH -name a|wc -l PATH|sort -u PATH|sed -n 1p PATH|sed -i s/a/b/ PATH|jq . PATH|echo a
echo "a b"|pwd|cd sub|cd PATH|touch PATH|mkdir -p PATH|rm -f PATH|cp PATH PATH|mv PATH PATH|tee PATH|export A=1|true"""
PREFIXES = "timeout 5|time|nice -n 5|nohup|command|env|env A=1|sudo|xargs|A=1|NODE_ENV=test|LC_ALL=C|!"
SUFFIXES = "> PATH|>> PATH|< PATH|2>&1|2>/dev/null|> /dev/null|$A|$HOME|'a;b'|\"$(pwd)\"|# note|--help|{a,b}|<<< a"
SHAPES = ["(X)", "{ X; }", "X &", "X;", "echo $(X)", "for i in a; do X; done", "if true; then X; fi", "X <<'E'\na\nE"]
BASH_RULES = """make:*|make *|make|make a|make a*|m*e *|npm:*|npm run test:*|npm * test|curl:*
git:*|git push:*|git * new
git commit *|cat:*|ls *|echo:*|cd:*|touch:*|mkdir:*|rm:*|rm -f *|cp:*|mv:*|tee:*|sed:*|find:*
sudo:*|env:*|timeout:*|* --help"""
PATH_RULES = """.env ./.env *.txt **/*.txt sub sub/ sub/* sub/** /sub/** secret/** out/** **/c.txt
** ~/h ~/** /$ROOT/outside/**
/$ROOT/repo/** .ENV [a-c].txt link new !a.txt !sub/c.txt !sub !.env s*/* /a.txt"""


def options(text):
    return text.replace("\n", "|").split("|")


def some_command(chance):
    words = [chance.choice(options(COMMANDS))]
    if chance.random() < 0.15:
        words.insert(0, chance.choice(options(PREFIXES)))
    if chance.random() < 0.2:
        words.append(chance.choice(options(SUFFIXES)))
    first, *rest = " ".join(words).split("PATH")
    return first + "".join(chance.choice(PATHS.split()) + piece for piece in rest)


def some_script(chance):
    script = some_command(chance)
    for _ in range(chance.choice([0, 0, 0, 1, 1, 2])):
        script += chance.choice([" && ", " && ", "; ", " | ", " || ", "\n"]) + some_command(chance)
    return f"Bash({chance.choice(SHAPES).replace('X', script) if chance.random() < 0.08 else script})"


def some_file_call(chance):
    name = chance.choice([*cases.FILES, *cases.LINKS, "repo/new", "repo/sub/new", "repo/.git/new", "repo/dlink/f"])
    return f"{chance.choice(['Read', 'Write'])}($ROOT/{name})"


def some_permissions(chance, shell_rules, path_rules):
    def rules(scale):
        return [
            f"Bash({rule})" for rule in chance.sample(options(BASH_RULES), chance.randint(0, shell_rules * scale))
        ] + [
            f"{chance.choice(['Read', 'Edit'])}({rule})"
            for rule in chance.sample(PATH_RULES.split(), chance.randint(0, path_rules * scale))
        ]

    whole_tool = [chance.choice(["Bash", "Bash", "Read", "Write"])] if chance.random() < 0.25 else []
    return {"allow": rules(5) + whole_tool, "ask": rules(1), "deny": rules(2), "defaultMode": chance.choice(MODES)}


def tool_input(call):
    tool, _, subject = call.removesuffix(")").partition("(")
    return tool, {
        "Bash": {"command": subject},
        "Read": {"file_path": subject},
        "Write": {"file_path": subject, "content": "x\n"},
        "WebFetch": {"url": subject, "prompt": "read"},
        "WebSearch": {"query": subject},
        "Skill": {"skill": subject},
        "Agent": {"subagent_type": subject, "description": "look", "prompt": "look"},
    }.get(tool, {})


def compare(settings, calls):
    """Each call that reached a decision, with the real one and cfgctl's."""
    # The variable lets root, as the sandbox's user is, choose bypassPermissions.
    with Sandbox({"repo/.git/HEAD": "ref: refs/heads/main\n"}, env={"IS_SANDBOX": "1"}) as sandbox:
        world = World(sandbox.root).lay_out(cases.scenario(settings))
        if any(call.startswith("mcp__") for call in calls):
            sandbox.args = ["--mcp-config", json.dumps({"mcpServers": {"s": witness.mcp_server()}})]
        filled = [world.fill(call) for call in calls]
        stack = world.resolve(PROGRAM)
        verdicts = [decide_call(stack, call).decision for call in filled]
        ours = [verdict and verdict.value for verdict in verdicts]
        real = [decision for decision, _ in witness.observe(sandbox, list(map(tool_input, filled)))]
    return [row for row in zip(calls, real, ours, strict=True) if row[1] != "invalid"]


def generated(kind, seed):
    chance = random.Random(f"{kind} {seed}")
    make, sizes = (some_script, (3, 1)) if kind == "scripts" else (some_file_call, (0, 3))
    settings = {"permissions": some_permissions(chance, *sizes), "useAutoModeDuringPlan": False}
    return settings, list(dict.fromkeys(make(chance) for _ in range(CALLS)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["scripts", "files"])
def test_generated_calls_get_the_real_decision_or_none(kind, seed):
    settings, calls = generated(kind, seed)
    rows = compare(settings, calls)
    assert [(call, real, ours) for call, real, ours in rows if ours not in (real, None)] == [], settings
    assert sum(ours is not None for _, _, ours in rows) > len(rows) / 2


@pytest.mark.parametrize("name", cases.TABLES)
def test_the_tables_hold_the_real_decisions(name):
    table = cases.TABLES[name]
    expected = dict(table.rows())
    assert {call: real for call, real, _ in compare(table.settings, list(expected))} == expected


def test_the_tool_names_are_known_to_the_program():
    names = [*rule_checks.KNOWN_TOOLS, *cases.UNKNOWN_TOOLS]
    with Sandbox({"home/.claude/settings.json": json.dumps({"permissions": {"deny": names}})}) as sandbox:
        warnings = sandbox.run("claude", "-p", "go").stderr
    assert {name for name in names if f'"{name}" matches no known tool' in warnings} == set(cases.UNKNOWN_TOOLS)


def test_the_same_servers_load():
    with Sandbox({"repo/.mcp.json": json.dumps({"mcpServers": cases.GOOD_SERVERS | cases.BAD_SERVERS})}) as sandbox:
        real = claude.ask(sandbox, "initialize", "mcp_status")["mcp_status"]["mcpServers"]
        (asset,) = servers.assets(World(sandbox.root).resolve(PROGRAM))
    assert (
        {server["name"] for server in real} == {part.name for part in asset.parts if part.on} == {*cases.GOOD_SERVERS}
    )


@pytest.mark.parametrize(("settings", "active"), cases.SERVER_FILTERS)
def test_the_server_filters_hold(settings, active):
    files = {"home/.claude/settings.json": settings, **cases.SERVER_FILES}
    with Sandbox({name: json.dumps(data) for name, data in files.items()}) as sandbox:
        real = claude.ask(sandbox, "initialize", "mcp_status")["mcp_status"]["mcpServers"]
    assert {server["name"]: server["scope"] for server in real} == active
