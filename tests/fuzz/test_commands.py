"""Rule matching and command splitting give an answer or a refusal, whatever the text.

Quick and seeded by default; CFGCTL_FUZZ_SECONDS makes each test run that long on fresh examples.
"""

import contextlib
import os
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cfgctl.formats.shell import Script
from cfgctl.model import Refused, Severity, Verdict
from cfgctl.programs import claude, codexify
from cfgctl.programs.claude.permissions import calls, rule_checks
from cfgctl.programs.codex.decisions.commands import split
from cfgctl.programs.codexify.commands import decide as decide_for_codexify
from tests.support.places import CLAUDE, CODEXIFY

SECONDS = float(os.environ.get("CFGCTL_FUZZ_SECONDS", "0"))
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
        chosen(settings(max_examples=200, derandomize=False)(given(st.tuples(*strategies))(or_refused(check))))()


def or_refused(check):
    def run(arguments):
        with contextlib.suppress(Refused):
            check(*arguments)

    return run


def planned(world, program, name, data):
    return world.resolve(program.PROGRAM, files=world.overlay({name: data}))


def test_matching(world):
    def check(allow, ask, deny, mode, tool, subject, own_lists):
        permissions = {"allow": allow, "ask": ask, "deny": deny, "defaultMode": mode}
        for name in own_lists:  # a random rule hardly ever matches a random call
            permissions[name] = [*permissions[name], f"{tool}({subject})"]
        stack = planned(world, claude, CLAUDE, {"permissions": permissions})
        assert all(finding.severity is Severity.WARNING for finding in rule_checks.check(stack, stack.layers))
        decision = calls.decide_call(stack, f"{tool}({subject})")
        if any(Verdict(match.decision) is not Verdict.ALLOW for match in decision.matches):
            assert decision.decision != Verdict.ALLOW

    tools = st.sampled_from(["Bash", "Read", "Write", "WebFetch", "Skill", "Agent", "mcp__a__b"])
    own_lists = st.lists(st.sampled_from(["allow", "ask", "deny"]), max_size=2)
    fuzz(check, rules(), rules(), rules(), st.sampled_from(MODES), tools, texts(PATTERN), own_lists)


def script_check(world):
    permissions = {"allow": ["Bash(make:*)", "Bash(* a)"], "deny": ["Bash(git log)", "Read(.env)", "Edit(a/**)"]}
    stacks = [
        planned(world, claude, CLAUDE, {"permissions": permissions | {"defaultMode": mode}}) for mode in MODES[:2]
    ]
    allowlist = planned(world, codexify, CODEXIFY, {"exec": {"mode": "allowlist", "extraAllowedCommands": ["make"]}})

    def check(script):
        assert all(
            calls.decide(stack, script).decision in (Verdict.ALLOW, Verdict.ASK, Verdict.DENY, None) for stack in stacks
        )
        assert decide_for_codexify(allowlist, script).decision in (Verdict.ALLOW, Verdict.DENY)
        assert split(script) != []

    return check


def test_splitting(world):
    fuzz(script_check(world), texts(SHELL))


PIECES = [
    "a $(", "((", '"', "'a' ", "a\\\n", "a{", "{a,", "a|", "<<E ", "a/", "$A", "a=b ", ">a ",
    "-a ", "[[ ", "${", "a\n",
]  # fmt: skip


@pytest.mark.parametrize("piece", PIECES)
@pytest.mark.parametrize("start", ["", "timeout "])
def test_long_repeats(world, start, piece):
    or_refused(script_check(world))((start + piece * 1000,))


def test_no_character_after_a_brace_crashes_the_grammar():
    for point in range(0x10000, 0x110000, 0x101):
        assert Script(f"a {{{chr(point)} 'é'").commands[0].words[-1] == "é"
