"""cfgctl undo"""

from __future__ import annotations

from cfgctl import programs
from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core.history import History
from cfgctl.render import edit


def run(given: Given) -> int:
    context = Context(given)
    page, history = context.page, History(context.env)
    with history.locked():
        if given.forget and not given.dry_run:
            history.forget()
            page.say("Dropped the last write from the history. No file was changed.")
            page.finish([{"forgotten": True, "files": []}] if given.json else None)
            return 0
        record, changes = history.last() if given.dry_run else history.undo()
    page.say(f"{'Would undo' if given.dry_run else 'Undid'} `cfgctl {record['command']}`.", "bold")
    for change in changes:
        page.line(("  removed   " if change.after is None else "  restored  ", "dim"), (page.path(change.path), "cyan"))
    if given.dry_run:
        for change in changes:
            edit.diff(page, change, edit.owner(programs.every(), change.path))
    files = [{"file": change.path, "removed": change.after is None} for change in changes]
    page.finish([{"undid": record["command"], "written": not given.dry_run, "files": files}] if given.json else None)
    return 0
