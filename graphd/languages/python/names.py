"""Reading and binding names."""

import builtins
from functools import cache
from typing import Final

import tree_sitter_python
from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.facts.definitions import ASSIGNED, INFERRED, NO_WILDCARD, PRIVATE, Kind, UseKind
from graphd.facts.expressions import (
    FILE,
    PRELUDE,
    Call,
    ClassOf,
    Defined,
    Either,
    Expr,
    First,
    InstanceOf,
    Name,
    This,
    either,
)
from graphd.languages.builder import bounded
from graphd.languages.python.scope import Scope
from graphd.languages.walker import Walker

GRAMMAR: Final = Grammar(tree_sitter_python.language())
_BUILTINS: Final = frozenset(dir(builtins)) | {"__file__", "__path__"}


@cache
def kinds(*names: str) -> frozenset[int]:
    """The ids of node types. One name can have several."""
    return frozenset(kind for kind in range(GRAMMAR.node_kind_count) if GRAMMAR.node_kind_for_id(kind) in names)


def visibility(name: str) -> int:
    if not name.startswith("_"):
        return 0
    return NO_WILDCARD if name.endswith("__") else NO_WILDCARD | PRIVATE


def options_of(value: Expr) -> tuple[Expr, ...]:
    return value.options if isinstance(value, Either) else (value,)


class Names(Walker[Scope]):
    def __init__(self, source: bytes, is_stub: bool) -> None:
        super().__init__(GRAMMAR, source)
        self.is_stub = is_stub
        self.module = Scope("module", FILE, None)
        self.origins: dict[str, str] = {}
        """The dotted name that each imported name stands for."""
        self.spellings: dict[Expr, str] = {}
        """The name under which to index the uses of a nested definition or a local import."""
        self.has_wildcard = False
        self.receiver_fields: dict[int, dict[str, list[Expr]]] = {}
        """For each class, what its methods assign to attributes of the receiver."""
        self.strings: set[bytes] = set()
        self.enums: set[int] = set()
        self.overloads: set[Expr] = set()
        self._globals: dict[str, Name] = {}

    def on_identifier(self, node: Node, scope: Scope, kind: UseKind = "references", arguments: int = -1) -> Expr:
        name = self.texts[self.source[node.start_byte : node.end_byte]]
        if name in scope.flow and name not in scope.named:
            return scope.flow[name]
        source = scope.source
        holder: Scope | None = scope
        has_left_a_function = False
        while holder is not None:
            if holder.kind == "class" and holder is not scope and has_left_a_function:
                pass
            elif not has_left_a_function:
                if name in holder.flow:
                    if name in holder.named:
                        return self._use_bound(name, holder.flow[name], holder, kind, source, node, arguments)
                    return holder.flow[name]
            elif holder.kind != "module" and name in holder.assigned:
                value = holder.annotated.get(name) or holder.assigned[name]
                if name in holder.named:
                    return self._use_bound(name, value, holder, kind, source, node, arguments)
                return value
            if holder.kind == "function":
                has_left_a_function = True
                if holder.outside and holder.outside.get(name) == "global":
                    break
            holder = holder.outer
        if name in _BUILTINS and not (self.has_wildcard or name in self.module.named):
            return Name(name, PRELUDE)
        scope.escaped.add(name)
        target = self._globals.get(name)
        if target is None:
            target = self._globals[name] = Name(name)
        self.facts.use(name, target, kind, source, node, arguments)
        return target

    def _use_bound(
        self, name: str, value: Expr, holder: Scope, kind: UseKind, source: int, node: Node, arguments: int
    ) -> Expr:
        if self.is_stub and holder.kind == "module":  # so that a stub's names can lead to the file it describes
            value = Name(name)
            self.facts.use(name, value, kind, source, node, arguments)
        for option in options_of(value):
            if spelling := self.spellings.get(option):
                self.facts.use(spelling, option, kind, source, node, arguments)
        return value

    def define(self, name: str, kind: Kind, scope: Scope, flags: int = 0, value: Expr = None) -> int:
        """Add a definition to a scope, and bind its name to it."""
        index = self.facts.define(name, kind, scope.definition, flags | visibility(name), value)
        self.bind_named(name, Defined(index), "" if kind in ("field", "type_parameter") else name, scope)
        return index

    def bind_named(self, name: str, value: Expr, spelling: str, scope: Scope) -> None:
        self.spellings[value] = spelling
        scope.named.add(name)
        self.bind_local(name, value, scope)

    def bind_local(self, name: str, value: Expr, scope: Scope) -> None:
        if name in scope.escaped and scope.kind == "function" and name not in scope.outside:
            scope.escaped.remove(name)
            self.facts.retract(name, Name(name), scope.source)
        if scope.has_paths:
            scope.flow = {path: held for path, held in scope.flow.items() if not path.startswith(name + ".")}
        scope.flow[name] = value
        scope.assigned[name] = bounded(either(scope.assigned[name], value)) if name in scope.assigned else value

    def bind(self, node: Node, value: Expr, scope: Scope) -> None:
        """Give a name a value, where it is not the left side of a top-level assignment."""
        name = self.text(node)
        value = value and bounded(value)
        if scope.kind == "class":
            if name not in scope.annotated:
                self.define(name, "field", scope, INFERRED, value)
        elif scope.kind == "module":
            index = self.facts.define(name, "field", FILE, visibility(name), scope.annotated.get(name) or value)
            self.bind_named(name, Defined(index), "", scope)
        elif scope.outside.get(name) == "global":
            self.facts.use(name, Name(name), "references", scope.source, node)
            if name not in self.module.annotated:
                self.facts.define(name, "field", FILE, visibility(name), value)
        else:
            declared = scope.annotated.get(name)
            self.bind_local(name, value if declared is None else narrowed_by_assignment(declared, value), scope)

    def bind_attribute(self, receiver: Expr, name: str, value: Expr, annotation: Expr, scope: Scope) -> None:
        index = scope.class_index
        if index is None or {This(index), ClassOf(This(index))}.isdisjoint(options_of(receiver)):
            return
        if annotation is not None:
            self.facts.define(name, "field", index, 0, annotation)
        self.receiver_fields.setdefault(index, {}).setdefault(name, []).append(value)

    def define_receiver_fields(self) -> None:
        declared = {(each.parent, each.name) for each in self.facts.definitions if not each.flags & INFERRED}
        for index, fields in self.receiver_fields.items():
            for name, values in fields.items():
                if (index, name) not in declared:
                    self.facts.define(name, "field", index, INFERRED | ASSIGNED, bounded(either(*values)))


def narrowed_by_assignment(declared: Expr, value: Expr) -> Expr:
    """A declared variable holds what it was given, unless the declaration says more."""
    is_generic = any(isinstance(option, InstanceOf) and option.arguments for option in options_of(declared))
    is_telling = isinstance(value, Call) or (isinstance(declared, Either) and value is not None)
    return bounded(First((value, declared))) or declared if is_telling and not is_generic else declared
