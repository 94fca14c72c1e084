"""What an edit looks like. tests/fuzz/test_splice.py checks the same promises on random documents."""

import pytest

from cfgctl.formats import editor, edits
from cfgctl.formats.dialect import Dialect
from cfgctl.formats.edits import Edit
from cfgctl.formats.toml.editor import TomlEditor
from cfgctl.model import Refused, keys

TOML, JSON = Dialect("toml"), Dialect("json", forgiving=True)


def put(key, value):
    return Edit(keys.parse(key), value)


def drop(key, *position):
    return Edit((*keys.parse(key), *position))


def move(was, key, value):
    return Edit(keys.parse(key), value, keys.parse(was))


def edited(dialect, text, *changes, remarks=None):
    return editor.edit(dialect, text, dialect.parse(text)[0], changes, remarks)[0]


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table)


ADDITIONS = {
    "above the first header and its comment": ("# t\n[t]\n", put("m", 1), "m = 1\n\n# t\n[t]\n"),
    "below the schema line": ("#:schema s\n[t]\n", put("m", 1), "#:schema s\nm = 1\n\n[t]\n"),
    "apart from a loose comment": ("# note\n", put("m", 1), "# note\n\nm = 1\n"),
    "after an unended line": ("[t]\nx = 1 # c", put("t.y", 2), "[t]\nx = 1 # c\ny = 2\n"),
    "spaced like its neighbour": ("[t]\n\tx=1\n", put("t.y", 2), "[t]\n\tx=1\n\ty=2\n"),
    "dotted beside dotted": ("a.x = 1\nm = 1\n", put("a.b.y", 2), "a.x = 1\na.b.y = 2\nm = 1\n"),
    "dotted in braces": ("t = { a.x = 1, b = 1 }", put("t.a.y", 2), "t = { a.x = 1, a.y = 2, b = 1 }"),
    "a parent without a header": ("# r\n[a.r]\n", put("a.n", 4), "[a]\nn = 4\n\n# r\n[a.r]\n"),
    "a table by its siblings": ("[s.a]\n\n# t\n[t]\n", put("s.b.x", 1), "[s.a]\n\n[s.b]\nx = 1\n\n# t\n[t]\n"),
    "an indented table": ("  [s.a]\n    x = 1\n", put("s.b.x", 2), "  [s.a]\n    x = 1\n\n  [s.b]\n    x = 2\n"),
    "two tables after a gap": ("m = 1\n\n", put("a.x", 1), put("b.x", 1), "m = 1\n\n[a]\nx = 1\n\n[b]\nx = 1\n"),
    "an item under a header": ("[[h]]\n[t]\n", put("h", [{}, {"x": 1}]), "[[h]]\n\n[[h]]\nx = 1\n\n[t]\n"),
    "items around comments": (
        "l = [\n  # a\n  'a' # b\n]\n",
        put("l", ["z", "a", "b"]),
        "l = [\n  'z',\n  # a\n  'a', # b\n  'b'\n]\n",
    ),
    "an item in a tight list": ("l = [1,2,]", put("l", [1, 2, 3]), "l = [1,2,3,]"),
    "items in empty lines": ("l = [\n    # none\n]", put("l", [1, 2]), "l = [\n    # none\n    1,\n    2,\n]"),
    "escapes of TOML 1.0": ("", put("s", "\x1b\x7f"), 's = "\\u001b\\u007f"\n'),
}
REPLACEMENTS = {
    "only the value": ("  m  =  'a'  # c\n", put("m", "b"), "  m  =  'b'  # c\n"),
    "an equal value": ("n = 1_000\n", put("n", 1000), "n = 1_000\n"),
    "true is not one": ("x = 1\n", put("x", True), "x = true\n"),
    "lines stay lines": ('s = """\nold\n"""\n', put("s", "a\nb\n"), 's = """\na\nb\n"""\n'),
    "comments inside": ("l = [ # c\n  1]\n", put("l", 5), "# c\nl = 5\n"),
    "comments after a string": ('l = ["""\n""", [ # c\n]]', put("l", ["", 5]), '# c\nl = ["""\n""", 5]'),
    "a key below a list": ("l = [1]\n", put("l.x", 1), "l = { x = 1 }\n"),
    "the only table, with CRLF": ("\ufeff[t]\r\n", put("t", 1), "\ufefft = 1\r\n"),
    "an item like the next": ("l = [\n1, # a\n2, # b\n]", put("l", [2, 2]), "l = [\n2, # a\n2, # b\n]"),
    "a number among headers": ("[[h]]\n" * 9, put("h", [1, *[{}] * 9]), "h = [1" + ", {}" * 9 + "]\n"),
}
REMOVALS = {
    "comments stay apart": ("# a\na = 1 # b\nm = 2\n", drop("a"), "# a\n# b\n\nm = 2\n"),
    "an item's comment too": ("l = [\n  1, # a\n  2,\n]", drop("l", 0), "l = [\n  # a\n\n  2,\n]"),
    "a string that ends like a comment": ('s = """\n# x"""\na = 1\nb = 1', drop("a"), 's = """\n# x"""\nb = 1'),
    "a table with its last key": ("m = 1\n\n[t]\nx = 1\n", drop("t.x"), "m = 1\n"),
    "a header that its subtable implies": ("[a]\nn = 4\n\n[a.r]\n", drop("a.n"), "[a.r]\n"),
    "not a header with a comment": ("# a\n[a]\nn = 4\n\n[a.r]\n", drop("a.n"), "# a\n[a]\n\n[a.r]\n"),
    "two tables at the top": ("[a]\n\n[b]\n\n[c]\n", drop("a"), drop("b"), "[c]\n"),
    "one comma": ("t = { a = 1, b = 2, c = 3 }", drop("t.b"), "t = { a = 1, c = 3 }"),
    "no trailing comma is left": ("l = [\n  1,\n  2\n]", drop("l", 1), "l = [\n  1\n]"),
    "commas that start lines": ("l = [ 1\n, 2\n, 3\n]", drop("l", 1), "l = [ 1\n, 3\n]"),
    "a bracket that ends a line": ("l = [1,\n     2]", drop("l", 1), "l = [1]"),
    "a bracket below a comment": ("l = [1, # a\n  2]", drop("l", 1), "l = [1 # a\n  ]"),
}
MOVES = {
    "a new name in place": ("a = 1 # c\nm = 2\n", move("a", "b", 1), "b = 1 # c\nm = 2\n"),
    "a table in place": ("# c\n[a]\n[m]\n[a.s]\n", move("a", "b", {"s": {}}), "# c\n[b]\n[m]\n[b.s]\n"),
    "to the top": ("[f]\n# a\nw = 'x'  # b\ng = 1\n", move("f.w", "w", "x"), "# a\nw = 'x'  # b\n\n[f]\ng = 1\n"),
    "a list with comments": ("w = [\n  1, # a\n]\n", move("w", "z.w", [1]), "[z]\nw = [\n  1, # a\n]\n"),
    "into braces": ("z = { a = 1 }\n# a\nw = 1\n", move("w", "z.w", 1), "# a\nz = { a = 1, w = 1 }\n"),
    "dotted keys": ("# a\nw.x = 1 # b\n", move("w", "z.w", {"x": 1}), "[z.w]\n# a\nx = 1 # b\n"),
    "a swap": ("a = 1 # x\nb = 2 # y\n", move("a", "b", 1), move("b", "a", 2), "a = 2 # y\nb = 1 # x\n"),
}
JSON_EDITS = {
    "a blank file": ("\r\n", put("a", 1), '{\r\n  "a": 1\r\n}\r\n'),
    "an empty object": ("{}", put("a", [1]), '{\n  "a": [\n    1\n  ]\n}'),
    "tabs": ('{\n\t"m": 1\n}\n', put("a.b", 1), '{\n\t"m": 1,\n\t"a": {\n\t\t"b": 1\n\t}\n}\n'),
    "one line": ('{"m": 1}', put("a", [1, 2]), '{"m": 1, "a": [1, 2]}'),
    "no spaces": ('{"m":1}', put("a.b", [1, 2]), '{"m":1,"a":{"b":[1,2]}}'),
    "one-line items": ('{"a": [\n  {"x": 1}\n]}', put("a", [{"x": 1}] * 2), '{"a": [\n  {"x": 1},\n  {"x": 1}\n]}'),
    "a float that Node reads as whole": ('{"a": 1}', put("a", [2.0]), '{"a": [2]}'),
    "every copy of a name": ('{\n  "a": 1,\n  "b": 2,\n  "a": 3\n}', drop("a"), '{\n  "b": 2\n}'),
    "the last item": ('{\n  "a": [\n    1\n  ]\n}', drop("a", 0), '{\n  "a": []\n}'),
    "a new name in place": ('{"a": 1.50, "m": 2}', move("a", "b", 1.5), '{"b": 1.50, "m": 2}'),
}


