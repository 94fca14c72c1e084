"""The page of results."""

import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from benchmarks import cases
from benchmarks.cases import Case, Comparison
from benchmarks.measure import Sample

_PAGE = """# Benchmarks

Written by `python -m benchmarks.run`. A ratio is cfgctl's time divided by the other's, so below 1 cfgctl is faster.

## Targets

{targets}

## Other ratios to the peers

{others}

## `set` against `explain`

{edits}

## A Tab press against `get`

{tabs}

## Ten times the input

The limit is {most_growth} times the time. Start-up is part of both times, which lowers the growth of fast commands.

{growth}

## Every time

{times}

## Method

```sh
python -m scripts.real.install
python -m venv ~/peers && ~/peers/bin/pip install check-jsonschema agnix
python -m benchmarks.run --cfgctl "$(command -v cfgctl)" --peers ~/peers/bin --schema claude-code-settings.json
```

- The schema is SchemaStore's for Claude Code's settings. The run needs Linux, and leave to make namespaces.
- Figures are medians, over {rounds} rounds for the small input and the targets, and over {large_rounds} for the rest.
  Each round runs its cases in a new shuffled order. A first round, not counted, fills the caches.
- Every time starts when the process does. It ends at its exit, or for Codex and Claude Code at the reply.
  Those two run with no network; the clock is inside their sandbox, so its set-up is not charged to them.
- A terminal is a pseudo-terminal of 100 columns that is read as fast as it fills. The peers are always piped.
- CPU is user and system time of all threads. Peak is resident memory; none reads below the stopwatch's own, some 10 MB.
- Writes are real, and are taken back between runs. A command that fails gets no figure.
- `benchmarks/inputs.py` generates the inputs from a fixed seed. No two files of a monorepo are alike.
- `python -m benchmarks.growth` prints how the editors and parsers grow on awkward input. It needs the `test` extra.
- The tools do different work. Codex and Claude Code start a server and report all settings, without line numbers.
  check-jsonschema applies one schema, and agnix its own rules.

{setting}
"""


class Results:
    def __init__(self, samples: dict[Case, list[Sample]]) -> None:
        self._samples = samples
        self._medians = {
            case: Sample(*map(median, zip(*taken, strict=True))) for case, taken in samples.items() if taken
        }

    def page(self, rounds: int, large_rounds: int, setting: dict[str, str]) -> str:
        return _PAGE.format(
            targets=self._comparisons(cases.TARGETS),
            others=self._comparisons(cases.OTHER_PEERS),
            edits=self._comparisons(cases.SET_AGAINST_EXPLAIN),
            tabs=self._comparisons(cases.TAB_AGAINST_GET),
            most_growth=cases.MOST_GROWTH,
            growth=self._growth(),
            times=self._times(),
            rounds=rounds,
            large_rounds=large_rounds,
            setting=_table({"measured with": name, "which was": what} for name, what in setting.items()),
        )

    def _ratio(self, ours: Case, other: Case, measure: str = "wall") -> float | None:
        if ours not in self._medians or other not in self._medians:
            return None
        return float(getattr(self._medians[ours], measure) / getattr(self._medians[other], measure))

    def _milliseconds(self, case: Case, measure: str = "wall") -> str:
        if case not in self._medians:
            return "failed" if case in self._samples else ""
        return f"{getattr(self._medians[case], measure) * 1000:,.0f}"

    def _comparisons(self, comparisons: Iterable[Comparison]) -> str:
        return _table(map(self._comparison, comparisons))

    def _comparison(self, comparison: Comparison) -> dict[str, str]:
        ours, other = Case(comparison.ours, comparison.input), Case(comparison.other, comparison.input)
        piped = self._ratio(ours, other)
        on_terminal = self._ratio(
            ours._replace(on_terminal=True), other._replace(on_terminal=other.task.tool == "cfgctl")
        )
        worst = piped and max(piped, on_terminal or 0)
        return {
            "cfgctl": ours.task.label,
            "against": other.task.label,
            "input": comparison.input.label,
            "ms": f"{self._milliseconds(ours)} / {self._milliseconds(other)}",
            "piped": _number(piped),
            "terminal": _number(on_terminal),
            "by CPU": _number(self._ratio(ours, other, "cpu")),
            "must reach": _verdict(worst, comparison.must_reach),
            "goal": _verdict(worst, comparison.goal),
            "result": "" if not worst or comparison.must_reach else "**slower**" if worst > 1 else "faster",
        }

    def _growth(self) -> str:
        rows = []
        for smaller, tasks in cases.GROWN.items():
            for task in tasks:
                before, after = Case(task, smaller), Case(task, smaller.tenfold())
                piped = self._ratio(after, before)
                on_terminal = self._ratio(after._replace(on_terminal=True), before._replace(on_terminal=True))
                rows.append(
                    {
                        "command": task.label,
                        "input": f"{smaller.size:,} to {after.input.label}",
                        "ms": f"{self._milliseconds(before)} to {self._milliseconds(after)}",
                        "piped": _number(piped),
                        "terminal": _number(on_terminal),
                        "by CPU": _number(self._ratio(after, before, "cpu")),
                        "limit": _verdict(piped and max(piped, on_terminal or 0), cases.MOST_GROWTH),
                    }
                )
        return _table(rows)

    def _times(self) -> str:
        piped = [case for case in self._samples if not case.on_terminal]
        order = list(dict.fromkeys(case.input for case in piped))
        return _table(map(self._time, sorted(piped, key=lambda case: order.index(case.input))))

    def _time(self, case: Case) -> dict[str, str]:
        walls = [sample.wall * 1000 for sample in self._samples[case]]
        both = [self._medians[each] for each in (case, case._replace(on_terminal=True)) if each in self._medians]
        return {
            "input": case.input.label,
            "command": case.task.label,
            "piped, ms": self._milliseconds(case),
            "range": f"{min(walls):,.0f} to {max(walls):,.0f}" if walls else "",
            "CPU, ms": self._milliseconds(case, "cpu"),
            "terminal, ms": self._milliseconds(case._replace(on_terminal=True)),
            "peak, MB": f"{max(sample.peak for sample in both) / 1e6:.0f}" if both else "",
        }


def hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, Linux {platform.release().partition('-')[0]}"


def _number(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def _verdict(ratio: float | None, limit: float | None) -> str:
    if limit is None:
        return ""
    return f"{limit}: " + ("not measured" if ratio is None else "met" if ratio <= limit else "**missed**")


def _table(rows: Iterable[dict[str, str]]) -> str:
    """Columns that are empty throughout are left out."""
    listed = list(rows)
    columns = [name for name in listed[0] if any(row[name] for row in listed)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in listed)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
