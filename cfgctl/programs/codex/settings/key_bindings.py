"""The grammar of a key binding under [tui.keymap]."""

import re

_MODIFIERS = {
    "ctrl": "ctrl", "control": "ctrl", "alt": "alt", "option": "alt", "shift": "shift",
    "cmd": "cmd", "command": "cmd", "super": "cmd",
}  # fmt: skip
_OTHER_NAMES = {
    "escape": "esc", "return": "enter", "spacebar": "space", "del": "delete",
    "pgup": "page-up", "pageup": "page-up", "pgdn": "page-down", "pagedown": "page-down",
}  # fmt: skip
_KEY = r".|enter|tab|backspace|esc|delete|up|down|left|right|home|end|page-up|page-down|space|minus"
_FUNCTION_KEY = r"f\+?0*([1-9]|1[0-9]|2[0-4])"


def canonical(binding: str) -> str | None:
    """A binding as Codex spells it, or None if Codex refuses it."""
    words = binding.lower().split()
    if len(words) not in (1, 2):
        return None
    has_leader = len(words) == 2 and words[0] == "leader"
    strokes = ["leader", _stroke(words[1])] if has_leader else [_stroke(word) for word in words]
    return " ".join(strokes) if all(strokes) else None


def _stroke(word: str) -> str:
    parts = [part for part in word.split("-") if part]
    held = []
    while parts and parts[0] in _MODIFIERS:
        held.append(_MODIFIERS[parts.pop(0)])
    key = "-".join(parts)
    key = _OTHER_NAMES.get(key, key)
    if len(set(held)) < len(held) or not re.fullmatch(f"{_KEY}|{_FUNCTION_KEY}", key):
        return ""
    return "-".join([*sorted(held, key=list(_MODIFIERS).index), key])
