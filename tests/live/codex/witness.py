"""What the real Codex obeys in a scenario, asked in whichever way shows each value."""

import json
import re
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from cfgctl.model import MISSING, Key, keys
from scripts.real.codex import AppServer, RefusedError
from scripts.real.sandbox import Sandbox

Place = tuple[str, str | None]  # a layer and its file

_SERVER_FLAGS = ("-c", "--enable", "--disable", "--strict-config")
_SANDBOXES = {"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}
_LAYERS = {"sessionFlags": "cli", "legacyManagedConfigTomlFromFile": "managed", "packagedDefaults": "default"}
_SESSION_FAILURES = (
    "Failed to initialize session", "MCP servers failed", "failed to load AGENTS.md", "Local sessions are not allowed",
)  # fmt: skip
_IN_PROMPT = {
    "sandbox_mode": r"`sandbox_mode` is `([a-z-]+)`",
    "approval_policy": r"Approval policy is currently (never)",
    "approvals_reviewer": r"`approvals_reviewer` is `(auto_review)`",
    "developer_instructions": r"\b(said-by-[a-z0-9]+)\b",
}


@dataclass
class Testimony:
    refusal: str | None = None
    config: dict[str, Any] | None = None  # the merged files, before aliases and most requirements
    running: dict[Key, Any] = field(default_factory=dict)  # what is in force; MISSING where a value is not
    layers: list[tuple[Place, dict[str, Any]]] = field(default_factory=list)  # highest first
    servers: dict[str, Any] = field(default_factory=dict)
    thread_refusal: str | None = None

    def holder(self, *spellings: Key, switch: str | None = None) -> Place:
        """Codex's own origins go stale, so a value belongs to the highest layer that holds it."""
        for place, data in self.layers:
            for held in (keys.dig(data, key) for key in spellings):
                if held is not MISSING and not (switch and isinstance(held, dict) and switch not in held):
                    return place
        return "default", None


def question(sandbox: Sandbox) -> Testimony:
    if "--strict-config" in sandbox.args:
        strictly = sandbox.run("codex", "app-server", "--print-startup-config")
        if strictly.returncode:
            return Testimony(strictly.stderr)
        sandbox.args = [word for word in sandbox.args if word != "--strict-config"]
    listed = sandbox.run("codex", "mcp", "list", "--json")
    is_for_server = all(word in _SERVER_FLAGS for word in sandbox.args if word.startswith("-"))
    if is_for_server:
        verdict = sandbox.run("codex", "features", "list") if _sets_features_twice(sandbox.args) else listed
        if verdict.returncode:
            return Testimony(verdict.stderr)
    testimony = Testimony(servers={server["name"]: server for server in json.loads(listed.stdout or "[]")})
    for name, server in testimony.servers.items():
        testimony.running["mcp_servers", name, "enabled"] = server["enabled"]
        for part in ("command", "url", "args"):
            testimony.running["mcp_servers", name, part] = server["transport"].get(part, MISSING)
    if is_for_server:
        try:
            _ask_server(sandbox, testimony)
        except RefusedError as error:  # such as a required MCP server that does not exist
            testimony.thread_refusal = str(error)
    else:
        _read_prompt(sandbox, testimony)
    return testimony


def _sets_features_twice(args: list[str]) -> bool:
    """Unlike the commands that run a session, `mcp list` puts -c above --enable and --disable."""
    return not {"--enable", "--disable"}.isdisjoint(args) and any(word.startswith("features") for word in args)


@cache
def _empty_databases() -> dict[str, bytes]:
    """Creating these is half the cost of starting the app server."""
    with Sandbox() as sandbox:
        AppServer(sandbox).close()
        return {path.name: path.read_bytes() for path in (sandbox.root / "home/.codex").glob("*.sqlite*")}


def _ask_server(sandbox: Sandbox, testimony: Testimony) -> None:
    state = tempfile.mkdtemp(dir=sandbox.root / "tmp")
    for name, content in _empty_databases().items():
        Path(state, name).write_bytes(content)
    sandbox.env |= {"CODEX_SQLITE_HOME": state, "TOKIO_WORKER_THREADS": "1"}
    with AppServer(sandbox) as server:
        cwd = str((sandbox.root / sandbox.cwd).resolve())
        read = server.request("config/read", {"includeLayers": True, "cwd": cwd})
        read = json.loads(json.dumps(read).replace('"/etc', f'"{sandbox.root}/etc'))
        testimony.config = read["config"]
        enabled = [layer for layer in read["layers"] if not layer.get("disabledReason")]
        testimony.layers = [(_place(layer["name"]), layer["config"]) for layer in enabled]
        # Given a cwd, Codex would add a trust entry for it.
        thread = server.request("thread/start", {"ephemeral": True})
        features = server.request("experimentalFeature/list", {"limit": 1000, "threadId": thread["thread"]["id"]})
        notices = "\n".join(str(notice["params"].get("summary")) for notice in server.notifications)
    running = testimony.running
    running.update({("features", feature["name"]): feature["enabled"] for feature in features["data"]})
    running["approval_policy",] = thread["approvalPolicy"]
    running["approvals_reviewer",] = thread["approvalsReviewer"]
    running["model_provider",] = thread["modelProvider"]
    running["sandbox_mode",] = _SANDBOXES.get(thread["sandbox"]["type"], "external-sandbox")
    running["default_permissions",] = (thread["activePermissionProfile"] or {}).get("id", MISSING)
    if fallback := re.search(r"`web_search_mode` is disallowed.*?required value (\w+)", notices):
        running["web_search",] = fallback[1].lower()


def _place(name: dict[str, str]) -> Place:
    layer = _LAYERS.get(name["type"], name["type"])
    file = name["dotCodexFolder"] + "/config.toml" if "dotCodexFolder" in name else name.get("file")
    return layer, None if layer == "default" else file


def _read_prompt(sandbox: Sandbox, testimony: Testimony) -> None:
    """The app server takes no profile and no dedicated flag, so these show only in the model's prompt."""
    # With a usable address Codex waits five seconds for a connection.
    done = sandbox.run("codex", "-c", "openai_base_url=nowhere", "debug", "prompt-input")
    if done.returncode:
        # `mcp list` takes the dedicated flags but does not apply them.
        if any(cause in done.stderr for cause in _SESSION_FAILURES):
            testimony.thread_refusal = done.stderr
        else:
            testimony.refusal = done.stderr
        return
    prompt = "\n".join(part.get("text", "") for item in json.loads(done.stdout) for part in item.get("content", []))
    for name, pattern in _IN_PROMPT.items():
        if found := re.search(pattern, prompt):
            testimony.running[name,] = found[1]
    if "Escalation Requests" in prompt:
        testimony.running["approval_policy",] = "on-request"
