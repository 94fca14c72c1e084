import pytest

from tests.checks.codes import codes
from tests.support.places import CLAUDE, CODEX, PROJECT, SHARED, TRUSTED

GOOD_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/stop.sh now'}]}]}}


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


def test_a_permission_profile_cancels_the_workspace_table(world):
    world.write({CODEX: 'default_permissions = ":workspace"\n[sandbox_workspace_write]\nnetwork_access = true\n'})
    assert [(found["code"], found["line"]) for found in world.findings()] == [("ignored-key", 3)]
    assert "default_permissions" in world.explain("sandbox_workspace_write.network_access")["note"]


def test_a_key_in_the_place_of_its_variables_name_is_reported_and_not_shown(world):
    key = "sk-" + "a1B2c3D4" * 4
    done = world.write({CODEX: f'[model_providers.a]\nname = "A"\nenv_key = "{key}"\n'}).run("validate")
    assert "takes the name of a variable" in done.out
    assert key not in done.out
