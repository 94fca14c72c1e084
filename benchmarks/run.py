"""Time cfgctl and its peers in one run, and write benchmarks/README.md."""

import argparse
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks import cases, report
from benchmarks.cases import Case
from benchmarks.measure import Bench, FailedError, Sample
from scripts.real.releases import NPM_PACKAGES, installed_release

_PEERS = ("check-jsonschema", "agnix")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.run", description=__doc__)
    parser.add_argument("--cfgctl", default="cfgctl", metavar="PATH", help="the installed executable")
    parser.add_argument("--peers", metavar="DIR", help=f"the folder of {' and '.join(_PEERS)}; default: PATH")
    parser.add_argument("--schema", type=Path, required=True, help="SchemaStore's claude-code-settings.json")
    parser.add_argument("--rounds", type=int, default=15, help="for the small input and the targets; default: 15")
    parser.add_argument("--large-rounds", type=int, default=3, help="for the other inputs; default: 3")
    parser.add_argument("--only", default="", metavar="TEXT", help="only inputs with this in their name")
    parser.add_argument("--output", type=Path, help="default: benchmarks/README.md, or with --only standard output")
    options = parser.parse_args()
    found = {
        "cfgctl": shutil.which(options.cfgctl),
        **{peer: shutil.which(peer, path=options.peers) for peer in _PEERS},
    }
    missing = [tool for tool, path in found.items() if not path]
    missing += [f"{name} (python -m scripts.real.install)" for name in NPM_PACKAGES if not installed_release(name)]
    missing += [] if options.schema.is_file() else [str(options.schema)]
    if missing:
        parser.error(f"cannot find {', '.join(missing)}")
    if not 1 <= options.large_rounds <= options.rounds:
        parser.error("--large-rounds must be from 1 to --rounds")
    options.executables = {tool: os.path.abspath(path) for tool, path in found.items() if path}
    return options


def _sample(bench: Bench, wanted: list[Case], rounds: int, large_rounds: int) -> dict[Case, list[Sample]]:
    """A case that fails is reported, and has no samples. Round 0 only fills the caches."""
    samples: dict[Case, list[Sample]] = {case: [] for case in wanted}
    full_rounds = {1 + index * rounds // large_rounds for index in range(large_rounds)}
    working, random = list(wanted), Random(0)
    for number in range(rounds + 1):
        random.shuffle(working)
        print(f"round {number} of {rounds}", file=sys.stderr)
        for case in list(working):
            needs_warming = number == 0 and case.task.tool != "cfgctl"
            if not (cases.is_in_every_round(case) or number in full_rounds or needs_warming):
                continue
            try:
                sample = bench.sample(case)
                samples[case] += [sample] if number else []
            except FailedError as failure:
                print(f"{case.task.label} failed on {case.input.label}: {failure}", file=sys.stderr)
                samples[case].clear()
                working.remove(case)
    return samples


def main() -> int:
    options = _options()
    wanted = [case for case in cases.every() if options.only in case.input.label]
    setting = {"hardware": report.hardware(), "load average before the run": f"{os.getloadavg()[0]:.1f}"}
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        bench = Bench(Path(scratch).resolve(), options.executables, options.schema.resolve())
        setting |= {"Python": platform.python_version()}
        setting |= {tool: bench.version(tool).split()[-1] for tool in options.executables}
        setting |= {name: str(installed_release(name)) for name in NPM_PACKAGES}
        samples = _sample(bench, wanted, options.rounds, options.large_rounds)
    page = report.Results(samples).page(options.rounds, options.large_rounds, setting)
    if options.only and not options.output:
        print(page, end="")
    else:
        (options.output or Path(__file__).with_name("README.md")).write_text(page)
    return 0 if all(samples.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
