"""What differs between two versions of a file, symbol by symbol."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from graphd.facts.definitions import OPTIONAL, STRUCTURAL, SUPPLIED, VARIANT, Definition, Detail
from graphd.facts.expressions import FILE, Expr, Import, InstanceOf, Member, Name
from graphd.facts.heads import introduced
from graphd.facts.keys import DECLARES, EXTENDS, GLOBALS, INTRODUCES, REQUIRES, join_keys, split_keys
from graphd.facts.outline import Position, pack_outline
from graphd.facts.packed import PackedFacts, pack_definitions
from graphd.graph.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol


class SymbolChange(NamedTuple):
    change: Literal["added", "modified", "deleted"]
    symbol: Symbol
    """On the newer side, unless it was deleted."""
    before: Symbol | None = None
    signature_changed: bool = False
    only_construction: bool = False
    """A class whose own text is as it was, but whose fields have changed how its instances are made."""


def compare(graph: Graph, before: SourceFile | None, after: SourceFile | None) -> list[SymbolChange]:
    old = {} if before is None else {identity(symbol): symbol for symbol in before.named_symbols()}
    changes = []
    for symbol in () if after is None else after.named_symbols():
        was = old.pop(identity(symbol), None)
        if was is None:
            changes.append(SymbolChange("added", symbol))
            continue
        then, now = graph.position(was), graph.position(symbol)
        is_made_otherwise = bool(symbol.is_class or symbol.flags & VARIANT) and _is_made_otherwise(graph, was, symbol)
        if then.text_hash != now.text_hash:
            is_resigned = is_made_otherwise or then.signature_hash != now.signature_hash
            changes.append(SymbolChange("modified", symbol, was, is_resigned))
        elif is_made_otherwise:
            changes.append(SymbolChange("modified", symbol, was, signature_changed=True, only_construction=True))
    return changes + [SymbolChange("deleted", symbol, symbol) for symbol in old.values()]


def identity(symbol: Symbol) -> tuple[str, bool]:
    """What a symbol keeps from one version to the next. A field and a method may share an id."""
    return symbol.id, symbol.kind == "field"


def _is_made_otherwise(graph: Graph, before: Symbol, after: Symbol) -> bool:
    """Whether a class requires other fields than it did, takes them in another order, or has other values."""
    variants_before, variants = ([field.name for field in side.members_flagged(VARIANT)] for side in (before, after))
    if variants != [name for name in variants_before if name in variants]:
        return True
    supplied_before, supplied = before.members_flagged(SUPPLIED), after.members_flagged(SUPPLIED)
    if _required(graph, supplied_before) != _required(graph, supplied):
        return True
    places = {field.name: place for place, field in enumerate(supplied_before)}
    has_moved = any(places.get(field.name, place) != place for place, field in enumerate(supplied))
    return has_moved and not after.flags & STRUCTURAL


def _required(graph: Graph, fields: list[Symbol]) -> dict[str, int]:
    """By name, a hash of each one's written type."""
    return {field.name: graph.position(field).signature_hash for field in fields if not field.flags & OPTIONAL}


def with_deleted_restored(graph: Graph, file: SourceFile | None, deleted: Sequence[Symbol]) -> PackedFacts:
    """A file's facts with definitions from an older version added at the end, so that their users can be found."""
    older = deleted[0].file
    facts = PackedFacts() if file is None else graph.facts(file)
    kept, source = [] if file is None else file.symbols, file or older
    definitions = [
        Definition(
            symbol.name, symbol.kind, symbol.parent_index, symbol.flags, graph.detail(symbol), symbol.owner.index
        )
        for symbol in kept
    ]
    exports = None if source.exports is None else sorted({*source.exports, *(older.exports or ())})
    indices = {_slot(symbol): symbol.index for symbol in reversed(kept)}
    positions: list[Position] = []
    keys, old_keys = dict.fromkeys(split_keys(facts.keys)), set(split_keys(graph.facts(older).keys))
    for symbol in deleted:
        parent = FILE
        for needed in reversed([symbol, *symbol.ancestors()]):
            if _slot(needed) not in indices:
                index = indices[_slot(needed)] = len(definitions)
                owner = index if needed.is_symbol else parent
                detail = _without_indices(graph.detail(needed), needed)
                definitions.append(Definition(needed.name, needed.kind, parent, needed.flags, detail, owner))
                positions.append(graph.position(needed))
                own_keys = [namespace + needed.name for namespace in (DECLARES, EXTENDS, GLOBALS, REQUIRES)]
                own_keys.append(INTRODUCES + introduced(needed.name))
                keys.update(dict.fromkeys(key for key in own_keys if key in old_keys))
            parent = indices[_slot(needed)]
    declarations, details = pack_definitions(definitions, exports, source.notes)
    outline = facts.outline + pack_outline(positions)
    return msgspec.structs.replace(
        facts, keys=join_keys(keys), declarations=declarations, details=details, outline=outline
    )


def _slot(symbol: Symbol) -> tuple[str, bool, bool, bool]:
    return *identity(symbol), symbol.is_symbol, symbol.kind == "extension"


def _without_indices(detail: Detail, symbol: Symbol) -> Detail:
    """Indices mean nothing in the other version. What names a type or a module from the top level is kept."""
    parameters = tuple([msgspec.structs.replace(parameter, type=None) for parameter in detail.parameters])
    value = _portable(detail.value) if symbol.kind in ("alias", "extension") else None
    return Detail(value, parameters, tuple([_portable(base) for base in detail.bases]))


def _portable(expression: Expr) -> Expr:
    if isinstance(expression, Name):
        return Name(expression.name, min(expression.scope, FILE), expression.space)
    if isinstance(expression, Member):
        return Member(_portable(expression.base), expression.name, expression.space)
    if isinstance(expression, InstanceOf):
        return InstanceOf(_portable(expression.type))
    return expression if isinstance(expression, Import) else None
