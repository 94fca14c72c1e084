"""The keys and values that a Tab press offers. Users' files give names only, never values."""

from collections.abc import Iterable
from dataclasses import replace

from cfgctl.catalog import Spec
from cfgctl.model import Key, Refused, keys
from cfgctl.resolve import Program
from cfgctl.results.request import Request
from cfgctl.secrets import mask
from cfgctl.system import Env

Words = dict[str, str]  # a word, and its help


def next_level(request: Request, typed: str, to_set: bool) -> Words:
    """The members of the table typed so far. One that is a table itself ends in a dot."""
    table, start = _last_table(typed)
    lead, begun = typed[:start], typed[start:]

    def members(programs: Iterable[Program]) -> Words:
        found: Words = {}
        for program in programs:
            parent = program.catalog.spec().find(table)
            own = _own_names(program, request.env, table) if parent and _has_named_members(parent) else []
            for name in (*parent.names, *own) if parent else ():
                spelled = _spelled(name, begun)
                spec = parent.child(name) if parent and spelled.startswith(begun) else None
                if spec and not (to_set and _is_obsolete(spec)):
                    found.setdefault(lead + spelled + "." * _is_only_table(spec), spec.help or "")
        return found

    # At the top, the programs in use come first: all of them together have hundreds of keys.
    return members(request.programs) if table else members(request.meant()) or members(request.programs)


def values(request: Request, key: Key, of_item: bool) -> Words:
    found: Words = {}
    for program in request.meant(key):
        spec = program.catalog.spec().find((*key, 0) if of_item else key)
        if not spec:
            continue
        words = [*spec.row.enum, *(("true", "false") if bool in spec.types else ())]
        default = spec.row.default
        if table := _table_named_by(program, key):
            words += [default, *_own_names(program, request.env, table)]
        usual = str(default).lower() if type(default) is bool else default
        found |= {word: "the default" if word == usual else "" for word in words if type(word) is str}
    return found


def _last_table(typed: str) -> tuple[Key, int]:
    """The longest finished key, and where the name after it starts. A dot inside quotes finishes nothing."""
    end = len(typed)
    while (end := typed.rfind(".", 0, end)) > 0:
        try:
            return keys.parse(typed[:end]), end + 1
        except Refused:
            continue
    return (), 0


def _spelled(name: str, begun: str) -> str:
    """In quotes where TOML wants them, unless the user began without and cfgctl can do without."""
    if begun.startswith('"'):
        return keys.string(name)
    return name if begun and not any(char in name for char in " .\"'=") else keys.quote(name)


def _is_only_table(spec: Spec) -> bool:
    return spec.types == {dict}


def _is_obsolete(spec: Spec) -> bool:
    return spec.row.stage in ("removed", "deprecated") or bool(spec.row.alias_of or spec.row.fatal or spec.row.later)


def _has_named_members(spec: Spec) -> bool:
    return f"{spec.pattern}.*" in spec.catalog.file(spec.section) and not spec.row.names


def _table_named_by(program: Program, key: Key) -> Key:
    """Where the names for a key are defined: `thing` picks one of `things`, and so does `default_things`."""
    for name in (f"{key[-1]}s", str(key[-1]).removeprefix("default_")):
        spec = program.catalog.spec().find((*key[:-1], name))
        if name != key[-1] and spec and _has_named_members(spec):
            return (*key[:-1], name)
    return ()


def _own_names(program: Program, env: Env, table: Key) -> list[str]:
    """Also from files that have no effect, since those are what people ask about."""
    layers = program.resolve(replace(env, only_checking=True)).layers
    held = (keys.typed(layer.document.data if layer.document else layer.data, table, dict) for layer in layers)
    return [name for members in held for name in members if mask.text(name) == name]
