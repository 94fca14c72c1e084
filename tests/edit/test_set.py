import pytest

from tests.support.places import CLAUDE, CODEX, CODEXIFY, TRUSTED

REQUIREMENTS = "etc/codex/requirements.toml"


@pytest.mark.parametrize(
    ("argv", "written"),
    [
        (["model", "5"], 'model = "5"\n'),
        (["model_context_window", "-5"], "model_context_window = -5\n"),
        (["hide_agent_reasoning", "true"], "hide_agent_reasoning = true\n"),
        (["notify", '["a", "b"]'], 'notify = ["a", "b"]\n'),
        (["model", '"a"', "--from-json"], 'model = "a"\n'),
        (
            ["mcp_servers.a", '{command = "c", env = {N = "1"}}'],
            '[mcp_servers.a]\ncommand = "c"\n\n[mcp_servers.a.env]\nN = "1"\n',
        ),
        (['projects."/a/b.c".trust_level', "trusted"], '[projects."/a/b.c"]\ntrust_level = "trusted"\n'),
        (["brand_new", "1", "--force"], "brand_new = 1\n"),
    ],
)
def test_values_are_typed_by_the_catalog_and_twice_is_once(world, argv, written):
    assert world.run("set", *argv).status == 0
    assert world.read(CODEX) == written
    assert world.run("set", *argv).out.startswith("No change")


@pytest.mark.parametrize(
    ("argv", "said"),
    [
        (["sandbox_mode", "full"], '"workspace-write"'),
        (["model_context_window", "many"], "an integer"),
        (["notify", "a"], "--add"),
        (["model", "a", "--add"], "not a list"),
        (["aproval_policy", "never"], "Did you mean approval_policy?"),
        (["model_personality", "friendly"], "personality"),
        (["approval_policy", "untrusted"], "trust_level"),
        (["mcp_servers.b", '{comand = "c"}'], "mcp_servers.b.command"),
        (["mcp_servers.a.url", "u"], "command"),
        (["mcp_servers.a", "x"], "must be a table"),
        (["model_provider", "nobody"], "defines"),
        (["model_provider", "ollama", "--layer", "project"], "project file may not"),
        (["sandbox_mode", "danger-full-access"], "requirements.toml allows only"),
        (["model", "m", "--layer", "local", "--program", "codex"], "no local file"),
        (["model", "null", "--from-json", "--force"], "null"),
        (["permissions.deny", "--add", "bash(ls)"], "malformed"),
        (["permissions.defaultMode", "bypassPermissions", "--layer", "project"], "counts only in"),
        (["port", "70000"], "65535"),
    ],
)
def test_refusals_give_the_reason_and_change_nothing(world, argv, said):
    files = {CODEX: '[mcp_servers.a]\ncommand = "c"\n', REQUIREMENTS: 'allowed_sandbox_modes = ["read-only"]\n'}
    done = world.write(files).run("set", *argv)
    assert (done.status, said in done.err) == (2, True), done.err
    assert world.read(CODEX) == files[CODEX]
    assert not any((world.root / name).exists() for name in (CLAUDE, CODEXIFY, "repo/.codex", "repo/.claude"))


def test_faults_already_there_never_block_a_repair(world):
    world.write({CODEX: 'sandbox_mode = "x"\nmodel = 5\n', CLAUDE: {"model": 5, "cleanupPeriodDays": 0}})
    assert world.run("set", "sandbox_mode", "read-only").status == 0
    assert world.run("unset", "model", "--program", "codex").status == 0
    assert world.run("set", "cleanupPeriodDays", "7").status == 0
    assert world.read(CODEX) == 'sandbox_mode = "read-only"\n'


def test_a_file_that_does_not_parse_is_left_alone(world):
    done = world.write({CODEX: "a = 1\nb = \n"}).run("set", "model", "m")
    assert (done.status, "config.toml:2" in done.err, world.read(CODEX)) == (2, True, "a = 1\nb = \n")


