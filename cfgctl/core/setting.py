"""Planning one set or unset: what it writes, whether it may, and whether it takes effect."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from cfgctl import keys
from cfgctl.core import legacy, plan
from cfgctl.core.catalog import pattern_key
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding
from cfgctl.core.program import Program
from cfgctl.core.shapes import Report, counted
from cfgctl.core.stack import Entry, Stack
from cfgctl.formats.edits import Edit
from cfgctl.model import MISSING, Key, Refused

_UNCHANGED = "Nothing was changed."


class Setting:
    def __init__(self, program: Program, env: Env, layer: str, path: str, key: Key, force: bool) -> None:
        self.program = program
        self.env = env
        self.layer = layer
        self.key = key
        self.force = force
        plan.require_proper_target(env, path, layer)
        self.document = env.document(path, program.dialect)
        self.root = program.catalog.spec(section=layer if program.catalog.file(layer) else "config")
        self.spec = self.root.find(key)
        self.held = keys.dig(self.document.data, key)

    def put(self, value: Any) -> plan.Change:
        if isinstance(self.held, dict) and isinstance(value, bool) and self.spec and "switch" in self.spec.row:
            return self._change([Edit((*self.key, self.spec.row["switch"]), value)])
        self._judge(self.key, value)
        if isinstance(self.held, dict) and self.held and not isinstance(value, dict) and not self.force:
            raise Refused(
                f"{keys.dotted(self.key)} is a table, which this value would replace", "Pass --force to do that."
            )
        return self._change([*self._keep_switch(), Edit(self.key, value)])

    def add(self, item: Any) -> plan.Change:
        self._judge((*self.key, 0), item)
        items = self._items()
        is_there = not keys.holds_arguments(self.key) and any(keys.same(item, held) for held in items)
        return self._change([Edit(self.key, items if is_there else [*items, item])])

    def remove(self, item: Any) -> plan.Change:
        items = self._items()
        found = [position for position, held in enumerate(items) if keys.same(item, held)]
        if len(found) > 1 and keys.holds_arguments(self.key):
            message = f"{keys.dotted(self.key)} holds that argument {len(found)} times"
            raise Refused(message, f"Set the whole list, to say which of them goes. {_UNCHANGED}")
        if isinstance(self.held, list):
            return self._change([Edit((*self.key, position)) for position in found], removes=True)
        self._require_known()
        rest = [held for position, held in enumerate(items) if position not in found]
        return self._change([Edit(self.key, rest)] if found else [], removes=True)

    def drop(self) -> plan.Change:
        if self.held is MISSING and not self.document.problem:
            self._require_known()
        return self._change([Edit(self.key)], removes=True)

    def _items(self) -> list[Any]:
        is_list_key = not self.spec or not self.spec.types or list in self.spec.types
        if not is_list_key or not (self.held is MISSING or self.held is None or isinstance(self.held, list)):
            raise Refused(f"{keys.dotted(self.key)} is not a list here", "Set it whole, without --add or --remove.")
        # A new list replaces the default, so it starts from that.
        default: list[Any] = keys.typed(self.spec and self.spec.row, ("default",), list)
        return self.held if isinstance(self.held, list) else default

    def _keep_switch(self) -> list[Edit]:
        """Giving an option to a feature that is a plain boolean must not lose that boolean."""
        for length, spec in enumerate(self.root.trail(self.key[:-1]), 1):
            on = keys.dig(self.document.data, self.key[:length])
            if "switch" in spec.row and isinstance(on, bool):
                return [Edit((*self.key[:length], spec.row["switch"]), on)]
        return []

    def _require_known(self, key: Key | None = None) -> None:
        key = key or self.key
        if self.force or self.root.knows(key):
            return
        from cfgctl.core import suggest

        if side := self.program.side_root(key):
            raise Refused(f"{keys.dotted(key)} is a key of the {side[0]} file only", f"Pass --layer {side[0]}.")
        old, meant = legacy.of_key(self.program.catalog, key), suggest.for_key(self.program, key, root=self.root)
        hint = old.why if old else meant.hint if meant else "Pass --force if a newer release added it."
        raise Refused(f"{keys.dotted(key)} is not a key of {self.program.title} {self.program.catalog.release}", hint)

    def _judge(self, key: Key, value: Any) -> None:
        self._require_known()
        spec = self.root.find(key)
        if self.force or not spec:
            return
        report = Report(value, spec, key, self.program.table)
        # A table may be completed by another layer, which the merged result will show.
        for fault in (fault for fault in report.faults if fault.code != "missing-key"):
            hint = (
                "Use --add for one item, or write the list as JSON."
                if fault.text.startswith("must be a list")
                else _UNCHANGED
            )
            raise Refused(f"{keys.dotted(fault.key)} {fault.text}", self._why_retired(key, value) or hint)
        for unknown in report.unknown:
            self._require_known(unknown)

    def _why_retired(self, key: Key, value: Any) -> str | None:
        return next((form.why for form in legacy.in_data(self.program.catalog, keys.nest(key, value))), None)

    def _is_ours(self, path: str | None) -> bool:
        return path is not None and self.env.real(path) == self.env.real(self.document.path)

    def _load(self, env: Env) -> Stack:
        stack = self.program.load(env)
        if not any(self._is_ours(layer.path) for layer in stack.layers):
            self.applies_here = False
            stack = self.program.load_files(env, [(self.layer, self.document.path)])
        return stack

    def _change(self, edits: list[Edit], removes: bool = False) -> plan.Change:
        change = plan.edited(self.document, edits, self.layer)
        self.applies_here, self._removes = True, removes
        after = plan.preview(self.env, [change])
        self.after, self._edited = self._load(after), after.document(self.document.path, self.program.dialect)
        if not self.force and change.after != change.before:
            # An untrusted project's file is judged as it will be once trusted.
            trusted = self._load(after.but(trust_all=True)) if self.layer == "project" else self.after
            self._refuse_new_faults(trusted)
            if not removes:
                self._refuse_if_ignored(trusted)
        return change

    def _refuse_new_faults(self, after: Stack) -> None:
        if not after.findings:
            return
        earlier = self._load(self.env.but(trust_all=self.layer == "project")).findings
        known = Counter(map(_identity, earlier))
        harmless = after.facts.get("harmless_to_values", ())
        for finding in after.findings:
            known[_identity(finding)] -= 1
            touches = self.key[:1] in (finding.origin.key[:1], finding.related.key[:1] if finding.related else ())
            # A repair can uncover faults elsewhere that an earlier one hid.
            if known[_identity(finding)] >= 0 or finding in harmless or (not touches and earlier):
                continue
            if finding.severity != "note":
                message = finding.message + (f"; {finding.cost}" if finding.cost else "")
                raise Refused(f"after this edit, {message}", f"{finding.hint or ''} {_UNCHANGED}".strip())

    def _refuse_if_ignored(self, after: Stack) -> None:
        for layer in after.layers:
            for gone in layer.withdrawn if self._is_ours(layer.path) else ():
                is_ours = keys.within(gone.origin.key, self.key) or keys.within(self.key, gone.origin.key)
                if gone.code in ("ignored-key", "forbidden-value") and is_ours:
                    message = f"{keys.dotted(gone.origin.key)} would have no effect: {gone.reason}"
                    raise Refused(message, f"{gone.hint or ''} {_UNCHANGED}".strip())

    @property
    def obeyed_key(self) -> Key:
        """Under an old name that still works, the program obeys the value as its successor."""
        for length, spec in enumerate(self.root.trail(self.key), 1):
            if "alias_of" in spec.row and "[" not in spec.row["alias_of"]:
                return pattern_key(spec.row["alias_of"]) + self.key[length:]
        form = self._old_form()
        return form.successor if form and form.successor and form.tier == "safe" and "divide" in form.row else self.key

    def _old_form(self) -> legacy.OldForm | None:
        layers = (layer for layer in self.after.layers if self._is_ours(layer.path))
        forms = (form for layer in layers for form in legacy.in_layer(self.program.catalog, layer))
        return next((form for form in forms if keys.within(self.key, form.key)), None)

    def entries(self) -> list[Entry]:
        """What became of the key as it is written in the edited file, under whichever name the program knows it."""
        return [
            entry
            for key in dict.fromkeys((self.key, self.obeyed_key))
            for entry in self.after.entries(key, defaults=False)
            if self._is_ours(entry.origin.file)
            and (keys.within(entry.origin.key, self.key) or keys.within(self.key, entry.origin.key))
        ]

    def why_idle(self) -> str | None:
        """Why a value that no other layer outranks still does nothing."""
        form, hooks = self._old_form(), self.program.part("migrations")
        if not self.root.knows(self.key):
            return f"{self.program.title} {self.program.catalog.release} does not know this key"
        if why := next((why for key, why in self.after.dormant.items() if keys.within(self.key, key)), None):
            return why
        if form and form.state != "works":
            return f"the key does nothing. {form.why.removesuffix('.')}"
        if form and form.successor and form.tier == "safe" and self.obeyed_key == self.key and hooks:
            values = dict(keys.leaves(self.after.value((), {})))
            hooks.normalise(self.after, values)
            meant = keys.leaves(form.row.get("value", form.value), form.successor)
            if not all(keys.same(values.get(key), value) for key, value in meant):
                return f"{keys.dotted(form.successor)} decides instead"
        return None

    def deleted(self) -> list[str]:
        """What leaves the file without the user having named it."""
        old, new = self.document.data, self._edited.data
        names = []
        for key, was in keys.leaves(keys.dig(old, self.key[:1]), self.key[:1]):
            now = keys.dig(new, key)
            if isinstance(was, list) and now is not MISSING and not self._removes:
                kept = set(map(repr, keys.typed(now, (), list)))
                lost = sum(repr(item) not in kept for item in was)
                names += [f"{counted(lost, 'item')} of {keys.dotted(key)}"] * bool(lost)
            elif now is MISSING and key != self.key:
                names.append(keys.dotted(key))
            elif isinstance(now, dict) and len(key) < len(self.key) and was not in ({}, None, *now.values()):
                names.append(f"the old value of {keys.dotted(key)}")
        if self.document.repeats_names:
            before, after = (
                [last.key for _, last in each.outline.repeated()] for each in (self.document, self._edited)
            )
            names += [f"an earlier duplicate of {keys.dotted(key)}" for key in Counter(before) - Counter(after)]
        return names

    def hidden(self) -> list[Entry]:
        """What lower files have in a list or table that this one has just come to replace whole."""
        for length, spec in enumerate(self.root.trail(self.key), 1):
            is_new = keys.dig(self.document.data, self.key[:length]) is MISSING
            if is_new and (list in spec.types or spec.get("merge") == "replace"):
                entries = self.after.entries(self.key[:length], defaults=False)
                if any(entry.state == "effective" and self._is_ours(entry.origin.file) for entry in entries):
                    return [entry for entry in entries if entry.state == "shadowed" and entry.value]
        return []

    def advice(self) -> list[Finding]:
        """What validate would say about the key as it now stands in the file."""
        from cfgctl.core import assets, check

        listed = assets.listed(self.after, "hooks") if self.key[0] == "hooks" and self.applies_here else []
        of_hooks = [finding for asset in listed for finding in asset.findings]

        return [
            finding
            for finding in (*check.findings(self.after, secrets_under=self.key), *of_hooks)
            if self._is_ours(finding.origin.file)
            and keys.within(finding.origin.key, self.key)
            and finding.code != "untrusted-project"
        ]


def _identity(finding: Finding) -> tuple[object, ...]:
    """Positions in lists shift with an edit, so they do not count."""
    return finding.code, finding.origin.file, re.sub(r"\[\d+\]", "", finding.message)
