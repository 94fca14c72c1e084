"""Feature flags. Any name under [features] takes a boolean, so only `codex features list` tells the real ones."""

from scripts.real import codex
from scripts.real.sandbox import Sandbox
from scripts.refresh.catalog import Rows
from scripts.refresh.compare import ABSENT
from scripts.refresh.patterns import child, member_names, steps


def survey_features(catalog: Rows, walked: Rows) -> Rows:
    """Rows for the flags, with what the walk saw of those that also take a table."""
    with Sandbox() as sandbox:
        flags = codex.features(sandbox)
    rows: Rows = {}
    fixed = _unmoved(sorted(flags), flags)
    for name in sorted({*flags, *member_names(catalog, "features")}):
        pattern = child("features", name)
        shape = walked.get(pattern, {"type": ["boolean"]})
        if name in flags:
            rows[pattern] = {**shape, "stage": flags[name].stage, "default": flags[name].enabled}
            rows[pattern]["fixed"] = name in fixed or ABSENT
        elif "alias_of" in catalog[pattern] and _switches(name, steps(catalog[pattern]["alias_of"])[-1], flags):
            rows[pattern] = shape
    return rows


def _unmoved(names: list[str], flags: dict[str, codex.Feature]) -> set[str]:
    """The flags that keep their default when a file says the opposite."""
    text = "".join(f'features."{name}" = {str(not flags[name].enabled).lower()}\n' for name in names)
    try:
        with Sandbox({"home/.codex/config.toml": text}) as sandbox:
            after = codex.features(sandbox)
    except codex.RefusedError:  # a flag that needs options, and so has an effect
        half = len(names) // 2
        return _unmoved(names[:half], flags) | _unmoved(names[half:], flags) if half else set()
    return {name for name in names if after[name] == flags[name]}


def _switches(alias: str, flag: str, flags: dict[str, codex.Feature]) -> bool:
    """Whether the alias does what the flag's own name does. For some flags that is nothing."""

    def after_switching(name: str) -> codex.Feature:
        opposite = str(not flags[flag].enabled).lower()
        with Sandbox({"home/.codex/config.toml": f"features.{name} = {opposite}"}) as sandbox:
            return codex.features(sandbox)[flag]

    return flag in flags and after_switching(alias) == after_switching(flag)
