"""Finding a key in the file on disk. Later rounds of a migration see it in a text that is not written yet."""

from cfgctl.formats import Document, repairs
from cfgctl.formats.edits import Edit
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import MISSING, Key, keys
from cfgctl.resolve import Origin
from cfgctl.system import Env


class Provenance:
    def __init__(self) -> None:
        self._made_from: dict[str, Origin] = {}
        self._moves: dict[str | None, list[tuple[Key, Key]]] = {}  # for each file, (new key, old key) in order
        self._mended: dict[Document, Document] = {}

    def record(self, proposal: Proposal, edits: list[Edit]) -> None:
        if proposal.makes:
            self._made_from[proposal.makes] = proposal.origin
        self._moves.setdefault(proposal.origin.file, []).extend((edit.key, edit.was) for edit in edits if edit.was)

    def on_disk(self, origin: Origin, env: Env) -> Origin:
        """`env` has the files as the user will find them."""
        seen = origin.document
        stored = seen and env.document(seen.path, seen.dialect)
        if not seen or not stored or stored.raw == seen.raw or not origin.key:
            return origin
        key, parsed = origin.key, self._parsed(stored)
        for new, old in reversed(self._moves.get(seen.path, ())):
            if keys.within(key, new) and keys.dig(parsed.data, key) is MISSING:
                key = old + key[len(new) :]
        if not stored.exists and (source := self._made_from.get(seen.path)):
            return self.on_disk(Origin(source.layer, source.document, source.key + key), env)
        if type(key[-1]) is int:
            key = _same_item(keys.typed(parsed.data, key[:-1], list), key, keys.dig(seen.data, origin.key))
        return Origin(origin.layer, stored, key, at=parsed.locate(key))

    def _parsed(self, document: Document) -> Document:
        """A repair of the syntax moves no line."""
        if document.problem and document not in self._mended:
            text = repairs.repair(document.dialect.syntax, document.text)[0]
            self._mended[document] = Document(document.path, document.dialect, text.encode(errors="replace"))
        return self._mended.get(document, document)


def _same_item(items: list[object], key: Key, item: object) -> Key:
    """Removing list items moves the later ones up, so an item stood at its position or after it."""
    return (*key[:-1], next((at for at in range(int(key[-1]), len(items)) if items[at] == item), key[-1]))
