"""What Codex does to each layer before merging, and to layers that meet."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Spec, pattern_key
from cfgctl.core.findings import Finding, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault, Report
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key
from cfgctl.programs.codex import broker, shape_rules
from cfgctl.programs.codex.shape_rules import ENVIRONMENT, ENVIRONMENT_LISTS

_RENAMED_FIRST = (("agents", "max_threads"), ("memories", "no_memories_if_mcp_or_web_search"), ("tui", "whimsy"))
_THREAD_STORE = "experimental_thread_store"  # the only table with variants that is not in a list
_CHECKED_IN_EVERY_LAYER = ("filters", *ENVIRONMENT_LISTS)


def finding(layer: Layer, fault: Fault, severity: str = "fatal") -> Finding:
    return Finding(severity, fault.code, layer.origin(fault.key), f"{keys.dotted(fault.key)} {fault.text}")


def prepare(stack: Stack, layer: Layer) -> list[Fault]:
    """Read one enabled layer as Codex does, and return the faults that it has when taken alone."""
    if layer.document and layer.document.problem:
        layer.state, layer.reason = "broken", layer.document.problem.message
        stack.findings.append(unreadable("fatal", layer.name, layer.document))
    if not layer.data:
        return []
    report = layer.report = respell(layer, stack.spec)
    for key, spec, _ in report.marked:
        if layer.name not in spec.get("scopes", (layer.name,)):
            hint = "Set it in the user file, or in a profile."
            layer.withdraw(key, "ignored", "a project file may not set this key", hint, "ignored-key")
    for key in broker.guarded_keys(stack, layer) if layer.name == "project" else ():
        why = "a project file may not set this key while the credential broker is set up"
        layer.withdraw(key, "ignored", why, code="ignored-key")
    if layer.withdrawn:
        report = layer.report = Report(layer.data, stack.spec)
    faults = [*report.faults, *shape_rules.faults(layer.data)]
    for fault in faults:
        if fault.key[0] == ENVIRONMENT and not set(fault.key[1:2]).isdisjoint(_CHECKED_IN_EVERY_LAYER):
            stack.findings.append(finding(layer, fault))
    stack.findings += [finding(layer, fault) for fault in _out_of_place(layer)]
    faults += _rename_old_keys(stack, layer)
    unparsed = [fault for fault in faults if not is_checked_later(layer, fault)]
    base = os.path.dirname(layer.path) if layer.path else stack.env.cwd
    for key, spec, value in report.marked:
        if not isinstance(value, str) or layer.get(key) is MISSING:
            continue
        if value in spec.get("value_aliases", ()):
            layer.put(key, spec.row["value_aliases"][value])
        elif spec.get("path") and not unparsed:
            layer.put(key, resolved(stack, value, base))
        elif spec.get("path") and not os.path.isabs(value):
            stack.facts.setdefault("raw_paths", []).append((layer, key, unparsed[0]))
        elif spec.get("path"):
            layer.put(key, resolved(stack, value, base))
    for key in report.unknown:
        # A member of another variant waits for the merge, which may change the variant.
        if not stack.spec.find(key) or any(type(part) is int for part in key):
            layer.withdraw(key, "ignored", f"Codex {stack.program.catalog.release} does not know this key")
    return faults


def respell(layer: Layer, root: Spec) -> Report:
    """Put the rare spellings that Codex's parser also takes into the usual ones, and check the result."""
    report = Report(layer.data, root)
    is_changed = False
    # An enum that has tables of its own is faulted at the member.
    for key in dict.fromkeys(fault.key if fault.spec else fault.key[:-1] for fault in report.faults):
        spec, value = root.find(key), layer.get(key)
        if spec and spec.get("empty_list") and value == []:
            layer.put(key, {})
            # Such a table has all its defaults, and they outrank lower layers.
            for name in spec.names:
                if (member := spec.child(name)) and "default" in member.row:
                    layer.put((*key, name), member.row["default"], written_as=key)
            is_changed = True
        elif spec and (word := as_word(spec, value)) is not value:
            layer.put(key, word)
            is_changed = True
    return Report(layer.data, root) if is_changed else report


def as_word(spec: Spec, value: Any) -> Any:
    """{ word = {} } is another way to write "word"."""
    if spec.get("word_table") and isinstance(value, dict) and list(value.values()) in ([{}], [[]]):
        return next((word for word in value if not spec.listed(word)), value)
    return value


def resolved(stack: Stack, path: str, base: str) -> str:
    whole = stack.env.absolute(stack.env.expand_home(path), base)
    return whole[1:] if whole.startswith("//") else whole


def is_checked_later(layer: Layer, fault: Fault) -> bool:
    """These values pass Codex's types, and are refused only once the layers are merged."""
    value = keys.dig(layer.document.data, fault.key) if layer.document else layer.get(fault.key)
    if fault.spec and "bits" in fault.spec.row:
        return type(value) is int and 0 <= value < 2 ** fault.spec.row["bits"]
    if fault.key == ("tui", "whimsy"):
        return True  # it gets a type only with its new name
    is_untrusted = fault.key == ("approval_policy",) and value == "untrusted"
    return is_untrusted or (fault.code == "removed-key" and len(fault.key) == 1)


