"""Which files validate finds, and what it says of those that it cannot reach."""

import os

import pytest

from tests.checks.codes import codes, codes_of
from tests.support.places import CODEX, PROJECT, SHARED


def test_zero_files_is_said(world):
    done = world.run("validate")
    assert (done.status, done.out) == (0, "Checked 0 files: there was nothing to check.\n")


def test_paths_cover_a_monorepo_but_not_vendored_folders_or_home(world):
    world.write({f"repo/{folder}/.claude/settings.json": "{" for folder in ("a", "b/c", "node_modules/x", "vendor")})
    world.write({PROJECT: "[mcp_servers.a]\nenabled = false\n", CODEX: "broken", "repo/a/.codex/Settings.JSON": "{}"})
    result = world.run("validate", ".", "--json").json
    assert result["files"] == 4
    assert codes(result["findings"]) == ["partial-definition", "syntax", "syntax", "unread-file"]


def test_a_file_that_lies_elsewhere_needs_its_program(world):
    world.write({"repo/policy.toml": 'allowed_sandbox_modes = ["workspace-write"]\n'})
    assert world.run("validate", "policy.toml").status == 2
    assert world.run("validate", "policy.toml", "--program", "codex", "--layer", "requirements").status == 1
    assert world.run("validate", "missing.toml").status == 2


def test_a_folder_or_pipe_in_a_files_place_hides_no_other_file(world):
    world.write({SHARED + "/x": "", "repo/a/.claude/settings.json": {"model": 5}, "repo/.codex/x": ""})
    os.mkfifo(world.root / PROJECT)
    assert codes(world.findings(".")) == ["over-limit", "unreadable-file", "wrong-type"]


def test_linked_folders_are_checked(world):
    world.write({"repo/skills/bad/SKILL.md": "no front matter", "repo/rules/a.rules": "prefix_rule("})
    world.link("repo/.agents/skills", "../skills").link("repo/.codex/rules", "../rules").link("repo/skills/loop", ".")
    assert sorted(codes_of(world, ".")) == ["bad-rule", "bad-skill"]


@pytest.mark.parametrize("argv", [[], ["."]])
@pytest.mark.parametrize(
    "link", [".claude/settings.json", ".claude", ".codex", ".mcp.json", ".agents/skills", ".agents/skills/a"]
)
def test_a_link_to_nothing_is_not_passed(world, link, argv):
    world.link(f"repo/{link}", "gone").link("repo/unrelated", "gone")
    assert [(found["code"], found["file"]) for found in world.findings(*argv)] == [
        ("unchecked-file", f"$ROOT/repo/{link}")
    ]


@pytest.mark.parametrize("argv", [[], ["."]])
def test_a_folder_that_cannot_be_listed_is_not_passed(world, monkeypatch, argv):
    def scandir(folder, real=os.scandir):
        if folder.endswith("repo/.codex/rules"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert codes_of(world.write({"repo/.codex/rules/a.rules": ""}), *argv) == ["unchecked-file"]


@pytest.mark.parametrize("path", [".", ".claude", ".claude/settings.json"])
def test_a_target_outside_the_repository_is_not_quoted(world, path):
    world.write({"out/settings.json": {"private-name": 1}}).link("repo/.claude", "$ROOT/out")
    out = world.run("validate", path).out
    assert ("unchecked-file" in out, "private-name" in out) == (True, False)


@pytest.mark.parametrize(("name", "folder"), [("CODEX_HOME", ".codex"), ("CLAUDE_CONFIG_DIR", ".claude"), ("HOME", "")])
def test_the_result_for_paths_does_not_depend_on_variables(world, monkeypatch, name, folder):
    world.write({"repo/.codex/config.toml": "mcp_servers.a.enabled = false"})
    plain = world.write({"repo/.claude/settings.json": {"permissions": {"defaultMode": "auto"}}}).findings(".")
    monkeypatch.setenv(name, str(world.root / "repo" / folder))
    assert world.findings(".") == plain != []


@pytest.mark.parametrize("folder", ["repo", "home"])
@pytest.mark.parametrize(
    "files",
    [
        {
            ".codex/config.toml": '[agents.r]\ndescription = "d"\nconfig_file = "roles/r.toml"',
            ".codex/roles/r.toml": "a b",
        },
        {".codex/config.toml": 'model_instructions_file = "gone.md"'},
        {".codex/config.toml": "desktop.x = 1e999"},
        {".agents/skills/vendor/SKILL.md": "bad"},
    ],
)
def test_faults_under_a_path_are_found_from_any_folder(world, files, folder):
    world.write({f"repo/{name}": text for name, text in files.items()})
    assert world.run("validate", "$ROOT/repo", "-C", f"$ROOT/{folder}").status == 1


def test_a_dotfiles_repository_is_checked_as_a_users_files(world):
    world.write(
        {"repo/dot_codex/private_config.toml": 'notify = ["x"]\nmodel = 5', "repo/codex/config.toml": "model = 5"}
    )
    assert [each["code"] for each in world.findings(".")] == ["wrong-type"]
    assert [each["code"] for each in world.findings("codex", "--program", "codex", "--layer", "user")] == ["wrong-type"]


def test_a_finding_that_rests_on_a_guessed_layer_says_so(world):
    [found] = world.write({"repo/home/.codex/config.toml": 'notify = ["x"]'}).findings(".")
    assert "--layer user" in found["hint"]


def test_one_skill_name_in_two_roots_is_ambiguous_unless_it_is_one_file(world):
    skill = "---\nname: a\ndescription: d\n---\n"
    world.write({"repo/.agents/skills/a/SKILL.md": skill}).link("repo/.codex/skills/a", "../../.agents/skills/a")
    assert world.findings(".") == []
    world.write({"repo/.codex/skills/b/SKILL.md": skill})
    assert [each["code"] for each in world.findings(".")] == ["ambiguous-skill"] * 2


def test_a_roles_model_is_sent_to_its_own_file(world):
    [found] = world.write({"repo/.codex/config.toml": '[agents.a]\ndescription = "d"\nmodel = "m"'}).findings(".")
    assert "agents.a.config_file" in found["hint"]
