"""A file's lines as they may be shown in an excerpt or a diff."""

import re
from collections.abc import Iterable

from cfgctl.catalog import Spec
from cfgctl.formats import Document
from cfgctl.formats.toml import outline as toml_outline
from cfgctl.model import keys
from cfgctl.secrets import looks, mask, names, scan
from cfgctl.secrets.mask import MASK

_HIDDEN_COMMENT = "# …"
_PIECE = r"""(?P<word>"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"'=:,\[\]{}]+)(?P<sign>\s*[=:])?"""


class MaskedLines:
    """`specs` are the catalogs that the file may belong to; whatever one of them hides is hidden."""

    def __init__(self, document: Document, specs: Iterable[Spec]) -> None:
        self._is_parsed = not document.problem
        self._comments: dict[int, str] = {}
        self._with_secret: set[int] = set()
        self._lines = (self._masked(document, specs) if self._is_parsed else document.text).split("\n")

    def line(self, index: int, with_comment: bool) -> str:
        """People keep old passwords in comments, so one is shown only if it is wanted and reads as plain prose."""
        line = self._lines[index].removeprefix("\ufeff").rstrip("\r") if index < len(self._lines) else ""
        if not self._is_parsed:
            return _unparsed(line)
        comment = self._comments.get(index, "")
        if comment.startswith("#:") or not comment:
            return line + mask.text(comment)
        is_shown = with_comment and index not in self._with_secret and _is_prose(comment)
        return line + (comment if is_shown else _HIDDEN_COMMENT)

    def _masked(self, document: Document, specs: Iterable[Spec]) -> str:
        text = document.text
        stand_ins = {key: shown for spec in specs for key, shown in mask.hidden((), spec, document.data)}
        members = [(document.outline.member(key), shown) for key, shown in stand_ins.items()]
        if document.repeats_names:
            members += [(earlier, MASK) for earlier, _ in document.outline.repeated()]
        spans = [(member.value, member.end, keys.string(shown)) for member, shown in members if member]
        self._with_secret = {document.position(end)[0] - 1 for _, end, _ in spans}
        for start in toml_outline.comment_starts(text) if document.dialect.syntax == "toml" else ():
            end = text.find("\n", start) % (len(text) + 1)  # with no line break after it, the end of the text
            self._comments[document.position(start)[0] - 1] = text[start:end].rstrip("\r")
            spans.append((start, end, ""))
        pieces, done = [], 0
        for start, end, shown in sorted(spans):
            pieces += [text[done:start], shown, "\n" * text.count("\n", start, end)]
            done = end
        return "".join(pieces) + text[done:]


def _is_prose(comment: str) -> bool:
    words = [word.strip(".,;:!?()\"'#") for word in comment.split()]
    is_suspect = any(names.says(word) or (looks.is_like_password(word) and word.isalnum()) for word in words)
    return not is_suspect and mask.text(comment) == comment and not re.search(r"[=@]|\w[!#$%^&*]\w", comment)


def _unparsed(line: str) -> str:
    """With no structure to go by, a value stays only if it is plainly harmless beside the name before it."""
    if re.fullmatch(r"\s*\[+[\w. \"/@-]+\]*\s*", line) and not line.lstrip("[ \t").startswith('"'):
        return mask.text(line)
    line, name = mask.text(line), ""
    pieces, done = list[str](), 0
    for found in re.finditer(_PIECE, line):
        word = found["word"].strip("\"'")
        if names.says(name) and not scan.is_harmless(word):
            return "".join(pieces) + line[done : found.start()] + MASK
        if found["sign"] or names.says(word):
            name = word
            if re.fullmatch(r"[A-Z0-9_]+|[\w$@]+[_.-][\w.@-]+", word) or not looks.is_like_password(word):
                continue
        if not (mask.is_readable(name, word) or re.fullmatch(r"[A-Z]\w+\(.*|--?[a-z-]+", word, re.S)):
            pieces += [line[done : found.start()], found["word"].replace(word, MASK)]
            done = found.end("word")
    return "".join(pieces) + line[done:]
