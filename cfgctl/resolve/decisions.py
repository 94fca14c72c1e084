"""Whether a program would allow a command or a tool call, and by which rules."""

from dataclasses import dataclass, field

from cfgctl.model import Verdict
from cfgctl.resolve.findings import Finding, Origin


@dataclass(eq=False)
class Match:
    rule: str
    decision: str  # the rule's own word for it
    origin: Origin
    subject: str  # the part of the command that it matched
    note: str | None = None
    decides: bool = False


@dataclass
class Decision:
    decision: Verdict | None  # None where files cannot tell
    reason: str
    matches: list[Match] = field(default_factory=list)
    idle: list[Match] = field(default_factory=list)  # rules that would match, with a note on why they are not in force
    findings: list[Finding] = field(default_factory=list)
