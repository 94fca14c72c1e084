"""Which program a command is about."""

import pytest

from tests.support.places import CLAUDE, CODEX


@pytest.mark.parametrize(
    ("files", "key", "programs"),
    [
        ([], "model", ["codex"]),
        ([CLAUDE], "model", ["claude"]),
        ([CLAUDE, CODEX], "model", ["codex", "claude"]),
        ([CODEX], "permissions.deny", ["claude"]),
        ([CLAUDE], "permissions.mine.extends", ["codex"]),
        ([CODEX], "port", ["codexify"]),
        ([CODEX], "includeCoAuthoredBy", ["claude"]),
        ([CODEX], "cleanupPeriodDay", ["claude"]),
    ],
)
def test_the_key_and_then_the_files_choose_the_program(world, files, key, programs):
    answer = world.write(dict.fromkeys(files, "")).explain(key)
    assert [each["program"] for each in answer.get("programs", [answer])] == programs


def test_get_asks_which_program_when_several_could_be_meant(world, monkeypatch):
    world.write({CODEX: 'model = "a"', CLAUDE: {"model": "b"}})
    done = world.run("get", "model")
    assert (done.status, "--program" in done.err) == (2, True)
    monkeypatch.setenv("CFGCTL_PROGRAM", "claude")
    assert world.run("get", "model").out == "b\n"
