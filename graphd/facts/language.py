"""What a language supplies. The graph asks a `Language`, and never which language it is."""

import contextvars
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Final, NamedTuple, Protocol, TypeVar, TypeVarTuple

from graphd.facts.definitions import Kind
from graphd.facts.keys import USES, Namespace
from graphd.facts.names import words
from graphd.facts.packed import PackedFacts
from graphd.facts.plugin import Plugin
from graphd.facts.requirements import ImportPath, Requirements
from graphd.facts.surroundings import Point, Surroundings
from graphd.facts.wires import Passed, Text

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

GIVE_WAY: Final[contextvars.ContextVar[Callable[[], None] | None]] = contextvars.ContextVar("give way", default=None)
"""While it is set, an extractor calls it now and then. So a query that reads a file again holds up no other."""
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

    def paths_below(self, directory: str) -> Sequence[str]:
        """The paths of the files in a directory, at any depth. It goes through all paths, so remember the result."""

    def manifests(self, file_name: str) -> Sequence[str]:
        """The paths of all files with this name. They may be sources too."""

    def repositories(self) -> Sequence[str]:
        """If the root is a folder of repositories, their directories."""

    def notes(self, path: str) -> Any:
        """What the file's extractor noted for the layout, or None."""

    def report(self, path: str, problem: str) -> None:
        """Have the answers that rest on this name a manifest which parses, but cannot be followed."""

    def declaring(self, name: str, directory: str | None = None) -> Sequence[str]:
        """The files, of any language, that define a symbol of this name at any depth: all, or one directory's."""

    def introducing(self, name: str) -> Sequence[str]:
        """The files that declare what `facts.heads` finds under this name. Read each that you rely on."""

    def declaring_globally(self, name: str) -> Sequence[str]:
        """The files that have the mark of `keys.GLOBALS`, and the name at their top level. Read each."""

    def any_introduces(self, name: str, counts: Callable[[str], bool]) -> bool:
        """Whether one of those has a path that counts. If so, that file alone is in the query's scope."""

    def using(self, name: str) -> Sequence[str]:
        """The files, of any language, that use this name. Read each that you rely on."""

    def definitions(self, path: str) -> Sequence[Declared]: ...

    def remember(self, function: "Callable[[Files, *_Arguments], _Result]", *arguments: *_Arguments) -> _Result:
        """`function(self, *arguments)`, computed once for as long as what it read stands. It must not recurse."""


class TestCase(NamedTuple):
    symbol: Declared
    run: str
    has_foreign_base: bool = False
    """Whether it is a method of a class that derives from a library's."""


class NoCommand(NamedTuple):
    """It stands in place of a shell line that would be a guess, or would run nothing."""

    tests: Sequence[TestCase]
    reason: str


def library_module(language: str, stub: str) -> Module:
    """The module that the language's file `library/<stub>.stub` describes."""
    return Module(f"{LIBRARY_ROOT}{language}/{stub}")


def _nothing(*_: object) -> tuple[()]:
    return ()


def _none(*_: object) -> None:
    return None


def _never(*_: object) -> bool:
    return False


def _own_file(files: Files, module: Module, name: str) -> Sequence[str]:
    return () if module.file is None else (module.file,)


class Container(NamedTuple):
    """A format whose files hold a language's code among other things. `kit.regions` is how it is read."""

    disguised_names: Callable[[bytes], Iterable[str]]
    """The names that a piece of a file may hold in another spelling, as `tag-list` holds `TagList`."""
    bulk: int = 1
    """How many times larger than a source file one may be, since most of it is never parsed."""


