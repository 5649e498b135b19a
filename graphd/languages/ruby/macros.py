"""The calls by which a class declares things: attributes, mixins, visibility, aliases, and classes made by `new`."""

from dataclasses import replace
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import PER_CLASS, PRIVATE, READ_ONLY
from graphd.facts.expressions import FILE, Defined, Expr, Import, Lookup, Name
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.calls import usage_of
from graphd.languages.ruby.classes import add_base, mix_in
from graphd.languages.ruby.methods import define_alias, read_as_method, read_block, read_method
from graphd.languages.ruby.project import stem
from graphd.languages.ruby.state import (
    CALLED_SOMEHOW,
    CallSite,
    Context,
    Scope,
    by_name,
    call_method,
    define_member,
    literal,
    makes_unwritten_methods,
    metadata,
    self_in,
    take_names,
    within,
)
from graphd.languages.ruby.variables import constant_named, use_constant

_ACCESS: Final = {"attr": READ_ONLY, "attr_reader": READ_ONLY, "attr_writer": v.WRITE_ONLY, "attr_accessor": 0}
_VISIBILITY: Final = {"private": PRIVATE, "module_function": v.BOTH_SIDES, "private_class_method": PRIVATE}
_MIXING: Final = {"include": v.INCLUDES, "prepend": v.PREPENDS, "extend": v.EXTENDS}
_CLASS_MAKERS: Final = frozenset({"Class.new", "Module.new", "Struct.new", "Data.define"})
_CONSTANTS: Final = ("constant", "scope_resolution")


def _attributes(context: Context, site: CallSite) -> None:
    frame = site.scope.frame
    if site.receiver is not None or frame.owner == FILE:
        return
    flags = _ACCESS[site.name] | frame.side | frame.visibility & PRIVATE
    for name, node in take_names(context, site):
        value = Lookup(v.INSTANCE_VARIABLE, self_in(frame.owner, flags), name)
        define_member(context, name, "field", frame.owner, flags, node, node, value)
    if site.arguments:
        makes_unwritten_methods(context, site.scope)


def _visibility(context: Context, site: CallSite) -> None:
    frame, flags = site.scope.frame, _VISIBILITY.get(site.name, 0)
    if not site.is_in_a_class_body:
        return
    site.is_a_use = False
    if not site.arguments:
        frame.visibility = flags
    side = PER_CLASS if site.name.endswith("class_method") else frame.side
    for name, node in take_names(context, site):
        named = [context.facts[index] for index in context.state.members.get((frame.owner, name), ())]
        for member in named:
            if member.flags & PER_CLASS == side:
                member.flags = member.flags & ~PRIVATE | flags
        if not named:  # naming its own method does not keep that alive
            call_method(context, self_in(frame.owner, side), name, site.scope, node, kit.READ)
    before, frame.visibility = frame.visibility, flags
    for node in site.arguments:  # `private def total`
        if node.type == "singleton_method":
            read_method(context, node, site.scope, flags)
        else:
            context.visit(node, site.scope)
    site.arguments, frame.visibility = [], before


def _mixin(context: Context, site: CallSite) -> None:
    frame, way, facts = site.scope.frame, _MIXING[site.name], context.facts
    owner = frame.owner
    if site.is_in_a_class_body:
        if frame.side:
            way = v.EXTENDS_INCLUDERS if frame.side & v.FOR_INCLUDERS else v.EXTENDS
    elif not any(node.type in _CONSTANTS for node in site.arguments):
        return
    elif _is_the_includer(context, site):
        way = v.EXTENDS_INCLUDERS if way == v.EXTENDS else v.INCLUDES
    elif site.receiver is not None and site.receiver.type in _CONSTANTS:
        # A class of no name stands for the two together, so that calls on either may reach the other's methods.
        owner = facts.define("", "anonymous", owner)
        mix_in(context, owner, v.INHERITS, site.receiver, site.scope)
    elif site.receiver is not None and context.text(site.receiver) in ("config", "c") and b"RSpec" in context.source:
        owner = facts.define(v.RSPEC, "anonymous", FILE, v.GROUP)
        facts[owner].detail.decorators = metadata(context, site.arguments)
        facts.extended.add(v.RSPEC)
        site.arguments = [node for node in site.arguments if node.type in _CONSTANTS]
    else:
        return
    for node in reversed(site.arguments):
        if node.type == "self":
            facts[owner].flags |= v.BOTH_SIDES
        elif node.type != "pair":
            mix_in(context, owner, way, node, site.scope)
    site.arguments = [node for node in site.arguments if node.type == "pair"]


