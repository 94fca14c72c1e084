"""What init writes for Claude Code."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cfgctl.core import git
from cfgctl.core.env import Env
from cfgctl.core.plan import Change
from cfgctl.core.quickstart import Answers, Starter
from cfgctl.programs.claude import places

QUESTIONS = ("preset",)

_SCHEMA = "https://json.schemastore.org/claude-code-settings.json"
_MODES = {"cautious": "default", "balanced": "acceptEdits", "ci": "dontAsk"}
_SECRETS = [
    "Read(.env)",
    "Read(.env.*)",
    "Read(*.pem)",
    "Read(*.key)",
    "Read(secrets/**)",
    "Read(~/.ssh/**)",
    "Read(~/.aws/**)",
]


def starters(env: Env, answers: Answers) -> Iterator[Starter | Change]:
    layer, path = places.target(env, answers.layer)
    values = {
        ("$schema",): _SCHEMA,
        ("permissions", "defaultMode"): _MODES[answers.preset],
        ("permissions", "deny"): _SECRETS,
    }
    yield Starter(layer, path, values)
    yield from keep_out_of_git(env, layer, path)


def keep_out_of_git(env: Env, layer: str, path: str) -> Iterator[Change]:
    """A .gitignore beside a new local file. The local file is personal, and may hold secrets."""
    ignore = os.path.join(os.path.dirname(path), ".gitignore")
    checkout = git.root(env, os.path.dirname(path))
    if layer != "local" or env.exists(path) or not checkout:
        return
    if not any(places.LOCAL in env.text(file) for file in (ignore, os.path.join(checkout, ".gitignore"))):
        before = os.fsencode(env.text(ignore)) if env.exists(ignore) else None
        lead = before + b"\n" * (not before.endswith(b"\n")) if before else b""
        yield Change(ignore, before, lead + places.LOCAL.encode() + b"\n", "project")
