"""Functions and classes, and the extraction of a whole file."""

import re
from typing import Final, Literal

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import (
    Call,
    ClassOf,
    Defined,
    Expr,
    First,
    Import,
    InstanceOf,
    Likely,
    Member,
    This,
    TupleOf,
    builtin,
    either,
)
from graphd.facts.names import words
from graphd.facts.packed import PackedFacts
from graphd.languages.builder import bounded
from graphd.languages.python.annotations import typing_class
from graphd.languages.python.expressions import ITEMS, element_of
from graphd.languages.python.names import options_of, visibility
from graphd.languages.python.scope import Flow, Scope
from graphd.languages.python.search_paths import search_paths
from graphd.languages.python.suite import FIXTURES
from graphd.languages.python.variables import Variables
from graphd.languages.python.vocabulary import CONSTRUCTORS
from graphd.languages.walker import parts

_TAKE_THE_CLASS: Final = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_SET_UP: Final = re.compile(r"(?i)(async)?(set_?up|tear_?down)(_?(class|method|module|function|TestData))?$")
_PLAIN_DECORATORS: Final = frozenset(
    [
        "abstractmethod",
        "asynccontextmanager",
        "cache",
        "classmethod",
        "contextmanager",
        "dataclass",
        "deleter",
        "final",
        "getter",
        "lru_cache",
        "overload",
        "override",
        "runtime_checkable",
        "setter",
        "staticmethod",
        "total_ordering",
        "wraps",
    ]
)
"""Decorators that are known not to register what they decorate."""
_QUOTED_NAME: Final = re.compile(
    rb"""\nf?["'](?:[\w.%{}]*[.:]|%s(?=_)|\{\w*\}(?=_))?([A-Za-z_]\w*)(?:["']|(?<=_)[%{])"""
)
_TEMPLATE_TAG: Final = re.compile(rb"\{[{%] [^{}\n]*")
_LAST_IN_HEADER: Final = {"class": "superclasses", "function": "parameters", "method": "parameters"}
_EXPORTS_CALL: Final = re.compile(rb"__all__\.(?:extend|append)\(")


def _is_plain(decorator: str) -> bool:
    return decorator in _PLAIN_DECORATORS or decorator.endswith("property")


