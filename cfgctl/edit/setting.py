"""Planning one set or unset: what it writes, and whether it may."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from cfgctl.catalog import ShapeCheck, legacy, suggest
from cfgctl.edit import plan
from cfgctl.edit.effect import EditPlan
from cfgctl.edit.plan import UNCHANGED
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Code, Key, PlacedFile, Refused, Scope, Severity, keys
from cfgctl.resolve import Finding, Origin, Program, Resolution
from cfgctl.system import Env


class Setting:
    def __init__(self, program: Program, env: Env, layer: Scope, path: str, key: Key, force: bool) -> None:
        self.program, self.env, self.layer, self.key, self.force = program, env, layer, key, force
        plan.require_proper_target(env, path, layer)
        self.document = env.document(path, program.catalog.dialect)
        self.root = program.root(layer)
        self.spec = self.root.find(key)
        self.held = keys.dig(self.document.data, key)

    def put(self, value: Any) -> EditPlan:
        if isinstance(self.held, dict) and isinstance(value, bool) and self.spec and self.spec.row.switch:
            return self._change([Edit((*self.key, self.spec.row.switch), value)])
        self._judge(self.key, value)
        if isinstance(self.held, dict) and self.held and not isinstance(value, dict) and not self.force:
            message = f"{keys.dotted(self.key)} is a table, which this value would replace"
            raise Refused(message, "Pass --force to do that.")
        return self._change([*self._keep_switch(), Edit(self.key, value)])

    def add(self, item: Any) -> EditPlan:
        self._judge((*self.key, 0), item)
        items = self._items()
        is_there = not keys.holds_arguments(self.key) and any(keys.same(item, held) for held in items)
        return self._change([Edit(self.key, items if is_there else [*items, item])])

    def remove(self, item: Any) -> EditPlan:
        items = self._items()
        found = [position for position, held in enumerate(items) if keys.same(item, held)]
        if len(found) > 1 and keys.holds_arguments(self.key):
            message = f"{keys.dotted(self.key)} holds that argument {len(found)} times"
            raise Refused(message, f"Set the whole list, to say which of them goes. {UNCHANGED}")
        if isinstance(self.held, list):
            return self._change([Edit((*self.key, position)) for position in found], removes=True)
        self._require_known()
        rest = [held for position, held in enumerate(items) if position not in found]
        return self._change([Edit(self.key, rest)] if found else [], removes=True)

    def drop(self) -> EditPlan:
        if self.held is MISSING and not self.document.problem:
            self._require_known()
        return self._change([Edit(self.key)], removes=True)

    def _items(self) -> list[Any]:
        is_list_key = not self.spec or not self.spec.types or list in self.spec.types
        if not is_list_key or not (self.held is MISSING or self.held is None or isinstance(self.held, list)):
            raise Refused(f"{keys.dotted(self.key)} is not a list here", "Set it whole, without --add or --remove.")
        # A new list replaces the default, so it starts from that.
        default: list[Any] = keys.typed(self.spec and self.spec.row.default, (), list)
        return self.held if isinstance(self.held, list) else default

    def _keep_switch(self) -> list[Edit]:
        """Giving an option to a feature that is a plain boolean must not lose that boolean."""
        for length, spec in enumerate(self.root.trail(self.key[:-1]), 1):
            on = keys.dig(self.document.data, self.key[:length])
            if spec.row.switch and isinstance(on, bool):
                return [Edit((*self.key[:length], spec.row.switch), on)]
        return []

    def _require_known(self, key: Key | None = None) -> None:
        key = key or self.key
        if self.force or self.root.knows(key):
            return

        if side := self.program.side_layer(key):
            raise Refused(f"{keys.dotted(key)} is a key of the {side} file only", f"Pass --layer {side}.")
        old, meant = legacy.of_key(self.program.catalog, key), suggest.for_key(self.root, key)
        hint = old.row.why if old else meant.hint if meant else "Pass --force if a newer release added it."
        raise Refused(f"{keys.dotted(key)} is not a key of {self.program.described}", hint)

    def _judge(self, key: Key, value: Any) -> None:
        self._require_known()
        spec = self.root.find(key)
        if self.force or not spec:
            return
        report = ShapeCheck(value, spec, key)
        # A table may be completed by another layer, which the merged result will show.
        for fault in (fault for fault in report.faults if fault.code != Code.MISSING_KEY):
            wants_list = fault.code is Code.WRONG_TYPE and fault.spec and fault.spec.types == {list}
            hint = "Use --add for one item, or write the list as JSON." if wants_list else UNCHANGED
            raise Refused(fault.message, self._why_retired(key, value) or hint)
        for unknown in report.unknown:
            self._require_known(unknown)

    def _why_retired(self, key: Key, value: Any) -> str | None:
        return next((form.row.why for form in legacy.in_data(self.program.catalog, keys.nest(key, value))), None)

    def is_ours(self, path: str | None) -> bool:
        return path is not None and self.env.real(path) == self.env.real(self.document.path)

    def touches(self, origin: Origin) -> bool:
        """Whether a place is in the edited file, at the key or above or below it."""
        return self.is_ours(origin.file) and (keys.within(origin.key, self.key) or keys.within(self.key, origin.key))

    def _resolve(self, env: Env) -> Resolution:
        """A file that the program does not read from here is judged alone."""
        stack = self.program.resolve(env)
        if any(self.is_ours(layer.path) for layer in stack.layers):
            return stack
        return self.program.resolve_files(env, [PlacedFile(self.layer, self.document.path)])

    def _change(self, edits: list[Edit], removes: bool = False) -> EditPlan:
        change = plan.edited(self.document, edits, self.layer)
        env = plan.preview(self.env, [change])
        after = self._resolve(env)
        if not self.force and change.after != change.before:
            # An untrusted project's file is judged as it will be once trusted.
            trusted = self._resolve(replace(env, trust_all=True)) if self.layer == Scope.PROJECT else after
            self._refuse_new_faults(trusted)
            if not removes:
                self._refuse_if_ignored(trusted)
        return EditPlan(self, change, after, removes)

    def _refuse_new_faults(self, after: Resolution) -> None:
        if not after.findings:
            return
        earlier = self._resolve(replace(self.env, trust_all=self.layer == Scope.PROJECT)).findings
        known = Counter(map(_identity, earlier))
        for finding in after.findings:
            known[_identity(finding)] -= 1
            touches = self.key[:1] in (finding.origin.key[:1], finding.related.key[:1] if finding.related else ())
            # A repair can uncover faults elsewhere that an earlier one hid.
            if known[_identity(finding)] >= 0 or finding.code is Code.NO_WORK_DIR or (not touches and earlier):
                continue
            if finding.severity != Severity.NOTE:
                message = finding.message + (f"; {finding.cost}" if finding.cost else "")
                raise Refused(f"after this edit, {message}", f"{finding.hint or ''} {UNCHANGED}".strip())

    def _refuse_if_ignored(self, after: Resolution) -> None:
        for gone in (gone for layer in after.layers for gone in layer.withdrawn):
            if gone.code in (Code.IGNORED_KEY, Code.FORBIDDEN_VALUE) and self.touches(gone.origin):
                message = f"{keys.dotted(gone.origin.key)} would have no effect: {gone.reason}"
                raise Refused(message, f"{gone.hint or ''} {UNCHANGED}".strip())


def _identity(finding: Finding) -> tuple[object, ...]:
    """Positions in lists shift with an edit, so they do not count."""
    return finding.code, finding.origin.file, re.sub(r"\[\d+\]", "", finding.message)
