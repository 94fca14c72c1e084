"""cfgctl set"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext

from cfgctl import keys
from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import choice, values
from cfgctl.core.history import History
from cfgctl.core.plan import Change
from cfgctl.core.program import Program
from cfgctl.core.setting import Setting
from cfgctl.model import Key, Refused
from cfgctl.render import edit


def run(given: Given) -> int:
    if given.add and given.remove:
        raise Refused("give --add or --remove, not both")

    def change(setting: Setting) -> Change:
        spec = setting.spec.child(0) if setting.spec and (given.add or given.remove) else setting.spec
        value = values.from_json(given.value) if given.from_json else values.typed(given.value, spec)
        return setting.add(value) if given.add else setting.remove(value) if given.remove else setting.put(value)

    return write_one(given, change, removes=given.remove)


def write_one(given: Given, make: Callable[[Setting], Change], removes: bool) -> int:
    context, key = Context(given), keys.parse(given.key)
    program, layer, path = _target(given, context, key)
    history = History(context.env)
    is_first = not given.file and not program.part("places").configured(context.env)
    with nullcontext() if given.dry_run else history.locked(context.page.warn):
        setting = Setting(program, context.env, layer, path, key, given.force)
        change = make(setting)
        if not given.dry_run:
            history.commit([change], f"{given.command} {keys.dotted(key)}", context.page.warn)
            context.page.is_receipt = True
    edit.outcome(context.page, setting, change, removes, given.dry_run, given.json, is_first)
    return 0


def _target(given: Given, context: Context, key: Key) -> tuple[Program, str, str]:
    if not given.file:
        program = context.one(key, given.layer)
        if not context.is_chosen:
            choice.refuse_if_meant_for_another(program, context.programs, context.env, key)
        layer, path = program.target(context.env, given.layer)
        return program, layer, path
    path = context.env.absolute(given.file)
    places = {program: program.part("places").classify(context.env, path) for program in context.programs}
    program = next((program for program, place in places.items() if place), None) or context.one(key, given.layer)
    kind, layer = places[program] or ("config", program.layers[0])
    if kind != "config":
        raise Refused(f"{path} is not a file that {program.title} reads its settings from")
    program.check_layer(given.layer)
    return program, given.layer or layer, path
