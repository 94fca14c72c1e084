import pytest

from tests.support.places import CODEX, CODEXIFY

TUNNEL = {"tunnelId": "tunnel_" + "a" * 32}
DOCS = '[mcp_servers.docs]\ncommand = "docs"\nargs = ["x"]\nenv = { A = "1" }\nstartup_timeout_ms = 2500\n'


def ask(world, settings, key=None, args="", codex=""):
    world.write({CODEXIFY: {"workDir": "$ROOT/repo", **settings}, CODEX: codex})
    return world.explain("--program", "codexify", f"--args={args}", *filter(None, [key]))


@pytest.mark.parametrize(
    ("settings", "args", "key", "value", "layer"),
    [
        ({}, "", "port", 3000, "default"),
        ({"port": None}, "", "port", 3000, "default"),
        ({"port": 1}, "--port=2", "port", 2, "cli"),
        ({}, "", "projectCloneDir", "$ROOT/repo", "default"),
        ({}, "", "worktrees.root", "$ROOT/home/.codex/worktrees", "default"),
        ({"worktrees": {"keepCount": 0}}, "", "worktrees.keepCount", 1, "user"),
        ({"audit": {"logFile": "a.log"}}, "", "audit.logFile", "$ROOT/repo/a.log", "user"),
        ({"audit": {"redactEnv": ["B", "A"]}}, "--audit-redact-env AA", "audit.redactEnv", ["A", "AA", "B"], "cli"),
        ({"skills": {"dirs": ["s"]}}, "", "skills.includePlugins", False, "default"),
        ({"review": {"maxPatchBytes": 1}}, "", "diff.maxPatchBytes", 1, "user"),
        ({"openaiTunnel": TUNNEL}, "", "openaiTunnel.apiKeyRef", "env:CONTROL_PLANE_API_KEY", "default"),
        (
            {"openaiTunnel": TUNNEL, "allowedHosts": ["a"]},
            "",
            "allowedHosts",
            ["127.0.0.1", "localhost", "::1"],
            "user",
        ),
        (
            {"toolLogging": {"maxRequestBytes": 1}},
            "--tool-log-max-request-bytes 64",
            "toolLogging.maxRequestBytes",
            64,
            "cli",
        ),
        ({"mcpServers": {"a": {"command": "x"}}}, "", "mcpServers.a.mode", "direct", "default"),
    ],
)
def test_values(world, settings, args, key, value, layer):
    answer = ask(world, settings, key, args)
    assert (answer["loads"], answer["value"], answer["origin"]["layer"]) == (True, value, layer)


@pytest.mark.parametrize(
    ("settings", "args"),
    [
        ({"workDir": "relative"}, ""),
        ({"workDir": "$ROOT/nowhere"}, ""),
        ({"projectCloneDir": ".."}, ""),
        ({"port": 3000.0}, ""),
        ({"port": 65536}, "--port 1"),
        ({"port": "1"}, "--port 1"),
        ({"worktrees": {"mode": "x"}}, "--worktree-mode never"),
        ({"diff": {"maxPatchBytes": None}}, ""),
        ({"review": {}, "diff": {}}, ""),
        ({"openaiTunnel": {}}, ""),
        ({"openaiTunnel": TUNNEL, "apiKey": ""}, ""),
        ({"artifactIngress": {"requestTimeoutMs": 10000}}, ""),
        ({"audit": {"includeCommandPreview": True}}, ""),
        ({"conversationAuthToken": "a" * 64 + "\n"}, ""),
        ({"tree": {"defaultDepth": 2**64}}, ""),
        ({}, "--port x"),
    ],
)
def test_refusals(world, settings, args):
    assert ask(world, settings, args=args)["loads"] is False


@pytest.mark.parametrize("text", ["", "\ufeff{}", '{"workDir": "$ROOT/repo", "port": 1, "port": 2}'])
def test_strict_json(world, text):
    findings = world.write({CODEXIFY: text}).findings()
    assert [finding["code"] for finding in findings if finding["severity"] == "error"] in (
        ["syntax"],
        ["duplicate-key"],
    )


def test_one_file_is_chosen_and_none_is_merged(world, monkeypatch):
    world.write({CODEXIFY: {"port": 1, "debug": True}, "repo/a.json": {"port": 2}, "repo/b.json": {"port": 3}})
    monkeypatch.setenv("CODEXIFY_CONFIG", "a.json")
    assert [world.run("get", key, "--program", "codexify").out for key in ("port", "debug")] == ["2\n", "false\n"]
    assert world.run("get", "port", "--args", "--config b.json").out == "3\n"
    assert world.run("get", "port", "--args", "--config missing.json").out == "3000\n"


def test_inherited_values_point_at_codexs_line_and_name(world):
    answer = ask(world, {}, "worktrees.keepCount", codex="[desktop]\n\nworktree-keep-count = 4\n")
    assert (answer["value"], answer["origin"]) == (4, {"layer": "codex", "file": f"$ROOT/{CODEX}", "line": 3})
    assert answer["entries"][0]["written_as"] == "desktop.worktree-keep-count"


@pytest.mark.parametrize(
    ("overlay", "key", "value"),
    [
        ({}, "startupTimeoutSec", 2.5),
        ({}, "mode", "catalog"),
        ({"env": {"B": "2"}}, "env", {"B": "2"}),
        ({"env": {"B": "2"}}, "command", "docs"),
        ({"url": "https://a.invalid"}, "command", None),
        ({"url": "https://a.invalid"}, "type", "streamable-http"),
    ],
)
def test_servers_are_inherited_and_overlaid_by_field(world, overlay, key, value):
    assert ask(world, {"mcpServers": {"docs": overlay}}, f"mcpServers.docs.{key}", codex=DOCS)["value"] == value


def test_later_keys_are_known(world):
    world.write({CODEXIFY: {"workDir": "$ROOT/repo", "schemaVersion": 1, "agentChat": {"enabled": True}}})
    assert {(finding["severity"], finding["code"]) for finding in world.findings()} == {("note", "later-key")}


@pytest.mark.parametrize(
    ("script", "decision"),
    [
        ("git status | grep x && ls; ls\nls", "allow"),
        ("A=1 git log 'a; rm b'", "allow"),
        ("git status | rm x", "deny"),
        ("ls\nrm x", "deny"),
        ("(rm x)", "deny"),
        ("ls $(ls)", "deny"),
        ("ls `ls`", "deny"),
    ],
)
def test_allowlist(world, script, decision):
    settings = {"mode": "allowlist", "extraAllowedCommands": ["git", "grep", "ls"]}
    world.write({CODEXIFY: {"workDir": "$ROOT/repo", "exec": settings}})
    assert world.explain("--command", script)["decision"] == decision
