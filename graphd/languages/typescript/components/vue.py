"""A Vue component's scripts: the macros of `<script setup>`, the default export, and what the template can see."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, VALUES, Defined, Expr, First, InstanceOf, Lookup, Member, Name, This, Unwrap
from graphd.facts.names import words
from graphd.languages.kit import child, field_parts, first_part, has_token, parts
from graphd.languages.typescript.component_names import MODEL, camel_case, capitalised
from graphd.languages.typescript.components.framework import Framework
from graphd.languages.typescript.components.vue_options import read_options
from graphd.languages.typescript.components.vue_props import declare_listed_props, events_in, read_prop_options
from graphd.languages.typescript.conventions import AUTO_IMPORT_IF_ANY, EVENTS, UNWRAPPED
from graphd.languages.typescript.literals import use_key
from graphd.languages.typescript.nodes import entries, property_name, string_value, unwrapped
from graphd.languages.typescript.objects import define_properties
from graphd.languages.typescript.reactivity import ref_of, unwrap_fields
from graphd.languages.typescript.state import Binding, Frame, Scope

_EMITTED: Final = re.compile(rb"""\bemit\(\s*+["']([\w:-]++)["']""")
_TEMPLATE_GLOBALS: Final = words(
    b"Infinity NaN isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent Math"
    b" Number Date Array Object Boolean String RegExp Map Set JSON Intl BigInt console Error Symbol require"
)


class Vue(Framework):
    takes_any_attribute = True
    _emitter = ""
    """The variable that holds what `defineEmits` gives."""

    def to_hoist(self, statement: Node, is_per_instance: bool) -> Node | None:
        return child(statement, "declaration") if _is_default_export(statement) else statement

    def read(self, statement: Node, is_per_instance: bool) -> None:
        context, component, scope = self.context, self.component, self.context.state.module
        if not _is_default_export(statement):
            context.visit(statement, scope)
        elif (value := child(statement, "value")) and (options := _options_in(value)):
            context.visit_field(unwrapped(value), "function", scope)
            read_options(component, options)
        else:  # a class, or something made elsewhere
            values = [context.visit(part, scope) for part in parts(statement)]
            name = child(parts(statement)[-1], "name") if child(statement, "declaration") else None
            made = context.visit(name, scope) if name else values[-1] if values else None
            component.inherit([made and InstanceOf(made)])
            component.declared_props.append(None)

    def markup_scope(self, names: Iterable[str]) -> Scope:
        """Beside `<script setup>`, a template sees the scripts' names and the props. Otherwise it sees the instance."""
        context, component, module = self.context, self.component, self.context.state.module
        has_setup = any(script.is_per_instance for script in self.writer.scripts)
        if not self.writer.is_whole:
            component.inherit([None])
            component.declared_props.append(None)
        has_members = not has_setup or any(_is_default_export(node) for node in context.root.named_children)
        holders = [component.props] if component.declared_props and has_setup else []
        holders += [This(component.index)] if has_members else []
        if not component.declared_props:
            component.listed_props()
        if not component.events:  # They need not be declared.
            component.events += [camel_case(event.decode()) for event in _EMITTED.findall(self.writer.scanner.text)]
        scope = module.inside(frame=Frame(This(component.index)))
        for name in sorted(names):
            own = module.find(name) if has_setup or name == "_" else None
            if own is not None and context.facts[own.definition].kind in ("variable", "alias"):
                scope.names[name] = replace(own, read_as=Unwrap(own.value, UNWRAPPED))
            elif own is None and name.startswith("$"):
                scope.names[name] = Binding(component.props if name == "$props" else None)
            elif own is None and name not in _TEMPLATE_GLOBALS:
                value = _undeclared(name, holders, has_setup)
                scope.names[name] = Binding(value, name, read_as=Unwrap(value, UNWRAPPED))
        return scope

    def component_named(self, tag: str) -> Binding | None:
        module = self.context.state.module
        if any(script.is_per_instance for script in self.writer.scripts):
            for name in (capitalised(tag), tag):
                if (binding := module.find(name)) is not None:
                    return binding
        return self.component.registered.get(capitalised(tag))

    def macro(self, name: str, call: Node, scope: Scope) -> tuple[bool, Expr]:
        context, component = self.context, self.component
        arguments, types = field_parts(call, "arguments"), field_parts(call, "type_arguments")
        if name == "defineProps":
            return True, self._define_props(call, arguments, types)
        if name == "defineModel":
            return True, self._define_model(call, arguments, types)
        if name == "withDefaults" and len(arguments) == 2:
            props = context.visit(arguments[0], scope)
            context.visit(arguments[1], scope)
            component.defaulted += [property_name(context, key) for _, key, _ in entries(arguments[1]) if key]
            return True, props
        if name == "defineExpose" and arguments and arguments[0].type == "object":
            start = len(context.facts.definitions)
            if define_properties(context, component.index, arguments[0], component.scope):
                component.inherit([])
            unwrap_fields(context, component.index, start)
            return True, None
        if name == "defineEmits":
            component.events += [event for declared in (*types, *arguments) for event in events_in(context, declared)]
            self._emitter = context.text(call.parent and child(call.parent, "name"))
        elif name in ("$emit", self._emitter) and arguments and arguments[0].type == "string":
            event = camel_case(string_value(context, arguments[0]))
            use_key(context, event, arguments[0], scope, Lookup(EVENTS, Defined(component.index), ""))
        return False, None

    def _define_props(self, call: Node, arguments: list[Node], types: list[Node]) -> Expr:
        component = self.component
        if types:
            component.declare_type(types[0])
        elif arguments:
            declare_listed_props(component, arguments[0])
        pattern = call.parent and child(call.parent, "name")
        for part in parts(pattern) if pattern is not None and pattern.type == "object_pattern" else ():
            if (child(part, "value") or part).type.endswith("assignment_pattern") and (key := first_part(part)):
                component.defaulted.append(property_name(self.context, key))
        return component.props

    def _define_model(self, call: Node, arguments: list[Node], types: list[Node]) -> Expr:
        context, component = self.context, self.component
        key = arguments[0] if arguments and arguments[0].type == "string" else None
        name = camel_case(string_value(context, key)) if key else MODEL
        held, is_required = read_prop_options(component, arguments[-1] if len(arguments) > bool(key) else None)
        held = context.visit(types[0], component.scope) if types else held
        index = component.declare_prop(name, key or call, key or call, held, is_required)
        context.use(name, Defined(index), component.scope, key or call)
        component.events.append(f"update:{name}")
        return ref_of(held)


def _undeclared(name: str, holders: list[Expr], has_setup: bool) -> Expr:
    """What a name in a template means that the scripts do not declare. The last option says what lacks it."""
    members = [Member(holder, name, VALUES) for holder in holders or [None]]
    if has_setup:
        return First((*members, Name(name, FILE, VALUES)))
    return First((*members, Lookup(AUTO_IMPORT_IF_ANY, None, name), members[0]))


def _is_default_export(statement: Node) -> bool:
    return statement.type == "export_statement" and has_token(statement, "default")


def _options_in(value: Node) -> Node | None:
    """The object itself, or the one that `defineComponent`, `Vue.extend` or the like is given."""
    value = unwrapped(value)
    arguments = field_parts(value, "arguments") if value.type == "call_expression" else [value]
    return arguments[0] if len(arguments) == 1 and arguments[0].type == "object" else None
