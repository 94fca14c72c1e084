"""The effort that Claude Code runs at, which depends on the model."""

import re
from itertools import groupby

from cfgctl.model import MISSING, Key, Scope, State, keys
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.settings import models
from cfgctl.programs.claude.settings.launch import EFFORTS
from cfgctl.resolve import Draft

EFFORT = ("effortLevel",)
_CAP, _LOCK = "maxEffortLevel", "lockedEffortLevel"
_IGNORE_THE_USER_KEY = r"claude-((opus|sonnet|haiku)-5-[5-9]|fable-5-[2-9])"
_WITHOUT_EFFORT = r"claude-(3-.*|opus-4(-[01])?|sonnet-4(-[05])?|haiku-4-5)"
_MISSING_LEVELS = {"claude-opus-4-5": ("xhigh", "max"), "claude-opus-4-6": ("xhigh",), "claude-sonnet-4-6": ("xhigh",)}


def settle(stack: ClaudeBuilder) -> None:
    if not any(name in layer.data for layer in stack.layers for name in (*EFFORT, _LOCK, "modelSettings")):
        return
    names, model = models.Models(stack), models.running(stack)
    caps = []
    # The local files count as one, and so do the managed ones.
    for _, group in groupby(stack.layers, lambda one: one.name if one.name in (Scope.LOCAL, Scope.MANAGED) else one):
        files = list(group)
        _use_the_models_entry(files, names, model, is_sure=bool(models.chosen(stack)))
        tops = [(layer, (_CAP,)) for layer in files if _written_cap(layer) is not MISSING]
        for layer, cap in [*tops, *_for_model(files, names, model, _CAP)][-1:]:
            caps.append((EFFORTS.index(_written_cap(layer) if cap == (_CAP,) else layer.get(cap)), layer, cap))
    if stack.value(EFFORT) == "auto":
        stack.shadow(EFFORT, "$CLAUDE_CODE_EFFORT_LEVEL leaves the effort to the model")
    if locker := stack.winner((_LOCK,)):
        _overrule(stack, locker, (_LOCK,), locker.get((_LOCK,)))
        caps = [cap for cap in caps if cap[1].name in (Scope.MANAGED, Scope.CLI)]
    effort = stack.value(EFFORT)
    if caps and effort in EFFORTS:
        rank, layer, cap = min(reversed(caps), key=lambda cap: cap[0])
        if EFFORTS.index(effort) > rank:
            _overrule(stack, layer, cap, EFFORTS[rank])
    _fit_to_model(stack, model)
    if not models.chosen(stack):
        # The default model depends on the account, so this gets a note, not a guess.
        stack.notes[EFFORT] = (
            f"No model is chosen. The newest ones, such as {model}, ignore effortLevel in the user file; "
            "for them, set modelSettings.MODEL.effortLevel."
        )


def _written_cap(layer: Draft) -> object:
    """A layer's maxEffortLevel, even if a stricter one beat it: modelSettings may exempt a model from that one."""
    lost = [gone.value for gone in layer.withdrawn if gone.key == (_CAP,) and gone.state is State.SHADOWED]
    return lost[0] if lost else layer.get((_CAP,))


def _for_model(files: list[Draft], names: models.Models, model: str, member: str) -> list[tuple[Draft, Key]]:
    """Where modelSettings gives a member for a model, the one that counts last. The full name beats an alias."""
    found: list[tuple[Draft, Key]] = [
        (layer, ("modelSettings", name, member))
        for layer in files
        for name, entry in reversed(layer.data.get("modelSettings", {}).items())
        if member in entry and models.undated(names.resolve(name)) == model
    ]
    return sorted(found, key=lambda place: place[1][1] == model)


def _use_the_models_entry(files: list[Draft], names: models.Models, model: str, is_sure: bool) -> None:
    if found := _for_model(files, names, model, "effortLevel"):
        holder, key = found[-1]
        for layer in files:
            layer.shadow(EFFORT, f"outranked by {keys.dotted(key)}")
        holder.put(EFFORT, holder.get(key), written_as=key)
    elif is_sure and files[0].name == Scope.USER and re.fullmatch(_IGNORE_THE_USER_KEY, model):
        hint = f"Set modelSettings.{model}.effortLevel."
        files[0].ignore(EFFORT, f"{model} ignores this key in the user file", hint)


def _overrule(stack: ClaudeBuilder, holder: Draft, limit: Key, level: str) -> None:
    if stack.value(EFFORT) != level:
        stack.forbid(EFFORT, f"{limit[-1]} is {keys.string(level)}")
        holder.put(EFFORT, level, written_as=limit)


def _fit_to_model(stack: ClaudeBuilder, model: str) -> None:
    effort, chooser = stack.value(EFFORT), stack.winner(EFFORT)
    if effort is not MISSING and re.fullmatch(_WITHOUT_EFFORT, model):
        stack.ignore(EFFORT, f"{model} has no effort levels")
    elif chooser and effort in _MISSING_LEVELS.get(model, ()):
        chooser.ignore(EFFORT, f"{model} does not have this level")
        chooser.put(EFFORT, "high")
