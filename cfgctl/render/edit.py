"""What a write did, or would do."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from cfgctl import keys
from cfgctl.core.answer import Answer, obstacles
from cfgctl.core.document import Document
from cfgctl.core.plan import Change
from cfgctl.core.program import Program
from cfgctl.core.setting import Setting
from cfgctl.core.shapes import counted, listing
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Table
from cfgctl.render.page import Page
from cfgctl.secrets import mask
from cfgctl.secrets.lines import MaskedLines

if TYPE_CHECKING:
    from cfgctl.core.quickstart import Start

_CONTEXT = 2
_MOST_NAMED = 8
_COLOURS = {"+": "green", "-": "red", "@": "dim", " ": "dim"}


def _sides(path: str, content: bytes | None, programs: list[Program]) -> tuple[list[str], MaskedLines | None]:
    """A file's lines, and the same as they may be shown; None for prose. A settings file may have any name."""
    readings = [Document(path, program.dialect, content or b"") for program in programs]
    document = next((each for each in readings if not each.problem), max(readings, key=lambda each: len(each.text)))
    lines = document.text.split("\n")
    is_prose = path.endswith((".md", ".yaml", ".gitignore"))
    shown = None if is_prose else MaskedLines(document, [program.catalog.spec() for program in programs])
    return lines[:-1] if not lines[-1] else lines, shown


def diff_lines(page: Page, change: Change, programs: list[Program]) -> list[str]:
    from cfgctl.render.line_diff import hunks

    (old, old_shown), (new, new_shown) = (_sides(change.path, side, programs) for side in (change.before, change.after))
    rows = []
    for hunk in hunks(old, new, _CONTEXT):
        lengths = [sum(sign != other for sign, _, _ in hunk) for other in "+-"]
        rows.append(
            f"@@ -{hunk[0][1] + bool(lengths[0])},{lengths[0]} +{hunk[0][2] + bool(lengths[1])},{lengths[1]} @@"
        )
        for sign, here, there in hunk:
            lines, shown, index = (new, new_shown, there) if sign == "+" else (old, old_shown, here)
            if shown and not page.show_secrets:
                rows.append(sign + shown.line(index, with_comment=sign != " "))
            else:
                rows.append(sign + page.text(lines[index].removeprefix("\ufeff").rstrip("\r")))
    return rows


def diff(page: Page, change: Change, programs: list[Program]) -> None:
    page.gap()
    page.line((f"--- {page.path(change.path) if change.before is not None else '/dev/null'}", "bold"))
    page.line((f"+++ {page.path(change.path) if change.after is not None else '/dev/null'}", "bold"))
    for row in diff_lines(page, change, programs):
        page.line((row, _COLOURS[row[0]]))
    page.gap()


def described(page: Page, change: Change, program: Program) -> Table:
    return {
        "file": change.path,
        "created": change.before is None,
        "diff": "\n".join(diff_lines(page, change, [program])),
    }


def _in_force(page: Page, answer: Answer) -> str:
    name, title = keys.dotted(answer.key), answer.stack.program.title
    if answer.origin is None:
        return f"{name} is not set for {title}"
    value = (
        ""
        if isinstance(answer.value, dict)
        else f" = {page.fit(page.value(answer.stack, answer.key, answer.value), 0)}"
    )
    source = "its default" if answer.origin.layer == "default" else page.place(answer.origin)
    return f"{title} obeys {name}{value} from {source}"


def _effect(page: Page, setting: Setting, answer: Answer, removes: bool) -> tuple[bool, str]:
    stack = setting.after
    if not setting.applies_here:
        return False, f"{stack.program.title} does not read that file when started here."
    for obstacle in obstacles(stack):
        return (
            False,
            f"{stack.program.title} does not start: {page.place(obstacle.origin)}: {mask.text(obstacle.message)}.",
        )
    lost = next((entry for entry in setting.entries() if entry.state != "effective"), None)
    if not removes and not lost and (why := setting.why_idle()):
        return False, f"It does not take effect: {why}."
    if removes or not lost:
        if late := next((finding for finding in stack.findings if finding.fatal), None):
            return True, f"{_in_force(page, answer)}, but does not start yet: {late.message}."
        return True, f"{_in_force(page, answer)}."
    winner = _in_force(page, Answer(stack, keys.without_positions(lost.key)))
    return False, f"It does not take effect: {page.text(lost.reason or '')}. {winner}."


