"""What the readers of Codex's companion files share."""

from cfgctl.model import Code, LayerState, Problem, Scope
from cfgctl.resolve import Layer, error
from cfgctl.resolve.assets import Asset

FLAGS_FILE = "/<session-flags>/config.toml"  # what Codex calls the source of a value given with -c
NO_SESSION = "Codex starts no session"


def is_distrusted(layer: Layer) -> bool:
    """Distrust hides a folder's rules, hooks and agents too, whereas --ignore-user-config hides only config.toml."""
    return layer.name == Scope.PROJECT and layer.state == LayerState.DISABLED


def decoded(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as fault:
        line = content.count(b"\n", 0, fault.start) + 1
        raise Problem(Code.SYNTAX, "the file is not UTF-8", hint="Save it as UTF-8.", line=line) from None


def rejected(asset: Asset, problem: Problem, code: Code, cost: str) -> Asset:
    """A file past cfgctl's own limits is not called broken: Codex may well read it."""
    origin = asset.origin(problem.line)
    if problem.code != Code.OVER_LIMIT:
        return asset.rejected(error(code, origin, problem.message, problem.hint, cost))
    asset.findings.append(error(problem.code, origin, problem.message, problem.hint))
    return asset.passed_over(f"cfgctl cannot tell whether it loads: {problem.message}")
