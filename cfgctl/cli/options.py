"""The arguments and options that several commands share."""

import shlex
from collections.abc import Iterable
from typing import Annotated, Literal

from typer import Argument, Option

from cfgctl.model import Refused
from cfgctl.render.page import complain
from cfgctl.results.request import Options

WritableLayer = Literal["user", "project", "local", "profile", "system", "managed", "requirements"]

_WHICH = "Which program; otherwise CFGCTL_PROGRAM, the key or the files decide."
ProgramName = Annotated[str | None, Option("--program", metavar="PROGRAM", help=_WHICH)]
Directory = Annotated[str | None, Option("-C", metavar="DIR", help="Answer for a program started in DIR.")]
Args = Annotated[str | None, Option("--args", metavar="FLAGS", help="The program's own launch flags, as one string.")]
_SHORT_FOR = "Short for --args '--profile NAME'. A write goes to that profile."
Profile = Annotated[str | None, Option("--profile", metavar="PROFILE", help=_SHORT_FOR)]
Json = Annotated[bool, Option("--json", help="Print one JSON document, for failures too.")]
ShowSecrets = Annotated[bool, Option("--show-secrets", help="Do not mask secrets.")]

AnyKey = Annotated[str | None, Argument(metavar="KEY", help="A key in TOML's dotted syntax.")]
OneKey = Annotated[str, Argument(metavar="KEY", help="A key in TOML's dotted syntax.")]
Paths = Annotated[list[str] | None, Argument(metavar="PATH", help="Only these files, or those under these folders.")]
LayerOfPaths = Annotated[WritableLayer | None, Option("--layer", help="The layer of files that lie elsewhere.")]
LayerToWrite = Annotated[WritableLayer | None, Option("--layer", help="The layer to write; user if not given.")]
File = Annotated[str | None, Option("--file", metavar="PATH", help="The file to write, instead of a layer's own.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the diff and write nothing.")]
Force = Annotated[bool, Option("--force", help="Skip the checks: allow an unknown key, or a scalar for a table.")]


def gathered(
    program: str | None, directory: str | None, args: str | None, profile: str | None, show_secrets: bool, as_json: bool
) -> Options:
    try:
        return Options(program, directory, shlex.split(args or ""), profile, show_secrets, excerpts=not as_json)
    except ValueError as error:
        raise Refused(f"--args cannot be split as a shell would: {str(error).lower()}") from None


def examples(*commands: str) -> str:
    """A command's epilog. The mark at its start keeps Typer from joining the lines."""
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)


def warn(warnings: Iterable[str]) -> None:
    complain(*(f"cfgctl: {warning}" for warning in warnings))
