"""The credential broker of the network proxy: what a project may not touch while it is set up."""

from cfgctl.model import Key, keys
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.programs.codex.settings.shape_rules import ENVIRONMENT
from cfgctl.resolve import Draft

_PROXY = ("features", "network_proxy")
_CREDENTIALS = (*_PROXY, "credentials")
_GUARDED_VARIABLES = (
    "ZDOTDIR", "BASH_ENV", "GH_HOST", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
    "OPENAI_API_KEY", "OPENAI_BASE_URL",
)  # fmt: skip


def guarded_keys(stack: CodexBuilder, project: Draft) -> list[Key]:
    """The keys that a project may not set. Call this before project layers join the stack."""
    outside = [layer.get(_PROXY) for layer in stack.layers]
    switches = [held if isinstance(held, bool) else keys.dig(held, ("enabled",)) for held in outside]
    brokers = [held["credential_broker"] for held in outside if isinstance(held, dict) and "credential_broker" in held]
    if brokers[-1:] != [True]:
        return []
    guarded: list[Key] = [_PROXY if isinstance(project.get(_PROXY), bool) else (*_PROXY, "enabled")]
    if [on for on in switches if isinstance(on, bool)][-1:] == [True]:
        names = [name for held in outside for _, name in keys.expand(("credentials", "*", "env", "*"), held)]
        guarded += [("features", "shell_snapshot"), (ENVIRONMENT, "experimental_use_profile")]
        guarded += [(ENVIRONMENT, "set", str(name)) for name in (*_GUARDED_VARIABLES, *names)]
    return guarded


def evict_credentials(layers: list[Draft]) -> None:
    """A variable belongs to one credential, so a higher entry takes it from a lower one of another name."""
    for index, upper in enumerate(layers):
        entries = keys.typed(upper.data, _CREDENTIALS, dict)
        taken = [name for _, name in keys.expand(("*", "env", "*"), entries)]
        for lower in layers[:index] if taken else ():
            for name, entry in list(keys.typed(lower.data, _CREDENTIALS, dict).items()):
                if name not in entries and any(variable in taken for variable in keys.typed(entry, ("env",), list)):
                    lower.shadow((*_CREDENTIALS, name), f"the {upper.name} layer takes its variable")
