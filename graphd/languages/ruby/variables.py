"""Bare words, constants, instance variables, and assignments to them."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import INFERRED, PER_CLASS, PRIVATE
from graphd.facts.expressions import FILE, NOTHING, PRELUDE, Expr, InstanceOf, Lookup, Member, Name, This, either
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.state import PROBE, CallSite, Context, Scope, call_method

_CALL: Final = kit.calling(0)
_DECLARING_WORDS: Final = frozenset({"private", "public", "protected", "module_function", "described_class", "new"})

reads = kit.Table()


@reads("identifier")
def read_word(context: Context, node: Node, scope: Scope) -> Expr:
    """A local if one has been assigned above, and otherwise a call."""
    name, frame = context.text(node), scope.frame
    if name in frame.flow.values:
        return frame.flow.values[name]
    if name not in _DECLARING_WORDS:
        return call_method(context, frame.itself, name, scope, node, _CALL)
    site = CallSite(node, name, node, None, frame.itself, [], None, scope)
    for read in context.state.readers[name]:
        read(context, site)
    result = call_method(context, frame.itself, name, scope, node, _CALL) if site.is_a_use else None
    return site.result or result


@reads("self")
def _self(context: Context, node: Node, scope: Scope) -> Expr:
    return scope.frame.itself


@reads("constant", "scope_resolution")
def read_constant(context: Context, node: Node, scope: Scope, usage: kit.Usage | None = kit.READ) -> Expr:
    """With no usage, only what stands before the last name is recorded."""
    if node.type == "constant":
        at, value = node, constant_named(context.text(node), scope)
    elif node.type == "scope_resolution" and (at := kit.child(node, "name") or node) is not node:
        outer, name = kit.child(node, "scope"), context.text(at)
        value = Name(name) if outer is None else Lookup(v.CONSTANT, context.visit(outer, scope), name)
    else:
        return context.visit(node, scope)
    if usage is not None:
        use_constant(context, value, scope, at, usage)
    return value


def constant_named(path: str, scope: Scope) -> Name | Lookup:
    first, *rest = path.removeprefix("::").split("::")
    value: Name | Lookup = Name(first, FILE if path.startswith("::") else scope.frame.nesting)
    for name in rest:
        value = Lookup(v.CONSTANT, value, name)
    return value


def use_constant(context: Context, value: Name | Lookup, scope: Scope, at: Node, usage: kit.Usage = kit.READ) -> None:
    if usage is kit.READ and (scope.frame.may_fail or value.name in context.state.probed):
        usage = PROBE
    context.use(value.name, Lookup(v.OPENINGS, value, value.name), scope, at, usage)


@reads("instance_variable", "class_variable")
def _variable(context: Context, node: Node, scope: Scope, usage: kit.Usage = PROBE) -> Expr:
    """One that was never set is nil, so no use of it is sure to fail."""
    written, frame = context.text(node), scope.frame
    receiver = This(frame.owner) if written[:2] == "@@" and frame.owner != FILE else frame.itself
    target = Lookup(v.INSTANCE_VARIABLE, receiver, written.lstrip("@"))
    context.use(target.name, target, scope, node, usage)
    return frame.flow.values.get(f".{written}", target)


def assign(context: Context, target: Node, value: Expr, scope: Scope, whole: Node) -> None:
    kind, flow = target.type, scope.frame.flow
    if kind == "identifier":
        flow.put(context.text(target), kit.bounded(value))
    elif kind in ("instance_variable", "class_variable"):
        _set_variable(context, target, kit.bounded(value), scope, whole)
    elif kind == "call" and (name := kit.child(target, "method")) is not None:
        receiver = kit.child(target, "receiver")
        _set_attribute(
            context, context.visit(receiver, scope), name, scope, receiver is not None and receiver.type == "self"
        )
    elif kind == "element_reference":
        operate(context, "[]=", context.visit_operand(target, scope), scope, target)
    elif kind in ("constant", "scope_resolution"):
        _define_constant(context, target, whole, scope)
    else:
        for part in kit.parts(target):
            assign(context, part, None, scope, whole)


def is_a_literal(value: Expr) -> bool:
    is_rubys = isinstance(value, InstanceOf) and isinstance(value.type, Name) and value.type.scope == PRELUDE
    return is_rubys or value is NOTHING


def operate(context: Context, operator: str, operand: Expr, scope: Scope, at: Node) -> Expr:
    """Record that an operator is applied, and give its result."""
    if operand is None or is_a_literal(operand):
        return None
    context.imply(operator, operand, scope, at)
    return kit.bounded(Lookup(v.RESULT, Member(operand, operator, v.ON_OTHER), operator))


def _set_attribute(context: Context, receiver: Expr, name: Node, scope: Scope, is_on_self: bool) -> None:
    """It is a call of `name=`, which may be an attribute's, and that is found under its plain name."""
    text = context.text(name)
    call_method(context, receiver, f"{text}=", scope, name, kit.calling(1), is_on_self)
    context.use(text, Lookup(v.ATTRIBUTE, receiver, text), scope, name, PROBE if scope.frame.may_fail else kit.WRITE)


