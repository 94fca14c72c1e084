"""Which rule files load, and which rule decides a command. The live tests put the same tables to Codex."""

from tests.programs.codex.cases.common import WORKTREE, Case
from tests.support.places import CODEX, REQUIREMENTS, TRUSTED
from tests.support.world import Link

RULES = "home/.codex/rules/"
ALLOW, FORBID = 'prefix_rule(["echo"])\n', 'prefix_rule(["echo", "no"], "forbidden")\n'


def required(pattern, more='decision = "forbidden"'):
    return {REQUIREMENTS: f"[rules]\nprefix_rules = [{{ pattern = [{pattern}], {more} }}]\n"}


GOOD_RULES = [
    "", 'prefix_rule(["a"])', 'prefix_rule(["a"])\r\nprefix_rule(["a"])', 'def f(x):\n    prefix_rule([x])\n\nf("a")',
    "x: int = 1", 'def f(x: list[str]) -> None:\n    prefix_rule(x)\nf(["a"])', '[prefix_rule([x]) for x in ["a"]]',
    '(lambda: prefix_rule(["a"]))()', "prefix_rule = 1", "def prefix_rule(x):\n    pass\nprefix_rule(1)",
    'p = prefix_rule\np(["a"])', 'prefix_rule(*[["a"]], **{"decision": "allow"})',
    'x = ["a"]\nprefix_rule(x)\nx.append("b")', 'prefix_rule({"a": 1}.keys())', 'prefix_rule("a b".split())',
    'prefix_rule([""])', 'prefix_rule(["a(b"])', 'prefix_rule(["a"], "allow", [], [], "x", True)',
    'prefix_rule(["a"], match=["/x/a", "./a", "x/a"])', 'prefix_rule(["a"], match=["a/"])',
    'prefix_rule(["a"], match=["a/."])', 'prefix_rule(["a"], match=["~/a"])',
    'prefix_rule(["a"], match=["/x/../y/a"])\nhost_executable("a", ["/y/a"])',
    'prefix_rule(["a"], match=["//y/a"])\nhost_executable("a", ["/y/a"])',
    'prefix_rule(["a"], match=["/X/A"], canonical_matching=True)',
    'prefix_rule(["\xdf"], match=["SS"], canonical_matching=True)',
    'prefix_rule(["é"], match=["\xc9"], canonical_matching=True)', 'prefix_rule(["a", "b c"], match=[\'a "b c"\'])',
    'prefix_rule(["a", "b c"], match=["a \'b c\'"])', 'prefix_rule(["a", "b c"], match=[\'a b\\\\ c\'])',
    'prefix_rule(["a", "b c"], match=[\'a b" "c\'])', 'prefix_rule(["a", "b c"], match=[\'a "b c" #"\'])',
    'prefix_rule(["a", "b c"], match=[\'a #x\\n"b c"\'])', 'prefix_rule(["a", "b c"], match=[\'a \\\\\\n"b c"\'])',
    'prefix_rule(["a", "b c"], match=[\'a "b \\\\\\nc"\'])', 'prefix_rule(["a", "b c"], match=[\'a\\t"b c"\'])',
    'prefix_rule(["a", "b c"], match=[\' a  "b c" && d\'])', 'prefix_rule(["a", "$x"], match=[\'a "\\\\$x"\'])',
    'prefix_rule(["a", "`"], match=[\'a "\\\\`"\'])', 'prefix_rule(["a", ""], match=["a \'\'"])',
    'host_executable("a", [])', 'host_executable("a", ["/x/a"])', 'host_executable("a", ["/x/a/"])',
    'host_executable("a", ["/x/a/b/.."])', 'host_executable(name="a", paths=["/a"])',
    'network_rule(\'a.test\', "https", "deny")', 'network_rule(\' a.test \', "https", "deny")',
    'network_rule(\'a.test:443\', "https", "deny")', 'network_rule(\'a:b\', "https", "deny")',
    'network_rule(\'[::1]\', "https", "deny")', 'network_rule(\'[::1]:80\', "https", "deny")',
    'network_rule(\':80\', "https", "deny")', 'network_rule(\'::1\', "https", "deny")',
    'network_rule(\'u@a\', "https", "deny")', 'network_rule("a", "https_connect", "prompt")',
    'network_rule("a", "http-connect", "forbidden")', "x = 1.5\ny = 1 << 100\nz = 0x1f", "x = 1; y = 2", "x = 1\nx = 2",
    "x = 1\nx += 2", "def f(a, *, b):\n    pass", "x = ...", 'x = "\x00"',
    'if type(prefix_rule) != "function":\n    fail("x")',
]  # fmt: skip
BAD_RULES = {  # by the line of the error
    1: [
        'prefix_rule(["a"])\rprefix_rule(["a"])', '\ufeffprefix_rule(["a"])', 'x = 1\nprefix_rule(["a"]\n',
        'load("a.star", "b")', "import os", "while True:\n    pass", "print(1)", "struct(a=1)", "json.encode(1)",
        "set([1])", "map(str, [])", "call_stack()", "record(1)", "if True:\n\tpass", "x =\t1", 'x = "a" "b"',
        'fail("stop")', "x: str = 1", "prefix_rule([len])", 'prefix_rule([{"a": 1}])', "prefix_rule([1])",
        "prefix_rule([None])", "prefix_rule(range(3))", 'prefix_rule("a".elems())', 'prefix_rule(("a",))',
        'prefix_rule([("a", "b")])', 'prefix_rule([["a", ["b"]]])', "prefix_rule([[]])", "prefix_rule([])",
        'prefix_rule("a")', "prefix_rule()", 'prefix_rule(["a"], None)', 'prefix_rule(["a"], justification=None)',
        'prefix_rule(["a"], justification=" ")', 'prefix_rule(["a"], "allow", [], [], "x", True, 1)',
        'prefix_rule(["a"], pattern=["a"])', 'prefix_rule(["a"], canonical_matching=1)',
        'prefix_rule(["a"], reason="x")', 'prefix_rule(["a"], "Allow")', 'prefix_rule(["a"], "prompt-user")',
        'prefix_rule(["a"], match="a")', 'prefix_rule(["a"], match=[["a", 1]])', 'prefix_rule(["a"], match=[[]])',
        'prefix_rule(["a"], match=[("a",)])', 'prefix_rule(["a"], match=["b"])',
        'prefix_rule(["a"], not_match=["a b"])', 'prefix_rule(["a"], not_match=["/x/a"])',
        'prefix_rule(["a"], match=["/x/a"])\nhost_executable("a", ["/y/a"])',
        'prefix_rule([])\nhost_executable("", [])', 'prefix_rule([])\nfail("x")',
        'prefix_rule(["a", "b c"], match=[\'a "b c"#\'])', 'prefix_rule(["a", "b c"], match=[\'a "b c\'])',
        'prefix_rule(["a", "b c"], match=[\'a "b c" \\\\\'])', 'prefix_rule(["a", "b c"], match=[\'a "b\\\\ c"\'])',
        'prefix_rule(["a", "b c"], match=[\'a\\r"b c"\'])', 'prefix_rule(["a", "b c"], match=[\'a\\xa0"b c"\'])',
        'prefix_rule(["a", "b c"], match=[\'\'])', 'prefix_rule(["a", "b c"], match=[\'# a\'])',
        'prefix_rule(["a"], match=["a \'\\\\\'\'"])', 'prefix_rule(["a", "\\\\"], match=["a \'\\\\\\\\\'"])',
        'host_executable("a", ["a"])', 'host_executable("a", ["~/a"])', 'host_executable("a", ["/x/b"])',
        'host_executable("x/a", [])', 'host_executable(".", [])', 'host_executable("..", [])',
        'host_executable("", [])', 'host_executable("a")', 'host_executable("a", "/x/a")', 'host_executable("a", [1])',
        'network_rule(\'*.test\', "https", "deny")', 'network_rule(\'https://a\', "https", "deny")',
        'network_rule(\'a/b\', "https", "deny")', 'network_rule(\'a b\', "https", "deny")',
        'network_rule(\'a\\tb\', "https", "deny")', 'network_rule(\'\', "https", "deny")',
        'network_rule(\'.\', "https", "deny")', 'network_rule(\'[::1\', "https", "deny")',
        'network_rule(\'[::1]x\', "https", "deny")', 'network_rule(\'[]\', "https", "deny")',
        'network_rule("a", "HTTP", "allow")', 'network_rule("a", "tcp", "allow")', 'network_rule("a", "http")',
        'network_rule("a", "http", "ask")', 'network_rule("a", "http", "allow", "")', "prefix_rule([1 << 100])",
        "x = 1 // 0", "é = 1", "def f(a, /):\n    pass", "x = 1 is 1", "assert True", "return", "x = 1 < 2 < 3",
        "  x = 1", 'x = "a\n"', "x = 2 ** 3", "x = {1, 2}", "isinstance(1, int)",
    ],
    2: [
        "def f(x):\n    prefix_rule([x])\n\nf(1)", 'def f(x):\n    x + "a"\n\nf(1)', "def f():\n    nowhere()\n",
        '\nload("fronts", "prefix_rule")', "x = [\n\t1]", "def f():\n    f()\nf()",
        'prefix_rule(["a"], match=["b"])\nprefix_rule([])',
    ],
    3: [
        '\n\nprefix_rule(\n["a"],\n"deny")', "def f(x: str):\n    pass\nf(1)", "x = []\nx.append(x)\nprefix_rule(x)",
    ],
}  # fmt: skip
# Expressions that give "a".
GOOD_STRINGS = [
    'f"{x}"', 'f"{ x }"', 'f"{x.lower()}"', 'f"{d[\'k\']}"', 'f"{d["k"]}"', 'f"{x!s}"', 'f"{x!r}"[1]', 'f"{x + \'\'}"',
    'f"{{{x.lower()}}}"[1]', 'f"""{x.lower()}"""', "f'{x[0]}'", 'fr"{x.lower()}"', 'f"{x if x != 1 else 2}"',
    'f"{x[0:1]}"', 'f"{ {1: x}[1] }"', 'f"{x.lower()}{x}"[0]', 'f"{f\'{x.lower()}\'}"', 'r"a"', '"\\x61"', '"\\141"',
    '"%s" % x', '"{}".format(x)', 'x.removeprefix("b")', '"\\q"[0:0] + x', 'f"{x.upper()!s}".lower()',
    'f"\\x61{x[1:]}"',
]  # fmt: skip
BAD_STRINGS = [
    'f"{x:>1}"', 'f"{}"', 'f"{x"', 'f"}"', 'rf"{x}"', 'F"{x}"', 'f"{x, x}"[2]', 'f"{nowhere}"', 'f"{x=}"', 'b"a"',
]  # fmt: skip

