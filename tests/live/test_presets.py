"""The real programs load every preset of init without complaint."""

import pytest

from cfgctl.model.answers import PRESETS
from scripts.real import claude, codex
from scripts.real.sandbox import Sandbox
from tests.support.places import CLAUDE, CODEX


def written(world, program, preset, name):
    assert world.run("init", "--yes", "--program", program, "--preset", preset).status == 0
    return world.read(name)


@pytest.mark.parametrize("preset", PRESETS)
def test_codex(world, preset):
    with Sandbox({CODEX: written(world, "codex", preset, CODEX)}) as sandbox:
        assert codex.exit_status(sandbox, "--strict-config", "app-server", "--print-startup-config") == 0
        with codex.AppServer(sandbox) as server:
            assert server.read_config()["config"]["web_search"]
            assert not [each for each in server.notifications if "config.toml" in str(each)]


@pytest.mark.parametrize("preset", PRESETS)
def test_claude(world, preset):
    with Sandbox({CLAUDE: written(world, "claude", preset, CLAUDE)}) as sandbox:
        settings = claude.get_settings(sandbox)
    assert not settings.get("errors")
    assert len(settings["effective"]["permissions"]["deny"]) == 7
