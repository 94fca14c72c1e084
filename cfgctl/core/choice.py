"""Which program a command is about, when the user has not said."""

from __future__ import annotations

from itertools import pairwise

from cfgctl import keys
from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.model import Key, Refused


def configured(programs: list[Program], env: Env) -> list[Program]:
    """Those with files here, or else the first."""
    return [program for program in programs if program.part("places").configured(env)] or programs[:1]


def for_key(programs: list[Program], env: Env, key: Key) -> list[Program]:
    """The key decides, a listed name before a wildcard. A shared key goes to those configured here."""
    known = [program for program in programs if program.catalog.spec().knows(key)]
    scores = {program: _score(program, key) for program in known or programs}
    candidates = [program for program in scores if scores[program] == max(scores.values())]
    return configured(candidates, env) if len(candidates) > 1 else candidates


def refuse_if_meant_for_another(program: Program, programs: list[Program], env: Env, key: Key) -> None:
    """A program with no files here does not get a key that a program in use has too, in some file or spelling."""
    if program.part("places").configured(env):
        return
    from cfgctl.core import legacy, suggest

    for other in (other for other in programs if other.part("places").configured(env)):
        old, meant = legacy.of_key(other.catalog, key), suggest.for_key(other, key)
        if why := old.why if old else meant.hint if meant and meant.certain else None:
            message = f"{keys.dotted(key)} is a setting of {program.title}, which has no files here"
            raise Refused(message, f"For {other.title}: {why} For {program.title}, pass --program {program.name}.")


def _score(program: Program, key: Key) -> tuple[int, int]:
    spec = program.catalog.spec()
    trail = [spec, *spec.trail(key)]
    listed = sum(not child.pattern.endswith("*") or "names" in parent.row for parent, child in pairwise(trail))
    if spec.knows(key) or program.side_root(key):
        return 3, listed
    from cfgctl.core import legacy, suggest

    if listed or legacy.of_key(program.catalog, key):
        return 2, listed
    return bool(suggest.for_key(program, key)), 0
