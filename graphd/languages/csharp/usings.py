"""Namespaces and `using` directives."""

from tree_sitter import Node

from graphd.facts.definitions import LOCAL, ONLY_A_TYPE, PRIVATE
from graphd.facts.expressions import FILE, NOTHING, ClassOf, Import
from graphd.languages import kit
from graphd.languages.csharp.names import GLOBAL, NAMESPACE, STATIC_USING
from graphd.languages.csharp.namespaces import qualified
from graphd.languages.csharp.state import Context, Frame, Scope
from graphd.languages.csharp.types import NAMED_TYPES, instance_of, look_up_type
from graphd.languages.kit import IMPORT, Table, child, parts

reads = Table()
reads.constants({"extern_alias_directive": None})


def enter_namespace(context: Context, namespace: str) -> Scope:
    context.state.namespace = namespace
    name = NAMESPACE + namespace
    return kit.Scope(Frame(context.facts.define(name, "wildcard", FILE, LOCAL | PRIVATE, Import(name))))


@reads("namespace_declaration", "file_scoped_namespace_declaration")
def read_namespace(context: Context, node: Node, scope: Scope) -> None:
    outer, name, body = context.state.namespace, child(node, "name"), child(node, "body")
    context.state.last_namespace = qualified(outer, _dotted(context, name))
    inner = enter_namespace(context, context.state.last_namespace)
    for part in parts(body or node):
        if part != name:
            context.visit(part, inner)
    if body is not None and node.next_named_sibling is not None:
        enter_namespace(context, outer)


@reads("using_directive")
def read_using(context: Context, node: Node, scope: Scope) -> None:
    alias, written, tokens = child(node, "name"), parts(node)[-1:], {token.type for token in node.children}
    if not written or written[0] == alias:
        return
    flags = 0 if GLOBAL in tokens else LOCAL
    if not flags:
        context.use(GLOBAL, NOTHING, scope, node, IMPORT)
    if alias is None and "static" not in tokens:
        namespace = _dotted(context, written[0])
        context.facts.define(namespace, "wildcard", FILE, flags | PRIVATE, Import(namespace))
        return
    if alias is None:
        index = context.facts.define(STATIC_USING, "wildcard", FILE, flags)
    else:
        index = context.facts.define(context.text(alias), "alias", FILE, flags | ONLY_A_TYPE)
    own: Scope = kit.Scope(Frame(index))  # Its names are sought without the usings beside it.
    if written[0].type not in NAMED_TYPES:
        context.facts[index].detail.value = ClassOf(context.visit(written[0], own))
        return
    named = look_up_type(context, written[0], own)
    context.use(named.text, named.target, own, named.node, IMPORT, context.text(alias))
    context.facts[index].detail.value = ClassOf(instance_of(named)) if named.arguments else named.target


def _dotted(context: Context, name: Node | None) -> str:
    return "".join(context.text(name).split()).rpartition("::")[2].replace("@", "")
