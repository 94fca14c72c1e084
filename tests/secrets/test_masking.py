import pytest

from cfgctl.secrets import mask, names
from tests.support.places import CLAUDE, CODEX, CODEXIFY

WEAK, STRONG = "hunter2pw", "Zq7vCanary41xKd93LmPw58Tn"
SERVER = '[mcp_servers.s]\ncommand = "c"\n'
WEB = '[mcp_servers.s]\nurl = "https://a.invalid"\n'
RUNS = [
    ["explain"],
    ["explain", "--json"],
    ["get"],
    ["files"],
    ["migrate", "--unsafe"],
    ["migrate", "--unsafe", "--json"],
    ["set", "zz", "1", "--force", "--dry-run"],
    ["explain", "--command", "curl x"],
    *(["validate", "--format", name] for name in ("text", "json", "github", "sarif")),
]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (CODEX, SERVER + f'env = {{ GITHUB_TOKEN = "{WEAK}" }}'),
        (CODEX, SERVER + f'env = {{ PLAIN = "{STRONG}" }}'),
        (CODEX, SERVER + f'env.PGPASSWORD = """\n{WEAK}\n"""'),
        (CODEX, SERVER + f'args = [\n"--api-key",\n"{WEAK}",\n]'),
        (CODEX, SERVER + f'args = ["--token={WEAK}"]'),
        (CODEX, SERVER + f'args = ["--header", "Authorization: Bearer {WEAK}"]'),
        (CODEX, SERVER + f'args = ["postgres://me:{WEAK}@db.invalid/x"]'),
        (CODEX, SERVER + f'# api_key = "{WEAK}"\nunknown = 1'),
        (CODEX, SERVER + f'env = "TOKEN={WEAK}"'),
        (CODEX, SERVER + f'environment = {{ DB_PASSWORD = "{WEAK}" }}'),
        (CODEX, f'[mcp_servers.s]\nurl = "https://a.invalid/mcp?x=1&api_key={WEAK}"'),
        (CODEX, f'[mcp_servers.s]\nurl = "https://a.invalid/s/{STRONG}/mcp"'),
        (CODEX, WEB + f'http_headers = {{ X-Custom = "{WEAK}" }}'),
        (CODEX, WEB + f'headers = {{ X-Custom = "{WEAK}" }}'),
        (CODEX, WEB + f'bearer_token = "{WEAK}"'),
        (CODEX, WEB + f'bearer_tokn = "{STRONG}"'),
        (CODEX, WEB + f'bearer_token_env_var = "{STRONG}"'),
        (CODEX, f'api_key = "{WEAK}"'),
        (CODEX, SERVER + f'env.DB = "Server=a;Pwd={WEAK}"'),
        (CODEX, SERVER + f'env.DB = "postgres://u:a/{WEAK}@h/db"'),
        (CODEX, f'[model_providers.p]\nname = "p"\nquery_params = {{ code = "{WEAK}" }}'),
        (CLAUDE, f'{{"apiKeyHelper": "echo {WEAK}", "model": 5}}'),
        (CODEX, f"api_key = {WEAK}"),
        (CODEX, f'[mcp_servers.s.env]\nX = "{WEAK}'),
        (CODEX, f'sandbox_mode = "{STRONG}"'),
        (CODEX, f'[profiles.a]\nmodel = "m"\ntoken = "{WEAK}"'),
        (CLAUDE, f'{{"env": {{"ANTHROPIC_API_KEY": "{WEAK}"}}, "includeCoAuthoredBy": false}}'),
        (CLAUDE, f'{{"env": {{"ANTHROPIC_CUSTOM_HEADERS": "X-A: {WEAK}",}}}}'),
        (CLAUDE, f'{{"env": {{"A_TOKEN": "{WEAK}"}}, "env": {{}}}}'),
        (CLAUDE, f'{{"env": {{"HTTPS_PROXY": "http://me:{WEAK}@proxy.invalid"}}, "model": 5}}'),
        (CLAUDE, f'{{"permissions": {{"allow": ["Bash(PGPASSWORD={WEAK} psql *)"], "deny": ["Bash"]}}}}'),
        (CLAUDE, f'{{"permissions": {{"allow": ["bash(curl -u me:{WEAK} x)"]}}}}'),
        (CLAUDE, f'{{"permissions": {{"allow": ["bash(API_KEY=\\"{WEAK}\\" make)"]}}}}'),
        (CLAUDE, f'{{"apiKeyHelper": "echo {STRONG}"}}'),
        (CLAUDE, f'{{"hooks": {{"Stop": [{{"hooks": [{{"type": "command", "command": "./x --secret {WEAK}"}}]}}]}}}}'),
        (CODEXIFY, f'{{"workDir": "$ROOT/repo", "apiKey": "{WEAK}", "review": {{}}}}'),
        (CODEXIFY, f'{{"workDir": "$ROOT/repo", "conversationAuthToken": "{WEAK}"}}'),
        (CODEXIFY, f'{{"workDir": "$ROOT/repo", "openaiTunnel": {{"apiKeyRef": "{WEAK}"}}}}'),
    ],
)
def test_no_output_holds_the_secret(world, file, text):
    world.write({file: text})
    for argv in RUNS:
        done = world.run(*argv)
        assert done.out or done.err
        assert WEAK not in done.out + done.err, argv
        assert STRONG not in done.out + done.err, argv


