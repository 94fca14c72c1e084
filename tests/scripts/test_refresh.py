"""The parts of the catalog refresh that need no real program."""

import pytest

from scripts.real.releases import catalog_folder
from scripts.refresh.catalog import read_catalog, write_catalog
from scripts.refresh.claude.costs import Cost, cost_of
from scripts.refresh.claude.judge import Reading
from scripts.refresh.claude.schema import schema_rows
from scripts.refresh.claude.specimens import specimens
from scripts.refresh.claude.survey import fold_copies
from scripts.refresh.codex.judge import expected_words
from scripts.refresh.codex.values import integer_range
from scripts.refresh.compare import ABSENT, broken_references, differences, merge
from scripts.refresh.group_testing import culprits
from scripts.refresh.packed_strings import PackedStrings
from scripts.refresh.patterns import child, member_names, parent, steps

STRING = {"type": ["string"]}


def kinds(old, new):
    return [(difference.kind, difference.pattern) for difference in differences(old, new)]


def test_added_removed_and_retyped_keys_are_told_apart():
    old = {"gone": STRING, "same": STRING, "size": {"type": ["integer"], "maximum": 9}}
    new = merge(old, {"fresh": STRING, "same": STRING, "size": {"type": ["number"], "maximum": ABSENT}})
    assert kinds(old, new) == [("added", "fresh"), ("removed", "gone"), ("retyped", "size")]
    assert differences(old, new)[-1].detail == 'type ["integer"] -> ["number"]; maximum 9 -> none'


def test_a_surviving_row_keeps_what_was_not_measured():
    old = {"key": {"type": ["string"], "enum": ["a"], "secret": "always", "scopes": ["user"]}}
    new = merge(old, {"key": {"type": ["boolean"], "enum": ABSENT}})
    assert new == {"key": {"type": ["boolean"], "secret": "always", "scopes": ["user"]}}


def test_the_order_of_words_is_no_difference_and_is_kept():
    old = {"key": {"enum": ["b", "a"], "variant_required": {"x": ["q", "p"]}}}
    assert merge(old, {"key": {"enum": ["a", "b"], "variant_required": {"x": ["p", "q"]}}}) == old


@pytest.mark.parametrize(("was", "now"), [(1, True), (["a", "b"], ["b", "a"]), (None, ABSENT)])
def test_a_changed_default_is_a_difference(was, now):
    old = {"key": {"default": was}}
    assert kinds(old, merge(old, {"key": {"default": now}})) == [("retyped", "key")]


def test_new_rows_go_beside_their_siblings_and_old_ones_stay_in_place():
    old = dict.fromkeys(["", "z", "z.b", "z.b[]", "a"], STRING)
    survey = dict.fromkeys(["", "a", "m", "m.x", "z", "z.a", "z.b", "z.b[]", "z.c"], STRING)
    assert list(merge(old, survey)) == ["", "z", "z.a", "z.b", "z.b[]", "z.c", "a", "m", "m.x"]


def test_a_reference_to_a_removed_row_is_reported():
    catalogs = {
        "config": {"a": STRING, "b": {"same_as": "a"}},
        "requirements": {"c": {"same_as": "config:a"}, "d": {"same_as": "config:gone"}},
    }
    assert broken_references(catalogs) == ["requirements: d is the same as config:gone, which is gone"]


@pytest.mark.parametrize("name", ["codex/config", "codex/requirements", "claude/config"])
def test_a_survey_that_saw_no_change_rewrites_the_same_text(name, tmp_path):
    program, file = name.split("/")
    source = catalog_folder(program) / f"{file}.json"
    rows = read_catalog(source)
    write_catalog(tmp_path / "copy.json", merge(rows, rows))
    assert [path.name for path in tmp_path.iterdir()] == ["copy.json"]
    assert (tmp_path / "copy.json").read_text() == source.read_text()


def test_patterns_with_quotes_items_and_wildcards():
    pattern = child(child(child(child("", "notice"), "gpt-5.1"), "[]"), "*")
    assert pattern == 'notice."gpt-5.1"[].*'
    assert steps(pattern) == ["notice", "gpt-5.1", "[]", "*"]
    assert parent(parent(pattern)) == 'notice."gpt-5.1"'
    assert member_names(["a", "a.b", "a.*", "a.b.c", "ab.d"], "a") == ["b"]