def _set_variable(context: Context, target: Node, value: Expr, scope: Scope, whole: Node) -> None:
    written, frame, facts = context.text(target), scope.frame, context.facts
    _variable(context, target, scope, kit.WRITE)
    frame.flow.narrow({f".{written}": value})
    if frame.owner == FILE or frame.itself is None:
        return
    side = 0 if written[:2] == "@@" or isinstance(frame.itself, This) else PER_CLASS
    key = (frame.owner, side, written.lstrip("@"))
    if (index := context.state.variables.get(key)) is None:
        flags = v.VARIABLE | INFERRED | PRIVATE | side
        index = context.state.variables[key] = facts.define(key[2], "field", frame.owner, flags, NOTHING)
        facts.place_field(index, whole, target)
    facts[index].detail.value = kit.bounded(either(facts[index].detail.value, value))


def qualified_home(context: Context, name: Node, scope: Scope) -> tuple[int, Node]:
    """The parent and the last name of a definition such as `class Shop::Cart`. `::Cart` has an empty qualifier."""
    last = kit.child(name, "name") if name.type == "scope_resolution" else None
    if last is None:
        return scope.frame.nesting, name
    outer, parent = kit.child(name, "scope"), scope.frame.nesting
    if outer is None:
        return FILE, last
    context.visit(outer, scope)
    qualifier = context.text(outer)
    for part in qualifier.removeprefix("::").split("::") if outer.type != "self" else ():
        parent = context.facts.define(part, "namespace", FILE if qualifier[:2] == "::" else parent)
        qualifier = ""
    return parent, last


def _define_constant(context: Context, name: Node, whole: Node, scope: Scope) -> int:
    parent, last = qualified_home(context, name, scope)
    return context.define_symbol(last, "variable", parent, whole)


@reads("assignment", "operator_assignment")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = kit.child(node, "left"), kit.child(node, "right")
    if left is None or right is None:
        context.visit_children(node, scope)
        return None
    if left.type in ("constant", "scope_resolution"):
        return _constant_assignment(context, node, left, right, scope)
    if left.type == "identifier":  # it is a local from here on, also in its own value
        scope.frame.flow.put(context.text(left), scope.frame.flow.values.get(context.text(left), NOTHING))
    if node.type == "operator_assignment":
        return _update(context, node, left, right, scope)
    if left.type == "left_assignment_list" and right.type == "right_assignment_list":
        return _in_parallel(context, node, kit.parts(left), right, scope)
    value = context.visit(right, scope)
    assign(context, left, value, scope, node)
    return value


def _in_parallel(context: Context, node: Node, targets: list[Node], right: Node, scope: Scope) -> Expr:
    values = context.visit_parts(right, scope)
    is_plain = len(values) == len(targets) and not context.spells(node, b"*")
    for position, target in enumerate(targets):
        assign(context, target, values[position] if is_plain else None, scope, node)
    return None


def _update(context: Context, node: Node, left: Node, right: Node, scope: Scope) -> Expr:
    operator = context.text(kit.child(node, "operator"))[:-1]
    if left.type == "call" and (name := kit.child(left, "method")) is not None:
        written = kit.child(left, "receiver")
        receiver, is_on_self = context.visit(written, scope), written is not None and written.type == "self"
        before = call_method(context, receiver, context.text(name), scope, name, _CALL, is_on_self)
        _set_attribute(context, receiver, name, scope, is_on_self)
        value = context.visit(right, scope)
        return either(before, value) if operator in ("||", "&&") else None
    if left.type == "element_reference":
        receiver = context.visit_operand(left, scope)
        operate(context, "[]", receiver, scope, left)
        operate(context, "[]=", receiver, scope, left)
        return either(None, context.visit(right, scope))
    is_a_local = left.type == "identifier"
    if left.type not in ("identifier", "instance_variable", "class_variable"):
        context.visit(right, scope)
        return None
    before = (
        read_word(context, left, scope)
        if is_a_local
        else Lookup(v.INSTANCE_VARIABLE, scope.frame.itself, context.text(left).lstrip("@"))
    )
    value = context.visit(right, scope)
    if operator not in ("||", "&&"):
        operate(context, operator, before, scope, node)
        value = None
    assign(context, left, either(before, value) if is_a_local else value, scope, node)
    scope.frame.flow.forget(f".{context.text(left)}")
    return either(before, value) if is_a_local else before


def _constant_assignment(context: Context, node: Node, left: Node, right: Node, scope: Scope) -> Expr:
    index = _define_constant(context, left, node, scope)
    inner = scope.inside(index)
    # A reader of `Struct.new` or `Class.new` turns the variable into that class.
    value = context.visit(right, inner)
    if context.facts[index].kind == "variable":
        context.facts[index].detail.value = kit.bounded(value)
    return value
