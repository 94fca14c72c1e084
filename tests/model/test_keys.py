import pytest

from cfgctl.model import MISSING, Refused, keys


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("model", ("model",)),
        ("a . b", ("a", "b")),
        ('projects."/a/b.c".trust_level', ("projects", "/a/b.c", "trust_level")),
        ("projects.'C:\\x'", ("projects", "C:\\x")),
        ('"\\u00e9\\""', ('é"',)),
        ('a.""', ("a", "")),
        ("$schema", ("$schema",)),
        ("enabledPlugins.tool@market", ("enabledPlugins", "tool@market")),
    ],
)
def test_a_key_is_read_in_dotted_syntax(text, key):
    assert keys.parse(text) == key


@pytest.mark.parametrize("text", ["", ".", "a.", ".a", "a..b", "a b", "a=1", '"a', '"a"b', '"C:\\qx"', "a\n"])
def test_a_malformed_key_is_refused(text):
    with pytest.raises(Refused, match="is not a key"):
        keys.parse(text)


def test_a_printed_key_quotes_only_what_needs_it():
    assert keys.dotted(("hooks", 0, "a.b", "", "\x7f")) == 'hooks[0]."a.b".""."\\u007f"'


@pytest.mark.parametrize("key", [("b",), ("a", 1), ("a", "0"), ("a", 0, "x", "y")])
def test_an_absent_key_is_missing(key):
    assert keys.dig({"a": [{"x": None}]}, key) is MISSING


def test_null_is_a_value():
    assert keys.dig({"a": [{"x": None}]}, ("a", 0, "x")) is None


def test_a_star_matches_names_and_items():
    data = {"a": {"x": [1, 2], "y": 3}}
    assert list(keys.expand(("a", "*", "*"), data)) == [(("a", "x", 0), 1), (("a", "x", 1), 2)]


def test_lists_and_empty_tables_are_leaves():
    assert list(keys.leaves({"a": {"b": [{"c": 1}], "d": {}}})) == [(("a", "b"), [{"c": 1}]), (("a", "d"), {})]


@pytest.mark.parametrize(("a", "b"), [(1, True), (1, 1.0), ([0], [False]), ({"a": None}, {"b": None}), ([], {})])
def test_values_of_different_types_differ(a, b):
    assert not keys.same(a, b)


def test_order_and_nan_make_no_difference():
    assert keys.same({"a": float("nan"), "b": 1}, {"b": 1, "a": float("nan")})
