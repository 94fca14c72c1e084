"""python -m scripts.refresh codex|claude [--write]: exit status 1 when the catalog and the program differ."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from scripts.real.releases import catalog_folder, installed_release, programs_folder
from scripts.refresh.catalog import Rows, read_catalog, write_catalog
from scripts.refresh.claude.survey import survey as survey_claude
from scripts.refresh.codex.survey import survey as survey_codex
from scripts.refresh.compare import broken_references, differences, merge

PROGRAMS = {"codex": (survey_codex, ["config", "requirements"]), "claude": (survey_claude, ["config"])}


def main() -> int:
    options = _options()
    release = installed_release(options.program)
    if release is None:
        print(f"{options.program} is not in {programs_folder()}: run python -m scripts.real.install", file=sys.stderr)
        return 2
    survey, names = PROGRAMS[options.program]
    folder = options.catalog or catalog_folder(options.program)
    old = {name: read_catalog(folder / f"{name}.json") for name in names}
    notes: list[str] = []
    new = {name: merge(old[name], rows) for name, rows in survey(old, notes).items()}
    for note in notes if options.notes else ():
        print(f"note     {note}")
    counts = _report(old, new)
    summary = ", ".join(f"{counts[kind]} {kind}" for kind in ("added", "removed", "retyped"))
    print(f"{options.program} {release} against the catalog of {old['config']['']['release']}: {summary}")
    if options.write:
        new["config"][""]["release"] = release
        for name, rows in new.items():
            write_catalog(folder / f"{name}.json", rows)
    for problem in broken_references(new):
        print(f"fix by hand: {problem}")
    return 1 if counts else 0


def _options() -> argparse.Namespace:
    description = "Compare a catalog with the installed program. The exit status is 1 when they differ."
    parser = argparse.ArgumentParser(prog="python -m scripts.refresh", description=description)
    parser.add_argument("program", choices=list(PROGRAMS))
    parser.add_argument("--write", action="store_true", help="update the catalog and its release")
    parser.add_argument("--catalog", type=Path, metavar="DIR", help="use the catalog files in this folder")
    parser.add_argument("--notes", action="store_true", help="also list what could not be measured or expressed")
    return parser.parse_args()


def _report(old: dict[str, Rows], new: dict[str, Rows]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name in old:
        for kind, pattern, detail in differences(old[name], new[name]):
            print(f"{kind:8} {name}: {pattern}  {detail}")
            counts[kind] += 1
    return counts


if __name__ == "__main__":
    sys.exit(main())
