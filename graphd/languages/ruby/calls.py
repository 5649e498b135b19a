"""Calls, with their arguments and blocks."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import FIXTURE, OVERRIDES, TEST, UNREACHABLE, Parameter
from graphd.facts.expressions import FILE, NOTHING, Call, Defined, Expr, Lookup, Name
from graphd.facts.sites import CallShape
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.methods import frame_of_block, read_block
from graphd.languages.ruby.state import CALLED_SOMEHOW, PROBE, CallSite, Context, Scope, call_method, literal, within
from graphd.languages.ruby.variables import is_a_literal, operate

_NEVER_RETURN: Final = frozenset({"raise", "fail", "throw", "abort", "exit"})
_PASS_THEMSELVES: Final = frozenset({"tap", "then", "yield_self"})

reads = kit.Table()


@reads("call")
def _call(context: Context, node: Node, scope: Scope) -> Expr:
    receiver, name_node = kit.child(node, "receiver"), kit.child(node, "method")
    name = context.text(name_node) or "call"  # `handler.(1)`
    if receiver is None or receiver.type == "self":
        receiver, value = None, scope.frame.itself
    else:
        value = context.visit(receiver, scope)
        value = kit.bounded(value) if type(value) is Lookup and receiver.end_byte - receiver.start_byte > 200 else value
    listed = kit.child(node, "arguments")
    arguments = [] if listed is None else listed.named_children
    site = CallSite(node, name, name_node or node, receiver, value, arguments, kit.child(node, "block"), scope)
    usage = usage_of(context, arguments)
    if (readers := context.state.readers.get(name)) is not None:
        site.arguments = [part for part in arguments if part.type != "comment"]
        for read in readers:
            read(context, site)
    result = None
    if name_node is not None and name_node.type == "super":
        result = _super(context, name_node, scope, None if listed is None else usage)
    elif name in v.OPERATORS:
        result = operate(context, name, value, scope, site.name_node)
    elif site.is_a_use:
        result = call_method(context, value, name, scope, site.name_node, usage, receiver is None)
    passed = _visit_the_rest(context, site)
    if name == "new" and usage.shape is not None:
        _note_construction(context, site, passed, usage.shape)
    if receiver is None and name in _NEVER_RETURN:
        return NOTHING
    return site.result or result


def _visit_the_rest(context: Context, site: CallSite) -> list[Expr]:
    """Returns the values of the arguments."""
    scope, given = site.scope, site.block_values
    passed = []
    if site.value is not None and site.name in v.ITERATORS:
        given = (Lookup(v.ITEM, site.value, ""),)
    elif site.name in _PASS_THEMSELVES:
        given = (site.value,)
    for argument in site.arguments:
        symbol = kit.first_part(argument) if argument.type == "block_argument" else None
        if symbol is not None and (name := literal(context, symbol)):  # `&:total`
            call_method(context, given[0] if given else None, name, scope, symbol, CALLED_SOMEHOW, False)
        elif argument.type == "block_argument" or argument.is_extra:
            context.visit(argument, scope)
        else:
            passed.append(context.visit(argument, scope))
    if site.block is not None:
        frame = site.block_frame or (scope.frame if site.name in v.ITERATORS else frame_of_block(scope.frame))
        read_block(context, site.block, scope if frame is scope.frame else within(scope, frame), given)
    return passed


def _note_construction(context: Context, site: CallSite, passed: list[Expr], shape: CallShape) -> None:
    """Ruby declares no types, so what `new` is given is all that tells what `initialize` keeps."""
    frame, made = site.scope.frame, site.value
    keywords = shape.keywords
    if shape.spreads or shape.spreads_keywords or len(passed) != shape.positional + len(keywords):
        plain = takewhile(lambda node: not (node.is_extra or node.type.endswith(("pair", "_argument"))), site.arguments)
        passed, keywords = passed[: len(list(plain))], ()
    arguments = tuple([None if is_a_literal(value) else value for value in passed])
    if not any(arguments) or context.facts[site.scope.holder].flags & (TEST | FIXTURE):
        return
    if isinstance(made, Name) or (isinstance(made, Lookup) and made.way == v.CONSTANT):
        context.facts.extended.add(name := made.name)
    elif site.receiver is None:
        context.facts.extended.add(name := context.facts[frame.owner].name)
    else:
        return
    call = kit.bounded(Call(made, arguments, keywords))
    context.facts.define(v.CONSTRUCTION + name, "field", FILE, UNREACHABLE, call)


def usage_of(context: Context, arguments: list[Node]) -> kit.Usage:
    positional, keywords, spreads, spreads_keywords = 0, [], False, False
    for argument in arguments:
        kind = argument.type
        if (
            kind == "pair"
            and (key := kit.child(argument, "key")) is not None
            and "symbol" in key.type
            and (name := literal(context, key))
        ):
            keywords.append(name)
        elif kind in ("pair", "hash_splat_argument"):
            spreads_keywords = True
        elif kind in ("splat_argument", "forward_argument"):  # its last item may be a hash of keywords
            spreads = spreads_keywords = True
        elif kind != "block_argument" and not argument.is_extra:
            positional += 1
    return kit.calling(positional, tuple(keywords), spreads, spreads_keywords)


@reads("super")
def _super(context: Context, node: Node, scope: Scope, usage: kit.Usage | None = None) -> Expr:
    """With no arguments written, it passes on those of its method."""
    index = scope.frame.method
    if index is None or (method := context.facts[index]).kind != "method":
        return None
    method.flags |= OVERRIDES
    if method.name in v.OPERATORS:
        context.imply(method.name, Lookup(v.SUPER, Defined(index), ""), scope, node)
        return None
    target = Lookup(v.SUPER, Defined(index), method.name)
    usage = usage or _passing_on(method.detail.parameters)
    context.use(method.name, target, scope, node, PROBE if scope.frame.may_fail else usage)
    return Lookup(v.RESULT, target, method.name)


def _passing_on(parameters: Sequence[Parameter]) -> kit.Usage:
    ways = [parameter.passing for parameter in parameters]
    keywords = tuple([parameter.name for parameter in parameters if parameter.passing == "keyword"])
    return kit.calling(ways.count("position_only"), keywords, "rest" in ways, "rest" in ways or "keywords" in ways)
