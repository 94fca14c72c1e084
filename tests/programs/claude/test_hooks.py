"""Claude Code's hooks, in `files`."""

import pytest

from tests.programs.claude.listing import parts
from tests.support.places import CLAUDE


def hooks(command, **more):
    return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}, **more}


@pytest.mark.parametrize(
    ("user", "managed", "running"),
    [
        ({}, {}, {"user", "managed"}),
        ({"disableAllHooks": True}, {}, {"managed"}),
        ({}, {"disableAllHooks": True}, set()),
        ({}, {"allowManagedHooksOnly": True}, {"managed"}),
        ({"model": 5}, {}, {"managed"}),
    ],
)
def test_which_hooks_run(world, user, managed, running):
    world.write({CLAUDE: hooks("a", **user), "etc/claude-code/managed-settings.json": hooks("b", **managed)})
    listed = parts(world, "hooks")
    assert set(listed) == {("user", "PreToolUse(Bash): a"), ("managed", "PreToolUse(Bash): b")}
    assert {layer for (layer, _), runs in listed.items() if runs} == running
