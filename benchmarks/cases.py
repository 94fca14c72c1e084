"""What is timed, on which input, and which times are set against each other."""

from typing import NamedTuple

from benchmarks import inputs
from benchmarks.inputs import SMALL, Input


class Task(NamedTuple):
    """In `words`, FILES stands for the settings file of every package, and SCHEMA for the JSON schema."""

    tool: str
    words: str
    before: str = ""  # a cfgctl command that is run first, and not timed
    title: str = ""

    @property
    def label(self) -> str:
        return self.title or f"`{self.tool} {self.words}`"


class Case(NamedTuple):
    task: Task
    input: Input
    on_terminal: bool = False


class Comparison(NamedTuple):
    ours: Task
    other: Task
    input: Input
    must_reach: float | None = None
    goal: float | None = None


def _tab(line: str) -> Task:
    return Task("cfgctl", f"__complete bash 'cfgctl {line}' {line.split()[-1]}", title=f"Tab after `cfgctl {line}`")


EXPLAIN_CODEX = Task("cfgctl", "explain approval_policy")
EXPLAIN_CLAUDE = Task("cfgctl", "explain permissions.defaultMode")
JSON_CODEX, JSON_CLAUDE = (Task("cfgctl", f"{each.words} --json") for each in (EXPLAIN_CODEX, EXPLAIN_CLAUDE))
EXPLAIN_CODEXIFY = Task("cfgctl", "explain port --program codexify")
ALL_OF_CODEX = Task("cfgctl", "explain --program codex")
ALL_OF_CLAUDE = Task("cfgctl", "explain --program claude")
COMMAND_CODEX = Task("cfgctl", "explain --program codex --command 'git push origin main'")
COMMAND_CLAUDE = Task("cfgctl", "explain --program claude --command 'git push origin main'")
GET = Task("cfgctl", "get sandbox_mode")
FILES = Task("cfgctl", "files")
VALIDATE = Task("cfgctl", "validate")
VALIDATE_ONE = Task("cfgctl", "validate .claude/settings.json")
VALIDATE_FILES = Task("cfgctl", "validate FILES")
VALIDATE_FOLDER = Task("cfgctl", "validate .")
SET = Task("cfgctl", "set model_reasoning_effort low")
ADD_RULE = Task("cfgctl", "set permissions.deny --add 'Read(.env)'")
UNSET = Task("cfgctl", "unset model_reasoning_effort")
UNDO = Task("cfgctl", "undo", before=SET.words)
MIGRATE = Task("cfgctl", "migrate --write")
MIGRATE_FOLDER = Task("cfgctl", "migrate .")
INIT = Task("cfgctl", "init --yes --program codex")
TAB_KEY, TAB_NAME, TAB_VALUE = _tab("get sand"), _tab("get mcp_servers."), _tab("set sandbox_mode w")

CODEX = Task("codex", "app-server", title="Codex's `config/read`")
CLAUDE = Task(
    "claude",
    "-p --input-format stream-json --output-format stream-json --verbose",
    title="Claude Code's `get_settings`",
)
SCHEMA_ONE = Task("check-jsonschema", "--schemafile SCHEMA .claude/settings.json", title="check-jsonschema, 1 file")
SCHEMA_FILES = Task("check-jsonschema", "--schemafile SCHEMA FILES", title="check-jsonschema")
AGNIX_ONE = Task("agnix", "--target claude-code .claude/settings.json", title="agnix, 1 file")
AGNIX_FILES = Task("agnix", "--target claude-code FILES", title="agnix")

