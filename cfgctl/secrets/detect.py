"""What is evidently a secret. validate reports these and get refuses them, so a guess is not enough.

Evident are a known token format, a password in a URL or connection string, and a literal under a name that says so.
"""

import re
from collections.abc import Iterator

from cfgctl.catalog import Spec
from cfgctl.model import Key, keys
from cfgctl.secrets import places, scan
from cfgctl.secrets.names import Says
from cfgctl.secrets.places import Place

# A helper's job is to print a credential, so what it echoes is one.
ECHOED = r"""\b(?:echo|printf) +(?:-\w+ +)?(?:['"]?%s(?:\\n)?['"]? +)?["']?(?P<secret>[^|;&"'$`][^|;&"']*)"""


def in_text(text: str) -> bool:
    return any(hit.is_evident for hit in scan.hits(text))


def secrets(key: Key, spec: Spec | None, data: object, program: object = None) -> Iterator[Key]:
    """The keys at or below this one that hold a secret. `program` is the command that arguments belong to."""
    if isinstance(data, dict):
        for name, held in data.items():
            if name == "value" and isinstance(held, str) and scan.is_evident(places.label(data), held):
                yield (*key, name)
            else:
                yield from secrets((*key, name), places.child(spec, name), held, data.get("command"))
    elif isinstance(data, list):
        item = places.child(spec, 0)
        is_words = all(isinstance(held, str) for held in data)
        if is_words and keys.holds_arguments(key):
            yield from ((*key, at) for at, is_evident in places.argument_hits(program, data).items() if is_evident)
        elif not is_words or _says(key, item) or scan.may_hold_any("\n".join(data)):
            for position, held in enumerate(data):
                yield from secrets((*key, position), item, held)
    elif isinstance(data, str | int) and not isinstance(data, bool) and _is_secret(key, spec, str(data)):
        yield key


def _says(key: Key, spec: Spec | None) -> Says:
    place = places.of(key, spec)
    if place is Place.SECRET:
        return Says.SECRET
    return Says.NOTHING if place is Place.PUBLIC else places.says(key, spec)


def _is_secret(key: Key, spec: Spec | None, value: str) -> bool:
    says = _says(key, spec)
    if says and spec and (value in spec.row.enum or places.of(key, spec) is Place.POINTER):
        says = Says.NOTHING if re.fullmatch(r"[\w.*/\\~$-]*", value) and "-" not in value else Says.MAYBE
    if says and scan.is_evident(says, value):
        return True
    echoed = re.search(ECHOED, value) if places.name(key).lower().endswith("helper") else None
    return bool(echoed and scan.is_evident(Says.SECRET, echoed["secret"].strip())) or in_text(value)
