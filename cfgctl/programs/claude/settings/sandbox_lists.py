"""The sandbox's allow, ask and deny lists, which Claude Code turns into its plain lists of paths and domains."""

from typing import Any

from cfgctl.catalog import ShapeCheck, Spec
from cfgctl.model import MISSING, Code, Key, keys
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.resolve import Draft

NETWORK, FILES = ("sandbox", "network"), ("sandbox", "filesystem")
_PLAIN_LISTS = (
    *((*FILES, name) for name in ("deny", "denyRead", "denyWrite", "allowWrite")),
    (*NETWORK, "deniedDomains"),
)
_NARROWING = ("access", "path", "when", "unless")


def owns(key: Key, platform: str) -> bool:
    """Whether a mistake at this key is repaired here, and not as the catalog says."""
    is_list = len(key) > 2 and key[2] in ("allow", "ask", "deny")
    return is_list and (key[:2] == FILES or (key[:2] == NETWORK and platform == "linux"))


def has_unreadable_path(entry: Any) -> bool:
    paths = _named(entry, "path")
    return not paths or any(not isinstance(path, str) for path in paths)


def _named(entry: Any, member: str) -> list[Any]:
    named = entry.get(member) if isinstance(entry, dict) else entry
    return named if isinstance(named, list) else [named]


def _paths_within(entry: Any) -> list[Any]:
    """What an entry gives for paths, however it is nested."""
    if isinstance(entry, list):
        return [path for item in entry for path in _paths_within(item)]
    return _paths_within(entry.get("path")) if isinstance(entry, dict) else [entry]


def before_checking(stack: ClaudeBuilder, layer: Draft) -> None:
    """Claude Code appends to denyRead and its like before it checks them, so "a" becomes ["a"], and null []."""
    loose = [key for key in _PLAIN_LISTS if layer.get(key) is None or type(layer.get(key)) is str]
    for key in loose:
        trial = Draft(layer.name, data=layer.data)
        trial.take(key)
        _rewrite(stack, trial)
        if trial.get(key) is not MISSING or (key == (*FILES, "deny") and trial.get((*FILES, "ask")) is not MISSING):
            layer.put(key, [] if layer.get(key) is None else [layer.get(key)])


def rewrite(stack: ClaudeBuilder, layer: Draft) -> None:
    stack.facts = stack.facts._replace(denied_paths=stack.facts.denied_paths | _rewrite(stack, layer))


def _rewrite(stack: ClaudeBuilder, layer: Draft) -> set[str]:
    sandbox = stack.spec.catalog.spec("sandbox")
    if stack.env.platform == "linux":
        _rewrite_domains(layer, sandbox)
    return _rewrite_paths(layer, sandbox)


def drop_settled_questions(stack: ClaudeBuilder) -> None:
    """No prompt can open a path that some layer denies outright."""
    denied, ask = stack.facts.denied_paths, (*FILES, "ask")
    for layer, key, question in list(stack.items(ask)) if denied else ():
        if question["path"] in denied:
            layer.take(key)


def _entries(layer: Draft, sandbox: Spec, key: Key) -> list[tuple[Any, bool]]:
    """Each entry of a list, and whether it is well formed. A lone entry stands for a list."""
    written = layer.get(key)
    if written is MISSING:
        return []
    spec = sandbox.find((*key[1:], 0))
    assert spec
    entries = written if isinstance(written, list) else [written]
    return [(entry, _is_well_formed(entry, spec)) for entry in entries]


def _is_well_formed(entry: Any, spec: Spec) -> bool:
    report = ShapeCheck(entry, spec)
    members = set(entry) if isinstance(entry, dict) else set()
    if "yesCovers" in members and members.isdisjoint(("path", "access")):
        return False
    return not report.faults and not report.unknown and members <= set(spec.names)


def _extend(layer: Draft, key: Key, items: list[str], source: Key) -> None:
    held = layer.get(key)
    if items:
        kept = [item for item in keys.typed(held, (), list) if isinstance(item, str)]
        layer.put(key, list(dict.fromkeys([*kept, *items])), source if held is MISSING else None)


def _rewrite_paths(layer: Draft, sandbox: Spec) -> set[str]:
    """Returns the paths that the layer denies outright."""
    allow, ask, deny = ((*FILES, name) for name in ("allow", "ask", "deny"))
    granted = _entries(layer, sandbox, allow) if isinstance(layer.get(allow), list) else []
    usable = [
        entry for entry, is_good in granted if is_good or (type(entry) is list and not has_unreadable_path(entry))
    ]
    _extend(layer, (*FILES, "allowWrite"), [path for entry in usable for path in _named(entry, "path")], allow)
    layer.take(allow)
    denied, asked = _entries(layer, sandbox, deny), _entries(layer, sandbox, ask)
    layer.take(deny)
    misread = _closed_paths([entry for entry in asked if not entry[1]])
    plainly = [path for name in ("denyRead", "denyWrite") for path in keys.typed(layer.data, (*FILES, name), list)]
    closed = {path for path, _ in _closed_paths([(plainly, False), *denied]) + misread}
    # A path stays closed until a prompt opens it, so what is asked about is denied too.
    for source, paths in ((deny, _closed_paths(denied)), (ask, misread), (ask, _closed_paths(asked))):
        _extend(layer, (*FILES, "denyWrite"), [path for path, _ in paths], source)
        for name in ("denyRead", "deny"):
            _extend(layer, (*FILES, name), [path for path, reads_too in paths if reads_too], source)
    if layer.get(ask) is not MISSING:
        questions = [
            (entry if isinstance(entry, dict) else {}) | {"path": path}
            for entry, is_good in asked
            for path in (_named(entry, "path") if is_good else ())
        ]
        layer.put(ask, questions)
    return closed


def _closed_paths(entries: list[tuple[Any, bool]]) -> list[tuple[str, bool]]:
    """Each path, and whether reading it is closed as well as writing."""
    return [
        (path, not (is_good and isinstance(entry, dict) and "access" in entry))
        for entry, is_good in entries
        for path in _paths_within(entry)
        if isinstance(path, str)
    ]


def _rewrite_domains(layer: Draft, sandbox: Spec) -> None:
    for name in ("allow", "ask"):
        layer.ignore((*NETWORK, name), "Claude Code does not use this list on Linux", code=Code.IGNORED_KEY)
    deny = (*NETWORK, "deny")
    domain = sandbox.find(("network", "deny", 0, "domain", 0))
    assert domain
    domains = []
    for entry, is_good in _entries(layer, sandbox, deny) if layer.get(deny) is not None else ():
        # Linux can only deny a whole domain, and an entry that cannot be read denies them all.
        if not (is_good and isinstance(entry, dict) and any(entry.get(name) for name in _NARROWING)):
            named = [None] if isinstance(entry, list) else _named(entry, "domain") or [None]
            domains += ["*" if ShapeCheck(name, domain).faults else str(name) for name in named]
    _extend(layer, (*NETWORK, "deniedDomains"), domains, deny)
    layer.take(deny)
