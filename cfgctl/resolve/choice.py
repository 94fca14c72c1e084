"""Which program a command is about, when the user has not said."""

from itertools import pairwise

from cfgctl.catalog import legacy, suggest
from cfgctl.model import Key, Refused, keys
from cfgctl.resolve.program import Program
from cfgctl.system import Env


def configured(programs: list[Program], env: Env) -> list[Program]:
    """Those with files here, or else the first."""
    return [program for program in programs if program.places.configured(env)] or programs[:1]


def for_key(programs: list[Program], env: Env, key: Key) -> list[Program]:
    """The key decides, a listed name before a wildcard. A shared key goes to those configured here."""
    known = [program for program in programs if program.catalog.spec().knows(key)]
    scores = {program: _score(program, key) for program in known or programs}
    candidates = [program for program in scores if scores[program] == max(scores.values())]
    return configured(candidates, env) if len(candidates) > 1 else candidates


def refuse_if_meant_for_another(program: Program, programs: list[Program], env: Env, key: Key) -> None:
    """A program with no files here does not get a key that a program in use has too, in some file or spelling."""
    if program.places.configured(env):
        return

    for other in (other for other in programs if other.places.configured(env)):
        old, meant = legacy.of_key(other.catalog, key), suggest.for_key(other.catalog.spec(), key)
        if why := old.row.why if old else meant.hint if meant and meant.certain else None:
            message = f"{keys.dotted(key)} is a setting of {program.title}, which has no files here"
            raise Refused(message, f"For {other.title}: {why} For {program.title}, pass --program {program.name}.")


def _score(program: Program, key: Key) -> tuple[int, int]:
    spec = program.catalog.spec()
    trail = [spec, *spec.trail(key)]
    listed = sum(not child.pattern.endswith("*") or bool(parent.row.names) for parent, child in pairwise(trail))
    if spec.knows(key) or program.side_layer(key):
        return 3, listed

    if listed or legacy.of_key(program.catalog, key):
        return 2, listed
    return bool(suggest.for_key(spec, key)), 0
