"""Applying proposals, each proved by resolving the configuration before and after it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from cfgctl import keys
from cfgctl.core import plan, proposals
from cfgctl.core.env import Env
from cfgctl.core.plan import Change
from cfgctl.core.program import Program
from cfgctl.core.proposals import Proposal
from cfgctl.core.stack import Stack
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Key, Refused

_MOST_ROUNDS = 12
Launches = Callable[[Env], dict[object, Stack]]  # the ways in which the program may be started on these files
Pick = tuple[Proposal, list[Edit]]


class World:
    """The files at one stage of a migration, and how the program behaves on them."""

    def __init__(self, program: Program, env: Env, launches: Launches) -> None:
        self.env = env
        self.stacks = launches(env)
        self._hooks = program.part("migrations")
        self.behaviour = {name: self._behaviour(stack) for name, stack in self.stacks.items()}

    def _behaviour(self, stack: Stack) -> dict[Key, Any]:
        values = {
            key: value for key, value in keys.leaves(stack.value((), {})) if value != {} and stack.spec.knows(key)
        }
        if self._hooks:
            self._hooks.normalise(stack, values)
        dropped = sorted(layer.path or "" for layer in stack.layers if layer.state == "broken")
        return values | {(): [stack.loads, dropped]}

    def differences(self, other: World) -> dict[Key, tuple[Any, Any]]:
        found = {}
        for name, before in self.behaviour.items():
            after = other.behaviour.get(name, before)
            for key in before.keys() | after.keys():
                if key not in found and not keys.same(before.get(key, MISSING), after.get(key, MISSING)):
                    found[key] = before.get(key, MISSING), after.get(key, MISSING)
        return found

    def objection(self, other: World) -> str | None:
        """Why no tier may lead from here to there."""
        for name, before in self.stacks.items():
            after = other.stacks.get(name, before)
            if self._hooks and (loosened := self._hooks.loosens(before, after)):
                return f"That would loosen {loosened}, so it is left to you."
            if _errors(after) > _errors(before) and not any(layer.state == "broken" for layer in before.layers):
                return "That would add an error, so it is left to you."
        return None


def _errors(stack: Stack) -> int:
    return sum(finding.severity == "error" for finding in stack.findings)


class Migration:
    """`only` limits it to some files."""

    def __init__(self, program: Program, env: Env, launches: Launches, only: Collection[str] | None = None) -> None:
        self._program = program
        self._launches = launches
        self._only = only
        self.start = self.world = World(program, env, launches)
        self.applied: list[Proposal] = []
        self.left: list[Proposal] = []
        self.changes: dict[str, Change] = {}

    def run(self, unsafe: bool) -> None:
        for _ in range(_MOST_ROUNDS):
            count = len(self.applied)
            self._round(unsafe)
            if len(self.applied) == count:
                break

    def _gather(self) -> list[Proposal]:
        found: dict[object, Proposal] = {}
        hooks = self._program.part("migrations")
        stacks = list(self.world.stacks.values())
        # A file taken alone beside its real layers is there only for the proof.
        for stack in [stack for stack in stacks if not stack.env.isolated] or stacks:
            for proposal in (*(hooks.proposals(stack) if hooks else ()), *proposals.common(stack)):
                if self._only is None or proposal.origin.file in self._only:
                    found.setdefault(proposal.identity, proposal)
        return list(found.values())

    def _round(self, unsafe: bool) -> None:
        self.left = []
        self._base = self.world.env
        self._edits: dict[str, list[Edit]] = {}
        waiting = []
        for proposal in self._gather():
            if proposal.tier == "manual" or not (proposal.options or proposal.build):
                self._leave(proposal, "manual")
            elif proposal.options and plan.is_read_only(self._base, proposal.origin.file or ""):
                self._leave(proposal, "manual", "The file is read-only.")
            elif proposal.tier == "unsafe" and not unsafe:
                self._leave(proposal, "unsafe")
            else:
                waiting.append(proposal)
        count = len(self.applied)
        for proposal in waiting:
            if proposal.build:
                self._try_alone(proposal, unsafe)
        # Whole files have been rewritten under the edits; the next round finds these again.
        if len(self.applied) == count:
            for tier in ("safe", "unsafe") if unsafe else ("safe",):
                settled = {*self.applied, *self.left}
                group = [each for each in waiting if each.options and each.tier == tier and each not in settled]
                self._try_together(group, unsafe)

    def _try_together(self, group: list[Proposal], unsafe: bool) -> None:
        """One proof serves a whole group; only a group that fails is halved."""
        if len(group) == 1:
            self._try_alone(group[0], unsafe)
        elif group:
            written = [(each.origin.file, edit.key) for each in group for edit in each.options[0]]
            picks = [(each, each.options[0]) for each in group]
            if len(set(written)) < len(written) or self._attempt(picks, group[0].tier == "unsafe") is not None:
                self._try_together(group[: len(group) // 2], unsafe)
                self._try_together(group[len(group) // 2 :], unsafe)

    def _try_alone(self, proposal: Proposal, unsafe: bool) -> None:
        options = proposal.options or [[]]
        touched = {edit.key for edit in self._edits.get(proposal.origin.file or "", ())}
        if any(edit.key in touched for edit in options[0]):
            return  # The next round sees the file as it then is.
        if proposal.tier == "safe" and any(self._attempt([(proposal, edits)], False) is None for edits in options):
            return
        if proposal.tier == "safe":
            proposal.tier = "unsafe"
            proposal.why += " Here that changes what is in force."
        objection = self._attempt([(proposal, options[0])], True) if unsafe else ""
        if objection is not None:
            self._leave(proposal, "manual" if objection else "unsafe", objection)

    def _attempt(self, picks: list[Pick], may_differ: bool) -> str | None:
        """Take these proposals and return None, or return why not."""
        edits = {path: list(held) for path, held in self._edits.items()}
        origins = {proposal.origin.file or "": proposal.origin for proposal, _ in picks}
        changes: list[Change] = []
        try:
            for proposal, chosen in picks:
                changes += proposal.build(self.world.env) if proposal.build else []
                edits.setdefault(proposal.origin.file or "", []).extend(chosen)
            for path, origin in origins.items():
                if edits[path] and origin.document:
                    changes.append(plan.edited(origin.document, edits[path], origin.layer))
        except Refused as refusal:
            return f"cfgctl cannot do it: {refusal.message}."
        if any(plan.is_read_only(self._base, change.path) for change in changes):
            return "The file is read-only."
        world = World(self._program, plan.preview(self.world.env, changes), self._launches)
        if not may_differ and self.world.differences(world):
            return ""
        if may_differ and (objection := self.world.objection(world)):
            return objection
        self.world, self._edits = world, edits
        self.applied += [proposal for proposal, _ in picks]
        for change in changes:
            first = self.changes.get(self._base.real(change.path), change)
            self.changes[self._base.real(change.path)] = Change(first.path, first.before, change.after, first.layer)
        return None

    def _leave(self, proposal: Proposal, tier: str, why: str = "") -> None:
        proposal.tier, proposal.why = tier, f"{proposal.why} {why}".strip()
        self.left.append(proposal)

    def to_write(self) -> list[Change]:
        """New files first, so that a move that is cut off loses nothing."""
        changes = [change for change in self.changes.values() if change.after != change.before]
        return sorted(changes, key=lambda change: change.before is not None)

    def outcome(self, unsafe: bool) -> Outcome:
        """The unsafe tier is worked out even when it is not asked for, so that what is offered is true."""
        self.run(unsafe=False)
        count, changes, world = len(self.applied), self.to_write(), self.world
        if any(proposal.tier == "unsafe" for proposal in self.left):
            self.run(unsafe=True)
        if unsafe:
            count, changes, world = len(self.applied), self.to_write(), self.world
        offered = self.applied[count:]
        for proposal in offered:
            proposal.tier = "unsafe"
        differences = {key: pair for key, pair in self.start.differences(world).items() if key}
        return Outcome(self._program, self.applied[:count], offered + self.left, changes, differences)


class Outcome(NamedTuple):
    program: Program
    applied: list[Proposal]
    left: list[Proposal]
    changes: list[Change]
    differences: dict[Key, tuple[Any, Any]]
