import json

import pytest
import tomli

from cfgctl import programs
from cfgctl.catalog.catalog import pattern_key
from cfgctl.formats.toml.spelling import inline
from cfgctl.model import keys
from tests.support.places import CLAUDE, CODEX, CODEXIFY, TRUSTED

WORK = '"workDir": "$ROOT/repo"'
SERVER = '[mcp_servers.a]\ncommand = "c"\n'


def files(world):
    paths = (path for path in world.root.rglob("*") if path.is_file() and ".local" not in path.parts)
    return {str(path.relative_to(world.root)): path.read_bytes() for path in paths}


def migrate(world, *flags):
    """Also holds every migration to: nothing written unasked, nothing left for a second run, and one undo."""
    before = files(world)
    pending = world.run("migrate", "--check", *flags).status
    assert files(world) == before
    result = world.run("migrate", "--write", "--json", *flags).json
    after = files(world)
    assert (pending, world.run("migrate", "--check", *flags).status) == (after != before, 0)
    if after != before:
        world.run("undo")
        assert files(world) == before
        world.run("migrate", "--write", *flags)
    return result


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (CODEX, 'approval_policy = "on-failure"  # why\n', 'approval_policy = "on-request"  # why\n'),
        (CODEX, "[features]\r\n# a\r\ncodex_hooks = false # b\r\n", "[features]\r\n# a\r\nhooks = false # b\r\n"),
        (CODEX, "[features]\nmemory_tool = true\nmemories = false\n", "[features]\nmemories = true\n"),
        (CODEX, "[features]\ncodex_hooks = true\nhooks = false\n", "[features]\nhooks = false\n"),
        (CODEX, "agents.max_threads = 6\n", "agents.max_concurrent_threads_per_session = 6\n"),
        (CODEX, SERVER + "startup_timeout_ms = 2500\n", SERVER + "startup_timeout_sec = 2.5\n"),
        (CODEX, SERVER + "startup_timeout_ms = 2000\n", SERVER + "startup_timeout_sec = 2\n"),
        (CODEX, SERVER + 'type = "stdio"\n', SERVER),
        (
            CODEX,
            "[features]\ngoals = false\n# fresh\nweb_search_request = true # results\n",
            '# fresh\nweb_search = "live" # results\n\n[features]\ngoals = false\n',
        ),
        (CODEX, 'web_search = "disabled"\nfeatures.web_search_request = true\n', 'web_search = "disabled"\n'),
        (CLAUDE, '{"includeCoAuthoredBy": false}', '{"attribution": {"commit": "", "pr": ""}}'),
        (CLAUDE, '{"includeCoAuthoredBy": false, "attribution": {"pr": "x"}}', '{"attribution": {"pr": "x"}}'),
        (
            CLAUDE,
            '{"includeCoAuthoredBy": false, "attribution": {"sessionUrl": false}}',
            '{"attribution": {"sessionUrl": false, "commit": "", "pr": ""}}',
        ),
        (CLAUDE, '{"permissions": {"deny": ["Task(A)", "LS"]}}', '{"permissions": {"deny": ["Agent(A)"]}}'),
        (CODEXIFY, f'{{"review": {{"maxPatchBytes": 1}}, {WORK}}}', f'{{"diff": {{"maxPatchBytes": 1}}, {WORK}}}'),
    ],
)
def test_safe(world, file, before, after):
    assert migrate(world.write({file: before}))["values"] == []
    assert world.read(file) == after


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (CODEX, 'model_personality = "friendly"\n', 'personality = "friendly"\n'),
        (CODEX, 'approval_policy = "suggest"\n', 'approval_policy = "on-request"\nsandbox_mode = "read-only"\n'),
        (CODEX, '[tui]\ntheme = "t"\nmodel = "m" # mine\n', 'model = "m" # mine\n\n[tui]\ntheme = "t"\n'),
        (CODEX, '# docs\n[mcp.servers.a]\ncommand = "c"\n', "# docs\n" + SERVER),
        (CODEX, 'notify = ["C:\\new\\x.exe"]\n', 'notify = ["C:\\\\new\\\\x.exe"]\n'),
        (
            CODEX,
            "[approval_policy.reject]\nrules = true\n",
            "[approval_policy.granular]\nrules = false\nsandbox_approval = true\nmcp_elicitations = true\n",
        ),
        (CLAUDE, '{"permissions": {"deny": ["Write(d/**)",]}}', '{"permissions": {"deny": ["Edit(d/**)"]}}'),
        (CLAUDE, '{"ignorePatterns": [".env"]}', '{"permissions": {"deny": ["Read(.env)"]}}'),
        (CLAUDE, '{"permissions": {"defaultMode": "delegate"}}', '{"permissions": {"defaultMode": "default"}}'),
        (
            CODEXIFY,
            f'{{{WORK}, "allowedCommands": ["git"]}}',
            f'{{{WORK}, "exec": {{"mode": "allowlist", "extraAllowedCommands": ["git"]}}}}',
        ),
    ],
)
def test_unsafe_only_on_request(world, file, before, after):
    offered = migrate(world.write({file: before}))["migrations"]
    assert (world.read(file), {each["tier"] for each in offered}) == (before, {"unsafe"})
    migrate(world, "--unsafe")
    assert world.read(file) == after


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (CODEX, 'approval_policy = "untrusted"\n' + TRUSTED),
        (CODEX, 'network_access = true\nsandbox_mode = "workspace-write"\n'),
        (CODEX, '[tui]\nsandbox_mode = "danger-full-access"\n'),
        (CODEX, '[tui]\napproval_policy = "never"\n'),
        (CODEX, 'approval_policy = "never"\nnotify = ["C:\\x"]\n'),
        (CODEX, '[mcp_servers.a]\nurl = "u"\nbearer_token = "t"\n'),
        (CLAUDE, '{"permissions": {"allow": ["Write(d/**)"]}}'),
        (CLAUDE, '{"permissions": {"allow": ["Bash"],}}'),
        (CLAUDE, '{"permissions": {"allow": ["Bash"], "defaultMode": "delegate"}}'),
        (CLAUDE, '{"defaultMode": "acceptEdits"}'),
        (CLAUDE, '{"allowedTools": ["Bash"]}'),
        (CLAUDE, '{"permissions": {"deny": ["Read(*.env)"]}, "ignorePatterns": ["!prod.env"]}'),
        (CLAUDE, '{"sandbox": {"network": {"allowUnixSockets": ["/run/docker.sock"]}},}'),
        (CLAUDE, '{"disableAllHooks": true,}'),
        ("repo/.claude/settings.json", '{"permissions": {"allow": ["Bash"]},}'),
        (CODEX, '[mcp_servers.a]\ncommand = "C:\\x"\ndefault_tools_approval_mode = "approve"\n'),
    ],
)
def test_nothing_loosens(world, file, text):
    result = migrate(world.write({file: text}), "--unsafe")
    assert (world.read(file), {each["tier"] for each in result["migrations"]}) == (text, {"manual"})


