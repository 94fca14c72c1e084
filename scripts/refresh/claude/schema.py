"""The JSON Schema that Claude Code derives from its own validator, as catalog rows."""

import json
from typing import Any

from scripts.real.sandbox import Sandbox
from scripts.refresh.catalog import Row, Rows
from scripts.refresh.compare import ABSENT
from scripts.refresh.patterns import ANY_NAME, ITEM, child

Schema = dict[str, Any]

_HEADING = "## Full Settings JSON Schema"
_LARGEST_SAFE_INTEGER = 2**53 - 1  # the validator's bound on every integer
# For each limit: the types that it applies to, and how to find the loosest among the branches of a union.
_LIMITS = {
    "minimum": (("integer", "number"), min),
    "exclusiveMinimum": (("integer", "number"), min),
    "maximum": (("integer", "number"), max),
    "minLength": (("string",), min),
    "maxLength": (("string",), max),
    "minItems": (("array",), min),
    "maxItems": (("array",), max),
}


def fetch_schema() -> Schema:
    """The built-in update-config skill puts the schema into its prompt, which is saved before the login is missed."""
    with Sandbox() as sandbox:
        sandbox.run("claude", "-p", "/update-config")
        for transcript in (sandbox.root / "home").rglob("*.jsonl"):
            for line in transcript.read_bytes().splitlines():
                if _HEADING.encode() in line:
                    prompt = "".join(block.get("text", "") for block in json.loads(line)["message"]["content"])
                    text = prompt.partition(_HEADING)[2]
                    return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    raise LookupError("this release does not put its settings schema into the prompt of /update-config")


def schema_rows(schema: Schema) -> Rows:
    rows: Rows = {}
    _add_rows(rows, "", [schema])
    return {**rows, "": {}}


def _add_rows(rows: Rows, pattern: str, schemas: list[Schema]) -> None:
    branches = [branch for schema in schemas for branch in _branches(schema)]
    objects = [branch for branch in branches if branch.get("type") == "object"]
    tag = _tag(objects)
    rows[pattern] = {**_types(branches), **_words(branches), **_limits(branches), **_object_rules(objects, tag)}
    if items := [branch["items"] for branch in branches if branch.get("items")]:
        _add_rows(rows, child(pattern, ITEM), items)
    for name in dict.fromkeys(name for branch in objects for name in branch.get("properties", {})):
        holders = [branch for branch in objects if name in branch.get("properties", {})]
        member = child(pattern, name)
        _add_rows(rows, member, [branch["properties"][name] for branch in holders])
        rows[member]["variants"] = _variants(holders, tag) if tag and name != tag else ABSENT
    if entries := [branch["additionalProperties"] for branch in objects if _is_map(branch)]:
        _add_rows(rows, child(pattern, ANY_NAME), entries)


def _branches(schema: Schema) -> list[Schema]:
    if union := schema.get("anyOf") or schema.get("oneOf"):
        return [branch for part in union for branch in _branches(part)]
    if "not" in schema:  # JavaScript's undefined
        return []
    if schema.get("type") == "integer" and "exclusiveMinimum" in schema:
        rest = {field: value for field, value in schema.items() if field != "exclusiveMinimum"}
        return [{**rest, "minimum": schema["exclusiveMinimum"] + 1}]
    if type(constant := schema.get("const")) is int:
        return [{"type": "integer", "minimum": constant, "maximum": constant}]
    return [{**schema, "enum": [constant]} if "const" in schema else schema]


def _is_map(branch: Schema) -> bool:
    return isinstance(branch.get("additionalProperties"), dict) and not branch.get("properties")


def _types(branches: list[Schema]) -> Row:
    types = {branch.get("type") for branch in branches}
    if None in types or not types:
        return {"type": ABSENT}
    return {"type": sorted(map(str, types - {"integer"} if "number" in types else types))}


def _words(branches: list[Schema]) -> Row:
    strings = [branch for branch in branches if branch.get("type") == "string"]
    words = list(dict.fromkeys(word for branch in strings for word in branch.get("enum", [])))
    patterns = {branch.get("pattern") for branch in strings if "enum" not in branch}
    row: Row = dict.fromkeys(("enum", "pattern", "or_pattern"), ABSENT)
    if None not in patterns:
        row["enum"] = words or ABSENT
        row["or_pattern" if words else "pattern"] = "|".join(sorted(map(str, patterns))) or ABSENT
    return row


def _limits(branches: list[Schema]) -> Row:
    row: Row = {}
    for field, (types, loosest) in _LIMITS.items():
        limits = [branch.get(field) for branch in branches if branch.get("type") in types]
        bounds = [limit for limit in limits if limit is not None and abs(limit) != _LARGEST_SAFE_INTEGER]
        row[field] = loosest(bounds) if bounds and len(bounds) == len(limits) else ABSENT
    return row


def _object_rules(objects: list[Schema], tag: str | None) -> Row:
    first, *others = [branch.get("required", []) for branch in objects] or [[]]
    by_variant = {
        variant: [name for name in branch["required"] if name != tag]
        for branch in objects
        for variant in (_variants([branch], tag) if tag else [])
    }
    return {
        "required": [name for name in first if all(name in other for other in others)] or ABSENT,
        "variant_key": tag or ABSENT,
        "variant_required": by_variant or ABSENT,
        "names": [name for branch in objects for name in branch.get("propertyNames", {}).get("enum", [])] or ABSENT,
    }


def _tag(objects: list[Schema]) -> str | None:
    """The member whose constant value tells the objects of a union apart."""
    for name in objects[0].get("required", []) if len(objects) > 1 else []:
        if all(name in branch.get("required", []) for branch in objects):
            constants = [branch["properties"][name].get("const") for branch in objects]
            if len(set(constants)) > 1:
                return str(name)
    return None


def _variants(objects: list[Schema], tag: str) -> list[str]:
    constants = (branch["properties"][tag].get("const") for branch in objects)
    return list(dict.fromkeys(filter(None, constants)))
