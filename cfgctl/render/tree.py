"""The files of a set-up, as a tree in load order."""

from __future__ import annotations

from itertools import groupby

from cfgctl.core.assets import Asset
from cfgctl.core.shapes import listing
from cfgctl.core.stack import Stack
from cfgctl.model import Table
from cfgctl.render import findings, machine
from cfgctl.render.page import Page

_BAR = 32


def document(page: Page, stack: Stack, assets: list[Asset]) -> Table:
    rows = [
        {
            "program": stack.program.name,
            "kind": asset.kind,
            "file": asset.file,
            "layer": asset.layer,
            "name": asset.name,
            "loaded": asset.loaded,
            "active": asset.active,
            "truncated": asset.truncated,
            "broken": asset.broken,
            "reason": asset.reason and page.text(asset.reason),
            "parts": [
                {"name": page.text(part.name), "state": part.state, "active": part.on, "line": part.line}
                for part in asset.parts
            ],
        }
        for asset in assets
    ]
    return machine.status(page, stack) | {"files": rows}


def _state(asset: Asset) -> tuple[str, str]:
    if asset.broken:
        return "in part" if asset.loaded else "broken", "red"
    if not asset.loaded:
        return ("skipped", "yellow") if asset.exists else ("no file", "dim")
    if asset.truncated:
        return "cut", "yellow"
    return ("loaded", "green") if asset.active else ("idle", "yellow")


def show(page: Page, stack: Stack, assets: list[Asset], kind: str | None, unchecked: list[str]) -> None:
    page.gap()
    findings.alarms(page, stack)
    page.line((stack.program.title, "bold"), (f" in {page.path(stack.env.cwd)}, in load order", "dim"))
    if not assets and not unchecked:
        page.say(f"It finds no {kind} here.")
    for name, group in groupby(assets, lambda asset: asset.kind):
        page.line((name, "bold"))
        listed = list(group)
        for asset in listed:
            _asset(page, asset, is_last=asset is listed[-1])
    if unchecked:
        page.say(f"cfgctl does not look at {stack.program.title}'s {listing(unchecked, 'or')}.", "yellow")


def _asset(page: Page, asset: Asset, is_last: bool) -> None:
    word, colour = _state(asset)
    branch = page.symbol("└─ ", "`- ") if is_last else page.symbol("├─ ", "|- ")
    trunk = ("   " if is_last else page.symbol("│  ", "|  ")) + " " * 9, "dim"
    label = f"  {asset.layer}" + (f", {asset.name}" if asset.name else "")
    page.line(
        (branch, "dim"),
        (f"{word:<9}", colour),
        (page.path(asset.file), "cyan" if asset.exists else "dim"),
        (label, "dim"),
    )
    if asset.budget:
        before, taken, size, whole = asset.budget
        start, end = (round(_BAR * spent / whole) if whole else 0 for spent in (before, before + taken))
        filled = max(end - start, bool(taken))
        start = min(start, _BAR - filled)
        empty = page.symbol("░", ".")
        amount = f"{taken:,} of {size:,} bytes" if taken < size else f"{size:,} bytes"
        bar = (empty * start, "dim"), (page.symbol("█", "#") * filled, colour), (empty * (_BAR - start - filled), "dim")
        page.line(trunk, *bar, (f" {amount}", ""))
    if asset.reason and asset.exists:
        page.hang(trunk, text=page.text(asset.reason), style=colour)
    for part in asset.parts:
        line = f" (line {part.line})" if part.line else ""
        name = page.fit(page.text(part.name), 14 + len(part.state + line))
        page.line(trunk, (name, ""), (f"  {part.state}", "green" if part.on else "yellow"), (line, "dim"))
