"""Read(…) and Edit(…) rules: gitignore patterns, in any letter case, under one of four anchors."""

from __future__ import annotations

import os

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from cfgctl.core.env import Env, inside
from cfgctl.core.layers import Layer
from cfgctl.programs.claude import places


def matches(env: Env, layer: Layer, pattern: str, path: str, allows: bool) -> bool:
    anchor, pattern = _anchored(env, layer, pattern)
    anchor, path = anchor.lower(), path.lower()
    if not inside(path, anchor) or path == anchor:
        return False
    if pattern.endswith("/**"):
        folder = pattern[:-3]
        # A deny or ask rule for one folder name holds at any depth, an allow rule only at the top.
        pattern = "/**" if not folder else "/" + folder if allows and "/" not in folder else folder
    try:
        compiled = GitIgnoreSpecPattern(pattern.lower())
    except ValueError:
        return False
    steps = os.path.relpath(path, anchor).split(os.sep)
    # A folder that matches covers all below it.
    names = ["/".join(steps[:count]) + "/" for count in range(1, len(steps))] + ["/".join(steps)]
    return any(compiled.match_file(name) or compiled.match_file(name.rstrip("/")) for name in names)


def _anchored(env: Env, layer: Layer, pattern: str) -> tuple[str, str]:
    if pattern.startswith("//"):
        return os.sep, pattern[1:]
    if pattern.startswith("~/"):
        return env.home, pattern[1:]
    if not pattern.startswith("/"):
        return env.cwd, pattern.removeprefix("./")
    if layer.name == "user":
        return places.config_folder(env), pattern
    return os.path.dirname(layer.path) if layer.name == "cli" and layer.path else env.cwd, pattern
