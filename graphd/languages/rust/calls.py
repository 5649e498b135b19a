"""Calls, and the types that only their surroundings tell."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Call, ClassOf, Expected, Expr, InstanceOf, Lambda, Member, Name, Unwrap
from graphd.facts.names import words
from graphd.languages.builder import bounded
from graphd.languages.nodes import field_parts
from graphd.languages.rust.expressions import Expressions, has_holes
from graphd.languages.rust.paths import PRIMITIVES, first, member, standard
from graphd.languages.rust.patterns import STANDARD_PAYLOADS, is_variant
from graphd.languages.rust.scope import CONVERSIONS, FIELDS, TERMS, Local, Scope

_PREDICATE_TAKERS: Final = words(
    b"all any filter find for_each inspect is_some_and position retain skip_while sort_by sort_by_key take_while"
)
"""What their closure returns says nothing of their result. Leaving it out keeps a long chain small."""
_CHOSEN_BY_ARGUMENT: Final = words(b"add div eq extend from from_iter index mul partial_cmp sub try_from")
"""A type may have each of these once for every type of argument."""
_MAPPERS: Final = frozenset({"map", "map_err", "and_then", "ok_or", "ok_or_else"})
_UNWRAPPERS: Final = frozenset({"unwrap", "expect"})
_PLAIN_TEXT: Final = (PRIMITIVES["str"], standard("String"))
_FILLERS: Final = frozenset({"push", "push_back", "push_front", "insert", "extend"})
_CONTAINERS: Final = frozenset({"Vec", "VecDeque", "HashSet", "BTreeSet", "BinaryHeap", "HashMap", "BTreeMap"})
_TAKE_A_HINT: Final = words(
    b"closure_expression call_expression reference_expression tuple_expression macro_invocation array_expression"
)


def _type_name(type_: Expr) -> str:
    return type_.name if isinstance(type_, (Name, Member)) else ""


def _collected(type_: Expr, item: Expr) -> Expr:
    """The type that `collect` is to make, with each `_` in it replaced by what the items give."""
    if not (isinstance(type_, InstanceOf) and type_.arguments and has_holes(type_)):
        return type_
    name, arguments = _type_name(type_.type), type_.arguments
    if name in ("Result", "Option"):
        filled = (_collected(arguments[0], member(item, "__output")), *arguments[1:])
    elif name.endswith("Map"):
        filled = tuple([each or member(item, str(position), FIELDS) for position, each in enumerate(arguments)])
    else:
        filled = (item, *arguments[1:])
    return InstanceOf(type_.type, filled)


class Calls(Expressions):
    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        function = node.child_by_field_name("function")
        nodes = [each for each in field_parts(node, "arguments") if each.type != "attribute_item"]
        types: tuple[Expr, ...] = ()
        if function is not None and function.type == "generic_function":
            types = self.type_arguments(function, scope)
            function = function.child_by_field_name("function")
        if function is None:
            return None
        kind = function.type
        if kind == "field_expression":
            return self._method_call(function, nodes, types, hint, scope)
        if kind == "scoped_identifier" or (kind == "identifier" and self.name(function) not in scope.locals):
            return self._path_call(function, nodes, types, hint, scope)
        held = self.visit(function, scope)
        callee = None if held is None else Unwrap(held, "__target")
        return self._call(callee, self._arguments(callee, nodes, types, None, scope), types)

    def _path_call(self, path: Node, nodes: list[Node], types: tuple[Expr, ...], hint: Expr, scope: Scope) -> Expr:
        name_node = self.last_name(path) or path
        name = self.name(name_node)
        callee = self.path(path, scope, TERMS)
        if name in STANDARD_PAYLOADS and isinstance(callee, Name) and len(nodes) == 1:
            value = self.expecting(nodes[0], scope, member(hint, STANDARD_PAYLOADS[name]))
            if name == "Err":
                return Call(callee)
            return standard("Option" if name == "Some" else "Result", value)
        if isinstance(callee, Member) and (_type_name(callee.base), name) in (("Default", "default"), ("From", "from")):
            callee = None if hint is None else Member(ClassOf(hint), name, TERMS)
        arguments = self._arguments(callee, nodes, types, hint, scope)
        # A trait's method, called through the trait, is chosen by its first argument.
        decisive = arguments[:1] if is_variant(callee) and name != "new" else ()
        self._record_call(
            name, callee, arguments if name in _CHOSEN_BY_ARGUMENT else decisive, scope, name_node, len(nodes)
        )
        return self._call(callee, arguments, types)

    def _record_call(
        self, name: str, callee: Expr, decisive: tuple[Expr, ...], scope: Scope, node: Node, count: int
    ) -> None:
        target = Call(callee, decisive) if isinstance(callee, Member) and decisive and name[:1].islower() else callee
        self.record(name, target, "calls", scope, node, count)

    def _method_call(self, field: Node, nodes: list[Node], types: tuple[Expr, ...], hint: Expr, scope: Scope) -> Expr:
        base, name_node = field.child_by_field_name("value"), field.child_by_field_name("field")
        name = "" if name_node is None else self.name(name_node)
        passed_on = standard("Result", hint) if hint is not None and name in _UNWRAPPERS else None
        receiver = self.receiver(base, scope, hint if name == "map_err" else passed_on)
        if name_node is None:
            return None
        callee = member(receiver, name)
        arguments = self._arguments(callee, nodes, types, hint if name in _MAPPERS else None, scope)
        self._record_call(name, callee, arguments if name in _CHOSEN_BY_ARGUMENT else (), scope, name_node, len(nodes))
        if name in CONVERSIONS and not nodes:
            self._convert(name, receiver, types, hint, scope, name_node)
        if name in _FILLERS and (local := self.local(base, scope)) is not None and local.is_open:
            self._fill(local, name, arguments)
        if name == "collect" and (wanted := types[0] if types else hint) is not None:
            return _collected(wanted, bounded(member(receiver, "__each")))
        if name == "parse" and types and not nodes:  # Whoever's it is, it makes the type that it is given.
            return first(self._call(callee, arguments, types), standard("Result", types[0]))
        if name in _PREDICATE_TAKERS:
            arguments = tuple([None if isinstance(each, Lambda) else each for each in arguments])
        return self._call(callee, arguments, types)

    def _convert(self, name: str, value: Expr, types: tuple[Expr, ...], hint: Expr, scope: Scope, node: Node) -> None:
        """Record the method that `into` or the like hands its work to."""
        method = CONVERSIONS[name]
        if name == "to_string":
            if value not in _PLAIN_TEXT:
                self.record(method, member(value, method), "calls", scope, node, 1)
            return
        wanted = hint if name == "into" else types[0] if types else member(hint, "__output")
        callee = None if wanted is None else Member(ClassOf(wanted), method, TERMS)
        if name != "parse":  # One symbol holds all of a type's conversions, and most of them do not run here.
            self.record(method, None if callee is None else Call(callee, (value,)), "references", scope, node)
        elif callee is not None:
            self.record(method, callee, "calls", scope, node, 1)

    @staticmethod
    def _call(callee: Expr, arguments: tuple[Expr, ...], types: tuple[Expr, ...]) -> Expr:
        if callee is None:
            return None
        call = Call(callee, arguments, (), types)
        return call if not arguments else bounded(call) or bounded(Call(callee, (None,) * len(arguments), (), types))

    def _arguments(
        self, callee: Expr, nodes: list[Node], types: tuple[Expr, ...], hint: Expr, scope: Scope
    ) -> tuple[Expr, ...]:
        if not nodes:
            return ()
        values: list[Expr] = [None] * len(nodes)
        # Closures come last, as their parameters may be typed by any other argument.
        order = sorted(enumerate(nodes), key=lambda pair: pair[1].type == "closure_expression")
        for position, node in order:
            expected = None
            if callee is not None and node.type in _TAKE_A_HINT:
                expected = Expected(Call(callee, tuple(values), (), types, hint), position)
            values[position] = self.expecting(node, scope, expected)
        return tuple(values)

    @staticmethod
    def _fill(local: Local, method: str, arguments: tuple[Expr, ...]) -> None:
        """Learn what an empty container holds from the first thing put in it."""
        made = local.value
        container: Expr = None
        if isinstance(made, Call) and isinstance(made.callee, Member):
            container = made.callee.base
        elif isinstance(made, InstanceOf):
            container = made.type
        name = _type_name(container)
        if name not in _CONTAINERS or not arguments or arguments[-1] is None:
            return
        if method == "extend":
            filled = _collected(InstanceOf(container, (None, None)), member(arguments[0], "__each"))
        else:
            filled = InstanceOf(container, arguments if name.endswith("Map") else arguments[-1:])
        local.value, local.is_open = bounded(filled) or made, False
