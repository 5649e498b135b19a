"""Props and events that a Vue component lists as values, in its options or for a macro."""

from collections.abc import Iterator

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages.kit import child, field_parts, first_part, parts
from graphd.languages.typescript.component_names import camel_case
from graphd.languages.typescript.components.component import Component
from graphd.languages.typescript.nodes import entries, operands, property_name, string_value, unwrapped
from graphd.languages.typescript.state import Context


def declare_listed_props(component: Component, listed: Node) -> None:
    """`["title"]`, or `{title: String, size: {type: Number, required: true}}`."""
    context, literal, owner = component.context, unwrapped(listed), component.listed_props()
    found: list[tuple[Node, Node | None, Node | None]]
    if literal.type == "array":
        found = [(part, part if part.type == "string" else None, None) for part in parts(literal)]
    else:
        found = list(entries(literal)) if literal.type == "object" else [(literal, None, literal)]
    for part, key, value in found:
        if key is None:  # It takes props from elsewhere.
            context.visit(value or part, component.scope)
            context.facts[owner].detail.bases = (None,)
        else:
            held, is_required = read_prop_options(component, value)
            component.declare_prop(camel_case(property_name(context, key)), key, part, held, is_required)


def read_prop_options(component: Component, options: Node | None) -> tuple[Expr, bool]:
    """The prop's type, as `Object as PropType<T>` gives it, and whether it is required."""
    context, scope = component.context, component.scope
    if options is None or options.type != "object":
        held = context.visit(options, scope)
        return held if options is not None and options.type == "as_expression" else None, False
    held, written = None, {}
    for _, key, value in entries(options):
        name, read = property_name(context, key) if key else "", context.visit(value, scope)
        written[name] = context.text(value)
        held = read if name == "type" and value is not None and value.type == "as_expression" else held
    return held, written.get("required") == "true" and "default" not in written


def events_in(context: Context, declared: Node) -> Iterator[str]:
    """`["save"]`, `{save: null}`, or the types `{save: []}` and `{(event: "save"): void}`."""
    for part in parts(declared) if declared.type in ("array", "object", "object_type") else ():
        key = part if part.type == "string" else child(part, "key") or child(part, "name")
        if key is not None:
            yield camel_case(property_name(context, key))
        for parameter in field_parts(part, "parameters")[:1] if part.type == "call_signature" else ():
            written = (annotation := child(parameter, "type")) and first_part(annotation)
            options = [] if written is None else operands(written) if written.type == "union_type" else [written]
            yield from (
                camel_case(string_value(context, option)) for option in options if option.type == "literal_type"
            )
