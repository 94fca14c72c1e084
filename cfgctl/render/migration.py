"""migrate's outcome: each change with its reason, the diff, and what is left for a person."""

from __future__ import annotations

import json
from typing import Any

from cfgctl import keys
from cfgctl.core.shapes import counted
from cfgctl.migrate.proposals import Proposal
from cfgctl.migrate.run import Outcome
from cfgctl.migrate.situations import Situation
from cfgctl.model import MISSING, Key, Table
from cfgctl.render import edit, machine
from cfgctl.render.page import Page
from cfgctl.secrets import mask

_COLOURS = {"safe": "green", "unsafe": "yellow", "manual": "red"}


def show(page: Page, outcomes: list[Outcome], written: bool, unsafe: bool, as_json: bool) -> None:
    if as_json:
        page.json(_document(page, outcomes, written))
        return
    for outcome in outcomes:
        for proposal in outcome.applied:
            _proposal(page, proposal)
        for change in outcome.changes:
            edit.diff(page, change, [outcome.program])
        if outcome.differences:
            page.say(f"Values that change for {outcome.program.title}", "bold")
        for difference in outcome.differences:
            key = difference.key
            before, after = (
                "unset" if value is MISSING else json.dumps(_masked(page, outcome, key, value), ensure_ascii=False)
                for value in (difference.before, difference.after)
            )
            page.hang(
                (f"  {keys.dotted(key)}: ", ""),
                text=f"{before} -> {after}{_where(outcome, difference.where)}",
                style="yellow",
            )
        page.gap()
    left = [proposal for outcome in outcomes for proposal in outcome.left]
    for tier, title in (("unsafe", "With --unsafe, which changes behaviour"), ("manual", "Left for you")):
        if chosen := [proposal for proposal in left if proposal.tier == tier]:
            page.say(title, "bold")
            for proposal in chosen:
                _proposal(page, proposal)
            page.gap()
    page.say(_summary(outcomes, bool(left), written, unsafe), "bold")
    for outcome in outcomes:
        if outcome.obstacle:
            situation, finding = outcome.obstacle
            verb = "would still not start" if outcome.changes and not written else "still does not start"
            lead = (
                f"{outcome.program.title} {verb if finding.fatal else 'still has an error'}{_where(outcome, situation)}"
            )
            cost = f"; {finding.cost}" if finding.cost and not finding.fatal else ""
            page.say(f"{lead}: {page.place(finding.origin)}: {mask.text(finding.message)}{cost}.", "bold red")
    page.finish(None)


def _where(outcome: Outcome, situation: Situation) -> str:
    if situation.is_real and situation.folder == outcome.here.folder:
        return "" if situation == outcome.here or not situation.args else f" with {' '.join(situation.args)}"
    return f" {situation}"


def _proposal(page: Page, proposal: Proposal) -> None:
    origin = proposal.origin
    key = mask.text(keys.dotted(origin.key))
    page.line((f"{proposal.tier:<8}", _COLOURS[proposal.tier]), (page.place(origin), "cyan"), (f"  {key}", "bold"))
    page.say(mask.text(proposal.why), indent=8)


def _summary(outcomes: list[Outcome], has_left: bool, written: bool, unsafe: bool) -> str:
    files = sum(len(outcome.changes) for outcome in outcomes)
    if not files:
        return "Nothing was written." if has_left else "cfgctl knows no migration for these files."
    what = f"{counted(sum(len(outcome.applied) for outcome in outcomes), 'migration')} in {counted(files, 'file')}"
    if written:
        return f"Applied {what}. To take it back: cfgctl undo"
    return f"Nothing was written. To apply {what}, add --write{' and keep --unsafe' * unsafe}."


def _masked(page: Page, outcome: Outcome, key: Key, value: Any) -> Any:
    return (
        None
        if value is MISSING
        else mask.value(key, outcome.program.catalog.spec().find(key), value, page.show_secrets)
    )


def _document(page: Page, outcomes: list[Outcome], written: bool) -> Table:
    document: Table = {"written": written, "migrations": [], "files": [], "values": [], "obstacles": []}
    for outcome in outcomes:
        program = {"program": outcome.program.name}
        for is_applied, proposals in ((True, outcome.applied), (False, outcome.left)):
            document["migrations"] += [
                program
                | machine.origin(each.origin)
                | {
                    "key": keys.dotted(each.origin.key) or None,
                    "tier": each.tier,
                    "why": mask.text(each.why),
                    "applied": is_applied,
                }
                for each in proposals
            ]
        document["files"] += [edit.described(page, change, outcome.program) for change in outcome.changes]
        document["values"] += [
            program
            | {
                "key": keys.dotted(each.key),
                "before": _masked(page, outcome, each.key, each.before),
                "after": _masked(page, outcome, each.key, each.after),
                "where": str(each.where),
            }
            for each in outcome.differences
        ]
        if outcome.obstacle:
            situation, finding = outcome.obstacle
            document["obstacles"].append(
                machine.finding(page, finding, outcome.program.name) | {"where": str(situation)}
            )
    return document
