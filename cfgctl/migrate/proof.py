"""Comparing how a program behaves before and after a change, in every situation that reads the changed files."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cfgctl.edit import plan
from cfgctl.edit.plan import Change
from cfgctl.migrate.situations import MOST_FOLDERS, Situation, Survey, profiles_alone
from cfgctl.model import MISSING, Key, LayerState, PlacedFile, Scope, keys
from cfgctl.resolve import Finding, Program, Resolution
from cfgctl.system import Env


@dataclass(frozen=True)
class Difference:
    key: Key
    before: Any
    after: Any
    where: Situation


@dataclass(frozen=True)
class Objection:
    """Why a change is not made. With `forbids`, not even --unsafe makes it."""

    why: str
    forbids: bool = True
    file: str | None = None  # where the error is that the change would add
    changes_the_file: bool = False  # the file taken alone would mean something else


class Observed:
    def __init__(self, stack: Resolution) -> None:
        self.stack = stack

    @cached_property
    def behaviour(self) -> dict[Key, Any]:
        """The values in force, however they are spelt. Under the key () is whether it starts, and what it drops."""
        stack = self.stack
        values = {key: held for key, held in keys.leaves(stack.value((), {})) if held != {} and stack.spec.knows(key)}
        stack.program.migrator.normalise(stack, values)
        dropped = sorted(layer.path or "" for layer in stack.layers if layer.state == LayerState.BROKEN)
        return values | {(): [stack.loads, dropped]}

    @property
    def unparsed(self) -> set[str | None]:
        return {layer.path for layer in self.stack.layers if layer.document and layer.document.problem}

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.stack.findings if finding.is_error]


def differences(before: Observed, after: Observed, where: Situation) -> list[Difference]:
    old, new = before.behaviour, after.behaviour
    pairs = ((key, old.get(key, MISSING), new.get(key, MISSING)) for key in old | new)
    return [Difference(key, was, now, where) for key, was, now in pairs if not keys.same(was, now)]


class Proof:
    """Holds the files as they are after the changes accepted so far."""

    def __init__(self, program: Program, env: Env, survey: Survey) -> None:
        self._program, self._survey, self.env = program, survey, env
        self._first: dict[Situation, Observed] = {}  # for those that a change has touched
        self._now: dict[Situation, Observed] = {}
        self._readers: dict[str, dict[Situation, None]] = {}  # by real path
        self._personal: set[Situation] = set()  # empty until the nearby situations are surveyed
        self._nearby: set[Situation] = set()
        self._has_looked_elsewhere = False

    def stack(self, situation: Situation) -> Resolution:
        if situation not in self._now:
            self._now[situation] = Observed(situation.resolve(self._program, self.env))
            for layer in self._now[situation].stack.layers:
                if layer.path:
                    self._readers.setdefault(self.env.real(layer.path), {})[situation] = None
        return self._now[situation].stack

    def with_trust(self, situations: Iterable[Situation]) -> list[Situation]:
        """These, and each one as it would be once trusted, where that differs."""
        found = []
        for situation in situations:
            waits = self.stack(situation).waits_for_trust
            found += [situation, replace(situation, as_if_trusted=True)] if waits else [situation]
            self.stack(found[-1])
        return found

    def attempt(self, changes: list[Change], may_differ: bool) -> list[Objection]:
        """Accept the changes, unless something speaks against them."""
        env = plan.preview(self.env, changes)
        affected = self._affected(changes)
        after = {situation: Observed(situation.resolve(self._program, env)) for situation in affected}
        objections = [found for each in affected if (found := self._objection(each, after[each], may_differ))]
        if self._survey.unsearched and not may_differ:
            why = f"{self._survey.unsearched} has more than {MOST_FOLDERS:,} folders, so it cannot be proved safe."
            objections.append(Objection(why, forbids=False))
        made = [change for change in changes if change.before is None]
        if made and not objections:
            objections = self._against_new_launches(env, made, affected)
        if not objections:
            before = [self._now[situation] for situation in affected]
            for situation, observed in zip(affected, before, strict=True):
                self._first.setdefault(situation, observed)
            self._now |= after
            self.env = env
            if made or any(each.unparsed for each in before):
                # There may be new profiles, or newly trusted projects.
                self._personal, self._has_looked_elsewhere = set(), False
        return objections

    def changed_values(self) -> list[Difference]:
        """Each key once, as it changes here if it does, and otherwise in the first situation where it does."""
        found: dict[Key, Difference] = {}
        for situation in sorted(self._first, key=lambda each: (each != self._survey.here, not each.is_real)):
            for difference in differences(self._first[situation], self._now[situation], situation):
                found.setdefault(difference.key, difference)
        return [found[key] for key in sorted(found) if key]

    def _affected(self, changes: list[Change]) -> list[Situation]:
        survey, paths = self._survey, [self.env.real(change.path) for change in changes]
        if not self._personal:
            self._personal = set(personal := survey.personal(self.env))
            here = self.stack(Situation(self.stack(survey.here).env.cwd))
            self._nearby = set(self.with_trust([survey.here, *personal, *survey.nearby(here)]))
        if not self._has_looked_elsewhere:
            stacks = [self.stack(each) for each in survey.personal(self.env)]
            known = survey.known(stacks)
            # Only a personal file, or one that another project links to, is worth a search through every project.
            telling = self._personal | (set(self.with_trust(map(Situation, known))) - self._nearby)
            if any(not telling.isdisjoint(self._readers.get(path, ())) for path in paths):
                self._has_looked_elsewhere = True
                self.with_trust(survey.around(stacks[0], known))
        for change, path in zip(changes, paths, strict=True):
            if change.before is not None and path in self._readers:
                self.stack(Situation(alone=(PlacedFile(change.layer, change.path),)))
        return list(dict.fromkeys(situation for path in paths for situation in self._readers.get(path, ())))

    def _objection(self, situation: Situation, after: Observed, may_differ: bool) -> Objection | None:
        before, migrator = self._now[situation], self._program.migrator
        if may_differ and (loosened := migrator.loosens(before.stack, after.stack)):
            return Objection(f"That would loosen {loosened}, so it is left to you.")
        # Mending a file's syntax only uncovers the errors that it had.
        errors = [error for error in after.errors if error.origin.file not in before.unparsed]
        if added := _added(Counter(map(_identity, before.errors)), errors):
            return added
        # Moving a profile's table to its file is meant to let that profile start.
        is_revived = before.stack.named(Scope.PROFILE) and not before.stack.loads and after.stack.loads
        if not may_differ and any(each.key or not is_revived for each in differences(before, after, situation)):
            where = "Here" if situation == self._survey.here else f"{str(situation)[0].upper()}{str(situation)[1:]},"
            return Objection(f"{where} that changes what is in force.", False, None, bool(situation.alone))
        return None

    def _against_new_launches(self, env: Env, made: list[Change], affected: list[Situation]) -> list[Objection]:
        """A new profile has no before to compare with, but it must not bring errors of its own."""
        known: Counter[object] = Counter()
        for situation in affected:
            known |= Counter(map(_identity, self._now[situation].errors))
        new = [each for each in self._survey.launches(env, self._survey.here.folder) if each not in self._now]
        new += profiles_alone(made)
        errors = (Observed(situation.resolve(self._program, env)).errors for situation in new)
        return [added for listed in errors if (added := _added(known, listed))]


def _identity(error: Finding) -> object:
    """The same for an error that moves to another table or file."""
    return error.code, [name for name in ("", *error.origin.key) if isinstance(name, str)][-1]


def _added(known: Counter[object], errors: list[Finding]) -> Objection | None:
    seen: Counter[object] = Counter()
    for error in errors:
        seen[_identity(error)] += 1
        if seen[_identity(error)] > known[_identity(error)]:
            return Objection(f"That would add an error, so it is left to you: {error.message}.", file=error.origin.file)
    return None
