"""Classes and modules. Each `class` statement is one opening of its class, and a symbol of its own."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import PER_CLASS
from graphd.facts.expressions import FILE, Defined, Expr, Lookup
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.state import Context, Scope, self_in, with_no_locals, within
from graphd.languages.ruby.variables import qualified_home, read_constant

_HOUSEKEEPING: Final = (b"autoload", b"require", b"private_constant")

reads = kit.Table()


@reads("class", "module")
def _opening(context: Context, node: Node, scope: Scope) -> None:
    name, body = kit.child(node, "name"), kit.child(node, "body")
    if name is None:
        context.visit_children(node, scope)
        return
    parent, last = qualified_home(context, name, scope)
    superclass = next(iter(kit.field_parts(node, "superclass")), None)
    flags = v.MODULE if node.type == "module" else 0
    if superclass is None and body is not None and _only_holds_constants(context, body):
        flags |= v.WRAPPER
    index = context.define_symbol(last, "class", parent, node, flags)
    if context.text(last) == "ClassMethods" and context.facts[parent].flags & v.MODULE:
        add_base(context, parent, v.EXTENDS_INCLUDERS, Defined(index))
        context.use("ClassMethods", Defined(index), scope, last, kit.INHERIT)
    if superclass is not None:
        mix_in(context, index, v.INHERITS, superclass, scope)
    frame = with_no_locals(context, scope.frame)
    frame.itself, frame.owner, frame.nesting = self_in(index, PER_CLASS), index, index
    frame.side, frame.method, frame.may_fail = 0, None, False
    context.visit(body, within(scope, frame, index))


def _only_holds_constants(context: Context, body: Node) -> bool:
    for part in kit.parts(body):
        is_a_constant = part.type == "assignment" and part.named_children[0].type == "constant"
        if not (
            part.type in ("class", "module")
            or is_a_constant
            or context.source.startswith(_HOUSEKEEPING, part.start_byte)
        ):
            return False
    return True


def mix_in(context: Context, index: int, way: str, base: Node, scope: Scope) -> None:
    add_base(context, index, way, read_constant(context, base, scope.inside(index), kit.INHERIT))


def add_base(context: Context, index: int, way: str, base: Expr) -> None:
    """The last one written is the first searched."""
    detail = context.facts[index].detail
    detail.bases = (Lookup(way, kit.bounded(base), ""), *detail.bases)


@reads("singleton_class")
def _singleton(context: Context, node: Node, scope: Scope) -> None:
    frame, subject = with_no_locals(context, scope.frame), kit.child(node, "value")
    if subject is not None and subject.type == "self" and frame.owner != FILE and frame.method is None:
        frame.side = PER_CLASS
    else:
        context.visit(subject, scope)
        frame.owner, frame.side = context.facts.define("", "anonymous", frame.owner, v.COMPUTED), 0
        frame.itself, frame.method = self_in(frame.owner, PER_CLASS), None
    context.visit_field(node, "body", within(scope, frame))