@dataclass(frozen=True, kw_only=True)
class Syntax:
    """How files are read. Facts are a pure function of the bytes and the dialect."""

    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]
    """The distributions of its grammars, whose versions are part of the cache key."""
    dialect: Callable[[str], str | None] = lambda file_name: ""
    """How a file with one of the suffixes is to be read, or None if it is not to be."""
    encoding: Callable[[bytes], str] = lambda data: "utf-8"
    """The encoding that a file's bytes declare."""
    implied_names: Callable[[bytes], Iterable[str]] = _nothing
    """Names that a file may be indexed under although it does not spell them."""
    without_comments: Callable[[bytes], bytes] = bytes
    """Blanks a whole file's comments. Give `FactsBuilder.code` the same, and their words hold no query up."""
    containers: Mapping[str, Container] = field(default_factory=dict)
    """By dialect."""
    compiled_with: tuple[str, ...] = ()
    """The suffixes of other languages' files whose definitions this language's code can use."""


PRESENCE: Final = "presence"
"""The dialect of a manifest that tells something only by being there, as a lock file does. Nothing of it is kept."""


class Manifests(NamedTuple):
    """The files that say how a project is laid out."""

    dialect: Callable[[str], str | None]
    """How a file of this name is to be read, or None if it is no manifest."""
    read: Callable[[str, str], Any]
    """From the text and the dialect to plain data, which `Files.notes` gives back. Raises ValueError for a bad one."""
    libraries: tuple[str, ...] = ()
    """The distributions that `read` parses with, whose versions are part of the cache key."""


@dataclass(frozen=True, kw_only=True)
class Dependencies:
    """How a project asks for outside packages, and how its code names them."""

    file_names: tuple[str, ...]
    """The usual names of the manifests that list them."""
    home: Callable[[str], str | None]
    """The directory whose code the file at a path lists them for, or None if it is no such file."""
    read: Callable[[str, str], Requirements]
    """From the text and the file's name. Raises ValueError for a bad one."""
    import_paths: Callable[[str], Sequence[ImportPath]]
    """The modules that a package of this name probably brings."""
    imported: Callable[[Files, str, str], Sequence[ImportPath]]
    """The outside modules that a file's import of a specifier may mean."""
    normalised: Callable[[str], str] = str
    """It is the same for all spellings of one package's name."""
    imports_bring_methods: bool = False
    """Whether importing a type can give methods to other types, as with a trait."""
    has_top_level_code: bool = True
    """If not, a name that a module itself refers to is only a part of an import or of a heading."""
    written: Callable[[ImportPath], str] | None = None
    """A regular expression for the lines that use a module in a way that the extractor does not record."""
    given_to: Callable[[Files, ImportPath], Sequence[str]] = _nothing
    """The files that get a module from their project, and so need not spell it."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Which files an import leads to."""

    module: Callable[[Files, str, str], Module | External | None]
    """What a file's import of a specifier finds. None: something in the repository that is not there."""
    alternatives: Callable[[Files, str, str], Sequence[Module]] = _nothing
    """The further modules that the same import finds under other conditions, or with another tool."""
    assets: Callable[[Files, str, str], Sequence[str]] = _nothing
    """The paths at which a file's import of a specifier looks for a file that is no code, in order."""
    providers: Callable[[Files, Module, str], Sequence[str]] = _own_file
    """The files whose top level may give a module the member of this name."""
    is_one_file: Callable[[Files, Module], bool] = _never
    """Whether the module's file and its companions are its only providers. Many wildcards are then searched faster."""
    submodule: Callable[[Files, Module, str], Module | External | None] = _none
    """What `module.name` is when no provider defines it."""
    import_names: Callable[[Files, str], Iterable[str]] = _nothing
    """The names under which uses of a file as a whole, or of its default export, are indexed."""
    is_imported_unnamed: Callable[[Files, Declared], bool] = _never
    """Whether an import can reach the symbol without spelling a name of it, as with a default export."""
    stays_in_its_directory: Callable[[str], bool] = _never
    """Whether only the files beside a symbol of this name can use it."""
    other_names: Callable[[Files, Declared], Sequence[str]] = _nothing
    """The names that the compiler derives for a symbol, and by which code may use it, as a getter's is a property's."""
    companions: Callable[[Files, str], Sequence[str]] = _nothing
    """The files of declarations that describe a file. Their types prevail over its own."""
    described: Callable[[Files, str], str | None] = _none
    """The file of which this one is a companion."""
    variants: Callable[[Files, Declared, str], Sequence[Declared]] = _nothing
    """If builds choose among several files' definitions of a symbol, those that a file can get, the usual one first."""
    may_load: Callable[[Files, str, str, str], bool] = _never
    """Given a file and the pattern of one of its computed imports: whether that may load another file."""
    may_be_alias_of: Callable[[str, str], bool] | None = None
    """Whether a specifier that finds nothing may mean a file. Give it if a bundler can set unseen aliases."""


