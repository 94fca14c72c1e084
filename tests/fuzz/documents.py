"""Random documents, as awkward as their formats allow, that know where each of their keys stands."""

import datetime
import json
import os
import random
import time

from cfgctl.model import keys

SECONDS = float(os.environ.get("CFGCTL_FUZZ_SECONDS", 0))
NAMES = [
    "a",
    "b",
    "c",
    "d",
    "e",
    "key-1",
    "_",
    "1",
    "true",
    "",
    "a.b",
    "x y",
    "#",
    "é😀",
    "]",
    "=",
    'q"',
    "it's",
    "C:\\x",
]
TEXTS = [
    "",
    "x",
    "y",
    "it's",
    'a "b"',
    "C:\\new",
    "# no",
    "two\nlines\n",
    "\x1b\x7f\t\r",
    "é\u2028😀",
    "'''",
    '"""\\\n"',
]
NUMBERS = [0, 1, -7, 2**63 - 1, 1.0, 2.5, 1e-7, 1e30, True, False]
TOML_ONLY = [
    float("inf"),
    float("nan"),
    datetime.date(2026, 1, 2),
    datetime.time(3, 4, 5, 600),
    datetime.datetime(2026, 1, 2, 3, 4, tzinfo=datetime.UTC),
]
TOML_SCALARS = [
    *("1", "1", "2", "1_000", "0xFF", "+1.5e-3", "-inf", "nan", "true", "false"),
    *("1979-05-27", "1979-05-27 07:32:00Z", "1979-05-27T07:32:00.5-07:00", "07:32:00"),
    *('"x"', "'x'", '""', "''", '"# no"', "'C:\\'", '"\\\\"', '"a\\", [b"', "'}, \"'", '"é\u2028😀"'),
    *('"""\n[a]\nb = 1\n\n# no"""', "'''\n# no\n[[a]]\n  # no'''", '"""a\\\n  b"""""', "''''a'''''", '"""\\""""'),
    *('""""""', "'''\n\n'''"),
]
JSON_SCALARS = [
    *("1", "1", "-0", "2.50", "1.0", "1E+2", "true", "false", "null"),
    *('""', '"x"', '"\\\\"', '"a\\", [b"', '"}: #"', '"\\u00e9\\n\\/"', '"é\u2028😀"'),
]
DEBRIS = [*"\"'\\[]{},.=:#\n\r\t 0ae-\x00\ufeff\u201c", '"""', "'''", "[[", "//", "NaN", "\\u", "9" * 20]


def examples(check, count):
    """Run a check on `count` fixed seeds, or on fresh ones for CFGCTL_FUZZ_SECONDS."""
    first = random.randrange(2**48) if SECONDS else 0
    seed, deadline = first, time.monotonic() + SECONDS
    while time.monotonic() < deadline if SECONDS else seed < count:
        try:
            check(random.Random(seed))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        seed += 1
    print(f"{seed - first} examples")


def every_key(data, at=()):
    for name, held in keys.members(data):
        yield (*at, name)
        yield from every_key(held, (*at, name))


