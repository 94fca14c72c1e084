"""What init writes for Claude Code."""

import os
from collections.abc import Iterator

from cfgctl.edit.plan import Change
from cfgctl.edit.quickstart import Starter
from cfgctl.model import Key, Scope
from cfgctl.model.answers import DEFAULT_PRESET, Answers
from cfgctl.programs.claude import places
from cfgctl.system import Env, git

QUESTIONS: tuple[str, ...] = ("preset",)

_SCHEMA = "https://json.schemastore.org/claude-code-settings.json"
_MODES = {"cautious": "default", "balanced": "acceptEdits", "ci": "dontAsk"}
_SECRETS = [f"Read({path})" for path in (".env", ".env.*", "*.pem", "*.key", "secrets/**", "~/.ssh/**", "~/.aws/**")]


def starters(env: Env, answers: Answers) -> Iterator[Starter | Change]:
    layer, path = places.target(env, answers.layer)
    values: dict[Key, object] = {
        ("$schema",): _SCHEMA,
        ("permissions", "defaultMode"): _MODES[answers.preset or DEFAULT_PRESET],
        ("permissions", "deny"): _SECRETS,
    }
    yield Starter(layer, path, values)
    yield from keep_out_of_git(env, layer, path)


def keep_out_of_git(env: Env, layer: Scope, path: str) -> Iterator[Change]:
    """A .gitignore beside a new local file. The local file is personal, and may hold secrets."""
    ignore = os.path.join(os.path.dirname(path), ".gitignore")
    checkout = git.root(env, os.path.dirname(path))
    if layer != Scope.LOCAL or env.exists(path) or not checkout:
        return
    if not any(places.LOCAL in env.text(file) for file in (ignore, os.path.join(checkout, ".gitignore"))):
        before = os.fsencode(env.text(ignore)) if env.exists(ignore) else None
        lead = before + b"\n" * (not before.endswith(b"\n")) if before else b""
        yield Change(ignore, before, lead + places.LOCAL.encode() + b"\n", Scope.PROJECT)
