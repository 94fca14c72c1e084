"""The entry point, and the one place where errors become exit statuses."""

from __future__ import annotations

import gc
import io
import os
import sys


def run(argv: list[str]) -> int:
    from importlib import import_module

    from cfgctl.cli import quick
    from cfgctl.model import Refused

    if argv[:1] == ["__complete"]:
        return int(import_module("cfgctl.cli.complete").run(argv[1:]))
    given = quick.parse(argv) or import_module("cfgctl.cli.app").parse(argv)
    if isinstance(given, int):
        return given
    try:
        return int(import_module(f"cfgctl.cli.{given.command}").run(given))
    except Refused as refusal:
        from cfgctl.render import page

        page.refusal(refusal, as_json=given.json or getattr(given, "format", None) in ("json", "sarif"))
        return refusal.status


def main() -> None:
    # A run is short and makes few cycles; collecting them and tidying up at exit would add a fifth to its time.
    gc.disable()
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed; this also keeps its number from going to a file that is written
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # a script gets a file's own bytes, whatever the locale
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except OSError as error:
        from cfgctl.render import page

        page.complain(f"cfgctl: {error.strerror or error}")
        status = 2
    os._exit(status)


if __name__ == "__main__":
    main()
