"""Survey config.toml and requirements.toml."""

from scripts.real.codex import AppServer
from scripts.real.releases import programs_folder
from scripts.real.sandbox import Sandbox
from scripts.refresh.catalog import Rows
from scripts.refresh.codex.features import survey_features
from scripts.refresh.codex.judge import Judge
from scripts.refresh.codex.names import Names
from scripts.refresh.codex.overrides import new_keys_refused_as_overrides
from scripts.refresh.codex.walk import Walk
from scripts.refresh.compare import merge
from scripts.refresh.patterns import steps


def survey(catalogs: dict[str, Rows], notes: list[str]) -> dict[str, Rows]:
    names = Names(programs_folder() / "bin" / "codex")
    with Sandbox() as sandbox, AppServer(sandbox) as server:
        surveys = {
            name: Walk(catalog, names).visit_root(Judge(sandbox, server, name).complaint)
            for name, catalog in catalogs.items()
        }
    config = surveys["config"] | survey_features(catalogs["config"], surveys["config"])
    for pattern in new_keys_refused_as_overrides(catalogs["config"], merge(catalogs["config"], config)):
        config[pattern]["cli"] = False
    surveys["config"] = {pattern: config[pattern] for pattern in sorted(config, key=steps)}
    notes += [
        f"{name}: {pattern}: not measured, kept as it is"
        for name, rows in surveys.items()
        for pattern, row in rows.items()
        if pattern and not row and not {"same_as", "schema"} & catalogs[name].get(pattern, {}).keys()
    ]
    return surveys
