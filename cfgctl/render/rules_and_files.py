"""Which rule decides a command, and the files of a set-up as a tree in load order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from cfgctl.model.wording import listing
from cfgctl.render import findings
from cfgctl.render.page import Line, Page, Row, Span

if TYPE_CHECKING:
    from cfgctl.results.rules_and_files import Judgement, ListedFile, Listing

_COLOURS = {"allow": "green", "forbidden": "red", "deny": "red"}
_BAR = 32
_INDENT = " " * 9


def judgement(page: Page, found: Judgement) -> None:
    findings.alarms(page, found)
    verdict = str(found.decision or "not settled by a rule")
    colour = _COLOURS.get(verdict, "yellow") if found.decision else "blue"
    page.line((f"{found.title}: ", "dim"), (verdict, f"bold {colour}"), (f"  {found.subject}", "bold"))
    page.say(found.reason)
    page.gap()
    rows = []
    for match in (*sorted(found.rules, key=lambda match: not match.decides), *found.idle_rules):
        word = "decides" if match.decides else "not in force" if match in found.idle_rules else "lost"
        state = f"{page.symbol('✔ ' if match.decides else '· ')}{word}", "bold" if match.decides else "dim"
        remarks = filter(None, [f"matches {match.matched}" if match.matched != found.subject else None, match.note])
        cells = state, (match.decision, _COLOURS.get(match.decision, "yellow")), (match.rule, "")
        rows.append(Row([*cells, (page.where(match.place), "cyan")], ("; ".join(remarks), "dim")))
    page.table(rows)


def files(page: Page, found: Listing, kind: str | None) -> None:
    findings.alarms(page, found)
    page.line((found.title, "bold"), (f" in {page.path(page.env.cwd)}, in load order", "dim"))
    for name, group in groupby(found.files, lambda file: file.kind):
        page.tree([(name, "bold")], [list(_lines(page, file)) for file in group])
    if found.unchecked:
        page.say(f"cfgctl does not look at {found.title}'s {listing(list(found.unchecked), 'or')}.", "yellow")
    elif not found.files:
        page.say(f"It finds no {kind} here.")


def _state(file: ListedFile) -> Span:
    if file.broken:
        return "in part" if file.loaded else "broken", "red"
    if not file.loaded:
        return ("skipped", "yellow") if file.exists else ("no file", "dim")
    return ("cut", "yellow") if file.truncated else ("loaded", "green") if file.active else ("idle", "yellow")


def _lines(page: Page, file: ListedFile) -> Iterator[Line]:
    word, colour = _state(file)
    label = f"  {file.layer}" + (f", {file.name}" if file.name else "")
    yield (word.ljust(len(_INDENT)), colour), (page.path(file.file), "cyan" if file.exists else "dim"), (label, "dim")
    if file.budget:
        before, taken, size, whole = file.budget
        start, end = (round(_BAR * spent / whole) if whole else 0 for spent in (before, before + taken))
        filled, empty = max(end - start, bool(taken)), page.symbol("░", ".")
        start = min(start, _BAR - filled)
        amount = f" {taken:,} of {size:,} bytes" if taken < size else f" {size:,} bytes"
        rest = empty * (_BAR - start - filled)
        yield (_INDENT + empty * start, "dim"), (page.symbol("█", "#") * filled, colour), (rest, "dim"), (amount, "")
    if file.reason and file.exists:
        yield from ([(_INDENT + row, colour)] for row in page.wrapped(file.reason, len(_INDENT) + 4))
    for part in file.parts:
        line = f" (line {part.line})" if part.line else ""
        name = _INDENT + page.fit(part.name, 15 + len(part.state + line))
        yield (name, ""), (f"  {part.state}", "green" if part.active else "yellow"), (line, "dim")
