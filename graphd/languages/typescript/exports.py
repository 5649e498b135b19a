"""Exports: the statement, and what CommonJS assigns to `exports`."""

from tree_sitter import Node

from graphd.facts.definitions import EXPORT_ONLY, LOCAL, NO_WILDCARD
from graphd.facts.expressions import FILE, Defined, Expr, Import, InstanceOf, Member, MembersOf, Name
from graphd.facts.sites import UNNAMED
from graphd.languages.kit import IMPORT, READ, WRITE, Table, bounded, child, first_part, has_token
from graphd.languages.typescript.classes import is_class, read_definition
from graphd.languages.typescript.conventions import WHOLE, key_of
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.functions import read_function
from graphd.languages.typescript.imports import erasure_of, export_of, listed_names
from graphd.languages.typescript.members import place_function
from graphd.languages.typescript.names import names_a_definition, use_property, use_undeclared
from graphd.languages.typescript.nodes import (
    FUNCTIONS_AND_CLASSES,
    FUNCTIONS_AND_METHODS,
    assignment_chain,
    entries,
    literal_in,
    loaded_specifier,
    path_of,
    property_name,
    string_value,
)
from graphd.languages.typescript.objects import define_object, holds_code
from graphd.languages.typescript.state import Binding, Context, Frame, Scope
from graphd.languages.typescript.values import in_any_space, required

reads = Table()


@reads("export_statement")
def _export(context: Context, node: Node, scope: Scope) -> None:
    first = first_part(node)
    if (declaration := child(node, "declaration")) is not None:
        context.visit(declaration, scope)
        name = context.text(child(declaration, "name"))
        # Overloads repeat `export default`.
        if name and has_token(node, "default") and name not in context.state.notes.get("unnamed", ()):
            _define_export(context, "default", Name(name, scope.parent), scope)
            _note_unnamed(context, name)
    elif (value := child(node, "value")) is not None:
        _export_unnamed(context, "default", value, node, scope)
    elif (source := child(node, "source")) is not None:
        _export_from(context, node, string_value(context, source), scope)
    elif first is not None and first.type == "export_clause":
        for local, outer in listed_names(first):
            name = property_name(context, outer)
            if (target := _renamed(context, local, _alias(name), scope)) is not None:
                _define_export(context, name, target, scope, erasure_of(context, node, outer))
            elif scope.find(context.text(local)) is None:  # Its definition may have gone.
                use_undeclared(context, local, scope)
    elif first is not None and has_token(node, "="):
        export_whole(context, first, node, scope)


def _export_from(context: Context, node: Node, specifier: str, scope: Scope) -> None:
    clause, module = node.named_children[0], Import(specifier)
    if clause.type == "export_clause":
        for original, outer in listed_names(clause):
            key, target = export_of(specifier, property_name(context, original))
            name = property_name(context, outer)
            _define_export(context, name, target, scope, erasure_of(context, node, outer))
            context.use(key, target, scope, original, IMPORT, _alias(name))
        return
    if clause.type == "namespace_export" and clause.named_children:
        _define_export(context, property_name(context, clause.named_children[-1]), module, scope)
    else:
        context.facts.define("", "wildcard", scope.parent, EXPORT_ONLY, module)
    context.use(key_of(specifier), module, scope, node, IMPORT)


def _alias(export: str) -> str:
    return UNNAMED if export == "default" else export


def _define_export(context: Context, name: str, value: Expr, scope: Scope, flags: int = 0) -> None:
    flags |= EXPORT_ONLY | (NO_WILDCARD if name in ("default", WHOLE) else 0)
    context.facts.define(name, "alias", scope.parent, flags, in_any_space(value))


def _note_unnamed(context: Context, name: str) -> None:
    context.state.note("unnamed", name)
    context.state.note("exported", name)


def _export_unnamed(context: Context, export: str, value: Node, whole: Node, scope: Scope) -> Expr:
    """Export something that its importers name as they please."""
    target = _renamed(context, value, UNNAMED, scope)
    if target is None:
        own_name = child(value, "name") if value.type in FUNCTIONS_AND_CLASSES else None
        name = context.text(own_name) if own_name else "default"
        target = Defined(_define_value(context, name, LOCAL | EXPORT_ONLY, own_name or whole, value, whole, scope))
        _note_unnamed(context, name)
    _define_export(context, export, target, context.state.module)
    return target


def _renamed(context: Context, value: Node, alias: str, scope: Scope) -> Expr:
    """What an export stands for, if it is only another name of something."""
    module, is_member = context.state.module, value.type == "member_expression"
    if (specifier := loaded_specifier(context, value.named_children[0] if is_member else value)) is not None:
        if (key := child(value, "property")) is not None:
            return use_property(context, required(specifier), key, scope, IMPORT, alias)
        context.use(key_of(specifier), required(specifier), module, value, IMPORT, alias)
        return required(specifier)
    if is_member:
        return visit_used(context, value, scope, READ, alias) if names_a_definition(context, value, scope) else None
    name = context.text(value) if value.type.endswith("identifier") else ""
    binding = scope.find(name) or scope.find_type(name)
    if binding is None or not binding.spelling or binding.is_copy:
        return None
    context.state.note("exported", name)
    is_imported = context.facts[binding.definition].kind in ("alias", "file")
    if alias == UNNAMED and not is_imported:
        context.state.note("unnamed", name)
    elif alias != binding.spelling:
        context.use(
            binding.spelling, in_any_space(binding.value), module, value, IMPORT if is_imported else READ, alias
        )
    return binding.value


