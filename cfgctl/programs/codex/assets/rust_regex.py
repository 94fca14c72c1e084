"""Whether Rust's regex crate takes a pattern. Python's re differs both ways: it takes a{ and refuses a**.

The names of Unicode classes and the limit on compiled size are not checked.
"""

import re

_CHARACTER = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[xuU]\{[0-9a-fA-F]+\}|[afnrtv -/:;=?@\[-`{-~])"
_CLASS = r"\\(?:[dDsSwW]|[pP](?:\{[^}]+\}|[CLMNPSZclmnpsz]))"
_FLAGS = "(?:[imsuxRU]*-)?[imsuxRU]+"
_TOKEN = re.compile(
    rf"(?P<atom>{_CHARACTER}|{_CLASS}|\\b\{{(?:start|end)(?:-half)?\}}|\\[AbBz<>]|[^\\()\[{{*+?|])"
    r"|(?P<repeat>[*+?]|\{\s*(?P<least>[0-9]{1,9})\s*(?:,\s*(?:(?P<most>[0-9]{1,9})\s*)?)?\})"
    rf"|(?P<open>\((?!\?)|\(\?(?:{_FLAGS})?:|\(\?P?<(?P<name>[^\W\d][\w.\[\]]*)>)"
    rf"|(?P<boundary>\||\(\?{_FLAGS}\))|(?P<close>\))|(?P<set>\[)"
)
_MEMBER = rf"{_CHARACTER}|{_CLASS}|[^\\]"
_SET_OPENING = re.compile(r"\[\^?(?:-+|\])?")
_SET_ITEM = re.compile(rf"&&|--|~~|({_MEMBER})(?:-(?![\]-])({_MEMBER}))?")


def is_valid(pattern: str) -> bool:
    at, depth, can_repeat = 0, 0, False
    names = []
    while at < len(pattern):
        token = _TOKEN.match(pattern, at)
        if not token:
            return False
        kind = token.lastgroup
        if kind == "repeat" and (not can_repeat or (token["most"] and int(token["least"]) > int(token["most"]))):
            return False
        at = _end_of_set(pattern, at) if kind == "set" else token.end()
        depth += (kind == "open") - (kind == "close")
        if at < 0 or depth < 0:
            return False
        if token["name"]:
            names.append(token["name"])
        can_repeat = kind not in ("open", "boundary")
    return not depth and len(set(names)) == len(names)


def _end_of_set(pattern: str, at: int) -> int:
    """-1 for a faulty one. Sets nest."""
    depth = 0
    while at < len(pattern):
        if opening := _SET_OPENING.match(pattern, at):
            at, depth = opening.end(), depth + 1
        elif pattern[at] == "]":
            at, depth = at + 1, depth - 1
            if not depth:
                return at
        elif (item := _SET_ITEM.match(pattern, at)) and (not item[2] or _is_range(item[1], item[2])):
            at = item.end()
        else:
            break
    return -1


def _is_range(first: str, last: str) -> bool:
    if re.match(_CLASS, first) or re.match(_CLASS, last):
        return False
    return _code_point(first) <= _code_point(last)


def _code_point(member: str) -> int:
    if len(member) > 2:
        return int(member[2:].strip("{}"), 16)
    controls = {r"\a": "\a", r"\f": "\f", r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\v": "\v"}
    return ord(controls.get(member, member[-1]))
