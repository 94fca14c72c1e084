"""Moving [profiles.NAME] tables, which Codex no longer reads, into files of their own."""

import os
from collections import Counter
from collections.abc import Collection, Iterator

from cfgctl.edit import plan
from cfgctl.formats import Document
from cfgctl.formats.edits import Edit
from cfgctl.formats.toml.editor import TomlEditor
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Key, Refused, Scope, Tier, keys
from cfgctl.programs.codex import TOML, places
from cfgctl.resolve import Layer, Origin
from cfgctl.system import Env


def proposals(env: Env, layer: Layer) -> Iterator[Proposal]:
    document = layer.document
    assert document
    if document.data.get("profiles") == {}:
        origin = Origin(layer.name, document, ("profiles",))
        yield Proposal(Tier.SAFE, origin, "Profiles are now files, and this table is empty.", [[Edit(("profiles",))]])
    for name, table in keys.typed(document.data, ("profiles",), dict).items():
        key, file = ("profiles", name), name + places.PROFILE_ENDING
        origin = Origin(layer.name, document, key)
        path = _file_for(origin)
        # Given by its path, a file in .codex may be the user file of a dotfiles repository.
        if layer.name != Scope.USER and not (env.isolated and layer.name == Scope.PROJECT):
            why = f"Profiles are files in Codex's home; a {layer.name} file cannot have any."
            yield Proposal(Tier.MANUAL, origin, why)
        elif not keys.is_bare(name) or not isinstance(table, dict):
            yield Proposal(Tier.MANUAL, origin, "A profile is a table whose name has only letters, digits, - and _.")
        elif problem := env.document(path, TOML).problem:
            yield Proposal(Tier.MANUAL, origin, f"It belongs in {file}, where {problem.message}.")
        elif env.exists(path) and not keys.same(env.document(path, TOML).data, table):
            why = f"{file} exists already: merge this table into it, then delete the table."
            yield Proposal(Tier.MANUAL, origin, why)
        else:
            why = f"Profiles are now files: this one moves to {file}, for --profile {name}."
            yield Proposal(Tier.SAFE, origin, why, build=_move, makes=path)


def _file_for(table: Origin) -> str:
    return os.path.join(os.path.dirname(table.file or ""), f"{table.key[1]}{places.PROFILE_ENDING}")


def _move(env: Env, tables: list[Origin]) -> list[plan.Change]:
    """All at once, since each rewrite of the source takes time in proportion to its size."""
    old, layer = env.document(tables[0].file or "", TOML), tables[0].layer
    files = {table.key: env.document(_file_for(table), TOML) for table in tables}
    wanted = [key for key, file in files.items() if not file.exists]
    rest, texts = TomlEditor(old.text, old.data, {}).extract(wanted)
    if len(texts) < len(files):
        rest, others = _extract_pairs(Document(old.path, TOML, rest.encode()), files, done=texts.keys())
        texts |= others
    made = {key: plan.rewritten(files[key], text, Scope.PROFILE) for key, text in texts.items()}
    source = plan.rewritten(old, rest, layer)
    after = plan.preview(env, [*made.values(), source])
    left, parts = after.document(old.path, TOML), {key: after.document(made[key].path, TOML) for key in made}
    staying = {name: held for name, held in old.data["profiles"].items() if ("profiles", name) not in files}
    is_whole = (
        not left.problem
        and all(not part.problem and keys.same(part.data, keys.dig(old.data, key)) for key, part in parts.items())
        and keys.same({"profiles": {}} | left.data, old.data | {"profiles": staying})
        and Counter(TomlEditor.comments(old.text)) <= Counter(TomlEditor.comments("\n".join([rest, *texts.values()])))
    )
    if not is_whole:
        raise Refused("moving this table would alter other settings")
    return [*made.values(), source]


def _extract_pairs(old: Document, files: dict[Key, Document], done: Collection[Key]) -> tuple[str, dict[Key, str]]:
    """The same as `extract`, for tables written with braces or dotted keys, and those whose file is there already."""
    editor, texts = TomlEditor(old.text, old.data, {}), {}
    tables = [key for key in files if key not in done]
    for key in (key for key in tables if not files[key].exists):
        remarks = editor.lift_comments(key)
        above, beside = remarks.pop((), ([], ""))
        heading = "".join(f"{comment.strip()}{editor.newline}" for comment in [*above, beside] if comment)
        puts = [Edit((name,), value) for name, value in keys.dig(old.data, key).items()]
        own = plan.edited(files[key], puts, Scope.PROFILE, heading, remarks).after
        texts[key] = own.decode() if own else heading or editor.newline
    bare = Document(old.path, TOML, editor.result().encode())
    return (plan.edited(bare, [Edit(key) for key in tables], Scope.USER).after or b"").decode(), texts
