"""Survey settings.json."""

from scripts.real.claude import Session
from scripts.real.releases import programs_folder
from scripts.real.sandbox import Sandbox
from scripts.refresh.catalog import Rows
from scripts.refresh.claude.costs import survey_costs
from scripts.refresh.claude.judge import QUIET, Judge
from scripts.refresh.claude.schema import fetch_schema, schema_rows
from scripts.refresh.claude.scopes import scopes_of_new_keys
from scripts.refresh.claude.undeclared import confirmed_rows, converted_types, hidden_keys
from scripts.refresh.compare import ABSENT, merge
from scripts.refresh.packed_strings import PackedStrings
from scripts.refresh.patterns import is_below


def survey(catalogs: dict[str, Rows], notes: list[str]) -> dict[str, Rows]:
    catalog = catalogs["config"]
    rows = fold_copies(catalog, schema_rows(fetch_schema()))
    strings = PackedStrings((programs_folder() / "bin" / "claude").read_bytes())
    with Sandbox(env=QUIET) as sandbox, Session(sandbox) as session:
        judge = Judge(sandbox, session)
        rows |= converted_types(judge, catalog, rows)
        rows |= hidden_keys(judge, catalog, rows, strings)
        rows |= confirmed_rows(judge, catalog, rows)
        shapes = merge(catalog, rows)
        for measured in (survey_costs(judge, shapes, notes), scopes_of_new_keys(judge, catalog, shapes)):
            rows = {pattern: row | measured.get(pattern, {}) for pattern, row in rows.items()}
    return {"config": rows}


def fold_copies(catalog: Rows, declared: Rows) -> Rows:
    """Keep each `same_as` row while the schema gives both keys one shape, and spell the key out once it does not."""

    def subtree(top: str) -> Rows:
        return {key.removeprefix(top): row for key, row in declared.items() if key == top or is_below(key, top)}

    rows = dict(declared)
    for pattern, row in catalog.items():
        if "same_as" in row and pattern in declared:
            if subtree(pattern) == subtree(row["same_as"]):
                rows = {key: {} if key == pattern else rows[key] for key in rows if not is_below(key, pattern)}
            else:
                rows[pattern] = {**declared[pattern], "same_as": ABSENT}
    return rows
