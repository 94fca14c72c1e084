"""The stable codes of findings. docs/findings.md has an example of each."""

from cfgctl.model.enums import Word


class Code(Word):
    meaning: str

    def __new__(cls, word: str, meaning: str = "") -> "Code":
        code = object.__new__(cls)
        code._value_, code.meaning = word, meaning
        return code

    SYNTAX = "syntax", "The file does not parse."
    DUPLICATE_KEY = "duplicate-key", "A JSON object has the same name twice."
    UNREADABLE_FILE = "unreadable-file", "The program cannot read the file."
    OVER_LIMIT = "over-limit", "The file is past one of cfgctl's own limits, and was not checked."
    UNCHECKED_FILE = "unchecked-file", "A folder or link cannot be read, or leads outside the repository."
    WRONG_TYPE = "wrong-type", "A value has the wrong type."
    BAD_VALUE = "bad-value", "A value is outside its allowed words, range or format."
    MISSING_KEY = "missing-key", "A table lacks a member that it needs."
    CONFLICT = "conflict", "Two settings cannot be used together."
    UNDEFINED_NAME = "undefined-name", "A value names something that no file defines."
    MISSING_FILE = "missing-file", "A value names a file or folder that does not exist."
    PARTIAL_DEFINITION = "partial-definition", "A file checked alone relies on a definition in another."
    NO_WORK_DIR = "no-work-dir", "The program has no folder to serve."
    BAD_FLAG = "bad-flag", "A launch flag or variable is refused."
    UNKNOWN_KEY = "unknown-key", "The release that cfgctl describes does not know the key."
    MISPLACED_KEY = "misplaced-key", "A known key stands in the wrong table."
    REMOVED_KEY = "removed-key", "An old key or value no longer works."
    DEPRECATED_KEY = "deprecated-key", "An old key or value still works, and has a successor."
    LATER_KEY = "later-key", "A key belongs to a later release than the one described."
    IGNORED_KEY = "ignored-key", "A setting has no effect where it stands."
    FORBIDDEN_VALUE = "forbidden-value", "A policy overrules the value."
    UNTRUSTED_PROJECT = "untrusted-project", "A project's settings wait for trust."
    UNREAD_FILE = "unread-file", "The program never reads the file."
    LITERAL_VARIABLE = "literal-variable", "A ${VAR} is not expanded."
    OVERRIDDEN_VARIABLE = "overridden-variable", "A settings file overrides a variable of the shell."
    BAD_RULE = "bad-rule", "A permission or command rule is malformed."
    DEAD_RULE = "dead-rule", "A rule loads, but can never match."
    COVERED_RULE = "covered-rule", "A stricter rule always wins over this one."
    BAD_HOOK = "bad-hook", "A hook is skipped."
    HOOK_SCRIPT = "hook-script", "A hook's script is missing or not executable."
    UNTRUSTED_HOOK = "untrusted-hook", "A hook does not run until it is trusted."
    CUT_INSTRUCTIONS = "cut-instructions", "An instructions file is cut short or left out."
    BAD_SKILL = "bad-skill", "A skill does not load."
    AMBIGUOUS_SKILL = "ambiguous-skill", "Two skills have the same name."
    BAD_AGENT = "bad-agent", "A custom agent is rejected, or cannot be started."
    BAD_PLUGIN = "bad-plugin", "A manifest or a marketplace entry keeps a plugin from loading."
    BAD_SERVER = "bad-server", "An MCP server or catalogue entry is skipped."
    FULL_ACCESS = "full-access", "A shared file gives the agent full access with no approvals."
    SETUP_SCRIPT = "setup-script", "A repository may run a script outside the exec policy."
    EXPOSED_SECRET = "exposed-secret", "A secret stands where others can read it."