def random_value(rng, syntax, depth=2):
    kind = rng.random() if depth else 1
    if kind < 0.2:
        return {name: random_value(rng, syntax, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}
    if kind < 0.3:
        return [random_value(rng, syntax, depth - 1) for _ in range(rng.randrange(4))]
    if kind < 0.36:
        return [{rng.choice(NAMES): random_value(rng, syntax, depth - 1)} for _ in range(rng.randint(1, 2))]
    return rng.choice(TEXTS + NUMBERS + (TOML_ONLY if syntax == "toml" else [None]))


def damaged(rng, text):
    for _ in range(rng.randint(1, 3)):
        at, source = rng.randint(0, len(text)), rng.randint(0, len(text))
        put = rng.choice(["", rng.choice(DEBRIS), text[source : source + rng.randrange(40)]])
        text = text[:at] + put + text[at + rng.choice([0, 0, 1, 1, 5, len(text)]) :]
    return text


class Written:
    """`starts` has the offset of each key's first mention, and `values` the span of each value."""

    def __init__(self, rng):
        self.rng = rng
        self.newline = rng.choice(["\n", "\n", "\r\n"])
        self.text = rng.choice(["", "", "", "\ufeff"])
        self.untidiness = rng.choice([0, 0.1, 0.4])
        self.starts = {}
        self.values = {}

    def put(self, text):
        self.text += text.replace("\n", self.newline)

    def either(self, tidy, *untidy):
        return self.rng.choice(untidy) if self.rng.random() < self.untidiness else tidy

    def names(self, most):
        return self.rng.sample(self.rng.choice([NAMES, NAMES[:6]]), self.rng.randint(0, most))

    def mention(self, key):
        for length in range(1, len(key) + 1):
            self.starts.setdefault(key[:length], len(self.text))


class Toml(Written):
    """Each comment holds a number of its own."""

    def __init__(self, rng):
        super().__init__(rng)
        self.chattiness = rng.choice([0, 0.15, 0.5])
        self.is_version_1_0 = rng.random() < 0.5
        self.comment_count = 0
        self.put(rng.choice(["", "", "", "#:schema ./s.json\n", "#:schema ./s.json\n\n"]))
        for key, pairs in self._sections((), 3):
            if key:
                self._header(key)
            for name in pairs:
                self._lines_above()
                self._pair(key, name, 2)
                self._end_line()
        self._lines_above()
        if self.either(False, True):
            self.text = self.text.removesuffix(self.newline)

    def _sections(self, key, depth):
        """Headers with the names of their pairs, those of sibling tables shuffled together."""
        pairs, families, dotted_families = [], [], []
        for name in self.names(2 + depth):
            kind = self.rng.random() if depth else 1
            if kind < 0.3:
                families.append(self._sections((*key, name), depth - 1))
            elif kind < 0.42:
                items = [self._sections((*key, name, item), depth - 1) for item in range(self.rng.randint(1, 3))]
                families.append([section for item in items for section in item])
            else:
                dotted = self._dotted(name)
                pairs += dotted
                if len(dotted[0]) > 1 and depth and self.rng.random() < 0.3:
                    dotted_families.append(self._sections((*key, name, "below"), 0))
        if self.either(False, True):
            self.rng.shuffle(pairs)
        below, families = [], families + dotted_families
        while families:
            family = self.either(families[0], *families)
            below.append(family.pop(0))
            families = [family for family in families if family]
        if not key or type(key[-1]) is int or dotted_families:
            return [(key, pairs), *below]
        if pairs or not below or self.rng.random() < 0.3:
            below.insert(self.either(0, len(below)), (key, pairs))
        return below

    def _dotted(self, name, depth=2):
        inner = self.names(2) if depth and self.rng.random() < 0.25 else []
        return [(name, *rest) for part in inner for rest in self._dotted(part, depth - 1)] or [(name,)]

    def _comment(self):
        self.comment_count += 1
        return f"# c{self.comment_count}" + self.either(
            "", ' "', " '''", ' """', " [a]", ", }", " a = 1 ", " # é\u2028."
        )

    def _lines_above(self, indent=""):
        self.put(self.either("", "\n", " \n", "\n\n"))
        while self.rng.random() < self.chattiness:
            self.put(indent + self._comment() + "\n" + self.either("", "\n"))
        self.put(self.either(indent, "  ", "\t"))

    def _end_line(self):
        has_comment = self.rng.random() < self.chattiness
        self.put((self.either(" ", "", "\t ") + self._comment() if has_comment else self.either("", " ")) + "\n")

    def _name(self, key):
        def spelled(part):
            escaped = '"' + "".join(f"\\U{ord(letter):08x}" for letter in part) + '"'
            return self.either(keys.quote(part), escaped, keys.string(part) if "'" in part else f"'{part}'")

        return self.either(".", " . ", ".\t").join(spelled(part) for part in key if type(part) is str)

    def _header(self, key):
        self.put(self.either("\n", "") if self.starts else "")
        self._lines_above()
        self.mention(key)
        count, padding = 1 + (type(key[-1]) is int), self.either("", " ")
        self.put("[" * count + padding + self._name(key) + padding + "]" * count)
        self._end_line()

    def _pair(self, table, name, depth, indent=""):
        self.mention(table + name)
        if type(name[0]) is str:
            self.put(self._name(name) + self.either(" = ", "=", "  =\t"))
        start, kind = len(self.text), self.rng.random() if depth else 1
        if kind < 0.2:
            self._brackets(table + name, "[]", [(item,) for item in range(self.rng.randrange(5))], depth, indent)
        elif kind < 0.35:
            names = [dotted for part in self.names(3) for dotted in self._dotted(part)]
            self._brackets(table + name, "{}", self.rng.sample(names, len(names)), depth, indent)
        else:
            self.put(self.rng.choice(TOML_SCALARS))
        self.values[table + name] = start, len(self.text)

    def _brackets(self, key, brackets, names, depth, indent):
        is_free = brackets == "[]" or not self.is_version_1_0
        is_tall = is_free and self.rng.random() < 0.5

        def gap(flat, indent, breaks):
            if is_free and self.either(breaks, breaks, not breaks):
                self._end_line()
                self._lines_above(indent)
            else:
                self.put(self.either(flat, "", " "))

        padding = " " if names and brackets == "{}" else ""
        self.put(brackets[0])
        for position, name in enumerate(names, 1):
            gap(padding if position == 1 else " ", indent + "  ", is_tall)
            self._pair(key, name, depth - 1, indent + "  ")
            if position < len(names) or (is_free and self.rng.random() < (0.7 if is_tall else 0.1)):
                gap("", indent, False)
                self.put(",")
        gap(padding, indent, is_tall)
        self.put(brackets[1])


class Json(Written):
    def __init__(self, rng):
        super().__init__(rng)
        self.step = rng.choice(["  ", "  ", "    ", "\t", None])
        self.space = rng.choice([" ", " ", ""])
        self.put(self.either("", "\n", " "))
        self._brackets((), "{}", self.names(5), 3, None if self.step is None else "\n")
        self.put(self.either("\n", "", " \n\n"))

    def _gap(self, tidy):
        self.put(self.either(tidy, "", " ", "\n", "\n\n\t"))

    def _brackets(self, key, brackets, names, depth, indent):
        deeper = indent and indent + self.step
        self.put(brackets[0])
        for position, name in enumerate(names):
            if position:
                self._gap("")
                self.put(",")
            self._gap(deeper or self.space * bool(position))
            self._member((*key, name), depth, deeper)
        self._gap(indent if indent and names else "")
        self.put(brackets[1])

    def _member(self, key, depth, indent):
        # Of repeated names the last counts.
        for places in (self.starts, self.values) if key in self.starts else ():
            for earlier in [held for held in places if keys.within(held, key)]:
                del places[earlier]
        self.mention(key)
        if type(key[-1]) is str:
            self.put(json.dumps(key[-1], ensure_ascii=self.either(False, True)))
            self._gap("")
            self.put(":")
            self._gap(self.space)
        start, kind = len(self.text), self.rng.random() if depth else 1
        indent = indent if self.rng.random() < 0.8 else None
        if kind < 0.2:
            self._brackets(key, "[]", range(self.rng.randrange(5)), depth - 1, indent)
        elif kind < 0.45:
            names = self.names(4)
            self._brackets(key, "{}", names + self.either([], names[:1], names[::-1]), depth - 1, indent)
        else:
            self.put(self.rng.choice(JSON_SCALARS))
        self.values[key] = start, len(self.text)


WRITERS = {"toml": Toml, "json": Json}
