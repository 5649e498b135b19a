"""The package, the imports, type aliases and the annotations of a whole file."""

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, LOCAL, ONLY_A_TYPE, TYPE_ALIAS
from graphd.facts.expressions import FILE, TYPES, Defined, Expr, First, Import, Lookup, Member, Name
from graphd.languages.kit import IMPORT, Table, child, has_token
from graphd.languages.kotlin.modifiers import declared_flags, jvm_name_in, read_annotation, read_modifiers
from graphd.languages.kotlin.names import PLATFORM, UNBOUND
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of, parts_of
from graphd.languages.kotlin.types import read_type_parameters, written_type

reads = Table()


def _dotted(node: Node) -> list[Node]:
    return parts_of(part_of(node, "qualified_identifier"), "identifier")


@reads("package_header")
def _package(context: Context, node: Node, scope: Scope) -> None:
    context.state.package = ".".join([name_of(context, name) for name in _dotted(node)])


@reads("import")
def _import(context: Context, node: Node, scope: Scope) -> None:
    nodes = _dotted(node)
    if not nodes:
        return
    names, is_wildcard = [name_of(context, name) for name in nodes], has_token(node, "*")
    alias = name_of(context, part_of(node, "identifier")) or names[-1]
    if context.state.is_library:  # The stub gives Java's classes their names in Kotlin.
        context.facts.define(alias, "alias", FILE, value=Lookup(PLATFORM, None, ".".join(names)))
        return
    # Capitals say where the package ends.
    capitalised = (position for position, name in enumerate(names) if position and name[:1].isupper())
    start = next(capitalised, len(names) - (not is_wildcard))
    target: Expr = Import(".".join(names[:start]))
    for position in range(start, len(names)):
        name = names[position]
        target = Member(target, name)
        if position == start:
            # A file may import the members of its own private class.
            is_own = position < len(names) - 1 + is_wildcard and ".".join(names[:start]) == context.state.package
            target = First((target, Name(name, FILE, TYPES) if is_own else Lookup(UNBOUND, None, name)))
        is_renamed = position == len(names) - 1 and alias != name
        context.use(name, target, scope, nodes[position], IMPORT, alias=alias if is_renamed else "")
        if position < len(names) - 1 + is_wildcard:  # The code that uses its members need never name it.
            context.use(name, target, scope, nodes[position])
    if is_wildcard:
        context.facts.define("", "wildcard", FILE, LOCAL, target)
    else:
        context.facts.define(alias, "alias", FILE, LOCAL, target)


@reads("file_annotation")
def _file_annotation(context: Context, node: Node, scope: Scope) -> None:
    read_annotation(context, node, scope)
    if name := jvm_name_in(context, node):  # the class in which Java finds the file's functions
        index = context.facts.define(name, "type", FILE, ONLY_A_TYPE | TYPE_ALIAS | ENTRY, Defined(FILE))
        context.facts.place(index, node, node)


@reads("type_alias")
def _type_alias(context: Context, node: Node, scope: Scope) -> None:
    name_node = child(node, "type")
    if name_node is None:
        return
    name = name_of(context, name_node)
    index = context.facts.define(name, "type", scope.parent, TYPE_ALIAS)
    context.facts.place(index, node, name_node, context.source[name_node.end_byte : node.end_byte])
    inner, alias = scope.inside(index), context.facts[index]
    alias.flags |= ONLY_A_TYPE | declared_flags(context, read_modifiers(context, node, inner), name, scope.parent)
    read_type_parameters(context, node, part_of(node, "type_parameters"), inner)
    alias.detail.value = written_type(context, node, inner)
