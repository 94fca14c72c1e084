"""Finding the programs' files among given paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.model import Refused

VENDORED = frozenset((
    ".git", ".hg", "node_modules", "bower_components", "vendor", "third_party", ".venv", "venv", "site-packages",
    ".tox", "__pycache__",
))  # fmt: skip

Found = dict[Program, dict[str, list[tuple[str, str]]]]  # program → kind → (layer, path)


def find(
    env: Env,
    programs: list[Program],
    paths: list[str],
    layer: str | None,
    chosen: bool,
    excludes: Callable[[str], bool],
) -> Found:
    """With `chosen`, the user named the one program, so a file that lies elsewhere is its configuration."""
    found: Found = {}
    classifiers = [(program, program.part("places").classify) for program in programs]
    for given in dict.fromkeys(map(env.absolute, paths)):
        if not os.access(given, os.F_OK) and not os.path.lexists(given):
            raise Refused(f"no such file or folder: {given}")
        is_folder = not given.endswith((".json", ".toml")) and os.path.isdir(given)
        for path in _walk(env, given, set()) if is_folder else [given]:
            for program, classify in classifiers:
                if place := classify(env, path):
                    if not excludes(path):
                        found.setdefault(program, {}).setdefault(place[0], []).append((layer or place[1], path))
                    break
            else:
                if is_folder:
                    continue
                if not chosen:
                    raise Refused(f"cannot tell whose file this is: {path}", "Say so with --program and --layer.")
                found.setdefault(programs[0], {}).setdefault("config", []).append((layer or "user", path))
    for program, kinds in found.items():
        program.check_layer(layer)
        found[program] = {kind: list(dict.fromkeys(files)) for kind, files in kinds.items()}
    return found


def groups(program: Program, files: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """The sets of files that the program would merge."""
    together = getattr(program.part("places"), "groups", None)
    return list(together(files)) if together else [[file] for file in files]


def _walk(env: Env, top: str, followed: set[str]) -> Iterator[str]:
    folders = [top]
    while folders:
        inner = []
        for entry in env.entries(folders.pop()):
            if entry.is_dir(follow_symlinks=False):
                inner += [] if entry.name in VENDORED else [entry.path]
                if entry.name.endswith((".json", ".toml")):
                    yield entry.path  # a folder in a file's place
            elif not entry.is_symlink() or not os.path.isdir(entry.path):
                yield entry.path
            elif entry.name.startswith(".") and env.real(entry.path) not in followed:
                # People link a program's own folder; other links could lead anywhere.
                followed.add(env.real(entry.path))
                inner.append(entry.path)
        folders += reversed(inner)
