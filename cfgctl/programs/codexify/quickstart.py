"""What init writes for Codexify."""

import secrets
from collections.abc import Iterator
from typing import Any

from cfgctl.edit.quickstart import Starter
from cfgctl.model import Key, Refused
from cfgctl.model.answers import Answers
from cfgctl.programs.codexify import places
from cfgctl.system import Env

QUESTIONS: tuple[str, ...] = ("server",)


def starters(env: Env, answers: Answers) -> Iterator[Starter]:
    folder = env.real(env.absolute(env.expand_home(answers.work_dir or ".")))
    if not env.is_folder(folder):
        raise Refused(f"--work-dir needs an existing folder: {folder}")
    values: dict[Key, Any] = {("workDir",): folder, ("port",): 3000 if answers.port is None else answers.port}
    if answers.token:
        values["conversationAuthToken",] = secrets.token_hex(32)
    asked_for = [("workDir",)] * (answers.work_dir is not None) + [("port",)] * (answers.port is not None)
    layer, path = places.target(env, None)
    yield Starter(layer, path, values, holds_secret=answers.token, asked_for=asked_for, only_if_missing=set(values))