class Extractor(Variables):
    def extract(self) -> PackedFacts:
        for statement in self.root.named_children:
            self.visit(statement, self.module)
            if _EXPORTS_CALL.match(self.source, statement.start_byte):
                self.extend_exports(statement.named_children[0].child_by_field_name("arguments"))
        self._hide_shadowed(self.module, 1)
        self.run_postponed()
        self.define_receiver_fields()
        strings = b"\n" + b"\n".join(self.strings)
        self.facts.quoted.update(words(b" ".join(_QUOTED_NAME.findall(strings) + _TEMPLATE_TAG.findall(strings))))
        self.facts.notes = search_paths(self.root, self.source)
        return self.pack()

    def _hide_shadowed(self, scope: Scope, start: int) -> None:
        """Leave reachable only the definitions that their names can still hold when the scope ends."""
        held = {each.index for value in scope.flow.values() for each in options_of(value) if isinstance(each, Defined)}
        for index in range(start, len(self.facts.definitions)):
            definition = self.facts.definitions[index]
            if index not in held and definition.parent == scope.definition and definition.name in scope.flow:
                definition.flags |= d.UNREACHABLE

    def on_decorated_definition(self, node: Node, scope: Scope) -> None:
        *decorators, definition = parts(node)
        if definition.type == "class_definition":
            self.on_class_definition(definition, scope, decorators, node)
        elif definition.type == "function_definition":
            self.on_function_definition(definition, scope, decorators, node)
        else:
            self.visit_children(node, scope)

    def _begin(self, node: Node, whole: Node | None, kind: d.Kind, scope: Scope) -> tuple[int, Scope] | None:
        """Add a definition. Returns it, and the scope in which its header is evaluated."""
        name_node = node.child_by_field_name("name")
        if name_node is None:
            self.visit_children(node, scope)
            return None
        name = self.text(name_node)
        is_special = name.startswith("__") and name.endswith("__")
        index = self.facts.define(name, kind, scope.definition, visibility(name) | (d.ENTRY if is_special else 0))
        last = node.child_by_field_name("return_type") or node.child_by_field_name(_LAST_IN_HEADER[kind]) or name_node
        self.facts.place(index, whole or node, name_node, self.source[node.start_byte : last.end_byte])
        header = Scope("inline", index, scope)
        header.source = index
        if (type_parameters := node.child_by_field_name("type_parameters")) is not None:
            self._define_type_parameters(type_parameters, header)
        return index, header

    def _define_type_parameters(self, node: Node, header: Scope) -> None:
        for each in parts(node):
            inner = [part for child in parts(each) for part in parts(child) or [child]]
            if inner:
                index = self.define(self.text(inner[0]), "type_parameter", header)
                self.facts.definitions[index].detail.value = self.annotation(inner[-1], header) if inner[1:] else None

    def _decorate(self, decorators: list[Node], index: int, header: Scope) -> tuple[list[str], Expr]:
        """Record the decorators' uses. Returns the last name of each, and what they make of the definition."""
        names = []
        result: Expr = Defined(index)
        for decorator in reversed(decorators):
            for expression in parts(decorator):
                name = self.last_name(expression.named_children[0] if expression.type == "call" else expression)
                names.append(name)
                if name not in ("setter", "deleter", "getter"):
                    applied = self.visit(expression, header)
                    result = result if _is_plain(name) else bounded(Call(applied, (result,)))
        if not all(map(_is_plain, names)):
            self.facts.definitions[index].flags |= d.ENTRY
        return names, result

    def on_class_definition(
        self, node: Node, scope: Scope, decorators: list[Node] | None = None, whole: Node | None = None
    ) -> None:
        if (begun := self._begin(node, whole, "class", scope)) is None:
            return
        index, header = begun
        definition = self.facts.definitions[index]
        self._decorate(decorators or [], index, header)
        if (superclasses := node.child_by_field_name("superclasses")) is not None:
            self._inherit(superclasses, index, header)
        body = Scope("class", index, header)
        body.class_index = index
        self.visit(node.child_by_field_name("body"), body)
        self.visit_errors(node, body)
        self._hide_shadowed(body, index + 1)
        self.bind_named(definition.name, Defined(index), definition.name, scope)

    def _inherit(self, superclasses: Node, index: int, header: Scope) -> None:
        definition = self.facts.definitions[index]
        bases: list[Expr] = []
        variables: list[Expr] = []
        for node in parts(superclasses):
            if node.type == "keyword_argument":
                self.visit(node, header)
                if self.text(node).startswith("metaclass") and not self.text(node).endswith("ABCMeta"):
                    definition.flags |= d.ENLISTS
                continue
            head, *items = parts(node) if node.type == "subscript" else [node]
            name = self.last_name(head)
            base = self.generic(head, items, header, "inherits") if items else self.named(head, header, "inherits")
            if items and isinstance(base, InstanceOf):
                # Their order in `Generic[...]`, where it is given, is that of the class's own parameters.
                position = 0 if name in ("Generic", "Protocol") else len(variables)
                variables[position:position] = base.arguments
            if isinstance(base, TupleOf):
                self.facts.define(ITEMS, "field", index, 0, bounded(base))
                variables += base.items
                base = builtin("tuple", either(*base.items))
            elif name == "NamedTuple":
                self.postpone(self._define_items, index)
            bases.append(bounded(base if items or base is None else InstanceOf(base)))
            if name == "Protocol":
                definition.flags |= d.STRUCTURAL
            elif name.endswith(("Enum", "Flag", "Choices")):
                self.enums.add(index)
        definition.detail.bases = tuple(bases)
        definition.detail.value = TupleOf(tuple(variables)) if variables else None

    def _define_items(self, index: int) -> None:
        fields = [each for each in self.facts.definitions[index:] if each.parent == index and each.kind == "field"]
        self.facts.define(ITEMS, "field", index, 0, TupleOf(tuple([Member(This(index), each.name) for each in fields])))

    def on_function_definition(
        self, node: Node, scope: Scope, decorators: list[Node] | None = None, whole: Node | None = None
    ) -> None:
        is_method = scope.kind == "class"
        if (begun := self._begin(node, whole, "method" if is_method else "function", scope)) is None:
            return
        index, header = begun
        definition = self.facts.definitions[index]
        name = definition.name
        decorated, wrapped = self._decorate(decorators, index, header) if decorators else ([], None)
        definition.flags |= self._role(name, decorated, decorators or [], scope)
        body = Scope("function", index, header)
        parameters = self._parameters(node.child_by_field_name("parameters"), header, body)
        if is_method and parameters and parameters[0].passing == "position" and "staticmethod" not in decorated:
            first, receiver = parameters[0], This(scope.definition)
            takes_class = "classmethod" in decorated or name in _TAKE_THE_CLASS
            body.annotated.pop(first.name, None)
            own = ClassOf(receiver) if takes_class else receiver
            body.flow[first.name] = own if first.type is None else either(own, first.type)
            if takes_class:
                del parameters[0]
            else:
                definition.flags |= d.RECEIVER
        if definition.flags & (d.TEST | d.INJECTED):
            self._ask_for_fixtures(node, parameters[is_method:], body)
        if name == "__init_subclass__":
            self.facts.definitions[scope.definition].flags |= d.ENLISTS
        body.assigned.update(body.flow)
        definition.detail.parameters = tuple(parameters)
        return_type = node.child_by_field_name("return_type")
        declared = self.annotation(return_type, header)
        self.postpone(self._function_body, node, body, decorated, return_type is not None, declared)
        self._bind_function(index, decorated, scope)
        if isinstance(wrapped, Call) and not is_method and not definition.flags & (d.TEST | d.INJECTED):
            # The name may now hold an object, such as a command or a task, that runs the function.
            if scope.kind == "module":
                wrapped = Defined(self.facts.define(name, "field", scope.definition, visibility(name), wrapped))
            self.bind_local(name, either(scope.flow[name], wrapped), scope)

    def _ask_for_fixtures(self, node: Node, parameters: list[d.Parameter], body: Scope) -> None:
        for parameter in parameters:
            fixture: Expr = Member(Import(FIXTURES), parameter.name)
            if body.class_index is not None:
                fixture = First((Member(This(body.class_index), parameter.name), fixture))
            self.facts.use(parameter.name, Likely(fixture), "references", body.source, node)
            body.flow[parameter.name] = body.flow[parameter.name] or Likely(Call(fixture))

    def _role(self, name: str, decorated: list[str], decorators: list[Node], scope: Scope) -> int:
        flags = 0
        if scope.kind == "class":
            if name in CONSTRUCTORS:
                flags |= d.CONSTRUCTOR
            if any(each.lower().endswith("property") or each in ("setter", "deleter", "reify") for each in decorated):
                flags |= d.PROPERTY
        if "fixture" in decorated:
            is_automatic = any("autouse=True" in "".join(self.text(each).split()) for each in decorators)
            return flags | d.INJECTED | (d.FIXTURE if is_automatic else 0)
        if name.startswith("test") and self._is_collected(scope):
            return flags | d.TEST
        return flags | (d.FIXTURE if name[:1] in "sta" and _SET_UP.match(name) else 0)

    def _is_collected(self, scope: Scope | None) -> bool:
        while scope is not None and scope.kind != "function":
            scope = scope.outer
        return scope is None

    def _bind_function(self, index: int, decorated: list[str], scope: Scope) -> None:
        """Overloads add to what the name holds. Their implementation, and a property's setter, leave it as it is."""
        name = self.facts.definitions[index].name
        value: Expr = Defined(index)
        self.spellings[value] = name
        earlier = scope.flow.get(name)
        follows_overload = any(each in self.overloads for each in options_of(earlier))
        if "overload" in decorated:
            self.overloads.add(value)
            value = either(earlier, value) if follows_overload else value
        elif follows_overload or (earlier is not None and not {"setter", "deleter"}.isdisjoint(decorated)):
            return
        scope.named.add(name)
        self.bind_local(name, value, scope)

    def _parameters(self, node: Node | None, header: Scope, body: Scope) -> list[d.Parameter]:
        parameters = []
        passing: Literal["position", "keyword"] = "position"
        for each in [] if node is None else node.named_children:
            kind = each.type
            if kind == "identifier":
                name = self.text(each)
                parameters.append(d.Parameter(name, None, False, passing))
                body.flow[name] = None
            elif kind == "keyword_separator":
                passing = "keyword"
            elif each.named_children:
                parameter = self._parameter(each, passing, header, body.flow)
                if parameter.type is not None:
                    body.annotated[parameter.name] = body.flow[parameter.name]
                parameters.append(parameter)
                passing = "keyword" if parameter.passing == "rest" else passing
        return parameters

    def _parameter(self, node: Node, passing: Literal["position", "keyword"], header: Scope, flow: Flow) -> d.Parameter:
        target = node if node.type.endswith("splat_pattern") else node.named_children[0]
        name = self.text(target).lstrip("* ")
        declared = self.annotation(node.child_by_field_name("type"), header)
        default_node = node.child_by_field_name("value")
        default = self.visit(default_node, header)
        if target.type == "list_splat_pattern":
            flow[name] = builtin("tuple", declared)
            return d.Parameter(name, declared, True, "rest")
        if target.type == "dictionary_splat_pattern":
            flow[name] = builtin("dict", builtin("str"), declared)
            return d.Parameter(name, declared, True, "keywords")
        # A default is one of the values that a parameter takes, but says nothing of the others.
        is_telling = default_node is not None and default_node.type in ("call", "identifier", "attribute")
        flow[name] = declared or (bounded(either(default, None)) if is_telling else None)
        return d.Parameter(name, declared, default_node is not None, passing)

    def _function_body(self, node: Node, body: Scope, decorated: list[str], is_annotated: bool, result: Expr) -> None:
        self.visit(node.child_by_field_name("body"), body)
        self.visit_errors(node, body)
        is_async = self.source.startswith(b"async", node.start_byte)
        if not is_annotated:
            generator = "AsyncGenerator" if is_async else "Generator"
            result = typing_class(generator, either(*body.yields)) if body.yields else either(*body.returns)
        if "fixture" in decorated:
            result = element_of(result, is_async) if body.yields else result
        elif "contextmanager" in decorated:
            result = typing_class("ContextManager", element_of(result))
        elif "asynccontextmanager" in decorated:
            result = typing_class("AsyncContextManager", element_of(result, is_async=True))
        elif is_async and not body.yields:
            result = typing_class("Coroutine", None, None, result)
        elif body.yields and not is_annotated and not all(map(_is_plain, decorated)):
            result = None  # a decorator that drives a generator hides it
        self.facts.definitions[body.definition].detail.value = bounded(result)

    def on_type_alias_statement(self, node: Node, scope: Scope) -> None:
        left, *_, right = parts(node)
        heads = parts(left)
        name_node, *type_parameters = parts(heads[0]) if heads and heads[0].type == "generic_type" else heads or [left]
        if name_node.type != "identifier":  # the grammar takes `type(x).y = z` for an alias
            self.visit_children(node, scope)
            return
        index = self.define(self.text(name_node), "type", scope, d.TYPE_ALIAS)
        self.facts.place(index, node, name_node)
        header = Scope("inline", index, scope)
        header.source = index
        for each in type_parameters:
            self._define_type_parameters(each, header)
        self.facts.definitions[index].detail.value = self.annotation(right, header)