def _is_the_includer(context: Context, site: CallSite) -> bool:
    """Whether the receiver is the parameter of `self.included`."""
    index = site.scope.frame.method
    if index is None or context.facts[index].name not in ("included", "prepended"):
        return False
    return any(one.name == context.text(site.receiver) for one in context.facts[index].detail.parameters)


def _alias_method(context: Context, site: CallSite) -> None:
    names = [literal(context, node) for node in site.arguments]
    if site.receiver is None and len(names) == 2 and names[0] and names[1]:
        define_alias(context, names[0], names[1], site.node, site.arguments[0], site.scope)
        site.arguments = []
    else:
        makes_unwritten_methods(context, site.scope)


def _define_method(context: Context, site: CallSite) -> None:
    frame = site.scope.frame
    flags = frame.side | (PER_CLASS if "singleton" in site.name else 0)
    name = literal(context, site.arguments[0]) if site.arguments else None
    inner = replace(frame, itself=self_in(frame.owner, flags) if site.receiver is None else None, may_fail=False)
    if name and site.is_in_a_class_body and site.block is not None:
        index = define_member(context, name, "method", frame.owner, flags, site.node, site.arguments.pop(0))
        read_as_method(context, site.block, site.scope, index, inner)
        site.block = None
    else:
        makes_unwritten_methods(context, site.scope)
        site.block_frame = replace(inner, method=site.scope.holder, may_fail=True)


def define_delegate(
    context: Context, scope: Scope, name: str, target: str, method: str, at: Node, flags: int = 0
) -> None:
    """A method that calls `method` on what `target` names: a method, an instance variable or a constant."""
    frame = scope.frame
    index = define_member(context, name, "method", frame.owner, frame.side | flags, at, at)
    inner, itself = scope.inside(index), self_in(frame.owner, frame.side)
    receiver: Expr = None
    if target.startswith("@"):
        receiver = Lookup(v.INSTANCE_VARIABLE, itself, target.lstrip("@"))
        context.use(receiver.name, receiver, inner, at, kit.Usage("references", "probe"))
    elif target[:1].isupper():
        use_constant(context, receiver := constant_named(target, scope), inner, at)
    elif target.isidentifier():
        receiver = call_method(context, itself, target, inner, at, kit.calling(0))
    if method in v.OPERATORS:
        context.imply(method, receiver, inner, at)
    else:
        context.facts[index].detail.value = call_method(context, receiver, method, inner, at, CALLED_SOMEHOW, False)


def _forwarded(context: Context, site: CallSite) -> None:
    """Forwardable's."""
    target = literal(context, site.arguments[0]) if site.arguments else None
    if not (site.is_in_a_class_body and target):
        return
    names = take_names(context, site)[1:]
    if site.name.endswith("s"):
        for name, node in names:
            define_delegate(context, site.scope, name, target, name, node)
    elif names:
        define_delegate(context, site.scope, names[-1][0], target, names[0][0], names[-1][1])
    if site.arguments:
        makes_unwritten_methods(context, site.scope)