def test_a_rename_that_would_flip_a_value_across_layers_is_not_safe(world):
    world.write({CODEX: "features.connectors = false\n" + TRUSTED, "repo/.codex/config.toml": "features.apps = true\n"})
    assert migrate(world)["files"] == []
    changed = migrate(world, "--unsafe")["values"]
    assert [(each["key"], each["before"], each["after"]) for each in changed] == [("features.apps", False, True)]


def test_several_renames_that_are_not_safe_all_wait_for_unsafe(world):
    world.write({CODEX: "[features]\nconnectors = false\nmemory_tool = false\n"})
    world.write({"home/.codex/p.config.toml": "[features]\napps = true\nmemories = true\n"})
    assert migrate(world)["files"] == []


def test_a_change_to_a_shared_file_must_be_safe_without_my_own_files_too(world):
    world.write(
        {CLAUDE: {"attribution": {"commit": "x"}}, "repo/.claude/settings.json": {"includeCoAuthoredBy": False}}
    )
    assert migrate(world, ".")["files"] == []


def test_comments_travel_with_inline_and_dotted_profiles(world):
    migrate(world.write({CODEX: '[profiles]\n# fast\nf = { model = "m" } # one\n# deep\nd.model = "x" # two\n'}))
    written = [world.read(f"home/.codex/{name}config.toml") for name in ("", "f.", "d.")]
    assert written == ["", '# fast\n# one\n\nmodel = "m"\n', '# deep\nmodel = "x" # two\n']


