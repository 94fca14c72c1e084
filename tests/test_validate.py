import os
import subprocess

import pytest

from tests.conftest import CLAUDE, CODEX, TRUSTED

PROJECT, SHARED = "repo/.codex/config.toml", "repo/.claude/settings.json"
GOOD_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/stop.sh now'}]}]}}


def codes(findings):
    return sorted(finding["code"] for finding in findings)


@pytest.mark.parametrize(
    ("file", "text", "line", "said"),
    [
        (CODEX, '[features]\nhooks = true\n\nmodel = "m"\n', 4, "above the first table"),
        (CODEX, '[projects."/a"]\nsandbox_mode = "read-only"\n', 2, "above the first table"),
        (CODEX, '[mcp.servers.a]\ncommand = "c"\n', 1, "mcp_servers"),
        (CODEX, '[mcpServers.a]\ncommand = "c"\n', 1, "mcp_servers"),
        (CODEX, "[agents]\nmax_thread = 4\n", 2, "agents.max_threads"),
        (CODEX, "brand_new = 1\n", 1, "Codex 0."),
        (CODEX, 'approval_policy = "granular"\n', 1, "is a table"),
        (CODEX, 'approval_policy = "suggest"\n', 1, "cfgctl migrate --unsafe"),
        (CODEX, "[features]\nunified_exec = false\n", 2, "cannot be turned off"),
        (CODEX, '[[hooks]]\nevent = "Stop"\n', 1, "keyed by event"),
        (CODEX, '\nlog_dir = "C:\\Users\\me"\n', 2, "Windows path"),
        (CODEX, "[tui]\n[tui]\n", 2, "written twice"),
        (CODEX, "model = gpt\n", 1, "quotes"),
        (CLAUDE, '{\n"defaultMode": "plan"}', 2, "permissions.defaultMode"),
        (CLAUDE, '{\n"mcpServers": {}}', 2, ".mcp.json"),
        (CLAUDE, '{"permissions": {"deny": [\n"a",\n]}}', 2, "1 deny rule with it"),
        (CLAUDE, '{"hooks": {\n"preToolUse": []}}', 2, "PreToolUse"),
    ],
)
def test_findings_are_placed_and_say_what_to_do(world, file, text, line, said):
    findings = world.write({file: text}).findings()
    assert any(found["line"] == line and said in f"{found['message']} {found['hint']}" for found in findings), findings
    assert not any("***" in f"{found['message']} {found['hint']}" for found in findings)


def test_two_valid_layers_that_clash_are_both_named(world):
    world.write({CODEX: TRUSTED + '[mcp_servers.a]\ncommand = "c"\n', PROJECT: '[mcp_servers.a]\nurl = "u"\n'})
    (finding,) = world.findings()
    assert (finding["file"], finding["related"]["file"]) == (f"$ROOT/{PROJECT}", f"$ROOT/{CODEX}")


def test_an_untrusted_project_is_checked_all_the_same(world):
    done = world.write({PROJECT: "model = 5\n"}).run("validate", "--json")
    assert (done.status, codes(done.json["findings"])) == (1, ["untrusted-project", "wrong-type"])


def test_a_fault_in_a_profile_that_is_not_selected_is_a_warning(world):
    (finding,) = world.write({"home/.codex/ci.config.toml": "model = 5\n"}).findings()
    assert (finding["severity"], "with --profile ci" in finding["message"]) == ("warning", True)
    assert world.run("validate", "--profile", "ci").status == 1


def test_zero_files_is_said(world):
    done = world.run("validate")
    assert (done.status, done.out) == (0, "Checked 0 files: there was nothing to check.\n")


def test_paths_cover_a_monorepo_but_not_vendored_folders_or_home(world):
    world.write({f"repo/{folder}/.claude/settings.json": "{" for folder in ("a", "b/c", "node_modules/x", "vendor")})
    world.write({PROJECT: "[mcp_servers.a]\nenabled = false\n", CODEX: "broken", "repo/a/.codex/Settings.JSON": "{}"})
    result = world.run("validate", ".", "--json").json
    assert result["files"] == 4
    assert codes(result["findings"]) == ["partial-definition", "syntax", "syntax", "unread-file"]


