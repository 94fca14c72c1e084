"""What the rest of cfgctl needs from a program. A module can be any of these parts; mypy checks that it fits."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from cfgctl.catalog import Catalog, Spec
from cfgctl.model import Key, PlacedFile, Refused, Scope
from cfgctl.resolve.findings import Finding
from cfgctl.resolve.layers import Layer
from cfgctl.resolve.stack import Resolution
from cfgctl.system import Env

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    from cfgctl.edit.plan import Change
    from cfgctl.edit.quickstart import Starter
    from cfgctl.migrate.proposals import Proposal
    from cfgctl.model.answers import Answers
    from cfgctl.resolve.assets import AssetKind
    from cfgctl.resolve.decisions import Decision

    # Shared code only hands a resolution back to the program that made it, so there the type of facts is left open.
    F = TypeVar("F", default=Any)
    In = TypeVar("In", contravariant=True)
    Out = TypeVar("Out", covariant=True)
else:
    F = In = Out = typing.TypeVar("F")


class Places(Protocol):
    PROJECT_FOLDER: str  # such as .codex
    HOME_VARIABLE: str  # moves the personal folder

    def personal_folder(self, env: Env) -> str: ...
    def configured(self, env: Env) -> bool: ...
    def target(self, env: Env, layer: Scope | None) -> PlacedFile: ...
    def profiles(self, env: Env) -> list[str]: ...
    def groups(self, files: list[PlacedFile]) -> Iterable[list[PlacedFile]]:
        """The sets of these files that the program would merge."""


class Resolver(Protocol[Out]):
    def resolve(self, env: Env) -> Resolution[Out]: ...
    def resolve_files(self, env: Env, files: Sequence[PlacedFile]) -> Resolution[Out]:
        """Only these files, as if trusted."""


class Checker(Protocol[In]):
    def check(self, stack: Resolution[In]) -> Iterable[Finding]: ...


class CommandJudge(Protocol[In]):
    def decide(self, stack: Resolution[In], script: str, /) -> Decision: ...


class ToolJudge(Protocol[In]):
    TOOL_PREFIX: str  # how the calls start that it can decide

    def decide_call(self, stack: Resolution[In], call: str) -> Decision: ...


class Migrator(Protocol[In]):
    def in_layer(self, stack: Resolution[In], layer: Layer, /) -> Iterable[Proposal]: ...
    def beside(self, stack: Resolution[In], given: Sequence[PlacedFile]) -> Iterable[Proposal]:
        """For the companion files of this launch, and for those that the user named."""

    def normalise(self, stack: Resolution[In], values: dict[Key, Any]) -> None:
        """Leave only the values that tell how the program behaves, in one spelling."""

    def loosens(self, before: Resolution[In], after: Resolution[In]) -> str | None: ...
    def known_projects(self, stack: Resolution[In]) -> Iterable[str]: ...
    def project_root(self, stack: Resolution[In], folder: str) -> str | None: ...


class Quickstart(Protocol):
    QUESTIONS: tuple[str, ...]

    def starters(self, env: Env, answers: Answers) -> Iterable[Starter | Change]: ...


class Program(Protocol[F]):
    """Each part is a property that imports its module, so that a command loads only what it uses."""

    name: str
    title: str
    catalog: Catalog
    layers: tuple[Scope, ...]  # those that cfgctl can write, the default one first
    unseen: str  # what cannot be seen from files
    restart: str  # when an edit takes effect
    unchecked_kinds: tuple[str, ...] = ()  # kinds of file that it has, and cfgctl does not read

    def __hash__(self) -> int:
        return id(self)

    @property
    def places(self) -> Places: ...
    @property
    def resolver(self) -> Resolver[F]: ...
    @property
    def kinds(self) -> Sequence[AssetKind[F]]: ...
    @property
    def checker(self) -> Checker[F]: ...
    @property
    def command_judge(self) -> CommandJudge[F]: ...
    @property
    def tool_judge(self) -> ToolJudge[F] | None:
        return None

    @property
    def migrator(self) -> Migrator[F]: ...
    @property
    def quickstart(self) -> Quickstart: ...

    @property
    def described(self) -> str:
        return f"{self.title} {self.catalog.release}"

    def resolve(self, env: Env) -> Resolution[F]:
        return self.resolver.resolve(env)

    def resolve_files(self, env: Env, files: Sequence[PlacedFile]) -> Resolution[F]:
        return self.resolver.resolve_files(env.alone(), files)

    def target(self, env: Env, layer: Scope | None) -> PlacedFile:
        """The file that a write goes to."""
        self.check_layer(layer)
        return self.places.target(env, layer)

    def check_layer(self, layer: Scope | None) -> None:
        if layer and layer not in self.layers:
            raise Refused(f"{self.title} has no {layer} file", f"Its layers are {', '.join(map(str, self.layers))}.")

    def root(self, layer: Scope) -> Spec:
        """The keys of a layer's file. Some, such as requirements.toml, have keys of their own."""
        return self.catalog.spec(section=layer.value if self.catalog.file(layer.value) else "config")

    def side_layer(self, key: Key) -> Scope | None:
        """The layer whose file has this key, if it is no ordinary setting."""
        layers = self.layers if key and not self.catalog.spec().knows(key) else ()
        return next((layer for layer in layers if self.root(layer).knows(key)), None)
