"""Questions to the real Claude Code, as control requests of its stream-json mode."""

import json
from typing import Any

from scripts.real.sandbox import Sandbox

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


def ask(sandbox: Sandbox, *requests: str) -> dict[str, dict[str, Any]]:
    """The answers of one run, by request. A start costs far more than a request, so ask for everything at once.

    Useful requests: get_settings, initialize, list_permission_rules, get_hooks_listing.
    """
    messages = [{"type": "control_request", "request_id": name, "request": {"subtype": name}} for name in requests]
    done = sandbox.run("claude", *_STREAM_MODE, stdin="".join(json.dumps(message) + "\n" for message in messages))
    answers = {}
    for line in done.stdout.split("\n"):  # splitlines() would also split at U+2028 inside a string
        if line.startswith("{") and (message := json.loads(line)).get("type") == "control_response":
            reply = message["response"]
            if "error" in reply:
                raise RefusedError(reply["error"])
            answers[reply["request_id"]] = reply.get("response", {})
    if answers.keys() != set(requests):
        raise RefusedError(done.stderr or done.stdout)
    return answers


def get_settings(sandbox: Sandbox) -> dict[str, Any]:
    """The `effective` settings, their `sources`, the `errors` found in them, and the `applied` model and effort."""
    return ask(sandbox, "get_settings")["get_settings"]


def settings_by_layer(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """What is left of each layer after validation, from an answer to get_settings."""
    return {LAYER_OF_SOURCE[source["source"]]: source["settings"] for source in settings["sources"]}
