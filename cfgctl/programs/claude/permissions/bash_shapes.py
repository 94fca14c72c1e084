"""Which shapes of script Claude Code can follow."""

import re

from cfgctl.formats.shell import Command, Script

_LONGEST_FOLLOWED = 10_000
_OPAQUE = {
    "&": "&",
    "|&": "|&",
    "subshell": "a subshell",
    "compound_statement": "a group of commands",
    "function_definition": "a function",
    "for_statement": "a loop",
    "c_style_for_statement": "a loop",
    "while_statement": "a loop",
    "if_statement": "if",
    "case_statement": "case",
    "process_substitution": "a process substitution",
    "brace_expression": "a brace expansion",
    "ansi_c_string": "$'…'",
}
_SIMPLE = frozenset((
    "program", "list", "pipeline", "command", "command_name", "word", "number", "string", "string_content",
    "raw_string", "concatenation", "redirected_statement", "file_redirect", "file_descriptor",
    "&&", "||", ";", "|", '"', "$", ">", ">>", "<", ">&",
))  # fmt: skip
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_QUOTED_TEXT = re.compile(r"\$\(cat <<-?'\w+'\n")


def opaque_part(script: Script) -> str | None:
    """What certainly keeps rules with wildcards from approving a script."""
    if len(script.source) > _LONGEST_FOLLOWED:
        return f"more than {_LONGEST_FOLLOWED:,} characters"
    if not script.is_valid:
        return None
    if found := next((name for construct, name in _OPAQUE.items() if construct in script.constructs), None):
        return found
    if script.has_words_after_redirect:
        return "words after a redirect"
    if any(re.match(r"\d*[<>]", command.text) for command in script.commands):
        return "a redirect before its command"
    if any(not re.match(r"""['"\\]""", start) for start in script.texts("heredoc_start")):
        return "a here-document with an unquoted end"
    if len(script.texts("variable_assignment")) > sum(
        len(command.assignments) + len(command.words) * (command.words[:1] in (["export"], ["declare"], ["local"]))
        for command in script.commands
    ):
        return "an assignment on its own"
    exported = (word for command in script.commands if command.words[:1] == ["export"] for word in command.spelled)
    if not all(re.fullmatch(r"\w+(=.*)?", word, re.S) for word in exported):
        return "export with more than variables"
    for word in (word for command in script.commands for word in command.spelled):
        if re.fullmatch(r'"?\$(\w+|\{\w+\})"?', word) and word.strip('"${}') != "HOME":
            return "a variable"
        if word.startswith(("$(", "`")) and not word.startswith("$(("):
            return "a command substitution"
        if re.match(r"""[^'"{]*\{[^'"{},]*,[^'"{}]*\}""", word):
            return "a brace expansion"
    return "an escaped space" if any("\\ " in word for word in script.bare_words) else None


def doubtful_part(script: Script) -> str | None:
    """What Claude Code follows in some scripts and not in others."""
    if not script.is_valid or not script.commands:
        return "this syntax"
    if any(text != "$HOME" and not _QUOTED_TEXT.match(text) for text in script.texts(*_EXPANSIONS)):
        return "this expansion"
    if "heredoc_redirect" in script.constructs and not script.constructs.isdisjoint(("|", "&&", "||")):
        return "a here-document among other commands"
    if "declaration_command" in script.constructs and script.texts(*_EXPANSIONS):
        return "this expansion"
    if not script.constructs.isdisjoint(("[[", ";;", ">&-", "<&-", "translated_string")):
        return "this syntax"
    has_odd_word = any(word.startswith("=") for word in script.bare_words)
    odd_text = re.search(r"""\S\\\n|\$("\w|\s|$)|/proc/|[^\S \t\n]|[\0-\x08\x0e-\x1f]""", script.source)
    hides_comment = any(re.search(r"\n[ \t]*#", text) for text in script.texts("raw_string", "string"))
    return "this spelling" if has_odd_word or odd_text or hides_comment else None


def only_quotes_text(script: Script, command: Command) -> bool:
    """The cat in "$(cat <<'END' …)", the usual way to pass a long message, is not counted as a command."""
    return command.text == "cat" and bool(_QUOTED_TEXT.search(script.source))


def is_simple(script: Script) -> bool:
    """Commands count as read-only only in a one-line script of plain words and plain redirects."""
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+\"""", "x", script.source.strip())
    if any(command.spelled[:1] == ["time"] for command in script.commands):
        return False
    return script.constructs <= _SIMPLE and not re.search(r"[^\t -~]|[{}\[\]!$]|(^|\s)~|;$|>&\s*+\D", unquoted)
