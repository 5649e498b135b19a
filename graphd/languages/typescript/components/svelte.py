"""A Svelte component's scripts: props in both styles, reactive declarations, and `$store`."""

import re
from collections.abc import Iterable
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, VALUES, Expr, Name, Unwrap
from graphd.languages.kit import WRITE, child, first_part, has_token, parts
from graphd.languages.typescript.components.framework import Framework
from graphd.languages.typescript.conventions import STORED
from graphd.languages.typescript.imports import listed_names
from graphd.languages.typescript.jsdoc import declared_type
from graphd.languages.typescript.names import use_undeclared
from graphd.languages.typescript.nodes import names_in, property_name, unwrapped
from graphd.languages.typescript.patterns import destructure, set_local
from graphd.languages.typescript.state import Binding, Context, Scope

_PREFIXED: Final = re.compile(rb"(?<![\w$.])\$([A-Za-z_][\w$]*+)")
_DISPATCHED: Final = re.compile(rb"""\bdispatch\(\s*+["']([\w:-]++)["']""")
_RUNES: Final = ("state", "derived", "effect", "props", "bindable", "inspect", "host")


class Svelte(Framework):
    def to_hoist(self, statement: Node, is_per_instance: bool) -> Node | None:
        """What an instance exports is no export of the module."""
        if is_per_instance and statement.type == "export_statement":
            declaration = child(statement, "declaration")
            is_a_type = declaration and declaration.type in ("interface_declaration", "type_alias_declaration")
            return statement if is_a_type else declaration
        return statement

    def prepare(self, statements: list[Node]) -> None:
        context, scope = self.context, self.context.state.module
        for assignment in filter(None, map(self._reactive_assignment, statements)):
            for target in names_in(assignment.named_children[0]):
                scope.names.setdefault(context.text(target), Binding(is_set=False))
        for name in sorted({name.decode() for name in _PREFIXED.findall(context.source)}):
            store = scope.find(name)
            if name in _RUNES and (store is None or re.search(rb"\$%b[(<]" % name.encode(), context.source)):
                continue
            store = store or Binding(Name(name, FILE, VALUES), name)  # Its declaration may have gone.
            value = store.value if store.spelling else None
            scope.names.setdefault(f"${name}", Binding(value, store.spelling, read_as=value and Unwrap(value, STORED)))
        for name in ("$$props", "$$restProps", "$$slots"):
            scope.names[name] = Binding()

    def read(self, statement: Node, is_per_instance: bool) -> None:
        context, scope = self.context, self.context.state.module
        if is_per_instance and statement.type == "export_statement":
            self._export(statement)
        elif assignment := self._reactive_assignment(statement):
            value = context.visit_field(assignment, "right", scope)
            destructure(context, assignment.named_children[0], value, scope, self._assign)
        else:
            context.visit(statement, scope)

    def markup_scope(self, names: Iterable[str]) -> Scope:
        component, source = self.component, self.context.source
        if b"$$props" in source or b"$$restProps" in source:
            self.context.facts[component.listed_props()].detail.bases = (None,)
        elif not component.declared_props:
            component.listed_props()
        component.events += [event.decode() for event in _DISPATCHED.findall(source)]
        return super().markup_scope(names)

    def macro(self, name: str, call: Node, scope: Scope) -> tuple[bool, Expr]:
        declarator = call.parent
        if name != "$props" or declarator is None or (pattern := child(declarator, "name")) is None:
            return False, None
        context, component = self.context, self.component
        if (written := child(declarator, "type")) is not None:
            component.declare_type(written)
        elif (documented := declared_type(context, declarator, component.scope)) is not None:
            component.declared_props.append(documented)
        elif pattern.type != "object_pattern":
            component.declared_props.append(None)
        else:
            self._untyped_props(pattern)
        return True, component.props

    def _untyped_props(self, pattern: Node) -> None:
        context, component = self.context, self.component
        listed = component.listed_props()
        for part in parts(pattern):
            key, inner = first_part(part) or part, child(part, "value") or part
            if part.type == "rest_pattern":
                context.facts[listed].detail.bases = (None,)
            else:
                is_required = not inner.type.endswith("assignment_pattern")
                component.declare_prop(property_name(context, key), key, part, None, is_required)

    def _export(self, statement: Node) -> None:
        context, scope = self.context, self.context.state.module
        if (declaration := child(statement, "declaration")) is None:
            for local, outer in (pair for clause in parts(statement) for pair in listed_names(clause)):
                self._offer(local, outer, outer, is_a_prop=True, is_required=False)
            return
        context.visit(declaration, scope)
        if declaration.type.endswith("function_declaration") and (name := child(declaration, "name")):
            self._offer(name, name, statement, is_a_prop=False, is_required=False)
        for declarator in (part for part in parts(declaration) if part.type == "variable_declarator"):
            is_required = child(declarator, "value") is None
            for name in names_in(declarator.named_children[0]):
                self._offer(name, name, declarator, not has_token(declaration, "const"), is_required)

    def _offer(self, local: Node, outer: Node, whole: Node, is_a_prop: bool, is_required: bool) -> None:
        """As a prop, or else as a member that a parent can call or bind to."""
        context, component = self.context, self.component
        binding, name = context.state.module.find(context.text(local)), property_name(context, outer)
        if binding is None:
            use_undeclared(context, local, component.scope)
            return
        if binding.spelling:
            context.use(binding.spelling, binding.value, component.scope, local, alias=name)
        if is_a_prop:
            component.declare_prop(name, outer, whole, binding.value, is_required)
        else:
            context.facts.define(name, "alias", component.index, 0, binding.value)
            context.facts.define(name, "alias", component.listed_props(), 0, binding.value)

    def _reactive_assignment(self, statement: Node) -> Node | None:
        """That of `$: name = value`, which declares the name if nothing else does."""
        if statement.type != "labeled_statement" or self.context.text(child(statement, "label")) != "$":
            return None
        body = child(statement, "body")
        inner = first_part(body) if body is not None and body.type == "expression_statement" else None
        inner = inner and unwrapped(inner)
        return inner if inner is not None and inner.type == "assignment_expression" else None

    def _assign(self, context: Context, name: Node, value: Expr, scope: Scope) -> None:
        binding = scope.find(context.text(name))
        if binding is not None and binding.spelling and not binding.is_copy:
            context.use(binding.spelling, binding.value, scope, name, WRITE)
        elif binding is not None:
            set_local(context, binding, value)
