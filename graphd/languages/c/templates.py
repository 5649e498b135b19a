"""The parameters of templates."""

from tree_sitter import Node

from graphd.facts.expressions import Defined
from graphd.languages import kit
from graphd.languages.c.declarators import take_apart
from graphd.languages.c.state import Context, Scope

reads = kit.Table()


@reads("template_declaration")
def _template(context: Context, node: Node, scope: Scope) -> None:
    inner = scope.block()
    inner.names = scope.names
    inner.frame = scope.frame._replace(template=scope.frame.template or node)
    for part in kit.parts(node):
        if part.type == "requires_clause":  # it names the parameters, which only the declaration can define
            with_parameters = inner.block()
            with_parameters.names = {context.text(name): None for _, name in _parameters(node) if name}
            context.visit(part, with_parameters)
        elif part.type != "template_parameter_list":
            context.visit(part, inner)


def _parameters(template: Node) -> list[tuple[Node, Node | None]]:
    """Each with its name."""
    found = []
    for part in kit.field_parts(template, "parameters"):
        if part.type == "template_template_parameter_declaration":
            part = kit.parts(part)[-1]
        if "type_parameter" in part.type:
            found.append(
                (part, kit.child(part, "name") or (None if kit.child(part, "default_type") else kit.first_part(part)))
            )
        else:
            found.append((part, take_apart(kit.child(part, "declarator")).name))
    return found


def enter(context: Context, index: int, scope: Scope, **frame: object) -> Scope:
    """The scope of a definition's own code, in which the parameters of the `template` ahead of it are bound."""
    inner = scope.inside(index, scope.frame._replace(template=None, **frame))  # type: ignore[arg-type]
    template = scope.frame.template
    while template is not None and template.type == "template_declaration":
        for part, name in _parameters(template):
            text = context.text(name)
            parameter = context.facts.define(text, "type_parameter", index)
            for field in ("type", "default_type", "default_value"):
                context.visit_field(part, field, inner)
            if "type_parameter" in part.type or context.text(kit.child(part, "type"))[:1].isupper():
                inner.types[text] = Defined(parameter)
            else:
                inner.names[text] = None
        template = template.named_children[-1]
    return inner
