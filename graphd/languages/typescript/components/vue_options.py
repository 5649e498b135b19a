"""Vue's Options API. The data, methods and computed values are members of the component, which `this` is."""

from tree_sitter import Node

from graphd.facts.definitions import PROPERTY, WRAPPED
from graphd.facts.expressions import Call, Defined, Expr, InstanceOf, Lambda, Member, This, Unwrap, member_of
from graphd.languages.kit import READ, bounded, child, field_parts, parts
from graphd.languages.typescript.component_names import camel_case, capitalised
from graphd.languages.typescript.components.component import Component
from graphd.languages.typescript.components.vue_props import declare_listed_props, events_in
from graphd.languages.typescript.conventions import AWAITED
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.names import use_property
from graphd.languages.typescript.nodes import FUNCTIONS_AND_METHODS, entries, property_name, unwrapped
from graphd.languages.typescript.objects import define_property
from graphd.languages.typescript.reactivity import define_returned
from graphd.languages.typescript.state import Binding
from graphd.languages.typescript.values import THIS_POSITION

_FROM_A_STORE = ("mapState", "mapGetters", "mapActions", "mapWritableState")


def read_options(component: Component, options: Node) -> None:
    context, scope = component.context, component.scope
    named = [(property_name(context, key) if key else "", value) for _, key, value in entries(options) if value]
    for name, value in sorted(named, key=lambda option: option[0] != "props"):
        literal = unwrapped(value)
        if name == "props":
            _props(component, value)
        elif name in ("methods", "computed", "filters") and literal.type == "object":
            _members(component, literal, {"computed": PROPERTY, "filters": WRAPPED}.get(name, 0))
        elif name in ("data", "setup", "asyncData") and literal.type in FUNCTIONS_AND_METHODS:
            first = component.props if name == "setup" else This(component.index) if name == "data" else None
            if not define_returned(context, literal, component.index, scope, first, This(component.index)):
                component.inherit([None])
        elif name == "components" and literal.type == "object":
            _register(component, literal)
        elif name in ("mixins", "extends"):
            for mixin in parts(literal) if literal.type == "array" else [literal]:
                _mix_in(component, context.visit(mixin, scope))
        elif name in ("watch", "inject", "emits"):
            _names(component, name, literal)
        else:
            _read_with_this(component, literal)
            if name in ("", "methods", "computed", "data", "setup"):  # It may bring any member.
                component.inherit([None])
            if not name:
                component.declared_props.append(None)


def _read_with_this(component: Component, node: Node) -> None:
    """A hook, a watcher or the like: its code is the component's."""
    context = component.context
    if node.type == "object":
        for _, _, value in entries(node):
            if value is not None and value.type != "object":
                _read_with_this(component, value)
            else:
                context.visit(value, component.scope)
    elif node.type in FUNCTIONS_AND_METHODS:
        context.visit_as(node, component.scope, Lambda((*[None] * THIS_POSITION, This(component.index)), None))
    else:
        context.visit(node, component.scope)


def _props(component: Component, listed: Node) -> None:
    facts, start = component.context.facts, len(component.context.facts.definitions)
    declare_listed_props(component, listed)
    owner = component.listed_props()
    for index in range(start, len(facts.definitions)):
        if facts[index].parent == owner:
            facts.define(facts[index].name, "alias", component.index, 0, Defined(index))
    if facts[owner].detail.bases:
        component.inherit([None])


def _members(component: Component, literal: Node, flags: int) -> None:
    context, scope = component.context, component.scope
    for part, key, value in entries(literal):
        if key is None or value is None or not (name := property_name(context, key)):
            if value is None or not _from_a_store(component, value):
                context.visit(value, scope)
                component.inherit([None])
        elif value.type == "object":  # a computed value with a getter and a setter
            context.facts.place_field(context.facts.define(name, "field", component.index), part, key)
            _read_with_this(component, value)
        else:
            define_property(context, component.index, key, value, part, scope, None, flags)


def _from_a_store(component: Component, call: Node) -> bool:
    """Read Pinia's `mapActions(useCart, ["add"])` or the like, if it is that."""
    context, scope, arguments = component.context, component.scope, field_parts(call, "arguments")
    if context.text(child(call, "function")) not in _FROM_A_STORE or len(arguments) != 2:
        return False
    listed = arguments[1]
    pairs = [(key, value) for _, key, value in entries(listed)] if listed.type == "object" else []
    pairs += [(part, part) for part in parts(listed)] if listed.type == "array" else []
    if arguments[0].type != "identifier" or not pairs or any(key is None for key, _ in pairs):
        return False
    context.visit_field(call, "function", scope)
    store = Call(context.visit(arguments[0], scope))
    for key, value in pairs:
        name = property_name(context, key or listed)
        if value is not None and value.type == "string":
            context.facts.define(
                name, "alias", component.index, 0, use_property(context, store, value, scope, READ, name)
            )
        else:
            context.facts.define(
                name, "field", component.index, 0, Call(context.visit_as(value, scope, Lambda((store,), None)))
            )
    return True


def _register(component: Component, literal: Node) -> None:
    context, scope = component.context, component.scope
    for _, key, value in entries(literal):
        tag = capitalised(camel_case(property_name(context, key))) if key else ""
        held = visit_used(context, value, scope, READ, alias=tag)
        if isinstance(held, Lambda):  # Vue 2's `() => import("./Lazy.vue")`
            held = Unwrap(held.result, AWAITED)
        component.registered[tag] = Binding(bounded(held), tag)


def _mix_in(component: Component, mixin: Expr) -> None:
    """It is another component, or an object of options. Props that it brings are not known."""
    members = [member_of(mixin, option) for option in ("methods", "computed")]
    component.inherit([mixin and InstanceOf(mixin), *members, mixin and Call(Member(mixin, "data"))])
    component.context.facts[component.listed_props()].detail.bases = (None,)


def _names(component: Component, option: str, literal: Node) -> None:
    """An option whose keys or items are names."""
    context = component.context
    keys = [key for _, key, _ in entries(literal) if key] if literal.type == "object" else parts(literal)
    if option == "emits":
        component.events += events_in(context, literal)
    for key in keys if literal.type in ("object", "array") else ():
        name = property_name(context, key)
        if option == "inject":
            context.facts.define(name, "field", component.index)
        elif option == "watch":
            use_property(context, This(component.index), key, component.scope, name=name.partition(".")[0])
    for value in [value for _, _, value in entries(literal) if value] if literal.type == "object" else [literal]:
        _read_with_this(component, value)
