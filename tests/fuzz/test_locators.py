"""The outlines find every key of a sound text; a damaged one gives a Problem and nothing worse."""

import pytest

from cfgctl.formats import repairs
from cfgctl.formats.dialect import Dialect
from cfgctl.model import Problem, keys
from tests.fuzz.documents import WRITERS, damaged, every_key, examples


def check_places(rng, dialect, written):
    found = list(every_key(dialect.parse(written.text)[0]))
    assert set(found) == set(written.starts)
    outline = dialect.reader.outline(written.text)
    # The TOML scan is lazy, so the order of the questions matters.
    for key in rng.sample(found, len(found)):
        member = outline.member(key)
        assert outline.offset(key) == written.starts[key]
        assert (member and (member.value, member.end)) == written.values.get(key)
        assert outline.offset((*key, "absent", 0)) == written.starts[key]


def check_damaged(dialect, text):
    try:
        data = dialect.parse(text)[0]
    except Problem as problem:
        assert 0 <= (problem.offset or 0) <= len(text)
        assert problem.message.isprintable()
        mended, done = repairs.repair(dialect.syntax, text)
        assert bool(done) == (mended != text)
        return
    outline = dialect.reader.outline(text)
    for key in every_key(data):
        member, value = outline.member(key), keys.dig(data, key)
        if member:
            wrapping = "v = %s" if dialect.syntax == "toml" else '{"v": %s}'
            assert keys.same(dialect.parse(wrapping % text[member.value : member.end])[0]["v"], value)
        else:
            assert dialect.syntax == "toml" and isinstance(value, dict | list)
            assert not text[outline.offset(key)].isspace()


@pytest.mark.parametrize("syntax", WRITERS)
def test_every_key_is_found(syntax):
    def check(rng):
        written = WRITERS[syntax](rng)
        check_places(rng, Dialect(syntax), written)
        for _ in range(4):
            check_damaged(Dialect(syntax, forgiving=rng.random() < 0.5), damaged(rng, written.text))

    examples(check, 500)
