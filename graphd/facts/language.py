"""What a language supplies. The graph asks a `Language`, and never which language it is."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, NamedTuple, Protocol, TypeVar, TypeVarTuple

from graphd.facts.definitions import Kind
from graphd.facts.packed import PackedFacts

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

LIBRARY_ROOT: Final = "/"
"""The paths of the stubs start so, and no path in the repository does."""


class Module(NamedTuple):
    file: str | None
    """The file that holds its top level, if one does."""
    key: Hashable = None
    """Whatever else the layout needs to find its parts."""
    namespace: int = 0
    """For an inline module, the index of its definition in `file`."""

    @property
    def is_library(self) -> bool:
        return self.file is not None and self.file.startswith(LIBRARY_ROOT)


class External(NamedTuple):
    """A module from outside the repository that the language's library does not describe."""

    name: str


class Declared(Protocol):
    """A definition, as a language may inspect it."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def flags(self) -> int: ...
    @property
    def path(self) -> str: ...
    @property
    def parent(self) -> "Declared | None": ...
    @property
    def dotted_name(self) -> str: ...


class Files(Protocol):
    """The indexed files. Every question is recorded, which is what keeps answers fresh: ask nothing else."""

    def exists(self, path: str) -> bool: ...

    def is_directory(self, path: str) -> bool:
        """Whether any indexed file lies below `path`. The root is the empty string."""

    def listing(self, directory: str) -> Sequence[str]:
        """The paths of the files directly in a directory."""

    def manifests(self, file_name: str) -> Sequence[str]:
        """The paths of all files with this name. They may be sources too."""

    def notes(self, path: str) -> Any:
        """What the file's extractor noted for the layout, or None."""

    def declaring(self, name: str, directory: str | None = None) -> Sequence[str]:
        """The files, of any language, that define a symbol of this name at any depth: all, or one directory's."""

    def definitions(self, path: str) -> Sequence[Declared]: ...

    def remember(self, function: "Callable[[Files, *_Arguments], _Result]", *arguments: *_Arguments) -> _Result:
        """`function(self, *arguments)`, computed once for as long as what it read stands. It must not recurse."""


@dataclass(frozen=True)
class Rules:
    """Where languages differ in how members are found."""

    prelude: str
    """The library file whose names need no import."""
    tuple_class: str = ""
    """The prelude's class, of one type parameter, that gives tuples their members."""
    call_member: str = ""
    """The member that runs when an instance is called."""
    index_member: str = ""
    """The method whose result `instance[...]` is."""
    default_member: str = ""
    """The member that stands for any value that an instance does not name."""
    descriptor_member: str = ""
    """The method whose result a class attribute is read as."""
    delegate_member: str = ""
    """The member whose type is searched for what an instance lacks."""
    conversion_member: str = ""
    """The member whose type an argument is converted to, when no overload takes it as it is."""
    top_class: str = ""
    """The prelude's class that every object is an instance of. The library describes all its members."""
    guard_class: str = ""
    """The prelude's class that a type guard returns. A parameter that asks for a guard takes no other function."""
    constructors: tuple[str, ...] = ()
    """The names of inherited constructors. With none, a class has only its own, flagged CONSTRUCTOR."""
    extensions: bool = False
    """A type's members may be defined outside it."""
    retroactive: bool = False
    """An extension may implement an interface for any type, a library's too, and once for each type argument."""
    implicit_receiver: bool = False
    """A bare name finds members of the classes around it."""
    isolated_namespaces: bool = False
    """A bare name is not sought outside the nearest inline module."""
    equal_wildcards: bool = False
    """No wildcard hides another's names. Where two bring the same one, each is for a different build."""
    overloading: bool = False
    """Arguments choose among the like-named methods of a whole hierarchy."""
    shallowest_wins: bool = False
    """Members are sought breadth first, not by C3 linearisation."""
    virtual_classes: bool = True
    """A subclass's method runs in place of its base's. Otherwise only interfaces dispatch."""
    intersections: bool = False
    """A value may be all its options at once, so those that lack a member or cannot be called yield to the rest."""
    dispatching_unions: bool = False
    """A call on a union names one member's method, as the compiler has it, and reaches the others' by dispatch."""
    unseen_aliases: bool = False
    """A tool whose settings are not read may lead an import into the repository."""
    dynamic: bool = False
    """Values need no declared type: a receiver may be a module, and a library may hand back anything."""


class TestCase(NamedTuple):
    symbol: Declared
    run: str


