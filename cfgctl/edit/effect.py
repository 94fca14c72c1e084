"""What a planned set or unset comes to: whether the value takes effect, and what else it changes."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from cfgctl.catalog import legacy, pattern_key
from cfgctl.checks import common
from cfgctl.edit.plan import Change
from cfgctl.model import MISSING, Code, Key, State, Tier, keys
from cfgctl.model.wording import counted
from cfgctl.resolve import Finding, assets
from cfgctl.resolve.stack import Entry, Resolution

if TYPE_CHECKING:
    from cfgctl.edit.setting import Setting


class EditPlan:
    """`after` is the program's view once the change is made."""

    def __init__(self, setting: Setting, change: Change, after: Resolution, removes: bool) -> None:
        self.setting, self.change, self.after, self.removes = setting, change, after, removes
        self.program, self.key, self.root, self.document = setting.program, setting.key, setting.root, setting.document

    @property
    def obeyed_key(self) -> Key:
        """Under an old name that still works, the program obeys the value as its successor."""
        for length, spec in enumerate(self.root.trail(self.key), 1):
            if spec.row.alias_of and "[" not in spec.row.alias_of:
                return pattern_key(spec.row.alias_of) + self.key[length:]
        form = self._old_form()
        is_converted = form and form.row.tier == Tier.SAFE and form.row.divide
        return form.successor if form and is_converted else self.key

    def _old_form(self) -> legacy.OldForm | None:
        layers = (layer for layer in self.after.layers if self.setting.is_ours(layer.path))
        forms = (form for layer in layers for form in layer.old_forms())
        return next((form for form in forms if keys.within(self.key, form.key)), None)

    def entries(self) -> list[Entry]:
        """What became of the key as it is written in the edited file, under whichever name the program knows it."""
        names = dict.fromkeys((self.key, self.obeyed_key))
        found = (entry for key in names for entry in self.after.entries(key, defaults=False))
        return [entry for entry in found if self.setting.touches(entry.origin)]

    def why_idle(self) -> str | None:
        """Why a value that no other layer outranks still does nothing."""
        form, migrator = self._old_form(), self.program.migrator
        if not self.root.knows(self.key):
            return f"{self.program.described} does not know this key"
        if why := next((why for key, why in self.after.dormant.items() if keys.within(self.key, key)), None):
            return why
        if form and form.row.state != "works":
            return f"the key does nothing. {form.row.why.removesuffix('.')}"
        if form and form.successor and form.row.tier == Tier.SAFE and self.obeyed_key == self.key:
            values = dict(keys.leaves(self.after.value((), {})))
            migrator.normalise(self.after, values)
            meant = keys.leaves(form.new_value, form.successor)
            if not all(keys.same(values.get(key), value) for key, value in meant):
                return f"{keys.dotted(form.successor)} decides instead"
        return None

    def deleted(self) -> list[str]:
        """What leaves the file without the user having named it."""
        edited = self.after.env.document(self.document.path, self.document.dialect)
        old, new = self.document.data, edited.data
        names = []
        for key, was in keys.leaves(keys.dig(old, self.key[:1]), self.key[:1]):
            now = keys.dig(new, key)
            if isinstance(was, list) and now is not MISSING and not self.removes:
                kept = set(map(repr, keys.typed(now, (), list)))
                lost = sum(repr(item) not in kept for item in was)
                names += [f"{counted(lost, 'item')} of {keys.dotted(key)}"] * bool(lost)
            elif now is MISSING and key != self.key:
                names.append(keys.dotted(key))
            elif isinstance(now, dict) and len(key) < len(self.key) and was not in ({}, None, *now.values()):
                names.append(f"the old value of {keys.dotted(key)}")
        if self.document.repeats_names:
            before, after = ([last.key for _, last in each.outline.repeated()] for each in (self.document, edited))
            names += [f"an earlier duplicate of {keys.dotted(key)}" for key in Counter(before) - Counter(after)]
        return names

    def hidden(self) -> list[Entry]:
        """What lower files have in a list or table that this one has just come to replace whole."""
        for length, spec in enumerate(self.root.trail(self.key), 1):
            is_new = keys.dig(self.document.data, self.key[:length]) is MISSING
            if is_new and (list in spec.types or spec.row.merge == "replace"):
                entries = self.after.entries(self.key[:length], defaults=False)
                if any(entry.state == State.EFFECTIVE and self.setting.is_ours(entry.origin.file) for entry in entries):
                    return [entry for entry in entries if entry.state == State.SHADOWED and entry.value]
        return []

    def advice(self) -> list[Finding]:
        """What validate would say about the key as it now stands in the file."""

        listed = assets.listed(self.after, "hooks") if self.key[0] == "hooks" and not self.after.env.isolated else []
        of_hooks = [finding for asset in listed for finding in asset.findings]

        found = (*common.findings(self.after, secrets_under=self.key), *of_hooks)
        own = (each for each in found if keys.within(each.origin.key, self.key) and self.setting.touches(each.origin))
        return [each for each in own if each.code != Code.UNTRUSTED_PROJECT]
