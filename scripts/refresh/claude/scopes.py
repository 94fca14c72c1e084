"""Which layers may set a new key. Known keys keep their `scopes`, some of which the merged view does not show."""

from scripts.refresh.catalog import Rows
from scripts.refresh.claude.judge import Judge, read_at_start
from scripts.refresh.claude.specimens import MISSING, Specimen, accepted_specimen, value_at
from scripts.refresh.patterns import ITEM, parent

_LAYERS = ["user", "project", "local", "cli", "managed"]


def scopes_of_new_keys(judge: Judge, catalog: Rows, rows: Rows) -> Rows:
    scopes: Rows = {}
    for pattern in rows:
        is_new_setting = pattern not in catalog and parent(pattern) in catalog and ITEM not in pattern
        if is_new_setting and (specimen := accepted_specimen(judge, "managed", rows, pattern)):
            inherited = _inherited_scopes(rows, pattern)
            layers = [layer for layer in inherited if _takes_effect(judge, layer, specimen.bare)]
            if layers and layers != inherited:
                scopes[pattern] = {"scopes": layers}
    return scopes


def _takes_effect(judge: Judge, layer: str, specimen: Specimen) -> bool:
    # Some layers may only tighten a switch.
    for value in (True, False) if specimen.good_value is True else (specimen.good_value,):
        document = specimen.holding(value)
        effective = read_at_start(layer, document) if layer == "cli" else judge.read(layer, document).effective
        if value_at(effective, specimen.path) is not MISSING:
            return True
    return False


def _inherited_scopes(rows: Rows, pattern: str) -> list[str]:
    while pattern and "scopes" not in rows[pattern]:
        pattern = parent(pattern)
    return list(rows[pattern].get("scopes", _LAYERS))
