"""Which AGENTS.md files load. The live tests put the same tables to Codex."""

import os

from tests.programs.codex.cases.common import WORKTREE, Case
from tests.support.places import CODEX, PROJECT, TRUSTED
from tests.support.world import Link

PERSONAL, TOP, SUB = "home/.codex/AGENTS.md", "repo/AGENTS.md", "repo/sub/AGENTS.md"
UNTRUSTED = TRUSTED.replace('"trusted"', '"untrusted"')
INSTRUCTION_LAYOUTS = {
    "a blank override hides only a project's file": Case(
        {PERSONAL: "a", "home/.codex/AGENTS.override.md": " \n", TOP: "a", "repo/AGENTS.override.md": "", SUB: "a"},
        [PERSONAL, SUB],
        "repo/sub",
    ),
    "what is blank": Case({PERSONAL: "\ufeff", TOP: "\x1c", SUB: "\xa0"}, [PERSONAL, TOP], "repo/sub"),
    "bad UTF-8": Case({PERSONAL: b"\xff", TOP: b"\xff"}, [PERSONAL, TOP]),
    "a loop drops the project": Case({PERSONAL: "a", TOP: "a", SUB: Link("AGENTS.md")}, [PERSONAL], "repo/sub"),
    "a link to nothing": Case({TOP: "a", "repo/AGENTS.override.md": Link("nothing")}, [TOP]),
    "a link to a device": Case({TOP: "a", "repo/AGENTS.override.md": Link(os.devnull)}, [TOP]),
    "a huge file": Case({TOP: b"a" * 17_000_000, SUB: "a"}, [TOP], "repo/sub"),
    "a blank start is free": Case(
        {CODEX: "project_doc_max_bytes = 3", TOP: "   a", SUB: "abcd", "repo/sub/a/AGENTS.md": "a"},
        [SUB],
        "repo/sub/a",
    ),
    "fallbacks": Case(
        {CODEX: 'project_doc_fallback_filenames = ["./a.md", " b.md "]', "repo/a.md": "a", "repo/b.md": "b"},
        ["repo/b.md"],
    ),
    "names never read": Case({"repo/CLAUDE.md": "a", "repo/agents.md": "a", "repo/.codex/AGENTS.md": "a"}, []),
    "untrusted": Case({CODEX: UNTRUSTED, PERSONAL: "a", TOP: "a"}, [PERSONAL]),
    "untrusted worktree": Case(WORKTREE | {CODEX: UNTRUSTED, "tree/AGENTS.md": "a"}, [], "tree"),
    "a root needs no HEAD": Case({"repo/sub/.git/a": "", TOP: "a", SUB: "a"}, [SUB], "repo/sub/a"),
    "a project's own budget": Case({CODEX: TRUSTED, PROJECT: "project_doc_max_bytes = 0", TOP: "a"}, []),
    "started in the home": Case({PERSONAL: "a"}, [PERSONAL, PERSONAL], "home/.codex"),
}
