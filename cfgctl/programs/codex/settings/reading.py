"""What Codex does to each layer before merging, and to layers that meet."""

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from cfgctl.catalog import Fault, ShapeCheck, Spec, pattern_key
from cfgctl.model import MISSING, Code, Key, Scope, keys
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.programs.codex.settings import broker, shape_rules
from cfgctl.programs.codex.settings.shape_rules import ENVIRONMENT, ENVIRONMENT_LISTS
from cfgctl.resolve import Draft

_RENAMED_FIRST = (("agents", "max_threads"), ("memories", "no_memories_if_mcp_or_web_search"), ("tui", "whimsy"))
_THREAD_STORE = "experimental_thread_store"  # the only table with variants that is not in a list
_CHECKED_IN_EVERY_LAYER = ("filters", *ENVIRONMENT_LISTS)


def prepare(stack: CodexBuilder, layer: Draft) -> list[Fault]:
    """Read one enabled layer as Codex does, and return the faults that it has when taken alone."""
    if not stack.parses(layer) or not layer.data:
        return []
    report = layer.report = respell(layer, stack.spec)
    for key, spec, _ in report.marked:
        if spec.row.scopes and layer.name.value not in spec.row.scopes:
            hint = "Set it in the user file, or in a profile."
            layer.ignore(key, "a project file may not set this key", hint, Code.IGNORED_KEY)
    for key in broker.guarded_keys(stack, layer) if layer.name == Scope.PROJECT else ():
        why = "a project file may not set this key while the credential broker is set up"
        layer.ignore(key, why, code=Code.IGNORED_KEY)
    if layer.withdrawn:
        report = layer.report = ShapeCheck(layer.data, stack.spec)
    faults = [*report.faults, *shape_rules.faults(layer.data)]
    for fault in faults:
        if fault.key[0] == ENVIRONMENT and not set(fault.key[1:2]).isdisjoint(_CHECKED_IN_EVERY_LAYER):
            stack.findings.append(layer.finding(fault))
    stack.findings += [layer.finding(fault) for fault in _out_of_place(layer)]
    faults += _rename_old_keys(stack, layer)
    unparsed = [fault for fault in faults if not is_checked_later(layer, fault)]
    base = os.path.dirname(layer.path) if layer.path else stack.env.cwd
    for key, spec, value in report.marked:
        if not isinstance(value, str) or layer.get(key) is MISSING:
            continue
        if value in spec.row.value_aliases:
            layer.put(key, spec.row.value_aliases[value])
        elif spec.row.path and (not unparsed or os.path.isabs(value)):
            layer.put(key, resolved(stack, value, base))
        elif spec.row.path:
            unresolved = *stack.facts.unresolved_paths, (layer, key, unparsed[0])
            stack.facts = stack.facts._replace(unresolved_paths=unresolved)
    for key in report.unknown:
        # A member that belongs to another `type` stays until the merge, as a higher layer may change the type.
        if not stack.spec.find(key) or any(type(part) is int for part in key):
            layer.ignore(key, f"{stack.program.described} does not know this key")
    return faults


def respell(layer: Draft, root: Spec) -> ShapeCheck:
    """Put the rare spellings that Codex's parser also takes into the usual ones, and check the result."""
    report = ShapeCheck(layer.data, root)
    is_changed = False
    # For approval_policy = { never = {} }, the fault lies at the member, and the key to respell is above it.
    for key in dict.fromkeys(fault.key if fault.spec else fault.key[:-1] for fault in report.faults):
        spec, value = root.find(key), layer.get(key)
        if spec and spec.row.empty_list and value == []:
            layer.put(key, {})
            # Such a table has all its defaults, and they outrank lower layers.
            for name in spec.names:
                if (member := spec.child(name)) and member.row.default is not MISSING:
                    layer.put((*key, name), member.row.default, written_as=key)
            is_changed = True
        elif spec and (word := as_word(spec, value)) is not value:
            layer.put(key, word)
            is_changed = True
    return ShapeCheck(layer.data, root) if is_changed else report


def as_word(spec: Spec, value: Any) -> Any:
    """{ word = {} } is another way to write "word"."""
    if spec.row.word_table and isinstance(value, dict) and list(value.values()) in ([{}], [[]]):
        return next((word for word in value if not spec.listed(word)), value)
    return value


def resolved(stack: CodexBuilder, path: str, base: str) -> str:
    whole = stack.env.absolute(stack.env.expand_home(path), base)
    return whole[1:] if whole.startswith("//") else whole


def is_checked_later(layer: Draft, fault: Fault) -> bool:
    """These values pass Codex's types, and are refused only once the layers are merged."""
    value = keys.dig(layer.document.data, fault.key) if layer.document else layer.get(fault.key)
    if fault.spec and fault.spec.row.bits:
        return type(value) is int and 0 <= value < 2**fault.spec.row.bits
    if fault.key == ("tui", "whimsy"):
        return True  # Codex checks its type only after renaming it
    is_untrusted = fault.key == ("approval_policy",) and value == "untrusted"
    return is_untrusted or (fault.code == Code.REMOVED_KEY and len(fault.key) == 1)


