"""Which program a command is about, when the user has not said."""

from __future__ import annotations

from itertools import pairwise

from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.model import Key


def configured(programs: list[Program], env: Env) -> list[Program]:
    """Those with files here, or else the first."""
    return [program for program in programs if program.part("places").configured(env)] or programs[:1]


def for_key(programs: list[Program], env: Env, key: Key) -> list[Program]:
    """The key decides, a listed name before a wildcard. A shared key goes to those configured here."""
    candidates = [program for program in programs if program.catalog.mentions(key[0])] or programs
    if len(candidates) > 1 or candidates is programs:
        scores = {program: _score(program, key) for program in candidates}
        candidates = [program for program in candidates if scores[program] == max(scores.values())]
    return configured(candidates, env) if len(candidates) > 1 else candidates


def _score(program: Program, key: Key) -> tuple[int, int]:
    spec = program.catalog.spec()
    trail = [spec, *spec.trail(key)]
    listed = sum(not child.pattern.endswith("*") or "names" in parent.row for parent, child in pairwise(trail))
    if spec.knows(key):
        return 3, listed
    from cfgctl.core import legacy, suggest

    if listed or legacy.of_key(program.catalog, key):
        return 2, listed
    return bool(suggest.for_key(program, key)), 0
