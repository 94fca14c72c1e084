"""The questions of init. One that a flag has answered is not asked."""

from typing import Any

import questionary

from cfgctl.model import Scope
from cfgctl.model.answers import PRESETS, Answers
from cfgctl.results.request import Request
from cfgctl.system import Env

_LAYERS = {"user": "Personal: for me, in every project", "project": "Project: shared with everyone in this repository"}


def confirm(question: str, default: bool = True) -> bool:
    return bool(questionary.confirm(question, default=default).unsafe_ask())


def _select(question: str, choices: dict[str, str], default: str) -> Any:
    options = [questionary.Choice(title, name) for name, title in choices.items()]
    return questionary.select(question, options, default=default).unsafe_ask()


def ask(request: Request, answers: Answers) -> list[str]:
    """Fills in the answers, and returns the names of the programs to set up."""
    able = [program for program in request.programs if answers.layer in (None, *program.layers)]
    programs = request.meant((), answers.layer)
    if len(able) > 1:
        choices = [questionary.Choice(program.title, program, checked=program in programs) for program in able]
        asking = questionary.checkbox("Which programs?", choices, validate=lambda chosen: bool(chosen) or "Choose one.")
        programs = asking.unsafe_ask()
    topics = {topic for program in programs for topic in program.quickstart.QUESTIONS}
    if not answers.layer and any(Scope.PROJECT in program.layers for program in programs):
        answers.layer = Scope(_select("Who is this for?", _LAYERS, "user"))
    if not answers.preset and "preset" in topics:
        titles = {name: f"{name}: {text}" for name, text in PRESETS.items()}
        answers.preset = _select("How much freedom does the agent get?", titles, "balanced")
    if "trust" in topics and answers.layer == Scope.PROJECT and not answers.trust:
        answers.trust = confirm("Trust this project, so that its file is read?")
    if "server" in topics:
        _ask_about_server(request.env, answers)
    return [program.name for program in programs]


def _ask_about_server(env: Env, answers: Answers) -> None:
    def is_folder(text: str) -> bool | str:
        return env.is_folder(env.absolute(env.expand_home(text))) or "There is no such folder."

    def is_port(text: str) -> bool | str:
        return not text or (text.isdecimal() and len(text) < 6 and int(text) < 65536) or "Give a number up to 65535."

    keep = "(Enter keeps what is set, or else takes {})"
    if not answers.work_dir:
        asking = questionary.text("Which folder is served?", instruction=keep.format("this one"), validate=is_folder)
        answers.work_dir = asking.unsafe_ask() or None
    if answers.port is None:
        asking = questionary.text("On which port?", instruction=keep.format("the default"), validate=is_port)
        answers.port = int(port) if (port := asking.unsafe_ask()) else None
    if not answers.token:
        answers.token = confirm("Make each chat present a token first?", default=False)
