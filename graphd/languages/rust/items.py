"""Lists of items: in a file, a module, a block, or the arguments of a macro.

An item is defined at once. What it says of other names is postponed until all of these are known.
"""

from itertools import pairwise
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    IN_MODULE,
    IN_PACKAGE,
    IN_PARENT_MODULE,
    NO_WILDCARD,
    PRIVATE,
    STATIC,
    WRAPPED,
    Kind,
)
from graphd.facts.names import words
from graphd.languages.kit import Table, child, first_part
from graphd.languages.rust.attributes import Attributes, attributes_of, flags_of, read_attributes
from graphd.languages.rust.gates import branch_conditions
from graphd.languages.rust.generated import may_generate, record_invocation
from graphd.languages.rust.macros import macro_arguments, macro_name, use_invoked_macro
from graphd.languages.rust.paths import name_of
from graphd.languages.rust.state import Context, Items, Scope, item_scope, with_frame
from graphd.languages.rust.tokens import MAX_MACRO_DEPTH, overwrite, parse_again, read_tokens

STATIC_WRAPPERS: Final = {"lazy_static": "LazyLock", "thread_local": "LocalKey", "task_local": "LocalKey"}
"""By the ending of a macro's name, the type in which it puts each static written inside it."""
_ITEMS: Final = words(
    b"associated_type const_item enum_item extern_crate_declaration foreign_mod_item function_item"
    b" function_signature_item impl_item macro_definition mod_item static_item struct_item trait_item type_item"
    b" union_item use_declaration"
)
_ITEM_KEYWORDS: Final = words(b"const enum fn impl mod static struct trait type union use")
_RESTRICTIONS: Final = {
    "self": PRIVATE | IN_MODULE | NO_WILDCARD,
    "super": PRIVATE | IN_PARENT_MODULE,
    "crate": PRIVATE | IN_PACKAGE,
}
_IN_SOME_MODULE: Final = PRIVATE | IN_PARENT_MODULE | IN_PACKAGE
"""`pub(in path)` reaches at least as far as the one, and at most as far as the other."""

reads = Table()
reads.constants({"visibility_modifier attribute_item inner_attribute_item": None})


def visibility(item: Node) -> int:
    return visibility_of(first_part(item))


def visibility_of(modifier: Node | None) -> int:
    if modifier is None or modifier.type != "visibility_modifier":
        return _RESTRICTIONS["self"]
    return _RESTRICTIONS.get(modifier.children[-2].type, _IN_SOME_MODULE) if modifier.child_count > 1 else 0


def static_wrapper(macro: str) -> str:
    return next((wrapper for ending, wrapper in STATIC_WRAPPERS.items() if macro.endswith(ending)), "")


def define_item(
    context: Context, node: Node, name: Node, kind: Kind, flags: int, scope: Scope, body: Node | None
) -> int:
    """Define and place a symbol, whose signature runs from its name to `body`."""
    frame, attributes = scope.frame, attributes_of(context, node)
    flags |= flags_of(attributes) | frame.macro_flags | (frame.member_flags or 0)
    if frame.member_flags is None or frame.member_flags & STATIC:  # A trait's members are as visible as the trait.
        flags |= visibility(node)
    elif context.facts[scope.parent].kind == "interface" and _is_required(node, attributes):
        flags |= ABSTRACT
    index = context.facts.define(name_of(context, name), kind, scope.parent, flags)
    signature = context.source[name.start_byte : node.end_byte if body is None else body.start_byte]
    if b"async " in context.source[node.start_byte : name.start_byte]:  # It is part of the result's type.
        signature = b"async " + signature
    context.facts.place(index, node, name, signature, attributes.first)
    if attributes.nodes:
        context.postpone(read_attributes, context, attributes, item_scope(scope, index))
    return index


def _is_required(member: Node, attributes: Attributes) -> bool:
    """Whether every impl has to supply a trait's member."""
    if "cfg" in attributes.names:
        return False
    if member.type == "const_item":
        return child(member, "value") is None
    return member.type in ("function_signature_item", "associated_type")


@reads("declaration_list")
def declare_children(context: Context, node: Node, scope: Scope) -> None:
    _declare(context, node.named_children, scope)


def _declare(context: Context, nodes: list[Node], scope: Scope) -> None:
    attributes: list[Node] = []
    for node in nodes:
        if node.is_extra and not node.is_error:
            continue
        if node.type == "attribute_item":
            attributes.append(node)
            continue
        if attributes:
            context.state.attributes[node.id], attributes = attributes, []
        if node.type in _ITEMS:
            context.visit(node, scope)
        elif (invocation := _invocation_in(node)) is not None:
            _declare_in_macro(context, invocation, scope)
        elif node.is_error:
            context.postpone(declare_children, context, node, scope)
        else:
            context.postpone(context.visit, node, scope)


