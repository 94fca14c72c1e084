"""What init writes for Codex."""

import os
from collections.abc import Iterator

from cfgctl.edit.quickstart import Starter
from cfgctl.model import Key, Refused, Scope
from cfgctl.model.answers import DEFAULT_PRESET, Answers
from cfgctl.programs.codex import TOML, places, trust
from cfgctl.programs.codex.settings import permissions
from cfgctl.system import Env

QUESTIONS: tuple[str, ...] = ("preset", "trust")

_HEADING = "#:schema https://developers.openai.com/codex/config-schema.json\n\n"
_COMMENTS: dict[Key, str] = {
    ("approval_policy",): 'When Codex asks you: "on-request" or "never".',
    ("sandbox_mode",): 'What commands may change: "read-only" or "workspace-write".',
    ("web_search",): 'Web search: "disabled", "cached", "indexed" or "live".',
}
_PRESETS = {
    "cautious": ("on-request", "read-only", "disabled"),
    "balanced": ("on-request", "workspace-write", "cached"),
    "ci": ("never", "workspace-write", "disabled"),
}


def starters(env: Env, answers: Answers) -> Iterator[Starter]:
    layer, path = places.target(env, answers.layer or Scope.USER)
    values = dict(zip(_COMMENTS, _PRESETS[answers.preset or DEFAULT_PRESET], strict=True))
    held = env.document(path, TOML).data
    if "default_permissions" in held:
        mode = values.pop(("sandbox_mode",))
        values["default_permissions",] = next(name for name, same in permissions.BUILT_IN.items() if same == mode)
    sandbox = str(held.get("default_permissions", held.get("sandbox_mode")))
    stops_asking = values["approval_policy",] == "never" and "approval_policy" not in held
    if stops_asking and sandbox.endswith("danger-full-access"):
        message = f"{path} gives full access, and this preset would take away the approvals too"
        raise Refused(message, "Choose a sandbox first.")
    yield Starter(layer, path, values, _COMMENTS, _HEADING)
    user = places.target(env, Scope.USER)[1]
    if layer == Scope.PROJECT and answers.trust and user != path:
        folder = trust.git_trust_root(env) or os.path.dirname(os.path.dirname(path))
        yield Starter(Scope.USER, user, {("projects", folder, "trust_level"): "trusted"}, heading=_HEADING)
