"""`-c` takes only a frozen set of keys, so a new key may be valid in files alone."""

from scripts.real.sandbox import Sandbox
from scripts.refresh.catalog import Rows
from scripts.refresh.codex.judge import toml_value
from scripts.refresh.codex.members import STRANGER
from scripts.refresh.codex.values import sample
from scripts.refresh.patterns import ANY_NAME, ITEM, steps


def new_keys_refused_as_overrides(catalog: Rows, rows: Rows) -> list[str]:
    with Sandbox() as sandbox:

        def complaint(key: str, value: str) -> str:
            return sandbox.run("codex", "-c", f"{key}={value}", "features", "list").stderr.replace(key, "KEY")

        refusal = complaint(STRANGER, "1")
        keys = {pattern: ".".join(steps(pattern)) for pattern in rows if pattern not in catalog and ITEM not in pattern}
        return [
            pattern
            for pattern, key in keys.items()
            if refusal and complaint(key.replace(ANY_NAME, STRANGER), toml_value(sample(rows, pattern))) == refusal
        ]
