"""Instructions, skills, commands, agents, styles and plugins. tests/live holds the same rules against the program."""

import pytest

from tests.support.places import CLAUDE
from tests.support.world import Link

AGENT, MANIFEST = "repo/.claude/agents/a.md", "repo/p/.claude-plugin/plugin.json"
GUARD = "hooks:\n  PreToolUse:\n    - command: x"


def fenced(*lines):
    return "---\n" + "\n".join(lines) + "\n---\nBody.\n"


def loaded(world, kind, *argv):
    rows = world.run("files", kind, "--program", "claude", "--json", *argv).json["files"]
    return [row["file"].removeprefix("$ROOT/") for row in rows if row["loaded"]]


def told(world, *argv):
    return [(each["severity"], each["code"], each["line"]) for each in world.findings(*argv)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["description: Use when: x", "tools: *"], []),
        (["description: d", "tools:", "\t- Read", "PreToolUse: []"], []),
        (['description: "\\ud83d\\ude00 \u2028\x9d"', "hooks: false", "tools:", "  -\tRead"], []),
        (['description: "a', 'b"'], [("error", "syntax", 4)]),
        (["description: a --- b", "tools: Read"], [("warning", "syntax", 3)]),
        (["description: d", "allowed-tools: Read"], [("warning", "unknown-key", 4)]),
        (["description: d", "tools: bash"], [("warning", "bad-agent", 4)]),
        (["description: d", "tools: Read, LS"], [("note", "removed-key", 4)]),
        (['description: "a" b'], [("error", "syntax", 3)]),
        (["description: [a, b]", "tools: *"], [("error", "bad-agent", 3)]),
        (["model: opus"], [("error", "bad-agent", 1)]),
        (["description: d", "hooks: []"], [("error", "bad-agent", 4)]),
        (["description: d", GUARD], [("error", "bad-agent", 4)]),
        (["description: d", GUARD.replace("PreToolUse", "PermissionRequest")], [("error", "bad-agent", 4)]),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_an_agents_front_matter(world, lines, expected, saved):
    world.write({AGENT: saved(fenced("name: a", *lines))})
    assert told(world) == told(world, ".") == expected
    assert loaded(world, "agents") == [AGENT] * all(severity != "error" for severity, _, _ in expected)


def test_the_users_skill_and_the_projects_agent_win(world):
    for folder in ("home", "repo"):
        world.write({f"{folder}/.claude/{name}": fenced("name: a", "description: d") for name in NAMESAKES})
    assert loaded(world, "skills") == ["home/.claude/skills/a/SKILL.md"]
    assert loaded(world, "commands") == []
    assert loaded(world, "agents") == [AGENT]
    assert loaded(world, "styles") == ["repo/.claude/output-styles/a.md"]


NAMESAKES = ("skills/a/SKILL.md", "commands/a.md", "agents/a.md", "output-styles/a.md")


def test_a_skill_at_the_wrong_depth_is_reported_unless_it_lies_inside_another(world):
    world.write({f"repo/.claude/skills/{name}/SKILL.md": "x" for name in ("group/a", "b", "b/example")})
    assert [each["file"] for each in world.findings(".")] == ["$ROOT/repo/.claude/skills/group/a/SKILL.md"]


def test_instructions_load_in_order_with_their_imports(world):
    names = [
        "home/.claude/CLAUDE.md",
        "repo/CLAUDE.md",
        "repo/a b.md",
        "repo/.claude/rules/r.md",
        "repo/CLAUDE.local.md",
    ]
    world.write(dict.fromkeys([*names, "repo/AGENTS.md", "repo/code.md", "far.md"], "x"))
    world.write(
        {"repo/CLAUDE.md": "@a\\ b.md, `@code.md` @../far.md", "repo/.claude/rules/w.md": fenced("paths: *.ts")}
    )
    assert loaded(world, "instructions") == names
    assert [each["message"][:21] for each in world.findings("--program", "claude")] == ["the import @../far.md"]


@pytest.mark.parametrize(
    "settings", [{"claudeMdExcludes": ["**/{CLAUDE,x}.md"]}, {"permissions": {"deny": ["Read(CLAUDE.md)"]}}]
)
def test_agents_md_stands_in_for_a_file_that_is_kept_out(world, settings):
    world.write({"repo/CLAUDE.md": "a", "repo/AGENTS.md": "b", CLAUDE: settings})
    assert loaded(world, "instructions") == ["repo/AGENTS.md"]