def test_profiles_become_files_with_their_comments_and_are_migrated_too(world):
    tables = '# for ci\n[profiles.ci]\napproval_policy = "on-failure" # old\n\n[profiles.ci.features]\ngoals = false\n'
    migrate(world.write({CODEX: f'model = "m"\nprofiles.b = {{ model = "b" }}\n\n{tables}\n[tui]\ntheme = "t"\n'}))
    assert world.read(CODEX) == 'model = "m"\n\n[tui]\ntheme = "t"\n'
    assert world.read("home/.codex/b.config.toml") == 'model = "b"\n'
    expected = '# for ci\napproval_policy = "on-request" # old\n\n[features]\ngoals = false\n'
    assert world.read("home/.codex/ci.config.toml") == expected


def test_an_existing_profile_file_is_never_overwritten(world):
    world.write({CODEX: '[profiles.a]\nmodel = "old"\n', "home/.codex/a.config.toml": 'model = "new"\n'})
    assert migrate(world, "--unsafe")["files"] == []


@pytest.mark.parametrize(
    ("base", "selected", "goes"),
    [
        ('sandbox_mode = "read-only"', 'sandbox_mode = "workspace-write"', True),
        ("", 'model = "m"', True),
        ('sandbox_mode = "workspace-write"', 'sandbox_mode = "read-only"', False),
        ("", 'sandbox_mode = "read-only"', False),
        ('default_permissions = ":danger-full-access"', 'default_permissions = ":read-only"', False),
        ('sandbox_workspace_write.writable_roots = ["/"]', "sandbox_workspace_write.writable_roots = []", False),
        ("", "approval_policy.granular = { sandbox_approval = false, rules = false, mcp_elicitations = false }", False),
    ],
)
def test_the_selector_goes_only_if_a_plain_launch_is_no_looser(world, base, selected, goes):
    migrate(world.write({CODEX: f'profile = "a"\n{base}\n[profiles.a]\n{selected}\n'}), "--unsafe")
    assert ("profile =" not in world.read(CODEX)) is goes


def test_list_shaped_hooks(world):
    handlers = [{"type": "command", "command": "true"}]
    entry = {"event": "PreToolUse", "matcher": {"toolName": "Bash"}, "hooks": handlers}
    migrate(world.write({"home/.codex/hooks.json": {"hooks": [entry]}}), "--unsafe")
    assert json.loads(world.read("home/.codex/hooks.json")) == {
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}
    }


def test_prompts_become_skills_that_load(world):
    prompt = "---\ndescription: Tidy: imports first\n---\nSort $1.\n"
    migrate(world.write({"home/.codex/prompts/Tidy_Up.md": prompt}), "--unsafe")
    loaded = [row["name"] for row in world.run("files", "skills", "--json").json["files"] if row["loaded"]]
    assert (loaded, world.read("home/.codex/prompts/Tidy_Up.md")) == (["tidy-up"], prompt)
    assert world.read("home/.agents/skills/tidy-up/SKILL.md").endswith("Sort $1.\n")


def test_codex_free_is_carried_over_with_its_allowlist(world):
    old = {"port": 1, "debug": True, "review": {"maxPatchBytes": 5}, "exec": {"extraAllowedCommands": ["git"]}}
    world.write({"home/.codex-free/codex.config.json": old, CODEXIFY: {"workDir": "$ROOT/repo", "port": 2}})
    migrate(world, "--unsafe")
    assert json.loads(world.read(CODEXIFY)) == {
        "workDir": "$ROOT/repo",
        "port": 2,
        "debug": True,
        "diff": {"maxPatchBytes": 5},
        "exec": {"mode": "allowlist", "extraAllowedCommands": ["git"]},
    }