_TABS = (TAB_KEY, TAB_NAME, TAB_VALUE)
_EDITS = (SET, UNSET, UNDO, MIGRATE, INIT)
_EXPLAINS = (JSON_CODEX, JSON_CLAUDE, EXPLAIN_CODEX, EXPLAIN_CLAUDE, EXPLAIN_CODEXIFY, ALL_OF_CODEX, ALL_OF_CLAUDE)
_ON_SMALL = (*_EXPLAINS, COMMAND_CODEX, COMMAND_CLAUDE, GET, FILES, VALIDATE, VALIDATE_ONE, ADD_RULE, *_EDITS, *_TABS)
# Each of these is also run on ten times the input.
GROWN = {
    inputs.PROJECTS: (EXPLAIN_CODEX, GET, FILES, VALIDATE, *_EDITS, TAB_NAME),
    inputs.TABLES: (EXPLAIN_CODEX, ALL_OF_CODEX, EXPLAIN_CODEXIFY, GET, VALIDATE, SET, TAB_NAME),
    inputs.RULES: (EXPLAIN_CLAUDE, ALL_OF_CLAUDE, COMMAND_CODEX, COMMAND_CLAUDE, VALIDATE, ADD_RULE),
    inputs.STATE: (EXPLAIN_CLAUDE, FILES, VALIDATE),
    inputs.SKILLS: (FILES, VALIDATE),
    inputs.SETTINGS_FILES: (VALIDATE_FILES,),
    inputs.MIXED_FILES: (VALIDATE_FOLDER, MIGRATE_FOLDER),
}
MOST_GROWTH = 12

TARGETS = (
    Comparison(JSON_CODEX, CODEX, SMALL, 1.25, 0.5),
    Comparison(JSON_CLAUDE, CLAUDE, SMALL, 0.65, 0.5),
    Comparison(VALIDATE_ONE, SCHEMA_ONE, SMALL, 0.33, 0.2),
    Comparison(VALIDATE_FILES, SCHEMA_FILES, inputs.SETTINGS_FILES, 0.25, 0.1),
    Comparison(VALIDATE_FILES, AGNIX_FILES, inputs.SETTINGS_FILES, 2.5, 0.5),
)
OTHER_PEERS = (
    Comparison(EXPLAIN_CODEX, CODEX, SMALL),
    Comparison(EXPLAIN_CLAUDE, CLAUDE, SMALL),
    Comparison(ALL_OF_CODEX, CODEX, SMALL),
    Comparison(ALL_OF_CLAUDE, CLAUDE, SMALL),
    Comparison(VALIDATE_ONE, AGNIX_ONE, SMALL),
    *(
        Comparison(ours, peer, size)
        for ours, peer, large in (
            (EXPLAIN_CODEX, CODEX, inputs.PROJECTS),
            (EXPLAIN_CODEX, CODEX, inputs.TABLES),
            (EXPLAIN_CLAUDE, CLAUDE, inputs.RULES),
            (EXPLAIN_CLAUDE, CLAUDE, inputs.STATE),
        )
        for size in (large, large.tenfold())
    ),
    Comparison(VALIDATE_FILES, AGNIX_FILES, inputs.SETTINGS_FILES.tenfold()),
)
_LARGEST_FILES = (inputs.PROJECTS.tenfold(), inputs.TABLES.tenfold())
SET_AGAINST_EXPLAIN = (
    *(Comparison(SET, EXPLAIN_CODEX, size) for size in (SMALL, *_LARGEST_FILES)),
    *(Comparison(ADD_RULE, EXPLAIN_CLAUDE, size) for size in (SMALL, inputs.RULES.tenfold())),
)
TAB_AGAINST_GET = (
    *(Comparison(tab, GET, SMALL, 1.0) for tab in _TABS),
    *(Comparison(TAB_NAME, GET, size, 1.0) for size in _LARGEST_FILES),
)


def every() -> list[Case]:
    pairs = [(task, SMALL) for task in _ON_SMALL]
    pairs += [(task, size) for large, tasks in GROWN.items() for size in (large, large.tenfold()) for task in tasks]
    peers = [Case(comparison.other, comparison.input) for comparison in (*TARGETS, *OTHER_PEERS)]
    on_terminal = [Case(task, size, True) for task, size in pairs if task not in _TABS]
    return list(dict.fromkeys([*(Case(*pair) for pair in pairs), *peers, *on_terminal]))


def is_in_every_round(case: Case) -> bool:
    """The others are too slow or too many for that."""
    return case.input == SMALL or any(case.input == target.input for target in TARGETS)
