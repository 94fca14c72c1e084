"""Cases in which Codex does something that is easy to get wrong, and what it does."""

import shlex

from cfgctl.model import MISSING
from tests.support.places import CODEX, MANAGED, PROFILE, PROJECT, REQUIREMENTS, SYSTEM
from tests.support.world import Link, Scenario

_FILES = {
    "system": SYSTEM,
    "user": CODEX,
    "profile": PROFILE,
    "project": PROJECT,
    "managed": MANAGED,
    "limits": REQUIREMENTS,
}
_UNSET = MISSING, None
_TWO_PROFILES = 'allowed_permission_profiles = {":read-only" = true, ":workspace" = true}'
_SERVER = 'mcp_servers.a = {command = "no-such-program", args = ["one"]}'
_ENTERPRISE_SERVER = 'mcp_servers.a = {url = "a.invalid", auth = "ema_auth"}'
_WORKTREE = {
    CODEX: 'projects."$ROOT/repo".trust_level = "trusted"',
    "repo/.git/HEAD": "",
    "repo/.git/worktrees/w/gitdir": "$ROOT/tree/.git",
    "repo/.git/worktrees/w/commondir": "../..",
    "tree/.git": "gitdir: $ROOT/repo/.git/worktrees/w",
}
_ODD_FOLDER = "my répo"


def case(args="", **texts):
    """In a text, "; " ends a line. A project is trusted."""
    files = {_FILES[name]: text.replace("; ", "\n") + "\n" for name, text in texts.items()}
    if PROJECT in files:
        files[SYSTEM] = files.get(SYSTEM, "") + 'projects."$ROOT/repo".trust_level = "trusted"\n'
    return Scenario(files, shlex.split(args))


def in_worktree(own, main):
    return Scenario(_WORKTREE | {"tree/.codex/config.toml": own, PROJECT: main}, cwd="tree")


def own_profile(rest):
    return f'default_permissions = "a"; permissions.a.{rest}'


