"""Which special methods each operation runs, in the order in which Python tries them."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.arguments import accepts
from graphd.facts.definitions import RECEIVER, WRAPPED
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Value
from graphd.graph.symbols import Symbol
from graphd.languages.python.rules.libraries import library_has
from graphd.languages.python.vocabulary import ARITHMETIC, ORDERED
from graphd.strategies.rules.wording import counted, named
from graphd.strategies.special_methods import SpecialMethods, an_heir_has

_ORDERS: Final = {"<": ("lt", "gt"), "<=": ("le", "ge"), ">": ("gt", "lt"), ">=": ("ge", "le")}
"""Each comparison's method, and the one that it is reflected to."""
_ITERATING: Final = (Attempt(("__iter__",), then=("__next__",)), Attempt(("__getitem__",)))


def _binary(own: Sequence[str], reflected: Sequence[str], is_needed: bool = True) -> Operation:
    attempts = (Attempt((f"__{stem}__",), operand) for operand, stems in enumerate((own, reflected)) for stem in stems)
    return Operation(tuple(attempts), is_needed)


def _ordering(own: str, reflected: str) -> Operation:
    derived = (Attempt((f"__{stem}__",), needs=ORDERED) for stem, _ in _ORDERS.values() if stem != own)
    return Operation((Attempt((f"__{own}__",)), *derived, Attempt((f"__{reflected}__",), operand=1)))


_TABLE: Final = {
    **{sign: _binary([stem], [f"r{stem}"]) for sign, stem in ARITHMETIC.items()},
    **{f"{sign}=": _binary([f"i{stem}", stem], [f"r{stem}"]) for sign, stem in ARITHMETIC.items()},
    **{sign: _ordering(*stems) for sign, stems in _ORDERS.items()},
    "==": _binary(["eq"], ["eq"], is_needed=False),
    "!=": _binary(["ne", "eq"], ["ne", "eq"], is_needed=False),
    "-x": trying("__neg__"),
    "+x": trying("__pos__"),
    "~x": trying("__invert__"),
    "()": trying("__call__"),
    "[]": trying("__getitem__"),
    "[]=": trying("__setitem__"),
    "[]+=": Operation((Attempt(("__getitem__", "__setitem__")),)),
    "del []": trying("__delitem__"),
    "in": Operation((Attempt(("__contains__",)), *_ITERATING)),
    "for": Operation(_ITERATING),
    "async for": Operation((Attempt(("__aiter__",), then=("__anext__",)),)),
    "with": Operation((Attempt(("__enter__", "__exit__")),)),
    "async with": Operation((Attempt(("__aenter__", "__aexit__")),)),
    "await": trying("__await__"),
    **{f"{stem}()": trying(f"__{stem}__") for stem in ("abs", "aiter", "anext", "len", "next", "round")},
    **{f"{stem}()": trying(f"__{stem}__", is_needed=False) for stem in ("dir", "hash", "repr")},
    "bool()": trying("__bool__", "__len__", is_needed=False),
    "str()": trying("__str__", "__repr__", is_needed=False),
    "format()": trying("__format__", "__str__", "__repr__", is_needed=False),
    "bytes()": trying("__bytes__", "__index__", "__iter__"),
    "int()": trying("__int__", "__index__"),
    "float()": trying("__float__", "__index__"),
    "complex()": trying("__complex__", "__float__", "__index__"),
    "iter()": trying("__iter__", "__getitem__"),
    "reversed()": Operation((Attempt(("__reversed__",)), Attempt(("__len__", "__getitem__")))),
}

_WITH_ONE_ARGUMENT: Final = (
    *(prefix + stem for stem in ARITHMETIC.values() for prefix in ("", "r", "i")),
    *("contains", "delitem", "eq", "format", "ge", "getitem", "gt", "le", "lt", "ne"),
)
_ARGUMENT_COUNTS: Final = {
    **{f"__{stem}__": 1 for stem in _WITH_ONE_ARGUMENT},
    "__setitem__": 2,
    "__exit__": 3,
    "__aexit__": 3,
}
"""The others are passed none, but for those of `_PASSED_ON`."""
_PASSED_ON: Final = ("__call__", "__round__")


class _DataModel(SpecialMethods):
    def lacks(self, graph: Graph, receiver: Value, interface_or_mark: str) -> bool:
        return not any(members.in_class(graph, owner, interface_or_mark) for owner in classes_behind(graph, receiver))

    def may_inherit(self, graph: Graph, owner: Symbol, method: str) -> bool:
        # What `object` has is the default that an operation falls back to.
        inherited = library_has(graph, owner, method)
        return inherited is None or (inherited and not hasattr(object, method))

    def is_surely_refused(self, graph: Graph, operation: str, owner: Symbol, methods: Sequence[str]) -> bool:
        ours = [ancestor for ancestor in lineage.of(graph, owner).ancestors if not ancestor.file.is_library]
        if any(ancestor.flags & WRAPPED for ancestor in ours) or an_heir_has(graph, owner, methods):
            return False
        if operation in _ORDERS and any(
            b"order=" in graph.code_of(ancestor).partition(b"class ")[0] or library_has(graph, owner, "__len__")
            for ancestor in ours
        ):
            return False  # a decorator generates them, or it is a tuple or a string
        return super().is_surely_refused(graph, operation, owner, methods)

    def misfit(self, graph: Graph, method: Symbol) -> str:
        if method.kind != "method" or method.file.is_library or method.name in _PASSED_ON or method.flags & WRAPPED:
            return ""
        count = _ARGUMENT_COUNTS.get(method.name, 0)
        passed = graph.detail(method).parameters[bool(method.flags & RECEIVER) :]
        if accepts(passed, CallShape(count)):
            return ""
        return f"Python passes {counted(count, 'argument')} to {named(method)}, which no longer fits that."


OPERATIONS: Final = _DataModel(_TABLE)
