"""The results of resolve, explain and get."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cfgctl.catalog import legacy, suggest
from cfgctl.catalog.shapes import expected
from cfgctl.model import MISSING, Key, LayerState, Refused, Scope, Severity, State, keys
from cfgctl.resolve import Layer, Program, numbered, unreadable
from cfgctl.resolve.answer import Answer, answer_for, holding, obstacles, refuse_if_unread
from cfgctl.resolve.stack import Entry, Resolution
from cfgctl.results.request import Diagnostic, Place, Request, place
from cfgctl.secrets import detect, mask


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Reading:
    """What every answer about a launch starts with."""

    program: str
    title: str
    loads: bool
    findings: Sequence[Diagnostic]  # those met while resolving; validate gives more
    warnings: Sequence[str]  # what the answer leaves out


class Evidence(NamedTuple):
    """One layer's say on one key."""

    state: State
    place: Place
    key: str
    value: Any
    reason: str | None
    written_as: str | None = None  # where the file spells the key otherwise
    lines: Sequence[int] | None = None  # of a list's items
    is_joined: bool = False  # the layers' lists add up
    is_default: bool = False


class LayerUse(NamedTuple):
    layer: Scope
    file: str | None
    source: str | None
    state: LayerState
    reason: str | None


@dataclass(frozen=True, eq=False)
class Explanation(Reading):
    """With no key, it gives the layers and every value that is set. `origin` is None where there is no value."""

    unseen: str
    note: str | None
    launch_note: str | None
    has_values: bool
    entries: Sequence[Evidence]
    layers: Sequence[LayerUse]
    key: str | None = None
    value: Any = None
    origin: Place | None = None
    known: bool = False
    help: str | None = None
    takes: str | None = None
    successor: str | None = None
    hint: str | None = None  # about a key that is old or unknown
    advice: Sequence[str] = ()
    remedies: Sequence[str] = ()  # commands that would let an ignored file count
    to_change: str | None = None  # a command


class Value(NamedTuple):
    program: str
    key: str | None
    value: Any
    warnings: Sequence[str]


def resolved(request: Request, program: Program) -> Resolution:
    stack = program.resolve(request.env)
    refuse_if_unread(stack)
    return stack


def lead(request: Request, stack: Resolution, key: Key = ()) -> tuple[str, str, bool, list[Diagnostic], list[str]]:
    """The members of a Reading."""
    program, found = stack.program, []
    if stack.findings:
        from cfgctl.checks.common import advised

        dropped = {layer.path for layer in stack.layers if layer.state == LayerState.BROKEN}
        for each in advised(stack):
            is_alarm = each.fatal or each.origin.file in dropped or (bool(key) and keys.within(each.origin.key, key))
            found.append(request.diagnostic(each, program, is_alarm))
    warnings = [f"the answer leaves out {request.short(path)}: {why}" for path, why in request.unread().items()]
    return program.name, program.title, stack.loads, found, warnings


def explanation(request: Request, whole: Resolution, key: Key, names_program: bool) -> Explanation:
    found, program = answer_for(whole, key), whole.program
    stack, entries = found.stack, found.stack.entries(key, defaults=bool(key))
    dormant = (f"Here it has no effect: {why}." for at, why in stack.dormant.items() if keys.within(key, at))
    defaults = replace(stack, layers=tuple(stack.named(Scope.DEFAULT)))
    common = Explanation(
        *lead(request, whole, key),
        unseen=program.unseen,
        note=next(dormant, stack.notes.get(key)),
        launch_note=stack.notes.get(()),
        has_values=not obstacles(stack),
        entries=[_evidence(request, stack, entry, defaults) for entry in entries],
        layers=[_layer_use(request, layer) for layer in stack.layers if layer.name != Scope.DEFAULT],
    )
    if not key:
        return common
    spec, (successor, hint) = stack.spec.find(key), _other_key(program, key)
    can_be_set = stack.spec.knows(key) and not hint
    advice, command = _how_to_change(request, found, names_program) if can_be_set else ([], None)
    return replace(
        common,
        key=keys.dotted(key),
        value=request.value(stack.spec, key, found.value),
        origin=found.origin and place(found.origin),
        known=stack.spec.knows(key),
        help=spec.help if spec else None,
        takes=expected(spec, program.catalog.dialect.table) if spec else None,
        successor=keys.dotted(successor) or None,
        hint=hint,
        advice=[*dict.fromkeys(entry.hint for entry in entries if entry.hint), *advice],
        remedies=list(dict.fromkeys(entry.layer.remedy for entry in entries if entry.layer.remedy)),
        to_change=command,
    )


