"""The keywords of a catalog's rows. A test holds every catalog to them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from cfgctl.model import MISSING, Table

# What Claude Code does with a bad value: drop the file, not start, drop the key, replace it, repair it, or keep it.
Effect = Literal["file", "start", "key", "becomes", "repaired", "kept"]
Merge = Literal[
    "replace", "append", "sorted", "switch", "managed-replaces", "true-wins", "false-wins", "lowest-wins",
    "project-cannot-undo-user-true", "project-cannot-undo-user-false",
]  # fmt: skip


class Row:
    """Each keyword, with the value that a row has when it leaves the keyword out."""

    release: str = "unknown"  # in the root's row, the release that the catalog describes
    same_as: str = ""  # the name of a row whose keywords and members this one shares; "hooks:NAME" is in hooks.json

    # These mean what they do in JSON Schema.
    type: Sequence[str] = ()
    enum: Sequence[str] = ()
    default: Any = MISSING
    required: Sequence[str] = ()
    pattern: str = ""
    minimum: float | None = None
    maximum: float | None = None
    exclusiveMinimum: float | None = None
    minLength: int = 0
    maxLength: int | None = None
    minItems: int = 0
    maxItems: int | None = None

    schema: Table | None = None  # a JSON Schema, for a shape that the other keywords cannot state
    expects: str = ""  # what the key takes, in words, where its keywords would read badly
    or_pattern: str = ""  # strings that are allowed beside the enum
    nullable: bool = False  # null counts as not set
    bits: int = 0  # the width of the integer that is parsed before the range is checked
    empty_list: bool = False  # [] stands for an empty table
    word_table: bool = False  # { word = {} } stands for "word"
    fatal: bool = False  # the key is refused whatever its value

    names: Sequence[str] = ()  # the only names that the table's * stands for
    partial: bool = False  # the table has members that are not listed
    others: Sequence[str] = ()  # the type of the members that are not listed
    unknown: Literal["fatal", "silent"] | None = None  # what an unknown member does, other than give a warning
    settings_in: str = ""  # the member that names a file, in which the table takes top-level settings
    one_member: bool = False  # the table holds exactly one member
    optional: bool = False  # the table's defaults apply only where the table is set
    variant_key: str = ""  # the member, such as "type", that says which variant a table is
    variant_required: Mapping[str, Sequence[str]] = {}  # the members that each variant needs
    variants: Sequence[str] = ()  # the variants that this member belongs to

    merge: Merge | None = None  # how the values of two layers meet
    scopes: Sequence[str] = ()  # the only layers in which the key counts
    value_scopes: Mapping[str, Sequence[str]] = {}  # the same, for single values
    cli: bool = True  # whether a launch flag may set it
    path: bool = False  # it is resolved against the folder of its file
    alias_of: str = ""  # the key that this old name stands for
    value_aliases: Mapping[str, str] = {}  # old values, and those that they are read as
    switch: str = ""  # for a feature that is a boolean or a table, the member that turns it on
    stage: str = ""  # how mature a feature is, in the program's words
    fixed: bool = False  # the feature cannot be switched
    later: bool = False  # only later releases know the key
    secret: Literal["always", "unless-reference", "header", "often", "never"] | None = (
        None  # secrets/places.py reads it
    )

    bad: Effect = "file"  # what a bad value costs
    bad_enum: Effect | None = None  # the same for a word that is not in the enum, where that differs
    loses: int = 0  # how many tables above a bad key are dropped with it
    becomes: Any = None  # what takes a bad value's place
    managed: Effect = "key"  # these three are `bad`, `loses` and `becomes` for a managed file
    managed_loses: int = 0
    managed_becomes: Any = None

    def __init__(self, keywords: Table) -> None:
        vars(self).update(keywords)
