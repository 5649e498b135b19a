"""Whether a name that has lost its definition is surely an error."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from graphd.facts.definitions import NO_WILDCARD, NOT_A_VALUE, STATIC, WRAPPED
from graphd.facts.expressions import NOTHING, VALUES, Expr, First, InstanceOf, Member, Name
from graphd.facts.keys import USES
from graphd.facts.names import words
from graphd.graph import hierarchy, users
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Absence, Occurrence
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Instance
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.languages.rust.lookups import PRELUDE_NAMES, module_behind, takes_in_the_unknown
from graphd.languages.rust.rules.forms import CallsFit
from graphd.strategies.rules.absence import receiver_classes

_OF_ANY_TYPE: Final = words(b"borrow borrow_mut clone clone_into from into to_owned try_from try_into type_id")
"""The standard library gives these to every type, or to every reference."""
_CRATES_IN_SIGHT: Final = ("proc_macro", "test")
_IO_METHODS: Final = b"by_ref bytes chain flush lines read read_exact read_line read_to_end read_to_string split take"
_METHODS_OF_TRAITS: Final = {
    "Clone": words(b"clone_from"),
    "Debug": words(b"fmt"),
    "Default": words(b"default"),
    "Display": words(b"fmt to_string"),
    "Error": words(b"cause description fmt provide source to_string"),
    "Hash": words(b"hash hash_slice"),
    "Ord": words(b"clamp cmp max min"),
    "PartialEq": words(b"eq ne"),
    "PartialOrd": words(b"ge gt le lt partial_cmp"),
    "Serialize": words(b"serialize"),
    "Deserialize": words(b"deserialize deserialize_in_place"),
    "ExactSizeIterator": words(b"is_empty len"),
    "Iterator": words(
        b"by_ref cmp eq filter flatten ge gt is_sorted le lt ne partial_cmp product scan size_hint sum unzip"
    ),
    "Write": words(b"by_ref flush write write_all write_char write_fmt write_str write_vectored"),
    **dict.fromkeys(("Read", "BufRead"), words(_IO_METHODS)),
    **dict.fromkeys(
        words(b"AsMut AsRef Borrow Copy Deref DerefMut Drop Eq Extend From FromIterator FromStr Index IndexMut Into"),
        frozenset[str](),
    ),
}
"""What a type has by these traits, besides what its impls spell out and what the library's description has."""


class UnlessGenerated(Absence):
    """It is an error, unless a macro, a blanket impl or another crate may supply the name."""

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        if use.name == "_":  # `use Trait as _` names nothing
            return None
        if absent := [place for place in use.places if isinstance(place, Absent)]:
            return not any(_may_have(graph, place, use.name, lost) for place in absent)
        if use.role == "match" and use.shape is None and isinstance(use.expression, Name):
            return False  # The pattern now binds a local.
        if use.name in PRELUDE_NAMES or use.name in _CRATES_IN_SIGHT:
            return False
        # A macro may come by `#[macro_use]`. The names in its rules and its arguments are sought where it expands.
        is_passed_on = use.role == "read" and use.shape is not None and use.shape.spreads_keywords
        is_sought_elsewhere = _names_a_macro(use) or is_passed_on or is_macro(use.holder)
        if is_sought_elsewhere and (lost.kind == "alias" or graph.declaring(use.name)):
            return False
        return not (takes_in_the_unknown(graph, use.holder) or _may_have_hidden_a_macros(graph, use, lost))

    def was_meant(self, graph: Graph, use: Occurrence) -> bool:
        return CallsFit().is_borne_out(graph, use)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        classes = receiver_classes(graph, use)
        owners = [owner.name for owner in classes]
        macros = [holder.name for holder in generators(graph, use.name) if holder.kind == "function"]
        macros += ["macro_use"] if _names_a_macro(use) else []
        sources = Counter(name for name in {use.name, *owners, *macros} for _ in generators(graph, name))
        return sources + Counter(macro for owner in classes for macro in _attached_macros(graph, owner))


