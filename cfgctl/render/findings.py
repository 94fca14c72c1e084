"""A finding as text: its place, its message, its source line and the next step."""

from cfgctl.model import Severity
from cfgctl.render.page import Page
from cfgctl.results.reading import Reading
from cfgctl.results.request import Diagnostic

COLOURS = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold blue"}
_WIDEST_EXCERPT = 160
_MOST_ALARMS = 5


def message(page: Page, finding: Diagnostic) -> str:
    other = finding.related and finding.related.file
    return finding.message.replace(other, page.path(other)) if other else finding.message


def show(page: Page, finding: Diagnostic) -> None:
    column = f":{finding.column}" if finding.file and finding.column else ""
    severity = str(finding.severity), COLOURS[finding.severity]
    page.line((page.where(finding) + column, "bold cyan"), (": ", ""), severity, (f" [{finding.code}]", "dim"))
    page.say(message(page, finding), indent=2)
    if line := finding.excerpt:
        room = max(min(page.width - 15, _WIDEST_EXCERPT), 20)
        start = max(min((finding.column or 1) - 10, len(line) - room), 0)
        before, after = "..." * bool(line[:start].strip()), "..." * (len(line) > start + room)
        line = before + line[start : start + room].strip() + after
        page.line((f"  {finding.line:>4} {page.symbol('│', '|')} ", "dim"), (line, ""))
    fix = finding.fix if page.is_terminal else None  # on a line of its own, so that it can be pasted
    page.say((finding.hint or "").removesuffix(fix or ""), "green", indent=2)
    page.lines += [[(f"    {fix}", "bold")]] * bool(fix)
    page.gap()


def alarms(page: Page, reading: Reading) -> None:
    """These come before any answer."""
    page.gap()
    serious = [finding for finding in reading.findings if finding.is_alarm]
    for finding in serious[:_MOST_ALARMS]:
        show(page, finding)
    if len(serious) > _MOST_ALARMS:
        page.say(f"There are {len(serious) - _MOST_ALARMS} more: run {page.command('validate')}", "dim")
        page.gap()
