"""Tab completion: what is offered, and what the real shells make of it."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pexpect
import pytest

from cfgctl import programs
from cfgctl.cli.completion.typed_line import TypedLine
from cfgctl.model import Code
from scripts.manual import COMMANDS
from tests.support.places import CLAUDE, CODEX

ODD_NAME = "odd $(touch ran) `touch ran` $HOME *;!x 'q' a:b\\c"
USER_FILE = f"""
model = "private-model"
[mcp_servers.docs]
command = "docs-server"
env = {{ API_TOKEN = "hunter2" }}
[mcp_servers.{json.dumps(ODD_NAME)}]
command = "odd"
[model_providers.corp]
name = "Corp"
[projects."/a/b.c"]
trust_level = "trusted"
"""


@pytest.fixture
def configured(world):
    return world.write(
        {
            CODEX: USER_FILE,
            "home/.codex/ci.config.toml": "",
            "home/.codex/x$(touch ran).config.toml": "",
            "home/.codex/~root.config.toml": "",
            "repo/my notes.toml": "",
            "repo/my-folder/file": "",
            "home/other/.codex/config.toml": '[mcp_servers.elsewhere]\ncommand = "x"\n',
        }
    )


def offers(world, line):
    done = world.run("__complete", "fish", f"cfgctl {line}")
    assert (done.status, done.err) == (0, "")
    return dict(row.split("\t") for row in done.out.splitlines()[1:])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", list(COMMANDS)),
        ("--v", ["--version"]),
        ("nonsense ", []),
        ("validate --st", ["--strict"]),
        ("validate --strict --st", []),
        ("validate --format ", ["text", "json", "github", "sarif"]),
        ("validate --format=s", ["--format=sarif"]),
        ("validate --ignore ", list(map(str, Code))),
        ("validate --ignore bad-value:sandbox_m", ["bad-value:sandbox_mode"]),
        ("get --program ", [program.name for program in programs.ALL]),
        ("set --program claude --layer ", ["user", "project", "local", "managed"]),
        ("get --profile ", ["ci", "x$(touch ran)"]),
        ("get --program claude --profile ", []),
        ("get mcp_servers.d", ["mcp_servers.docs."]),
        ("get mcp_servers.docs.env.", ["mcp_servers.docs.env.API_TOKEN"]),
        ("get mcp_servers.new.comm", ["mcp_servers.new.command"]),
        ("get -C ~/other mcp_servers.e", ["mcp_servers.elsewhere."]),
        ("get mcp_servers.e", []),
        ("get 'projects.\"/a/b.", ['projects."/a/b.c".']),
        ('get projects.\\"/a/b.c\\".tr', ['projects."/a/b.c".trust_level']),
        ("get permissions.defaultM", ["permissions.defaultMode"]),
        ("get cleanupP", ["cleanupPeriodDays"]),
        ("get --program claude sandbox_m", []),
        ("set sandbox_mode ", ["read-only", "workspace-write", "danger-full-access"]),
        ("set --layer user features.apps --dry-run ", ["true", "false"]),
        ("set sandbox_mode -- r", ["read-only"]),
        ("set model_provider ", ["openai", "corp"]),
        ("validate -C ~/other .codex/", [".codex/config.toml"]),
    ],
)
def test_offers(configured, line, expected):
    assert list(offers(configured, line)) == expected


def test_keys_come_one_level_at_a_time_with_their_help(configured):
    offered = offers(configured, "explain sandbox_")
    assert "sandbox_workspace_write." in offered
    assert not any("." in key.rstrip(".") for key in offered)
    assert offered["sandbox_mode"] == programs.ALL[0].catalog.spec("sandbox_mode").help


def test_a_key_that_stops_the_program_can_be_unset_but_is_not_offered_to_set(configured):
    assert "profile" in offers(configured, "unset prof")
    assert "profile" not in offers(configured, "set prof")


@pytest.mark.parametrize("key", ["model", "mcp_servers.docs.command", "mcp_servers.docs.env.API_TOKEN"])
def test_values_in_files_are_never_offered(configured, key):
    assert offers(configured, f"set {key} ") == {}


def test_names_that_hold_secrets_or_control_characters_are_left_out(world):
    world.write({CLAUDE: {"env": {"GOOD": "1", "https://me:hunter2@host": "1", "a\u009bb": "1"}}})
    assert list(offers(world, "get env.")) == ["env.GOOD"]


@pytest.mark.parametrize("line", ["get mcp_servers.", "get -C missing m", "get --program no m", "set a..b "])
def test_broken_files_and_lines_make_no_noise(world, line):
    assert offers(world.write({CODEX: "[mcp_servers.docs\n"}), line) == {}


def test_listed_keys_are_offered_despite_a_broken_file(world):
    assert "sandbox_mode" in offers(world.write({CODEX: "= ="}), "get sand")


def test_a_tab_press_imports_no_heavy_library(configured):
    command = [sys.executable, "-X", "importtime", "-m", "cfgctl", "__complete", "fish", "cfgctl get mcp_servers."]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert "mcp_servers.docs." in done.stdout
    assert imported.isdisjoint({"rich", "tomlkit", "jsonschema", "yaml"})


@pytest.mark.parametrize("text", ["a  b\tc", "a 'b c'd", r'a "b \" \x" c', r"a b\ c \'", "a '' b", """a "'" '"'"""])
def test_lines_are_split_as_a_shell_would(text):
    line = TypedLine(text)
    assert [*line.words, line.last] == shlex.split(text)


SHELLS = {
    "bash": (["--norc", "--noprofile"], 'eval "$(cfgctl completion bash)"'),
    "zsh": (["-f"], 'autoload compinit; compinit -u -D; eval "$(cfgctl completion zsh)"'),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; cfgctl completion fish | source"),
}
# Stands in for cfgctl, so that entering a completed line shows the words that the shell made of it.
RECORDER = """#!/bin/sh
case $1 in __complete | completion) exec {python} -m cfgctl "$@" ;; esac
printf '%s\\n' "$@" > "$HOME/words"
echo "words are" recorded
"""


@pytest.fixture(params=SHELLS)
def shell(request, configured):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    configured.write({"bin/cfgctl": RECORDER.format(python=shlex.quote(sys.executable))})
    (configured.root / "bin/cfgctl").chmod(0o755)
    options, setup = SHELLS[request.param]
    variables = {**os.environ, "PATH": f"{configured.root / 'bin'}:{os.environ['PATH']}", "TERM": "vt100"}
    with pexpect.spawn(request.param, options, env=variables, encoding="utf-8", timeout=60) as child:
        child.sendline(f"{setup}; cfgctl ready")
        child.expect("words are recorded")
        yield child


def entered(shell, world, keystrokes):
    shell.send(f"cfgctl {keystrokes}\r")
    shell.expect("words are recorded")
    return world.read("home/words").splitlines()


def test_real_shell_completes(shell, configured):
    expected = {
        "expl\tmcp_servers.d\tcomm\t--js\t": ["explain", "mcp_servers.docs.command", "--json"],
        "set sandbox_m\twork\t": ["set", "sandbox_mode", "workspace-write"],
        "validate --format=sa\t": ["validate", "--format=sarif"],
        "validate --ignore bad-value:sandbox_m\t": ["validate", "--ignore", "bad-value:sandbox_mode"],
        "get projects.\ttr\t": ["get", 'projects."/a/b.c".trust_level'],
        "validate my\\ \t": ["validate", "my notes.toml"],
        "unset a --file=my\\ \t": ["unset", "a", "--file=my notes.toml"],
        "get -C my\tx": ["get", "-C", "my-folder/x"],
        "validate -C ~/other .co\tco\t": ["validate", "-C", "$ROOT/home/other", ".codex/config.toml"],
    }
    assert {keystrokes: entered(shell, configured, keystrokes) for keystrokes in expected} == expected


def test_real_shell_keeps_names_as_text(shell, configured):
    key = f"mcp_servers.{json.dumps(ODD_NAME)}.command"
    assert entered(shell, configured, 'get mcp_servers.\\"o\tcomm\t') == ["get", key]
    for opening in ("", "'", '"'):
        assert entered(shell, configured, f"get --profile {opening}x\t") == ["get", "--profile", "x$(touch ran)"]
    assert not list(configured.root.rglob("ran"))


def test_real_shell_shows_help(shell):
    shell.send("cfgctl un\t\t")
    assert shell.expect_exact([COMMANDS["unset"].help[:20], pexpect.TIMEOUT]) == 0
