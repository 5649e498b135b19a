"""The points at which the extractor lets a plugin read more into a call, a class or a function."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import NamedTuple, TypeAlias, TypeVar

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.facts.sites import CallShape
from graphd.languages.python import PYTHON
from graphd.languages.python.state import ClassField, Context, Scope

_Key = TypeVar("_Key")
_Item = TypeVar("_Item")


class CallSite(NamedTuple):
    """A call whose parts have all been visited."""

    node: Node
    name: str
    """The last name of what is called."""
    function: Node
    callee: Expr
    arguments: list[Node]
    values: list[Expr]
    """Of the first few arguments, spreads left out."""
    shape: CallShape | None
    scope: Scope


class ClassBody(NamedTuple):
    """A class whose body has been read, but for the code of its methods."""

    node: Node
    definition: int
    decorators: Sequence[Node]
    fields: list[ClassField]
    scope: Scope
    """That of its body."""


@dataclass(slots=True)
class Record:
    """How a class's constructor is made from its fields."""

    style: str = ""
    is_frozen: bool = False
    is_keyword_only: bool = False
    is_total: bool = True
    is_attrs: bool = False
    takes_annotations: bool = True
    """A field needs no more than an annotation."""


CallReader: TypeAlias = Callable[[Context, CallSite], Expr]
"""It returns the call's result, or None to leave that as it is."""
DecoratorReader: TypeAlias = Callable[[Context, int, Node], None]
"""It is given the index of a function whose parameters are known, and the decorator's expression."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """A plugin's `READING`. Readers are chosen by a name alone, so that other code pays one look-up in a table."""

    calls: Mapping[str, CallReader] = field(default_factory=dict)
    decorators: Mapping[str, DecoratorReader] = field(default_factory=dict)
    classes: tuple[Callable[[Context, ClassBody], None], ...] = ()
    """Each is called for every class that has a base."""
    record_bases: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By a base's package and name, the mark that its heirs get."""
    record_settings: tuple[Callable[[Context, ClassBody, Record], None], ...] = ()
    """Each may change how a class that may be a library's record is made."""
    enum_bases: frozenset[tuple[str, str]] = frozenset()
    columns: tuple[str, ...] = ()
    """Patterns for the full names of the calls that declare a column of a model."""
    inherited_columns: frozenset[str] = frozenset()
    """Those that a library's model may well have, so that one of this name may be an override."""


class Readers:
    """The readings of all plugins, joined."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.calls = _grouped([reading.calls for reading in readings])
        self.decorators = _grouped([reading.decorators for reading in readings])
        self.classes = [read for reading in readings for read in reading.classes]
        self.record_bases = {base: style for reading in readings for base, style in reading.record_bases.items()}
        self.record_settings = [heed for reading in readings for heed in reading.record_settings]
        self.enum_bases = {base for reading in readings for base in reading.enum_bases}
        self.column = re.compile("|".join(pattern for reading in readings for pattern in reading.columns))
        self.inherited_columns = {name for reading in readings for name in reading.inherited_columns}


@cache
def readers() -> Readers:
    return Readers([import_module(plugin.reading).READING for plugin in PYTHON.plugins if plugin.reading])


def _grouped(tables: list[Mapping[_Key, _Item]]) -> dict[_Key, list[_Item]]:
    return {key: [table[key] for table in tables if key in table] for keys in tables for key in keys}
