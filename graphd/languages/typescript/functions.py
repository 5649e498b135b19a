"""Functions, their parameters, and the patterns that bind names."""

from collections.abc import Callable, Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import (
    NOTHING,
    Call,
    Defined,
    Expr,
    First,
    Index,
    Lambda,
    Member,
    ParameterOf,
    builtin,
    either,
)
from graphd.languages.builder import bounded
from graphd.languages.typescript.annotations import THIS_POSITION, awaited
from graphd.languages.typescript.conventions import NAMELESS
from graphd.languages.typescript.expressions import element_of
from graphd.languages.typescript.jsdoc import Comments, Tags
from graphd.languages.typescript.names import BOOLEAN, first_part
from graphd.languages.typescript.scope import Binding, Frame, Scope
from graphd.languages.walker import parts

_NAMES: Final = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_INNER_FIELD: Final = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_PROPERTY_MARKS: Final = frozenset({"accessibility_modifier", "readonly", "override_modifier"})

Bind = Callable[[Node, Expr, Scope], None]


def names_in(pattern: Node) -> Iterator[Node]:
    waiting: list[Node | None] = [pattern]
    while waiting:
        node = waiting.pop()
        if node is None:
            continue
        if node.type in _NAMES:
            yield node
        elif node.type in _INNER_FIELD:
            waiting.append(node.child_by_field_name(_INNER_FIELD[node.type]))
        elif node.type.endswith("_pattern"):
            waiting += reversed(node.named_children)


