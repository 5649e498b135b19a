"""Reading names, attributes and subscripts."""

import builtins
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import PRELUDE, ClassOf, Expr, Index, InstanceOf, Member, Name, either, options_of
from graphd.languages.kit import READ, WRITE, Table, Usage, parts
from graphd.languages.python.keywords import may_be_a_typed_dict, use_key
from graphd.languages.python.operators import may_be_ours
from graphd.languages.python.state import ATTRIBUTE, IDENTIFIER, Context, Frame, Scope
from graphd.languages.python.values import STR, item_of
from graphd.languages.python.vocabulary import is_named_like_a_class

reads = Table()

_BUILTINS: Final = frozenset(dir(builtins)) | {"__file__", "__path__"}


def visit_used(context: Context, node: Node, scope: Scope, usage: Usage) -> Expr:
    """Visit a node whose last name, if it has one, is used in a particular way."""
    kind = node.kind_id
    if kind in ATTRIBUTE:
        return attribute(context, node, scope, usage)
    if kind in IDENTIFIER:
        return identifier(context, node, scope, usage)
    if node.type == "subscript":
        return subscript(context, node, scope, usage)
    return context.visit(node, scope)


@reads("identifier")
def identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    name = context.texts[context.source[node.start_byte : node.end_byte]]
    around: Scope | None = scope
    is_closure = False  # A function runs later than the code around it, and cannot see into a class around it.
    while around is not None:
        frame = around.frame
        if not is_closure:
            if name in around.names:
                value = frame.flow.read(name) if frame.flow.loops else around.names[name]
                return _use_defined(context, node, scope, usage, frame, value) if name in frame.defined else value
        elif name in frame.flow.ever and frame.kind in ("function", "inline"):
            value = frame.annotated.get(name) or frame.flow.ever[name]
            return _use_defined(context, node, scope, usage, frame, value) if name in frame.defined else value
        if frame.kind == "function":
            is_closure = True
            if frame.outside and frame.outside.get(name) == "global":
                break
        around = around.outer

    state = context.state
    if name in _BUILTINS and not (state.has_wildcard or name in state.module.defined):
        return Name(name, PRELUDE)
    scope.frame.sought_outside.add(name)
    target = state.globals.get(name)
    if target is None:
        target = state.globals[name] = Name(name)
    context.use(name, target, scope, node, usage)
    return target


def _use_defined(context: Context, node: Node, scope: Scope, usage: Usage, owner: Frame, value: Expr) -> Expr:
    """Record a use of each definition or import that a name of the frame `owner` may hold."""
    if context.state.is_stub and owner.kind == "module":  # so that a stub's names can lead to the file it describes
        value = Name(context.text(node))
        context.use(value.name, value, scope, node, usage)
    for option in options_of(value):
        if spelling := context.state.spellings.get(option):
            context.use(spelling, option, scope, node, usage)
    if owner.kind == "module" and (name := context.text(node)) in context.state.declared_global:
        return either(value, Name(name))  # a function may have run since the top level bound it
    return value


@reads("attribute")
def attribute(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    children = node.named_children
    first, last = children[0], children[-1]
    base = identifier(context, first, scope) if first.kind_id in IDENTIFIER else context.visit(first, scope)
    name = context.texts[context.source[last.start_byte : last.end_byte]]
    if name == "__class__":
        return None if base is None else ClassOf(base)
    member = Member(base, name)
    if base is not STR:
        context.use(name, member, scope, last, usage)
    if scope.frame.flow.has_paths and (path := context.text(node)) in scope.names:
        return scope.frame.flow.read(path)
    return None if base is None else member


@reads("subscript")
def subscript(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    head, *items = parts(node)
    if is_named_like_a_class(last_name(context, head)):
        generic = visit_used(context, head, scope, READ if usage is WRITE else usage)
        return Index(generic, None, tuple([InstanceOf(context.visit(item, scope)) for item in items]))
    base = context.visit(head, scope)
    for item in items:
        context.visit(item, scope)
    if may_be_ours(base):
        context.imply("[]" if usage is not WRITE else _writing(node), base, scope, node)
    if base is None or not items or items[0].type == "slice":
        return base
    if may_be_a_typed_dict(context, base):
        use_key(context, base, items[0], scope, WRITE if usage is WRITE else READ)
    index = context.source[items[0].start_byte : items[-1].end_byte]
    is_small_number = len(index) < 4 and index.removeprefix(b"-").isdigit()
    return item_of(base, int(index)) if is_small_number else Index(base)


def _writing(target: Node) -> str:
    """The operation on a subscript that is a target."""
    statement = target.parent
    if statement is not None and statement.type == "expression_list":
        statement = statement.parent
    kind = "" if statement is None else statement.type
    return "del []" if kind == "delete_statement" else "[]+=" if kind == "augmented_assignment" else "[]="


def last_name(context: Context, node: Node) -> str:
    """The last part of a dotted name, as it was before any `import ... as`."""
    if node.kind_id in ATTRIBUTE:
        return context.text(node.named_children[-1])
    if node.kind_id not in IDENTIFIER:
        return ""
    name = context.text(node)
    return context.state.origins.get(name, name).rpartition(".")[2]


def origin_of(context: Context, node: Node) -> str:
    """What the first part of a dotted name was imported as. It is empty if that was not imported."""
    return context.state.origins.get(context.text(node).partition(".")[0], "")
