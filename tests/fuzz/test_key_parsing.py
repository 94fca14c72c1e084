"""Key paths survive printing, and are read as TOML reads them."""

import tomli

from cfgctl.model import Refused, keys
from tests.fuzz.documents import DEBRIS, NAMES, damaged, examples


def random_name(rng):
    letters = [*DEBRIS, *NAMES, "$", "@", "\x7f", "\x85", "\u2028", chr(rng.randrange(0xD800))]
    return "".join(rng.choices(letters, k=rng.randrange(4)))


def as_toml_reads(text):
    """The key, if the text is exactly one TOML key."""
    try:
        tomli.loads(f"[{text}]\n[{text}.below]")
        found = list(keys.leaves(tomli.loads(f"{text} = 'end'")))
    except tomli.TOMLDecodeError:
        return None
    return found[0][0] if len(found) == 1 and found[0][1] == "end" and "\n" not in text else None


def check(rng):
    key = tuple(random_name(rng) for _ in range(rng.randint(1, 4)))
    assert keys.parse(keys.dotted(key)) == key
    assert as_toml_reads(keys.dotted(key)) == key
    for text in damaged(rng, keys.dotted(key)), ".".join(key):
        try:
            read = keys.parse(text)
        except Refused:
            assert as_toml_reads(text) is None
        else:
            assert as_toml_reads(text) in (None, read)
            assert keys.parse(keys.dotted(read)) == read


def test_keys_are_read_or_refused():
    examples(check, 5000)
