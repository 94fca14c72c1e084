"""validate's findings in each of its formats."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from cfgctl import __version__
from cfgctl.core.codes import CODES
from cfgctl.core.env import inside
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.program import Program
from cfgctl.core.shapes import counted
from cfgctl.core.validate import Result
from cfgctl.model import Table
from cfgctl.render import findings as render
from cfgctl.render.page import Page, printable

_Job = TypeVar("_Job")
_LONG_RUN = 3000  # files; below this a run ends before a bar could be read


def with_progress(jobs: Iterable[_Job], count: int) -> Iterable[_Job]:
    if count < _LONG_RUN or not sys.stderr.isatty():
        return jobs
    from rich.console import Console
    from rich.progress import track

    return track(jobs, "Checking", count, console=Console(stderr=True), transient=True)


def _summary(result: Result) -> str:
    counts, files = Counter(finding.severity for finding in result.findings), len(result.files)
    found = ", ".join(counted(counts[severity], severity) for severity in render.COLOURS if counts[severity])
    nothing = "no findings left" if result.waived else "no findings" if files else "there was nothing to check"
    waived = [f"{counted(result.waived, 'finding')} waived"] * bool(result.waived)
    excluded = [f"{counted(result.excluded, 'file')} excluded"] * bool(result.excluded)
    return f"Checked {counted(files, 'file')}: {', '.join([found or nothing, *waived, *excluded])}."


def _text(page: Page, result: Result, programs: dict[str, Program]) -> None:
    findings, files = result.findings, len(result.files)
    for finding in findings:
        render.show(page, finding, programs.get(finding.program))
    worst = next(
        (severity for severity in render.COLOURS if any(found.severity == severity for found in findings)), None
    )
    page.say(_summary(result), render.COLOURS[worst] if worst else "bold green" if files else "bold yellow")
    page.finish(None)


def _json(page: Page, result: Result, programs: dict[str, Program]) -> None:
    findings, files = result.findings, len(result.files)
    from cfgctl.render import machine

    rows = [machine.finding(page, found, found.program) for found in findings]
    page.json({"files": files, "waived": result.waived, "excluded": result.excluded, "findings": rows})


def _whole_message(page: Page, finding: Finding) -> str:
    return f"{render.message(page, finding)}. {page.hint(finding) or ''}".strip()


def _from_root(path: str, root: str) -> str:
    return (os.path.relpath(path, root) if inside(path, root) else path).replace(os.sep, "/")


def _github(page: Page, result: Result, programs: dict[str, Program]) -> None:
    findings = result.findings

    def escaped(text: str) -> str:
        # Runners also act on the old ##[command] form, anywhere in a line.
        return printable(text).replace("%", "%25").replace("##[", "## [")

    root = page.root
    for finding in findings:
        origin = finding.origin
        line, column = origin.position or (1, 1)
        properties = f"title=cfgctl {finding.code}"
        if origin.file:
            file = escaped(_from_root(origin.file, root)).replace(":", "%3A").replace(",", "%2C")
            properties = f"file={file},line={line},col={column},{properties}"
        level = "notice" if finding.severity == "note" else finding.severity
        page.line((f"::{level} {properties}::{escaped(_whole_message(page, finding))}", ""))
    page.line((_summary(result), ""))
    page.finish(None)


def _sarif_text(text: str) -> Table:
    """In SARIF, {0} is a placeholder and [text](target) is a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "\\](")}


def _sarif(page: Page, result: Result, programs: dict[str, Program]) -> None:
    findings, files = result.findings, len(result.files)
    from urllib.parse import quote

    root = page.root

    def locations(origin: Origin | None) -> list[Table]:
        if not origin or not origin.file:
            return []
        uri = quote(os.fsencode(_from_root(origin.file, root)))
        artifact = {"uri": uri if inside(origin.file, root) else f"file:///{uri.lstrip('/')}"}
        line, column = origin.position or (1, 1)
        return [
            {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line, "startColumn": column}}}
        ]

    results = [
        {
            "ruleId": finding.code,
            "level": finding.severity,
            "message": _sarif_text(_whole_message(page, finding)),
            # Code scanning refuses a result with no location, so one about a flag stands at the first file.
            "locations": locations(finding.origin) or locations(Origin("cli", file=min(result.files, default=root))),
            "relatedLocations": locations(finding.related),
        }
        for finding in findings
    ]
    rules = [
        {
            "id": code,
            "shortDescription": _sarif_text(text),
            "fullDescription": _sarif_text(text),
            "help": _sarif_text(f"{text} Each result says what to do. To waive it, pass --ignore {code}."),
        }
        for code, text in CODES.items()
    ]
    run = {
        "tool": {"driver": {"name": "cfgctl", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"filesChecked": files, "filesExcluded": result.excluded, "waived": result.waived},
    }
    page.json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


FORMATS: dict[str, Callable[[Page, Result, dict[str, Program]], None]] = {
    "text": _text,
    "json": _json,
    "github": _github,
    "sarif": _sarif,
}
