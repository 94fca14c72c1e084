"""cfgctl files"""

from __future__ import annotations

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer, assets, choice
from cfgctl.render import tree


def run(given: Given) -> int:
    context = Context(given)
    page, documents, status = context.page, [], 0
    able = [
        program
        for program in context.programs
        if given.kind in (None, "config", *getattr(program.part("files"), "KINDS", ()))
    ]
    for program in choice.configured(able or context.programs, context.env):
        stack = program.load(context.env)
        answer.refuse_if_unread(stack)
        listed = assets.listed(stack, given.kind)
        status |= not stack.loads
        if given.json:
            documents.append(tree.document(page, stack, listed))
        else:
            tree.show(page, stack, listed, given.kind)
    page.finish(documents if given.json else None)
    return status
