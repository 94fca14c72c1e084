"""The effort that Claude Code runs at, which depends on the model."""

from __future__ import annotations

import re

from cfgctl import keys
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key
from cfgctl.programs.claude import models, strictest
from cfgctl.programs.claude.launch import EFFORTS

EFFORT = ("effortLevel",)
_CAP, _LOCK = "maxEffortLevel", "lockedEffortLevel"
_IGNORE_THE_USER_KEY = r"claude-((opus|sonnet|haiku)-5-[5-9]|fable-5-[2-9])"
_WITHOUT_EFFORT = r"claude-(3-.*|opus-4(-[01])?|sonnet-4(-[05])?|haiku-4-5)"
_MISSING_LEVELS = {"claude-opus-4-5": ("xhigh", "max"), "claude-opus-4-6": ("xhigh",), "claude-sonnet-4-6": ("xhigh",)}


def settle(stack: Stack) -> None:
    if not any(name in layer.data for layer in stack.layers for name in (*EFFORT, _LOCK, "modelSettings")):
        return
    names, model = models.Models(stack), models.running(stack)
    caps = []
    for layer in stack.layers:
        _use_the_models_entry(stack, layer, names, model)
        cap = _for_model(layer, names, model, _CAP) or (_CAP,)
        level = _written_cap(layer) if cap == (_CAP,) else layer.get(cap)
        caps += [(EFFORTS.index(level), layer, cap)] if level in EFFORTS else []
    if stack.value(EFFORT) == "auto":
        stack.withdraw(EFFORT, "shadowed", "$CLAUDE_CODE_EFFORT_LEVEL leaves the effort to the model")
    if locker := stack.winner((_LOCK,)):
        _overrule(stack, locker, (_LOCK,), locker.get((_LOCK,)))
        caps = [cap for cap in caps if cap[1].name in ("managed", "cli")]
    effort = stack.value(EFFORT)
    if caps and effort in EFFORTS:
        rank, layer, cap = min(reversed(caps), key=lambda cap: cap[0])
        if EFFORTS.index(effort) > rank:
            _overrule(stack, layer, cap, EFFORTS[rank])
    _fit_to_model(stack, model)
    if not models.chosen(stack):
        stack.notes[EFFORT] = f"No model is chosen, so this is for {model}. Your account may have another default."


def _written_cap(layer: Layer) -> object:
    """A cap that lost to a lower one still counts for a model that the lower one exempts."""
    lost = [gone.value for gone in layer.withdrawn if gone.key == (_CAP,) and gone.reason == strictest.REASON]
    return lost[0] if lost else layer.get((_CAP,))


def _for_model(layer: Layer, names: models.Models, model: str, member: str) -> Key | None:
    entries = layer.data.get("modelSettings", {})
    matching = [name for name in entries if member in entries[name] and models.undated(names.resolve(name)) == model]
    return ("modelSettings", model if model in matching else matching[0], member) if matching else None


def _use_the_models_entry(stack: Stack, layer: Layer, names: models.Models, model: str) -> None:
    key = _for_model(layer, names, model, "effortLevel")
    if key:
        layer.withdraw(EFFORT, "shadowed", f"outranked by {keys.dotted(key)}")
        layer.put(EFFORT, layer.get(key), written_as=key)
    elif layer.name == "user" and "effortLevel" in layer.data and re.fullmatch(_IGNORE_THE_USER_KEY, model):
        hint = f"Set modelSettings.{model}.effortLevel."
        layer.withdraw(EFFORT, "ignored", f"{model} ignores this key in the user file", hint)


def _overrule(stack: Stack, holder: Layer, limit: Key, level: str) -> None:
    if stack.value(EFFORT) != level:
        stack.withdraw(EFFORT, "forbidden", f"{limit[-1]} is {keys.string(level)}", code="forbidden-value")
        holder.put(EFFORT, level, written_as=limit)


def _fit_to_model(stack: Stack, model: str) -> None:
    effort, chooser = stack.value(EFFORT), stack.winner(EFFORT)
    if effort is not MISSING and re.fullmatch(_WITHOUT_EFFORT, model):
        stack.withdraw(EFFORT, "ignored", f"{model} has no effort levels")
    elif chooser and effort in _MISSING_LEVELS.get(model, ()):
        chooser.withdraw(EFFORT, "ignored", f"{model} does not have this level")
        chooser.put(EFFORT, "high")
