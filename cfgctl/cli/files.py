"""cfgctl files"""

from __future__ import annotations

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer, assets, choice
from cfgctl.render import tree


def run(given: Given) -> int:
    context = Context(given)
    context.env.unread = {}
    page, documents, status = context.page, [], 0
    able = [
        program
        for program in context.programs
        if given.kind in (None, "config", *getattr(program.part("files"), "KINDS", ()))
    ]
    in_use = choice.configured(context.programs, context.env)
    for program in [each for each in in_use if each in able] or dict.fromkeys(in_use + able[:1]):
        stack = program.load(context.env)
        answer.refuse_if_unread(stack)
        listed = assets.listed(stack, given.kind)
        status |= not stack.loads
        unchecked = [kind for kind in program.unchecked_kinds if given.kind in (None, kind)]
        if given.json:
            documents.append(tree.document(page, stack, listed) | {"unchecked": unchecked})
        else:
            tree.show(page, stack, listed, given.kind, unchecked)
    page.finish(documents if given.json else None)
    context.warn_of_unread()
    return status