FATAL = {
    "--approve-for-me with -s": case("--approve-for-me -s workspace-write"),
    "--approve-for-me with -a": case("--approve-for-me -a on-request"),
    "--approve-for-me with --yolo": case("--approve-for-me --yolo"),
    "a flag in a value's place": case("-m --search"),
    "a value for a switch": case("--yolo=1"),
    "-c below a scalar": case("-c model.x=1 -c model=y"),
    "-c with an unknown key in a silent table": case("-c hooks.no_such_key=1"),
    "strict reads a project's dropped keys": case("--strict-config", project="notify = 1"),
    "strict refuses tui.whimsy in -c": case("--strict-config -c tui.whimsy=true"),
    "a type fault leaves paths raw": case("-c agents.max_threads=1", user='agents.max_threads = -1; log_dir = "x"'),
    "a project cannot hide a bad trust entry": case(
        user='projects.a.trust_level = "x"', project='projects.a.trust_level = "trusted"'
    ),
    "use_xaa in a project": case(project="features.use_xaa = true"),
    "an enterprise server in a project": case(project=_ENTERPRISE_SERVER),
    "helper variables in -c": case(
        """-c 'mcp_servers.a.http_headers_helper_env_vars=["A"]'""",
        user='mcp_servers.a = {url = "a.invalid", http_headers_helper = "/no/such"}',
    ),
    "an issuer without ema_auth": case(
        user='mcp_servers.a = {url = "a.invalid", oauth.authorization_server_issuer = "x"}'
    ),
    "a timeout past 64 bits": case(user='mcp_servers.a = {url = "a.invalid", tool_timeout_sec = 1e30}'),
    "gcp takes no name": case(user='model_providers.gcp.name = "a"'),
    "bedrock takes no retries": case(user="model_providers.amazon-bedrock.request_max_retries = 0"),
    "a usage URL without TLS": case(user='model_providers.a = {name = "a", usage_url = "http://a.invalid"}'),
    "a model catalog without models": Scenario({CODEX: 'model_catalog_json = "c.json"', "home/.codex/c.json": "{}"}),
    "both spellings in a hook": case(
        user='hooks.Stop = [{hooks = [{type = "command", command = "no-such", '
        'commandWindows = "a", command_windows = "b"}]}]'
    ),
    "a blank preset": case(user='tui.presets.1.input = " "'),
    "a narrow conversation": case(user="tui.max_conversation_width = 19"),
    "a key binding with meta": case(user='tui.keymap.global.copy = "meta-x"'),
    "waits out of order": case(user="features.multi_agent_v2.default_wait_timeout_ms = 9999"),
    "a budget without reminders": case(user="features.rollout_budget = {enabled = true, limit_tokens = 5}"),
    "a threshold above 1": case(user="features.guardianv2.review_threshold = 2"),
    "extending full access": case(user=own_profile('extends = ":danger-full-access"')),
    "a relative path in a profile": case(user=own_profile('filesystem.rel = "read"')),
    "a pattern that grants": case(user=own_profile('filesystem."/a/*.x" = "read"')),
    "a profile in both files": case(user=own_profile('description = "x"'), limits="permissions.a = {}"),
    "a required profile and no choice": case(limits="permissions.a = {}"),
    "an undefined allowed profile": case(limits=f"{_TWO_PROFILES[:-1]}, a = false}}"),
    "a pinned budget without a limit": case(limits="features.rollout_budget = true"),
    "a pin against code_mode_only": case(user="features.code_mode_only = true", limits="features.code_mode = false"),
    "both names of the pins": case(limits="features.apps = false; feature_requirements.hooks = false"),
    "no workspace and no other login": case(
        limits='allowed_chatgpt_workspaces = []; allowed_login_methods = ["chatgpt"]'
    ),
    "an identity without args": case(limits='mcp_servers.a.identity.command.executable = "x"'),
    "a required hook without a command": case(limits='hooks.Stop = [{hooks = [{type = "command"}]}]'),
    "a relative helper in requirements": case(limits='otel.headers_helper = "no-such"'),
    "a relative credential file": case(user='model_providers.gcp.credential_file = "~/x"'),
    "an enterprise server in two layers": case("-c mcp_servers.a.url=b.invalid", user=_ENTERPRISE_SERVER),
    "a sign-in in two layers": case(
        "-c mcp_enterprise_managed_auth.idp.client_id=b",
        user='mcp_enterprise_managed_auth.idp = {issuer = "a.invalid", client_id = "a"}',
    ),
    "mxc against requirements": case(user='windows.sandbox = "mxc"', limits="windows.allow_mxc = false"),
    "--yolo against requirements": case("--yolo", limits='allowed_sandbox_modes = ["read-only"]'),
    "a hidden fault in a filter list": case(
        system="shell_environment_policy.exclude = 1", user="shell_environment_policy.exclude = []"
    ),
    "--enable beats -c, and needs a limit": case("--enable rollout_budget -c features.rollout_budget=false"),
    "bad hooks in the main checkout": in_worktree("", "hooks = 1"),
    "bad syntax in the main checkout": in_worktree("", "model ="),
    "a worktree's own hooks leave its paths raw": in_worktree('log_dir = "x"\nhooks = 1', ""),
    "an empty list for a table that needs its members in order": case(user="analytics = []"),
    "a word's table with a member": case(user="sandbox_mode.read-only.a = 1"),
    "an unknown word as a table": case(user="sandbox_mode.none = {}"),
    "a word as a table in a feature": case(user="features.sleep_tool.mode.always_on = {}"),
    "instructions past their limit": case(
        user='features.guardianv3 = {max_instruction_tokens = 1, housekeeper.routing_instructions = "ééé"}'
    ),
    "an unknown option of the reviewer": case(user="features.guardianv3.reviewer.no_such = true"),
    "an unknown option of the housekeeper": case(user="features.guardianv3.housekeeper.no_such = true"),
    "lone CR": Scenario({CODEX: b'model = "a"\rreview_model = "b"\r'}),
    "UTF-16": Scenario({CODEX: 'model = "a"\n'.encode("utf-16")}),
    "UTF-16 without a mark": Scenario({CODEX: 'model = "a"\n'.encode("utf-16-le")}),
    "Latin-1 in a comment": Scenario({CODEX: '# café\nmodel = "a"\n'.encode("latin-1")}),
    "Latin-1 in requirements": Scenario({REQUIREMENTS: "# café\n".encode("latin-1")}),
    "a folder in the user file's place": Scenario({f"{CODEX}/x": ""}),
    "a folder in the requirements' place": Scenario({f"{REQUIREMENTS}/x": ""}),
    "a link loop in the user file's place": Scenario({CODEX: Link("config.toml")}),
    "a link loop in an untrusted project": Scenario({PROJECT: Link("config.toml")}),
    "Latin-1 in an untrusted project": Scenario({PROJECT: "# café\n".encode("latin-1")}),
    "a folder in an untrusted project's file's place": Scenario({f"{PROJECT}/x": ""}),
    "a link loop in the managed file's place": Scenario({MANAGED: Link("managed_config.toml")}),
}

