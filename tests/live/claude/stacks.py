"""A random stack for each seed: files, a place to start in, variables and flags."""

import json
import random
from typing import Any

from tests.live.claude.documents import EFFORT_WORDS, MODELS, Documents
from tests.support.world import Scenario

USER = "home/.claude/settings.json"
STATE = "home/.claude.json"
MANAGED = "etc/claude-code/managed-settings.json"
DROP_INS = ("10-a.json", "9-b.json", "Z.json", "a.json", ".hidden.json", "c.JSON")
WITNESS = "zzwitness"  # unknown keys are kept, so a file's witness is missing only where the file is not used
# What comes of these depends on a helper program, a server, or whether the machine has bubblewrap.
LEFT_OUT = frozenset(
    ("policyHelper", "policyHelpers", "forceLoginGatewayUrl", "forceRemoteSettingsRefresh", "sandbox.failIfUnavailable")
)
# On its very first start the program migrates, and rewrites, some user settings.
STARTED_BEFORE = {"migrationVersion": 15, "hasResetAutoModeOptInForDefaultOffer": True}
_MODES = ("default", "manual", "plan", "acceptEdits", "dontAsk", "auto", "bypassPermissions")
_BROKEN_TEXTS = ("", " \n", "[]", "null", "7", '"zz"', "{", '{"model": "opus",}', '// zz\n{"model": "opus"}')
_WORKTREE = {
    "tree/.git": "gitdir: $ROOT/repo/.git/worktrees/tree\n",
    "repo/.git/worktrees/tree/gitdir": "$ROOT/tree/.git\n",
    "repo/.git/worktrees/tree/commondir": "../..\n",
    "repo/.git/worktrees/tree/HEAD": "ref: refs/heads/tree\n",
}
_CHECKOUT = {
    "repo/.git/HEAD": "ref: refs/heads/main\n",
    "repo/.git/objects/.keep": "",
    "repo/.git/refs/.keep": "",
}


def random_scenario(seed: int) -> Scenario:
    chance = random.Random(seed)
    documents = Documents(chance, LEFT_OUT)
    scenario = Scenario(cwd=chance.choice(("repo",) * 5 + ("repo/sub", "repo/sub", "tree", "tree/sub", "home")))
    is_checkout = scenario.cwd.startswith("tree") or chance.random() < 0.7
    scenario.files |= (_CHECKOUT if is_checkout else {}) | (_WORKTREE if scenario.cwd.startswith("tree") else {})
    scenario.files |= _random_files(chance, documents, scenario)
    local = "repo/.claude/settings.local.json"
    if is_checkout and local in scenario.files and chance.random() < 0.2:
        scenario.tracked.append(local)
    trusted = chance.choice(("repo", "repo", scenario.cwd, scenario.cwd.partition("/")[0], "", None))
    projects = {} if trusted is None else {f"$ROOT/{trusted}".rstrip("/"): {"hasTrustDialogAccepted": True}}
    state = "config/.claude.json" if "CLAUDE_CONFIG_DIR" in scenario.variables else STATE
    scenario.files[state] = STARTED_BEFORE | {"projects": projects}
    _add_launch(chance, documents, scenario)
    return scenario


def trusted_checkout(cwd: str) -> Scenario:
    """A place with no settings yet."""
    state = STARTED_BEFORE | {"projects": {"$ROOT/repo": {"hasTrustDialogAccepted": True}}}
    return Scenario({STATE: state} | _CHECKOUT | _WORKTREE, cwd=cwd)


def random_settings(seed: int, cwd: str) -> Scenario:
    """Only the files that a running program reads again."""
    chance = random.Random(seed)
    return Scenario(_random_files(chance, Documents(chance, LEFT_OUT), Scenario(cwd=cwd)), cwd=cwd)


def _random_files(chance: random.Random, documents: Documents, scenario: Scenario) -> dict[str, Any]:
    files = {}
    for number, name in enumerate(_settings_files(chance, scenario)):
        is_broken = chance.random() < 0.02
        witness = {f"{WITNESS}{number}": name} if chance.random() < 0.95 else {}
        files[name] = chance.choice(_BROKEN_TEXTS) if is_broken else documents.document() | witness
    return files


def _settings_files(chance: random.Random, scenario: Scenario) -> list[str]:
    odds = {USER: 0.75, MANAGED: 0.45, "repo/given.json": 0.15}
    for folder in ("repo", scenario.cwd.partition("/")[0], scenario.cwd):
        odds |= {f"{folder}/.claude/settings.json": 0.65, f"{folder}/.claude/settings.local.json": 0.45}
    odds |= {f"etc/claude-code/managed-settings.d/{name}": 0.07 for name in DROP_INS}
    if chance.random() < 0.08:
        scenario.variables["CLAUDE_CONFIG_DIR"] = "$ROOT/config"
        odds["config/settings.json"] = 0.9
    return [name for name, likelihood in odds.items() if chance.random() < likelihood]


def _add_launch(chance: random.Random, documents: Documents, scenario: Scenario) -> None:
    variables = {"ANTHROPIC_MODEL": chance.choice(MODELS), "CLAUDE_CODE_EFFORT_LEVEL": chance.choice(EFFORT_WORDS)}
    scenario.variables |= {name: value for name, value in variables.items() if chance.random() < 0.08}
    flags = {
        "--settings": (0.15, json.dumps(documents.document(), indent=1)),
        "--setting-sources": (0.1, ",".join(chance.sample(("user", "project", "local"), chance.randrange(4)))),
        "--model": (0.08, chance.choice(MODELS)),
        "--effort": (0.08, chance.choice(EFFORT_WORDS)),
        "--permission-mode": (0.1, chance.choice(_MODES)),
        "--dangerously-skip-permissions": (0.03, True),
        "--allowedTools": (0.05, chance.choice(("Read", "Bash(git *) Edit", "Bash(a,b),Task", documents.rule()))),
        "--disallowedTools": (0.05, chance.choice(("Write", "Bash(rm *), Edit", documents.rule()))),
    }
    chosen = {flag: value for flag, (likelihood, value) in flags.items() if chance.random() < likelihood}
    if "repo/given.json" in scenario.files:
        chosen["--settings"] = "$ROOT/repo/given.json"
    for flag, value in chosen.items():
        scenario.args += [flag] if value is True else [flag, value]