@cases(ADDITIONS | REPLACEMENTS | REMOVALS | MOVES)
def test_a_toml_edit(case):
    before, *changes, after = case
    assert edited(TOML, before, *changes) == after


@cases(JSON_EDITS)
def test_a_json_edit(case):
    before, *changes, after = case
    assert edited(JSON, before, *changes) == after


def test_remarks_go_above_new_keys_only():
    remarks = {key: (["# why"], "") for key in [("a",), ("t", "b"), ("absent",)]}
    assert edited(TOML, "a = 1\n", put("a", 2), put("t.b", 1), remarks=remarks) == "a = 2\n\n[t]\n# why\nb = 1\n"


@pytest.mark.parametrize(("dialect", "value"), [(TOML, None), (TOML, 2**63), (JSON, float("nan"))])
def test_a_value_that_the_format_lacks_is_refused(dialect, value):
    with pytest.raises(Refused):
        edited(dialect, "", put("a", value))


def test_positions_are_those_before_any_edit():
    data = {"l": [1, 2, 3]}
    assert edits.apply(data, [drop("l", 0), drop("l", 1), Edit(("l", 2), 4)]) == {"l": [4]}
    assert data == {"l": [1, 2, 3]}


def extracted(text, key):
    rest, texts = TomlEditor(text, TOML.parse(text)[0], {}).extract([keys.parse(key)])
    return rest, texts.get(keys.parse(key), "")


def test_a_table_is_split_off_with_its_comments():
    table = "# day\n[p.w]\nm = 2 # agreed\n\n# loose\n\n[p.w.f]\ng = 1\n# h = 1\n"
    rest, own = extracted(f"m = 1\n\n{table}\n# quick\n[p.q]\n", "p.w")
    assert rest == "m = 1\n\n# quick\n[p.q]\n"
    assert own == "# day\nm = 2 # agreed\n\n# loose\n\n[f]\ng = 1\n# h = 1\n"


@pytest.mark.parametrize("text", ["p = { w = { m = 1 } }\n", "p.w.m = 1\n"])
def test_a_table_without_a_header_is_not_split_off(text):
    assert extracted(text, "p.w") == (text, "")
