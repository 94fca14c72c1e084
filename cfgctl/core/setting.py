"""Planning one set or unset: what it writes, whether it may, and whether it takes effect."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from cfgctl import keys
from cfgctl.core import plan
from cfgctl.core.catalog import pattern_key
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding
from cfgctl.core.program import Program
from cfgctl.core.shapes import Report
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
        self.document = env.document(path, program.dialect)
        self.root = program.catalog.spec(section=layer if program.catalog.file(layer) else "config")
        self.spec = self.root.find(key)
        self.held = keys.dig(self.document.data, key)

    def put(self, value: Any) -> plan.Change:
        if isinstance(self.held, dict) and isinstance(value, bool) and self.spec and "switch" in self.spec.row:
            return self._change([Edit((*self.key, self.spec.row["switch"]), value)])
        if isinstance(self.held, dict) and self.held and not isinstance(value, dict) and not self.force:
            raise Refused(
                f"{keys.dotted(self.key)} is a table, which this value would replace", "Pass --force to do that."
            )
        self._judge(self.key, value)
        return self._change([*self._keep_switch(), Edit(self.key, value)])

    def add(self, item: Any) -> plan.Change:
        self._judge((*self.key, 0), item)
        items = self._items()
        return self._change([Edit(self.key, items if any(keys.same(item, held) for held in items) else [*items, item])])

    def remove(self, item: Any) -> plan.Change:
        items = self._items()
        found = [position for position, held in enumerate(items) if keys.same(item, held)]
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
        from cfgctl.core import legacy, suggest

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
        from cfgctl.core import legacy

        return next((form.why for form in legacy.in_data(self.program.catalog, keys.nest(key, value))), None)

    def _load(self, env: Env) -> Stack:
        stack = self.program.load(env)
        real = env.real(self.document.path)
        if not any(layer.path and env.real(layer.path) == real for layer in stack.layers):
            self.applies_here = False
            stack = self.program.load_files(env, [(self.layer, self.document.path)])
        return stack

    def _change(self, edits: list[Edit], removes: bool = False) -> plan.Change:
        change = plan.edited(self.document, edits, self.layer)
        self.applies_here = True
        after = plan.preview(self.env, [change])
        self.after = self._load(after)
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
            for gone in layer.withdrawn if layer.path == self.document.path else ():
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
        return self.key

    def entries(self) -> list[Entry]:
        """What the edited file now says at the key."""
        return [
            entry
            for entry in self.after.entries(self.obeyed_key, defaults=False)
            if entry.origin.file == self.document.path
        ]

    def hidden(self) -> list[Entry]:
        """What lower files have in a list or table that this one has just come to replace whole."""
        for length, spec in enumerate(self.root.trail(self.key), 1):
            is_new = keys.dig(self.document.data, self.key[:length]) is MISSING
            if is_new and (list in spec.types or spec.get("merge") == "replace"):
                entries = self.after.entries(self.key[:length], defaults=False)
                if any(entry.state == "effective" and entry.origin.file == self.document.path for entry in entries):
                    return [entry for entry in entries if entry.state == "shadowed" and entry.value]
        return []

    def advice(self) -> list[Finding]:
        """What validate would say about the key as it now stands in the file."""
        from cfgctl.core import check

        return [
            finding
            for finding in check.findings(self.after, secrets_under=self.key)
            if finding.origin.file == self.document.path
            and keys.within(finding.origin.key, self.key)
            and finding.code != "untrusted-project"
        ]


def _identity(finding: Finding) -> tuple[object, ...]:
    """Positions in lists shift with an edit, so they do not count."""
    return finding.code, finding.origin.file, re.sub(r"\[\d+\]", "", finding.message)
