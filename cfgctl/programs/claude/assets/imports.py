"""The @path imports of an instructions file."""

import os
import re
from collections.abc import Iterator

_CANDIDATE = re.compile(r"(?:^|(?<=[\s\ufeff]))@([^\s\\]+)")
_SPACE = "\ue000"  # stands for an escaped space, at which the parser would end a run of text
# Claude Code imports only the extensions that it knows as text. These are the ones that it was seen to skip.
_SKIPPED = frozenset((
    ".mdx", ".mdc", ".markdown", ".jsonc", ".json5", ".jsonl", ".tsv", ".tf", ".hcl", ".prisma", ".ipynb", ".svg",
    ".pdf", ".png", ".example", ".local", ".j2",
))  # fmt: skip


def written(body: str) -> Iterator[str]:
    """Each path as it is written. One in code or in HTML does not count."""
    if not re.search(r"(?<![^\s\ufeff*_\[>~|])@[\w.~/-]", body):
        return
    from markdown_it import MarkdownIt

    for block in MarkdownIt("commonmark").enable("table").disable("text_join").parse(body.replace("\\ ", _SPACE)):
        is_comment = block.type == "html_block" and block.content.lstrip().startswith("<!--")
        after = [block.content.rpartition("-->")[2]] if is_comment and "-->" in block.content else []
        for text in after + [token.content for token in block.children or () if token.type == "text"]:
            for found in _CANDIDATE.finditer(text):
                path = found[1].partition("#")[0].replace(_SPACE, " ")
                path = re.sub(r"(?i)(?<=\.md)[.,;:!?)\]}]{1,20}$", "", path)
                if re.match(r"[A-Za-z0-9._-]|~/|/.", path):
                    yield path


def is_text(path: str) -> bool:
    return os.path.splitext(path)[1].lower() not in _SKIPPED
