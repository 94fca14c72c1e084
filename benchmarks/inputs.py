"""Generated inputs: a small set-up of all three programs, and ways to make one part of it large."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

Files = dict[str, str]
CODEX, CLAUDE = "home/.codex/config.toml", "home/.claude/settings.json"
CODEXIFY = "home/.codexify/codexify.config.json"
_WORDS = (
    "api", "auth", "billing", "build", "cache", "chart", "deploy", "docs", "events", "export", "gateway", "index",
    "lint", "mail", "media", "orders", "queue", "report", "search", "shop", "store", "sync", "test", "web", "worker",
)  # fmt: skip
_TOOLS = ("npm run", "make", "cargo", "just", "pnpm", "go run", "poetry run", "yarn")


class Input(NamedTuple):
    """`grow` gives the files that take the place of the small ones, or join them."""

    unit: str
    size: int
    grow: Callable[[Files, int, Random], Files]

    @property
    def label(self) -> str:
        return f"{self.size:,} {self.unit}" if self.size else self.unit

    def tenfold(self) -> "Input":
        return self._replace(size=self.size * 10)

    def write(self, root: Path) -> None:
        files = _small()
        for name, text in (files | self.grow(files, self.size, Random(1))).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace("$ROOT", str(root)))


def _json(data: Any) -> str:
    return json.dumps(data, indent=2) + "\n"


def _names(count: int, random: Random) -> Iterator[str]:
    return (f"{random.choice(_WORDS)}-{random.choice(_WORDS)}-{number}" for number in range(count))


def _small() -> Files:
    random = Random(0)
    # "on-failure" and includeCoAuthoredBy are old forms, so that migrate has work to do.
    codex = '# Mine\napproval_policy = "on-failure"\nmodel_reasoning_effort = "high"\nsandbox_mode = "read-only"\n'
    codex += '\n[projects."$ROOT/repo"]\ntrust_level = "trusted"\n' + _server_tables(3, random)
    return {
        "etc/codex/config.toml": 'web_search = "cached"\n',
        CODEX: codex,
        "home/.codex/rules/default.rules": _prefix_rules(10, random),
        CLAUDE: _json({"includeCoAuthoredBy": False, **_claude_settings(random)}),
        "home/.claude.json": _json({"numStartups": 3, "projects": {"$ROOT/repo": {"hasTrustDialogAccepted": True}}}),
        CODEXIFY: _json({"workDir": "$ROOT/repo", "port": 3000}),
        "repo/.git/HEAD": "ref: refs/heads/main\n",
        "repo/AGENTS.md": _prose(200, random),
        "repo/.codex/config.toml": 'sandbox_mode = "workspace-write"\n',
        "repo/.claude/settings.json": _json(_claude_settings(random)),
        "repo/.claude/settings.local.json": _json({"permissions": {"allow": ["Bash(git status)"]}}),
    }


def _prose(words: int, random: Random) -> str:
    return " ".join(random.choices(_WORDS, k=words)) + ".\n"


def _server_tables(count: int, random: Random) -> str:
    return "".join(
        f'\n[mcp_servers.{name}]\ncommand = "{name}"\nargs = ["--port", "{random.randrange(2000, 9000)}"]\n'
        + random.choice(("", "enabled = false\n", "startup_timeout_sec = 20\n", 'env = { LOG = "info" }\n'))
        for name in _names(count, random)
    )


def _prefix_rules(count: int, random: Random) -> str:
    return "".join(
        f"prefix_rule(pattern = {json.dumps([*random.choice(_TOOLS).split(), name])}, "
        f'decision = "{random.choice(("allow", "allow", "prompt", "forbidden"))}")\n'
        for name in _names(count, random)
    )


def _permissions(count: int, random: Random) -> dict[str, list[str]]:
    forms = (
        "Bash({tool} {name} *)", "Bash({tool} {name}:*)", "Bash({tool} {name})", "Read(./{name}/**)",
        "Edit(/src/{name}/*.ts)", "WebFetch(domain:{name}.example.com)", "mcp__{name}__search",
    )  # fmt: skip
    lists: dict[str, list[str]] = {}
    for name in _names(count, random):
        rule = random.choice(forms).format(tool=random.choice(_TOOLS), name=name)
        lists.setdefault(random.choice(("allow", "allow", "allow", "ask", "deny")), []).append(rule)
    return lists


def _claude_settings(random: Random) -> dict[str, Any]:
    hook = {"type": "command", "command": f"{random.choice(_TOOLS)} {random.choice(_WORDS)}"}
    optional = {
        "env": {f"{word.upper()}_LEVEL": str(random.randrange(99)) for word in random.sample(_WORDS, 3)},
        "hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [hook | {"timeout": random.randrange(5, 90)}]}]},
        "model": random.choice(("sonnet", "opus", "haiku")),
        "cleanupPeriodDays": random.randrange(7, 90),
        "respectGitignore": random.random() < 0.5,
        "sandbox": {"enabled": False, "excludedCommands": random.sample(_WORDS, 2)},
    }
    chosen = dict(random.sample(list(optional.items()), random.randrange(1, len(optional))))
    return {"permissions": _permissions(random.randrange(4, 24), random), **chosen}


def _projects(small: Files, count: int, random: Random) -> Files:
    tables = (f'\n[projects."/srv/{name}"]\ntrust_level = "trusted"\n' for name in _names(count, random))
    return {CODEX: small[CODEX] + "".join(tables)}


def _tables(small: Files, count: int, random: Random) -> Files:
    return {CODEX: small[CODEX] + _server_tables(count, random)}


def _rules(small: Files, count: int, random: Random) -> Files:
    return {
        CLAUDE: _json(json.loads(small[CLAUDE]) | {"permissions": _permissions(count, random)}),
        "home/.codex/rules/default.rules": _prefix_rules(count, random),
    }


def _state(small: Files, megabytes: int, random: Random) -> Files:
    state = json.loads(small["home/.claude.json"])
    for name in _names(megabytes * 100, random):  # about 10 kB each
        history = [{"display": _prose(random.randrange(5, 37), random), "pastedContents": {}} for _ in range(48)]
        state["projects"][f"/srv/{name}"] = {"allowedTools": [], "history": history, "lastCost": random.random()}
    return {"home/.claude.json": _json(state)}


def _skills(small: Files, count: int, random: Random) -> Files:
    return {f"repo/.agents/skills/{name}/SKILL.md": _skill(name, random) for name in _names(count, random)}


def _skill(name: str, random: Random) -> str:
    return f"---\nname: {name}\ndescription: {_prose(15, random)}---\n\n{_prose(random.randrange(50, 500), random)}"


def _settings_files(small: Files, count: int, random: Random) -> Files:
    return {
        f"repo/packages/{name}/.claude/settings.json": _json(_claude_settings(random)) for name in _names(count, random)
    }


def _mixed_files(small: Files, count: int, random: Random) -> Files:
    kinds: dict[str, Callable[[str], str]] = {
        ".claude/settings.json": lambda name: _json(_claude_settings(random)),
        ".mcp.json": lambda name: _json({"mcpServers": {name: {"command": name, "args": random.sample(_WORDS, 2)}}}),
        ".codex/config.toml": lambda name: f'model = "{name}"\n' + _server_tables(random.randrange(4), random),
        ".codex/rules/team.rules": lambda name: _prefix_rules(random.randrange(1, 12), random),
        ".agents/skills/release/SKILL.md": lambda name: _skill(name, random),
        "AGENTS.md": lambda name: _prose(random.randrange(50, 500), random),
    }
    places = [(name, random.choice(list(kinds))) for name in _names(count, random)]
    return {f"repo/packages/{name}/{kind}": kinds[kind](name) for name, kind in places}


SMALL = Input("small", 0, lambda small, size, random: {})
PROJECTS = Input("projects", 1000, _projects)
TABLES = Input("server tables", 1000, _tables)
RULES = Input("rules", 1000, _rules)
STATE = Input("MB of ~/.claude.json", 3, _state)
SKILLS = Input("skills", 200, _skills)
SETTINGS_FILES = Input("settings files", 1000, _settings_files)
MIXED_FILES = Input("files of six kinds", 1000, _mixed_files)