@dataclass(frozen=True, kw_only=True)
class TestRunner:
    """Which definitions are tests, and how they are run."""

    runs_tests_from: Callable[[str], bool]
    """Whether a definition flagged TEST in this file is a test."""
    is_test_code: Callable[[str], bool]
    """Whether the whole file serves tests alone."""
    test_name: Callable[[Files, Declared], str]
    """What the runner takes to run one test."""
    commands: Callable[[Files, Sequence[TestCase]], Sequence[str | NoCommand]]
    """Shell lines that run the tests from the root, and why there is none for the rest."""
    marks_tests: bool = False
    """A test says that it is one, by an attribute or the like. So no function of the product can look like one."""
    collects: Callable[[Declared, bool], bool] = lambda suite, has_foreign_base: True
    """Given a class and whether it has a library's base: whether its tests run, or only those of its heirs."""
    fixture_files: Callable[[Files, str], Sequence[str]] = _nothing
    """The files whose fixtures the tests in a file can use, nearest first."""
    implicit_call_pattern: Callable[[str], str | None] = _none
    """A regular expression for a test's code that runs a method of this name without naming it, as an operator does."""


class Audience(Enum):
    """Who can import a file."""

    REPOSITORY = "repository"
    """It is an application's, or a tool's."""
    PACKAGE = "package"
    """It is inside a published package, which may re-export from it."""
    EVERYONE = "everyone"
    PERHAPS = "perhaps"
    """It is laid out as a library's, but an application in the repository may be all that it serves."""