def test_paths_limit_the_work(world):
    old = "features.codex_hooks = true\n"
    world.write(
        {CODEX: old, "repo/.codex/config.toml": old, "repo/a/.codex/config.toml": old + '[profiles.p]\nmodel = "m"\n'}
    )
    migrate(world, ".")
    assert (world.read(CODEX), world.read("repo/.codex/config.toml")) == (old, "features.hooks = true\n")
    assert "codex_hooks" not in world.read("repo/a/.codex/config.toml")


ROWS = [(program, row) for program in programs.ALL for row in program.catalog.file("legacy")]


@pytest.mark.parametrize(("program", "row"), ROWS, ids=[f"{program.name}-{row['old']}" for program, row in ROWS])
def test_every_legacy_row_is_reported_and_leads_to_a_known_key(world, program, row):
    spec, key = program.catalog.spec(), pattern_key(row["old"].replace("*", "a"))
    data = keys.nest(key, row.get("when", "x" * 40))
    text = "".join(f"{name} = {inline(value)}\n" for name, value in data.items())
    world.write(
        {
            {"codex": CODEX, "claude": CLAUDE, "codexify": CODEXIFY}[program.name]: text
            if program.name == "codex"
            else data
        }
    )
    assert tomli.loads(text) == data
    assert any(keys.within(keys.parse(found["key"] or "-"), key[:1]) for found in world.findings())
    assert "new" not in row or spec.find(pattern_key(row["new"].replace("*", "a")))


PROJECT, NESTED = "repo/.codex/config.toml", "repo/pkg/.codex/config.toml"
SEARCH_ON, SEARCH_OFF = "features.web_search_request = true\n", "features.web_search_request = false\n"


@pytest.mark.parametrize("flags", [[], ["-C", "$ROOT/home"], [f"$ROOT/{CODEX}"], ["-C", "$ROOT", "repo", "home"]])
@pytest.mark.parametrize("other", [PROJECT, NESTED, "home/.codex/p.config.toml", "tree/.codex/config.toml"])
def test_a_rename_is_proved_wherever_the_file_is_read(world, other, flags):
    worktree = {
        "tree/.git": "gitdir: $ROOT/repo/.git/worktrees/t\n",
        "repo/.git/worktrees/t/gitdir": "$ROOT/tree/.git\n",
        "repo/.git/worktrees/t/commondir": "../..\n",
    }
    world.write({CODEX: SEARCH_ON + TRUSTED, other: SEARCH_OFF, **worktree})
    assert migrate(world, *flags)["files"] == []


def test_a_file_keeps_its_own_meaning_when_the_project_outranks_it(world):
    both = "[features]\nweb_search_cached = true\nweb_search_request = true\n"
    migrate(world.write({CODEX: both + TRUSTED, PROJECT: 'web_search = "disabled"\n'}))
    assert tomli.loads(world.read(CODEX))["web_search"] == "cached"


def test_an_outranked_setting_is_not_deleted(world):
    world.write({CLAUDE: {"includeCoAuthoredBy": False}, "repo/.claude/settings.json": {"includeCoAuthoredBy": True}})
    assert migrate(world)["files"] == []


def test_a_project_that_claude_code_knows_is_part_of_the_proof(world):
    world.write({CLAUDE: {"includeCoAuthoredBy": False}, "other/.claude/settings.json": {"includeCoAuthoredBy": True}})
    assert migrate(world.write({"home/.claude.json": {"projects": {"$ROOT/other": {}}}}))["files"] == []


def test_a_shared_default_is_not_deleted_safely(world):
    assert migrate(world.write({"repo/.claude/settings.json": {"includeCoAuthoredBy": True}}))["files"] == []


@pytest.mark.parametrize(
    "text",
    [
        'profile = "w"\nexperimental_instructions_file = "gone.md"\n[mcp_servers.x]\nurl = "u"\nbearer_token = "t"\n',
        '[profiles.p]\nmodel_provider = "undefined"\n',
        'approval_policy = "untrusted"\n[features]\ngoals = true\n[rollout_budget]\nenabled = true\n',
    ],
)
def test_no_error_is_added_beside_another(world, text):
    def errors():
        return {found["message"] for found in world.findings() if "does not start" in found["message"]}

    before = errors() if world.write({CODEX: text}) else None
    migrate(world, "--unsafe")
    assert errors() <= before


