"""Moving [profiles.NAME] tables, which Codex no longer reads, into files of their own."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial

from cfgctl import keys
from cfgctl.core import plan
from cfgctl.core.document import Document
from cfgctl.core.env import Env
from cfgctl.core.findings import Origin
from cfgctl.core.layers import Layer
from cfgctl.core.proposals import Proposal
from cfgctl.formats.edits import Edit
from cfgctl.formats.toml_editor import TomlEditor
from cfgctl.model import Key, Refused
from cfgctl.programs.codex import TOML, launch, places


def proposals(env: Env, layer: Layer) -> Iterator[Proposal]:
    document = layer.document
    assert document
    if document.data.get("profiles") == {}:
        origin = Origin(layer.name, document, ("profiles",))
        yield Proposal("safe", origin, "Profiles are now files, and this table is empty.", [[Edit(("profiles",))]])
    for name, table in keys.typed(document.data, ("profiles",), dict).items():
        key, file = ("profiles", name), name + places.PROFILE_ENDING
        origin, path = Origin(layer.name, document, key), os.path.join(os.path.dirname(document.path), file)
        # Given by its path, a file in .codex may be the user file of a dotfiles repository.
        if layer.name != "user" and not (env.isolated and layer.name == "project"):
            yield Proposal(
                "manual", origin, f"Profiles are files in Codex's home; a {layer.name} file cannot have any."
            )
        elif not launch.is_profile_name(name) or not isinstance(table, dict):
            yield Proposal("manual", origin, "A profile is a table whose name has only letters, digits, - and _.")
        elif env.exists(path) and not keys.same(env.document(path, TOML).data, table):
            yield Proposal("manual", origin, f"{file} exists already: merge this table into it, then delete the table.")
        else:
            why = f"Profiles are now files: this one moves to {file}, for --profile {name}."
            yield Proposal("safe", origin, why, build=partial(_move, document.path, layer.name, key, path))


def _move(source: str, layer: str, key: Key, path: str, env: Env) -> list[plan.Change]:
    old, new = env.document(source, TOML), env.document(path, TOML)
    if new.exists:
        return [plan.edited(old, [Edit(key)], layer)]
    rest, own = TomlEditor(old.text, old.data, {}).extract(key)
    if not own:
        rest, own = _extract_pairs(old, new, key)
    changes = [plan.rewritten(new, own, "profile"), plan.rewritten(old, rest, layer)]
    made, left = (plan.preview(env, changes).document(name, TOML) for name in (path, source))
    others = {name: held for name, held in old.data["profiles"].items() if name != key[1]}
    is_whole = (
        not (made.problem or left.problem)
        and keys.same(made.data, keys.dig(old.data, key))
        and keys.same({"profiles": {}} | left.data, old.data | {"profiles": others})
        and Counter(TomlEditor.comments(old.text)) <= Counter(TomlEditor.comments(f"{rest}\n{own}"))
    )
    if not is_whole:
        raise Refused("moving this table would alter other settings")
    return changes


def _extract_pairs(old: Document, new: Document, key: Key) -> tuple[str, str]:
    """The same as `extract`, for a table that is written with braces or dotted keys."""
    editor = TomlEditor(old.text, old.data, {})
    bare, remarks = editor.lift_comments(key)
    above, beside = remarks.pop((), ([], ""))
    heading = "".join(f"{comment.strip()}{editor.newline}" for comment in [*above, beside] if comment)
    puts = [Edit((name,), value) for name, value in keys.dig(old.data, key).items()]
    own = plan.edited(new, puts, "profile", heading, remarks).after or (heading or editor.newline).encode()
    rest = plan.edited(Document(old.path, TOML, bare.encode()), [Edit(key)], "user").after or b""
    return rest.decode(), own.decode()
