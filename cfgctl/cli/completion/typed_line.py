"""A command line that is still being typed, split into words."""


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