VALUES = {
    "--approve-for-me asks": (
        case("--approve-for-me", user='approval_policy = "never"'),
        {"approval_policy": ("on-request", "cli")},
    ),
    "--approve-for-me yields to a profile in -c": (
        case("-c default_permissions=:read-only --approve-for-me"),
        {"sandbox_mode": ("read-only", "cli")},
    ),
    "--yolo beats -s": (case("--yolo -s read-only"), {"sandbox_mode": ("danger-full-access", "cli")}),
    "a profile beats the user": (
        case("-p work", user='sandbox_mode = "read-only"', profile='sandbox_mode = "workspace-write"'),
        {"sandbox_mode": ("workspace-write", "profile")},
    ),
    "-c keeps a feature's switch": (
        case("-c features.code_mode=true -c features.code_mode.default_exec_yield_time_ms=5"),
        {"features.code_mode": (True, "cli")},
    ),
    "a switch below a table": (
        case("-c features.sleep_tool.mode=always_on", user="features.sleep_tool = false"),
        {"features.sleep_tool": (False, "user")},
    ),
    "a dotted feature is an option": (
        case(user="features.guardianv3.shadow_enabled = true"),
        {'features."guardianv3.shadow_enabled"': (True, "user")},
    ),
    "a removed feature stays put": (
        case("--enable undo --disable worktrees"),
        {"features.undo": (False, "default"), "features.worktrees": (True, "default")},
    ),
    "tools.web_search has no effect": (case(user="tools.web_search = true"), {"tools.web_search": _UNSET}),
    "a granular policy has defaults": (
        case(
            system='approval_policy = "never"',
            user="approval_policy.granular = {sandbox_approval = true, rules = true, mcp_elicitations = true}",
        ),
        {"approval_policy.granular.skill_approval": (False, "default")},
    ),
    "none means deny": (
        case(user=own_profile('filesystem."/x" = "none"')),
        {'permissions.a.filesystem."/x"': ("deny", "user")},
    ),
    "an enterprise server needs its sign-in": (
        case(user=_ENTERPRISE_SERVER),
        {"mcp_servers.a.enabled": (False, "user")},
    ),
    "a worktree's own hooks are not read": (
        Scenario(_WORKTREE | {"tree/.codex/config.toml": "hooks = 1"}, cwd="tree"),
        {"hooks": _UNSET},
    ),
    "a project cannot give the sign-in": (
        case(
            user=f"{_ENTERPRISE_SERVER}; features.use_xaa = true",
            project='mcp_enterprise_managed_auth.idp = {issuer = "a.invalid", client_id = "a"}',
        ),
        {"mcp_servers.a.enabled": (False, "user"), "mcp_enterprise_managed_auth": _UNSET},
    ),
    "a removed feature has no layer": (
        case(system="features.undo = false", user="features.undo = true"),
        {"features.undo": (False, "default")},
    ),
    "-c takes a member of another kind of hook": (
        case("""-c 'hooks.Stop=[{hooks=[{type="prompt", async=true}]}]'"""),
        {"hooks.Stop": ([{"hooks": [{"type": "prompt"}]}], "cli")},
    ),
    "a hidden scalar leaves the defaults": (
        case("--disable hooks", user="features = 1"),
        {"features.apps": (True, "default")},
    ),
    "a list of paths beside a hidden fault": (
        case(system="model = 1", user='model = "m"; sandbox_workspace_write.writable_roots = ["x"]'),
        {"model": ("m", "user")},
    ),
    "a hidden scalar leaves a switch's default": (
        case(system="features.sleep_tool = 1", user="features.sleep_tool = {}"),
        {"features.sleep_tool": (True, "default")},
    ),
    "gcp is built in": (
        case(user='model_provider = "gcp"; model_providers.gcp.location = "a"'),
        {"model_provider": ("gcp", "user")},
    ),
    "a late fault leaves paths resolved": (
        case("-c agents.max_threads=1", user='agents.max_threads = 0; log_dir = "x"'),
        {"log_dir": ("$ROOT/home/.codex/x", "user")},
    ),
    "strict allows a hidden late fault": (
        case("--strict-config -c approval_policy=never", user='approval_policy = "untrusted"'),
        {"approval_policy": ("never", "cli")},
    ),
    "two leading slashes": (case(user='js_repl_node_path = "//a//b/"'), {"js_repl_node_path": ("/a/b", "user")}),
    "the broker guards the shell": (
        case(
            user="features.network_proxy = {enabled = true, credential_broker = true}",
            project='features.network_proxy = false; shell_environment_policy.set = {GH_TOKEN = "x", B = "b"}',
        ),
        {"features.network_proxy": (True, "user"), "shell_environment_policy.set": ({"B": "b"}, "project")},
    ),
    "a credential evicts a lower one": (
        case(
            system='features.network_proxy.credentials.a.env = ["A"]',
            user='features.network_proxy.credentials.b.env = ["A"]',
        ),
        {"features.network_proxy.credentials.a": _UNSET},
    ),
    "managed replaces an empty list": (
        case(managed='approval_policy = "never"', limits="allowed_approval_policies = []"),
        {"approval_policy": ("never", "managed")},
    ),
    "a pin that restores the default": (
        case(user="features.apps = false", limits="features.apps = true"),
        {"features.apps": (True, "requirements")},
    ),
    "the later of two pins": (
        case(limits="features = {connectors = false, apps = true, auto_review = false}"),
        {"features.apps": (False, "requirements"), "features.guardian_approval": (False, "requirements")},
    ),
    "a required reviewer": (
        case("--enable guardianv2", limits='allowed_approvals_reviewers = ["auto_review"]'),
        {"features.guardianv2": (False, "requirements")},
    ),
    "a model that needs review": (
        case(user='model = "m"; sandbox_mode = "danger-full-access"', limits='auto_review.required_on_models = ["m"]'),
        {"approvals_reviewer": ("auto_review", "requirements"), "sandbox_mode": ("workspace-write", "requirements")},
    ),
    "a profile that writes": (
        case(user=own_profile('filesystem."/x" = "write"'), limits='allowed_sandbox_modes = ["read-only"]'),
        {"sandbox_mode": ("read-only", "requirements"), "default_permissions": _UNSET},
    ),
    "a required profile that changes nothing": (
        case(user='sandbox_mode = "workspace-write"', limits=_TWO_PROFILES),
        {"sandbox_mode": ("workspace-write", "user")},
    ),
    "required profiles revive a lower one": (
        case("-c sandbox_mode=workspace-write", user='default_permissions = ":read-only"', limits=_TWO_PROFILES),
        {"sandbox_mode": ("read-only", "requirements")},
    ),
    "an identity that matches args": (
        case(
            user=_SERVER,
            limits='mcp_servers.a.identity.command = {executable = "no-such-program", '
            'args = [{match = "prefix", value = "o"}]}',
        ),
        {"mcp_servers.a.enabled": (True, "default")},
    ),
    "an expression must match whole": (
        case(
            user=_SERVER,
            limits='mcp_servers.a.identity.command = {executable = "no-such-program", '
            'args = [{match = "regex", expression = "o"}]}',
        ),
        {"mcp_servers.a.enabled": (False, "requirements")},
    ),
    "a scalar hidden by an environment policy": (
        case(system="shell_environment_policy = 1", user='shell_environment_policy.exclude = ["A"]'),
        {"shell_environment_policy.exclude": (["A"], "user")},
    ),
    "--disable hides a fault in -c": (case("--disable apps -c features=true"), {"features.apps": (False, "cli")}),
    "no local sessions": (
        case("-p work", profile='model = "m"', limits="allow_local = false"),
        {"model": ("m", "profile")},
    ),
    "a worktree takes only hooks from the main checkout": (
        in_worktree('hooks.Stop = [{matcher = "own"}]', 'model = 1\nhooks.Stop = [{matcher = "main"}]'),
        {"hooks.Stop": ([{"matcher": "main"}], "project"), "model": _UNSET},
    ),
    "an empty list for a table restores its defaults": (
        case(system='history.persistence = "none"', user="history = []"),
        {"history.persistence": ("save-all", "user")},
    ),
    "words as tables": (
        case("--strict-config", project="sandbox_mode = {read-only = {}}; approval_policy.never = []"),
        {"sandbox_mode": ("read-only", "project"), "approval_policy": ("never", "project")},
    ),
    "words as tables in limits": (
        case(managed="approval_policy.never = {}", limits="allowed_sandbox_modes = [{read-only = {}}]", project=""),
        {"sandbox_mode": ("read-only", "requirements"), "approval_policy": ("never", "managed")},
    ),
    "instructions are measured trimmed": (
        case(user='features.guardianv3 = {max_instruction_tokens = 1, reviewer.retrieval_instructions = " four "}'),
        {"features.guardianv3.max_instruction_tokens": (1, "user")},
    ),
    "an unknown feature hides a lower fault": (
        case(system='features.no_such = "word"', user="features.no_such = true"),
        {"features.no_such": _UNSET},
    ),
    "a higher variant drops a lower member": (
        case(
            system='experimental_thread_store = {type = "in_memory", id = "a"}',
            user='experimental_thread_store.type = "local"',
        ),
        {"experimental_thread_store.id": _UNSET},
    ),
    "a higher variant takes up a lower member": (
        case(
            system='experimental_thread_store = {type = "local", id = "a"}',
            user='experimental_thread_store.type = "in_memory"',
        ),
        {"experimental_thread_store.id": ("a", "system")},
    ),
    "a required reviewer drops the guardian's options": (
        case(user="features.guardianv2.max_tool_call_lag = 5", limits='allowed_approvals_reviewers = ["auto_review"]'),
        {"features.guardianv2.max_tool_call_lag": _UNSET},
    ),
    "a pin beats a required reviewer": (
        case(limits='allowed_approvals_reviewers = ["auto_review"]; features.guardianv2 = true'),
        {"features.guardianv2": (True, "requirements")},
    ),
    "an unknown action takes any binding": (
        case(user='tui.keymap.vim_normal.no_such = "word"; log_dir = "x"'),
        {"log_dir": ("$ROOT/home/.codex/x", "user")},
    ),
    "a project cannot steer the guardian": (
        case(project='features = {"guardianv3.shadow_enabled" = true, guardianv3.max_instruction_tokens = 5}'),
        {
            'features."guardianv3.shadow_enabled"': (False, "default"),
            "features.guardianv3.max_instruction_tokens": _UNSET,
        },
    ),
    "a pin on code_mode_only leaves code_mode on": (
        case(user="features = {code_mode_only = true, code_mode = false}", limits="features.code_mode_only = false"),
        {"features.code_mode": (True, "user")},
    ),
    "pins on both turn code_mode off": (
        case(
            user="features = {code_mode_only = true, code_mode = false}",
            limits="features = {code_mode_only = false, code_mode = false}",
        ),
        {"features.code_mode": (False, "requirements")},
    ),
    "a fault in tui.whimsy leaves paths resolved": (
        case(user='tui = {whimsy = 1, effects.starfield = true}; log_dir = "x"'),
        {"log_dir": ("$ROOT/home/.codex/x", "user")},
    ),
}

