"""A stack while a program works on it. Only a program's resolver sees one."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

from cfgctl.catalog import Spec
from cfgctl.model import Code, Key, LayerState, Scope, Severity, State, keys
from cfgctl.resolve.findings import Finding, Origin, unreadable
from cfgctl.resolve.layers import Draft, Withdrawing
from cfgctl.resolve.program import Program
from cfgctl.resolve.stack import Facts, Merging, Resolution, Stack, as_catalogued
from cfgctl.system import Env, flags


class Builder(Stack[Facts, Draft], Withdrawing):
    layers: list[Draft]
    findings: list[Finding]

    def __init__(self, program: Program, env: Env, facts: Facts, merging: Merging = as_catalogued) -> None:
        self.program, self.env, self.facts, self.merging = program, env, facts, merging
        self.spec = program.catalog.spec()
        self.layers, self.findings = [], []
        self.notes: dict[Key, str] = {}
        self.dormant: dict[Key, str] = {}

    def refuse(
        self, code: Code, origin: Origin, message: str, hint: str | None = None, related: Origin | None = None
    ) -> None:
        """Record a fault that keeps the program from starting."""
        self.findings.append(Finding(Severity.FATAL, code, origin, message, hint, related=related))

    def refuse_flag(self, flag: str, message: str, hint: str | None = None, key: Key = ()) -> None:
        self.refuse(Code.BAD_FLAG, Origin(Scope.CLI, key=key, source=flag), message, hint)

    def parses(self, layer: Draft) -> bool:
        """For programs that do not start on a file that they cannot parse."""
        if layer.document and layer.document.problem:
            layer.state, layer.reason = LayerState.BROKEN, layer.document.problem.message
            self.findings.append(unreadable(Severity.FATAL, layer.name, layer.document))
        return layer.state is not LayerState.BROKEN

    def withdraw(self, key: Key, state: State, reason: str, hint: str | None, code: Code | None, shown: Key) -> None:
        for layer in self.layers:
            layer.withdraw(key, state, reason, hint, code, shown)

    def launch_flags(self, known: Mapping[str, tuple[str, int]]) -> Iterator[tuple[str, str, str | None]]:
        """The launch flags that cfgctl knows, as `flags.read` gives them. One that lacks its value is refused."""
        unknown = []
        for name, flag, value in flags.read(self.env.args, known):
            if name is None:
                unknown.append(flag)
            elif value is None and known[flag][1] != flags.SWITCH:
                self.refuse_flag(flag, f"{flag} needs a value")
            else:
                yield name, flag, value
        if unknown:
            self.notes[()] = f"cfgctl does not know {', '.join(unknown)}, and takes it to change no setting."

    def marked(self) -> Iterator[tuple[Key, Spec, object]]:
        """The values of every layer whose catalog rows ask for special treatment, such as aliases."""
        return (each for layer in self.layers if layer.report for each in layer.report.marked)

    def fill_defaults(self) -> None:
        """Add the catalog's defaults as the lowest layer. One such as mcp_servers.*.enabled goes to each server."""
        defaults, members = Draft(Scope.DEFAULT), dict[Key, Draft]()
        for pattern, value in self.program.catalog.defaults:
            end = len(pattern) - pattern[::-1].index("*") if "*" in pattern else 0
            top = self.spec.child(pattern[0])
            end = end or int(bool(top and top.row.optional))
            (members.setdefault(pattern[:end], Draft(Scope.DEFAULT)) if end else defaults).put(pattern[end:], value)
        for pattern, shared in sorted(members.items(), key=lambda item: len(item[0])):
            for table, held in keys.expand(pattern[1:], self.value(pattern[:1]), pattern[:1]):
                if isinstance(held, dict):
                    defaults.put(table, shared.data)
        self.layers.insert(0, defaults)

    def freeze(self) -> Resolution[Facts]:
        cost = f"{self.program.title} does not start"
        findings = tuple(found._replace(cost=cost) if found.fatal else found for found in self.findings)
        shared = self.program, self.env, self.spec, self.facts, self.merging, tuple(self.layers), findings
        return Resolution(*shared, MappingProxyType(self.notes), MappingProxyType(self.dormant))