def test_lines_are_those_on_disk(world):
    text = (
        '[profiles.a]\nmodel = "m"\napproval_policy = "on-failure"\n\n[mcp_servers.x]\nurl = "u"\nbearer_token = "t"\n'
    )

    def places(*flags):
        rows = world.run("migrate", "--json", *flags).json["migrations"]
        return {row["key"]: (row["file"], row["line"]) for row in rows}

    world.write({CODEX: text})
    assert places()["profiles.a.approval_policy"] == (f"$ROOT/{CODEX}", 3)
    assert places()["mcp_servers.x.bearer_token"][1] == 7
    assert places("--write")["mcp_servers.x.bearer_token"][1] == 3


def test_the_last_line_says_that_the_program_still_does_not_start(world):
    world.write({CODEX: 'features.codex_hooks = true\napproval_policy = "untrusted"\n'})
    last = world.run("migrate", "--write").out.splitlines()[-1]
    assert last.startswith("Codex still does not start: ~/.codex/config.toml:2")


def test_one_file_by_two_paths_is_migrated_once(world):
    world.write({"repo/.claude/settings.json": {"includeCoAuthoredBy": False}}).link("repo/pkg/.claude", "../.claude")
    assert len(migrate(world, ".")["files"]) == 1


def test_the_work_for_profiles_grows_with_their_number(world, monkeypatch):
    def parsed(count):
        sizes, loads = [], tomli.loads
        world.write({CODEX: "".join(f'[profiles.p{n}]\napproval_policy = "on-failure"\n' for n in range(count))})
        with monkeypatch.context() as patch:
            patch.setattr(tomli, "loads", lambda text, **more: sizes.append(len(text)) or loads(text, **more))
            world.run("migrate")
        return sum(sizes)

    assert parsed(100) < 12 * parsed(10)


def test_vendored_projects_are_part_of_the_proof(world):
    world.write({CODEX: SEARCH_ON + TRUSTED, "repo/node_modules/a/.codex/config.toml": SEARCH_OFF})
    assert migrate(world)["files"] == []


def test_a_given_user_file_is_proved_with_its_own_projects_and_profiles(world, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(world.root))
    world.write(
        {CODEX: SEARCH_ON + TRUSTED, PROJECT: SEARCH_OFF, "w/config.toml": SEARCH_ON, "w/p.config.toml": SEARCH_OFF}
    )
    assert migrate(world, "-C", "$ROOT", CODEX)["files"] == []
    assert migrate(world, "$ROOT/w/config.toml", "--program", "codex", "--layer", "user")["files"] == []


def test_a_file_that_another_project_links_to_is_proved_there(world):
    world.write({CODEX: TRUSTED + TRUSTED.replace("repo", "r2"), PROJECT: SEARCH_ON, "r2/.git/HEAD": ""})
    world.write({"r2/sub/.codex/config.toml": SEARCH_OFF}).link("r2/.codex", "$ROOT/repo/.codex")
    assert migrate(world)["files"] == []


def test_a_profile_stays_if_its_file_cannot_be_made(world):
    world.write({CODEX: '[profiles.a]\nmodel = "x"\n'}).link("home/.codex/a.config.toml", "a.config.toml")
    assert migrate(world)["files"] == []


def test_a_move_that_was_half_done_is_finished_safely(world):
    migrate(world.write({CODEX: '[profiles.a]\nmodel = "x"\n', "home/.codex/a.config.toml": 'model = "x"\n'}))
    assert world.read(CODEX) == ""


@pytest.mark.parametrize("broken", [{CLAUDE: {"model": 5}}, {CODEX: "", "home/.codex/rules/a.rules": "prefix_rule("}])
def test_the_last_line_names_an_error_that_is_left(world, broken):
    assert "still has an error" in world.write(broken).run("migrate").out.splitlines()[-1]