def test_group_testing_finds_every_culprit_in_few_probes():
    probes = []

    def has_culprit(group):
        probes.append(group)
        return 3 in group or 900 in group

    assert culprits(range(1000), has_culprit) == [3, 900]
    assert len(probes) < 50


def test_a_name_is_guessed_from_the_known_one_packed_next_to_it():
    guesses = PackedStrings(b"\0xxhidden_oneknown_keyhidden_twoyy\0far_away_name").next_to(["known_key"])
    assert {"hidden_one", "hidden_two"} <= guesses
    assert "far_away_name" not in guesses


def test_words_are_read_from_a_codex_error():
    assert expected_words("unknown variant `zz`, expected one of `a`, `b-c`") == ["a", "b-c"]
    assert expected_words("invalid type: integer `1`, expected a string") == []


def test_an_integer_range_is_found_and_a_stricter_rule_is_kept_only_while_it_holds():
    def byte(value):
        return "" if 0 <= value <= 255 else "invalid value: integer, expected u8"

    def percentage(value):
        return byte(value) or ("too much" if value > 100 else "")

    assert integer_range(byte, {"maximum": 100}) == {"minimum": 0, "maximum": 255}
    assert integer_range(percentage, {"maximum": 100}) == {"minimum": 0, "maximum": 100}


def table(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def rows_of(**properties):
    return merge({}, schema_rows(table(**properties)))


def test_a_union_takes_the_loosest_rule_of_its_branches():
    text = {"type": "string"}
    rows = rows_of(
        count={"type": "integer", "exclusiveMinimum": 0, "maximum": 2**53 - 1},
        free={"anyOf": [{**text, "enum": ["a"]}, text]},
        theme={"anyOf": [{**text, "enum": ["dark"]}, {**text, "pattern": "^custom:"}, {"not": {}}]},
    )
    assert rows["count"] == {"type": ["integer"], "minimum": 1}
    assert rows["free"] == STRING
    assert rows["theme"] == {**STRING, "enum": ["dark"], "or_pattern": "^custom:"}


def test_a_tagged_union_becomes_variants():
    web = table(["type", "url"], type={"type": "string", "const": "web"}, url={"type": "string"})
    rows = rows_of(hook={"anyOf": [web, table(["type"], type={"type": "string", "const": "none"})]})
    assert rows["hook"]["variant_key"] == "type"
    assert rows["hook"]["variant_required"] == {"web": ["url"], "none": []}
    assert rows["hook.type"]["enum"] == ["web", "none"]
    assert rows["hook.url"]["variants"] == ["web"]


def test_a_copy_is_spelled_out_once_its_shape_differs():
    catalog = {"copy": {"same_as": "main"}}
    main = table(name={"type": "string"})
    alike = merge(catalog, fold_copies(catalog, schema_rows(table(main=main, copy=main))))
    assert alike["copy"] == {"same_as": "main"}
    assert "copy.name" not in alike
    apart = merge(catalog, fold_copies(catalog, schema_rows(table(main=main, copy=table(size={"type": "number"})))))
    assert apart["copy"] == {"type": ["object"]}
    assert "copy.size" in apart


@pytest.mark.parametrize(
    ("kept", "cost"),
    [
        (None, Cost("file")),
        ({"list": [{"name": "Zyname"}, {"name": 5}]}, Cost("kept")),
        ({"list": [{"name": "Zyname"}, {"name": ""}]}, Cost("becomes", 0, '""')),
        ({"list": [{"name": "Zyname"}, {}]}, Cost("key", 0)),
        ({"list": [{"name": "Zyname"}]}, Cost("key", 1)),
        ({"list": []}, Cost("key", 2, "[]")),
        ({}, Cost("key", 2)),
    ],
)
def test_the_cost_of_a_mistake_is_read_from_what_is_left(kept, cost):
    class Judge:
        def read(self, layer, document):
            is_spoiled = document == {"list": [{"name": "Zyname"}, {"name": 5}]}
            return Reading(kept if is_spoiled else document, {}, [])

    rows = rows_of(list={"type": "array", "items": table(name={"type": "string"})})
    assert cost_of(Judge(), "user", next(specimens(rows, "list[].name")), 5) == cost
