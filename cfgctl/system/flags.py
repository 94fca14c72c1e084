"""Reading a program's own launch flags."""

from collections.abc import Iterator, Mapping, Sequence

SWITCH, VALUE, VALUES = 0, 1, 2


def read(args: Sequence[str], known: Mapping[str, tuple[str, int]]) -> Iterator[tuple[str | None, str, str | None]]:
    """Each flag as (its name, or None if unknown; as typed; its value). Other words are prompts and subcommands."""
    rest = list(args)[::-1]
    while rest and (word := rest.pop()) != "--":
        if not word.startswith("-") or word == "-":
            continue
        flag, equals, attached = word.partition("=")
        if flag not in known and known.get(word[:2], ("", SWITCH))[1] != SWITCH:
            flag, equals, attached = word[:2], "=", word[2:]
        name, takes = known.get(flag, (None, SWITCH))
        if equals or takes == SWITCH or not rest:
            yield name, flag, attached if equals else None
            continue
        yield name, flag, rest.pop()
        while takes == VALUES and rest and not rest[-1].startswith("-"):
            yield name, flag, rest.pop()


def table(**flags: tuple[int, str]) -> dict[str, tuple[str, int]]:
    """From name=(what it takes, "its spellings") to the form that `read` wants."""
    return {spelling: (name, takes) for name, (takes, spellings) in flags.items() for spelling in spellings.split()}