def _new(context: Context, site: CallSite) -> None:
    if f"{context.text(site.receiver).removeprefix('::')}.{site.name}" in _CLASS_MAKERS:
        _made_class(context, site)
    elif site.name == "new" and site.value is not None:
        usage = kit.constructing(usage_of(context, site.arguments).shape)
        usage = kit.Usage("calls", "probe", usage.shape) if site.scope.frame.may_fail else usage
        frame, value = site.scope.frame, site.value
        if isinstance(value, Name) or (isinstance(value, Lookup) and value.way == v.CONSTANT):
            context.use(value.name, Lookup(v.CONSTRUCTED, value, value.name), site.scope, site.name_node, usage)
        elif frame.owner != FILE and (site.receiver is None or context.text(site.receiver) == "self.class"):
            name = context.facts[frame.owner].name
            context.use(name, Lookup(v.CONSTRUCTED, value, name), site.scope, site.name_node, usage)
        else:
            context.use("initialize", Lookup(v.CONSTRUCTED, value, "initialize"), site.scope, site.name_node, usage)
    elif site.name == "new":
        context.use("initialize", None, site.scope, site.name_node, usage_of(context, site.arguments))


def _made_class(context: Context, site: CallSite) -> None:
    """`Point = Struct.new(:x, :y) do ... end` is a class with that name."""
    facts, scope, maker = context.facts, site.scope, context.text(site.receiver).removeprefix("::")
    statement = site.node.parent
    if facts[scope.holder].kind == "variable" and statement is not None and statement.type == "assignment":
        index = scope.holder
        facts[index].kind = "class"
    else:
        index = facts.define("", "anonymous", scope.holder if scope.frame.method is not None else scope.frame.owner)
    if maker == "Module":
        facts[index].flags |= v.MODULE
    elif maker != "Class":
        add_base(context, index, v.INHERITS, site.value)
        for name, node in take_names(context, site):
            define_member(context, name, "field", index, READ_ONLY if maker == "Data" else 0, node, node)
    elif site.arguments:
        mix_in(context, index, v.INHERITS, site.arguments.pop(0), scope)
    _read_as_a_body(context, site, index)
    site.result, site.is_a_use = Defined(index), False


def _read_as_a_body(context: Context, site: CallSite, index: int) -> None:
    if site.block is not None:
        frame = replace(
            site.scope.frame, itself=self_in(index, PER_CLASS), owner=index, side=0, visibility=0, method=None
        )
        read_block(context, site.block, within(site.scope, frame, index))
        site.block = None


def _class_eval(context: Context, site: CallSite) -> None:
    if site.receiver is None:
        if site.block is None:
            makes_unwritten_methods(context, site.scope)
        site.block_frame = replace(site.scope.frame, method=None)
    elif site.block is not None:
        index = context.facts.define("", "anonymous", site.scope.frame.owner, v.COMPUTED)
        if site.receiver.type in _CONSTANTS:
            mix_in(context, index, v.INHERITS, site.receiver, site.scope)
        _read_as_a_body(context, site, index)


def _require(context: Context, site: CallSite) -> None:
    node = site.arguments[-1] if site.arguments and site.receiver is None else None
    if node is None or not (path := literal(context, node)):
        return
    if path.startswith(("minitest", "rspec")):
        context.facts.notes = "minitest" if path[0] == "m" else "rspec"
    context.use(
        stem(path), Import(f"./{path}" if site.name == "require_relative" else path), site.scope, node, kit.IMPORT
    )
    site.arguments, site.is_a_use = site.arguments[:-1], False


READING: Final = by_name(
    {
        " ".join(_ACCESS): _attributes,
        " ".join([*_VISIBILITY, "public", "protected", "public_class_method"]): _visibility,
        " ".join(_MIXING): _mixin,
        "alias_method": _alias_method,
        "define_method define_singleton_method": _define_method,
        "def_delegator def_delegators def_instance_delegator def_instance_delegators": _forwarded,
        "new define": _new,
        "class_eval module_eval class_exec module_exec": _class_eval,
        "require require_relative autoload": _require,
    }
)
