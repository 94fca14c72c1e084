"""Plans, and the results of set, unset, init and undo."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from cfgctl.edit import line_diff, plan
from cfgctl.edit.effect import EditPlan
from cfgctl.edit.history import History
from cfgctl.edit.plan import Change
from cfgctl.edit.quickstart import Start
from cfgctl.edit.setting import Setting
from cfgctl.formats import Document
from cfgctl.model import Key, Refused, Scope, State, keys
from cfgctl.model.answers import Answers
from cfgctl.model.wording import spelled
from cfgctl.resolve import Program, Resolution, choice
from cfgctl.resolve.answer import Answer, answer_for, obstacles
from cfgctl.resolve.assets import classify
from cfgctl.results.reading import Reading, lead
from cfgctl.results.request import Diagnostic, Options, Place, Request, place
from cfgctl.secrets import mask
from cfgctl.secrets.lines import MaskedLines

Result = TypeVar("Result", bound="Written")

_CONTEXT = 2
_MOST_WARNINGS = 3


@dataclass(frozen=True)
class Written:
    written: bool
    warnings: Sequence[str] = field(default=(), kw_only=True)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Generic[Result]):
    """Changes that are checked, and not yet written. `preview` describes them, and api.apply writes them."""

    _request: Request
    _command: str
    _changes: list[Change]
    _describe: Callable[[bool], Result]

    @property
    def options(self) -> Options:
        return self._request.options

    @property
    def preview(self) -> Result:
        return self._request.screened(self._describe(False))

    def commit(self, history: History, warnings: list[str]) -> Result:
        """For api.plan_and_apply, which holds the lock."""
        result = self._describe(True)  # first, since it reads the files as they were
        history.commit(self._changes, self._command, warnings.append)
        return self._request.screened(replace(result, warnings=[*result.warnings, *warnings]))


class FileChange(NamedTuple):
    file: str
    created: bool
    removed: bool
    diff: str


@dataclass(frozen=True)
class EditResult(Written):
    program: str
    key: str
    layer: Scope
    change: FileChange
    changed: bool
    effective: bool
    value: Any
    origin: Place | None
    message: str  # what is in force afterwards, or why the value is not
    deleted: Sequence[str]  # what else leaves the file
    remarks: Sequence[str]
    remedies: Sequence[str]  # commands that would let the value count
    findings: Sequence[Diagnostic]
    restart: str


@dataclass(frozen=True)
class SetUp(Reading):
    """What init does for one program."""

    files: Sequence[FileChange]
    values: Mapping[str, Any]  # in force afterwards, for the preset's keys
    places: Mapping[str, Place]
    not_applied: Mapping[str, Any]  # the preset's values, where the file keeps its own
    to_apply: Sequence[str]  # commands
    overruled: Sequence[str]  # keys that the file has, and another layer decides
    remarks: Sequence[str]
    remedies: Sequence[str]


@dataclass(frozen=True)
class InitResult(Written):
    programs: Sequence[SetUp]


@dataclass(frozen=True)
class UndoResult(Written):
    undid: str
    files: Sequence[FileChange]
    untouched: Sequence[str]  # files that were as before already


def file_change(request: Request, change: Change, owners: Sequence[Program]) -> FileChange:
    """`owners` are the programs whose file it may be."""
    (old, old_shown), (new, new_shown) = (_side(change, content, owners) for content in (change.before, change.after))
    rows = []
    for hunk in line_diff.hunks(old, new, _CONTEXT):
        (_, start, new_start), (size, new_size) = hunk[0], (sum(row[0] != other for row in hunk) for other in "+-")
        rows.append(f"@@ -{start + bool(size)},{size} +{new_start + bool(new_size)},{new_size} @@")
        for sign, here, there in hunk:
            lines, shown, index = (new, new_shown, there) if sign == "+" else (old, old_shown, here)
            if shown and not request.options.show_secrets:
                rows.append(sign + shown.line(index, with_comment=sign != " "))
            else:
                rows.append(sign + request.text(lines[index].removeprefix("\ufeff").rstrip("\r")))
    return FileChange(change.path, change.before is None, change.after is None, "\n".join(rows))


def _side(change: Change, content: bytes | None, owners: Sequence[Program]) -> tuple[list[str], MaskedLines | None]:
    """A file's lines, and the same as they may be shown; None for prose. A settings file may have any name."""
    readings = [Document(change.path, program.catalog.dialect, content or b"") for program in owners]
    document = next((each for each in readings if not each.problem), max(readings, key=lambda each: len(each.text)))
    is_prose = change.path.endswith((".md", ".yaml", ".gitignore"))
    shown = None if is_prose else MaskedLines(document, [program.root(change.layer) for program in owners])
    return document.text.removesuffix("\n").split("\n") if document.text else [], shown


def setting(request: Request, key: Key, layer: Scope | None, file: str | None, force: bool) -> Setting:
    """Finds the program and the file that a write goes to."""
    if file == "":
        raise Refused("--file is given an empty value")
    if not file:
        program = request.one(key, layer)
        if not request.is_chosen:
            choice.refuse_if_meant_for_another(program, request.programs, request.env, key)
        return Setting(program, request.env, *program.target(request.env, layer), key, force)
    path = request.env.absolute(file)
    places = {program: classify(program, request.env, path) for program in request.programs}
    program = next(iter([each for each in places if places[each]] or [request.one(key, layer)]))
    kind, own_layer = places[program] or (program.kinds[0], program.layers[0])
    if kind.check_alone:
        raise Refused(f"{path} is not a file that {program.title} reads its settings from")
    program.check_layer(layer)
    return Setting(program, request.env, layer or own_layer, path, key, force)