def _define_value(context: Context, name: str, flags: int, key: Node, node: Node, whole: Node, scope: Scope) -> int:
    """Define the symbol for an exported expression."""
    facts, value = context.facts, literal_in(context, node)
    makes_class = is_class(context, name, value)
    if makes_class or value.type in FUNCTIONS_AND_METHODS:
        index = facts.define(name, "class" if makes_class else "function", FILE, flags)
        place_function(context, index, whole, key, value)
        if makes_class or value.type == "arrow_function" or not context.state.is_commonjs:
            read_definition(context, index, value, whole, scope)
        else:
            read_function(context, index, value, scope, Frame(this=MembersOf(FILE)))
        return index
    index = facts.define(name, "variable", FILE, flags)
    facts.place(index, whole, key)
    inner = scope.inside(index)
    is_object = holds_code(context, value, scope)
    held = InstanceOf(define_object(context, node, inner, index)) if is_object else context.visit(node, inner)
    facts[index].detail.value = bounded(held)
    return index


# CommonJS.


def is_exports(context: Context, path: bytes, scope: Scope) -> bool:
    state = context.state
    return state.is_commonjs and (path == b"module.exports" or (path == b"exports" and scope in state.top_scopes))


def export_whole(context: Context, value: Node, whole: Node, scope: Scope) -> None:
    """`module.exports = value`, or `export = value`."""
    if value.type == "object":
        export_properties(context, value, scope)
    else:
        context.facts.define("", "wildcard", FILE, EXPORT_ONLY, _export_unnamed(context, WHOLE, value, whole, scope))


def export_properties(context: Context, literal: Node, scope: Scope) -> None:
    for part, key, value in entries(literal):
        if key is None:
            context.facts.define("", "wildcard", FILE, EXPORT_ONLY, bounded(context.visit(value, scope)))
        elif value is not None and property_name(context, key):
            _export_property(context, key, value, part, scope)
        else:
            context.visit(key, scope)
            context.visit(value, scope)


def _export_property(context: Context, key: Node, value: Node, whole: Node, scope: Scope) -> None:
    name = property_name(context, key)
    if name == "__esModule":
        return
    if name == "default":
        _export_unnamed(context, name, value, whole, scope)
    elif (target := _renamed(context, value, name, scope)) is not None:
        _define_export(context, name, target, context.state.module)
    else:
        index = _define_value(context, name, EXPORT_ONLY, key, value, whole, scope)
        context.state.module.names[f"exports.{name}"] = Binding(definition=index)


def export_assigned(context: Context, key: Node, right: Node, whole: Node, scope: Scope) -> None:
    """`exports.key = right`. In `exports.a = exports.b = value`, `b` is a further name of `a`."""
    targets, value = assignment_chain(context, right)
    if value.type == "unary_expression":  # `exports.a = void 0` only reserves the name
        return
    _export_property(context, key, value, whole, scope)
    module, original = context.state.module, Member(MembersOf(FILE), context.text(key))
    for target in targets:
        other = child(target, "property")
        if other is not None and is_exports(context, path_of(context, target.named_children[0]), scope):
            _define_export(context, context.text(other), original, module)
            context.use(original.name, original, module, other, IMPORT, context.text(other))


def export_described(context: Context, arguments: list[Node], scope: Scope) -> None:
    """Given those of `Object.defineProperty`, which compilers write for an export."""
    name = string_value(context, arguments[1]) if len(arguments) == 3 and arguments[1].type == "string" else ""
    if name not in ("", "__esModule") and is_exports(context, path_of(context, arguments[0]), scope):
        context.facts.define(name, "field", FILE, EXPORT_ONLY)


def export_chained(context: Context, targets: list[Node], name: Node, scope: Scope) -> None:
    """In `var name = exports.a = value`, export what `name` names."""
    for target in targets:
        path, key = path_of(context, target), child(target, "property")
        holder, _, _ = path.rpartition(b".")
        if path == b"module.exports":
            export_whole(context, name, name, scope)
        elif key is not None and is_exports(context, holder, scope):
            _export_property(context, key, name, name, scope)
        elif path != b"exports":
            visit_used(context, target, scope, WRITE)


def join_exports(context: Context) -> None:
    """What is assigned to `module.exports` takes the properties that are assigned to that afterwards."""
    top_level = [definition for definition in context.facts.definitions if definition.parent == FILE]
    names = {definition.name for definition in top_level if definition.name and not definition.flags & LOCAL}
    if WHOLE in names and len(names) > 1:
        _define_export(context, WHOLE, MembersOf(FILE), context.state.module)
