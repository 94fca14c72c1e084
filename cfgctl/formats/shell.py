"""Taking a shell script apart, with tree-sitter's bash grammar. Nothing is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from cfgctl.model import Refused

LONGEST = 100_000

_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "process_substitution", "arithmetic_expansion")


class Command:
    """One simple command. `words` are unquoted, and `spelled` are the same words as typed."""

    def __init__(self, node: Node) -> None:
        parts = [child for child in node.children if not child.type.endswith("_redirect")]
        self.assignments: list[str] = []
        while parts and parts[0].type == "variable_assignment":
            self.assignments.append(_text(parts.pop(0)))
        self.spelled = [_text(part) for part in parts]
        self.words = [_unquoted(part) for part in parts]
        self.text = _text(node)
        self.expands = any(inner.type in _EXPANSIONS for inner in _descendants(node))


class Script:
    def __init__(self, source: str) -> None:
        if len(source) > LONGEST:
            raise Refused(f"the command is longer than {LONGEST:,} characters, which is cfgctl's limit")
        self.source = source
        root = _parser().parse(source.encode("utf-8", "replace")).root_node
        nodes = list(_descendants(root))
        self.is_valid = not root.has_error
        self.constructs = {node.type for node in nodes}  # the grammar's names, and operators as typed
        self.commands = [Command(node) for node in nodes if node.type in _COMMANDS]
        self.bare_words = [_text(node) for node in nodes if node.type == "word"]
        self.quoted = [_text(node) for node in nodes if node.type == "string"]
        self.redirects = [_redirect(node) for node in nodes if node.type == "file_redirect"]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting += reversed(current.children)


def _unquoted(node: Node) -> str:
    text = _text(node)
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_unquoted, node.children))
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return re.sub(r"\\(.)", r"\1", text) if node.type == "word" else text


def _redirect(node: Node) -> tuple[str, str]:
    """The operator and its target."""
    target = node.child_by_field_name("destination")
    return next((child.type for child in node.children if not child.is_named), ""), _unquoted(target) if target else ""
