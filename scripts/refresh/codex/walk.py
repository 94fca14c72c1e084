"""Walk down from the root of one file, measuring every key on the way."""

from typing import Any

from scripts.refresh.catalog import Row, Rows
from scripts.refresh.codex import values
from scripts.refresh.codex.judge import expected_words, is_vague, missing_field
from scripts.refresh.codex.members import STRANGER, Table
from scripts.refresh.codex.names import Names
from scripts.refresh.codex.values import NONSENSE, POISON, SAMPLES, Try
from scripts.refresh.compare import ABSENT, merge
from scripts.refresh.patterns import ANY_NAME, ITEM, child, is_below, member_names

_DEEPEST = 14  # stops at a recursive type
# Members without which a rule refuses the table before it looks at the member being probed.
_CONTEXTS: dict[str, dict[str, Any]] = {"rules.prefix_rules[]": {"pattern": [{"token": "ls"}], "decision": "prompt"}}


class Walk:
    def __init__(self, catalog: Rows, names: Names) -> None:
        self.rows: Rows = {}
        self._catalog = catalog
        self._names = names

    def visit_root(self, attempt: Try) -> Rows:
        self.rows[""] = {}
        self._visit_members("", Table(attempt, {}))
        return self.rows

    def _visit(self, pattern: str, attempt: Try) -> None:
        old = self._catalog.get(pattern, {})
        if "same_as" in old or "schema" in old or pattern.count(".") > _DEEPEST:
            self._keep(pattern)
            return
        vague = is_vague(attempt(1.5) + attempt(NONSENSE))
        base = _CONTEXTS.get(pattern) or (self._fitting_table(pattern, attempt) if vague else {})
        types = values.accepted_types(attempt, base)
        if len(types) == len(SAMPLES):
            self._keep(pattern)
            if attempt(POISON) == attempt(NONSENSE) == "":
                self.rows[pattern] = {"type": ABSENT}
            return
        words, table_variants = values.accepted_words(attempt, old, self._names)
        is_struct = "object" in types and "array" in types
        if is_struct:
            types.remove("array")  # serde also reads a struct from a list of its fields
        if "number" in types and "integer" in types:
            types.remove("integer")
        has_members = "object" in types
        types = list(dict.fromkeys([*["string"] * bool(words), *types, *["object"] * bool(table_variants)]))
        row = self.rows[pattern] = {"type": types, "enum": words or ABSENT} if types else {}
        if not words and "string" in types and attempt(NONSENSE):
            del row["enum"]  # a rule may be refusing the word, or another rule may be hiding that one
        if types:
            row["empty_list"] = (is_struct and attempt([]) == attempt({})) or ABSENT
            row["word_table"] = (bool(words) and attempt({words[0]: {}}) == attempt(words[0])) or ABSENT
        if "integer" in types:
            row.update(values.integer_range(attempt, old))
        if "array" in types:
            self._visit(child(pattern, ITEM), lambda value: attempt([value]))
        for variant in table_variants:
            row["one_member"] = True
            self._visit(child(pattern, variant), Table(attempt, {}).at(variant))
        if has_members:
            row.update(self._visit_table(pattern, attempt, base))

    def _fitting_table(self, pattern: str, attempt: Try) -> dict[str, Any]:
        """A vague error does not name the member that it misses, so try those that the catalog has."""
        tables = [{}, *(value for value in values.likely_values(self._catalog, pattern) if isinstance(value, dict))]
        return next((table for table in tables if not is_vague(attempt(table))), {})

    def _visit_table(self, pattern: str, attempt: Try, base: dict[str, Any]) -> Row:
        tag = missing_field(attempt({}))
        variants = expected_words(attempt({tag: NONSENSE})) if tag else []
        if tag and variants and "internally tagged" in attempt(True):
            return self._visit_variants(pattern, attempt, tag, variants)
        table = Table(attempt, base, values.sample(self._catalog, child(pattern, ANY_NAME)))
        members = self._visit_members(pattern, table, is_map="expected a map" in attempt(True))
        row: Row = {"required": table.required(self._examples(pattern, members)) or ABSENT}
        if table.is_closed:
            row["unknown"] = "fatal"
            if not is_vague(attempt(1.5)):
                row["partial"] = ABSENT  # Codex has named every member
            elif not members:
                row["partial"] = True  # no guess was right
        elif self._catalog.get(pattern, {}).get("unknown") == "fatal":
            row["unknown"] = ABSENT
        return row

    def _visit_variants(self, pattern: str, attempt: Try, tag: str, variants: list[str]) -> Row:
        variants_of: dict[str, list[str]] = {}
        required = {}
        for variant in variants:
            table = Table(attempt, {tag: variant})
            members = self._visit_members(pattern, table, skip=tag)
            for name in members:
                variants_of.setdefault(name, []).append(variant)
            if needed := [name for name in table.required(self._examples(pattern, members)) if name != tag]:
                required[variant] = needed
        for name, its_variants in variants_of.items():
            self.rows[child(pattern, name)]["variants"] = its_variants
        self.rows[child(pattern, tag)] = {"type": ["string"], "enum": variants}
        return {"required": [tag], "variant_key": tag, "variant_required": required or ABSENT}

    def _visit_members(self, pattern: str, table: Table, *, is_map: bool = False, skip: str = "") -> list[str]:
        listed = member_names(self._catalog, pattern)
        members = {
            name for name in listed if table.has(name, values.likely_values(self._catalog, child(pattern, name)))
        }
        if not (is_map and table.types_any_name) or members:
            members |= table.further_members(members - {skip}, self._names)
        members.discard(skip)
        anything = child(pattern, ANY_NAME)
        if table.types_any_name and "others" not in self._catalog.get(pattern, {}):
            self._visit(anything, table.at(STRANGER))
        elif self._catalog.get(anything) is not None and "type" not in self._catalog[anything]:
            self._keep(anything)
        for name in sorted(members.union(listed)):
            member = child(pattern, name)
            if name not in members:
                if not table.is_closed and not {"type", "same_as", "schema"} & self._catalog[member].keys():
                    self._keep(member)  # a key that takes any value looks just like an unknown one
            elif name not in listed and (twin := self._twin(pattern, table, name, listed)):
                self.rows[member] = {"same_as": twin}
            else:
                self._visit(member, table.at(name))
        return sorted(members)

    def _twin(self, pattern: str, table: Table, name: str, siblings: list[str]) -> str | None:
        """The shape that a sibling borrows, if Codex names the same struct for both: a new hook event, say."""
        reactions = table.reactions(name)
        if any("expected struct" in reaction for reaction in reactions):
            for sibling in siblings:
                target = self._catalog[child(pattern, sibling)].get("same_as")
                if target and table.reactions(sibling) == reactions:
                    return str(target)
        return None

    def _examples(self, pattern: str, members: list[str]) -> dict[str, Any]:
        measured = merge({}, {key: row for key, row in self.rows.items() if is_below(key, pattern)})
        return {name: values.sample(measured, child(pattern, name)) for name in members}

    def _keep(self, pattern: str) -> None:
        self.rows[pattern] = {}
        self.rows.update({other: {} for other in self._catalog if is_below(other, pattern)})
