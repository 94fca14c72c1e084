"""The tables that span several kinds of file. The live tests put the same tables to Codex."""

from tests.programs.codex.cases.agents import AGENT_LAYOUTS
from tests.programs.codex.cases.hooks import HOOK_LAYOUTS, inline
from tests.programs.codex.cases.instructions import INSTRUCTION_LAYOUTS
from tests.programs.codex.cases.rules import ALLOW, RULES, required
from tests.programs.codex.cases.skills import SKILL_LAYOUTS
from tests.support.places import CODEX, REQUIREMENTS

LAYOUTS = {"instructions": INSTRUCTION_LAYOUTS, "skills": SKILL_LAYOUTS, "hooks": HOOK_LAYOUTS, "agents": AGENT_LAYOUTS}
NO_SESSION = {
    "rules that are not UTF-8": {RULES + "a.rules": b"#\xff"},
    "a file called rules": {RULES[:-1]: ALLOW},
    "a required prompt hook": {REQUIREMENTS: '[[hooks.Stop]]\nhooks = [{ type = "prompt" }]'},
    "a required bad matcher": {
        REQUIREMENTS: inline("a").replace("Stop", "PreToolUse").replace("]]", ']]\nmatcher="("', 1)
    },
    "a required rule of plain words": required('"echo"'),
    "a required rule that allows": required('{ token = "echo" }', 'decision = "allow"'),
    "a required token and any_of": required('{ token = "echo", any_of = ["a"] }'),
    "a wrong type in [hooks]": {CODEX: inline("a") + 'timeout = "1"'},
}
LAYOUT_NAMES = [(kind, name) for kind, cases in LAYOUTS.items() for name in cases]
