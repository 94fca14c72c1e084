"""One program's migration: rounds of proposals, each applied only once it is proved."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cfgctl.checks.discover import Given
from cfgctl.edit import plan
from cfgctl.edit.plan import Change
from cfgctl.formats.edits import Edit
from cfgctl.migrate import proposals
from cfgctl.migrate.proof import Difference, Objection, Proof
from cfgctl.migrate.proposals import Proposal
from cfgctl.migrate.provenance import Provenance
from cfgctl.migrate.situations import Situation, Survey, profiles_alone
from cfgctl.model import LayerState, Refused, Scope, Tier
from cfgctl.resolve import Finding, Program, assets
from cfgctl.system import Env

_MOST_ROUNDS = 12

Pick = tuple[Proposal, list[Edit]]


class Outcome(NamedTuple):
    applied: list[Proposal]
    left: list[Proposal]
    changes: list[Change]
    differences: list[Difference]
    obstacle: tuple[Situation, Finding] | None  # the worst error that is left
    after: Env


class Migration:
    """`given` limits it to some files."""

    def __init__(self, program: Program, env: Env, given: Given | None = None) -> None:
        self.program, self._start, self._given = program, env, given
        self._only = None if given is None else {env.real(path) for files in given.values() for _, path in files}
        self._survey = Survey(program, env, (given or {}).get(program.kinds[0], []))
        self.here = self._survey.here
        self._proof = Proof(program, env, self._survey)
        self.provenance = Provenance()
        self._applied: list[Proposal] = []
        self._left: list[Proposal] = []
        self._changes: dict[str, Change] = {}  # by real path, as are the edits
        self._edits: dict[str, list[Edit]] = {}  # of this round, which all apply to the text that it began with

    def outcome(self, unsafe: bool) -> Outcome:
        """Unsafe changes are tried even without --unsafe, so that only those that would work are offered."""
        self._run(unsafe=False)
        if unsafe:
            self._run(unsafe=True)
        count, after = len(self._applied), self._proof.env
        changes = [change for change in self._changes.values() if change.after != change.before]
        changes.sort(key=lambda change: change.before is not None)  # new files first, so a crash mid-move loses nothing
        differences, obstacle = self._proof.changed_values(), self._obstacle()
        if not unsafe and any(proposal.tier == Tier.UNSAFE for proposal in self._left):
            self._run(unsafe=True)
        offered = [replace(proposal, tier=Tier.UNSAFE) for proposal in self._applied[count:]]
        return Outcome(self._applied[:count], offered + self._left, changes, differences, obstacle, after)

    def _obstacle(self) -> tuple[Situation, Finding] | None:
        left: list[tuple[Situation, Finding]] = []
        for situation in (each for each in self._sources() if not each.as_if_trusted):
            stack = self._proof.stack(situation)
            if any(self._is_meant(layer.path) for layer in proposals.own_layers(stack)):
                rules = assets.listed(stack, "rules") if situation == self._survey.here else []
                found = (*stack.findings, *(finding for asset in rules for finding in asset.findings))
                left += [(situation, finding) for finding in found if finding.is_error]
        return max(left, key=lambda each: each[1].fatal, default=None)

    def _is_meant(self, path: str | None) -> bool:
        return self._only is None or self._start.real(path or "") in self._only

    def _sources(self) -> list[Situation]:
        """The situations whose files are migrated. The first one to read a file says which layer it is."""
        survey, proof = self._survey, self._proof
        if self._given is None:
            has_profile = proof.stack(survey.here).named(Scope.PROFILE)
            profiles = [] if has_profile else survey.launches(proof.env, survey.here.folder)
            return proof.with_trust([survey.here, *profiles])
        alone = [*survey.groups(), *profiles_alone(self._changes.values())]
        return [*proof.with_trust([survey.here]), *survey.personal(proof.env), *survey.of_given(), *alone]

    def _gather(self) -> Iterator[Proposal]:
        migrator, env, seen = self.program.migrator, self._proof.env, set()
        for stack in map(self._proof.stack, self._sources()):
            for layer in proposals.own_layers(stack):
                path = env.real(layer.path or "")
                if path not in seen and layer.state != LayerState.DISABLED and self._is_meant(path):
                    seen.add(path)
                    yield from migrator.in_layer(stack, layer)
                    yield from proposals.common(stack, layer)
        given = [file for files in (self._given or {}).values() for file in files]
        others = migrator.beside(self.here.resolve(self.program, env), given)
        unique = {(self._file(each), each.origin.key, each.why): each for each in others}
        yield from (proposal for proposal in unique.values() if self._is_meant(proposal.origin.file))

    def _file(self, proposal: Proposal) -> str:
        return self._start.real(proposal.origin.file or "")

    def _run(self, unsafe: bool) -> None:
        for _ in range(_MOST_ROUNDS):
            count = len(self._applied)
            self._round(unsafe)
            if len(self._applied) == count:
                break

    def _round(self, unsafe: bool) -> None:
        self._left, self._edits = [], {}
        builds: dict[object, list[Proposal]] = {}
        editing: dict[Tier, list[Proposal]] = {Tier.SAFE: [], Tier.UNSAFE: []}
        for proposal in list(self._gather()):
            if proposal.tier == Tier.MANUAL or not (proposal.options or proposal.build):
                self._leave(proposal, Tier.MANUAL)
            elif proposal.tier == Tier.UNSAFE and not unsafe:
                self._leave(proposal, Tier.UNSAFE)
            elif proposal.build:
                builds.setdefault((proposal.build, self._file(proposal)), []).append(proposal)
            else:
                editing[proposal.tier].append(proposal)
        count = len(self._applied)
        for group in builds.values():
            self._try_together(group, unsafe)
        # Rewriting a whole file outdates the edits proposed for it. The next round proposes them again.
        for group in editing.values() if len(self._applied) == count else ():
            self._try_together(group, unsafe)

    def _try_together(self, group: list[Proposal], unsafe: bool) -> None:
        """One proof serves a whole group. A group that fails loses those to blame, or else is halved."""
        if len(group) <= 1:
            for proposal in group:
                self._try_alone(proposal, unsafe)
            return
        picks = [(proposal, proposal.options[0] if proposal.options else []) for proposal in group]
        written = [(self._file(proposal), edit.key) for proposal, edits in picks for edit in edits]
        is_clash = len(set(written)) < len(written)
        objections = [] if is_clash else self._attempt(picks, may_differ=group[0].tier == Tier.UNSAFE)
        blamed = {objection.file: objection for objection in objections if objection.file}
        rest = [proposal for proposal in group if proposal.makes not in blamed]
        for proposal in group:
            if proposal.makes and proposal.makes in blamed:
                self._leave(proposal, Tier.MANUAL, blamed[proposal.makes].why)
        if len(rest) < len(group):
            self._try_together(rest, unsafe)
        elif is_clash or objections:
            self._try_together(group[: len(group) // 2], unsafe)
            self._try_together(group[len(group) // 2 :], unsafe)

    def _try_alone(self, proposal: Proposal, unsafe: bool) -> None:
        options = proposal.options or [[]]
        touched = {edit.key for edit in self._edits.get(self._file(proposal), ())}
        if any(edit.key in touched for edit in options[0]):
            return  # The next round sees the file as it then is.
        if proposal.tier == Tier.SAFE:
            # Of several options, the first that keeps the file's own meaning is the right one, even if it is not safe.
            verdicts = []
            for edits in options:
                verdicts.append(self._attempt([(proposal, edits)], may_differ=False))
                if not verdicts[-1]:
                    return
            best = min(range(len(options)), key=lambda at: any(each.changes_the_file for each in verdicts[at]))
            options, objections = [options[best]], verdicts[best]
            if not any(objection.forbids for objection in objections):
                proposal = replace(proposal, tier=Tier.UNSAFE, why=f"{proposal.why} {objections[0].why}")
        if proposal.tier == Tier.UNSAFE:
            objections = self._attempt([(proposal, options[0])], may_differ=True) if unsafe else []
        if forbidding := next((objection for objection in objections if objection.forbids), None):
            self._leave(proposal, Tier.MANUAL, forbidding.why)
        elif not unsafe:
            self._leave(proposal, Tier.UNSAFE)

    def _attempt(self, picks: list[Pick], may_differ: bool) -> list[Objection]:
        """Take these proposals, or return why not."""
        first, env = picks[0][0], self._proof.env
        origins = {self._file(proposal): proposal.origin for proposal, _ in picks if proposal.options}
        edits = {path: list(self._edits.get(path, ())) for path in origins}
        for proposal, chosen in picks if origins else ():
            edits[self._file(proposal)] += chosen
        try:
            changes = first.build(env, [proposal.origin for proposal, _ in picks]) if first.build else []
            changes += [plan.edited(at.document, edits[path], at.layer) for path, at in origins.items() if at.document]
            for change in changes:
                plan.require_writable(self._start, change)
        except Refused as refusal:
            return [Objection(f"cfgctl cannot do it: {refusal.message}.")]
        if objections := self._proof.attempt(changes, may_differ):
            return objections
        self._edits |= edits
        for proposal, chosen in picks:
            self._applied.append(proposal)
            self.provenance.record(proposal, chosen)
        for change in changes:
            path = self._start.real(change.path)
            earlier = self._changes.get(path, change)
            self._changes[path] = Change(earlier.path, earlier.before, change.after, earlier.layer)
            if self._only is not None:
                self._only.add(path)
        return []

    def _leave(self, proposal: Proposal, tier: Tier, why: str = "") -> None:
        self._left.append(replace(proposal, tier=tier, why=f"{proposal.why} {why}".strip()))