class Publishing(NamedTuple):
    """What code outside the repository, or a tool, may use."""

    is_published: Callable[[Files, Declared], bool] = _never
    """It is never dead. Any doubt counts, and only the search for dead code asks, so this may read widely."""
    public_modules: Callable[[Files], Sequence[str]] = _nothing
    """Files whose exports, wherever they are defined, are a published API. Only the search for dead code asks."""
    audience: Callable[[Files, str], Audience] = lambda files, path: Audience.REPOSITORY
    """Every impact answer asks this and `entry_point`, so they must read little."""
    entry_point: Callable[[Files, Declared], str] = lambda files, symbol: ""
    """A phrase that says how a manifest or a convention makes the symbol a way in, if one does."""
    re_exports: re.Pattern[str] | None = None
    """Found in the paths of the files whose public imports are exports."""
    re_exporters: Namespace = USES
    """RE_EXPORTS if those files have its mark among their implied names. Then no others are read."""
    marker: re.Pattern[str] | None = None
    """Finds a decorator, an annotation or an attribute, as far as the end of its name."""
    hooks: re.Pattern[str] | None = None
    """The methods that frameworks call on a class that a setting names, although it has no base of theirs."""
    accessor: re.Pattern[str] | None = None
    """The methods that templates and settings reach as a property. Its group is the property, with a capital."""
    field_tag: re.Pattern[str] | None = None
    """Finds, in a field's declaration, a note for a serialiser. Its group is the format."""
    may_be_serialised: Callable[[Declared], bool] = _never
    """Whether the usual serialisers read a field with no note at all."""
    reflection: tuple[str, ...] = ()
    """Names through which code goes over all of an object's fields, or all of an enum's members."""
    enums_are_enumerable: bool = True
    """Whether code that has an enum can go over its members, or get one from a value, with nothing declared for it."""
    inclusion: tuple[str, ...] = ()
    """Names by which a file takes in generated code, which may use anything in that file."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """Its package also holds `extractor.py` and `semantics.py`. Each is imported only by a process that needs it."""

    name: str
    package: str
    family: str
    """Languages of one family can use each other's symbols."""
    syntax: Syntax
    layout: Layout
    tests: TestRunner
    manifests: Manifests | None = None
    dependencies: Dependencies | None = None
    publishing: Publishing = field(default_factory=Publishing)
    builds_on: "tuple[Language, ...]" = ()
    """The languages whose modules it imports. Those shape its facts too."""

    def dialect(self, file_name: str) -> str | None:
        """How a source file is to be read, or None if it is not this language's."""
        return self.syntax.dialect(file_name) if file_name.endswith(self.syntax.suffixes) else None

    def manifest_dialect(self, file_name: str) -> str | None:
        return None if self.manifests is None else self.manifests.dialect(file_name)

    def extract(self, source: bytes, dialect: str) -> PackedFacts:
        """`source` is UTF-8 with no byte-order mark, and its lines end in a line feed."""
        facts: PackedFacts = import_module(f"{self.package}.extractor").extract(source, dialect)
        return facts

    def surroundings(self, source: bytes, dialect: str, points: Iterable[Point]) -> dict[Point, Surroundings]:
        """Of the names that start at these points. The extractors' kit reads them, and is imported only now."""
        read = import_module("graphd.languages.kit.surroundings").read_surroundings
        found: dict[Point, Surroundings] = read(lambda: self.extract(source, dialect), points)
        return found

    def constants(self, source: bytes, dialect: str) -> dict[int, list[Text]]:
        """The strings that the file's definitions hold or return. Only a file with wires keeps them in its facts."""
        read = import_module("graphd.languages.wiring.recording").constants_in
        found: dict[int, list[Text]] = read(lambda: self.extract(source, dialect), self.package, self.family, source)
        return found

    def passed_at(self, source: bytes, dialect: str, points: Sequence[tuple[int, int]]) -> list[Passed]:
        """What the calls whose names stand at these lines and columns pass."""
        read = import_module("graphd.languages.wiring.recording").passed_in
        found: list[Passed] = read(lambda: self.extract(source, dialect), self.package, self.family, source, points)
        return found

    def library(self, stub: str) -> PackedFacts:
        """The facts of `library/<stub>.stub`, which describes part of the standard library in the language itself."""
        # In a context of its own, so that no query gives way to another that would read the stub a second time.
        return contextvars.Context().run(self.extract, self.stubs[stub].read_bytes(), "library")

    @cached_property
    def stubs(self) -> dict[str, Path]:
        return {path.stem: path for path in (*self.folder.glob("library/*.stub"), *self.lent_stubs.values())}

    def implied_names(self, source: bytes) -> list[str]:
        """Its own and its plugins'."""
        finders = (self.syntax.implied_names, *(plugin.implied_names for plugin in self.plugins))
        return [name for find in finders if find is not None for name in find(source)]

    @cached_property
    def plugins(self) -> tuple[Plugin, ...]:
        """Frameworks build on languages, so they are found by name."""
        lent = (plugin for framework in import_module("graphd.frameworks").FRAMEWORKS for plugin in framework.plugins)
        return tuple([plugin for plugin in lent if plugin.language == self.name])

    @cached_property
    def lent_stubs(self) -> dict[str, Path]:
        """By module, those of its plugins."""
        return {module: path for plugin in self.plugins for module, path in plugin.stubs.items()}

    @cached_property
    def library_words(self) -> frozenset[str]:
        """Every word in its stubs. Code that uses such a name on an unknown receiver may well mean the library's."""
        return words(b"\n".join([stub.read_bytes() for stub in self.folder.glob("library/*.stub")]))

    @cached_property
    def semantics(self) -> object:
        """Its strategies. The graph reads them through `semantics_of`, which knows their type."""
        additions = [import_module(plugin.semantics).ADDITIONS for plugin in self.plugins if plugin.semantics]
        return import_module(f"{self.package}.semantics").SEMANTICS.with_additions(additions)

    @property
    def folder(self) -> Path:
        return Path(import_module(self.package).__path__[0])
