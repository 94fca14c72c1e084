"""Any edit of any document gives the intended data, and disturbs nothing else."""

import copy
import re
import tomllib
from collections import Counter

import pytest

from cfgctl.formats import editor, edits
from cfgctl.formats.dialect import Dialect
from cfgctl.formats.edits import Edit
from cfgctl.formats.toml.editor import TomlEditor
from cfgctl.model import MISSING, keys
from tests.fuzz.documents import NAMES, WRITERS, every_key, examples, random_value


def intended(data, edit):
    """One edit, done the slow and plain way."""
    data = copy.deepcopy(data)
    gone = edit.was or (edit.key if edit.value is MISSING else None)
    source = keys.dig(data, gone[:-1]) if gone else None
    if gone:
        source[gone[-1]] = MISSING
    if edit.value is not MISSING:
        parent = data
        for part, inner in zip(edit.key, edit.key[1:], strict=False):
            if type(inner) is str and not isinstance(keys.dig(parent, (part,)), dict):
                parent[part] = {}
            parent = parent[part]
        parent[edit.key[-1]] = edit.value
    if gone and source[gone[-1]] is MISSING and keys.dig(data, gone[:-1]) is source:
        del source[gone[-1]]
        while (gone := gone[:-1]) and type(gone[-1]) is str and keys.dig(data, gone) == {}:
            del keys.dig(data, gone[:-1])[gone[-1]]
    return data


def random_key(rng, data):
    held = rng.choice([(), *every_key(data)])
    return held + tuple(rng.choices(NAMES, k=rng.choice([0, 0, 1, 1, 2]) or int(not held)))


def random_edit(rng, syntax, data):
    present, kind = list(every_key(data)), rng.random()
    if kind < 0.4 or not present:
        return Edit(random_key(rng, data), random_value(rng, syntax))
    key = rng.choice(present)
    held = keys.dig(data, key)
    if kind < 0.6:
        return Edit(key)
    if isinstance(held, list) and kind < 0.85:
        items = rng.sample(held, rng.randint(0, len(held))) if rng.random() < 0.3 else list(held)
        for _ in range(rng.randrange(3)):
            item = rng.choice([random_value(rng, syntax), {"a": 1}, {"b": {"c": 1}}, *held[:1]])
            items.insert(rng.randint(0, len(items)), item)
        return Edit(key, items)
    to = (*key[:-1], rng.choice(NAMES)) if rng.random() < 0.4 and type(key[-1]) is str else random_key(rng, data)
    if keys.within(to, key) and any(type(part) is int for part in to[len(key) :]):
        to = (*key, "moved")
    return Edit(to, held if rng.random() < 0.8 else random_value(rng, syntax), key)


def is_version_1_0(text):
    try:
        return tomllib.loads(text.removeprefix("\ufeff")) is not None
    except tomllib.TOMLDecodeError:
        return False


def comment_numbers(text):
    return sorted(re.findall(r"# c\d+", text))


def filled_lines(text):
    return [line for line in re.split(r"\r?\n", text.removeprefix("\ufeff")) if line.strip()]


def edited(dialect, before, changes, wanted):
    after = editor.edit(dialect, before, dialect.parse(before)[0], changes)[0]
    assert keys.same(dialect.parse(after)[0], wanted)
    assert comment_numbers(after) == comment_numbers(before)
    for start in "\ufeff", "#:schema", "\ufeff#:schema":
        assert after.startswith(start) == before.startswith(start)
    assert not re.search(r"(?<!\r)\n" if "\r\n" in before else "\r", after)
    assert dialect.syntax == "json" or is_version_1_0(after) or not is_version_1_0(before)
    return after


def up_to_a_list(data, key):
    return next((key[:at] for at in range(len(key)) if isinstance(keys.dig(data, key[:at]), list)), key)


def check_other_lines_stay(dialect, written, edit, wanted, after):
    """Each TOML statement whose value stays, and does not move, keeps its text and the comment above it."""
    text, data = written.text, dialect.parse(written.text)[0]
    outline = dialect.reader.outline(text).finish()
    touched = [up_to_a_list(data, key) for key in edit[::2] if key]
    after_lines = "\n" + "\n".join(filled_lines(after)) + "\n"
    for statement in [*outline.pairs.values(), *list(outline.sections.values())[1:]]:
        key = statement.key
        if any(keys.within(key, held) or keys.within(held, key) for held in touched):
            continue
        assert keys.same(keys.dig(data, key), keys.dig(wanted, key))
        start = text.rfind("\n", 0, statement.start) + 1
        above = text.rfind("\n", 0, max(start - 1, 0)) + 1
        start = above if re.match(r"\ufeff?[ \t]*# c", text[above:start]) else start
        lines = filled_lines(text[start : text.find("\n", statement.end) + 1 or None])
        assert "\n" + "\n".join(lines) + "\n" in after_lines


