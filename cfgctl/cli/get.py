"""cfgctl get"""

from __future__ import annotations

from typing import Any

from cfgctl import keys
from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer
from cfgctl.core.findings import Finding
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Refused
from cfgctl.render.page import Page
from cfgctl.secrets import detect


def run(given: Given) -> int:
    context = Context(given)
    key = keys.parse(given.key) if given.key is not None else ()
    stack, page = context.one(key, given.layer).load(context.env), context.page
    answer.refuse_if_unread(stack)
    stack = answer.holding(stack, key)
    value = _as_written(page, stack, given.layer, key) if given.layer else _obeyed(page, stack, key)
    if value is MISSING and key:
        from cfgctl.render import explanation

        where = f" in the {given.layer} layer" if given.layer else ""
        hint = explanation.other_key(stack.program, key)[1] or stack.notes.get(key)
        raise Refused(f"{keys.dotted(key)} is not set{where}", hint, status=1)
    spec = stack.spec.find(key)
    if key and not given.show_secrets and any(detect.secrets(key, spec, value, stack.value((*key[:-1], "command")))):
        raise Refused(f"{keys.dotted(key)} holds a secret", "Pass --show-secrets to print it.")
    # What is asked for by name is printed whole, since a stand-in would be a wrong answer to a script.
    page.show_secrets |= bool(key)
    value = page.masked(stack, key, {} if value is MISSING else value)
    if given.json:
        page.finish([{"program": stack.program.name, "key": keys.dotted(key) or None, "value": value}])
    else:
        page.bare(value, stack.program.dialect.syntax)
    return 0


def _obeyed(page: Page, stack: Stack, key: Key) -> Any:
    for obstacle in answer.obstacles(stack):
        raise _refusal(page, obstacle, f"{stack.program.title} would not start: ")
    for layer in stack.layers:
        if layer.state == "broken":
            page.warn(f"{page.path(layer.path or '')} is not used; to see why: {page.command('validate')}")
    return answer.Answer(stack, key).value


def _as_written(page: Page, stack: Stack, name: str, key: Key) -> Any:
    """Where a layer has several files, they are merged."""
    from cfgctl.core.findings import unreadable
    from cfgctl.core.layers import Layer

    alone = Stack(stack.program, stack.env, stack.merging)
    alone.spec = stack.spec
    for layer in stack.named(name):
        if layer.document and layer.document.problem:
            raise _refusal(page, unreadable("error", name, layer.document), "")
        is_own_file = layer.document and name in stack.program.layers
        alone.layers.append(Layer(name, layer.document) if is_own_file else layer)
    return alone.value(key)


def _refusal(page: Page, finding: Finding, lead: str) -> Refused:
    return Refused(f"{lead}{page.place(finding.origin)}: {finding.message}", finding.hint, status=1)