POLICY = """
prefix_rule(["echo"])
prefix_rule(["true"])
prefix_rule(["echo", "no"], "forbidden")
prefix_rule(["echo", "ask"], "prompt")
prefix_rule(["echo", "a b"], "forbidden")
prefix_rule(["export"], "prompt")
prefix_rule(["id"], "prompt")
host_executable("id", ["/usr/bin/id", "$ROOT/repo/bin/id"])
prefix_rule(["/bin/echo", "no", "way"], "prompt")
"""
SCRIPTS = {
    "allow": [
        "echo", "echo n\\\no", "echo && true", 'echo " no"', 'echo "\nno"',
    ],
    "prompt": [
        "echo || echo ask", "pwd; echo ask", "/bin/echo no way", "/usr/bin/id", "bin/id", "./bin/../bin/id",
    ],
    "forbidden": [
        "echo no", 'echo "no"', "echo 'no'", 'echo n"o"', "echo ''no", 'echo ""no', 'echo "a b"', 'echo no "*"',
        "echo no a=b", 'echo no --k="a b"', "echo no a@b:c,d+e%!", "echo no !", "echo no é", "echo no 12", "echo no -1",
        "echo no 1.5", "echo no 0x1f", 'echo no "a\\nb"', 'echo no "a\nb"', "echo no 'a\\b'", "echo \\\nno",
        "echo \\\n no", 'echo no ""', "echo && echo no", "echo; echo no;", "echo | echo no", "echo\necho no",
        "echo\n\necho no\n", "echo\r\necho no", "echo no\r", "echo\tno", "/bin/echo no", "./echo no", "test a; echo no",
        'echo no a"b"\'c\'1', "echo no -", 'echo no " "', 'echo no "\\a"', "a:b; echo no", "a+b x; echo no",
        'echo no "!"',
    ],
    None: [
        "echo no ''''",
        "echo a\\ b", '"echo" no', "'echo' no", 'ec"ho" no', "echo no > /dev/null", "echo no 2>&1", "X=1 echo no",
        "X=1", "echo no $X", 'echo no "$X"', 'echo no "$"', "echo no $", "echo no a$", "echo no $'a'", 'echo no $"a"',
        "echo no *", "echo no a?", "echo no [a]", "echo no ]", "echo no {a}", "echo no {}", "echo no a}", "echo no ~",
        "echo no a~", "echo no a^", "echo no a#b", "echo no #b", "echo no =a", 'echo no ""=a', 'echo no "a"=b',
        "echo no 2#1", "echo no 10#a", 'echo no "a\\"b"', 'echo no "a\\\\b"', 'echo "n\\\no"', "echo no &",
        "echo |& echo no", "(echo no)", "{ echo no; }", "! echo no", "if true; then echo no; fi", "echo\xa0no",
        "echo no;;", "echo &&", "echo && pwd", "cd . && echo", "env echo no", "command echo no", "time echo no",
        'bash -c "echo no"', 'bash -lc "echo no"', "sh -c 'echo a'", "/bin/id", "./id", "export A", "export A; echo no",
        "unset A; echo no", "[ a ]; echo no", "echo no <<E\na\nE", "cat <<E\na\nE", "id <<E\na\nE", "echo no <<< a",
        'echo no "a', " ", 'echo no "a"*', "echo no `pwd`", "echo no ==", "echo no a]", "1 a; echo no", "echo no\\",
        "ECHO no", "echo no | 2", "a=b=; echo no",
    ],
}  # fmt: skip
SAVED_BROAD_RULE = {RULES + "default.rules": 'prefix_rule(pattern=["env"], decision="allow")\n'}
DECISIONS = {
    "files that do not count": Case(
        {RULES + name: FORBID for name in (".rules", "a.RULES", "sub/a.rules", "../policy/a.codexpolicy")}
        | {RULES + ".a.rules": ALLOW, RULES + "link.rules": Link("a.RULES")},
        {"echo no": "allow"},
    ),
    "a linked folder": Case({"store/a.rules": FORBID, RULES[:-1]: Link("$ROOT/store")}, {"echo no": "forbidden"}),
    "requirements survive an error": Case(
        {RULES + "a.rules": ALLOW, RULES + "b.rules": "("} | required('{ token = "echo" }, { any_of = ["no"] }'),
        {"echo a": None, "echo no": "forbidden", "/bin/echo no": "forbidden"},
    ),
    "an untrusted error": Case({RULES + "a.rules": ALLOW, "repo/.codex/rules/a.rules": "("}, {"echo a": "allow"}),
    "a worktree's own": Case(
        WORKTREE | {CODEX: TRUSTED, "repo/.codex/rules/a.rules": FORBID, "tree/.codex/rules/a.rules": ALLOW},
        {"echo no": "allow"},
        "tree",
    ),
    "required tokens are not trimmed": Case(required('{ token = " echo" }'), {"echo a": None}),
    "required in any case": Case(
        required('{ token = "ECHO" }', 'decision = "prompt", canonical_matching = true'), {"echo a": "prompt"}
    ),
    "a rule for the path beats requirements": Case(
        required('{ token = "echo" }') | {RULES + "a.rules": 'prefix_rule(["/bin/echo"])'}, {"/bin/echo a": "allow"}
    ),
    "the last host_executable wins": Case(
        {
            "etc/codex/rules/a.rules": FORBID + 'host_executable("echo", ["/bin/echo"])',
            RULES + "a.rules": 'host_executable("echo", [])',
        },
        {"/bin/echo no": None, "echo no": "forbidden"},
    ),
    "host_executable in the rule's spelling": Case(
        {RULES + "a.rules": 'prefix_rule(["ECHO"], "prompt", canonical_matching=True)\nhost_executable("ECHO", [])'},
        {"/bin/echo": None, "echo": "prompt"},
    ),
    "a login shell": Case({RULES + "a.rules": 'prefix_rule(["bash", "-lc"], "prompt")'}, {"echo *": "prompt"}),
    "no login shell": Case(
        {RULES + "a.rules": 'prefix_rule(["bash", "-c"], "prompt")', CODEX: "allow_login_shell = false"},
        {"echo *": "prompt"},
    ),
    "broad rules go at the first start": Case(SAVED_BROAD_RULE, {"env true": None}),
    "and stay later": Case(SAVED_BROAD_RULE | {"home/.codex/.sandbox_migration": "v1\n"}, {"env true": "allow"}),
    "scripts": Case(
        {RULES + "a.rules": POLICY}, {script: verdict for verdict, scripts in SCRIPTS.items() for script in scripts}
    ),
}


def with_string(expression):
    return f'x = "a"\nd = {{"k": "a"}}\nprefix_rule([{expression}], match=["a"])'


# file: the line of its error
RULE_FILES = {
    **dict.fromkeys([*GOOD_RULES, *map(with_string, GOOD_STRINGS)]),
    **dict.fromkeys(map(with_string, BAD_STRINGS), 3),
    **{text: line for line, texts in BAD_RULES.items() for text in texts},
}
