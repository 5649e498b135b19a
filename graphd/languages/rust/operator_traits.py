"""Which trait's method each operation runs."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.expressions import Call, Expr, Member, Unwrap
from graphd.facts.names import words
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import Arguments, bases_of, evaluate
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ClassObject, Foreign, Found, Instance, Type, Value, is_known
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.rust.rules.absence import generators
from graphd.languages.rust.values import OPERATOR_TRAITS
from graphd.strategies import SpecialMethods

_FORMATS: Final = {
    "{}": "Display",
    "{:?}": "Debug",
    "{:x}": "LowerHex",
    "{:X}": "UpperHex",
    "{:o}": "Octal",
    "{:b}": "Binary",
    "{:e}": "LowerExp",
    "{:E}": "UpperExp",
}
_COMPARISONS: Final = {
    **dict.fromkeys(("==", "!=", "assert_eq!"), trying("eq", needs="PartialEq")),
    **dict.fromkeys(("<", "<=", ">", ">="), trying("partial_cmp", needs="PartialOrd")),
}
_TABLE: Final = {
    **{style: trying("fmt", needs=trait) for style, trait in _FORMATS.items()},
    "{:p}": trying("fmt", needs="Pointer", is_needed=False),  # any reference has an address
    **{sign: trying(trait.lower(), needs=trait) for sign, trait in OPERATOR_TRAITS.items()},
    **{
        f"{sign}=": trying(f"{trait.lower()}_assign", needs=f"{trait}Assign") for sign, trait in OPERATOR_TRAITS.items()
    },
    **_COMPARISONS,
    "-x": trying("neg", needs="Neg"),
    "!x": trying("not", needs="Not"),
    "*x": trying("deref", needs="Deref"),
    "*x=": trying("deref_mut", needs="DerefMut"),
    "[]": trying("index", needs="Index"),
    "[]=": trying("index_mut", needs="IndexMut"),
    "?": trying("from", needs="From"),
    "for": Operation(
        (Attempt(("next",), needs="Iterator"), Attempt(("into_iter",), then=("next",), needs="IntoIterator"))
    ),
    ".await": Operation(
        (Attempt(("poll",), needs="Future"), Attempt(("into_future",), then=("poll",), needs="IntoFuture"))
    ),
}
_TRAIT_OF: Final = {"next": "Iterator", "poll": "Future"}
_POINTERS: Final = words(b"Arc Box Cow Guard Pin Rc")
_CONTAINERS: Final = words(b"BTreeMap BTreeSet HashMap HashSet Option RefCell Result Slice Vec VecDeque")
"""These, and the pointers, are formatted and compared by way of what they hold."""
_THROUGH_A_REFERENCE: Final = ("*x", "*x=")
"""References are not told from what they refer to, and they have these themselves."""


class _TraitMethods(SpecialMethods):
    def receivers(self, graph: Graph, file: SourceFile, operation: str, operand: Expr) -> Type:
        values = list(evaluate(graph, file, operand))
        if type(operand) is Unwrap and operand.name == "__pointee":  # `*x` may be `x` itself, or what `Deref` gives
            values = [value for value in values if not _has(graph, value, "__target")]
        for value in values if operation in _FORMATS or operation in _COMPARISONS else ():
            name = value.symbol.name if type(value) is Instance and value.symbol.file.is_library else ""
            if isinstance(value, Instance) and (name in _POINTERS or name in _CONTAINERS):
                values += [held for argument in value.arguments for held in argument]
        return tuple(values)

    def seek(self, graph: Graph, receiver: Value, method: str, needs: str, others: Arguments) -> Found | Absent | None:
        trait = needs or _TRAIT_OF[method]
        if not self.is_ours(graph, receiver):
            return self._on_a_number(graph, receiver, method, trait, others)
        bodies = [body for own in classes_behind(graph, receiver) for body in lineage.of(graph, own).ancestors]
        impls = [body for body in bodies if _implements(graph, body, trait)]
        written = tuple([own for body in impls if body.kind == "extension" for own in body.members.get(method, ())])
        if trait == "From":
            return self._conversion(graph, receiver, written, others)
        if written:
            return _chosen(graph, Found(written, receiver), others)
        if impls:  # It is derived, or a bound of one of the repository's traits.
            return Found((), receiver)
        return Absent(receiver)

    def _on_a_number(self, graph: Graph, number: Value, method: str, trait: str, others: Arguments) -> Found | None:
        """`impl Mul<Vector> for f32`. A literal may be of any of the number types."""
        if not (isinstance(number, Instance) and others.count and trait in OPERATOR_TRAITS.values()):
            return None
        if not any(self.is_ours(graph, value) for value in others[0]):
            return None
        fitting = []
        for own in hierarchy.methods_named(graph, others.file.language, method):
            owner = lineage.class_of(graph, own.parent)
            if own.parent and owner and number.symbol in lineage.of(graph, owner).ancestors:
                fitting += [own] if _implements(graph, own.parent, trait) else []
        chosen = _chosen(graph, Found(tuple(fitting), number), others) if fitting else None
        return chosen if isinstance(chosen, Found) else None

    def _conversion(
        self, graph: Graph, wanted: Value, conversions: tuple[Symbol, ...], tried: Arguments
    ) -> Found | Absent | None:
        """The `from` that `?` runs. None if it needs none, or if it is not known which error it meets."""
        error = Arguments(graph, tried.file, Call(None, (Member(tried.call.arguments[0], "__error"),)))
        if is_known(error[0]):
            if classes_behind(graph, error[0][0]) == classes_behind(graph, wanted):
                return None
            return _chosen(graph, Found(conversions, ClassObject(wanted)), error) if conversions else Absent(wanted)
        if not all(map(_fails_with_a_foreign_error, tried[0])):
            return None
        sources = {own: all_parameters(graph, own).types for own in conversions}
        foreign = [own for own, types in sources.items() if types and not any(self.is_ours(graph, v) for v in types[0])]
        return Found(tuple(foreign), ClassObject(wanted)) if foreign else Absent(wanted)

    def is_surely_refused(self, graph: Graph, operation: str, owner: Symbol, methods: Sequence[str]) -> bool:
        if operation in ("[]", "[]=") and members.in_class(graph, owner, "__target"):
            return False
        if operation == "?" and any(generators(graph, owner.name)):  # `#[from]`, which a variant may have gained
            return False
        return operation not in _THROUGH_A_REFERENCE and owner.kind != "interface"


def _has(graph: Graph, value: Value, name: str) -> bool:
    return any(members.in_class(graph, owner, name) for owner in classes_behind(graph, value))


def _implements(graph: Graph, body: Symbol, trait: str) -> bool:
    """Whether an impl, a derive or a trait's bound names the standard library's trait."""
    return not body.file.is_library and any(_is_the_trait(base, trait) for base in bases_of(graph, body))


def _is_the_trait(base: Value, trait: str) -> bool:
    if isinstance(base, Instance):
        return base.symbol.name == trait and base.symbol.file.is_library
    return isinstance(base, Foreign) and base.name == trait


def _chosen(graph: Graph, found: Found, others: Arguments) -> Found | Absent:
    """Among the impls of one trait for several types of argument."""
    if not others.count:
        return found
    [place] = semantics_of(others.file).extensions.for_call(graph, [found], others)
    return place if isinstance(place, Found) else Absent(found.receiver or Foreign(""))


def _fails_with_a_foreign_error(result: Value) -> bool:
    """As the result of another crate's function does, and one that is written `io::Result<T>`."""
    if isinstance(result, Foreign):
        return not result.opaque
    return isinstance(result, Instance) and result.symbol.name == "Result" and len(result.arguments) == 1


OPERATIONS: Final = _TraitMethods(_TABLE)
