"""The real programs load every preset of init without complaint."""

import pytest

from cfgctl.core.quickstart import PRESETS
from scripts.real import claude, codex
from scripts.real.sandbox import Sandbox
from tests.conftest import CLAUDE, CODEX


@pytest.fixture
def written(world, monkeypatch):
    """What init writes. The world's variables are then put back, as they hide where the programs are."""

    def run(program, preset, name):
        assert world.run("init", "--yes", "--program", program, "--preset", preset).status == 0
        monkeypatch.undo()
        return world.read(name)

    return run


@pytest.mark.parametrize("preset", PRESETS)
def test_codex(written, preset):
    with Sandbox({CODEX: written("codex", preset, CODEX)}) as sandbox:
        assert codex.exit_status(sandbox, "--strict-config", "app-server", "--print-startup-config") == 0
        with codex.AppServer(sandbox) as server:
            assert server.read_config()["config"]["web_search"]
            assert not [each for each in server.notifications if "config.toml" in str(each)]


@pytest.mark.parametrize("preset", PRESETS)
def test_claude(written, preset):
    with Sandbox({CLAUDE: written("claude", preset, CLAUDE)}) as sandbox:
        settings = claude.get_settings(sandbox)
    assert not settings.get("errors")
    assert len(settings["effective"]["permissions"]["deny"]) == 7
