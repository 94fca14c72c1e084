"""Reading: where keys stand, what a syntax error says, and which slips are mended."""

import pytest

from cfgctl.formats import repairs
from cfgctl.formats.dialect import Dialect
from cfgctl.model import Code, Problem

TOML, JSON = Dialect("toml"), Dialect("json")


def problem_of(dialect, text):
    with pytest.raises(Problem) as raised:
        dialect.parse(text)
    return raised.value


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("dialect", "text", "line", "words"),
    [
        (TOML, 'a = 1\nb = "hunter2\nc = "x"\n', 2, "no closing quote"),
        (TOML, "a = 1\nb = 'hunter2\nc = 1\nd = 2\n", 2, "no closing quote"),
        (TOML, "b = 'hunter2\nc = 'x'\n", 1, "no closing quote"),
        (TOML, '# "\nb = """hunter2\nc = 1\n', 2, "no closing quote"),
        (TOML, "a = 1\nb = '''hunter2\nc = 1\n", 2, "no closing quote"),
        (TOML, 'a = 1\nb = "C:\\Users\\hunter2"\n', 2, "Windows path"),
        (TOML, 'b = "hunter2\\\nc = 1\n', 1, "Windows path"),
        (TOML, '"\\', 1, "Windows path"),
        (TOML, "a = 1\nb = hunter2\n", 2, "is not TOML"),
        (TOML, "a = 1\nb = 2hunter2\n", 2, "where the line should end"),
        (TOML, "a = 1\nb = \u201chunter2\u201d\n", 2, "typographic"),
        (TOML, 'a = 1\nb = "hunter2\x00"\n', 2, "control character"),
        (TOML, 'a = 1\na = "hunter2"\n', 2, "set twice"),
        (TOML, 'a = 1\na = [\n  "hunter2",\n]\n', 2, "set twice"),
        (TOML, 'a = 1\na = """\nhunter2\n"""\n', 2, "set twice"),
        (TOML, "t = {\n  a = 1,\n  a = [\n  ],\n}\n", 3, "set twice"),
        (TOML, "[a]\n\n[a]\n", 3, "written twice"),
        (TOML, "a = {}\na.b = [\n]\n", 2, "written twice"),
        (TOML, 'a = [\n  "hunter2"\n\n', 2, "closing bracket"),
        (TOML, "a = 1\nb = 2 // hunter2\n", 2, "not a TOML comment"),
        (TOML, "\ufeff; hunter2\n", 1, "not a TOML comment"),
        (TOML, "a = 1\nb: hunter2\n", 2, "neither"),
        (TOML, "a = 1\rb = 2", 1, "carriage return"),
        (TOML, "a = 1\nb = [9223372036854775808]\n", 2, "64 bits"),
        (JSON, '{\n  "a": "hunter2",\n}\n', 2, "trailing comma"),
        (JSON, '{\n  // hunter2\n  "a": 1\n}\n', 2, "comment"),
        (JSON, '{\n  "a": "C:\\hunter2"\n}\n', 2, "Windows path"),
        (JSON, "{\n  \"a\": 'hunter2'\n}\n", 2, "double quotes"),
        (JSON, '{\n  "a": "hunter2\n}\n', 2, "no closing quote"),
        (JSON, '{\n  "a": hunter2\n}\n', 2, "is not JSON"),
        (JSON, "{\n  hunter2: 1\n}\n", 2, "name in double quotes"),
        (JSON, '{\n  "a" = "hunter2"\n}\n', 2, "colon"),
        (JSON, '{\n  "a": "NaN",\n  "b": NaN\n}\n', 3, "not a JSON value"),
        (JSON, '{\n  "a": 1\n  "b": "hunter2"\n}\n', 3, "comma"),
        (JSON, '{\n  "a": "hunter2"\n\n', 2, "ends before"),
        (JSON, "{}\nhunter2\n", 2, "follows"),
        (JSON, '["hunter2"]', 1, "not a JSON object"),
        (JSON, "\n", 1, "empty"),
    ],
)
def test_a_syntax_error_names_its_line_and_no_value(dialect, text, line, words, newline):
    text = text.replace("\n", newline)
    problem = problem_of(dialect, text)
    assert words in problem.message
    assert "hunter2" not in f"{problem.message} {problem.hint}"
    assert problem.offset <= len(text)
    assert text.count("\n", 0, problem.offset) + 1 == line


@pytest.mark.parametrize(
    ("dialect", "text"),
    [(TOML, "a = " + "[" * 5000), (TOML, "a." * 200 + "a = 1"), (JSON, '{"a":' * 200 + "1" + "}" * 200)],
    ids=["brackets", "dots", "braces"],
)
def test_endless_nesting_is_over_the_limit(dialect, text):
    assert problem_of(dialect, text).code is Code.OVER_LIMIT


def test_the_forgiving_dialect_reads_as_node_does():
    node = Dialect("json", forgiving=True)
    assert node.parse(" \n") == ({}, False)
    assert repr(node.parse(node.decode('\ufeff{"a": 2, "a": 1.0}'.encode("utf-16-le")))) == "({'a': 1}, True)"


def test_a_byte_order_mark_can_be_an_error():
    assert "byte order mark" in problem_of(Dialect("json", mark=False), "\ufeff{}").message


@pytest.mark.parametrize(
    ("dialect", "marked", "key"),
    [
        (TOML, 'p = """\n[t]\nx = 1\n"""\n[t]\n  →x = 1\n', ("t", "x")),
        (TOML, "[[h]]\n[t]\n[[h]]\n→[h.s]\n", ("h", 1, "s")),
        (TOML, "a = [ # ]\n  '[', →{ b = 1 },\n]\n", ("a", 1)),
        (TOML, "t = { b = 1, →a.x = 1 }\n", ("t", "a", "absent")),
        (JSON, '{"a": 1, →"\\u0061": 2}', ("a",)),
        (JSON, '\ufeff{"a": ["]", →[]]}', ("a", 1)),
    ],
)
def test_a_key_is_located(dialect, marked, key):
    assert dialect.reader.outline(marked.replace("→", "")).offset(key) == marked.index("→")


@pytest.mark.parametrize(
    ("syntax", "before", "after"),
    [
        ("json", '{"a": [1,\n], "b": ",]",}', '{"a": [1\n], "b": ",]"}'),
        ("json", '{"a": "C:\\Users\\me"}', '{"a": "C:\\\\Users\\\\me"}'),
        ("toml", 'a = "C:\\Users" # "C:\\x"\nb = \'"C:\\x"\'\n', 'a = "C:\\\\Users" # "C:\\x"\nb = \'"C:\\x"\'\n'),
    ],
)
def test_a_slip_is_mended_outside_strings_and_comments(syntax, before, after):
    assert repairs.repair(syntax, before)[0] == after
    assert repairs.repair(syntax, after) == (after, [])


def test_long_runs_are_read_to_their_end():
    run = 100_000
    text = "a" + " " * run + "= 1\n" + "# c\n" * run + "z = 1"
    assert TOML.reader.outline(text).offset(("z",)) == text.index("z")
    for syntax in "toml", "json":
        assert repairs.repair(syntax, '"' + '\\"' * run)[1] == []
