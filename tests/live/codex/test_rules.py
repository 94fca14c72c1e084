"""The real Codex on the tables of rules, and against cfgctl on generated scripts."""

import json
import re

import pytest

from scripts.real.sandbox import Sandbox
from tests.live.codex.session import Codex, glued
from tests.programs.codex.cases.common import complaints, decision
from tests.programs.codex.cases.rules import DECISIONS, POLICY, RULE_FILES, RULES


def rule_error(world, text):
    """The line of Codex's error, if any. It gives none for a failed example."""
    world.write({"a.rules": text})
    done = Sandbox(root=world.root).run("codex", "execpolicy", "check", "-r", str(world.root / "a.rules"), "--", "a")
    line = re.search(r"--> \S*a.rules:(\d+)", done.stderr)
    return (int(line[1]) if line else 0) if done.returncode else None


@pytest.mark.parametrize("name", DECISIONS)
def test_what_decides(world, name):
    case = DECISIONS[name]
    world.lay_out(case.scenario)
    with Codex(world, has_model=True) as codex:
        assert codex.decisions(list(case.expected)) == case.expected


def test_rule_files(world):
    lines = {text: rule_error(world, text) for text in RULE_FILES}
    wanted = RULE_FILES
    assert {
        text: line for text, line in lines.items() if line != wanted[text] and (line != 0 or not wanted[text])
    } == {}


def test_the_broad_rules_that_codex_deletes(world):
    programs = (
        "/bin/bash /bin/sh /bin/zsh /bin/dash /usr/bin/env bash sh zsh dash fish ksh cmd cmd.exe powershell pwsh "
        "powershell.exe pwsh.exe bun deno node nodejs npm npx pnpm yarn julia lua perl php ruby Rscript osascript "
        "py pypy pypy3 python python2 python3 pythonw pyw env git rm sudo xargs ssh make cargo"
    )
    options = "- -3 -c -lc -e -ec -f -r -m /c /k -Command -EncodedCommand -File run eval"
    prefixes = [[program, *rest] for program in programs.split() for rest in ([], *zip(options.split()))]
    lines = [f'prefix_rule(pattern={json.dumps(prefix)}, decision="allow")' for prefix in prefixes]
    world.write({RULES + "default.rules": "\n".join(lines)})
    doomed = {lines[line - 1] for _, _, line in complaints(world)}
    with Codex(world) as codex:
        codex.start_thread()
    assert set(lines) - set(world.read(RULES + "default.rules").split("\n")) == doomed


def test_generated_scripts(world, chance):
    """Only echo and true are allowed, and Codex runs nothing else here."""
    world.write({RULES + "a.rules": POLICY})
    words = [
        "no",
        "ask",
        "a",
        "1",
        "-",
        "'",
        '"',
        "''",
        '"no"',
        "'a b'",
        " ",
        " ",
        " ",
        "; echo ",
        " && true ",
        "|echo ",
    ]
    pieces = words * 3 + [*"\\\n\t#=$*!%+,.:@^~(){}[]é", "0x", "\\\n"]
    scripts = list({chance.choice(["echo ", "echo no ", "true; "]) + glued(chance, pieces, 5): 0 for _ in range(300)})
    with Codex(world, has_model=True) as codex:
        theirs = codex.decisions(scripts)
    assert {script: verdict for script, verdict in theirs.items() if decision(world, script) != verdict} == {}
