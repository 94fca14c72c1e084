import os
import shlex

import pytest

from tests.support.places import CLAUDE, CODEX, PROJECT, TRUSTED


def test_answer_comes_with_every_layer_and_its_reason(world):
    world.write({CODEX: '# mine\napproval_policy = "on-request"\n', PROJECT: 'approval_policy = "never"\n'})
    answer = world.explain("approval_policy")
    assert (answer["program"], answer["loads"], answer["value"]) == ("codex", True, "on-request")
    assert answer["origin"] == {"layer": "user", "file": f"$ROOT/{CODEX}", "line": 2}
    assert [(entry["state"], entry["layer"]) for entry in answer["entries"]] == [
        ("ignored", "project"),
        ("effective", "user"),
        ("shadowed", "default"),
    ]
    assert answer["entries"][0]["reason"] == "the project is not trusted"


def test_text_gives_answer_then_evidence_then_next_step(world):
    world.write({CODEX: TRUSTED, PROJECT: 'approval_policy = "never"\n'})
    lines = world.run("explain", "approval_policy").out.splitlines()
    assert lines[0] == 'approval_policy = "never"'
    assert lines[3].split() == ["effective", "project", ".codex/config.toml:1", '"never"']
    assert "  cfgctl set approval_policy VALUE --layer project" in lines
    assert "MDM" in lines[-1]


def test_the_suggested_command_makes_the_project_count(world):
    world.write({PROJECT: 'model = "m"\n'})
    command = next(line for line in world.run("explain", "model").out.splitlines() if "trust_level" in line)
    assert world.run(*shlex.split(command)[1:]).status == 0
    assert world.run("get", "model").out == "m\n"


def test_each_item_of_a_joined_list_has_its_own_line(world):
    world.write({CLAUDE: {"permissions": {"deny": ["WebFetch", "Read(.env)"]}}})
    world.write({"repo/.claude/settings.json": {"permissions": {"deny": ["Bash(rm *)"]}}})
    rows = [line.split() for line in world.run("explain", "permissions.deny").out.splitlines()]
    assert ["effective", "user", "~/.claude/settings.json:5", '"Read(.env)"'] in rows
    assert [entry["lines"] for entry in world.explain("permissions.deny")["entries"]] == [[4], [4, 5]]


def test_a_dropped_file_is_told_first_with_what_was_lost(world):
    world.write({CLAUDE: {"cleanupPeriodDays": "30", "permissions": {"deny": ["WebFetch", "Read(.env)"]}}})
    out = world.run("explain", "permissions.deny").out
    assert out.startswith("~/.claude/settings.json:2:3: error")
    assert "dropped, and 2 deny rules with it" in out


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("aproval_policy", "Did you mean approval_policy?"),
        ("permissions.defaultMod", "permissions.defaultMode"),
        ("model_personality", "personality is not set"),
        ("features.codex_hooks", "features.hooks = true"),
        ("network_access", "sandbox_workspace_write.network_access"),
    ],
)
def test_wrong_and_old_keys_lead_to_the_right_one(world, key, said):
    program = ["--program", "claude"] if key.startswith("permissions") else []
    done = world.run("explain", key, *program)
    assert (done.status, said in done.out) == (1, True)


def test_overview_lists_missing_files_and_only_what_differs(world):
    out = world.write({CODEX: 'model = "m"\nfile_opener = "vscode"\n'}).run("explain").out
    assert "no file  system" in out
    assert 'model = "m"' in out
    assert "file_opener" not in out


def test_failures_are_json_too(world):
    done = world.run("get", "a..b", "--json")
    assert (done.status, "not a key" in done.json["error"]) == (2, True)
    assert "error" in world.run("get", "--json", "--nonsense").json


@pytest.mark.parametrize(
    ("make", "status", "cause"),
    [
        (os.mkdir, 1, "folder"),
        (os.mkfifo, 2, "pipe"),
        (lambda path: os.symlink(path, path), 1, "loop"),
        (lambda path: path.write_bytes(b'a = 1\nmodel = "\xe9"'), 1, "config.toml:2: the file is not UTF-8"),
        (lambda path: path.write_text("a = " + "[" * 5000 + "]" * 5000), 2, "nested"),
        (lambda path: path.write_bytes(b"#" * (16 * 1024 * 1024 + 1)), 2, "16 MiB"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(world, make, status, cause):
    (world.root / "home/.codex").mkdir()
    make(world.root / CODEX)
    done = world.run("get", "approval_policy")
    assert (done.status, "config.toml" in done.err, cause in done.err) == (status, True, True)


@pytest.mark.parametrize(
    ("written", "value"),
    [('"""\r\na\r\nb \\\r\n  c"""', "a\r\nb c"), ("'''a\\\r\n\"\"\"b'''", 'a\\\r\n"""b')],
)
def test_a_multi_line_string_keeps_its_windows_line_ends_as_codex_does(world, written, value):
    assert world.write({CODEX: f"instructions = {written}\r\n"}).explain("instructions")["value"] == value


def test_a_key_of_the_requirements_file_is_explained(world):
    world.write({"etc/codex/requirements.toml": 'allowed_sandbox_modes = ["read-only"]', CLAUDE: {}})
    assert world.explain("allowed_sandbox_modes")["origin"]["layer"] == "requirements"
    assert world.run("get", "allowed_sandbox_modes").out == '["read-only"]\n'
    assert "--layer requirements" in world.run("set", "allowed_sandbox_modes", "[]").err


@pytest.mark.parametrize("file", ["other/.claude/settings.json", CLAUDE])
def test_the_suggested_command_changes_the_value_that_was_explained(world, file):
    line = world.write({file: {"model": "a"}, "other/x": ""}).run("explain", "model", "-C", "../other").out
    command = next(row for row in line.splitlines() if row.startswith("  cfgctl set"))
    world.run(*shlex.split(command.replace("VALUE", "b"))[1:])
    assert '"b"' in world.read(file)


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        ("repo/sub/.claude/settings.json", '{"permissions": {"allow": ["Bash(pnpm *)"]}}', "not trusted"),
        ("repo/.claude/settings.json", '{"permissions": {"allow": ["Bash(pnpm *)"]}}', "only when started in"),
        (CLAUDE, '{"permissions": {"allow": ["Bash(pnpm *)"]},}', "dropped"),
        ("repo/.codex/rules/a.rules", 'prefix_rule(["pnpm"])', "not trusted"),
    ],
)
def test_a_matching_rule_that_is_not_in_force_is_shown(world, file, text, why):
    world.write({file: text, "repo/sub/x": ""})
    answer = world.explain("--command", "pnpm test", "-C", "sub", "--program", "codex" if "codex" in file else "claude")
    assert [(row["file"], why in row["note"], row["decides"]) for row in answer["idle_rules"]] == [
        (f"$ROOT/{file}", True, False)
    ]


def test_a_kind_that_is_not_read_is_not_called_empty(world):
    out = world.write({CLAUDE: {}}).run("files", "skills", "--program", "codexify").out
    assert ("does not look at" in out, "finds no" in out) == (True, False)
