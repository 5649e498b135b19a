"""Package, import and module declarations."""

from tree_sitter import Node

from graphd.facts.definitions import LOCAL, ONLY_A_TYPE
from graphd.facts.expressions import FILE, Import, Member
from graphd.languages.java.names import qualified_type
from graphd.languages.java.state import Context, Scope, TypeName
from graphd.languages.java.types import dotted_parts, look_up_type, use_constructor, use_type
from graphd.languages.kit import IMPORT, Table, child, field_parts, parts

reads = Table()


@reads("package_declaration")
def read_package(context: Context, node: Node, scope: Scope) -> None:
    context.state.package = ".".join(map(context.text, _name_in(node)))
    context.visit_children(node, scope)


@reads("import_declaration")
def read_import(context: Context, node: Node, scope: Scope) -> None:
    nodes, tokens = _name_in(node), {token.type for token in node.children}
    is_static, is_wildcard = "static" in tokens, "asterisk" in tokens
    member = nodes.pop() if nodes and is_static and not is_wildcard else None
    if not nodes:
        return
    names = [context.text(name) for name in nodes]
    if is_wildcard and not is_static:
        context.facts.define("", "wildcard", FILE, LOCAL, Import(".".join(names)))
        if not names[-1][:1].isupper():  # Otherwise it may also be a class, whose nested classes are imported.
            return
    imported = TypeName(names[-1], nodes[-1], qualified_type(names))
    use_type(context, imported, scope, IMPORT)
    if member is not None:
        name = context.text(member)
        context.facts.define(name, "alias", FILE, LOCAL, Member(imported.target, name))
        context.use(name, Member(imported.target, name), scope, member, IMPORT)
    elif is_wildcard:
        context.facts.define("", "wildcard", FILE, LOCAL, imported.target)
    else:
        context.facts.define(imported.text, "alias", FILE, LOCAL | ONLY_A_TYPE, imported.target)


@reads("module_declaration")
def read_module(context: Context, node: Node, scope: Scope) -> None:
    exported = context.state.exported = []
    for directive in field_parts(node, "body"):
        if directive.type == "exports_module_directive" and not child(directive, "modules"):
            exported.append(".".join(map(context.text, _name_in(directive))))
        elif directive.type in ("uses_module_directive", "provides_module_directive"):
            service, *providers = [look_up_type(context, name, scope) for name in parts(directive)]
            use_type(context, service, scope)
            for provider in providers:  # The service loader constructs it.
                use_constructor(context, provider, scope)


def _name_in(declaration: Node) -> list[Node]:
    """The identifiers of the dotted name that it declares."""
    names = [part for part in declaration.named_children if part.type in ("identifier", "scoped_identifier")]
    return dotted_parts(names[0]) if names else []