def test_a_run_that_is_shared_among_processes_finds_everything(world):
    for number in range(200):
        world.write({f"repo/{number}/.claude/settings.json": "{", f"repo/{number}/.codex/config.toml": "\nmodel = 5"})
    done = world.spawn("validate", ".")
    assert done.stdout.count("2 | model = 5") == done.stdout.count("[syntax]") == 200
    assert done.stdout.endswith("Checked 400 files: 400 errors.\n")


def test_given_files_that_the_program_merges_are_checked_together(world):
    world.write(
        {PROJECT: '[mcp_servers.a]\ncommand = "c"\n', "repo/x/.codex/config.toml": '[mcp_servers.a]\nurl = "u"\n'}
    )
    world.write({SHARED: {"permissions": {"deny": ["WebSearch"]}}})
    world.write({"repo/.claude/settings.local.json": {"permissions": {"allow": ["WebSearch"]}}})
    assert codes(world.findings(".")) == ["conflict", "covered-rule"]


def test_hooks_and_agents_that_a_given_file_declares_are_checked(world):
    hook = '[[hooks.Stop]]\nhooks = [{ type = "prompt" }]\n'
    world.write({PROJECT: hook + '[agents.a]\nconfig_file = "gone.toml"\n[agents.b]\nconfig_file = "~/b.toml"\n'})
    assert codes(world.findings(".")) == ["bad-agent", "bad-hook"]


def test_a_file_that_lies_elsewhere_needs_its_program(world):
    world.write({"repo/policy.toml": 'allowed_sandbox_modes = ["workspace-write"]\n'})
    assert world.run("validate", "policy.toml").status == 2
    assert world.run("validate", "policy.toml", "--program", "codex", "--layer", "requirements").status == 1
    assert world.run("validate", "missing.toml").status == 2


def test_a_folder_or_pipe_in_a_files_place_hides_no_other_file(world):
    world.write({SHARED + "/x": "", "repo/a/.claude/settings.json": {"model": 5}, "repo/.codex/x": ""})
    os.mkfifo(world.root / PROJECT)
    assert codes(world.findings(".")) == ["over-limit", "unreadable-file", "wrong-type"]


def test_strict_and_waivers(world):
    world.write({SHARED: {"aa": 1, "bb": {"c": 1}}, "repo/old/.claude/settings.json": {"zz": 1}})
    assert [world.run("validate", ".", *options).status for options in ([], ["--strict"])] == [0, 1]
    assert [found["key"] for found in world.findings(".", "--ignore", "unknown-key:bb")] == ["aa", "zz"]
    world.write({"repo/.cfgctl.toml": 'ignore = ["unknown-key:aa", "unknown-key:bb"]\nexclude = ["old"]\n'})
    assert world.run("validate", ".", "--strict").status == 0
    assert world.run("validate", "--ignore", "no-such-code").status == 2
    assert ".cfgctl.toml:2" in world.write({"repo/.cfgctl.toml": "\nignore = 1"}).run("validate").err


def test_hook_scripts_must_exist_and_be_executable(world):
    world.write({SHARED: GOOD_HOOK})
    assert "does not exist" in world.findings(".")[0]["message"]
    assert "not executable" in world.write({"repo/stop.sh": ""}).findings(".")[0]["message"]
    (world.root / "repo/stop.sh").chmod(0o755)
    assert world.findings(".") == []


def test_a_private_file_may_hold_a_secret(world):
    world.write({CLAUDE: {"env": {"A_TOKEN": "abc"}}})
    (world.root / CLAUDE).chmod(0o600)
    assert world.findings() == []


