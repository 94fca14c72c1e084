"""From the options of every command to an Env, a Page and the programs meant."""

from __future__ import annotations

import os
import re

from cfgctl import programs
from cfgctl.cli.table import Given
from cfgctl.core import choice
from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.model import Key, Refused
from cfgctl.render.page import Page
from cfgctl.secrets import mask


class Context:
    def __init__(self, given: Given) -> None:
        for option in ("directory", "profile", "program", "file"):
            if getattr(given, option, None) == "":  # most likely a shell variable that is not set
                raise Refused(f"{'-C' if option == 'directory' else '--' + option} is given an empty value")
        if given.directory and not os.path.isdir(given.directory):
            raise Refused(f"-C needs an existing folder: {given.directory}")
        args = [*_split(given.args), *(["--profile", given.profile] if given.profile else [])]
        self.env = Env(given.directory or _working_folder(), os.environ, args)
        launch = ["-C", given.directory] if given.directory else []
        is_plain = given.show_secrets or not re.search("[={]", given.args or "")  # a setting may be a secret
        launch += [f"--args={mask.text(given.args) if is_plain else 'FLAGS'}"] if given.args else []
        self.page = Page(self.env, given.show_secrets, launch + ["--profile", given.profile] * bool(given.profile))
        self.programs = programs.every()
        name = given.program or os.environ.get("CFGCTL_PROGRAM")
        self.is_chosen = bool(name)
        if name:
            known = ", ".join(program.name for program in self.programs)
            self.programs = [program for program in self.programs if program.name == name]
            if not self.programs:
                raise Refused(f"there is no program called {name}", f"cfgctl knows {known}.")
        if given.profile:
            self.programs = [program for program in self.programs if "profile" in program.layers]
            if not self.programs:
                raise Refused(f"{name} has no profiles")

    def warn_of_unread(self) -> None:
        from cfgctl.core import discover

        for path, why in (self.env.unread or {}).items():
            if discover.could_matter(self.env, self.programs, path):
                self.page.warn(f"the answer leaves out {self.page.path(path)}: {why}")

    def meant(self, key: Key = (), layer: str | None = None) -> list[Program]:
        candidates = [program for program in self.programs if layer in program.layers] or self.programs
        if len(self.programs) == 1:
            return self.programs
        if not key:
            return choice.configured(candidates, self.env)
        by_key = choice.for_key(self.programs, self.env, key)
        is_narrowed = len(candidates) < len(self.programs) and set(by_key) - set(candidates)
        owners = [program for program in candidates if program.catalog.spec().knows(key)] if is_narrowed else []
        return choice.for_key(owners, self.env, key) if owners else by_key

    def one(self, key: Key = (), layer: str | None = None) -> Program:
        meant = self.meant(key, layer)
        if len(meant) > 1:
            options = " or ".join(f"--program {program.name}" for program in meant)
            raise Refused(
                f"this could be about {' or '.join(program.title for program in meant)}", f"Say which, with {options}."
            )
        return meant[0]


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Refused("the working folder no longer exists", "Change to another, or name one with -C.") from None


def _split(args: str | None) -> list[str]:
    if not args:
        return []
    import shlex

    try:
        return shlex.split(args)
    except ValueError as error:
        raise Refused(f"--args cannot be split as a shell would: {str(error).lower()}") from None