def _attached_macros(graph: Graph, owner: Symbol) -> Iterator[str]:
    """Another crate's derives, and attributes on the type or its impls. Any of them may write methods."""
    yield from (trait for trait in trait_names(graph, owner) if trait not in _METHODS_OF_TRAITS)
    yield from ("#[]" for body in lineage.of(graph, owner).ancestors if body.flags & WRAPPED)


def _may_have_hidden_a_macros(graph: Graph, use: Occurrence, lost: Symbol) -> bool:
    """Whether a glob may now bring the name, from a module in which a macro defines it."""
    scopes = (use.holder, *use.holder.ancestors())
    home = next((scope for scope in scopes if lost.parent is not None and scope.id == lost.parent.id), None)
    if home is None or not any(WILDCARDS in scope.members for scope in scopes):
        return False
    return any(holder is not home for holder in generators(graph, use.name))


def is_macro(symbol: Symbol) -> bool:
    return symbol.kind == "function" and not symbol.flags & NOT_A_VALUE


def _names_a_macro(use: Occurrence) -> bool:
    options = use.expression.options if isinstance(use.expression, First) else ()
    return any(isinstance(option, Member) and option.space == VALUES for option in options)


def generators(graph: Graph, name: str) -> Iterator[Symbol]:
    """The definitions that hold a macro which may define the name, or add to what it names."""
    for path in graph.holding(USES, name, "rust"):
        if (file := graph.body(path)) is not None:
            uses = (use for use in graph.uses(file, name) if use.target == NOTHING)
            yield from (file.symbols[holder] for use in uses for holder, _ in use.sites.places())


def has_unseen_impls(graph: Graph, trait: Symbol) -> bool:
    """Whether a type may have the trait by a blanket impl or a macro's."""
    if any(generators(graph, trait.name)):
        return True
    impls = (link for link in users.links_to_class(graph, trait) if link.kind == "inherits")
    return any(holder.kind == "anonymous" for link in impls for holder in link.holders())


def trait_names(graph: Graph, owner: Symbol) -> Iterator[str]:
    """The traits from outside the repository that a type has, by the names that its code gives them."""
    for body in (body for body in lineage.of(graph, owner).ancestors if not body.file.is_library):
        for base in graph.detail(body).bases:
            values = evaluate(graph, body.file, base)
            if not any(isinstance(value, Instance) and not value.symbol.file.is_library for value in values):
                yield written_name(base)


def written_name(base: Expr) -> str:
    return base.type.name if isinstance(base, InstanceOf) and isinstance(base.type, Name | Member) else ""


def _may_have(graph: Graph, place: Absent, name: str, lost: Symbol) -> bool:
    if (module := module_behind(graph, place.receiver)) is not None:
        return module.kind != "field" and takes_in_the_unknown(graph, module, NO_WILDCARD)
    owners = classes_behind(graph, place.receiver)
    if lost.kind == "field":
        return not owners or any(owner.file.is_library and owner.name == "Range" for owner in owners)
    # What `Deref` leads to may be one of the library's types, which are described in part.
    is_delegated = lost.flags & STATIC and any(owner.file.is_library for owner in owners)
    if name in _OF_ANY_TYPE or (is_delegated and name != "new"):
        return True
    bodies = {method.parent for method in hierarchy.methods_named(graph, lost.file.language, name)}
    if any(lineage.class_of(graph, body) in owners for body in bodies):
        return True  # Its impl names the type by another file's alias, by which no look-up finds it.
    if any(body is not None and body.kind == "interface" and has_unseen_impls(graph, body) for body in bodies):
        return True
    foreign = [trait for owner in owners for trait in trait_names(graph, owner)]
    if any(name in _METHODS_OF_TRAITS.get(trait, ()) for trait in foreign):
        return True
    # A trait's method may have a default, which a method in its impl only replaced.
    may_be_a_default = lost.parent is not None and lost.parent.kind == "extension" and not lost.flags & STATIC
    return may_be_a_default and any(trait not in _METHODS_OF_TRAITS for trait in foreign)
