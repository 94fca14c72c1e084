"""Show Claude Code one document after another and see what is left of it."""

import json
from typing import Any, NamedTuple

from scripts.real import claude
from scripts.real.sandbox import Sandbox

Document = dict[str, Any]

FILES = {
    "user": "home/.claude/settings.json",
    "project": "repo/.claude/settings.json",
    "local": "repo/.claude/settings.local.json",
    "managed": "etc/claude-code/managed-settings.json",
}
QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
_WITNESS = "zzwitness"  # unknown keys are kept, so this one is missing only when the file is dropped


class Reading(NamedTuple):
    kept: Document | None  # None when the whole file is dropped
    effective: Document
    errors: list[str]


class Judge:
    def __init__(self, sandbox: Sandbox, session: claude.Session) -> None:
        self._sandbox = sandbox
        self._session = session
        session.request("get_settings")  # get the start over with: some of the documents would prevent it

    def read(self, layer: str, document: Document) -> Reading:
        path = self._sandbox.write(FILES[layer], json.dumps({**document, _WITNESS: True}))
        settings = self._session.request("get_settings")
        path.unlink()
        kept = claude.settings_by_layer(settings).get(layer, {})
        errors = [error["message"] for error in settings.get("errors", [])]
        return Reading(kept if kept.pop(_WITNESS, False) else None, settings["effective"], errors)


def read_at_start(layer: str, document: Document) -> Document | None:
    """The effective settings of a new run, or None when it refuses to start."""
    text = json.dumps(document)
    files, args = ({}, ["--settings", text]) if layer == "cli" else ({FILES[layer]: text}, [])
    with Sandbox(files, env=QUIET, args=args) as sandbox:
        try:
            return dict(claude.get_settings(sandbox)["effective"])
        except claude.RefusedError:
            return None
