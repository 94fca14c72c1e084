"""What holds for every kind of file beside Codex's settings."""

import os

import pytest

from tests.programs.codex.cases.agents import AGENTS, declared, role
from tests.programs.codex.cases.assets import NO_SESSION
from tests.programs.codex.cases.common import complaints, decision, loaded, short
from tests.programs.codex.cases.hooks import COMMAND, HOOKS, hook, inline, saying
from tests.programs.codex.cases.rules import ALLOW, FORBID, RULES
from tests.programs.codex.cases.skills import SKILLS, fenced, skills
from tests.support.places import CODEX


@pytest.mark.parametrize("name", NO_SESSION)
def test_what_stops_codex_is_one_error(world, name):
    world.write(NO_SESSION[name])
    assert [severity for severity, _, _ in complaints(world)] == ["error"]


def test_ignoring_the_user_config_leaves_the_files_beside_it(world):
    world.write({CODEX: inline("a") + declared("q"), HOOKS: saying("b"), RULES + "a.rules": FORBID})
    world.write(role(AGENTS + "a.toml"))
    flag = "--args=--ignore-user-config"
    assert decision(world, "echo no", flag) == "forbidden"
    assert loaded(world, "hooks", flag) == [("echo b", False)]
    assert loaded(world, "agents", flag) == {"r": AGENTS + "a.toml"}


@pytest.mark.parametrize(
    "files",
    [
        *(
            {RULES + "a.rules": text}
            for text in (
                'prefix_rule(["a"], match=["login hunter2"])',
                'x = "a" "hunter2"',
                'x = {}["hunter2"]',
                'fail("hunter2")',
                'int("hunter2")',
                '[].remove("hunter2")',
                'def f(x: int):\n  pass\nf("hunter2")',
                '"hunter2{".format()',
                '"a".index("hunter2")',
            )
        ),
        {SKILLS + "a/SKILL.md": fenced("description: *hunter2")},
        {HOOKS: hook(COMMAND | {"command": "TOKEN=hunter2 true"})},
        role(AGENTS + "a.toml", more='[mcp_servers.a]\nenv = { TOKEN = ["hunter2"] }'),
    ],
    ids=short,
)
def test_no_message_quotes_a_secret(world, files):
    world.write(files)
    said = "".join(world.run(command, "--program", "codex", "--json").out for command in ("files", "validate"))
    assert '"severity"' in said
    assert "hunter2" not in said


@pytest.mark.parametrize("command", ["explain", "get"])
def test_reading_a_key_imports_none_of_this(world, command):
    world.write({CODEX: 'model = "a"\n' + inline("a"), RULES + "a.rules": ALLOW} | skills(SKILLS + "a"))
    imports = world.spawn(command, "model", env={**os.environ, "PYTHONVERBOSE": "1"}).stderr
    assert "import 'cfgctl.programs.codex.settings.resolving'" in imports
    unwanted = ("yaml", "starlark", "tree_sitter", "cfgctl.programs.codex.assets")
    assert [name for name in unwanted if f"import '{name}'" in imports] == []
