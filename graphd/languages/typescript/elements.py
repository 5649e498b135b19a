"""The elements of JSX."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, Lookup, Member, Name, member_of
from graphd.languages.kit import Table, Usage, child, first_part, parts
from graphd.languages.typescript.conventions import CHILDREN, KEY, PROPS
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.literals import use_key, use_literal
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import tag_of, use_text_of_key
from graphd.languages.typescript.types import type_arguments

reads = Table()

_RENDERED: Final = Usage("references", "construct")
"""An element names its component, and it is the framework that calls it."""
_NESTED: Final = Usage("references", "probe")
"""Before React 18, every component took children."""


@reads("jsx_element")
def _element(context: Context, node: Node, scope: Scope) -> None:
    opening, *children = node.named_children
    _tag(context, opening, scope, has_children=len(children) > 1)  # the last is the closing tag
    for part in children:
        context.visit(part, scope)


@reads("jsx_opening_element", "jsx_self_closing_element")
def _tag(context: Context, node: Node, scope: Scope, has_children: bool = False) -> None:
    name, component = child(node, "name"), None
    if name is not None and name.type != "jsx_namespace_name":
        is_html = name.type == "identifier" and context.text(name)[:1].islower()
        component = None if is_html else visit_used(context, name, scope, _RENDERED)
    type_arguments(context, node, scope)
    attributes = node.children_by_field_name("attribute")
    if name is None or component is None:
        for attribute in attributes:
            context.visit(attribute, scope)
        return
    props = Lookup(PROPS, component, "")
    given: list[str] = []
    tags: list[str] = []
    spreads: list[Expr] = []
    for attribute in attributes:
        if attribute.type != "jsx_attribute":
            spread = first_part(attribute)
            spreads.append(context.visit(spread and first_part(spread), scope))
            continue
        key, *values = parts(attribute)
        given.append(prop := context.text(key))
        if prop not in ("key", "ref") and "-" not in prop:  # any element may have those
            use_key(context, prop, key, scope, props)
        for value in values:
            context.visit_as(value, scope, member_of(props, prop))
            if tag := tag_of(context, value):
                tags.append(f"{prop}={tag}")
                use_text_of_key(context, value, tag, Lookup(KEY, props, prop), scope)
    if has_children:
        given.append(CHILDREN)
        use_key(context, CHILDREN, name, scope, props, _NESTED)
    if isinstance(component, Name | Member):
        use_literal(context, component.name, name, scope, props, given, spreads, *tags[:1])
    else:
        use_literal(context, context.text(name), name, scope, props, given, spreads, *tags[:1])
