"""What Rails' class-level calls declare and use: callbacks, associations, scopes, delegation, concerns and jobs."""

from dataclasses import replace
from typing import Final

from graphd.facts.definitions import PER_CLASS
from graphd.facts.expressions import Expr, InstanceOf, This, builtin
from graphd.frameworks.rails.inflection import camelised, singular
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.calls import usage_of
from graphd.languages.ruby.macros import define_delegate
from graphd.languages.ruby.methods import read_as_method
from graphd.languages.ruby.state import (
    CALLED_SOMEHOW,
    PROBE,
    CallSite,
    Context,
    by_name,
    call_method,
    define_member,
    listed,
    literal,
    makes_unwritten_methods,
    options,
    self_in,
    take_names,
)
from graphd.languages.ruby.variables import constant_named, use_constant

_EVENTS: Final = (
    "validation save create update destroy commit rollback initialize find touch action perform enqueue deliver"
)
_CALLBACKS: Final = (
    *(f"{time}_{event}" for time in ("before", "after", "around") for event in _EVENTS.split()),
    *(f"after_{event}_commit" for event in ("create", "update", "destroy", "save")),
    *(f"{how}_{time}_action" for how in ("skip", "prepend", "append") for time in ("before", "after", "around")),
    "validate",
)
_NAMING_METHODS: Final = ("if", "unless", "with", "before_add", "after_add", "before_remove", "after_remove")
_TO_MANY: Final = ("has_many", "has_and_belongs_to_many")


def _call_named(context: Context, site: CallSite, usage: kit.Usage | None) -> None:
    """The symbols among the arguments, and in options such as `if:`, are methods of an instance."""
    instance = This(site.scope.frame.owner)
    named = [(node, usage) for node in site.arguments if usage is not None and node.type == "simple_symbol"]
    given = options(context, site.arguments)
    values = [node for key in _NAMING_METHODS for node in listed(given.get(key)) if "symbol" in node.type]
    for node, how in (*named, *((value, CALLED_SOMEHOW) for value in values)):
        if name := literal(context, node):
            call_method(context, instance, name, site.scope, node, how)
    taken = {node for node, _ in named} | {value.parent for value in values}
    site.arguments = [node for node in site.arguments if node not in taken]


def _callback(context: Context, site: CallSite) -> None:
    if site.is_in_a_class_body:
        _call_named(context, site, kit.calling(0))


def _naming(context: Context, site: CallSite) -> None:
    """What `validates` names may be a column, which no code defines."""
    if site.is_in_a_class_body:
        _call_named(context, site, None if site.name == "rescue_from" else PROBE)


def _association(context: Context, site: CallSite) -> None:
    name = literal(context, site.arguments[0]) if site.arguments else None
    if not (site.is_in_a_class_body and name):
        return
    at, given, scope = site.arguments.pop(0), options(context, site.arguments), site.scope
    is_many = site.name in _TO_MANY
    index = define_member(context, name, "field", scope.frame.owner, 0, site.node, at)
    source = literal(context, given.get("source")) or name
    written = given.get("class_name") or given.get("source_type")
    path = (
        literal(context, written)
        if written
        else camelised(singular(source) if is_many or "through" in given else source)
    )
    model: Expr = None
    if path and "polymorphic" not in given:
        use_constant(context, constant := constant_named(path, scope), scope, written or at, PROBE)
        model = InstanceOf(constant)
    context.facts[index].detail.value = builtin("Array", model) if is_many and model else model
    if (through := literal(context, given.get("through"))) is not None:
        call_method(context, This(scope.frame.owner), through, scope, given["through"], kit.READ)
    _call_named(context, site, None)


def _class_side(context: Context, owner: int) -> int:
    return PER_CLASS | (v.FOR_INCLUDERS if context.facts[owner].flags & v.MODULE else 0)


def _scope(context: Context, site: CallSite) -> None:
    name = literal(context, site.arguments[0]) if len(site.arguments) == 2 else None
    if not (site.is_in_a_class_body and name):
        return
    frame, body = site.scope.frame, site.arguments[1]
    flags = _class_side(context, frame.owner)
    index = define_member(context, name, "method", frame.owner, flags, site.node, site.arguments[0])
    code = body if body.type == "lambda" else kit.child(body, "block")
    if code is None:
        context.visit(body, site.scope.inside(index))
    else:
        read_as_method(context, code, site.scope, index, replace(frame, itself=self_in(frame.owner, flags)))
    context.facts[index].detail.value = builtin("Array", This(frame.owner))
    site.arguments = []


def _delegate(context: Context, site: CallSite) -> None:
    given = options(context, site.arguments)
    if not site.is_in_a_class_body or "to" not in given:
        return
    target = literal(context, given["to"]) or context.text(given["to"])
    prefix = literal(context, given.get("prefix")) or (target if context.text(given.get("prefix")) == "true" else "")
    for name, node in take_names(context, site):
        define_delegate(context, site.scope, f"{prefix}_{name}" if prefix else name, target, name, node)
    if any(node.type != "pair" for node in site.arguments):
        makes_unwritten_methods(context, site.scope)


def _class_attribute(context: Context, site: CallSite) -> None:
    if site.is_in_a_class_body:
        flags = v.BOTH_SIDES | (_class_side(context, site.scope.frame.owner) & v.FOR_INCLUDERS)
        for name, node in take_names(context, site):
            define_member(context, name, "field", site.scope.frame.owner, flags, node, node)


def _computed(context: Context, site: CallSite) -> None:
    makes_unwritten_methods(context, site.scope)


def _concern(context: Context, site: CallSite) -> None:
    """The block is more of the body, of the module or of the classes that include it."""
    if site.is_in_a_class_body and site.block is not None:
        side = PER_CLASS | v.FOR_INCLUDERS if site.name == "class_methods" else 0
        site.block_frame = replace(site.scope.frame, side=side, visibility=0)


def _enqueue(context: Context, site: CallSite) -> None:
    usage = usage_of(context, site.arguments[site.name in ("perform_in", "perform_at") :])
    call_method(context, site.value and InstanceOf(site.value), "perform", site.scope, site.name_node, usage)


def _controller_test(context: Context, site: CallSite) -> None:
    """`get :show` runs an action of the controller that is described."""
    described = site.scope.frame.described
    if site.receiver is None and described and site.arguments and site.arguments[0].type == "simple_symbol":
        node = site.arguments.pop(0)
        call_method(
            context, InstanceOf(described), context.text(node)[1:], site.scope, node, kit.Usage("calls", "probe")
        )


READING: Final = by_name(
    {
        " ".join(_CALLBACKS): _callback,
        "validates validates_presence_of validates_uniqueness_of helper_method rescue_from": _naming,
        " ".join(("belongs_to", "has_one", *_TO_MANY)): _association,
        "scope": _scope,
        "delegate": _delegate,
        "class_attribute cattr_accessor cattr_reader mattr_accessor mattr_reader": _class_attribute,
        "delegate_missing_to alias_attribute": _computed,
        "included prepended class_methods with_options": _concern,
        "perform_later perform_now perform_async perform_in perform_at": _enqueue,
        "get post put patch delete": _controller_test,
    }
)
