"""What the real Codex obeys when started in a folder with a profile, at a few milliseconds a launch."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import tomli
import tomlkit

from scripts.real.codex import AppServer, RefusedError
from scripts.real.sandbox import Sandbox
from tests.live.codex.old_stacks import SYSTEM, USER, Files, profile_file
from tests.support.world import World

Obeyed = dict[str, Any]  # by dotted key; only "loads" where Codex refuses to start

_SETTINGS = (
    # These make a thread cheap.
    "features.shell_snapshot=false", "openai_base_url=nowhere", "thread_unload_delay_secs=0",
    # Codex fills in a table's defaults only if the table exists, and a migration may add or remove one.
    "tui={}", "agents={}", "memories={}", "tools={}",
)  # fmt: skip
# Codex reports these although they do nothing, or only feed a value that is observed in its own right.
_NOT_OBEYED = (
    "profiles", "experimental_use_unified_exec_tool", "js_repl_node_path", "ghost_snapshot", "disable_paste_burst",
    "agents.job_max_runtime_seconds", "features.web_search_request", "features.web_search_cached",
)  # fmt: skip
_RENAMED_BEFORE_MERGING = {
    "agents.max_threads": "agents.max_concurrent_threads_per_session",
    "memories.no_memories_if_mcp_or_web_search": "memories.disable_on_external_context",
    "tui.whimsy": "tui.effects.starfield",
}
_SANDBOXES = {"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}


def within_reach(files: Files, folder: str, profile: str | None) -> Files:
    """The files that a launch may read, whether or not it trusts them."""
    shared = (SYSTEM, USER, profile and profile_file(profile))
    return {
        name: text for name, text in files.items() if name in shared or Path(name).parent.parent in _lineage(folder)
    }


def _lineage(folder: str) -> tuple[Path, ...]:
    return Path(folder), *Path(folder).parents


class Launcher(ExitStack):
    """Keeps an app server in each folder: asked for a thread in another folder, Codex would start to trust it."""

    def __init__(self) -> None:
        super().__init__()
        flags = [word for setting in _SETTINGS for word in ("-c", setting)]
        # Nothing reports the search mode, but when requirements forbid every mode, the warning names the one chosen.
        limits = {"etc/codex/requirements.toml": "allowed_web_search_modes = []"}
        self._sandbox = self.enter_context(Sandbox(limits, env={"TOKIO_WORKER_THREADS": "1"}, args=flags))
        self._servers: dict[str, AppServer] = {}
        self._files: Files = {}

    def obeyed(self, files: Files, folder: str, profile: str | None) -> Obeyed:
        self._sandbox.cwd = folder
        if folder not in self._servers:
            self._show({})  # a warning given at the start is not repeated
            self._servers[folder] = self.enter_context(AppServer(self._sandbox))
        server = self._servers[folder]
        try:
            files = within_reach(files, folder, profile)
            self._show(_shifted(files, profile) if profile else files)
            config = server.read_config(layers=False)["config"]
            server.notifications.clear()
            thread = server.request("thread/start", {"ephemeral": True})
        except (RefusedError, tomli.TOMLDecodeError):
            assert server.running, self._sandbox.standard_error()
            return {"loads": False}
        warnings = [note["params"]["summary"] for note in server.notifications if note["method"] == "configWarning"]
        chosen = re.search(r"invalid value for `web_search_mode`: `(\w+)`", "\n".join(warnings))
        search = chosen[1].lower() if chosen else "disabled" if config["web_search"] == "disabled" else "cached"
        assert config["web_search"] in (None, search), "Codex no longer warns of a forbidden search mode"
        this = {"threadId": thread["thread"]["id"]}
        features = server.request("experimentalFeature/list", {"limit": 1000, **this})["data"]
        server.request("thread/unsubscribe", this)
        if config["tui"].get("disable_paste_burst") is None:  # only the TUI shows this; the order is from the source
            config["tui"]["disable_paste_burst"] = config["disable_paste_burst"]
        config |= {
            "loads": True,
            "web_search": search,
            "features": {feature["name"]: feature["enabled"] for feature in features},
            "thread": {name: thread[name] for name in ("approvalPolicy", "approvalsReviewer", "sandbox", "model")},
        }
        unwanted = tuple(f"{key}." for key in _NOT_OBEYED)
        return {key: value for key, value in _leaves(config) if not f"{key}.".startswith(unwanted)}

    def _show(self, files: Files) -> None:
        for name in self._files.keys() - files.keys():
            (self._sandbox.root / name).unlink()
        World(self._sandbox.root).write(dict(files.items() - self._files.items()))
        self._files = files


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def _shifted(files: Files, profile: str) -> Files:
    """The app server takes no --profile, so the profile becomes the user file, and that joins the system file."""
    shifted = dict(files)
    user = tomli.loads(files[USER])
    if profile in user.get("profiles", {}):
        raise RefusedError("the user file still has a table for this profile")
    shifted[SYSTEM] = files[USER]
    if SYSTEM in files:
        shifted[SYSTEM] = tomlkit.dumps(_merged(_renamed(tomli.loads(files[SYSTEM])), _renamed(user)))
    shifted[USER] = shifted.pop(profile_file(profile), "")
    return shifted


def _renamed(layer: dict[str, Any]) -> dict[str, Any]:
    for old, new in _RENAMED_BEFORE_MERGING.items():
        table, name = old.split(".")
        if name in layer.get(table, {}):
            layer = _merged(tomli.loads(f"{new} = {json.dumps(layer[table].pop(name))}"), layer)
    return layer


def _merged(low: Any, high: Any) -> Any:
    if isinstance(low, dict) and isinstance(high, dict):
        return low | {name: _merged(low.get(name), value) for name, value in high.items()}
    return high


def errors_of_launcher(obeyed: Obeyed, files: Files, folder: str, profile: str | None) -> dict[str, tuple[Any, Any]]:
    """Where a real `codex --profile NAME exec` contradicts `obeyed`. Its log shows the request for the model."""
    with Sandbox(cwd=folder, args=["--profile", profile] if profile else []) as sandbox:
        World(sandbox.root).write(files)
        listed = sandbox.run("codex", "mcp", "list", "--json")
        real: Obeyed = {"loads": listed.returncode == 0}
        if real["loads"] and obeyed["loads"]:
            for server in json.loads(listed.stdout):
                real[f"mcp_servers.{server['name']}.startup_timeout_sec"] = server["startup_timeout_sec"]
            real |= _executed(sandbox)
            if obeyed["thread.sandbox.type"] == "dangerFullAccess" and obeyed["web_search"] == "cached":
                obeyed = obeyed | {"web_search": "live"}  # Codex raises it for each turn
    return {key: (obeyed.get(key), value) for key, value in real.items() if obeyed.get(key) != value}


def _executed(sandbox: Sandbox) -> Obeyed:
    sandbox.env["RUST_LOG"] = "trace"
    provider = 'model_providers.none={name="none",base_url="nowhere",request_max_retries=0,stream_max_retries=0}'
    flags = ("-c", provider, "-c", "model_provider=none", "--disable", "shell_snapshot", "--model", "gpt-5.5")
    log = sandbox.run("codex", *flags, "exec", "--skip-git-repo-check", "hello").stderr
    request = next(line for line in log.splitlines() if '"model":"gpt-5.5"' in line and '"tool_choice"' in line)
    tool = "".join(re.findall(r'\{"type":"web_search"[^}]*', request))
    search = "indexed" if "index" in tool else "live" if '"external_web_access":true' in tool else "cached"
    turn = next(line for line in log.splitlines() if '"feature.apps"' in line and "gpt-5.5" in line)
    features = {f"features.{name}": on == "true" for name, on in re.findall(r'"feature\.(\w+)":"(true|false)"', turn)}
    header = dict(re.findall(r"^(approval|sandbox): ([\w-]+)", log, re.MULTILINE))
    return {key: on for key, on in features.items() if key not in _NOT_OBEYED} | {
        "web_search": search if tool else "disabled",
        "thread.approvalPolicy": header["approval"],
        "thread.sandbox.type": next(name for name, mode in _SANDBOXES.items() if mode == header["sandbox"]),
    }
