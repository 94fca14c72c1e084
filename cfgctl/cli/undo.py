"""cfgctl undo"""

from __future__ import annotations

from cfgctl import programs
from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core.history import History
from cfgctl.render import edit
from cfgctl.secrets import mask


def run(given: Given) -> int:
    context = Context(given)
    page, history = context.page, History(context.env)
    with history.locked(None):
        if given.forget and not given.dry_run:
            history.forget()
            page.is_receipt = True
            page.say("Dropped the last write from the history. No file was changed.")
            page.finish([{"forgotten": True, "files": []}] if given.json else None)
            return 0
        undo = history.last() if given.dry_run else history.undo()
    page.is_receipt, command = not given.dry_run, mask.text(undo.command)
    if undo.changes:
        page.say(f"{'Would undo' if given.dry_run else 'Undid'} `cfgctl {command}`.", "bold")
    else:
        dropped = "" if given.dry_run else " It is dropped from the history."
        page.say(f"Nothing is left of `cfgctl {command}` to take back.{dropped}", "bold")
    for change in undo.changes:
        page.line(
            ("  removed    " if change.after is None else "  restored   ", "dim"), (page.path(change.path), "cyan")
        )
    for path in undo.untouched:
        page.line(("  as before  ", "dim"), (page.path(path), "cyan"))
    for change in undo.changes if given.dry_run else ():
        edit.diff(page, change, programs.every())  # a record does not say whose file it is
    files = [{"file": change.path, "removed": change.after is None} for change in undo.changes]
    written = bool(files) and not given.dry_run
    page.finish([{"undid": command, "written": written, "files": files}] if given.json else None)
    return 0