def _invocation_in(statement: Node) -> Node | None:
    node = first_part(statement) if statement.type == "expression_statement" else statement
    return node if node is not None and node.type == "macro_invocation" else None


def declare_block_items(context: Context, nodes: list[Node], scope: Scope) -> list[Node]:
    """Declare a block's items in its scope, as all of it sees them, and return its statements."""
    has_statics = context.state.has_static_macros and any(_defines_statics(context, node) for node in nodes)
    if not has_statics and _ITEMS.isdisjoint([node.type for node in nodes]):
        return nodes
    items, statements, attributes = [], [], []
    for node in nodes:
        if node.type == "attribute_item":
            attributes.append(node)
            continue
        if node.type in _ITEMS or _defines_statics(context, node):
            items += [*attributes, node]
        else:
            statements.append(node)
        attributes = []
    # In a block that a type holds, such as an array's length, they must not become the type's members.
    is_in_code = context.facts[scope.parent].kind in ("function", "method", "variable")
    parent = scope.parent if is_in_code else scope.frame.items.index
    scope.frame = replace(scope.frame, items=Items(parent, scope.frame.items, is_module=False))
    inner = with_frame(scope, member_flags=None)
    inner.holder = inner.parent = parent
    _declare(context, items, inner)
    return statements


def _defines_statics(context: Context, statement: Node) -> bool:
    invocation = _invocation_in(statement)
    return invocation is not None and bool(static_wrapper(macro_name(context, invocation)))


def _declare_in_macro(context: Context, invocation: Node, scope: Scope) -> None:
    """A macro where an item may stand: what parses as items in its arguments is taken for items."""
    name, arguments, frame = macro_name(context, invocation), macro_arguments(invocation), scope.frame
    groups = [] if arguments is None or frame.macro_depth >= MAX_MACRO_DEPTH else [arguments]
    if name in ("cfg_if", "cfg_select", "cfg_match"):
        groups = [branch for group in groups for branch in group.named_children if context.text(branch)[:1] == "{"]
    roots = [_parse_as_items(context, group) for group in groups]
    if not any(roots):
        _record_generator(context, invocation, scope)
        context.postpone(context.visit, invocation, scope)
        return
    # Any other macro may put its items to a use that cannot be seen.
    only_declares = name.startswith(("cfg", "feature", "if_")) or static_wrapper(name)
    flags = frame.macro_flags if only_declares else ENTRY
    inner = with_frame(scope, macro_name=name, macro_flags=flags, macro_depth=frame.macro_depth + 1)
    if not only_declares:
        _record_generator(context, invocation, scope)
    context.postpone(use_invoked_macro, context, invocation, scope)
    for group, root in zip(groups, roots, strict=True):
        unparsed = [group] if root is None else [node for node in root.named_children if node.is_error]
        for node in unparsed:
            tokens = [token for token in group.children if node.start_byte <= token.start_byte < node.end_byte]
            context.postpone(read_tokens, context, tokens, inner)
        if root is not None:
            chosen_by = (
                (*frame.conditions, *branch_conditions(context, group)) if name == "cfg_if" else frame.conditions
            )
            items = [node for node in root.named_children if not node.is_error]
            _declare(context, items, with_frame(inner, conditions=chosen_by) if chosen_by else inner)


def _record_generator(context: Context, invocation: Node, scope: Scope) -> None:
    if scope.frame.is_template:
        return
    record_invocation(context, invocation, scope)
    if scope.frame.member_flags is not None:  # It may give the impl or the trait any member.
        context.facts[scope.parent].flags |= WRAPPED
        may_generate(context, scope.frame.self_name, invocation, scope)


def _parse_as_items(context: Context, group: Node) -> Node | None:
    tokens = group.children[1:-1]
    if not any(token.type in _ITEM_KEYWORDS or token.type == "!" for token in tokens):
        return None
    for token, following in pairwise(tokens):
        if token.type == "static" and context.text(following) == "ref":  # as `lazy_static!` spells it
            overwrite(context, following.start_byte, following.end_byte)
    root = parse_again(context, tokens[0], tokens[-1])
    nodes = root.named_children
    has_expressions = any(node.type == "expression_statement" and not _invocation_in(node) for node in nodes)
    has_whole_item = any(node.type in _ITEMS and child(node, "body") for node in nodes)
    return root if has_whole_item or not (root.has_error or has_expressions) else None


@reads("foreign_mod_item")
def _extern_block(context: Context, node: Node, scope: Scope) -> None:
    context.visit_field(node, "body", scope)
