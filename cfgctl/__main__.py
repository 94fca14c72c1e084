"""The entry point."""

import gc
import io
import os
import sys


def main() -> None:
    gc.disable()  # a run is short and makes few cycles
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed; this also keeps its number from going to a file that is written
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # a script gets a file's own bytes, whatever the locale
    from cfgctl.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


if __name__ == "__main__":
    main()