def _out_of_place(layer: Layer) -> Iterator[Fault]:
    """What Codex refuses in one layer, whatever the others say."""
    is_project = layer.name == "project"
    if is_project and layer.get(("features", "use_xaa")) is True:
        yield Fault("conflict", ("features", "use_xaa"), None, "cannot be turned on in a project file")
    for key, server in keys.expand(("mcp_servers", "*"), layer.data):
        if not (names := keys.typed(server, ("http_headers_helper_env_vars",), list)):
            continue
        key = (*key, "http_headers_helper_env_vars")
        if layer.name in ("project", "cli"):
            yield Fault("conflict", key, None, "is taken only from the user's or the administrator's files")
        elif "url" not in server or not os.path.isabs(str(server.get("http_headers_helper"))):
            yield Fault("missing-key", key, None, "needs a url and an absolute http_headers_helper in the same file")
        elif not all(isinstance(name, str) and name.isascii() and name.isidentifier() for name in names):
            yield Fault("bad-value", key, None, "must hold names of environment variables")


def _rename_old_keys(stack: Stack, layer: Layer) -> list[Fault]:
    faults = []
    for old in _RENAMED_FIRST:
        spec = stack.spec.find(old) if layer.get(old) is not MISSING else None
        if not spec:
            continue
        new = pattern_key(spec.row["alias_of"])
        if layer.get(new) is MISSING:
            if isinstance(layer.get(new[:-1]), dict) or layer.get(new[:-1]) is MISSING:
                layer.rename(old, new)
            continue
        layer.withdraw(old, "shadowed", f"{new[-1]} is in the same file", shown=new)
        if len(old) == len(new):
            faults.append(Fault("conflict", old, None, f"is an old name of {new[-1]}, and both are set"))
    return faults


def reconcile(stack: Stack) -> None:
    """Codex's special merges, done by putting the layers in a form that merges in the ordinary way."""
    layers = [layer for layer in stack.layers if layer.data]
    _hide_behind_unknown_features(stack)
    _drop_other_variants(stack)
    _spell_out_switches(stack, layers)
    _displace_filters(layers)
    broker.evict_credentials(layers)
    for name in {name for layer in layers for name in keys.typed(layer.data, ("permissions",), dict)}:
        _fold_names(layers, ("permissions", name, "network", "domains"), strip=".")


def _hide_behind_unknown_features(stack: Stack) -> None:
    """An unknown feature has no effect, but it does replace a lower value of the wrong type."""
    for index, upper in enumerate(stack.layers):
        for key in upper.report.unknown if upper.report else ():
            for lower in stack.layers[:index] if key[-2:-1] == ("features",) else ():
                lower.withdraw(key, "shadowed", f"outranked by the {upper.name} layer")


def _drop_other_variants(stack: Stack) -> None:
    if table := stack.typed((_THREAD_STORE,), dict):
        for key in Report({_THREAD_STORE: table}, stack.spec).unknown:
            stack.withdraw(key, "ignored", "this type of thread store does not take it")


def _spell_out_switches(stack: Stack, layers: list[Layer]) -> None:
    """Where a feature's boolean meets its table, the boolean becomes the table's switch."""
    tables = {
        key: spec.row["switch"]
        for layer in layers
        for key, spec, value in (layer.report.marked if layer.report else ())
        if spec.get("merge") == "switch" and isinstance(value, dict) and key[0] == "features"
    }
    for key, switch in tables.items():
        for layer in layers:
            if isinstance(on := layer.get(key), bool):
                layer.put(key, {})
                layer.put((*key, switch), on, written_as=key)


def _displace_filters(layers: list[Layer]) -> None:
    holding = [layer for layer in layers if isinstance(layer.data.get(ENVIRONMENT), dict)]
    for index, upper in enumerate(holding):
        policy = upper.data[ENVIRONMENT]
        uses_lists = any(name in policy for name in ENVIRONMENT_LISTS)
        for name in ENVIRONMENT_LISTS if "filters" in policy else ("filters",) if uses_lists else ():
            for lower in holding[:index]:
                lower.withdraw((ENVIRONMENT, name), "shadowed", f"the {upper.name} layer uses the other filter form")
    _fold_names(holding, (ENVIRONMENT, "filters"))


def _fold_names(layers: list[Layer], key: Key, strip: str = "") -> None:
    """Names are put in lower case only when two layers have the table."""
    holding = [layer for layer in layers if isinstance(layer.get(key), dict)]
    for layer in dict.fromkeys(layer for pair in pairwise(holding) for layer in pair):
        for name in list(layer.get(key)):
            if name != (folded := name.lower().rstrip(strip)):
                layer.rename((*key, name), (*key, folded))
