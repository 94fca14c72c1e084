"""Rule matching and command splitting give an answer or a refusal, promptly, whatever the text.

Quick and seeded by default; CFGCTL_FUZZ_SECONDS makes each test run that long on fresh examples.
"""

import contextlib
import json
import os
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cfgctl.core.env import Env
from cfgctl.formats.shell import Script
from cfgctl.model import Refused
from cfgctl.programs import claude, codexify
from cfgctl.programs.claude import commands, rule_checks
from cfgctl.programs.codex.commands import split
from cfgctl.programs.codexify.commands import decide as decide_for_codexify
from tests.conftest import CLAUDE, CODEXIFY

SECONDS = float(os.environ.get("CFGCTL_FUZZ_SECONDS", "0"))
LONGEST_ANSWER = 3  # seconds of processor time
MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"]

SHELL_WORDS = r"""make git log cat cd rm cp mv sed find grep jq xargs env sudo timeout nice command export test echo a
    .env && || ; | & ( ) { } $( ` " ' \ $A ${ $(( )) > >> < >& 2>&1 <<E <<< E A=1 = # * ~ .. / - -- -n 5 [ [[ ]] ]
    for in do done if then fi case esac ;; ! {a,b} $' $HOME"""
PATTERN_WORDS = r"a b make .env * ** ? [ ] [a-c] [!a] [c-a] ! ^ - \ / // ~ ~/ ./ .. : :* ( ) # domain: . İ"
SHELL = [*SHELL_WORDS.split(), *[" "] * 25, "\n", "\t", "\0", "é", "\udcff", "<<'E'\n", "\nE\n"]
PATTERN = [*PATTERN_WORDS.split(), " ", "\0"]


def texts(tokens):
    piece = st.sampled_from(tokens) | st.sampled_from(tokens).map(" {} ".format) | st.text(max_size=2)
    short = st.lists(piece, max_size=14).map("".join)
    repeated = st.builds(lambda a, b, times, c: a + b[:12] * times + c, short, short, st.integers(2, 400), short)
    return st.one_of(short, short, short, repeated)


def rules():
    tools = st.sampled_from(["Bash", "Bash", "Read", "Read", "Edit", "WebFetch", "Skill", "Agent", "mcp__a"])
    return st.lists(st.builds("{}({})".format, tools, texts(PATTERN)) | texts(PATTERN), max_size=4)


def fuzz(check, *strategies):
    deadline, rounds = time.monotonic() + SECONDS, 0
    while not rounds or time.monotonic() < deadline:
        rounds += 1
        chosen = seed(time.time_ns() if SECONDS else 0)
        chosen(settings(max_examples=200, derandomize=False)(given(st.tuples(*strategies))(timed(check))))()


def timed(check):
    def run(arguments):
        start = time.process_time()
        with contextlib.suppress(Refused):
            check(*arguments)
        assert time.process_time() - start < LONGEST_ANSWER

    return run


def load(world, program, name, data):
    env = Env(os.getcwd(), dict(os.environ))
    return program.PROGRAM.load(env.but(overlay={str(world.root / name): json.dumps(data).encode()}))


def test_matching(world):
    def check(allow, ask, deny, mode, tool, subject):
        permissions = {"allow": allow, "ask": ask, "deny": deny, "defaultMode": mode}
        stack = load(world, claude, CLAUDE, {"permissions": permissions})
        assert all(finding.severity == "warning" for finding in rule_checks.check(stack, stack.layers))
        decision = commands.decide_call(stack, f"{tool}({subject})")
        if any(match.decision != "allow" for match in decision.matches):
            assert decision.decision != "allow"

    tools = st.sampled_from(["Bash", "Read", "Write", "WebFetch", "Skill", "Agent", "mcp__a__b"])
    fuzz(check, rules(), rules(), rules(), st.sampled_from(MODES), tools, texts(PATTERN))


@pytest.fixture
def check_script(world):
    permissions = {"allow": ["Bash(make:*)", "Bash(* a)"], "deny": ["Bash(git log)", "Read(.env)", "Edit(a/**)"]}
    stacks = [load(world, claude, CLAUDE, {"permissions": permissions | {"defaultMode": mode}}) for mode in MODES[:2]]
    allowlist = load(world, codexify, CODEXIFY, {"exec": {"mode": "allowlist", "extraAllowedCommands": ["make"]}})

    def check(script):
        assert all(commands.decide(stack, script).decision in ("allow", "ask", "deny", None) for stack in stacks)
        assert decide_for_codexify(allowlist, script).decision in ("allow", "deny")
        assert split(script) != []

    return check


def test_splitting(check_script):
    fuzz(check_script, texts(SHELL))


@pytest.mark.parametrize(
    "piece",
    [
        "a $(",
        "((",
        '"',
        "'a' ",
        "a\\\n",
        "a{",
        "{a,",
        "a|",
        "<<E ",
        "a/",
        "$A",
        "a=b ",
        ">a ",
        "-a ",
        "[[ ",
        "${",
        "a\n",
    ],
)
@pytest.mark.parametrize("start", ["", "timeout "])
def test_long_repeats(check_script, start, piece):
    timed(check_script)((start + piece * 1000,))


def test_no_character_after_a_brace_crashes_the_grammar():
    for point in range(0x10000, 0x110000, 0x101):
        assert Script(f"a {{{chr(point)} 'é'").commands[0].words[-1] == "é"
