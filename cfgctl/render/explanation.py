"""explain as text: the answer first, then the evidence, then the next step."""

from __future__ import annotations

import json
from collections.abc import Sequence

from cfgctl import keys
from cfgctl.core.answer import Answer, obstacles
from cfgctl.core.findings import Origin
from cfgctl.core.layers import numbered
from cfgctl.core.program import Program
from cfgctl.core.shapes import expected
from cfgctl.core.stack import Entry, Stack
from cfgctl.model import MISSING, Key
from cfgctl.render.page import Page

STATES = {
    "effective": ("✔ ", "green"),
    "shadowed": ("· ", "dim"),
    "ignored": ("✘ ", "yellow"),
    "forbidden": ("✘ ", "red"),
}
_LAYER_STATES = {
    "active": ("loaded", "green"),
    "absent": ("no file", "dim"),
    "disabled": ("skipped", "yellow"),
    "broken": ("broken", "red"),
}
_MOST_PER_TABLE = 25


def show(page: Page, answer: Answer, name_program: bool) -> None:
    stack = answer.stack
    if stack.findings:
        from cfgctl.render import findings

        findings.alarms(page, stack, answer.key)
    if answer.key:
        _key(page, answer, name_program)
    else:
        _overview(page, stack)
    if () in stack.notes:
        page.say(stack.notes[()], "yellow")
    page.say(f"Not visible from files: {stack.program.unseen}.", "dim")


def other_key(program: Program, key: Key) -> tuple[Key | None, str | None]:
    """For an old or mistyped key: its successor, if it has one, and a sentence for the user."""
    from cfgctl.core import legacy

    if side := program.side_root(key):
        return None, f"This is a key of the {side[0]} file, which an administrator sets."
    if old := legacy.of_key(program.catalog, key):
        return old.successor and old.successor + key[len(old.key) :], f"{keys.dotted(old.key)} is an old key. {old.why}"
    if program.catalog.spec().knows(key):
        return None, None
    from cfgctl.core import suggest

    meant = suggest.for_key(program, key)
    return None, f"{program.title} {program.catalog.release} has no such key. {meant.hint if meant else ''}".strip()


def _key(page: Page, answer: Answer, name_program: bool) -> None:
    stack, key = answer.stack, answer.key
    successor, remark = other_key(stack.program, key)
    if successor and answer.value is MISSING and not obstacles(stack):
        page.say(remark or "", "yellow")
        page.gap()
        _key(page, Answer(stack, successor), name_program)
        return
    entries = stack.entries(key)
    _headline(page, answer, entries)
    if remark or answer.note:
        page.say(remark or answer.note or "", "yellow")
    page.gap()
    _evidence(page, stack, key, entries)
    page.gap()
    if answer.spec:
        if answer.spec.help:
            page.say(answer.spec.help)
        page.say(f"Takes {expected(answer.spec, stack.program.table)}.", "dim")
        page.gap()
    for hint in dict.fromkeys(entry.hint for entry in entries if entry.hint):
        if hint.startswith("cfgctl "):
            page.say("To let the ignored file count:", "dim")
            page.line((f"  {hint}", "bold"))
        else:
            page.say(hint, "dim")
    if answer.is_known and not remark:
        _how_to_change(page, answer, name_program)


def _headline(page: Page, answer: Answer, entries: list[Entry]) -> None:
    stack, name, title = answer.stack, keys.dotted(answer.key), answer.stack.program.title
    if answer.origin is None:
        page.line(
            (name, "bold"),
            (f" has no value: {title} does not start" if obstacles(stack) else f" is not set for {title}", ""),
        )
        return
    if isinstance(answer.value, dict) and answer.value:
        page.line((name, "bold"), (f" is {stack.program.table} in {title}", ""))
        return
    value = page.fit(page.value(stack, answer.key, answer.value), len(name) + 3)
    page.line((name, "bold"), (" = ", ""), (value, "bold green"))
    givers = {entry.layer for entry in entries if entry.state == "effective" and entry.key == answer.key}
    if len(givers) > 1:
        page.say(f"{title} joins it from {len(givers)} layers.", "dim")
    elif answer.origin.layer == "default":
        page.say(f"This is {title}'s default.", "dim")
    else:
        page.line(
            (f"{title} takes it from the {answer.origin.layer} layer: ", "dim"), (page.place(answer.origin), "cyan")
        )


def _items(entry: Entry, is_joined: bool) -> list[Entry]:
    """Each item of a joined list has a line of its own."""
    if not is_joined or not isinstance(entry.value, list) or not entry.value:
        return [entry]
    at = entry.origin
    return [
        Entry(
            entry.key,
            item,
            entry.layer,
            Origin(at.layer, at.document, (*at.key, position), source=at.source),
            entry.state,
            entry.reason,
        )
        for position, item in numbered(entry.value)
    ]


def _evidence(page: Page, stack: Stack, key: Key, entries: list[Entry]) -> None:
    by_key: dict[Key, list[Entry]] = {}
    for entry in entries:
        list_key = keys.without_positions(entry.key)
        is_joined = stack.merging(stack.spec.find(list_key), entry.layer, entry.layer) == "append"
        # Arguments are masked in the light of their neighbours, so mask before splitting.
        masked = page.masked(stack, entry.key, entry.value)
        rows = _items(entry, is_joined)
        for row, value in zip(rows, [masked] if rows[0] is entry else masked, strict=True):
            row.value = value
        by_key.setdefault(list_key, []).extend(rows)
    rows = [row for group in by_key.values() for row in group]
    layer_width = max((len(row.layer.name) for row in rows), default=0) + 2
    place_width = min(max((len(page.place(row.origin)) for row in rows), default=0), 44) + 2
    for leaf, group in by_key.items():
        if leaf != key:
            page.line((f"  {keys.dotted(leaf)}", "bold"))
        for row in group:
            _row(page, row, 2 if leaf == key else 4, layer_width, place_width)