def test_a_plugins_files_are_checked_with_its_manifest(world):
    world.write({MANIFEST: {"name": "p"}, "repo/p/.mcp.json": {"docs": {"type": "http", "url": "https://example.com"}}})
    world.write({"repo/p/agents/a.md": fenced("allowedTools: Read"), "repo/p/hooks/hooks.json": {"Stop": []}})
    assert told(world, ".") == [("warning", "unknown-key", 2), ("error", "bad-hook", 1)]
    world.write({"repo/.cfgctl.toml": 'exclude = ["p/hooks"]'})
    assert told(world, ".") == [("warning", "unknown-key", 2)]


def test_a_plugin_cannot_have_a_file_outside_the_repository_read(world):
    world.write({MANIFEST: {"name": "p"}, "repo/p/agents": Link("$ROOT/far"), "far/a.md": fenced("allowedTools: Read")})
    assert [code for _, code, _ in told(world, ".")] == ["unchecked-file"]


@pytest.mark.parametrize(("manifest", "count"), [({"name": "p"}, 2), ({"name": "p", "dependencies": ["q"]}, 0)])
def test_a_plugin_is_given_by_a_flag(world, manifest, count):
    world.write({MANIFEST: manifest, "repo/p/commands/c.md": "x"})
    assert len(loaded(world, "plugins", "--args=--plugin-dir p")) == count


@pytest.mark.parametrize(
    ("matcher", "command", "count"),
    [("Edit|Write(*.py)", "true", 1), ("Bash(.*)|Read(Mcp.*)", "true", 0), ("Edit", 'wc "$CLAUDE_FILE_PATH"', 1)],
)
def test_hooks_that_are_valid_and_miss(world, matcher, command, count):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    assert len(world.write({CLAUDE: {"hooks": {"PostToolUse": [group]}}}).findings()) == count


def test_an_ignore_file_and_a_bare_excluded_command_protect_and_cover_nothing(world):
    world.write({"repo/.claudeignore": "private/\n", CLAUDE: {"sandbox": {"excludedCommands": ["mkdir", "git *"]}}})
    assert [code for _, code, _ in told(world)] == ["dead-rule", "unread-file"]


@pytest.mark.parametrize(
    "members",
    [
        {"hooks": {"hooks": {"PreToolUse": [{"hooks": []}]}}},
        {"mcpServers": {"a": {"url": "https://example.com"}}},
        {"commands": [{"path": "./c.md"}]},
        {"dependencies": {}},
        {"userConfig": {"k": {"description": "d"}}},
        {"lspServers": {"go": {"command": "gopls"}}},
        {"agents": ["./agents"]},
    ],
)
def test_what_loses_a_plugin_in_a_manifest_loses_it_in_a_marketplace_too(world, members):
    world.write({MANIFEST: {"name": "p"} | members}).write(marketplace({"source": "./q"} | members))
    assert [(severity, code) for severity, code, _ in told(world, ".")] == [("error", "bad-plugin")] * 2


def marketplace(entry):
    listed = {"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "p"} | entry]}
    return {"repo/.claude-plugin/marketplace.json": listed}


@pytest.mark.parametrize(("members", "codes"), [({"skills": ["./s"]}, ["bad-plugin"]), ({"mcpServers": {}}, [])])
def test_an_entry_that_is_not_strict_conflicts_with_a_manifest(world, members, codes):
    world.write({MANIFEST: {"name": "p"}}).write(marketplace({"source": "./p", "strict": False} | members))
    assert [code for _, code, _ in told(world, ".")] == codes


def test_a_marketplace_cannot_have_a_plugin_outside_the_repository_read(world):
    world.write({"repo/p": Link("$ROOT/far"), "far/agents/a.md": fenced("allowedTools: Read")})
    assert [code for _, code, _ in told(world.write(marketplace({"source": "./p"})), ".")] == ["unchecked-file"]


def test_a_manifest_behind_a_link_that_leaves_the_repository_is_not_read(world):
    world.write({"repo/.claude-plugin": Link("$ROOT/far"), "far/plugin.json": "{,}"})
    assert [code for _, code, _ in told(world, ".claude-plugin/plugin.json")] == ["unchecked-file"]
