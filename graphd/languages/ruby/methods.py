"""Methods, blocks and their parameters."""

from dataclasses import replace
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    CONSTRUCTOR,
    ENTRY,
    FIXTURE,
    PER_CLASS,
    PRIVATE,
    TEST,
    WRAPPED,
    Kind,
    Parameter,
    Passing,
)
from graphd.facts.expressions import FILE, NOTHING, Defined, Expr, Lookup, builtin, either
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.control import loosen
from graphd.languages.ruby.state import (
    Context,
    Frame,
    Scope,
    call_method,
    define_member,
    literal,
    self_in,
    with_no_locals,
    within,
)
from graphd.languages.ruby.variables import assign

_ROLES: Final = kit.Roles(
    names={"initialize": CONSTRUCTOR, r"test_\w*[?!=]?": TEST, v.CALLED_BY_RUBY.pattern: ENTRY},
)
_SET_UP: Final = frozenset({"setup", "teardown", "before_setup", "after_teardown"})
_PASSING: Final[dict[str, Passing]] = {
    "identifier": "position_only",
    "destructured_parameter": "position_only",
    "optional_parameter": "position_only",
    "splat_parameter": "rest",
    "forward_parameter": "rest",
    "keyword_parameter": "keyword",
    "hash_splat_parameter": "keywords",
}

reads = kit.Table()


@reads("method", "singleton_method")
def read_method(context: Context, node: Node, scope: Scope, flags: int = 0) -> Expr:
    name_node, listed, frame = kit.child(node, "name"), kit.child(node, "parameters"), scope.frame
    if name_node is None:
        context.visit_children(node, scope)
        return None
    name, owner, receiver = context.text(name_node), frame.owner, kit.child(node, "object")
    if receiver is None:
        flags |= frame.side | frame.visibility
    elif receiver.type == "self" or context.text(receiver) == context.facts[owner].name:
        flags |= PER_CLASS if frame.method is None or frame.itself != self_in(owner, 0) else ENTRY
    else:  # no look-up finds the method of a single object, so its calls are possible ones
        context.visit(receiver, scope)
        owner, flags = context.facts.define("", "anonymous", owner, v.COMPUTED), flags | ENTRY
    flags |= _ROLES.of(name) & ~(CONSTRUCTOR | TEST if flags & PER_CLASS or owner == FILE else 0)
    if name in _SET_UP and not flags & PER_CLASS and _is_a_suite(context, owner):
        flags |= FIXTURE
    if frame.method is not None:
        flags |= WRAPPED  # it may or may not have replaced another
    kind: Kind = "function" if owner == FILE else "method"
    index = context.define_symbol(name_node, kind, owner, node, flags, context.bytes_of(listed))
    context.state.members.setdefault((owner, name), []).append(index)
    inner = with_no_locals(context, frame)
    inner.owner, inner.method, inner.may_fail = owner, index, False
    inner.itself = self_in(owner, PER_CLASS if flags & v.BOTH_SIDES else flags)
    body = within(scope, inner, index)
    detail = context.facts[index].detail
    detail.parameters = _parameters(context, listed, body)
    for parameter in detail.parameters if flags & CONSTRUCTOR else ():
        if parameter.passing in ("position_only", "keyword"):
            passed = Lookup(v.PASSED, Defined(index), parameter.name)
            inner.flow.put(parameter.name, either(inner.flow.values.get(parameter.name), passed))
    code = kit.child(node, "body")
    last = context.visit(code, body) if code is not None or context.state.is_library else NOTHING
    detail.value = kit.bounded(either(*body.body.returns, last))
    return None


def _is_a_suite(context: Context, owner: int) -> bool:
    name = context.facts[owner].name
    return "Test" in name or "Spec" in name or context.facts[owner].flags & v.GROUP == v.GROUP