def _out_of_place(layer: Draft) -> Iterator[Fault]:
    """What Codex refuses in one layer, whatever the others say."""
    is_project = layer.name == Scope.PROJECT
    if is_project and layer.get(("features", "use_xaa")) is True:
        yield Fault(Code.CONFLICT, ("features", "use_xaa"), "cannot be turned on in a project file")
    for key, server in keys.expand(("mcp_servers", "*"), layer.data):
        if not (names := keys.typed(server, ("http_headers_helper_env_vars",), list)):
            continue
        key = (*key, "http_headers_helper_env_vars")
        if layer.name in (Scope.PROJECT, Scope.CLI):
            yield Fault(Code.CONFLICT, key, "is taken only from the user's or the administrator's files")
        elif "url" not in server or not os.path.isabs(str(server.get("http_headers_helper"))):
            yield Fault(Code.MISSING_KEY, key, "needs a url and an absolute http_headers_helper in the same file")
        elif not all(isinstance(name, str) and name.isascii() and name.isidentifier() for name in names):
            yield Fault(Code.BAD_VALUE, key, "must hold names of environment variables")


def _rename_old_keys(stack: CodexBuilder, layer: Draft) -> list[Fault]:
    faults = []
    for old in _RENAMED_FIRST:
        spec = stack.spec.find(old) if layer.get(old) is not MISSING else None
        if not spec:
            continue
        new = pattern_key(spec.row.alias_of)
        if layer.get(new) is MISSING:
            if isinstance(layer.get(new[:-1]), dict) or layer.get(new[:-1]) is MISSING:
                layer.rename(old, new)
            continue
        layer.shadow(old, f"{new[-1]} is in the same file", shown=new)
        if len(old) == len(new):
            faults.append(Fault(Code.CONFLICT, old, f"is an old name of {new[-1]}, and both are set"))
    return faults


def reconcile(stack: CodexBuilder) -> None:
    """Codex's special merges, done by putting the layers in a form that merges in the ordinary way."""
    layers = [layer for layer in stack.layers if layer.data]
    _hide_behind_unknown_features(stack)
    _drop_other_variants(stack)
    _spell_out_switches(stack, layers)
    _displace_filters(layers)
    broker.evict_credentials(layers)
    for name in {name for layer in layers for name in keys.typed(layer.data, ("permissions",), dict)}:
        _fold_names(layers, ("permissions", name, "network", "domains"), strip=".")


def _hide_behind_unknown_features(stack: CodexBuilder) -> None:
    """An unknown feature has no effect, but it does replace a lower value of the wrong type."""
    for index, upper in enumerate(stack.layers):
        for key in upper.report.unknown if upper.report else ():
            for lower in stack.layers[:index] if key[-2:-1] == ("features",) else ():
                lower.shadow(key, f"outranked by the {upper.name} layer")


def _drop_other_variants(stack: CodexBuilder) -> None:
    if table := stack.typed((_THREAD_STORE,), dict):
        for key in ShapeCheck({_THREAD_STORE: table}, stack.spec).unknown:
            stack.ignore(key, "this type of thread store does not take it")


def _spell_out_switches(stack: CodexBuilder, layers: list[Draft]) -> None:
    """Where a feature's boolean meets its table, the boolean becomes the table's switch."""
    features = ((key, spec) for key, spec, value in stack.marked() if key[0] == "features" and isinstance(value, dict))
    tables = {key: spec.row.switch for key, spec in features if spec.row.merge == "switch"}
    for key, switch in tables.items():
        for layer in layers:
            if isinstance(on := layer.get(key), bool):
                layer.put(key, {})
                layer.put((*key, switch), on, written_as=key)


def _displace_filters(layers: list[Draft]) -> None:
    holding = [layer for layer in layers if isinstance(layer.data.get(ENVIRONMENT), dict)]
    for index, upper in enumerate(holding):
        policy = upper.data[ENVIRONMENT]
        uses_lists = any(name in policy for name in ENVIRONMENT_LISTS)
        for name in ENVIRONMENT_LISTS if "filters" in policy else ("filters",) if uses_lists else ():
            for lower in holding[:index]:
                lower.shadow((ENVIRONMENT, name), f"the {upper.name} layer uses the other filter form")
    _fold_names(holding, (ENVIRONMENT, "filters"))


def _fold_names(layers: list[Draft], key: Key, strip: str = "") -> None:
    """Names are put in lower case only when two layers have the table."""
    holding = [layer for layer in layers if isinstance(layer.get(key), dict)]
    for layer in dict.fromkeys(layer for pair in pairwise(holding) for layer in pair):
        for name in list(layer.get(key)):
            if name != (folded := name.lower().rstrip(strip)):
                layer.rename((*key, name), (*key, folded))