def test_bytes_that_would_not_survive_stop_the_edit(world):
    content = b'{"language": "fran\xe7ais"}'
    assert world.write({CLAUDE: content}).run("set", "model", "opus").status == 2
    assert (world.root / CLAUDE).read_bytes() == content


def test_utf16_stays_utf16(world):
    world.write({CLAUDE: '\ufeff{"model": "a"}'.encode("utf-16-le")}).run("set", "model", "b")
    assert (world.root / CLAUDE).read_bytes() == '\ufeff{"model": "b"}'.encode("utf-16-le")


def test_an_outranked_write_names_the_winner(world):
    world.write({CODEX: TRUSTED, "repo/.codex/config.toml": '\nmodel = "p"\n'})
    done = world.run("set", "model", "u")
    assert (done.status, "does not take effect" in done.out, ".codex/config.toml:2" in done.out) == (0, True, True)
    assert world.run("set", "review_model", "u", "--json").json["effective"] is True


def test_a_write_to_an_untrusted_project_says_how_to_trust_it(world):
    assert "trust_level" in world.run("set", "model", "m", "--layer", "project").out
    assert world.read("repo/.codex/config.toml") == 'model = "m"\n'


def test_profile_and_file_choose_the_target(world):
    world.run("set", "model", "m", "--profile", "ci")
    assert world.read("home/.codex/ci.config.toml") == 'model = "m"\n'
    assert "does not read that file" in world.run("set", "model", "m", "--file", "x/.claude/settings.json").out
    assert world.read("repo/x/.claude/settings.json") == '{\n  "model": "m"\n}\n'


def test_list_items(world):
    world.write({CLAUDE: '{"permissions": {"deny": ["bad(", "WebFetch"]}}'})
    for argv in (["--add", "Read(.env)"], ["--add", "Read(.env)"], ["--remove", "WebFetch"], ["--remove", "WebFetch"]):
        assert world.run("set", "permissions.deny", *argv).status == 0
    assert world.read(CLAUDE) == '{"permissions": {"deny": ["bad(", "Read(.env)"]}}'
    assert "never matches" in world.run("set", "permissions.deny", "--add", "Write(x)").out


def test_a_new_list_starts_from_the_default_and_names_the_list_that_it_hides(world):
    world.run("set", "project_root_markers", "--add", ".hg")
    assert world.read(CODEX) == 'project_root_markers = [".git", ".hg"]\n'
    world.write({"etc/codex/config.toml": 'notify = ["a"]\n'})
    assert "replaces notify at $ROOT/etc/codex/config.toml:1" in world.run("set", "notify", "--add", "b").out


def test_a_feature_keeps_its_switch_and_its_options(world):
    world.write({CODEX: "[features]\ncode_mode = true\n"}).run(
        "set", "features.code_mode.default_exec_yield_time_ms", "5"
    )
    assert world.run("get", "features.code_mode").out == "true\n"
    world.run("set", "features.code_mode", "false")
    assert world.run("get", "features.code_mode.default_exec_yield_time_ms").out == "5\n"


def test_an_old_name_that_works_is_reported_as_its_successor(world):
    assert "obeys features.apps = false" in world.run("set", "features.connectors", "false").out


def test_unset(world):
    world.write({CODEX: 'typo = 1\n[mcp_servers.a]\ncommand = "c"\nargs = []\n'})
    statuses = [
        world.run("unset", key).status for key in ("typo", "model", "modle", "mcp_servers.a.command", "mcp_servers.a")
    ]
    assert (statuses, world.read(CODEX)) == ([0, 0, 2, 2, 0], "")


def test_dry_run_shows_the_diff_and_touches_nothing(world):
    out = world.write({CODEX: 'model = "a" # why\n'}).run("set", "model", "b", "--dry-run").out
    assert '-model = "a" # why\n+model = "b" # why\n' in out
    assert world.read(CODEX) == 'model = "a" # why\n'
    assert not (world.root / "home/.local").exists()