def outcome(
    page: Page, setting: Setting, change: Change, removes: bool, dry_run: bool, as_json: bool, is_first: bool
) -> None:
    program, is_changed = setting.program, change.after != change.before
    answer = Answer(setting.after, setting.obeyed_key)
    takes_effect, effect = _effect(page, setting, answer, removes)
    advice = setting.advice() if is_changed and not removes and not setting.force else []
    deleted = setting.deleted() if is_changed else []
    if as_json:
        from cfgctl.render import machine

        document = {
            "program": program.name,
            "key": keys.dotted(setting.key),
            "layer": setting.layer,
            **described(page, change, program),
            "changed": is_changed,
            "written": is_changed and not dry_run,
            "effective": takes_effect,
            "value": None if answer.value is MISSING else page.masked(answer.stack, answer.key, answer.value),
            "origin": answer.origin and machine.origin(answer.origin),
            "message": effect,
            "deleted": deleted,
            "findings": [machine.finding(page, finding, program.name) for finding in advice],
        }
        page.finish([document])
        return
    verb = "No change needed in" if not is_changed else "Would change" if dry_run else "Changed"
    page.line((f"{verb} ", "bold"), (page.path(change.path), "cyan"))
    if dry_run and is_changed:
        diff(page, change, [program])
    if is_first and is_changed:
        page.say(f"This key is {program.title}'s, which had no configuration here until now.", "yellow")
    if deleted:
        named = listing(
            deleted[:_MOST_NAMED] + [f"{len(deleted) - _MOST_NAMED} more"] * (len(deleted) > _MOST_NAMED), "and"
        )
        page.say(f"That {'would delete' if dry_run else 'deleted'} {named}.", "yellow")
    page.say(effect, "green" if takes_effect else "yellow")
    for hint in dict.fromkeys(entry.hint for entry in setting.entries() if entry.hint and not removes):
        page.line((f"  {hint}", "bold"))
    for hidden in setting.hidden()[:3]:
        page.say(
            f"This replaces {keys.dotted(hidden.key)} at {page.place(hidden.origin)}; the two are not joined.", "yellow"
        )
    for finding in advice[-3:]:
        page.say(f"{finding.severity}: {mask.text(finding.message)}. {page.hint(finding) or ''}".strip(), "yellow")
    if is_changed and takes_effect and not dry_run:
        page.say(program.restart, "dim")
    page.finish(None)


def preview(page: Page, starts: list[Start]) -> None:
    for start in starts:
        for change in start.changes:
            diff(page, change, [start.program])


def started(page: Page, starts: list[Start], stacks: list[Stack], dry_run: bool, as_json: bool) -> None:
    from cfgctl.render import explanation, findings

    documents = []
    for start, stack in zip(starts, stacks, strict=True):
        answers = [Answer(stack, key) for key in start.keys if key != ("$schema",)]
        page.gap()
        kept = [(starter, key, value) for starter in start.starters for key, value in starter.not_applied.items()]
        verb = "has the preset's values already" if not start.changes else "would be set up" if dry_run else "is set up"
        if kept:
            verb = f"{'would keep' if dry_run else 'keeps'} {counted(len(kept), 'value')} that the preset would change"
        elif overruled := start.overruled(stack):
            verb = f"has the preset in its file, but here it does not obey {listing(overruled, 'or')} from there"
        page.say(
            f"{start.program.title} {verb}{'. In force here:' if stack.loads else ', but does not start:'}", "bold"
        )
        findings.alarms(page, stack)
        explanation.settings(page, stack, answers)
        lost = (entry for key in start.keys for entry in stack.entries(key) if entry.state in ("ignored", "forbidden"))
        for reason, hint in dict.fromkeys(
            (entry.reason, entry.hint) for entry in lost if entry.layer.name != "default"
        ):
            page.say(f"Some of it has no effect, as {reason}.", "yellow")
            if hint:
                page.line((f"  {hint}", "bold"))
        if kept:
            page.say("To apply the preset's own:", "yellow")
        for starter, key, value in kept:
            spelled = value if isinstance(value, str) else json.dumps(value)
            where = ["--layer", starter.layer] * (starter.layer != "user")
            command = page.command("set", keys.dotted(key), spelled, *where, "--program", start.program.name)
            page.line((f"  {command}", "bold"))
        values = {keys.dotted(each.key): page.masked(stack, each.key, each.value) for each in answers if each.origin}
        files = [described(page, change, start.program) for change in start.changes]
        document = {"program": start.program.name, "written": not dry_run, "files": files, "values": values}
        documents.append(document | {"not_applied": {keys.dotted(key): value for _, key, value in kept}})
    page.finish(documents if as_json else None)
