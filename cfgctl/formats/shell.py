"""Taking a shell script apart, with tree-sitter's bash grammar. Nothing is run."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from cfgctl.model import Refused

LONGEST = 100_000
MOST_OPERATORS = 5_000  # the grammar takes quadratic time to recover from an error among them
DEEPEST = 20  # each level repeats the text of those inside it

# The grammar looks characters up in a table of 256, and a larger one can crash it. To bash they are all word parts.
_AS_ASCII = bytes(range(128)) + b"%" * 128

_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_EXPANSIONS = ("simple_expansion", "expansion", "arithmetic_expansion", *_SUBSTITUTIONS)


class Command:
    """One simple command. `words` are unquoted, and `spelled` are the same words as typed."""

    def __init__(self, raw: bytes, node: Node) -> None:
        parts = [child for child in node.children if not child.type.endswith("_redirect")]
        names = next((at for at, part in enumerate(parts) if part.type != "variable_assignment"), len(parts))
        self.assignments = [_text(raw, part) for part in parts[:names]]
        self.spelled = [_text(raw, part) for part in parts[names:]]
        self.words = [_unquoted(raw, part) for part in parts[names:]]
        self.text = _text(raw, node)
        inner = list(_descendants(node))
        self.expands = any(each.type in _EXPANSIONS for each in inner)
        self.has_glob = any(each.type == "word" and re.search(r"(?<!\\)[*?\[]", _text(raw, each)) for each in inner)


class Script:
    def __init__(self, source: str) -> None:
        if len(source) > LONGEST:
            raise Refused(f"the command is longer than {LONGEST:,} characters, which is cfgctl's limit")
        if sum(map(source.count, "|()<>")) > MOST_OPERATORS:
            raise Refused(f"the command has more than {MOST_OPERATORS:,} pipes and brackets, which is cfgctl's limit")
        self.source = source
        self._raw = raw = source.encode("utf-8", "replace")
        root = _parser().parse(raw.translate(_AS_ASCII)).root_node
        self._nodes = nodes = list(_descendants(root))
        _refuse_deep_nesting(nodes)
        self.is_valid = not root.has_error
        self.constructs = {node.type for node in nodes}  # the grammar's names, and operators as typed
        self.commands = [Command(raw, node) for node in nodes if node.type in _COMMANDS]
        self.bare_words = self.texts("word")
        self.quoted = self.texts("string")
        redirects = [node for node in nodes if node.type == "file_redirect"]
        self.redirects = [_redirect(raw, node) for node in redirects]
        # In `make >log all` the grammar gives `all` to the redirect, not to the command.
        self.has_words_after_redirect = any(len(node.children_by_field_name("destination")) > 1 for node in redirects)

    def texts(self, *constructs: str) -> list[str]:
        """Each use of these constructs, as typed."""
        return [_text(self._raw, node) for node in self._nodes if node.type in constructs]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _text(raw: bytes, node: Node) -> str:
    return raw[node.start_byte : node.end_byte].decode("utf-8", "replace")


def _descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting += reversed(current.children)


def _refuse_deep_nesting(nodes: list[Node]) -> None:
    ends: list[int] = []
    for node in nodes:
        if node.type in _EXPANSIONS or node.type in _COMMANDS:
            ends = [*(end for end in ends if end > node.start_byte), node.end_byte]
            if len(ends) > 2 * DEEPEST:
                raise Refused(f"the command nests more than {DEEPEST} substitutions, which is cfgctl's limit")


def _unquoted(raw: bytes, node: Node) -> str:
    text = _text(raw, node)
    if node.type in ("command_name", "concatenation"):
        return "".join(_unquoted(raw, child) for child in node.children)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return re.sub(r"\\(.)", r"\1", text) if node.type == "word" else text


def _redirect(raw: bytes, node: Node) -> tuple[str, str]:
    """The operator and its target."""
    target = node.child_by_field_name("destination")
    operator = next((child.type for child in node.children if not child.is_named), "")
    return operator, _unquoted(raw, target) if target else ""
