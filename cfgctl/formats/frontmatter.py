"""YAML read into a given shape, as Rust's serde_yaml reads it, and the YAML header of a Markdown file."""

import re
from typing import Any, NamedTuple

import yaml

from cfgctl.model import Code, Problem, Table

_NULLS = ("", "~", "null", "Null", "NULL")
_NULL_TAG = "tag:yaml.org,2002:null"
_TEXT_TAG = "tag:yaml.org,2002:str"
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_DEEPEST = 500  # libyaml's time grows with the square of the depth
_TOO_DEEP = f"the YAML is more than {_DEEPEST} levels deep, which is cfgctl's limit"
_QUOTE_IT = "Put the value in quotes, and indent with spaces."
_FENCE = r"[^\S\n\x1c-\x1f]*---[^\S\n\x1c-\x1f]*(?:\n|\Z)"


class Nullable(NamedTuple):
    shape: Any


class _Collection(NamedTuple):
    start: Any  # the parser's event
    members: list[Any]  # a map's names and values alternate


def split(text: str) -> tuple[str, str] | None:
    """The header between two lines of ---, and the body."""
    opening = re.match(_FENCE, text)
    closing = opening and re.compile("^" + _FENCE, re.MULTILINE).search(text, opening.end())
    if not opening or not closing:
        return None
    header = text[opening.end() : closing.start()]
    return header.replace("\r\n", "\n").removesuffix("\n"), text[closing.end() :]


def load(text: str, shape: Any) -> Any:
    """A shape is str (any scalar), bool, a tuple of words, [shape], {name: shape}, Nullable(shape) or None (anything).

    What the shape does not name is never built, so aliases cannot multiply the work.
    """
    root = _root(text)
    if root is None:
        return {} if isinstance(shape, dict) else None
    return _build(root, shape, "the YAML")


def plain(text: str) -> tuple[Table, dict[str, int]]:
    """A map read as YAML 1.2, in which the last of two equal keys wins; and the line of each top-level key."""
    # libyaml reads YAML 1.1, which refuses these characters or takes them for line breaks.
    text = re.sub(r"[\x7f-\x9f\u2028\u2029]|\\u[dD][89a-fA-F]\w\w", "\ufffd", re.sub(r"(?m)^( *-)\t", r"\1 ", text))
    root, built = _root(text), dict[int, object]()

    def build(node: Any) -> object:
        if not isinstance(node, _Collection):
            return node.value if node.style or node.tag == _TEXT_TAG else _scalar(node.value)
        if id(node) not in built:
            built[id(node)] = None  # an alias inside its own anchor
            values = list(map(build, node.members))
            is_map = isinstance(node.start, yaml.MappingStartEvent)
            names = (getattr(name, "value", "") for name in node.members[::2])
            built[id(node)] = dict(zip(names, values[1::2], strict=True)) if is_map else values
        return built[id(node)]

    if not isinstance(data := root and build(root), dict):
        return {}, {}
    names = [name for name in root.members[::2] if not isinstance(name, _Collection)]
    starts = {name.start_mark.line for name in names}
    for number, line in enumerate(text.split("\n") if names and not names[0].start_mark.column else ()):
        if number not in starts and re.match(r"[^\s#\]}.-]", line):
            raise Problem(Code.SYNTAX, "invalid YAML: a value that goes on must be indented", line=number + 1)
    return data, {name.value: name.start_mark.line + 1 for name in names}


def _scalar(text: str) -> object:
    if re.fullmatch(r"[-+]?[0-9]{1,30}(\.[0-9]*)?([eE][-+]?[0-9]{1,2})?", text):
        return int(number) if (number := float(text)).is_integer() else number
    return None if text in _NULLS else _BOOLEANS.get(text, text)


def _root(text: str) -> Any:
    try:
        return _parse(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it holds a control character"
        if "nesting depth" in cause:  # newer releases of libyaml have a limit that older ones lack
            raise Problem(Code.OVER_LIMIT, _TOO_DEEP) from None
        raise Problem(Code.SYNTAX, f"invalid YAML: {cause}", 0, _QUOTE_IT, line=mark.line + 1 if mark else 1) from None


def _parse(text: str) -> Any:
    """By events, since PyYAML's composer recurses without limit, and refuses an anchor that is defined again."""
    documents: list[Any] = []
    unclosed = [documents]
    anchors: dict[str | None, Any] = {}
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = event
            unclosed[-1].append(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = collection = _Collection(event, [])
            unclosed[-1].append(collection)
            unclosed.append(collection.members)
            if len(unclosed) > _DEEPEST:
                raise Problem(Code.OVER_LIMIT, _TOO_DEEP)
        elif isinstance(event, yaml.CollectionEndEvent):
            unclosed.pop()
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _fault(event, "invalid YAML: a value that starts with * needs quotes")
            unclosed[-1].append(anchors[event.anchor])
    if len(documents) > 1:
        raise _fault(documents[1], "invalid YAML: a second document starts here")
    return documents[0] if documents else None


def _fault(node: Any, message: str) -> Problem:
    event = node.start if isinstance(node, _Collection) else node
    return Problem(Code.SYNTAX, message, line=event.start_mark.line + 1)


def _build(node: Any, shape: Any, name: str) -> Any:
    is_scalar = not isinstance(node, _Collection)
    is_plain = is_scalar and not node.style
    if shape is None:
        return None
    if isinstance(shape, Nullable):
        if is_plain and node.tag in (None, _NULL_TAG) and node.value in _NULLS:
            return None
        if is_plain and node.tag == _NULL_TAG:
            raise _fault(node, f"{name} is tagged as null, and is not")
        return _build(node, shape.shape, name)
    if isinstance(shape, dict | list):
        is_map = isinstance(shape, dict)
        if is_plain and not node.value:
            return {} if is_map else []
        if is_scalar or isinstance(node.start, yaml.MappingStartEvent) != is_map:
            raise _fault(node, f"{name} must be a {'map' if is_map else 'list'}")
        if isinstance(shape, dict):
            return _build_map(node.members, shape)
        return [_build(item, shape[0], f"each of {name}") for item in node.members]
    if shape is bool:
        if not is_plain or node.value not in _BOOLEANS:
            raise _fault(node, f"{name} must be true or false")
        return _BOOLEANS[node.value]
    if not is_scalar:
        raise _fault(node, f"{name} must be text")
    if shape is not str and node.value not in shape:
        raise _fault(node, f"{name} must be one of {', '.join(shape)}")
    return node.value


def _build_map(members: list[Any], shapes: dict[str, Any]) -> dict[str, Any]:
    built: dict[str, Any] = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        name = _build(key, str, "a key")
        if name in built:
            raise _fault(key, f"{name} is written twice")
        if name in shapes:
            built[name] = _build(value, shapes[name], name)
    return built
