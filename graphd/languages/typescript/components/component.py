"""The definition that stands for a component: a class that is its file's default export, and holds its markup."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    EXPORT_ONLY,
    INTRODUCED,
    NO_WILDCARD,
    OPTIONAL,
    STRUCTURAL,
    SUPPLIED,
    UNREACHABLE,
)
from graphd.facts.expressions import FILE, NOTHING, Defined, Expr, InstanceOf, RecordOf, builtin, either
from graphd.languages.kit import bounded, first_part
from graphd.languages.typescript.conventions import EVENTS_MEMBER, PROPS_MEMBER, WITHOUT
from graphd.languages.typescript.state import Binding, Context, Scope
from graphd.languages.typescript.values import joined

_NAME: Final = "default"


@dataclass(slots=True)
class Component:
    context: Context
    index: int
    scope: Scope
    """For what declares its props and members."""
    declared_props: list[Expr] = field(default_factory=list)
    """Types whose properties are its props. One that is None may have any."""
    defaulted: list[str] = field(default_factory=list)
    """Props that have a default, whatever their type says."""
    events: list[str] = field(default_factory=list)
    signature: bytes = b""
    registered: dict[str, Binding] = field(default_factory=dict)
    """The components that it lists for its markup, by their tags."""
    _listed_props: int = FILE

    @classmethod
    def define(cls, context: Context) -> "Component":
        index = context.facts.define(_NAME, "class", FILE, EXPORT_ONLY | NO_WILDCARD | INTRODUCED)
        context.state.note("unnamed", _NAME)
        return cls(context, index, context.state.module.inside(index))

    @property
    def instance(self) -> Expr:
        return InstanceOf(Defined(self.index))

    @property
    def props(self) -> Expr:
        """All that have been declared so far."""
        types = self.declared_props
        return None if None in types or not types else types[0] if len(types) == 1 else joined(*types)

    def declare_type(self, written: Node | None) -> Expr:
        """Add the props of a type. It is read as the component's code, so that the type leads to its users."""
        self.declared_props.append(declared := bounded(self.context.visit(written, self.scope)))
        while written is not None and written.type == "type_annotation":
            written = first_part(written)
        if written is not None and written.type != "object_type":  # Those of one are symbols, with their own text.
            self.signature += self.context.bytes_of(written)
        return declared

    def listed_props(self) -> int:
        """The type that holds the props that are declared one by one."""
        if not self._listed_props:
            self._listed_props = self.context.facts.define("", "anonymous", self.index, UNREACHABLE | STRUCTURAL)
            self.declared_props.append(InstanceOf(Defined(self._listed_props)))
        return self._listed_props

    def declare_prop(self, name: str, key: Node, whole: Node, value: Expr, is_required: bool) -> int:
        facts = self.context.facts
        flags = SUPPLIED if is_required else SUPPLIED | OPTIONAL
        index = facts.define(name, "field", self.listed_props(), flags, bounded(value))
        facts.place_field(index, whole, key)
        return index

    def inherit(self, bases: Iterable[Expr]) -> None:
        definition = self.context.facts[self.index]
        definition.flags &= ~INTRODUCED
        definition.detail.bases += tuple(map(bounded, bases))

    def finish(self) -> None:
        facts, props = self.context.facts, self.props
        if props is not None and self.defaulted:
            names = RecordOf(tuple(self.defaulted), (NOTHING,) * len(self.defaulted))
            props = either(props, builtin(WITHOUT, builtin("String", names)))
        facts.define(PROPS_MEMBER, "field", self.index, 0, props)
        events = facts.define("", "anonymous", self.index, UNREACHABLE)
        for name in dict.fromkeys(self.events):
            facts.define(name, "field", events, OPTIONAL)
        facts.define(EVENTS_MEMBER, "field", self.index, 0, InstanceOf(Defined(events)))
        facts.place_whole(self.index, self.signature)
