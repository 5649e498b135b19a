"""Whether a property that a name leads to may be read or assigned there."""

import re
from typing import Final

from graphd.facts.definitions import CONSTRUCTOR, PROPERTY, READ_ONLY, STATIC
from graphd.facts.expressions import Defined, Member, Narrow, Tagged
from graphd.facts.rewriting import parts_of
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Above, ClassObject, Found, Instance, Record, Scope, Type, Value
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.conventions import JOINED, LOOSELY, TAGS_OF
from graphd.languages.typescript.outlines import has_mark, whole
from graphd.languages.typescript.rules.chains import chain_of
from graphd.languages.typescript.rules.leniency import is_javascript
from graphd.languages.typescript.rules.narrowing import types_before_tests
from graphd.strategies.rules.wording import named

_IN_OPERATOR: Final = re.compile(rb"""["']\s+in\s+(?:[\w$]+\??\.)*([\w$]+)""")


class PropertyExists(UseRule):
    """A look-up also finds what only some of a union's members have, or the class's other side, or its interface."""

    roles = frozenset({"read", "write", "call", "construct", "match"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if not isinstance(use.expression, Member) or is_javascript(use.file):
            return None
        found = next(place for place in use.places if isinstance(place, Found))
        if found.receiver is None:
            return None
        name, receivers = use.expression.name, evaluate(graph, use.file, use.expression.base)
        if has_mark(receivers, JOINED, LOOSELY) or any(isinstance(value, Record | Scope) for value in receivers):
            return None
        for receiver in receivers:
            if (owner := _lacking(graph, receiver, name)) is not None:
                side = "static " if isinstance(receiver, ClassObject) else ""
                detail = f"{named(owner)} has no {side}property `{name}`."
                if types_before_tests(graph, use.file, use.expression.base):
                    return None
                if len(receivers) == 1:
                    return Fault("deleted", found.symbols[0], detail)
                return Fault("deleted", owner.owner, detail, not _may_be_narrowed(graph, use, receivers))
        return None


def _lacking(graph: Graph, receiver: Value, name: str) -> Symbol | None:
    """The receiver's type, if it surely lacks the property."""
    owner, *others = classes_behind(graph, receiver) or (None,)
    if owner is None or others or owner.file.is_library or is_javascript(owner.file):
        return None
    is_static = isinstance(receiver, ClassObject)
    if owner.kind == "class":
        chain = chain_of(graph, owner)
        sides = {bool(member.flags & STATIC) for member in chain.named(name)}
        has_it = sides if isinstance(receiver, Above) else is_static in sides
        return None if has_it or chain.may_inherit(name) else owner
    if is_static or any(isinstance(place, Found) for place in members.member(graph, receiver, name)):
        return None
    outline = whole(graph, (Instance(owner),))
    return None if outline.is_open or name in outline.names else owner


def _may_be_narrowed(graph: Graph, use: Occurrence, union: Type) -> bool:
    """Whether the code tests the union in any way, since only some tests are followed."""
    parts = list(parts_of(use.expression))
    is_kept_apart = any(isinstance(part, Defined) and not use.file.symbols[part.index].name for part in parts)
    if is_kept_apart or any(isinstance(part, Narrow | Tagged) for part in parts):
        return True
    code = graph.code_of(use.holder.owner)
    tags = {name.removeprefix(TAGS_OF) for name in whole(graph, union).names if name.startswith(TAGS_OF)}
    accesses = [subject + dot + use.name.encode() for subject in _IN_OPERATOR.findall(code) for dot in (b".", b"?.")]
    is_probed = accesses and (use.role == "match" or any(access in code for access in accesses))
    return bool(is_probed) or any(tag.encode() in code for tag in tags)


class PropertyWritable(UseRule):
    roles = frozenset({"write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if not isinstance(use.expression, Member):
            return None
        symbols = [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]
        if use.holder.flags & CONSTRUCTOR and symbols[0].flags & READ_ONLY:
            return None
        if not all(_is_read_only(graph, symbol) for symbol in symbols):
            return None
        if has_mark(evaluate(graph, use.file, use.expression.base), LOOSELY):  # as a `Mutable<T>` is
            return None
        return Fault("signature", symbols[0], f"{named(symbols[0])} is read-only.")


def _is_read_only(graph: Graph, symbol: Symbol) -> bool:
    is_a_getter = symbol.flags & PROPERTY and not graph.detail(symbol).parameters
    return bool(symbol.flags & READ_ONLY or is_a_getter)
