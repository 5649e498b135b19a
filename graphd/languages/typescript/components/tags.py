"""The element of a component, with the props and the handlers that it gives."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, Import, Lookup, Member, Name, member_of
from graphd.languages.kit import IMPORT, Usage
from graphd.languages.typescript.component_names import camel_case, capitalised
from graphd.languages.typescript.components.framework import Framework
from graphd.languages.typescript.conventions import (
    CHILDREN,
    EVENTS,
    GLOBAL_COMPONENT,
    KEY,
    OR_ATTRIBUTES,
    PROPS,
    UNREGISTERED,
)
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.literals import use_key, use_literal
from graphd.languages.typescript.nodes import entries, property_name, string_value, unwrapped
from graphd.languages.typescript.state import Scope
from graphd.languages.typescript.tags import tag_of, use_text_of_key

_RENDERED: Final = Usage("references", "construct")
_PERHAPS: Final = Usage("references", "probe")
_OF_ANY_ELEMENT: Final = ("key", "ref", "slot")


def read_tag(framework: Framework, arguments: list[Node], scope: Scope) -> None:
    context, (name, given, handlers) = framework.context, arguments
    indexed_as, component = _component(framework, unwrapped(name), scope)
    props = component and Lookup(PROPS, component, OR_ATTRIBUTES if framework.takes_any_attribute else "")
    names: list[str] = []
    spreads: list[Expr] = []
    for _, key, value in entries(given):
        prop = property_name(context, key) if key else ""
        if key is None:
            spreads.append(context.visit(value, scope))
        elif props is None or value is None or "-" in prop or prop in _OF_ANY_ELEMENT:
            names.append(prop)
            context.visit(value, scope)
        else:
            names.append(prop)
            if prop == CHILDREN:  # Content may also go to a slot.
                use_key(context, prop, key, scope, props, _PERHAPS)
            else:
                use_key(context, prop, key, scope, props)
            context.visit_as(value, scope, member_of(props, prop))
            if tag := tag_of(context, unwrapped(value)):
                use_text_of_key(context, value, tag, Lookup(KEY, props, prop), scope)
    if props is None:
        return
    for _, key, _ in entries(handlers):
        if key is not None:
            event = property_name(context, key)
            use_key(context, event, key, scope, Lookup(EVENTS, component, ""), _PERHAPS)
            names.append(f"on{capitalised(event)}")
    use_literal(context, indexed_as, name, scope, props, names, spreads)


def _component(framework: Framework, name: Node, scope: Scope) -> tuple[str, Expr]:
    """The name that its use is indexed under, and the component."""
    context = framework.context
    if name.type != "string":
        component = visit_used(context, name, scope, _RENDERED)
        return component.name if isinstance(component, Name | Member) else context.text(name), component
    tag = camel_case(string_value(context, name))
    if (binding := framework.component_named(tag)) is not None:
        if binding.spelling:
            context.use(binding.spelling, binding.value, scope, name, _RENDERED)
        return binding.spelling or tag, binding.value
    tag = capitalised(tag)
    context.use(tag, component := Lookup(GLOBAL_COMPONENT, None, tag), scope, name, _RENDERED)
    context.use(tag, Lookup(UNREGISTERED, Import(f"~/{tag}"), tag), scope, name, IMPORT)
    return tag, component
