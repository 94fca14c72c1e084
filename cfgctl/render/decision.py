"""Which rule decides a command or a tool call."""

from __future__ import annotations

from cfgctl.core.assets import Decision, Match
from cfgctl.core.stack import Stack
from cfgctl.model import Table
from cfgctl.render import findings, machine
from cfgctl.render.page import Page

_COLOURS = {
    "allow": "green",
    "prompt": "yellow",
    "prompt-user": "yellow",
    "ask": "yellow",
    "forbidden": "red",
    "deny": "red",
}


def _rules(page: Page, matches: list[Match]) -> list[Table]:
    return [
        {
            "rule": page.text(match.rule),
            "decision": match.decision,
            "decides": match.decides,
            "matched": page.text(match.subject),
            "note": match.note and page.text(match.note),
            **machine.origin(match.origin),
        }
        for match in matches
    ]


def document(page: Page, stack: Stack, decision: Decision) -> Table:
    result: Table = machine.status(page, stack) | {
        "decision": decision.decision,
        "reason": page.text(decision.reason),
        "rules": _rules(page, decision.matches),
        "idle_rules": _rules(page, decision.idle),
    }
    result["findings"] += [machine.finding(page, finding, stack.program.name) for finding in decision.findings]
    return result


def show(page: Page, stack: Stack, subject: str, decision: Decision) -> None:
    findings.alarms(page, stack)
    for finding in decision.findings:
        findings.show(page, finding, stack.program)
    verdict = decision.decision or "not settled by a rule"
    page.line(
        (f"{stack.program.title}: ", "dim"),
        (verdict, f"bold {_COLOURS.get(verdict, 'blue')}"),
        (f"  {page.text(subject)}", "bold"),
    )
    page.say(page.text(decision.reason))
    page.gap()
    for match in (*sorted(decision.matches, key=lambda match: not match.decides), *decision.idle):
        word = "decides" if match.decides else "not in force" if match in decision.idle else "lost"
        state = f"  {page.symbol('✔ ' if match.decides else '· ')}{word:<{14 if decision.idle else 9}}"
        page.line(
            (state, "bold" if match.decides else "dim"),
            (f"{match.decision:<11}", _COLOURS.get(match.decision, "")),
            (page.text(match.rule), ""),
            (f"  {page.place(match.origin)}", "cyan"),
        )
        remarks = [f"matches {match.subject}" if match.subject != subject else None, match.note]
        if any(remarks):
            page.say(page.text("; ".join(filter(None, remarks))), "dim", len(state))