def _layer_use(request: Request, layer: Layer) -> LayerUse:
    state = LayerState.ABSENT if layer.document and not layer.exists else layer.state
    return LayerUse(layer.name, layer.path, layer.source, state, layer.reason and request.text(layer.reason))


def _evidence(request: Request, stack: Resolution, entry: Entry, defaults: Resolution) -> Evidence:
    at, key = entry.origin, entry.key
    items = numbered(entry.value) if at.document and isinstance(entry.value, list) else None
    return Evidence(
        entry.state,
        place(at),
        keys.dotted(key),
        request.value(stack.spec, key, entry.value),
        entry.reason and request.text(entry.reason),
        written_as=keys.dotted(at.key) if at.file and at.key != key else None,
        lines=None if items is None else [at.item(position).line or 1 for position, _ in items],
        is_joined=stack.merging(stack.spec.find(key), entry.layer, entry.layer) == "append",
        is_default=keys.same(entry.value, defaults.value(key)),
    )


def _other_key(program: Program, key: Key) -> tuple[Key, str | None]:
    """For an old or mistyped key: its successor, if it has one, and a sentence for the user."""
    root = program.catalog.spec()
    if side := program.side_layer(key):
        return (), f"This is a key of the {side} file, which an administrator sets."
    if old := legacy.of_key(program.catalog, key):
        successor = old.successor and old.successor + key[len(old.key) :]
        return successor, f"{keys.dotted(old.key)} is an old key. {old.row.why}"
    if root.knows(key):
        return (), None
    meant = suggest.for_key(root, key)
    return (), f"{program.described} has no such key. {meant.hint if meant else ''}".strip()


def _how_to_change(request: Request, found: Answer, names_program: bool) -> tuple[list[str], str | None]:
    """Advice, or else a command."""
    program, origin, spec = found.stack.program, found.origin, found.stack.spec.find(found.key)
    if origin and origin.source:
        return [f"The value comes from {origin.source}: change it there."], None
    if origin and origin.file and origin.layer not in (*program.layers, Scope.CLI):
        return [f"The value is inherited from {request.where(origin)}: change it there, or override it here."], None
    if origin and origin.layer in (Scope.REQUIREMENTS, Scope.MANAGED):
        return ["An administrator's policy decides this; a personal file cannot change it."], None
    words = ["set", keys.dotted(found.key) + ".KEY" * bool(spec and spec.types == {dict})]
    words += ["--add", "ITEM"] if spec and spec.types == {list} else ["VALUE"]
    if origin and origin.file and program.target(request.env, None).path != origin.file:
        is_usual = origin.layer in program.layers and program.target(request.env, origin.layer).path == origin.file
        words += ["--layer", origin.layer.value] if is_usual else ["--file", origin.file]
    return [], request.command(*words, *["--program", program.name] * names_program)


def value(request: Request, key: Key, layer: Scope | None) -> Value:
    whole = resolved(request, request.one(key, layer))
    stack, program, name = holding(whole, key), whole.program, keys.dotted(key)
    if layer:
        # As it is written; where a layer has several files, they are merged.
        written = [Layer(layer, each.document) if layer in program.layers else each for each in stack.named(layer)]
        documents = filter(None, (each.document for each in written))
        faults = [unreadable(Severity.ERROR, layer, each) for each in documents if each.problem]
        held, before = replace(stack, layers=tuple(written)).value(key), ""
    else:
        faults, held, before = obstacles(stack), answer_for(whole, key).value, f"{program.title} would not start: "
    for fault in faults:
        raise Refused(f"{before}{request.where(fault.origin)}: {fault.message}", fault.hint, status=1)
    if held is MISSING and key:
        hint = _other_key(program, key)[1] or stack.notes.get(key)
        raise Refused(f"{name} is not set" + f" in the {layer} layer" * bool(layer), hint, status=1)
    spec, shows = stack.spec.find(key), request.options.show_secrets
    if key and not shows and any(detect.secrets(key, spec, held, stack.value((*key[:-1], "command")))):
        raise Refused(f"{name} holds a secret", "Pass --show-secrets to print it.")
    dropped = [each.path for each in stack.layers if each.path and each.state == LayerState.BROKEN and not layer]
    warnings = [f"{request.short(path)} is not used; to see why: {request.command('validate')}" for path in dropped]
    # What is asked for by name is given whole, since a stand-in would be a wrong answer to a script.
    shown = {} if held is MISSING else mask.value(key, spec, held, shows or bool(key))
    found = Value(program.name, name or None, shown, warnings)
    return found if key else request.screened(found)