class Language(ABC):
    name: str
    rules: Rules
    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]
    """The distributions of its grammars, whose versions are part of the cache key."""

    @property
    def family(self) -> str:
        """Languages of one family can use each other's symbols."""
        return self.name

    # Facts. Each is a pure function of the bytes and the dialect.

    def dialect(self, file_name: str) -> str | None:
        """How a source file is to be read, or None if it is not this language's."""
        return "" if file_name.endswith(self.suffixes) else None

    def manifest_dialect(self, file_name: str) -> str | None:
        """How a manifest is to be read, or None if it is not one of this language's."""
        return None

    @abstractmethod
    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        """`source` has no byte-order mark and its lines end in a line feed."""

    def read_manifest(self, text: str, dialect: str) -> Any:
        """Plain data, which `Files.notes` gives back. Raises ValueError if the manifest is broken."""
        raise NotImplementedError

    def implied_names(self, source: bytes) -> Iterable[str]:
        """Names that a file may be indexed under although it does not spell them."""
        return ()

    def library(self, name: str) -> PackedFacts:
        """The facts of `library/<name>.stub`, which describes part of the standard library in the language itself."""
        stub = Path(sys.modules[type(self).__module__].__file__ or "").parent / "library" / f"{name}.stub"
        return self.extract(stub.read_bytes(), "library")

    def library_module(self, name: str) -> Module:
        return Module(f"{LIBRARY_ROOT}{self.name}/{name}")

    # Layout.

    @abstractmethod
    def module(self, files: Files, importer: str, specifier: str) -> Module | External | None:
        """What an import finds. None: something in the repository that is not there."""

    def providers(self, files: Files, module: Module, name: str) -> Sequence[str]:
        """The files whose top level may give `module` the member `name`."""
        return () if module.file is None else (module.file,)

    def submodule(self, files: Files, module: Module, name: str) -> Module | External | None:
        """What `module.name` is when no provider defines it."""
        return None

    def encloses(self, files: Files, outer: Declared, inner: Declared) -> bool:
        """Whether `inner` lies inside the module `outer`, so that its wildcards bring NO_WILDCARD names too."""
        return False

    def companions(self, files: Files, path: str) -> Sequence[str]:
        """Files that describe `path`, whose declared types prevail over its own."""
        return ()

    def described(self, files: Files, path: str) -> str | None:
        """The file of which `path` is a companion."""
        return None

    def variants(self, files: Files, symbol: Declared, user: str) -> Sequence[Declared]:
        """If builds choose among several files' definitions of a symbol, those that `user` can get, usual first."""
        return ()

    def may_override(self, method: Declared, base: Declared) -> bool:
        """Whether `base` is visible enough to be overridden or implemented from where `method` is."""
        return True

    def may_augment(self, files: Files, member: Declared) -> bool:
        """Whether the declaration may add the member to a library's type, on which no lookup finds it."""
        return False

    def import_names(self, files: Files, path: str) -> Iterable[str]:
        """The names under which uses of the file as a whole, or of its default export, are indexed."""
        return ()

    def is_imported_unnamed(self, files: Files, symbol: Declared) -> bool:
        """Whether an import can reach the symbol without spelling a name of it, as with a default export."""
        return False

    def may_be_alias_of(self, specifier: str, path: str) -> bool:
        """With `unseen_aliases`: whether a specifier that finds nothing may mean this file."""
        return False

    # Tests and dead code.

    @abstractmethod
    def runs_tests_from(self, path: str) -> bool:
        """Whether a definition flagged TEST in this file is a test."""

    def is_test_code(self, path: str) -> bool:
        """Whether the whole file serves tests alone."""
        return self.runs_tests_from(path)

    def collects(self, suite: Declared, has_foreign_base: bool) -> bool:
        """Whether the runner runs a class's tests, or only those of classes that inherit them."""
        return True

    @abstractmethod
    def test_name(self, files: Files, test: Declared) -> str:
        """What the language's test runner takes to run this test."""

    @abstractmethod
    def test_commands(self, files: Files, tests: Sequence[TestCase]) -> list[str]:
        """Shell lines that run the tests from the root."""

    def implicit_call_pattern(self, method: str) -> str | None:
        """A regular expression for code that runs a method of this name without naming it, as an operator does."""
        return None

    def fixture_files(self, files: Files, path: str) -> Sequence[str]:
        """The files whose fixtures the tests in `path` can use, nearest first."""
        return ()

    @abstractmethod
    def is_published(self, files: Files, symbol: Declared) -> bool:
        """Whether code outside the repository, or a tool, may use the symbol."""

    def public_modules(self, files: Files) -> Sequence[str]:
        """Files whose exports, wherever they are defined, are a published API."""
        return ()
