import json
import os
import re
import shlex

import pexpect
import pytest
import tomli

from cfgctl.model.answers import PRESETS
from tests.support.places import CLAUDE, CODEX, CODEXIFY, TRUSTED

DOWN = "\x1b[B"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("program", ["codex", "claude", "codexify"])
def test_every_preset_is_clean_and_twice_is_once(world, program, preset):
    argv = ("init", "--yes", "--program", program, "--preset", preset)
    out = world.run(*argv).out
    assert "In force here" in out
    assert not re.search("danger|bypass|model", out)
    assert world.run("validate", "--json").json == {"files": 1, "waived": 0, "excluded": 0, "findings": []}
    assert "values already" in world.run(*argv).out


def test_codex_gets_comments_under_its_schema_line(world):
    world.run("init", "--yes")
    lines = world.read(CODEX).splitlines()
    assert (lines[0].startswith("#:schema "), lines[1], lines[2][:2]) == (True, "", "# ")


def test_an_existing_file_keeps_all_that_it_has(world):
    world.write({CODEX: 'sandbox_mode = "read-only" # mine\n', CLAUDE: {"permissions": {"deny": ["WebFetch"]}}})
    world.run("init", "--yes")
    assert world.read(CODEX).startswith('sandbox_mode = "read-only" # mine\n')
    assert tomli.loads(world.read(CODEX))["approval_policy"] == "on-request"
    assert json.loads(world.read(CLAUDE))["permissions"]["deny"][:2] == ["WebFetch", "Read(.env)"]


@pytest.mark.parametrize("path", [".env", "a/.env.local", "a/b.pem", "a/secrets/b", "~/.ssh/id"])
def test_the_deny_rules_really_match(world, path):
    world.run("init", "--yes", "--program", "claude")
    assert world.explain("--call", f"Read({path})")["decision"] == "deny"


def test_a_project_is_trusted_only_on_request(world):
    assert "trust_level" in world.run("init", "--yes", "--layer", "project").out
    assert not (world.root / CODEX).exists()
    world.run("init", "--yes", "--layer", "project", "--trust")
    assert world.explain("web_search")["origin"]["layer"] == "project"


def test_a_new_local_file_is_kept_out_of_git_and_undo_takes_both_back(world):
    world.run("init", "--yes", "--layer", "local")
    assert world.read("repo/.claude/.gitignore") == "settings.local.json\n"
    world.run("undo")
    assert not (world.root / "repo/.claude").exists()


def test_a_token_makes_the_file_private_and_is_not_printed(world):
    out = world.write({CODEXIFY: {}}).run("init", "--yes", "--token", "--port", "4000").out
    written = json.loads(world.read(CODEXIFY))
    assert re.fullmatch("[0-9a-f]{64}", written["conversationAuthToken"])
    assert written["conversationAuthToken"] not in out
    assert (written["port"], (world.root / CODEXIFY).stat().st_mode & 0o777) == (4000, 0o600)


def test_no_preset_completes_full_access_without_approvals(world):
    assert (
        world.write({CODEX: 'sandbox_mode = "danger-full-access"\n'}).run("init", "--yes", "--preset", "ci").status == 2
    )


def test_a_port_that_is_asked_for_replaces_the_one_in_the_file(world):
    world.write({CODEXIFY: {"workDir": "/", "port": 1}}).run("init", "--yes", "--port", "2")
    assert json.loads(world.read(CODEXIFY)) == {"workDir": "/", "port": 2}


def test_with_no_terminal_it_names_the_flags(world):
    done = world.run("init")
    assert (done.status, "--yes" in done.err, os.listdir(world.root / "home")) == (2, True, [])


def dialogue(world, *exchanges):
    program, *argv = world.command("init")
    child = pexpect.spawn(program, argv, encoding="utf-8", timeout=60, env={**os.environ, "TERM": "xterm"})
    for question, keys in exchanges:
        child.expect(question)
        child.send(keys)
    rest = child.read()
    return child.wait(), rest


def test_the_dialogue(world):
    status, rest = dialogue(
        world,
        ("Which programs", f"{DOWN} \r"),
        ("Who is this for", f"{DOWN}\r"),
        ("How much freedom", f"{DOWN}\r"),
        ("Trust this project", "y"),
        ("Write this", "y"),
    )
    assert (status, "In force here" in rest) == (0, True)
    assert world.run("get", "approval_policy").out == "never\n"
    assert world.run("get", "permissions.defaultMode").out == "dontAsk\n"


def test_ctrl_c_ends_the_dialogue_quietly(world):
    status, rest = dialogue(world, ("Which programs", "\x03"))
    assert (status, "Traceback" in rest, os.listdir(world.root / "home")) == (130, False, [])


def test_values_that_differ_from_the_preset_are_named_with_working_commands(world):
    world.write({CODEX: 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\nweb_search = "disabled"\n'})
    argv = ["init", "--yes", "--preset", "cautious"]
    out = world.run(*argv).out
    assert "keeps 2 values" in out
    for line in (line for line in out.splitlines() if line.startswith("  cfgctl set")):
        world.run(*shlex.split(line)[1:])
    assert "values already" in world.run(*argv).out
    world.write({CODEX: world.read(CODEX) + TRUSTED, "repo/.codex/config.toml": 'approval_policy = "never"'})
    assert "does not obey approval_policy" in world.run(*argv).out
