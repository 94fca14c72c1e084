"""The fixed vocabularies. Each member's value is the word that JSON output and the manual use."""

from enum import Enum


class Word(Enum):
    """Not a StrEnum, so that the type checker rejects a comparison with a misspelt string."""

    __hash__ = object.__hash__  # Enum's own is slow, and members are singletons

    def __str__(self) -> str:
        return str(self.value)


class Scope(Word):
    """The name of a layer."""

    DEFAULT = "default"
    SYSTEM = "system"
    USER = "user"
    PROFILE = "profile"
    PROJECT = "project"
    LOCAL = "local"
    ENV = "env"
    CLI = "cli"
    MANAGED = "managed"
    REQUIREMENTS = "requirements"
    CODEX = "codex"  # what Codexify inherits


class Severity(Word):
    """From worst to mildest. Results give FATAL, which stops the program, as an ERROR."""

    FATAL = "fatal"
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class State(Word):
    """What became of one layer's value."""

    EFFECTIVE = "effective"
    SHADOWED = "shadowed"
    IGNORED = "ignored"
    FORBIDDEN = "forbidden"


class LayerState(Word):
    ACTIVE = "active"
    ABSENT = "absent"
    DISABLED = "disabled"
    BROKEN = "broken"


class Tier(Word):
    """Whether a migration keeps behaviour, changes it, or is left to the user."""

    SAFE = "safe"
    UNSAFE = "unsafe"
    MANUAL = "manual"


class Verdict(Word):
    """On a command or a tool call, in each program's own words."""

    ALLOW = "allow"
    ASK = "ask"
    PROMPT = "prompt"
    DENY = "deny"
    FORBIDDEN = "forbidden"
