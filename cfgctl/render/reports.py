"""validate's findings in each of its formats."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

from cfgctl import __version__
from cfgctl.model import Code, Severity, Table
from cfgctl.model.wording import counted
from cfgctl.render import findings, machine
from cfgctl.render.page import Page, printable
from cfgctl.results.checking import Validation
from cfgctl.results.request import Diagnostic
from cfgctl.system import git, inside

_LONG_RUN = 30  # batches; below this a run ends before a bar could be read


def with_progress(batches: Iterable[list[Diagnostic]], count: int) -> Iterable[list[Diagnostic]]:
    if count < _LONG_RUN or not sys.stderr.isatty():
        return batches
    from rich.console import Console
    from rich.progress import track

    return track(batches, "Checking", count, console=Console(stderr=True), transient=True)


def _summary(page: Page, result: Validation) -> None:
    counts = Counter(finding.severity for finding in result.findings)
    found = [counted(counts[severity], str(severity)) for severity in Severity if counts[severity]]
    nothing = "no findings left" if result.waived else "no findings" if result.files else "there was nothing to check"
    parts = [*(found or [nothing]), *[f"{counted(result.waived, 'finding')} waived"] * bool(result.waived)]
    parts += [f"{counted(result.excluded, 'file')} excluded"] * bool(result.excluded)
    calm = "bold green" if result.files else "bold yellow"
    style = next((findings.COLOURS[each] for each in Severity if counts[each]), calm)
    page.line((f"Checked {counted(result.files, 'file')}: {', '.join(parts)}.", style))
    page.finish()


def text(page: Page, result: Validation) -> None:
    for finding in result.findings:
        findings.show(page, finding)
    _summary(page, result)


def _whole_message(page: Page, finding: Diagnostic) -> str:
    return f"{findings.message(page, finding)}. {finding.hint or ''}".strip()


def _from_root(path: str, root: str) -> str:
    return (os.path.relpath(path, root) if inside(path, root) else path).replace(os.sep, "/")


def github(page: Page, result: Validation) -> None:
    def escaped(text: str) -> str:
        # Runners also act on the old ##[command] form, anywhere in a line.
        return printable(text).replace("%", "%25").replace("##[", "## [")

    root = git.root(page.env, page.env.cwd) or page.env.cwd
    for finding in result.findings:
        properties = f"title=cfgctl {finding.code}"
        if finding.file:
            file = escaped(_from_root(finding.file, root)).replace(":", "%3A").replace(",", "%2C")
            properties = f"file={file},line={finding.line or 1},col={finding.column or 1},{properties}"
        level = "notice" if finding.severity is Severity.NOTE else finding.severity
        page.line((f"::{level} {properties}::{escaped(_whole_message(page, finding))}", ""))
    _summary(page, result)


def _sarif_text(text: str) -> Table:
    """In SARIF, {0} is a placeholder and [text](target) is a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "\\](")}


def sarif(page: Page, result: Validation) -> None:
    root = git.root(page.env, page.env.cwd) or page.env.cwd

    def location(file: str, line: int | None, column: int | None = None) -> Table:
        uri = quote(_from_root(file, root), errors="backslashreplace")
        artifact = {"uri": uri if inside(file, root) else f"file:///{uri.lstrip('/')}"}
        region = {"startLine": line or 1} | ({"startColumn": column} if column else {})
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    results = [
        {
            "ruleId": each.code,
            "level": each.severity,
            "message": _sarif_text(_whole_message(page, each)),
            # Code scanning refuses a result with no location, so one about a flag stands at the first file.
            "locations": [location(each.file or result.first_file or root, each.line, each.column or 1)],
            "relatedLocations": [location(other.file, other.line)] if (other := each.related) and other.file else [],
        }
        for each in result.findings
    ]
    rules = [
        {
            "id": code,
            **dict.fromkeys(("shortDescription", "fullDescription"), _sarif_text(code.meaning)),
            "help": _sarif_text(f"{code.meaning} Each result says what to do. To waive it, pass --ignore {code}."),
        }
        for code in Code
    ]
    run = {
        "tool": {"driver": {"name": "cfgctl", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"filesChecked": result.files, "filesExcluded": result.excluded, "waived": result.waived},
    }
    machine.show({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
