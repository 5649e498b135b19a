"""What is known of the members of a library's classes."""

import abc
import builtins
import collections
import collections.abc
import enum
import re
import typing
from typing import Final, NamedTuple

from graphd.facts.expressions import PRELUDE, InstanceOf, Name
from graphd.facts.language import library_module
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import Foreign
from graphd.graph.symbols import Symbol
from graphd.languages.python import PYTHON
from graphd.languages.python.rules.standard import standard_class_has, standard_module_of
from graphd.languages.python.vocabulary import RECORD_STYLES

_TEST_CASE: Final = (
    r"(assert|fail|skip|(async)?([sS]etUp|[tT]earDown)|_|.*[cC]lient|.*Cleanup).*"
    r"|id|run|debug|subTest|enterContext|maxDiff|longMessage|settings|databases|fixtures|mktemp|patch"
)
_MEMBERS: Final = {"TestCase": _TEST_CASE} | {
    name: pattern for plugin in PYTHON.plugins for name, pattern in plugin.members.items()
}
"""By a class's name, a pattern for the members that it may have besides the special ones."""
_MEMBERS_OF_RECORDS: Final = {
    **{name: pattern for plugin in PYTHON.plugins for name, pattern in plugin.members_of_records.items()},
    **dict.fromkeys(("Struct", "TypedDict"), ""),
    "NamedTuple": r"count|index|_\w+",
}
"""The same, for names that mean these classes only where the heir is marked as a record."""
_LENT_STUBS: Final = frozenset(library_module(PYTHON.name, path.stem).file for path in PYTHON.lent_stubs.values())
_STANDARD_MODULES: Final = (builtins, abc, enum, collections.abc, collections, typing)


class LibraryBase(NamedTuple):
    name: str
    is_standard: bool
    """It is built in, or one of Python's stubs describes it. Any library may have a `Protocol` or a `TimeoutError`."""
    module: str = ""
    """The module of the standard library that it is taken from, if that can be looked into."""


def library_bases(graph: Graph, symbol: Symbol) -> set[LibraryBase]:
    """A class's ancestors from outside the repository."""
    found = set()
    for ancestor in lineage.of(graph, symbol).ancestors:
        if ancestor.file.is_library:
            found.add(LibraryBase(ancestor.name, is_standard=ancestor.path not in _LENT_STUBS))
            continue
        for base in graph.detail(ancestor).bases:
            named = base.type if isinstance(base, InstanceOf) else None
            is_built_in = isinstance(named, Name) and named.scope == PRELUDE
            values = evaluate(graph, ancestor.file, base)
            module = standard_module_of(graph, ancestor.file, named)
            found.update(LibraryBase(value.name, is_built_in, module) for value in values if isinstance(value, Foreign))
    return found


def library_has(graph: Graph, symbol: Symbol, name: str) -> bool | None:
    """Whether a class inherits the member from a library. None if that is not known."""
    is_a_record = any(members.in_class(graph, symbol, style) for style in RECORD_STYLES)
    answers = {_class_has(base, name, is_a_record) for base in library_bases(graph, symbol)}
    if True in answers:
        return True
    return None if None in answers or lineage.of(graph, symbol).has_unknown_base else False


def _class_has(base: LibraryBase, name: str, is_a_record: bool) -> bool | None:
    if base.module:
        return standard_class_has(base.module, base.name, name)
    if not base.is_standard:
        pattern = (_MEMBERS | _MEMBERS_OF_RECORDS if is_a_record else _MEMBERS).get(base.name)
        return None if pattern is None or re.fullmatch(f"{pattern}|__.*__", name) else False
    classes = (getattr(module, base.name, None) for module in _STANDARD_MODULES)
    standard = next((found for found in classes if isinstance(found, type)), None)
    # An enum's `name` and `value` are in its class's dictionary, but `hasattr` denies them.
    return None if standard is None else any(name in vars(owner) for owner in standard.__mro__)
