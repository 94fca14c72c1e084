"""The results of decide and files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cfgctl import programs
from cfgctl.model import Refused, Scope, Verdict
from cfgctl.resolve import Program, Resolution, assets, choice
from cfgctl.resolve.answer import obstacles
from cfgctl.resolve.assets import Asset
from cfgctl.resolve.decisions import Decision, Match
from cfgctl.results.reading import Reading, lead, resolved
from cfgctl.results.request import Place, Request, place


class RuleMatch(NamedTuple):
    rule: str
    decision: str
    decides: bool
    matched: str
    note: str | None
    place: Place


@dataclass(frozen=True)
class Judgement(Reading):
    subject: str
    decision: Verdict | None  # None where files cannot tell
    reason: str
    rules: Sequence[RuleMatch]
    idle_rules: Sequence[RuleMatch]  # they would match, and are not in force


class FilePart(NamedTuple):
    name: str
    state: str
    active: bool
    line: int | None


class ListedFile(NamedTuple):
    program: str
    kind: str
    file: str
    layer: Scope
    name: str | None
    exists: bool
    loaded: bool
    active: bool
    truncated: bool
    broken: bool
    reason: str | None
    parts: Sequence[FilePart]
    budget: Sequence[int] | None  # in bytes: spent before it, taken by it, its size, and the whole budget


@dataclass(frozen=True)
class Listing(Reading):
    files: Sequence[ListedFile]
    unchecked: Sequence[str]  # kinds of file that cfgctl does not read


def judges_of(request: Request, call: str) -> list[Program]:
    call = call.strip()
    able = [each for each in request.programs if each.tool_judge and call.startswith(each.tool_judge.TOOL_PREFIX)]
    return [each for each in able if each.places.configured(request.env)] or (able or request.programs)[-1:]


def judgement(request: Request, program: Program, subject: str, is_call: bool) -> Judgement:
    stack, tools, commands = resolved(request, program), program.tool_judge, program.command_judge
    decide = (tools.decide_call if tools else None) if is_call else commands.decide
    if not decide:
        raise Refused(f"cfgctl cannot tell how {program.title} decides that")
    decision = Decision(None, f"{program.title} does not start.") if obstacles(stack) else decide(stack, subject)
    text, members = request.text, lead(request, stack)
    members[3].extend(request.diagnostic(finding, program, is_alarm=True) for finding in decision.findings)

    def shown(each: Match) -> RuleMatch:
        note = each.note and text(each.note)
        return RuleMatch(text(each.rule), each.decision, each.decides, text(each.subject), note, place(each.origin))

    rules, idle = list(map(shown, decision.matches)), list(map(shown, decision.idle))
    return Judgement(*members, text(subject), decision.decision, text(decision.reason), rules, idle)


def listings(request: Request, kind: str | None) -> list[Listing]:
    if kind not in (None, *(known := kind_names())):
        raise Refused(f"there is no kind of file called {kind}", f"The kinds are {', '.join(known)}.")
    able = [each for each in request.programs if kind in (None, *(its.name for its in each.kinds))]
    in_use = choice.configured(request.programs, request.env)
    meant = [each for each in in_use if each in able] or dict.fromkeys(in_use + able[:1])
    return [_listing(request, resolved(request, program), kind) for program in meant]


def kind_names() -> list[str]:
    return list(dict.fromkeys(kind.name for program in programs.ALL for kind in program.kinds))


def _listing(request: Request, stack: Resolution, kind: str | None) -> Listing:
    files = [_listed(request, stack.program, asset) for asset in assets.listed(stack, kind)]
    unchecked = [each for each in stack.program.unchecked_kinds if kind in (None, each)]
    return Listing(*lead(request, stack), files, unchecked)


def _listed(request: Request, program: Program, asset: Asset) -> ListedFile:
    what = program.name, asset.kind, asset.file, asset.layer, asset.name
    state = asset.exists, asset.loaded, asset.active, asset.truncated, asset.broken
    parts = [FilePart(request.text(part.name), *part[1:]) for part in asset.parts]
    reason = asset.reason and request.text(asset.reason)
    return ListedFile(*what, *state, reason, parts, asset.budget and list(asset.budget))
