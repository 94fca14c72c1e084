"""A finding as text: its place, its message, its source line and the next step."""

from __future__ import annotations

from cfgctl import keys
from cfgctl.core.findings import Finding
from cfgctl.core.program import Program
from cfgctl.core.stack import Stack
from cfgctl.model import Key
from cfgctl.render.page import Page
from cfgctl.secrets import mask
from cfgctl.secrets.lines import MaskedLines

COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_WIDEST_EXCERPT = 160


def message(page: Page, finding: Finding, short_paths: bool = True) -> str:
    text = finding.message
    if related := finding.related:
        absolute = f"{related.file}:{related.line}" if related.file else page.place(related)
        text += f" (see also {page.place(related) if short_paths else absolute})"
    return mask.text(text + (f"; {finding.cost}" if finding.cost else ""))


def show(page: Page, finding: Finding, program: Program | None) -> None:
    origin = finding.origin
    column = f":{origin.position[1]}" if origin.file and origin.position else ""
    page.line(
        (page.place(origin) + column, "bold cyan"),
        (": ", ""),
        (finding.severity, COLOURS[finding.severity]),
        (f" [{finding.code}]", "dim"),
    )
    page.say(message(page, finding), indent=2)
    if line := program and _excerpt(page, finding, program):
        page.line((f"  {origin.line:>4} {page.symbol('│', '|')} ", "dim"), (line, ""))
    if hint := page.hint(finding):
        page.say(hint, "green", indent=2)
    page.gap()


def _excerpt(page: Page, finding: Finding, program: Program) -> str:
    document, position = finding.origin.document, finding.origin.position
    if not document or not position or not (finding.origin.key or document.problem):
        return ""
    if page.show_secrets:
        line = "".join(document.text.split("\n")[position[0] - 1 : position[0]]).removeprefix("\ufeff").rstrip()
    else:
        lines = page.env.once((MaskedLines, document), lambda: MaskedLines(document, [program.catalog.spec()]))
        line = lines.line(position[0] - 1, with_comment=False).rstrip()
    room = max(min(page.width - 15, _WIDEST_EXCERPT), 20)
    start = max(min(position[1] - 10, len(line) - room), 0)
    return "..." * bool(line[:start].strip()) + line[start : start + room].strip() + "..." * (len(line) > start + room)


def alarms(page: Page, stack: Stack, key: Key = ()) -> None:
    """What stops the program, costs it a whole file or spoils the key asked about comes before any answer."""
    dropped = {layer.path for layer in stack.layers if layer.state == "broken"}
    serious = [
        finding
        for finding in stack.findings
        if finding.fatal or finding.origin.file in dropped or (key and keys.within(finding.origin.key, key))
    ]
    if not serious:
        return
    from cfgctl.core import check

    check.advised(stack)
    for finding in serious[:5]:
        show(page, finding, stack.program)
    if len(serious) > 5:
        page.say(f"There are {len(serious) - 5} more: run {page.command('validate')}", "dim")
        page.gap()
