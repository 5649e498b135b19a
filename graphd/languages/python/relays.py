"""Calls that do not name what they call: those of a local, and those that `partial` prepares."""

from tree_sitter import Node

from graphd.facts.expressions import PRELUDE, Call, ClassOf, Defined, Expr, InstanceOf, Lookup, Member, Name, options_of
from graphd.facts.sites import CallShape
from graphd.languages.kit import Usage
from graphd.languages.python.state import Context, Scope
from graphd.languages.python.vocabulary import CALLED, may_construct


def use_called_local(context: Context, local: Node, held: Expr, shape: CallShape | None, scope: Scope) -> None:
    """The call of a definition or an import by its own name has been recorded as that."""
    is_a_global = type(held) is Name and held.name == context.text(local)
    if not (is_a_global or any(context.state.spellings.get(option) for option in options_of(held))):
        _use_called(context, local, held, shape, scope)


def use_partial(context: Context, function: Node, call: Call, scope: Scope) -> None:
    """Whoever calls the result may pass any further arguments."""
    if (positional := len(call.arguments) - len(call.keywords) - 1) >= 0:
        _use_called(context, function, call.arguments[0], CallShape(positional, call.keywords, True, True), scope)


def _use_called(context: Context, node: Node, called: Expr, shape: CallShape | None, scope: Scope) -> None:
    if name := name_behind(context, options_of(called)[0] if options_of(called) else None):
        context.use(name, Lookup(CALLED, called, name), scope, node, Usage("references", "call", shape))


def name_behind(context: Context, value: Expr) -> str:
    """That of a function, or of the class that the value is or is an instance of."""
    if isinstance(value, ClassOf):
        return name_behind(context, value.instance)
    if isinstance(value, InstanceOf):
        return name_behind(context, value.type)
    if isinstance(value, Call):
        return name if may_construct(name := name_behind(context, value.callee)) else ""
    if isinstance(value, Defined):
        return context.facts[value.index].name
    is_ours = isinstance(value, Member) or (isinstance(value, Name) and value.scope != PRELUDE)
    return value.name if is_ours and isinstance(value, Member | Name) else ""