class Functions(Comments):
    def destructure(self, pattern: Node, value: Expr, scope: Scope, bind: Bind, kind: d.UseKind = "references") -> None:
        """Give each name in a pattern its part of `value`."""
        waiting = [(pattern, value)]
        for node, held in waiting:
            form = node.type
            if form in _NAMES:
                bind(node, held, scope)
            elif form in ("assignment_pattern", "object_assignment_pattern"):
                default = self.expect(node.child_by_field_name("right"), scope, held)
                waiting.append((node.named_children[0], held and First((held, default)) if default else held))
            elif form == "object_pattern":
                held = self.kept(held)
                waiting += [self._property_pattern(each, held, scope, kind) for each in parts(node)]
            elif form == "array_pattern":
                held, position = self.kept(held), 0
                for each in node.children:
                    position += each.type == ","
                    if each.is_named:
                        item = held and First((Index(held, position), element_of(held)))
                        waiting.append((each, held if each.type == "rest_pattern" else item))
            elif form == "rest_pattern":
                waiting += [(each, held) for each in parts(node)]
            else:
                self.visit(node, scope)

    def _property_pattern(self, node: Node, value: Expr, scope: Scope, kind: d.UseKind) -> tuple[Node, Expr]:
        if node.type == "rest_pattern":
            return node, value
        key = node if node.type in _NAMES else first_part(node) or node
        target = node.child_by_field_name("value") or node
        renamed = self.text(target) if kind == "imports" and target.type == "identifier" else ""
        held = self.member(value, key, scope, kind, alias=renamed)
        return target, held or (Member(None, self.key(key)) if key.type.endswith(("identifier", "pattern")) else None)

    def bind_local(self, node: Node, value: Expr, scope: Scope) -> None:
        binding = scope.names[self.text(node)] = Binding()
        self.settle(binding, value)

    def settle(self, binding: Binding, value: Expr) -> None:
        value = self.kept(value)
        binding.value, binding.is_set = value, True
        binding.assigned.append(value)
        if isinstance(value, Member):
            binding.spelling, binding.is_copy = NAMELESS if value.name == "default" else value.name, True

    def on_arrow_function(self, node: Node, scope: Scope) -> Expr:
        """An anonymous function belongs to the symbol around it."""
        expected = self.kept(self.expected_of(node))
        outer = self.with_erased_type_parameters(node, scope)
        is_arrow = node.type == "arrow_function"
        this = scope.frame.this if is_arrow else expected and ParameterOf(expected, THIS_POSITION)
        inner = Scope(outer, frame=Frame(this, scope.frame.class_index if is_arrow else 0))
        if node.type != "method_definition" and (name := node.child_by_field_name("name")) is not None:
            inner.names[self.text(name)] = Binding()
        inner.frame.is_named = self.source.startswith((b")(", b"()"), node.end_byte)
        tags = self.tags_of(node)
        parameters = self.parameters(node, inner, expected, tags)
        declared = self._declared_result(node, inner, expected, tags)
        before = self.narrowed
        self.narrowed = dict(before)
        inferred = self._run(node, inner)
        self.narrowed = before
        return Lambda(tuple([each.type for each in parameters]), self.kept(declared or inferred))

    on_function_expression = on_generator_function = on_method_definition = on_arrow_function

    def function(
        self, index: int, node: Node, scope: Scope, this: Expr = None, class_index: int = 0, expected: Expr = None
    ) -> None:
        """Fill in a function's definition. Its body is read later, when all the names around it are known."""
        inner = Scope(scope, index, Frame(this, class_index))
        inner.frame.is_named = True
        definition = self.facts.definitions[index]
        self.define_type_parameters(node, inner)
        if node.type == "function_expression" and (name := node.child_by_field_name("name")) is not None:
            inner.names[self.text(name)] = Binding(Defined(index), definition.name)
        tags = self.tags_of(node)
        self.define_templates(tags, inner)
        expected = expected or self.commented_type(tags, "type", inner)
        definition.detail.parameters = self.parameters(node, inner, expected, tags)
        if definition.kind == "class":
            self.postpone(self._named_body, node, inner, False)
            return
        definition.detail.value = bounded(self._declared_result(node, inner, expected, tags))
        is_inferred = node.child_by_field_name("return_type") is None and definition.detail.value is None
        if node.child_by_field_name("body") is not None:
            self.postpone(self._named_body, node, inner, is_inferred, expected)

    def _named_body(self, node: Node, scope: Scope, is_inferred: bool, expected: Expr = None) -> None:
        self.narrowed = {}
        result = self._run(node, scope)
        if is_inferred:
            result = First((Call(expected), result)) if expected else result
            self.facts.definitions[scope.definition].detail.value = bounded(result)

    def _declared_result(self, node: Node, scope: Scope, expected: Expr, tags: Tags) -> Expr:
        annotation = node.child_by_field_name("return_type")
        declared = self.visit(annotation, scope) if annotation else self.commented_type(tags, "returns", scope)
        scope.frame.result = declared or (expected and Call(expected))
        return declared

    def _run(self, node: Node, scope: Scope) -> Expr:
        """Read a function's body, and return what a call of it gives."""
        body, frame = node.child_by_field_name("body"), scope.frame
        marks = {each.type for each in node.children} if self.source[node.start_byte] != ord("(") else ()
        if "async" in marks:
            frame.result = awaited(frame.result)
        if body is not None and body.type != "statement_block":
            frame.returns.append((self.inferred_guard if node.id in self.selectors else self.returned)(body, scope))
        else:
            self.visit(body, scope)
            if node.id in self.selectors:  # It may return what a guard says of something else.
                frame.returns = [BOOLEAN]
        if "*" in marks:
            return builtin("AsyncIterator" if "async" in marks else "Iterator", either(*frame.yields))
        result = either(*frame.returns) if frame.returns else NOTHING
        return builtin("Promise", awaited(result)) if "async" in marks else result

    def returned(self, node: Node, scope: Scope) -> Expr:
        return self.expect(node, scope, scope.frame.result)

    def on_return_statement(self, node: Node, scope: Scope) -> None:
        if (value := first_part(node)) is not None:
            scope.frame.returns.append(self.kept(self.returned(value, scope)))

    def parameters(self, function: Node, scope: Scope, expected: Expr, tags: Tags) -> tuple[d.Parameter, ...]:
        listed = function.child_by_field_name("parameters")
        single = function.child_by_field_name("parameter") if listed is None else None
        found: list[d.Parameter] = []
        for node in parts(listed) if listed else [single] if single else []:
            pattern, declared, default = self._parameter_parts(node, scope)
            if pattern.type == "this":
                scope.frame.this = declared
                continue
            is_rest = pattern.type == "rest_pattern"
            name = self.text(pattern).lstrip(". ") if is_rest or pattern.type == "identifier" else ""
            if tags and declared is None:
                declared = self.commented_parameter(tags, name, len(found), scope)
            value = declared
            if declared is None and node.child_by_field_name("type") is None:
                value = builtin("Array", None) if is_rest else expected and ParameterOf(expected, len(found))
                if default is not None:
                    declared = self.expect(default, scope, value)
                    declared = None if declared is NOTHING or self.is_empty(default) else declared
                    value = First((value, declared)) if value and declared else value or declared
            elif default is not None:
                self.expect(default, scope, declared)
            if pattern.type == "identifier":
                scope.names[name] = Binding(self.kept(value))
            else:
                self.destructure(pattern, value, scope, self.bind_local)
            if (
                node.child_count > 1
                and any(each.type in _PROPERTY_MARKS for each in node.children)
                and scope.frame.class_index
            ):
                self.facts.define(name, "field", scope.frame.class_index, 0, value)
            # JavaScript lets a caller leave out any argument.
            is_optional = self.is_javascript or is_rest or default is not None or node.type == "optional_parameter"
            type_ = declared and Index(declared) if is_rest else declared
            found.append(d.Parameter(name, bounded(type_), is_optional, "rest" if is_rest else "position"))
        return tuple(found)

    def _parameter_parts(self, node: Node, scope: Scope) -> tuple[Node, Expr, Node | None]:
        """A parameter's pattern, its declared type and its default."""
        if node.type == "assignment_pattern":
            return node.named_children[0], None, node.child_by_field_name("right")
        pattern = node.child_by_field_name("pattern")
        if pattern is None:
            return node, None, None
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator, scope)
        return pattern, self.visit(node.child_by_field_name("type"), scope), node.child_by_field_name("value")

    def place_function(self, index: int, whole: Node, name: Node, function: Node, first: Node | None = None) -> None:
        body = function.child_by_field_name("body")
        signature = self.source[function.start_byte : body.start_byte if body else function.end_byte]
        self.facts.place(index, whole, name, signature, first)
