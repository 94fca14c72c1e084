"""Print how processor time grows with the input, and how far the slowest fuzz example is from the usual one.

With ten times the input, linear work gives a ratio of about 10 and quadratic work about 100.
It needs the test dependencies, since it times the tests' own edits and examples.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from unittest.mock import patch

from benchmarks.report import hardware
from cfgctl.formats import repairs
from cfgctl.model import Refused
from cfgctl.programs.claude import PROGRAM
from cfgctl.programs.claude.permissions.calls import decide_call
from tests import conftest  # noqa: F401 (it loads the tests' Hypothesis settings)
from tests.formats.test_editing import JSON, TOML, drop, edited, move, put
from tests.fuzz import test_commands, test_key_parsing, test_locators, test_splice
from tests.support.places import CLAUDE
from tests.support.world import World

Work = Callable[[], object]

_FACTOR = 10
_MOST_GROWTH = 40
_NOISE = 0.02  # seconds; below this a ratio says little
_RULE_FORMS = ("Bash(tool{} *)", "Bash(* x{})", "Read(**/d{}/*.txt)", "Edit(~/d{}/**)")


def _tables(count: int) -> str:
    return "".join(f"# about\n[s.t{number}]\nx = 1 # beside\n\n" for number in range(count))


def _rules(count: int) -> str:
    return json.dumps({"rules": list(map(str, range(count)))})


_BATCHES = {
    "additions": lambda count: (TOML, _tables(count), *(put(f"s.t{n}.y", 1) for n in range(count))),
    "removals": lambda count: (TOML, _tables(count), *(drop(f"s.t{n}") for n in range(count))),
    "moves": lambda count: (TOML, _tables(count), *(move(f"s.t{n}.x", f"u.x{n}", 1) for n in range(count))),
    "items above comments": lambda count: (TOML, "#\n" * count + "[[h]]\n", put("h", [*[{"x": 1}] * count, {}])),
    "spaces": lambda count: (TOML, "l = [1" + " " * 20 * count + "]", put("l", [1, 2])),
    "rules on one line": lambda count: (JSON, _rules(count), *(drop("rules", n) for n in range(0, count, 2))),
}
# the larger size, and for a size the deny rules and the call
_CALLS = {
    "rules": (10_000, lambda size: (
        [_RULE_FORMS[n % 4].format(n // 4) for n in range(size)], "Bash(cat a b | sort > c && make)")),
    "letters against 40 stars": (5000, lambda size: ([f"Bash({'*a' * 40}b)"], f"Bash({'a' * size})")),
    "folders against 40 stars": (80, lambda size: (
        [f"Read({'*a' * 40}?b)", f"Read({'**/a/' * 30}b)"], f"Write({'a/' * size}{'a' * (size * 5 // 2)})")),
    "commands": (10_000, lambda size: (["Bash(x)"], f"Bash({'make && ' * size}make)")),
    "wrappers": (10_000, lambda size: (["Bash(x)"], f"Bash({'nohup ' * size}make)")),
}  # fmt: skip


def _locate(size: int) -> Work:
    text = "a" + " " * size + "= 1\n" + "# c\n" * size + "z = 1"
    return lambda: TOML.reader.outline(text).offset(("z",))


def _decide(world: World, rules: list[str], call: str) -> Work:
    files = world.overlay({CLAUDE: {"permissions": {"deny": rules}}})
    return lambda: decide_call(world.resolve(PROGRAM, files=files), call)


def _cases(world: World) -> Iterator[tuple[str, int, Callable[[int], Work]]]:
    """A name, the larger size, and what prepares the work for a size."""
    for name, batch in _BATCHES.items():
        yield f"edit: {name}", 4000, lambda size, batch=batch: partial(edited, *batch(size))
    yield "locate: spaces and comments", 100_000, _locate
    for syntax in "toml", "json":
        name = f"repair: escaped quotes in {syntax}"
        yield name, 100_000, lambda size, syntax=syntax: partial(repairs.repair, syntax, '"' + '\\"' * size)
    for name, (larger, given) in _CALLS.items():
        yield f"decide: {name}", larger, lambda size, given=given: _decide(world, *given(size))
    check = test_commands.script_check(world)
    for start in "", "timeout ":
        for piece in test_commands.PIECES:
            name = f"split: {start}`{piece!r}`".replace("|", "\\|")
            yield name, 1000, lambda size, start=start, piece=piece: partial(check, start + piece * size)


def _seconds(work: Work) -> float:
    started = time.process_time()
    with suppress(Refused):
        work()
    return time.process_time() - started


def _growth(world: World, rounds: int) -> Iterator[tuple[str, ...]]:
    yield "work", "sizes", "ms", "ratio", "must stay below"
    for name, larger, prepare in _cases(world):
        sizes = larger // _FACTOR, larger
        small, large = (min(_seconds(work) for _ in range(rounds)) for work in map(prepare, sizes))
        ratio = large / max(small, 1e-6)
        result = "met" if ratio < _MOST_GROWTH else "too quick to tell" if large < _NOISE else "**missed**"
        times = f"{small * 1000:.1f} / {large * 1000:,.1f}"
        yield name, f"{sizes[0]:,} / {sizes[1]:,}", times, f"{ratio:.1f}", f"{_MOST_GROWTH}: {result}"


def _example_times(test: Work) -> list[float]:
    """Runs a fuzz test with a clock around each of its examples."""
    times = []

    def examples(check: Callable[[Random], None], count: int) -> None:
        times.extend(_seconds(partial(check, Random(seed))) for seed in range(count))

    def or_refused(check: Callable[..., None]) -> Callable[[tuple], None]:
        return lambda arguments: times.append(_seconds(partial(check, *arguments)))

    with (
        patch.object(test_key_parsing, "examples", examples),
        patch.object(test_locators, "examples", examples),
        patch.object(test_splice, "examples", examples),
        patch.object(test_commands, "or_refused", or_refused),
    ):
        test()
    return times


def _outliers(world: World) -> Iterator[tuple[str, ...]]:
    tests = {
        "keys": test_key_parsing.test_keys_are_read_or_refused,
        "rule matching": partial(test_commands.test_matching, world),
        "command splitting": partial(test_commands.test_splitting, world),
    }
    for syntax in "toml", "json":
        tests[f"places in {syntax}"] = partial(test_locators.test_every_key_is_found, syntax)
        tests[f"edits of {syntax}"] = partial(test_splice.test_edits_do_what_is_meant_and_no_more, syntax)
    yield "fuzz test", "examples", "ms, slowest / median", "ratio"
    for name, test in tests.items():
        times = _example_times(test)
        slowest, usual = max(times), max(statistics.median(times), 1e-6)
        yield name, f"{len(times):,}", f"{slowest * 1000:.1f} / {usual * 1000:.2f}", f"{slowest / usual:.1f}"


def _show(title: str, rows: Iterator[tuple[str, ...]]) -> None:
    columns = next(rows)
    print(f"## {title}\n")
    for cells in columns, ("---",) * len(columns), *rows:
        print(f"| {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts; default: 3")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory(prefix="cfgctl-growth-") as folder:
        world = World(folder).write({"repo/.git/HEAD": "ref: refs/heads/main\n"}).mkdir("home")
        _show("Growth with ten times the input", _growth(world, rounds))
        _show("The slowest fuzz example against the median", _outliers(world))
    print(f"Measured on {hardware()}.")


if __name__ == "__main__":
    main()
