"""Which model Claude Code runs, given its aliases and the lists that allow and deny models."""

import re

from cfgctl.model import MISSING, Scope
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.settings import startup_refusals

MODEL = ("model",)
# The releases of each family that an alias can stand for, newest first.
RELEASES = {
    "opus": ("5-6", "5-5", "5", "4-8", "4-7", "4-6", "4-5", "4-1", "4-0"),
    "sonnet": ("5-6", "5-5", "5", "4-6"),
    "haiku": ("5-5", "4-5"),
    "fable": ("5-2", "5-1", "5"),
}
DEFAULT = "claude-opus-5-6"  # with an API key; a subscription can have another
_PREVIOUS_DEFAULT = "claude-opus-5-5"
_MODE = ("permissions", "defaultMode")
_WITHOUT_AUTO_MODE = r"claude-(3-.*|(opus|sonnet|haiku)-4(-[0-5])?)"
_INDIRECT = {"opusplan": "sonnet", "best": "opus"}
_STEPS_DOWN = ("opus", "sonnet", "haiku")
_RETIRED = ("claude-opus-4-0", "claude-opus-4-1", "claude-opus-4-20250514", "claude-opus-4-1-20250805")


def plain(model: str) -> str:
    return model.strip().lower().removesuffix("[1m]")


def undated(model: str) -> str:
    return model[:-9] if model[-8:].isdecimal() and model[-9:-8] == "-" else model


def _extends(model: str, prefix: str) -> bool:
    return f"{model}-".startswith(f"{prefix}-")


def _spellings(entry: str) -> tuple[str, ...]:
    return (entry,) if entry.startswith("claude-") else (entry, f"claude-{entry}")


class Models:
    def __init__(self, stack: ClaudeBuilder) -> None:
        self._stack = stack

    def resolve(self, model: str) -> str:
        """The model's full name."""
        name = plain(model)
        family = _INDIRECT.get(name, name)
        if family not in RELEASES:
            return DEFAULT if name in _RETIRED else name
        variable = f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"
        shell = "" if self._stack.env.isolated else self._stack.env.variables.get(variable)
        return plain(self._stack.value(("env", variable), shell) or self._latest(family))

    def _latest(self, family: str) -> str:
        is_behind = any(layer.data.get("forceLoginMethod") == "gateway" for layer in self._stack.named(Scope.MANAGED))
        return f"claude-{family}-{RELEASES[family][is_behind and family in ('opus', 'sonnet')]}"


class _Policy(Models):
    def __init__(self, stack: ClaudeBuilder) -> None:
        super().__init__(stack)
        listed = stack.value(("availableModels",))
        self.is_exact = stack.value(("availableModelsMatch",)) == "exact"
        self.available = None if listed is MISSING else [plain(entry) for entry in listed]
        if self.is_exact and self.available:
            self.available = [entry for entry in self.available if entry not in (*_INDIRECT, "default")]
        self.denied = [plain(entry) for entry in stack.typed(("deniedModels",), list)]

    def objection(self, model: str) -> str | None:
        """The key that rules a model out."""
        name = self.resolve(model)
        if any(self._denies(entry, name) for entry in self.denied):
            return "deniedModels"
        if self.available is None or any(self._allows(entry, name) for entry in self.available):
            return None
        return "availableModels"

    def newest(self, family: str) -> str | None:
        releases = (f"claude-{family}-{release}" for release in RELEASES[family])
        return next((model for model in releases if model not in _RETIRED and not self.objection(model)), None)

    def _denies(self, entry: str, model: str) -> bool:
        if entry in RELEASES:
            return entry in model
        has_minor = bool(re.search(r"\d-\d", undated(entry)))
        names = _spellings(undated(entry)) if entry.partition("-")[0] not in RELEASES else (f"claude-{undated(entry)}",)
        return any(undated(model) == name or (not has_minor and _extends(model, name)) for name in names)

    def _allows(self, entry: str, model: str) -> bool:
        if entry in RELEASES:
            # Naming a release narrows its family to the releases named.
            is_narrowed = any(re.search(f"{entry}(-|$)", other) for other in self.available or () if other != entry)
            return entry in model and not is_narrowed
        if entry in _INDIRECT:
            return self.resolve(entry) == model
        if self.is_exact:
            return not {model, undated(model)}.isdisjoint(_spellings(entry))
        return any(_extends(model, name) for name in _spellings(entry))


def limit(stack: ClaudeBuilder) -> None:
    if stack.offers(("availableModels",)) or stack.offers(("deniedModels",)):
        _apply_policy(stack, _Policy(stack))
    if stack.value(_MODE) == "auto" and re.fullmatch(_WITHOUT_AUTO_MODE, model := running(stack)):
        stack.ignore(_MODE, f"{model} has no auto mode")
    if not stack.offers(MODEL):
        stack.notes[MODEL] = "With no value, Claude Code picks the default model of your account."


def running(stack: ClaudeBuilder) -> str:
    return undated(Models(stack).resolve(chosen(stack) or stack.facts.default_model))


def chosen(stack: ClaudeBuilder) -> str:
    """Empty where the choice is left to Claude Code. Only the flag knows the word "default"."""
    model, chooser = str(stack.value(MODEL, "")), stack.winner(MODEL)
    return "" if model == "default" and chooser and chooser.source == "--model" else model


def _apply_policy(stack: ClaudeBuilder, policy: _Policy) -> None:
    model, chooser = chosen(stack), stack.winner(MODEL)
    objection = policy.objection(model) if chooser and model else None
    if chooser and objection:
        written = chooser.written(MODEL)
        stack.forbid(MODEL, f"{objection} rules out the model that was chosen")
        older = policy.newest(plain(model)) if plain(model) in RELEASES else None
        if older:
            chooser.put(MODEL, older + model.strip()[len(plain(model)) :], written)
    default = _default(stack, policy)
    stack.facts = stack.facts._replace(default_model=default or DEFAULT)
    if not default and not chosen(stack):
        key = "availableModels" if policy.is_exact and policy.available else "deniedModels"
        message = f"{key} leaves no model to use by default"
        startup_refusals.refuse(stack, (key,), message)


def _default(stack: ClaudeBuilder, policy: _Policy) -> str | None:
    """The model that runs when none is chosen, or None if the lists leave none."""
    binds = _is_managed(stack, "availableModels") and policy.available
    is_enforced = _is_managed(stack, "enforceAvailableModels") and stack.value(("enforceAvailableModels",))
    if binds and (policy.is_exact or is_enforced) and policy.objection(DEFAULT):
        listed = [entry for entry in policy.available or () if any(family in entry for family in RELEASES)]
        named = [policy.newest(entry) if entry in RELEASES else _spellings(entry)[-1] for entry in listed]
        usable = next((model for model in (_PREVIOUS_DEFAULT, *named) if model and not policy.objection(model)), None)
        if usable or policy.is_exact:
            return usable
    for model in (DEFAULT, _PREVIOUS_DEFAULT):
        if policy.objection(model) != "deniedModels":
            return model
    return next(filter(None, map(policy.newest, _STEPS_DOWN)), None)


def _is_managed(stack: ClaudeBuilder, name: str) -> bool:
    return any(name in layer.data for layer in stack.named(Scope.MANAGED))
