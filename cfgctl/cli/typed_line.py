"""A command line that is still being typed: its words, and the parameter that the last one is for."""

from __future__ import annotations

from typing import Any

from cfgctl.cli.table import COMMANDS, Given, Parameter


class TypedLine:
    """Split as a shell would, but nothing is expanded, and the last word may lack its closing quote."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []  # the finished ones
        self.quote = ""  # the one that is still open
        self.ends_in_backslash = False
        word: str | None = None
        for char in text:
            if self.ends_in_backslash:
                self.ends_in_backslash = False
                if char != "\n":
                    word = (word or "") + ("\\" if self.quote and char not in '$`"\\' else "") + char
            elif char == "\\" and self.quote != "'":
                self.ends_in_backslash = True
            elif char == self.quote or (char in "'\"" and not self.quote):
                self.quote, word = "" if self.quote else char, word or ""
            elif self.quote or char not in " \t\n":
                word = (word or "") + char
            elif word is not None:
                self.words.append(word)
                word = None
        self.last = word or ""


class Position:
    """What the finished words of a command say, and what may follow them."""

    def __init__(self, name: str, words: list[str]) -> None:
        self.command = COMMANDS[name]
        self.options = {flag: option for option in self.command.options for flag in option.flags}
        self.awaited: Parameter | None = None  # an option that has yet to get its value
        self.takes_options = True
        self._arguments = list(self.command.arguments)
        self._values: dict[str, Any] = {each.name: None for each in (*self.command.options, *self._arguments)}
        for word in words:
            self._read(word)
        self.given = Given(command=name, **self._values)

    @property
    def parameter(self) -> Parameter | None:
        return self.awaited or next(iter(self._arguments), None)

    def is_option(self, word: str) -> bool:
        return self.takes_options and not self.awaited and word.startswith("-") and not word[1:2].isdecimal()

    def _read(self, word: str) -> None:
        if not self.is_option(word):
            if parameter := self.parameter:
                self._values[parameter.name] = word
                if not self.awaited and not parameter.many:
                    del self._arguments[0]
            self.awaited = None
            return
        self.takes_options = word != "--"
        flag, equals, attached = word.partition("=")
        if option := self.options.get(flag):
            self._values[option.name] = (attached or None) if option.value else True
            self.awaited = option if option.value and not equals else None
