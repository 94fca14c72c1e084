"""One call of the API: its options, the programs that it is about, and how it presents what it finds."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar

from cfgctl import programs
from cfgctl.catalog import Spec
from cfgctl.model import MISSING, Code, Key, Refused, Scope, Severity, Tier, keys
from cfgctl.resolve import Finding, Origin, Program, choice
from cfgctl.secrets import mask
from cfgctl.system import Env, git, inside
from cfgctl.system.filesystems import Disk

_T = TypeVar("_T")
Words = list[str] | tuple[str, ...]  # not Sequence[str], which one string would pass for


@dataclass(frozen=True)
class Options:
    """The options of every command."""

    program: str | None = None
    directory: str | None = None
    args: Words = field(default=(), repr=False)  # the program's own launch flags
    profile: str | None = None
    show_secrets: bool = False
    variables: Mapping[str, str] | None = field(default=None, repr=False)  # instead of this process's environment
    excerpts: bool = False  # give each finding its line of the file


class Place(NamedTuple):
    layer: Scope
    file: str | None
    line: int | None
    source: str | None = None  # a flag or variable


class Diagnostic(NamedTuple):
    """A finding, as users see it."""

    severity: Severity
    code: Code
    program: str | None
    file: str | None
    line: int | None
    column: int | None
    key: str | None
    message: str
    hint: str | None
    related: Place | None
    source: str | None = None
    excerpt: str | None = None
    fix: str | None = None  # the command that the hint ends with
    is_alarm: bool = False  # it stops the program, costs a whole file, or spoils the key asked about


class Request:
    """Use it in a `with` block, which masks any refusal. Nothing that it reads outlives it."""

    def __init__(self, options: Options) -> None:
        for flag, given in (("-C", options.directory), ("--profile", options.profile), ("--program", options.program)):
            if given == "":  # most likely a shell variable that is not set
                raise Refused(f"{flag} is given an empty value")
        self.options, self.disk = options, Disk()
        args = [*words(options.args), *(["--profile", options.profile] if options.profile else [])]
        variables = os.environ if options.variables is None else options.variables
        try:
            self.env = Env.of(options.directory or ".", variables, args, self.disk)
        except FileNotFoundError:
            raise Refused("the working folder no longer exists", "Change to another, or name one with -C.") from None
        if not self.env.is_folder(self.env.cwd):
            raise Refused(mask.text(f"-C needs an existing folder: {options.directory}"))
        self.placing: list[str] | None = None  # where paths are given, the options that say whose files they are
        name = options.program or variables.get("CFGCTL_PROGRAM")
        self.is_chosen, known = bool(name), [program.name for program in programs.ALL]
        if name and name not in known:
            raise Refused(f"there is no program called {mask.text(name)}", f"cfgctl knows {', '.join(known)}.")
        named = [program for program in programs.ALL if not name or program.name == name]
        self.programs = [program for program in named if not options.profile or Scope.PROFILE in program.layers]
        if not self.programs:
            raise Refused(f"{name} has no profiles")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Refused):
            raise Refused(mask.text(error.message), error.hint and mask.text(error.hint), error.status) from None

    def meant(self, key: Key = (), layer: Scope | None = None) -> list[Program]:
        if len(self.programs) == 1:
            return self.programs
        candidates = [program for program in self.programs if layer in program.layers] or self.programs
        if not key:
            return choice.configured(candidates, self.env)
        by_key = choice.for_key(self.programs, self.env, key)
        is_narrowed = len(candidates) < len(self.programs) and set(by_key) - set(candidates)
        owners = [program for program in candidates if program.catalog.spec().knows(key)] if is_narrowed else []
        return choice.for_key(owners, self.env, key) if owners else by_key

    def one(self, key: Key = (), layer: Scope | None = None) -> Program:
        meant = self.meant(key, layer)
        if len(meant) > 1:
            titles, flags = (each.title for each in meant), (f"--program {each.name}" for each in meant)
            raise Refused(f"this could be about {' or '.join(titles)}", f"Say which, with {' or '.join(flags)}.")
        return meant[0]

    def unread(self) -> dict[str, str]:
        """The folders and links that gave nothing, and could have held a program's files."""
        if not (noted := list(self.disk.unread.items())):
            return {}
        from cfgctl.resolve.assets import could_matter

        return {path: why for path, why in noted if any(could_matter(each, self.env, path) for each in self.programs)}

    def screened(self, result: _T) -> _T:
        """A last masking of every result, for a token that stands outside any value, as in the name of a key."""
        return result if self.options.show_secrets else _screened(result)

    def text(self, text: str) -> str:
        return text if self.options.show_secrets else mask.text(text)

    def value(self, root: Spec, key: Key, value: Any) -> Any:
        return None if value is MISSING else mask.value(key, root.find(key), value, self.options.show_secrets)

    def short(self, path: str) -> str:
        """A path as short as it can be and still be typed."""
        env = self.env
        root = env.once(Request, lambda: git.root(env, env.cwd) or env.cwd)
        if path != env.cwd and inside(path, root) and not inside(env.home, root):
            return os.path.relpath(path, env.cwd)
        return "~" + path[len(env.home) :] if inside(path, env.home) and env.home != os.sep else path

    def where(self, place: Origin | Place | Diagnostic) -> str:
        if not place.file:
            return place.source or "built in"
        return self.short(place.file) + (f":{place.line}" if place.line else "")

    def command(self, *arguments: str) -> str:
        """A cfgctl command to suggest, for the same folder and launch. Flags that set a value may hold a secret."""
        options, flags = self.options, shlex.join(self.options.args)
        flags = "FLAGS" if re.search("[={]", flags) and not options.show_secrets else self.text(flags)
        launch = ["-C", options.directory] if options.directory else []
        launch += [f"--args={flags}"] * bool(flags) + (["--profile", options.profile] if options.profile else [])
        return shlex.join(["cfgctl", *arguments, *launch]).replace(" '~/", " ~/'")

    def diagnostic(self, finding: Finding, program: Program | None, is_alarm: bool = False) -> Diagnostic:
        origin, related = finding.origin, finding.related and place(finding.related)
        line, column = origin.position or (None, None)
        also = related and (f"{related.file}:{related.line}" if related.file else self.where(related))
        message = finding.message + f" (see also {also})" * bool(also) + f"; {finding.cost}" * bool(finding.cost)
        paths = [] if self.placing is None else [self.short(origin.file or ""), *self.placing]
        fix = finding.fix and self.command("migrate", *paths, *["--unsafe"] * (finding.fix is Tier.UNSAFE))
        hint = (mask.text(finding.hint or "") + f" To see a fix: {fix}" * bool(fix)).strip()
        severity, key = Severity.ERROR if finding.fatal else finding.severity, mask.text(keys.dotted(origin.key))
        excerpt = self._excerpt(origin, line, program) if self.options.excerpts and program and line else None
        lead = severity, finding.code, program.name if program else None, origin.file, line, column, key or None
        return Diagnostic(*lead, mask.text(message), hint or None, related, origin.source, excerpt, fix, is_alarm)

    def _excerpt(self, origin: Origin, line: int, program: Program) -> str | None:
        from cfgctl.secrets.lines import MaskedLines

        document = origin.document
        if not document or not (origin.key or document.problem):
            return None
        if self.options.show_secrets:
            return "".join(document.text.split("\n")[line - 1 : line]).removeprefix("\ufeff").rstrip()
        lines = self.env.once((MaskedLines, document), lambda: MaskedLines(document, [program.root(origin.layer)]))
        return lines.line(line - 1, with_comment=False).rstrip()


def words(given: Words) -> Words:
    if isinstance(given, str):  # it would be taken letter by letter
        raise Refused("a list of strings is expected, not one string")
    return given


def place(origin: Origin) -> Place:
    return Place(origin.layer, origin.file, origin.line, origin.source)


def _screened(held: Any) -> Any:
    if isinstance(held, str):
        return mask.last_resort(held)
    if isinstance(held, dict):
        return {_screened(name): _screened(value) for name, value in held.items()}
    if isinstance(held, list | tuple):
        return getattr(held, "_make", type(held))(map(_screened, held))
    if is_dataclass(held) and not isinstance(held, type):
        return replace(held, **{name: _screened(value) for name, value in vars(held).items()})
    return held
