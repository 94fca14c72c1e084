"""Questions to the real Claude Code, as control requests of its stream-json mode."""

import contextlib
import json
import threading
from typing import Any, Self

from scripts.real.sandbox import TIMEOUT_SECONDS, Sandbox

LAYER_OF_SOURCE = {
    "userSettings": "user",
    "projectSettings": "project",
    "localSettings": "local",
    "flagSettings": "cli",
    "policySettings": "managed",
}
_STREAM_MODE = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")


class RefusedError(Exception):
    """Claude Code ended without an answer, or answered with an error."""


class Session:
    """One running Claude Code. get_settings reads the files again each time, but for the one given to --settings.

    A refusal to start shows only in the first request, so judging that takes a new session.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._process = sandbox.start("claude", *_STREAM_MODE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def request(self, name: str) -> dict[str, Any]:
        assert self._process.stdin
        message = {"type": "control_request", "request_id": name, "request": {"subtype": name}}
        with contextlib.suppress(BrokenPipeError):  # _reply reports why the program ended
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._process.kill)
        watchdog.start()
        try:
            reply = self._reply()
        finally:
            watchdog.cancel()
        if "error" in reply:
            raise RefusedError(reply["error"])
        return dict(reply.get("response", {}))

    def _reply(self) -> dict[str, Any]:
        assert self._process.stdout
        for line in self._process.stdout:
            if line.startswith(b"{") and (message := json.loads(line)).get("type") == "control_response":
                return dict(message["response"])
        self._process.wait()
        raise RefusedError(self._sandbox.standard_error())


def ask(sandbox: Sandbox, *requests: str) -> dict[str, dict[str, Any]]:
    """The answers of one run, by request. A start costs far more than a request, so ask for everything at once.

    Useful requests: get_settings, initialize, list_permission_rules, get_hooks_listing.
    """
    with Session(sandbox) as session:
        return {name: session.request(name) for name in requests}


def get_settings(sandbox: Sandbox) -> dict[str, Any]:
    """The `effective` settings, their `sources`, the `errors` found in them, and the `applied` model and effort."""
    return ask(sandbox, "get_settings")["get_settings"]


def settings_by_layer(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """What is left of each layer after validation, from an answer to get_settings."""
    return {LAYER_OF_SOURCE[source["source"]]: source["settings"] for source in settings["sources"]}