def test_arguments_are_appended_and_never_removed_by_guess(world):
    world.write({CODEX: 'notify = ["-e", "A"]\n'}).run("set", "notify", "--add", "--", "-e")
    assert world.run("set", "notify", "--remove", "--", "-e").status == 2
    assert world.read(CODEX) == 'notify = ["-e", "A", "-e"]\n'


@pytest.mark.parametrize(
    ("before", "argv", "deleted"),
    [
        ('{"env": {"A": "1", "B": "2"}}', ["set", "env", '{"A": "1"}'], ["env.B"]),
        ('{"permissions": {"deny": ["A", "B"]}}', ["set", "permissions.deny", '["A"]'], ["1 item of permissions.deny"]),
        ('{"model": "a", "model": "b"}', ["unset", "model"], ["an earlier duplicate of model"]),
        ('{"permissions": {"deny": ["A"]}}', ["set", "permissions", '{"deny": []}'], ["1 item of permissions.deny"]),
        ('{"model": "a"}', ["set", "model", "b"], []),
    ],
)
def test_what_is_deleted_is_named(world, before, argv, deleted):
    assert world.write({CLAUDE: before}).run(*argv, "--json").json["deleted"] == deleted


def test_an_earlier_block_of_the_same_name_is_not_deleted(world):
    text = '{"permissions": {"deny": ["Read(.env)"]}, "permissions": {"allow": ["Read(b)"]}}'
    done = world.write({CLAUDE: text}).run("unset", "permissions.allow")
    assert (done.status, "twice" in done.err, world.read(CLAUDE)) == (2, True, text)


@pytest.mark.parametrize(("value", "said"), [('{"A": "1",}', "trailing comma"), ('{A = "1}', "TOML"), ("x", "object")])
def test_a_mistyped_table_is_not_answered_with_force(world, value, said):
    done = world.write({CLAUDE: {"env": {"A": "1"}}}).run("set", "env", value)
    assert (done.status, said in done.err, "--force" in done.err) == (2, True, False)


@pytest.mark.parametrize(
    ("before", "argv", "is_effective"),
    [
        ("features.codex_hooks = true", ["features.hooks", "false"], True),
        ("features.hooks = true", ["features.codex_hooks", "false"], False),
        ('mcp_servers.a = {command = "x", startup_timeout_sec = 5}', ["mcp_servers.a.startup_timeout_ms", "9"], False),
        ('mcp_servers.a = {command = "x"}', ["mcp_servers.a.startup_timeout_ms", "9"], True),
        ('web_search = "disabled"', ["features.web_search_request", "true"], False),
        ("", ["features.web_search_request", "true"], True),
        ("", ["brand_new", "1", "--force"], False),
        ('sandbox_mode = "read-only"', ["sandbox_workspace_write.network_access", "true"], False),
    ],
)
def test_the_effect_is_that_of_the_spelling_written(world, before, argv, is_effective):
    assert world.write({CODEX: before}).run("set", *argv, "--json").json["effective"] is is_effective


def test_the_effect_is_judged_through_a_link(world):
    world.write({"dotfiles/c.toml": "", "etc/codex/managed_config.toml": 'model = "m"'}).link(
        CODEX, "$ROOT/dotfiles/c.toml"
    )
    assert world.run("set", "model", "b", "--file", "$ROOT/dotfiles/c.toml", "--json").json["effective"] is False


def test_a_program_that_is_not_in_use_does_not_get_another_programs_key(world):
    done = world.write({CLAUDE: {}}).run("set", "mcpServers.docs", '{"command": "true"}')
    assert (done.status, ".mcp.json" in done.err, (world.root / "home/.codexify").exists()) == (2, True, False)


@pytest.mark.parametrize("option", ["--profile", "--file", "--program", "-C"])
def test_an_empty_option_does_not_mean_the_user_file(world, option):
    assert (world.run("set", "model", "a", option, "").status, (world.root / CODEX).exists()) == (2, False)


def test_a_new_hook_is_said_to_wait_for_trust(world):
    done = world.run("set", "hooks.Stop", '[{hooks = [{type = "command", command = "true"}]}]', "--program", "codex")
    assert "waits for trust" in done.out