_READ = {"model": ("é", "user")}
SAVED = {
    "CRLF": (Scenario({CODEX: 'model = "é"\r\nnotify = [\r\n  "no-such", # why\r\n]\r\n'.encode()}), _READ),
    "byte order mark": (Scenario({CODEX: 'model = "é"\n'.encode("utf-8-sig")}), _READ),
    "byte order mark in requirements": (
        Scenario({REQUIREMENTS: "allow_login_shell = false\r\n".encode("utf-8-sig")}),
        {"allow_login_shell": (False, "requirements")},
    ),
    "no final newline": (Scenario({CODEX: 'model = "é"'}), _READ),
    "an empty file": (Scenario({CODEX: ""}), {"model": _UNSET}),
    "a dangling link": (Scenario({CODEX: Link("nowhere")}), {"model": _UNSET}),
    "lone CR in an untrusted project": (Scenario({CODEX: 'model = "é"', PROJECT: b"a = 1\rb = 2"}), _READ),
    "another locale": (Scenario({CODEX: 'model = "é"'}, variables={"LC_ALL": "tr_TR.ISO-8859-9"}), _READ),
    "accents and spaces in folder names": (
        Scenario(
            {
                CODEX: f'projects."$ROOT/{_ODD_FOLDER}".trust_level = "trusted"',
                f"{_ODD_FOLDER}/.codex/config.toml": 'log_dir = "a b"',
            },
            cwd=_ODD_FOLDER,
            variables={"LC_ALL": "C"},
        ),
        {"log_dir": (f"$ROOT/{_ODD_FOLDER}/.codex/a b", "project")},
    ),
    "a trust entry with the accent decomposed": (
        Scenario(
            {CODEX: 'projects."$ROOT/e\u0301".trust_level = "trusted"', "é/.codex/config.toml": 'model = "a"'}, cwd="é"
        ),
        {"model": _UNSET},
    ),
}
