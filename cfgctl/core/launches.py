"""The ways of starting a program over which a migration has to hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from cfgctl.core import discover
from cfgctl.core.env import Env
from cfgctl.core.migrate import Migration
from cfgctl.core.program import Program
from cfgctl.core.stack import Stack

Files = list[tuple[str, str]]  # (layer, path)


def migration_here(program: Program, env: Env, only: set[str] | None = None) -> Migration:
    return Migration(program, env, partial(_here, program), only)


def migrations_of(program: Program, env: Env, kinds: dict[str, Files]) -> Iterator[Migration]:
    """Files that apply here are proved among their real layers; any other, together with its neighbours."""
    configs = kinds.get("config", [])
    applying = {path for _, path in configs} & {
        layer.path for stack in _here(program, env).values() for layer in stack.layers
    }
    if strays_too := applying | {path for _, path in kinds.pop("stray", ())}:
        yield migration_here(program, env, {str(path) for path in strays_too})
    families: dict[str, list[Files]] = {}
    for group in discover.groups(program, [file for file in configs if file[1] not in applying]):
        families.setdefault(group[0][1], []).append(group)
    for family in families.values():
        yield Migration(program, env, partial(_alone, program, family, []))
    if others := [file for kind, files in kinds.items() if kind != "config" for file in files]:
        yield Migration(program, env, partial(_alone, program, [[]], others))


def _here(program: Program, env: Env) -> dict[object, Stack]:
    stack = program.load(env)
    stacks: dict[object, Stack] = {None: stack}
    for other, _, _ in program.other_launches(stack):
        stacks[other.trust_all, *other.args] = program.load(other)
    # A project's file is shared, so a change to it must also hold for someone with no other files.
    for layer in stack.named("project"):
        if layer.path and env.exists(layer.path):
            stacks[layer.path] = program.load_files(env, [(layer.name, layer.path)])
    stacks["trusted"] = program.load(env.but(trust_all=True))
    return stacks


def _alone(program: Program, groups: list[Files], others: Files, env: Env) -> dict[object, Stack]:
    """Files that the migration has made, such as profiles, are migrated in their turn."""
    given = {env.real(path) for group in groups for _, path in group}
    places = {path: program.part("places").classify(env, path) for path in env.overlay if env.real(path) not in given}
    made = [[(place[1], path)] for path, place in places.items() if place and place[0] == "config"]
    stacks: dict[object, Stack] = {tuple(group): program.load_files(env, group) for group in (*groups, *made)}
    for stack in stacks.values():
        stack.facts["other_files"] = others
    return stacks