def test_text_from_a_file_cannot_forge_an_annotation(world):
    world.write({"repo/a,b\n::error::/.claude/settings.json": {"x\n::error::forged%0A ##[error]": 1}})
    lines = world.run("validate", ".", "--format", "github").out.splitlines()
    assert len(lines) == 2
    assert lines[0].startswith("::warning file=a%2Cb\\n%3A%3Aerror%3A%3A/.claude/settings.json,line=2,col=3,")
    assert "%0A" not in lines[0]
    assert "##[" not in lines[0]


def test_sarif_has_the_same_findings(world):
    world.write({"repo/a b/.claude/settings.json": {"model": 5}})
    (run,) = world.run("validate", ".", "--format", "sarif").json["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("wrong-type", "error")
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/.claude/settings.json"},
        "region": {"startLine": 2, "startColumn": 3},
    }


def codes_of(world, *argv):
    return [finding["code"] for finding in world.findings(*argv)]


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


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('{"cleanupPeriodDays": 9007199254740991}', 0),
        ('{"cleanupPeriodDays": 9007199254740992}', 1),
        ('{"statusLine": {"type": "command", "command": "x", "padding": 1e19}}', 0),
        ('{"statusLine": {"type": "command", "command": "x", "padding": 1e400}}', 1),
    ],
)
def test_numbers_past_what_javascript_holds(world, text, status):
    assert world.write({"repo/.claude/settings.json": text}).run("validate", ".").status == status


@pytest.mark.parametrize(
    ("name", "said"),
    [("text", "1 finding waived"), ("github", "1 finding waived"), ("json", '"waived": 1'), ("sarif", '"waived": 1')],
)
def test_waived_findings_are_counted(world, name, said):
    world.write({"repo/.claude/settings.json": {"cleanupPeriodDays": "3"}})
    assert said in world.run("validate", ".", "--ignore", "wrong-type", "--format", name).out


def test_sarif_is_fit_for_code_scanning(world):
    world.write({"repo/.mcp.json": {}, "repo/.claude/settings.json": {}})
    (run,) = world.run("validate", "--format", "sarif", "--program", "claude", "--args=--model").json["runs"]
    assert [bool(result["locations"]) for result in run["results"]] == [True, True]
    assert '{{"mcpServers": {{…}}}}' in run["results"][-1]["message"]["text"]
    assert all(rule["help"]["text"] and rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_secret_that_git_tracks_through_a_link_is_reported_as_that(world, version):
    world.write({"dots/claude/a.json": "", "dots/claude/b.json": {"env": {"A_TOKEN": "hunter2"}}})
    world.link(CLAUDE, "$ROOT/dots/claude/b.json").root.joinpath("dots/claude/b.json").chmod(0o600)
    for argv in (["init"], ["add", "claude/a.json"], ["update-index", "--index-version", version]):
        subprocess.run(["git", *argv], cwd=world.root / "dots", check=True, capture_output=True)
    assert world.findings() == []
    subprocess.run(["git", "add", "."], cwd=world.root / "dots", check=True)
    assert ["git tracks" in found["message"] for found in world.findings()] == [True]


TOKEN = "ghp" + "_Zq8Lm3Xk9Rt2Vb7Nc4Wd1Ys6Hf5Jg0PaQeUi"


@pytest.mark.parametrize("argv", [[], ["."]])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".codex/rules/a.rules", f'prefix_rule(["curl", "{TOKEN}"])'),
        ("AGENTS.md", f"Use {TOKEN}."),
        (".claude/settings.json", f'{{"env": {{"A": "{TOKEN}"}},}}'),
        (".claude/settings.json", f'{{"env": {{"A": "{TOKEN}"}}, "env": {{}}}}'),
        (".codex/settings.json", f'{{"a": "{TOKEN}"}}'),
    ],
)
def test_a_token_in_any_shared_file_is_reported(world, file, text, argv):
    assert "exposed-secret" in codes_of(world.write({f"repo/{file}": text}), *argv)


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