def check_comment_of_key(dialect, before, edit, after):
    """The comment above a pair follows it if it moves, and is set off from the next key if it goes."""
    pair = dialect.reader.outline(before).finish().pairs.get(edit.was or edit.key)
    above = pair and re.search(r"(?m)^\ufeff?[ \t]*(# c\d+).*\n[ \t]*\Z", before[: pair.start])
    if not above:
        return
    block = re.search(above[1] + r"\b.*\n(?:[ \t]*#.*\n)*(.*)", after)
    if edit.value is MISSING:
        assert not block[1].strip()
    elif edit.was and not any(type(part) is int for part in edit.key):
        outline = dialect.reader.outline(after)
        places = [outline.offset(edit.key), *(member.start for member in outline.trail(edit.key))]
        places += [outline.finish().sections[edit.key].start] if edit.key in outline.finish().sections else []
        assert any(block.start(1) <= place < block.end(1) for place in places)


def check_one_edit(rng, dialect, written, data):
    edit = random_edit(rng, dialect.syntax, data)
    wanted = intended(data, edit)
    after = edited(dialect, written.text, [edit], wanted)
    if dialect.syntax == "toml":
        check_other_lines_stay(dialect, written, edit, wanted, after)
        check_comment_of_key(dialect, written.text, edit, after)
    elif len(filled_lines(written.text)) == 1 and data:
        assert len(filled_lines(after)) == 1


def check_batch(rng, dialect, written, data):
    changes = []
    for edit in (random_edit(rng, dialect.syntax, data) for _ in range(rng.randint(2, 8))):
        # A position means nothing once its list has been replaced.
        named = [key for change in (*changes, edit) for key in change[::2] if key]
        lists = {key[:at] for key in named for at, part in enumerate(key) if type(part) is int}
        if not any(
            keys.within(held, key) or (keys.within(key, held) and type(key[len(held)]) is str)
            for key in named
            for held in lists
        ):
            changes.append(edit)
    untouched = copy.deepcopy(data)
    edited(dialect, written.text, changes, edits.apply(data, changes))
    assert keys.same(data, untouched)


def check_equal_value(rng, dialect, written, data):
    changes = [Edit(key, copy.deepcopy(keys.dig(data, key))) for key in every_key(data) if rng.random() < 0.3]
    assert edited(dialect, written.text, changes, data) == written.text


def check_round_trip(rng, dialect, written, data):
    # Empty brackets and headers are left out: nothing tells them from those that the addition made.
    sections = dialect.reader.outline(written.text).finish().sections if dialect.syntax == "toml" else {}
    empty = {key for key, section in sections.items() if key and not section.pairs}
    holders = [key for key in ((), *every_key(data)) if list(keys.members(keys.dig(data, key))) and key not in empty]
    if not holders:
        return
    at = rng.choice(holders)
    held = keys.dig(data, at)
    if isinstance(held, dict):
        key = (*at, *rng.choice([["new"], ["new", "deeper"]]))
        addition = Edit(key, random_value(rng, dialect.syntax))
    else:
        key = (*at, rng.randint(0, len(held)))
        item = {"new": 1} if isinstance(held[0], dict) else "new"
        addition = Edit(at, [*held[: key[-1]], item, *held[key[-1] :]])
    added = edited(dialect, written.text, [addition], intended(data, addition))
    restored = edited(dialect, added, [Edit(key)], data)
    if written.untidiness:
        assert re.sub(r"\s", "", restored) == re.sub(r"\s", "", written.text)
    else:
        assert filled_lines(restored) == filled_lines(written.text)


def check_extract(rng, dialect, written, data):
    key = rng.choice([("absent",), *(key for key in every_key(data) if type(key[-1]) is str)])
    rest, texts = TomlEditor(written.text, data, {}).extract([key])
    if not (own := texts.get(key)):
        assert rest == written.text
        return
    assert keys.same(dialect.parse(own)[0], keys.dig(data, key))
    assert Counter(comment_numbers(rest)) + Counter(comment_numbers(own)) == Counter(comment_numbers(written.text))
    # A parent with a header of its own stays behind, empty.
    left = dialect.parse(rest)[0]
    assert all(step.value == {} or keys.members(step.value) for step in edits.steps(intended(data, Edit(key)), left))


@pytest.mark.parametrize("syntax", WRITERS)
def test_edits_do_what_is_meant_and_no_more(syntax):
    def check(rng):
        dialect, written = Dialect(syntax), WRITERS[syntax](rng)
        data = dialect.parse(written.text)[0]
        for checked in check_one_edit, check_one_edit, check_batch, check_equal_value, check_round_trip:
            checked(rng, dialect, written, data)
        if syntax == "toml":
            check_extract(rng, dialect, written, data)

    examples(check, 400)
