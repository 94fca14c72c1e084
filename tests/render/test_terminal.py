"""What reaches a terminal."""

import os

import pexpect
import pytest
from rich.cells import cell_len

from cfgctl.render.layout import wrapped
from tests.support.places import CLAUDE, CODEX


def test_text_from_a_file_cannot_drive_the_terminal(world):
    world.write({CODEX: 'model = "\\u001b]0;x\\u0007\\u009b"\n"\\u001b[2J" = 1\n'})
    for argv in (["explain"], ["explain", "model"], ["validate"], ["explain", "--json"]):
        assert not set(world.run(*argv).out) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(("variables", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_and_lines_that_fit(world, variables, is_coloured):
    world.write({CODEX: 'approval_policy = "never"\n'})
    program, *argv = world.command("explain", "approval_policy")
    out = pexpect.spawn(program, argv, env={**os.environ, **variables}, dimensions=(24, 80)).read().decode()
    assert ("\x1b[" in out) is is_coloured
    assert is_coloured or max(map(len, out.splitlines())) <= 80


def on_80_columns(world, *argv):
    program, *argv = world.command(*argv)
    shown = pexpect.spawn(program, argv, env={**os.environ, "NO_COLOR": "1"}, dimensions=(24, 80))
    return shown.read().decode().splitlines()


def test_wide_characters_line_up_and_a_wide_row_does_not_push_the_others(world):
    world.write({CLAUDE: {"language": "日本語", "model": "opus", "outputStyle": "a style " * 6}})
    rows = [row for row in on_80_columns(world, "explain") if row.lstrip().startswith(("language =", "model ="))]
    assert [row[-2:] for row in rows] == [":2", ":3"]
    assert len({cell_len(row) for row in rows}) == 1


def test_a_path_with_spaces_and_a_suggested_command_stay_on_one_line(world):
    folder = "a long folder name that goes on/and on with spaces/長い名前のフォルダ/.claude"
    world.write({f"repo/{folder}/settings.json": {"permissions": {"deny": ["Write(x)"]}}})
    lines = on_80_columns(world, "validate", folder)
    assert f"    cfgctl migrate '{folder}/settings.json' --unsafe" in lines
    assert any(f"/{folder}" in row for row in wrapped(f"It is read from /{folder} and from nowhere else.", 30))