def test_get_gives_the_secret_or_nothing(world):
    world.write({CODEX: SERVER + f'env.A_TOKEN = "{WEAK}"'})
    assert world.run("get", "mcp_servers.s.env.A_TOKEN")[:2] == (2, "")
    assert "--show-secrets to print" in world.run("get", "mcp_servers.s").err
    assert world.run("get", "mcp_servers.s.env.A_TOKEN", "--show-secrets").out == WEAK + "\n"


def test_flags_and_new_values_are_masked(world):
    world.write({CODEX: SERVER})
    assert WEAK not in world.run("explain", "--args", f"-c mcp_servers.s.env.A_TOKEN={WEAK}").out
    for options in ([], ["--json"]):
        assert WEAK not in world.run("set", "mcp_servers.s.env.A_TOKEN", WEAK, "--dry-run", *options).out


def test_the_state_file_is_never_quoted(world):
    world.write({CLAUDE: {}, "home/.claude.json": f'{{"oauthAccount": "{WEAK}",'})
    done = world.run("validate")
    assert (done.status, WEAK in done.out) == (1, False)


@pytest.mark.parametrize(
    "name", ["MAX_THINKING_TOKENS", "CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "SSH_KEY_PATH", "KEYBOARD", "PWD"]
)
def test_harmless_names(name):
    assert not names.says(name)


@pytest.mark.parametrize(
    "text",
    [
        "claude-sonnet-4-5-20250929",
        "DeepSeek-R1-0528-Qwen3-8B",
        "allowManagedPermissionRulesOnly",
        "https://auth.example.com:8443/v1",
        "Bash(gh auth:*)",
        "Bash(php artisan key:generate)",
        "Bash(npm run test:auth:unit)",
        "docker run -u 1000:1000 --no-auth /srv/data --auth oauth",
        "GOOGLE_APPLICATION_CREDENTIALS=/home/u/sa.json TOKEN_TTL=3600",
        "Key: keep answers short. Use bearer authentication.",
        "http://localhost:3000/a@b",
        "Authorization: Bearer ${TOKEN}",
        "API_KEY=$API_KEY make",
        "/nix/store/9f2k1x0a7b3c8d4e5f6g7h8i9j0k1l2m-node/bin/node",
        "@modelcontextprotocol/server-sequential-thinking",
    ],
)
def test_harmless_text_stays(text):
    assert mask.text(text) == text


@pytest.mark.parametrize(
    "argv", [["set", "env.TOKEN", "=", WEAK], ["set", f"env.TOKEN={WEAK}", "x"], ["get", "--layer", STRONG], [STRONG]]
)
def test_usage_errors_hold_no_secret(world, argv):
    done = world.run(*argv)
    assert (done.status, WEAK in done.err, STRONG in done.err) == (2, False, False)


def test_undo_masks_a_file_of_any_name(world, monkeypatch):
    monkeypatch.setenv("CODEXIFY_CONFIG", str(world.root / "server.conf"))
    world.write({"server.conf": '{"agentChat": {"notifications": {"urls": ["ntfy://plainword"]}},\n"port": 1}'})
    world.run("set", "port", "2")
    out = world.run("undo", "--dry-run").out
    assert ("agentChat" in out, "plainword" in out) == (True, False)


def test_get_prints_a_value_that_is_only_hidden_as_a_precaution(world):
    world.write({CODEX: SERVER + 'env.TEAM = "platform-tools"'})
    assert "platform-tools" not in world.run("get").out
    assert world.run("get", "mcp_servers.s.env.TEAM").out == "platform-tools\n"


def test_rules_flags_and_broken_strings_hold_no_secret(world):
    world.write({"home/.codex/rules/a.rules": f'prefix_rule(["tool", "--password", "{WEAK}"])'})
    outputs = [world.run("explain", "--command", f"tool --password {WEAK}")]
    outputs.append(world.run("explain", "model", "--args", f"-c shell_environment_policy.set.A={WEAK}"))
    outputs.append(world.write({CODEX: f'{SERVER}env.A = """\n{WEAK}\\q\n"""\n'}).run("validate"))
    assert [WEAK in done.out for done in outputs] == [False] * 3


def test_the_words_of_a_required_rule_are_no_secrets(world):
    rule = '{pattern = [{token = "python3"}, {token = "rm"}], decision = "prompt"}'
    world.write({"etc/codex/requirements.toml": f"rules.prefix_rules = [{rule}]"})
    assert '"rm"' in world.run("get", "rules.prefix_rules").out
    assert '"rm"' in world.run("explain", "rules.prefix_rules").out
