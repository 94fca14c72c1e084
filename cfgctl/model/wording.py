"""Lists, counts and values in sentences."""

import json
from functools import partial


def listing(words: list[str], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


spelled = partial(json.dumps, ensure_ascii=False)  # a value, as it stands in a sentence or a table