def _parameters(
    context: Context, listed: Node | None, scope: Scope, values: tuple[Expr, ...] = ()
) -> tuple[Parameter, ...]:
    """Binds them. The required ones are given first, since Ruby fills those first wherever they stand."""
    found, flow = [], scope.frame.flow
    for position, part in enumerate([] if listed is None else kit.parts(listed)):
        kind, default = part.type, kit.child(part, "value")
        name = context.text(part if kind == "identifier" else kit.child(part, "name"))
        if kind == "destructured_parameter":
            assign(context, part, None, scope, part)
        elif default is not None:
            flow.put(name, kit.bounded(either(None, context.visit(default, scope))))
        else:
            flow.put(name, values[position] if kind == "identifier" and position < len(values) else _HOLDS.get(kind))
        if passing := _PASSING.get(kind):
            found.append(Parameter(name, optional=default is not None, passing=passing))
    return tuple(sorted(found, key=lambda one: one.optional or one.passing != "position_only"))


_HOLDS: Final = {
    "splat_parameter": builtin("Array"),
    "hash_splat_parameter": builtin("Hash"),
    "block_parameter": builtin("Proc"),
}


def read_block(
    context: Context, block: Node, scope: Scope, values: tuple[Expr, ...] = (), listed: Node | None = None
) -> Expr:
    """`values` are what its parameters are given. It sees the locals around it, and keeps its own to itself."""
    flow = scope.frame.flow
    loosen(context, block, scope)
    before, was_reachable = flow.snapshot(), flow.is_reachable
    if (listed := listed or kit.child(block, "parameters")) is not None:
        _parameters(context, listed, scope, values)
    elif "_1" not in flow.values:
        flow.put("_1", values[0] if values else None)
    value = context.visit_field(block, "body", scope)
    flow.resume(before)
    flow.is_reachable = was_reachable
    return value


def read_as_method(context: Context, block: Node, scope: Scope, index: int, frame: Frame) -> None:
    """A block or a lambda that is the body of the definition `index`."""
    inner, listed = within(scope, replace(frame, method=index), index), kit.child(block, "parameters")
    code = kit.child(block, "body") if block.type == "lambda" else block
    value = None if code is None else read_block(context, code, inner, listed=listed)
    context.facts[index].detail.value = (
        None if context.spells(block, b"next ") else kit.bounded(either(*inner.body.returns, value))
    )


def frame_of_block(frame: Frame) -> Frame:
    """Outside a method a block is part of some DSL, which may run it on the class, on an instance or on anything."""
    if frame.method is not None or frame.owner == FILE:
        return frame
    return replace(frame, itself=either(self_in(frame.owner, PER_CLASS), self_in(frame.owner, 0)), may_fail=True)


@reads("lambda")
def _lambda(context: Context, node: Node, scope: Scope) -> Expr:
    if (block := kit.child(node, "body")) is not None:
        inner = scope.inside(frame=frame_of_block(scope.frame))
        read_block(context, block, inner, listed=kit.child(node, "parameters"))
    return builtin("Proc")


@reads("block", "do_block")
def _stray_block(context: Context, node: Node, scope: Scope) -> None:
    read_block(context, node, scope)


@reads("alias")
def _alias(context: Context, node: Node, scope: Scope) -> None:
    new, old = kit.child(node, "name"), kit.child(node, "alias")
    if new is not None and old is not None and new.type != "global_variable":
        new_name, old_name = (literal(context, part) or context.text(part) for part in (new, old))
        define_alias(context, new_name, old_name, node, new, scope)


def define_alias(context: Context, new: str, old: str, whole: Node, at: Node, scope: Scope) -> None:
    """It is a method that hands its arguments to the other."""
    frame = scope.frame
    earlier = context.state.members.get((frame.owner, old))
    flags = frame.side | (_ROLES.of(new) & ENTRY) | (context.facts[earlier[-1]].flags & PRIVATE if earlier else 0)
    index = define_member(context, new, "function" if frame.owner == FILE else "method", frame.owner, flags, whole, at)
    detail, inner, receiver = context.facts[index].detail, scope.inside(index), self_in(frame.owner, flags)
    if old in v.OPERATORS:
        context.imply(old, receiver, inner, at)
    else:
        detail.value = call_method(context, receiver, old, inner, at, kit.READ)
    if earlier and context.facts[earlier[-1]].kind == "method":
        detail.parameters = context.facts[earlier[-1]].detail.parameters


@reads("undef")
def _undef(context: Context, node: Node, scope: Scope) -> None:
    context.mentions += [part.byte_range for part in kit.parts(node)]
