"""explain as text: the answer first, then the evidence, then the next step."""

import re
from collections.abc import Iterable, Iterator

from cfgctl.model import Key, LayerState, Scope, State, keys
from cfgctl.model.wording import spelled
from cfgctl.render import findings
from cfgctl.render.page import Page, Row
from cfgctl.results.reading import Evidence, Explanation
from cfgctl.results.request import Place

_STATES = {
    State.EFFECTIVE: ("✔ ", "green"),
    State.SHADOWED: ("· ", "dim"),
    State.IGNORED: ("✘ ", "yellow"),
    State.FORBIDDEN: ("✘ ", "red"),
}
_LAYER_STATES = {
    LayerState.ACTIVE: ("loaded", "green"),
    LayerState.ABSENT: ("no file", "dim"),
    LayerState.DISABLED: ("skipped", "yellow"),
    LayerState.BROKEN: ("broken", "red"),
}
_MOST_PER_TABLE = 25


def show(page: Page, found: Explanation, successor: Explanation | None = None) -> None:
    """An old key that has no value is explained by its `successor`."""
    findings.alarms(page, found)
    if successor:
        page.say(found.hint, "yellow")
        page.gap()
    if found.key:
        _key(page, successor or found)
    else:
        _overview(page, found)
    page.say(found.launch_note, "yellow")
    page.say(f"Not visible from files: {found.unseen}.", "dim")


def _key(page: Page, found: Explanation) -> None:
    _headline(page, found)
    page.say(found.hint or found.note, "yellow")
    page.gap()
    groups: dict[str, list[Row]] = {}
    for entry in found.entries:
        groups.setdefault(re.sub(r"\[\d+\].*", "", entry.key), []).extend(_rows(page, entry))
    is_table = set(groups) != {found.key}
    rows = []
    for key, (first, *rest) in groups.items():
        rows += [first._replace(heading=key * is_table), *rest]
    page.table(rows, 4 if is_table else 2)
    page.gap()
    page.say(found.help)
    page.say(found.takes and f"Takes {found.takes}.", "dim")
    page.gap()
    page.commands("To let the ignored file count:", found.remedies)
    for advice in found.advice:
        page.say(advice, "dim")
    page.commands("To change it:", filter(None, [found.to_change]))


def _headline(page: Page, found: Explanation) -> None:
    name, title, origin = (found.key or "", "bold"), found.title, found.origin
    if origin is None:
        lack = f" is not set for {title}" if found.has_values else f" has no value: {title} does not start"
        page.line(name, (lack, ""))
        return
    if isinstance(found.value, dict) and found.value:
        page.line(name, (f" is a table in {title}", ""))
        return
    page.line(name, (" = ", ""), (page.fit(spelled(found.value), len(name[0]) + 3), "bold green"))
    givers = sum(entry.state == State.EFFECTIVE and entry.key == found.key for entry in found.entries)
    if givers > 1:
        page.say(f"{title} joins it from {givers} layers.", "dim")
    elif origin.layer == Scope.DEFAULT:
        page.say(f"This is {title}'s default.", "dim")
    else:
        page.line((f"{title} takes it from the {origin.layer} layer: ", "dim"), (page.where(origin), "cyan"))


def _rows(page: Page, entry: Evidence) -> Iterator[Row]:
    """Each item of a joined list has a row of its own."""
    (mark, colour), place, is_effective = _STATES[entry.state], entry.place, entry.state == State.EFFECTIVE
    remarks = [entry.reason] if entry.reason and (entry.state, place.layer) != (State.SHADOWED, Scope.DEFAULT) else []
    remarks += [f"written as {entry.written_as}"] * bool(entry.written_as)
    items = [(place, entry.value)]
    if entry.is_joined and isinstance(entry.value, list) and entry.value:
        lines = entry.lines or [0] * len(entry.value)
        items = [(place._replace(line=line), item) for line, item in zip(lines, entry.value, strict=True)]
    for at, value in items:
        state, where = (f"{page.symbol(mark)}{entry.state}", colour), (page.where(at), "cyan" if at.file else "dim")
        cells = [state, (str(at.layer), ""), where, (spelled(value), "bold" if is_effective else "dim")]
        yield Row(cells, ("; ".join(remarks), "dim" if is_effective else colour))


def _overview(page: Page, found: Explanation) -> None:
    page.line((found.title, "bold"), (f" in {page.path(page.env.cwd)}, highest layer first", "dim"))
    rows = []
    for layer in reversed(found.layers):
        state, is_there = _LAYER_STATES[layer.state], layer.state != LayerState.ABSENT
        where = layer.source or page.path(layer.file or ""), "cyan" if is_there else "dim"
        rows.append(Row([state, (str(layer.layer), ""), where], ((layer.reason or "") * is_there, state[1])))
    page.table(rows)
    page.gap()
    if found.has_values:
        _values(page, found)
    page.gap()


def _values(page: Page, found: Explanation) -> None:
    tables: dict[Key, list[Evidence]] = {}
    for entry in (entry for entry in found.entries if entry.state == State.EFFECTIVE and not entry.is_default):
        key = keys.parse(entry.key)
        tables.setdefault((len(key) > 1, key[0]), []).append(entry)
    none = "No file in force sets a value other than the default."
    page.say("Values that differ from the default" if tables else none, "bold")
    shown = (entry for name in sorted(tables) for entry in tables[name][:_MOST_PER_TABLE])
    settings(page, [(entry.key, entry.value, entry.place) for entry in shown])
    for name in (name for name in sorted(tables) if len(tables[name]) > _MOST_PER_TABLE):
        table, more = keys.dotted(name[1:]), len(tables[name]) - _MOST_PER_TABLE
        command = page.command("explain", table, "--program", found.program)
        page.say(f"and {more} more under {table}: {command}", "dim", 2)


def settings(page: Page, listed: Iterable[tuple[str, object, Place]]) -> None:
    """Keys with their values, and their places in a column."""
    rows = [(key, value, page.where(place)) for key, value, place in listed]
    used = max((len(place) for _, _, place in rows), default=0) + 7
    pairs = ((f"{key} = {page.fit(spelled(value), len(key) + used)}", place) for key, value, place in rows)
    page.table([Row([(pair, ""), (place, "cyan")]) for pair, place in pairs])