def edit_plan(request: Request, command: str, edit: EditPlan) -> Plan[EditResult]:
    return Plan(request, f"{command} {keys.dotted(edit.key)}", [edit.change], partial(_edit_result, request, edit))


def _edit_result(request: Request, edit: EditPlan, written: bool) -> EditResult:
    program, found = edit.program, answer_for(edit.after, edit.obeyed_key)
    changed = edit.change.after != edit.change.before
    (effective, message), entries = _effect(request, edit, found), [] if edit.removes else edit.entries()
    advice = edit.advice()[-_MOST_WARNINGS:] if changed and not edit.removes and not edit.setting.force else []
    remarks = list(dict.fromkeys(entry.hint for entry in entries if entry.hint))
    for lower in edit.hidden()[:_MOST_WARNINGS]:
        where = request.where(lower.origin)
        remarks.append(f"This replaces {keys.dotted(lower.key)} at {where}; the two are not joined.")
    if changed and not edit.after.env.isolated and not program.places.configured(request.env):
        remarks.append(f"This key is {program.title}'s, which had no configuration here until now.")
    return EditResult(
        written and changed,
        program.name,
        keys.dotted(edit.key),
        edit.setting.layer,
        file_change(request, edit.change, [program]),
        changed,
        effective,
        request.value(found.stack.spec, found.key, found.value),
        found.origin and place(found.origin),
        message,
        edit.deleted() if changed else [],
        remarks,
        list(dict.fromkeys(entry.layer.remedy for entry in entries if entry.layer.remedy)),
        [request.diagnostic(finding, program) for finding in advice],
        program.restart,
    )


def _effect(request: Request, edit: EditPlan, found: Answer) -> tuple[bool, str]:
    stack, title = edit.after, edit.program.title
    if stack.env.isolated:
        return False, f"{title} does not read that file when started here."
    for obstacle in obstacles(stack):
        return False, f"{title} does not start: {request.where(obstacle.origin)}: {mask.text(obstacle.message)}."
    if not edit.removes and (lost := next((each for each in edit.entries() if each.state != State.EFFECTIVE), None)):
        winner = _in_force(request, answer_for(stack, keys.without_positions(lost.key)))
        return False, f"It does not take effect: {request.text(lost.reason or '')}. {winner}."
    if not edit.removes and (why := edit.why_idle()):
        return False, f"It does not take effect: {why}."
    late = "".join(f", but does not start yet: {finding.message}" for finding in stack.findings if finding.fatal)
    return True, f"{_in_force(request, found)}{late}."


def _in_force(request: Request, found: Answer) -> str:
    name, title = keys.dotted(found.key), found.stack.program.title
    if found.origin is None:
        return f"{name} is not set for {title}"
    shown = request.value(found.stack.spec, found.key, found.value)
    value = "" if isinstance(found.value, dict) else f" = {spelled(shown)}"
    source = "its default" if found.origin.layer == Scope.DEFAULT else request.where(found.origin)
    return f"{title} obeys {name}{value} from {source}"


def init_plan(request: Request, chosen: Sequence[Program], answers: Answers) -> Plan[InitResult]:
    starts = [Start(program, request.env, answers) for program in chosen]
    changes = [change for start in starts for change in start.changes]
    set_ups = [_set_up(request, start, start.program.resolve(plan.preview(request.env, changes))) for start in starts]
    return Plan(request, "init", changes, lambda written: InitResult(written, set_ups))


def _set_up(request: Request, start: Start, stack: Resolution) -> SetUp:
    answers = [answer_for(stack, key) for key in start.keys if key != ("$schema",)]
    kept = [(starter.layer, key, value) for starter in start.starters for key, value in starter.not_applied.items()]
    entries = (entry for key in start.keys for entry in stack.entries(key, defaults=False))
    lost = [entry for entry in entries if entry.state in (State.IGNORED, State.FORBIDDEN)]
    commands = []
    for layer, key, value in kept:
        words = ["set", keys.dotted(key), value if isinstance(value, str) else json.dumps(value)]
        words += ["--layer", layer.value] * (layer != Scope.USER)
        commands.append(request.command(*words, "--program", start.program.name))
    return SetUp(
        *lead(request, stack),
        [file_change(request, change, [start.program]) for change in start.changes],
        {keys.dotted(each.key): request.value(stack.spec, each.key, each.value) for each in answers if each.origin},
        {keys.dotted(each.key): place(each.origin) for each in answers if each.origin},
        {keys.dotted(key): value for _, key, value in kept},
        commands,
        start.overruled(stack),
        list(dict.fromkeys(f"Some of it has no effect, as {each.reason}. {each.hint or ''}".strip() for each in lost)),
        list(dict.fromkeys(entry.layer.remedy for entry in lost if entry.layer.remedy)),
    )
