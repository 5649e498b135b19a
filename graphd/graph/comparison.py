"""What differs between two versions of a file, symbol by symbol."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from graphd.facts.definitions import (
    DECLARES,
    EXTENDS,
    OUTLINE_WIDTH,
    REQUIRES,
    SIGNATURE_HASH,
    TEXT_HASH,
    Definition,
    Detail,
)
from graphd.facts.expressions import FILE, Expr, Import, InstanceOf, Member, Name
from graphd.facts.packed import PackedFacts, pack_definitions
from graphd.graph.symbols import SourceFile, Symbol

_ROW_BYTES = OUTLINE_WIDTH * 4


class SymbolChange(NamedTuple):
    change: Literal["added", "modified", "deleted"]
    symbol: Symbol
    """On the newer side, unless it was deleted."""
    before: Symbol | None = None
    signature_changed: bool = False


def compare(before: SourceFile | None, after: SourceFile | None) -> list[SymbolChange]:
    old = {} if before is None else {symbol.id: symbol for symbol in before.named_symbols()}
    changes = []
    for symbol in () if after is None else after.named_symbols():
        was = old.pop(symbol.id, None)
        if was is None:
            changes.append(SymbolChange("added", symbol))
        elif was.outline(TEXT_HASH) != symbol.outline(TEXT_HASH):
            resigned = was.outline(SIGNATURE_HASH) != symbol.outline(SIGNATURE_HASH)
            changes.append(SymbolChange("modified", symbol, was, resigned))
    return changes + [SymbolChange("deleted", symbol, symbol) for symbol in old.values()]


def with_ghosts(file: SourceFile | None, gone: Sequence[Symbol]) -> PackedFacts:
    """A file's facts with definitions from another version put back, so that their users can be found."""
    facts = PackedFacts() if file is None else file.facts
    kept, source = [] if file is None else file.symbols, file or gone[0].file
    definitions = [Definition(it.name, it.kind, it.parent_index, it.flags, it.detail(), it.owner.index) for it in kept]
    exports = None if source.exports is None else sorted({*source.exports, *(gone[0].file.exports or ())})
    present = {_identity(symbol): symbol.index for symbol in reversed(kept)}
    outline = bytearray(facts.outline)
    keys = dict.fromkeys(facts.keys.split(" ") if facts.keys else ())
    old_keys = set(gone[0].file.facts.keys.split(" "))
    for symbol in gone:
        parent = 0
        for each in reversed([symbol, *symbol.ancestors()]):
            if _identity(each) not in present:
                index = present[_identity(each)] = len(definitions)
                owner = index if each.is_symbol else parent
                detail = _without_indices(each.detail(), each)
                definitions.append(Definition(each.name, each.kind, parent, each.flags, detail, owner))
                outline += each.file.facts.outline[each.index * _ROW_BYTES : (each.index + 1) * _ROW_BYTES]
                keys.update(
                    {key: None for letter in (DECLARES, EXTENDS, REQUIRES) if (key := letter + each.name) in old_keys}
                )
            parent = present[_identity(each)]
    declarations, details = pack_definitions(definitions, exports, source.notes)
    return msgspec.structs.replace(
        facts, keys=" ".join(keys), declarations=declarations, details=details, outline=bytes(outline)
    )


def _identity(symbol: Symbol) -> tuple[str, bool, bool]:
    return symbol.id, symbol.is_symbol, symbol.kind == "extension"


def _without_indices(detail: Detail, symbol: Symbol) -> Detail:
    """Indices mean nothing in the other version. What names a type or a module from the top level is kept."""
    parameters = tuple([msgspec.structs.replace(each, type=None) for each in detail.parameters])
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