def _row(page: Page, entry: Entry, indent: int, layer_width: int, place_width: int) -> None:
    mark, colour = STATES[entry.state]
    state = " " * indent + f"{page.symbol(mark)}{entry.state:<11}"
    place = f"{page.place(entry.origin)}  ".ljust(place_width)
    value = json.dumps(entry.value, ensure_ascii=False)
    lead = [(state, colour), (entry.layer.name.ljust(layer_width), ""), (place, "cyan" if entry.origin.file else "dim")]
    style = "bold" if entry.state == "effective" else "dim"
    if len(state) + layer_width + len(place) + len(value) <= page.width:
        page.line(*lead, (value, style))
    else:
        page.line(*lead)
        page.say(value, style, len(state))
    remarks = (
        [entry.reason] if entry.reason and not (entry.state == "shadowed" and entry.layer.name == "default") else []
    )
    written = tuple(part for part in entry.origin.key if type(part) is str)
    if entry.origin.file and written != tuple(part for part in entry.key if type(part) is str):
        remarks.append(f"written as {keys.dotted(written)}")
    if remarks:
        page.say(page.text("; ".join(remarks)), colour if entry.state != "effective" else "dim", len(state))


def _how_to_change(page: Page, answer: Answer, name_program: bool) -> None:
    stack, origin, spec = answer.stack, answer.origin, answer.spec
    if origin and origin.source:
        page.say(f"The value comes from {origin.source}: change it there.", "dim")
        return
    if origin and origin.file and origin.layer not in (*stack.program.layers, "cli"):
        page.say(
            f"The value is inherited from {page.place(origin)}: change it there, or set it here to override it.", "dim"
        )
        return
    if origin and origin.layer in ("requirements", "managed"):
        page.say("An administrator's policy decides this; a personal file cannot change it.", "dim")
        return
    words = ["set", keys.dotted(answer.key) + ".KEY" * bool(spec and spec.types == {dict})]
    words += ["--add", "ITEM"] if spec and spec.types == {list} else ["VALUE"]
    if origin and origin.file and stack.program.target(page.env, None)[1] != origin.file:
        is_usual = (
            origin.layer in stack.program.layers and stack.program.target(page.env, origin.layer)[1] == origin.file
        )
        words += ["--layer", origin.layer] if is_usual else ["--file", origin.file]
    words += ["--program", stack.program.name] * name_program
    page.say("To change it:", "dim")
    page.line((f"  {page.command(*words)}", "bold"))


def _overview(page: Page, stack: Stack) -> None:
    page.line((stack.program.title, "bold"), (f" in {page.path(stack.env.cwd)}, highest layer first", "dim"))
    layers = [layer for layer in reversed(stack.layers) if layer.name != "default"]
    width = max(len(layer.name) for layer in layers) + 2
    for layer in layers:
        word, colour = _LAYER_STATES["absent" if layer.document and not layer.document.exists else layer.state]
        where = layer.source or page.path(layer.path or "")
        lead = (f"  {word:<9}", colour), (layer.name.ljust(width), ""), (where, "cyan" if word != "no file" else "dim")
        page.line(*lead)
        if layer.reason and word != "no file":
            page.say(page.text(layer.reason), colour, 11)
    page.gap()
    if not obstacles(stack):
        _values(page, stack)
    page.gap()


def _values(page: Page, stack: Stack) -> None:
    defaults = Stack(stack.program, stack.env)
    defaults.layers = stack.named("default")
    tables: dict[str, list[Entry]] = {}
    for entry in sorted(stack.entries(defaults=False), key=lambda entry: (len(entry.key) > 1, entry.key[0])):
        if entry.state == "effective" and not keys.same(entry.value, defaults.value(entry.key)):
            tables.setdefault(entry.key[0], []).append(entry)
    if not tables:
        page.say("No file that is in force sets a value other than the default.")
        return
    page.say("Values that differ from the default", "bold")
    settings(page, stack, [entry for entries in tables.values() for entry in entries[:_MOST_PER_TABLE]])
    for table, entries in tables.items():
        if len(entries) > _MOST_PER_TABLE:
            command = page.command("explain", keys.quote(table), "--program", stack.program.name)
            page.say(f"and {len(entries) - _MOST_PER_TABLE} more under {keys.quote(table)}: {command}", "dim", 2)


def settings(page: Page, stack: Stack, listed: Sequence[Entry | Answer]) -> None:
    """Keys with their values, and their places in a column."""
    rows = [
        (f"  {keys.dotted(each.key)}", page.value(stack, each.key, each.value), page.place(each.origin))
        for each in listed
        if each.origin
    ]
    place_width = max((len(place) for _, _, place in rows), default=0) + 2
    width = min(max((len(name + value) + 3 for name, value, _ in rows), default=0), page.width - place_width, 64)
    for name, value, place in rows:
        value = page.fit(value, len(name) + 3 + place_width)
        padding = " " * max(width - len(name + value) - 3, 0)
        page.line((name, ""), (" = ", "dim"), (value, "green"), (f"{padding}  {place}", "cyan"))
