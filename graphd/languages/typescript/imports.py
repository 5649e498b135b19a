"""Import statements."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ERASED, LOCAL, Definition
from graphd.facts.expressions import Expr, First, Import, Lookup, Member
from graphd.languages.kit import IMPORT, Table, child, first_part, parts
from graphd.languages.typescript.conventions import (
    AS_DEFAULT,
    AUTO_IMPORT,
    GLOBAL_COMPONENT,
    UNLESS_FOREIGN,
    WHOLE,
    key_of,
)
from graphd.languages.typescript.names import declare, type_named
from graphd.languages.typescript.nodes import parent_kind, property_name, string_value
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.values import in_any_space, required

reads = Table()

_OF_NUXT: Final = {"#imports": AUTO_IMPORT, "#components": GLOBAL_COMPONENT}
_TYPE_ONLY: Final = re.compile(rb"(?:im|ex)port type\s*[{*]|[\s{,]type [\w$]+(?: as [\w$]+)?\Z")


@reads("import_statement")
def read_import(context: Context, node: Node, scope: Scope) -> None:
    clause = first_part(node)
    source = child(node, "source") or (clause and child(clause, "source"))
    if clause is None or source is None:
        return
    specifier = string_value(context, source)
    if clause.type == "import_require_clause":
        _bind(context, clause.named_children[0], key_of(specifier), required(specifier), scope)
    elif clause.type == "import_clause":
        for part in parts(clause):
            _bind_part(context, node, part, specifier, scope)
    else:
        context.use(key_of(specifier), Import(specifier), scope, source, IMPORT)


def _bind_part(context: Context, statement: Node, part: Node, specifier: str, scope: Scope) -> None:
    if part.type == "identifier":
        _bind(context, part, *export_of(specifier, "default"), scope).flags |= erasure_of(context, statement, part)
    elif part.type == "namespace_import" and part.named_children:
        local = part.named_children[-1]
        _bind(context, local, key_of(specifier), required(specifier), scope)
        scope.names[context.text(local)].specifier = specifier
    else:
        for original, local in listed_names(part):
            definition = _bind(context, local, *export_of(specifier, property_name(context, original)), scope)
            definition.flags |= erasure_of(context, statement, local)


@reads("import_alias")
def _import_alias(context: Context, node: Node, scope: Scope) -> None:
    """`import Name = Space.Inner`"""
    name, path = node.named_children[0], node.named_children[-1]
    with context.facts.uses.muted():
        target = in_any_space(type_named(context, path, scope))
    is_exported = parent_kind(context, node) == "export_statement"
    _bind(context, name, context.text(path).split(".")[-1], target, scope, is_exported)


def _bind(context: Context, local: Node, key: str, target: Expr, scope: Scope, is_exported: bool = False) -> Definition:
    """`key` is the name under which the import is indexed."""
    name = context.text(local)
    definition = context.facts[declare(context, name, "alias", scope)]
    definition.detail.value = target
    definition.flags = 0 if is_exported else definition.flags | LOCAL
    context.use(key, target, scope, local, IMPORT, alias=name if name != key else "")
    return definition


def erasure_of(context: Context, statement: Node, name: Node) -> int:
    """ERASED for a name in an import or an export, if `type` stands ahead of it or of them all."""
    return ERASED if _TYPE_ONLY.search(context.source, statement.start_byte, name.end_byte) else 0


def listed_names(clause: Node) -> list[tuple[Node, Node]]:
    """Each name in the braces of an import or an export, with the name that it is given."""
    return [(name, child(item, "alias") or name) for item in clause.named_children if (name := child(item, "name"))]


def export_of(specifier: str, name: str) -> tuple[str, Expr]:
    """The name under which a use of another module's export is indexed, and the export."""
    module = Import(specifier)
    if name == "default":
        return key_of(specifier), First(
            (Member(module, "default"), Member(module, WHOLE), Lookup(AS_DEFAULT, module, ""))
        )
    if specifier in _OF_NUXT:
        return name, First((Lookup(UNLESS_FOREIGN, module, name), Lookup(_OF_NUXT[specifier], None, name)))
    return name, Member(module, name)
