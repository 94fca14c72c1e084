"""What set, unset, migrate, init and undo did, or would do."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from cfgctl.model import Tier
from cfgctl.model.wording import counted, listing, spelled
from cfgctl.render import findings
from cfgctl.render.explanation import settings
from cfgctl.render.page import Page

if TYPE_CHECKING:
    from cfgctl.results.migrating import MigrationResult, Step
    from cfgctl.results.writing import EditResult, FileChange, InitResult, UndoResult

_MOST_NAMED = 8
_SIGNS = {"+": "green", "-": "red", "@": "dim", " ": "dim"}
_TIERS = {Tier.SAFE: "green", Tier.UNSAFE: "yellow", Tier.MANUAL: "red"}


def diff(page: Page, change: FileChange) -> None:
    page.gap()
    page.line((f"--- {'/dev/null' if change.created else page.path(change.file)}", "bold"))
    page.line((f"+++ {'/dev/null' if change.removed else page.path(change.file)}", "bold"))
    for row in filter(None, change.diff.split("\n")):
        page.line((row, _SIGNS[row[0]]))
    page.gap()


def edit(page: Page, done: EditResult) -> None:
    verb = "No change needed in" if not done.changed else "Changed" if done.written else "Would change"
    page.line((f"{verb} ", "bold"), (page.path(done.change.file), "cyan"))
    if done.changed and not done.written:
        diff(page, done.change)
    if done.deleted:
        more = [f"{len(done.deleted) - _MOST_NAMED} more"] * (len(done.deleted) > _MOST_NAMED)
        named = listing([*done.deleted[:_MOST_NAMED], *more], "and")
        page.say(f"That {'deleted' if done.written else 'would delete'} {named}.", "yellow")
    page.say(done.message, "green" if done.effective else "yellow")
    page.commands("To let the file count:", done.remedies)
    for remark in (*done.remarks, *(f"{each.severity}: {each.message}. {each.hint or ''}" for each in done.findings)):
        page.say(remark.strip(), "yellow")
    page.say(done.restart if done.written and done.effective else None, "dim")


def diffs(page: Page, done: InitResult) -> None:
    for change in (change for each in done.programs for change in each.files):
        diff(page, change)


def init(page: Page, done: InitResult, with_diffs: bool) -> None:
    if with_diffs:
        diffs(page, done)
    for each in done.programs:
        verb = ("is set up" if done.written else "would be set up") if each.files else "has the preset's values already"
        if each.not_applied:
            kept = counted(len(each.not_applied), "value")
            verb = f"{'keeps' if done.written else 'would keep'} {kept} that the preset would change"
        elif each.overruled:
            overruled = listing(list(each.overruled), "or")
            verb = f"has the preset in its file, but here it does not obey {overruled} from there"
        findings.alarms(page, each)
        page.say(f"{each.title} {verb}{'. In force here:' if each.loads else ', but does not start.'}", "bold")
        settings(page, [(key, value, each.places[key]) for key, value in each.values.items()])
        for remark in each.remarks:
            page.say(remark, "yellow")
        page.commands("To let the file count:", each.remedies)
        page.commands("To apply the preset's own:", each.to_apply)


def undo(page: Page, done: UndoResult, dry_run: bool) -> None:
    if done.files:
        page.say(f"{'Would undo' if dry_run else 'Undid'} `cfgctl {done.undid}`.", "bold")
    else:
        page.say(f"Nothing is left of `cfgctl {done.undid}` to take back." + " It is dropped." * (not dry_run), "bold")
    states = {change.file: "removed" if change.removed else "restored" for change in done.files}
    for path, state in (states | dict.fromkeys(done.untouched, "as before")).items():
        page.line((f"  {state:<11}", "dim"), (page.path(path), "cyan"))
    for change in done.files if dry_run else ():
        diff(page, change)


def migration(page: Page, done: MigrationResult, unsafe: bool) -> None:
    applied = [step for step in done.migrations if step.applied]
    _steps(page, None, applied)
    for change in done.files:
        diff(page, change)
    for title, values in groupby(done.values, lambda each: each.title):
        page.say(f"Values that change for {title}", "bold")
        for each in values:
            before, after = ("unset" if held is None else spelled(held) for held in (each.before, each.after))
            page.say(f"{each.key}: {before} -> {after} {each.where}".rstrip(), "yellow", 2)
    for tier, heading in ((Tier.UNSAFE, "With --unsafe, which changes behaviour"), (Tier.MANUAL, "Left for you")):
        _steps(page, heading, [step for step in done.migrations if step.tier is tier and not step.applied])
    page.gap()
    what = f"{counted(len(applied), 'migration')} in {counted(len(done.files), 'file')}"
    if not done.files:
        page.say("Nothing was written." if done.migrations else "cfgctl knows no migration for these files.", "bold")
    elif done.written:
        page.say(f"Applied {what}. To take it back: cfgctl undo", "bold")
    else:
        page.say(f"Nothing was written. To apply {what}, add --write{' and keep --unsafe' * unsafe}.", "bold")
    for left in done.obstacles:
        stops = "would still not start" if done.files and not done.written else "still does not start"
        lead = f"{left.title} {stops if left.stops else 'still has an error'} {left.where}".rstrip()
        page.say(f"{lead}: {page.where(left.finding)}: {findings.message(page, left.finding)}.", "bold red")


def _steps(page: Page, title: str | None, steps: list[Step]) -> None:
    if steps:
        page.gap()
        page.say(title, "bold")
    for step in steps:
        tier = f"{step.tier!s:<8}", _TIERS[step.tier]
        page.line(tier, (page.where(step.place), "cyan"), (f"  {step.key or ''}", "bold"))
        page.say(step.why, indent=8)
