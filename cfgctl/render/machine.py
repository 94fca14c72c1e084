"""The JSON that scripts rely on. Paths in it are absolute."""

from __future__ import annotations

from cfgctl import keys
from cfgctl.core.answer import Answer
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.layers import numbered
from cfgctl.core.stack import Entry, Stack
from cfgctl.model import MISSING, Table
from cfgctl.render.page import Page
from cfgctl.secrets import mask


def origin(at: Origin) -> Table:
    return {"layer": at.layer, "file": at.file, "line": at.line} | ({"source": at.source} if at.source else {})


def finding(page: Page, found: Finding, program: str) -> Table:
    from cfgctl.render.findings import message

    line, column = found.origin.position or (None, None)
    return {
        "severity": found.severity,
        "code": found.code,
        "program": program or None,
        "file": found.origin.file,
        "line": line,
        "column": column,
        "key": mask.text(keys.dotted(found.origin.key)) or None,
        "message": message(page, found, short_paths=False),
        "hint": page.hint(found),
        "related": found.related and origin(found.related),
    }


def status(page: Page, stack: Stack) -> Table:
    if stack.findings:
        from cfgctl.core import check

        check.advised(stack)
    name = stack.program.name
    return {"program": name, "loads": stack.loads, "findings": [finding(page, found, name) for found in stack.findings]}


def entry(page: Page, stack: Stack, found: Entry) -> Table:
    at = found.origin
    row = {
        "state": found.state,
        **origin(at),
        "key": keys.dotted(found.key),
        "value": page.masked(stack, found.key, found.value),
    }
    row["reason"] = found.reason and page.text(found.reason)
    if at.file and at.key != found.key:
        row["written_as"] = keys.dotted(at.key)
    if at.document and isinstance(found.value, list):
        row["lines"] = [at.document.locate((*at.key, position))[0] for position, _ in numbered(found.value)]
    return row


def explanation(page: Page, answer: Answer) -> Table:
    stack, key = answer.stack, answer.key
    document = status(page, stack) | {"unseen": stack.program.unseen, "note": stack.notes.get(key)}
    entries = [entry(page, stack, found) for found in stack.entries(key, defaults=bool(key))]
    if not key:
        layers = [
            {
                "layer": layer.name,
                "file": layer.path,
                "source": layer.source,
                "state": layer.state,
                "reason": layer.reason and page.text(layer.reason),
            }
            for layer in stack.layers
            if layer.name != "default"
        ]
        return document | {"layers": layers, "entries": entries}
    from cfgctl.render.explanation import other_key

    successor, hint = other_key(stack.program, key)
    return document | {
        "key": keys.dotted(key),
        "value": None if answer.value is MISSING else page.masked(stack, key, answer.value),
        "origin": answer.origin and origin(answer.origin),
        "entries": entries,
        "known": answer.is_known,
        "help": answer.spec.help if answer.spec else None,
        "successor": successor and keys.dotted(successor),
        "hint": hint,
    }
