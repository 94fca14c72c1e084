import os
import subprocess
import sys

import pytest

from cfgctl import programs
from scripts.manual import COMMANDS, examples, options
from tests.support.places import CLAUDE, CODEX


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_every_option_and_an_example(world, name):
    done = world.run(name, "--help")
    assert done.status == 0
    assert all(flag in done.out for option in options(COMMANDS[name]) for flag in option.opts)
    assert examples(COMMANDS[name])[0] in done.out


def test_version_names_the_releases(world):
    out = world.run("--version").out
    assert all(f"{program.title} {program.catalog.release}" in out for program in programs.ALL)


@pytest.mark.parametrize(
    "argv",
    [["nonsense"], ["set", "model"], ["get", "-C", "missing"], ["get", "--program", "x"], ["get", "--args", "'"]],
)
def test_bad_usage_is_status_2(world, argv):
    done = world.run(*argv)
    assert (done.status, bool(done.err)) == (2, True)


def test_a_closed_pipe_ends_quietly(world):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(world.command("get"), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_another_locale_gives_the_same_answer(world):
    world.write({"repo/é ü/.keep": "", CODEX: 'model = "modèle 日本"\n'})
    variables = {**os.environ, "LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert world.spawn("get", "model", "-C", "é ü", env=variables).stdout == "modèle 日本\n"
    assert world.spawn("explain", "-C", "é ü", env=variables).returncode == 0


@pytest.mark.parametrize(
    "argv", [["get", "approval_policy"], ["explain", "permissions.deny", "--json"], ["validate", "."]]
)
def test_everyday_commands_import_nothing_heavy(world, argv):
    world.write({CODEX: 'model = "m"\n', CLAUDE: {"permissions": {"deny": ["WebFetch"]}}})
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "cfgctl", *argv], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"rich", "jsonschema", "questionary", "tomlkit", "yaml", "starlark", "tree_sitter", "msgspec"}
    assert (done.returncode, "cfgctl.model.keys" in imported, imported & heavy) == (0, True, set())


@pytest.mark.parametrize("closed", [0, 1, 2])
@pytest.mark.parametrize("argv", [["validate"], ["set", "model", "b"], ["explain"]])
def test_a_closed_stream_changes_no_status(world, argv, closed):
    done = world.write({CODEX: 'model = "a"'}).spawn(*argv, preexec_fn=lambda: os.close(closed))
    assert (done.returncode, done.stderr) == (0, "")


def test_with_no_home_paths_are_checked_and_writes_refused(world, monkeypatch):
    monkeypatch.delenv("HOME")
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)  # as for a user whom the system does not list
    assert (world.run("validate", ".").status, world.run("set", "model", "b").status) == (0, 2)
    assert os.listdir() == [".git"]


@pytest.mark.parametrize("odd", ["a\\ud800", "a\\u0000", "\\udfff"])
def test_odd_strings_anywhere_cause_no_traceback(world, odd):
    hooks = '{"Stop": [{"hooks": [{"type": "command", "command": "/X"}]}]}'
    rules = '{"deny": ["Read(X)", "Bash(X)", "X"], "additionalDirectories": ["X"]}'
    settings = f'{{"env": {{"X": "X", "CLAUDE_CONFIG_DIR": "X"}}, "X": 1, "hooks": {hooks}, "permissions": {rules}}}'
    for file in (CLAUDE, "repo/.claude/settings.json"):
        world.write({file: settings.replace("X", odd), "home/.claude.json": f'{{"projects": {{"/{odd}": {{}}}}}}'})
    world.write({CODEX: 'features.collab = true\nlog_dir = "\\u0000"\n[projects."/\\u0000"]\ntrust_level = "trusted"'})
    runs = [
        ["explain"],
        ["get"],
        ["files"],
        ["validate"],
        ["validate", ".", "--format", "sarif"],
        ["migrate", "--write"],
    ]
    runs += [["set", "model", "x"], ["init", "--yes"], ["explain", "--command", "cat x"], ["undo", "--dry-run"]]
    assert {world.run(*argv, "--program", name).status for argv in runs for name in ("claude", "codex")} <= {0, 1, 2}


@pytest.mark.parametrize("argv", [["zz", "-5", "--force"], ["--force", "zz", "--", "-5"]])
def test_a_negative_number_is_a_value(world, argv):
    assert (world.run("set", *argv).status, world.read(CODEX)) == (0, "zz = -5\n")


def test_a_mistyped_option_is_not_taken_for_the_value(world):
    assert (world.run("set", "model", "--dryrun").status, (world.root / CODEX).exists()) == (2, False)


@pytest.mark.parametrize("item", ["-5", "-1h", "-5C.."])
def test_a_word_that_starts_like_a_negative_number_is_a_value(world, item):
    assert world.run("set", "notify", "--add", item).status == 0
    assert world.explain("notify")["value"] == [item]


@pytest.mark.parametrize("words", [["-Dpath=x"], ["-host"], ["- be short"], ["--dryrun", "--"], ["x", "--forse"]])
def test_any_other_word_with_a_dash_is_an_unknown_option(world, words):
    done = world.run("set", "developer_instructions", *words)
    assert (done.status, done.out) == (2, "")
    assert "No such option" in done.err
    assert not (world.root / "home/.codex").exists()


def test_each_program_of_init_says_whether_it_was_written(world):
    world.write({"home/.codex/config.toml": "", "home/.claude/settings.json": {}})
    assert [each["written"] for each in world.run("init", "--yes", "--json").json["programs"]] == [True, True]


def test_help_that_cannot_be_printed_is_one_failure(world):
    with open("/dev/full", "w") as full:
        done = subprocess.run(world.command("--help"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
