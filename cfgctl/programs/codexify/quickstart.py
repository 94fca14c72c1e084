"""What init writes for Codexify."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from typing import Any

from cfgctl.core.env import Env
from cfgctl.core.quickstart import Answers, Starter
from cfgctl.model import Key, Refused
from cfgctl.programs.codexify import places

QUESTIONS = ("server",)


def starters(env: Env, answers: Answers) -> Iterator[Starter]:
    folder = env.real(env.absolute(env.expand_home(answers.work_dir or ".")))
    if not env.is_folder(folder):
        raise Refused(f"--work-dir needs an existing folder: {folder}")
    values: dict[Key, Any] = {("workDir",): folder, ("port",): 3000 if answers.port is None else answers.port}
    if answers.token:
        values["conversationAuthToken",] = secrets.token_hex(32)
    starter = Starter(*places.target(env, None), values)
    starter.asked_for = {
        key for key, given in ((("workDir",), answers.work_dir), (("port",), answers.port)) if given is not None
    }
    starter.only_if_missing = set(values)
    starter.holds_secret = answers.token
    yield starter
