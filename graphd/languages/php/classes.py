"""Classes, interfaces, traits and enums, with their properties and constants."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    INFERRED,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    PER_CLASS,
    READ_ONLY,
    STATIC,
    TEST,
    UNREACHABLE,
    VARIANT,
    Kind,
)
from graphd.facts.expressions import (
    CALLABLES,
    FILE,
    NOTHING,
    Defined,
    Expr,
    InstanceOf,
    Lambda,
    Member,
    builtin,
    either,
    first_known,
)
from graphd.languages import kit
from graphd.languages.php.attributes import read_attributes
from graphd.languages.php.calls import read_arguments
from graphd.languages.php.docblocks import Docblock, docblock_of
from graphd.languages.php.functions import conditional_flags, modifier_flags, read_hooks
from graphd.languages.php.names import NAME_KINDS, class_at, declare
from graphd.languages.php.state import Class, Context, Frame, Scope
from graphd.languages.php.types import ANY_ARRAY
from graphd.languages.php.vocabulary import CALLS_COMPUTED_NAMES, TRAIT

_KINDS: Final[dict[str, tuple[Kind, int]]] = {
    "class_declaration": ("class", 0),
    "interface_declaration": ("interface", 0),
    "trait_declaration": ("class", ABSTRACT),
    "enum_declaration": ("class", STATIC),
}

reads = kit.Table()


@reads(*_KINDS)
def _class(context: Context, node: Node, scope: Scope) -> None:
    if (name := kit.child(node, "name")) is None:
        return
    (kind, flags), modifiers = _KINDS[node.type], modifier_flags(context, node)
    flags |= ONLY_A_TYPE | conditional_flags(node) | modifiers & ABSTRACT | (STATIC if modifiers & READ_ONLY else 0)
    declare(context, context.text(name))
    index = context.facts.define(context.text(name), kind, FILE, flags)
    docblock = _read_class(context, node, index, scope)
    header = b" ".join(context.bytes_of(part) for part in node.named_children if part.type.endswith("_clause"))
    context.facts.place(index, node, name, header, docblock.start)


@reads("anonymous_class")
def _anonymous(context: Context, node: Node, scope: Scope) -> Expr:
    index = context.facts.define("", "anonymous", scope.parent, UNREACHABLE)
    listed = next((part for part in node.named_children if part.type == "arguments"), None)
    shape = read_arguments(context, listed, scope).usage.shape
    _read_class(context, node, index, scope)
    has_constructor = any(one.flags & CONSTRUCTOR and one.parent == index for one in context.facts.definitions[index:])
    for clause in node.named_children:
        if clause.type == "base_clause" and not has_constructor:
            class_at(context, kit.first_part(clause), scope, kit.constructing(shape))
    return InstanceOf(Defined(index))


def _read_class(context: Context, node: Node, index: int, outer: Scope) -> Docblock:
    owner, definition = Class(index, is_trait=node.type == "trait_declaration"), context.facts[index]
    scope = outer.inside(index, Frame(outer.frame.flow, owner))
    docblock = docblock_of(context, node, scope)
    definition.flags |= (docblock.flags | read_attributes(context, node, scope)) & ~TEST
    members = kit.field_parts(node, "body")
    bases: list[Expr] = []
    for part in (*node.named_children, *members):
        if part.type in ("base_clause", "class_interface_clause", "use_declaration"):
            named = [
                class_at(context, one, scope, kit.INHERIT) for one in part.named_children if one.type in NAME_KINDS
            ]
            documented = docblock_of(context, part, scope) if part.type == "use_declaration" else docblock
            bases += [documented.bases.get(base) or InstanceOf(base) for base in named]
            if part.type == "base_clause" and named:
                owner.parent = named[0]
            elif part.type == "use_declaration":
                owner.has_traits = True
                _adaptations(context, part, scope, named)
    if node.type == "enum_declaration":
        bases.append(builtin("BackedEnum"))
    definition.detail.bases, owner.has_bases = tuple(bases), bool(bases)
    if owner.is_trait:
        context.facts.define(TRAIT, "field", index, UNREACHABLE)
    # Properties come first, since methods tell what the untyped ones hold.
    for member in sorted(members, key=lambda member: member.type == "method_declaration"):
        if member.type not in ("use_declaration", "comment"):
            context.visit(member, scope)
    _finish(context, owner, docblock)
    return docblock


def _finish(context: Context, owner: Class, docblock: Docblock) -> None:
    facts = context.facts
    for field in owner.untyped.values():
        if facts[field].detail.value == NOTHING:
            facts[field].detail.value = None
    if not (docblock.properties or docblock.methods or owner.calls_computed_names):
        return
    own = [one for one in facts.definitions[owner.index + 1 :] if one.parent == owner.index]
    if owner.calls_computed_names:
        facts.define(CALLS_COMPUTED_NAMES, "field", owner.index, UNREACHABLE)
        for method in own:
            method.flags |= ENTRY if method.kind == "method" and not method.flags & CONSTRUCTOR else 0
    # The magic members have types, but are no symbols. A real one that is inherited prevails.
    taken = {(one.name, one.kind) for one in own}
    for name, value in docblock.properties.items():
        if (name, "field") not in taken:
            facts.define(f"@{name}", "field", owner.index, ONLY_A_VALUE, value)
    for name, value in docblock.methods.items():
        if (name, "method") not in taken:
            facts.define(f"@{name}", "field", owner.index, ONLY_CALLABLE, Lambda((), value))


def _adaptations(context: Context, declaration: Node, scope: Scope, traits: list[Expr]) -> None:
    """`A::run insteadof B` and `run as start`."""
    for clause in (one for part in declaration.named_children if part.type == "use_list" for one in kit.parts(part)):
        if not (parts := kit.parts(clause)):
            continue
        *chosen, method = kit.parts(parts[0]) or parts[:1]
        name = context.text(method)
        source = class_at(context, chosen[0], scope) if chosen else either(*traits)
        is_renamed = clause.type == "use_as_clause" and parts[-1].type == "name" and len(parts) > 1
        alias = context.text(parts[-1]) if is_renamed else name
        context.facts.define(alias, "alias", scope.parent, ONLY_CALLABLE, Member(source, name, CALLABLES))
        context.use(name, Member(source, name, CALLABLES), scope, method, kit.READ, alias if is_renamed else "")
        for other in parts[1:] if clause.type == "use_instead_of_clause" else ():
            class_at(context, other, scope)


@reads("property_declaration")
def _properties(context: Context, node: Node, scope: Scope) -> None:
    docblock, written, owner = docblock_of(context, node, scope), kit.child(node, "type"), scope.frame.owner
    flags = ONLY_A_VALUE | modifier_flags(context, node) & ~(READ_ONLY | ABSTRACT) | docblock.flags
    flags |= read_attributes(context, node, scope) & ENTRY
    declared = context.visit(written, scope)
    elements = [part for part in node.named_children if part.type == "property_element"]
    for element in elements:
        variable = kit.child(element, "name")
        name = variable and kit.first_part(variable)
        if name is None or owner is None:
            continue
        default = (
            context.visit_field(element, "default_value", scope) if kit.child(element, "default_value") else NOTHING
        )
        documented = docblock.variables.get(context.text(name)) or docblock.variables.get("")
        value = first_known(documented, declared)
        index = context.facts.define(context.text(name), "field", owner.index, flags, value)
        whole, first = (node, docblock.start) if len(elements) == 1 else (element, None)
        context.facts.place_field(index, whole, name, context.bytes_of(written), first)
        if documented is None and (written is None or declared is ANY_ARRAY):
            context.facts[index].flags |= INFERRED
            context.facts[index].detail.value = kit.bounded(default)
            owner.untyped[context.text(name)] = index
    read_hooks(context, node, scope)


@reads("const_declaration")
def _constants(context: Context, node: Node, scope: Scope) -> None:
    flags = ONLY_A_VALUE | modifier_flags(context, node) | read_attributes(context, node, scope)
    elements = [part for part in node.named_children if part.type == "const_element"]
    for element in elements:
        name, *values = kit.parts(element) or [element]
        whole = node if len(elements) == 1 else element
        if scope.frame.owner is None:
            declare(context, context.text(name))
            index = context.define_symbol(name, "variable", FILE, whole, flags)
        else:
            index = context.define_field(name, scope.parent, whole, None, flags | PER_CLASS, kit.child(node, "type"))
        for value in values:
            context.facts[index].detail.value = kit.bounded(context.visit(value, scope.inside(index)))
    context.visit_field(node, "type", scope)


@reads("enum_case")
def _case(context: Context, node: Node, scope: Scope) -> None:
    if name := kit.child(node, "name"):
        flags = ONLY_A_VALUE | VARIANT | PER_CLASS | read_attributes(context, node, scope)
        context.define_field(name, scope.parent, node, InstanceOf(Defined(scope.parent)), flags)
        context.visit_field(node, "value", scope)
