"""Secrets in files that other people can read."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core import git
from cfgctl.core.catalog import Spec
from cfgctl.core.document import Document
from cfgctl.core.env import MIB, Env, ancestors
from cfgctl.core.findings import Finding, Origin
from cfgctl.model import Key
from cfgctl.secrets import detect, looks, scan


def findings(env: Env, layer: str, document: Document, spec: Spec, under: Key = ()) -> Iterator[Finding]:
    held = keys.dig(document.data, under)
    origins = [Origin(layer, document, key) for key in detect.secrets(under, spec.find(under), held)]
    if not under:
        origins += _in_comments(layer, document)
    if not under and (document.problem or document.repeats_names) and not origins:
        origins += _in_text(layer, document.path, document.text)
    return _exposed(env, layer, document.path, origins)


def in_other_file(env: Env, layer: str, path: str) -> Iterator[Finding]:
    """For prose, rules and files that are not read as settings."""
    status = env.status(path)
    is_small = status and status.st_size <= MIB
    return _exposed(env, layer, path, list(_in_text(layer, path, env.text(path))) if is_small else [])


def _in_text(layer: str, path: str, text: str) -> Iterator[Origin]:
    """Documents are full of example passwords, so only a known token counts."""
    line, done = 1, 0
    for start, _ in looks.tokens(text):
        line, done = line + text.count("\n", done, start), start
        yield Origin(layer, file=path, position=(line, 1))


def _exposed(env: Env, layer: str, path: str, origins: list[Origin]) -> Iterator[Finding]:
    if not origins:
        return
    # A link into a dotfiles repository makes a personal file as public as that repository.
    if git.tracks(env, env.real(path)):
        where, hint = (
            "git tracks",
            "Replace the secret, since git keeps its history, and keep the new one in a variable.",
        )
    elif layer == "project":
        where, hint = "is shared with the repository", "Keep it in a variable or a personal file."
    elif layer in ("user", "profile", "local") and not env.isolated and _others_can_read(env, path):
        where, hint, origins = "other users can read", "Make the file private with chmod 600.", origins[:1]
    else:
        return
    for origin in origins:
        message = f"{keys.dotted(origin.key) or 'this line'} holds a secret, in a file that {where}"
        yield Finding("warning", "exposed-secret", origin, message, hint)


def _in_comments(layer: str, document: Document) -> Iterator[Origin]:
    """A comment is prose, so a plain word there is not taken for a password."""
    text = document.text
    if document.dialect.syntax != "toml" or document.problem or "#" not in text:
        return
    from cfgctl.formats import toml_outline

    for start in sorted(toml_outline.comment_starts(text)):
        comment = text[start : text.find("\n", start) % (len(text) + 1)]
        if any(hit.is_evident and looks.is_like_password(comment[hit.start : hit.end]) for hit in scan.hits(comment)):
            yield Origin(layer, document, position=document.position(start))


def _others_can_read(env: Env, path: str) -> bool:
    status = env.status(path)
    if not status or os.name == "nt":
        return False
    folders = [found.st_mode for found in map(env.status, ancestors(os.path.dirname(env.real(path)))) if found]
    return any(status.st_mode & read and all(mode & (read >> 2 | 1) for mode in folders) for read in (0o040, 0o004))
