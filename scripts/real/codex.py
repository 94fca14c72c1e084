"""Questions to the real Codex."""

import contextlib
import json
import re
import threading
from typing import Any, NamedTuple, Self

from scripts.real.sandbox import TIMEOUT_SECONDS, Sandbox


class RefusedError(Exception):
    """Codex answered with an error, or ended without an answer."""


class Feature(NamedTuple):
    stage: str
    enabled: bool


def exit_status(sandbox: Sandbox, *command: str) -> int:
    return sandbox.run("codex", *command).returncode


def load_error(sandbox: Sandbox) -> str | None:
    """Why Codex refuses to start, or None when it starts. `mcp list` loads everything and launches nothing."""
    done = sandbox.run("codex", "mcp", "list")
    return done.stderr if done.returncode else None


def features(sandbox: Sandbox) -> dict[str, Feature]:
    done = sandbox.run("codex", "features", "list")
    if done.returncode:
        raise RefusedError(done.stderr)
    rows = re.findall(r"^(\S+) +(.+?) +(true|false)$", done.stdout, re.MULTILINE)
    return {name: Feature(stage, enabled == "true") for name, stage, enabled in rows}


class AppServer:
    """One `codex app-server`. It reads the files again for each request, so a session can judge many of them.

    It survives a fatal configuration: ask `load_error` for the verdict.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self.notifications: list[dict[str, Any]] = []
        self._sandbox = sandbox
        self._last_id = 0
        self._process = sandbox.start("codex", "app-server")
        try:
            client = {"name": "cfgctl", "version": "0"}
            self.request("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
            self._send({"method": "initialized"})
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def read_config(self, *, layers: bool = True) -> dict[str, Any]:
        """The merged `config` before requirements, the `origins` of its leaves and, if asked for, the `layers`."""
        return self.request("config/read", {"includeLayers": layers, "cwd": self._cwd})

    def read_requirements(self) -> dict[str, Any]:
        return self.request("configRequirements/read")

    def start_thread(self) -> dict[str, Any]:
        """The approval policy, sandbox and model in use, after requirements. Launches the configured MCP servers."""
        return self.request("thread/start", {"cwd": self._cwd, "ephemeral": True})

    def request(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._process.kill)
        watchdog.start()
        try:
            reply = self._reply()
        finally:
            watchdog.cancel()
        if "error" in reply:
            raise RefusedError(reply["error"]["message"])
        return dict(reply["result"])

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def _cwd(self) -> str:
        return str(self._sandbox.root / self._sandbox.cwd)

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # _reply reports why the program ended
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _reply(self) -> dict[str, Any]:
        assert self._process.stdout
        for line in self._process.stdout:
            message: dict[str, Any] = json.loads(line)
            if "method" not in message:
                return message
            self.notifications.append(message)
        self._process.wait()
        raise RefusedError(self._sandbox.standard_error())
