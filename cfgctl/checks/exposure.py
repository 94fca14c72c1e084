"""Secrets in files that other people can read."""

import os
from collections.abc import Iterator

from cfgctl.catalog import Spec
from cfgctl.formats import Document
from cfgctl.formats.toml import outline as toml_outline
from cfgctl.model import Code, Key, Scope, keys
from cfgctl.resolve import Finding, Origin, warning
from cfgctl.secrets import detect, looks, scan
from cfgctl.system import MIB, Env, ancestors, git


def findings(env: Env, layer: Scope, document: Document, spec: Spec, under: Key = ()) -> Iterator[Finding]:
    held = keys.dig(document.data, under)
    origins = [Origin(layer, document, key) for key in detect.secrets(under, spec.find(under), held)]
    if not under:
        origins += _in_comments(layer, document)
    if not under and (document.problem or document.repeats_names) and not origins:
        origins += _in_text(layer, document.path, document.text)
    return _exposed(env, layer, document.path, origins)


def in_other_file(env: Env, layer: Scope, path: str) -> Iterator[Finding]:
    """For prose, rules and files that are not read as settings."""
    status = env.files.status(path)
    is_small = status and status.size <= MIB
    return _exposed(env, layer, path, list(_in_text(layer, path, env.text(path))) if is_small else [])


def _in_text(layer: Scope, path: str, text: str) -> Iterator[Origin]:
    """Documents are full of example passwords, so only a known token counts."""
    line, done = 1, 0
    for start, _ in looks.tokens(text):
        line, done = line + text.count("\n", done, start), start
        yield Origin(layer, path=path, at=(line, 1))


def _exposed(env: Env, layer: Scope, path: str, origins: list[Origin]) -> Iterator[Finding]:
    if not origins:
        return
    # A link into a dotfiles repository makes a personal file as public as that repository.
    if git.tracks(env, env.real(path)):
        where, hint = (
            "git tracks",
            "Replace the secret, since git keeps its history, and keep the new one in a variable.",
        )
    elif layer == Scope.PROJECT:
        where, hint = "is shared with the repository", "Keep it in a variable or a personal file."
    elif layer in (Scope.USER, Scope.PROFILE, Scope.LOCAL) and not env.isolated and _others_can_read(env, path):
        where, hint, origins = "other users can read", "Make the file private with chmod 600.", origins[:1]
    else:
        return
    for origin in origins:
        message = f"{keys.dotted(origin.key) or 'this line'} holds a secret, in a file that {where}"
        yield warning(Code.EXPOSED_SECRET, origin, message, hint)


def _in_comments(layer: Scope, document: Document) -> Iterator[Origin]:
    """A comment is prose, so a plain word there is not taken for a password."""
    text = document.text
    if document.dialect.syntax != "toml" or document.problem or "#" not in text:
        return
    for start in sorted(toml_outline.comment_starts(text)):
        comment = text[start : text.find("\n", start) % (len(text) + 1)]
        if any(hit.is_evident and looks.is_like_password(comment[hit.start : hit.end]) for hit in scan.hits(comment)):
            yield Origin(layer, document, at=document.position(start))


def _others_can_read(env: Env, path: str) -> bool:
    status = env.files.status(path)
    if not status or os.name == "nt":
        return False
    folders = [found.mode for found in map(env.files.status, ancestors(os.path.dirname(env.real(path)))) if found]
    return any(status.mode & read and all(mode & (read >> 2 | 1) for mode in folders) for read in (0o040, 0o004))
