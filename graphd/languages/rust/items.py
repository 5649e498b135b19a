"""A whole file: its blocks, its macros, and the items that macros hold."""

from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.definitions import ENTRY
from graphd.facts.expressions import FILE, Expr
from graphd.facts.names import words
from graphd.facts.packed import PackedFacts
from graphd.languages.rust.macros import MAX_MACRO_DEPTH
from graphd.languages.rust.paths import first_child
from graphd.languages.rust.scope import Items, Scope
from graphd.languages.rust.templates import Templates
from graphd.languages.walker import parts

_ITEMS: Final = words(
    b"associated_type const_item enum_item extern_crate_declaration foreign_mod_item function_item"
    b" function_signature_item impl_item macro_definition mod_item static_item struct_item trait_item type_item"
    b" union_item use_declaration"
)
_ITEM_KEYWORDS: Final = words(b"const enum fn impl mod static struct trait type union use")
_STATIC_WRAPPERS: Final = {"lazy_static": "LazyLock", "thread_local": "LocalKey", "task_local": "LocalKey"}


def _wrapper(macro_name: str) -> str:
    return next((wrapper for ending, wrapper in _STATIC_WRAPPERS.items() if macro_name.endswith(ending)), "")


class Extractor(Templates):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(source, is_library)
        self._has_static_macros = any(name.encode() in source for name in _STATIC_WRAPPERS)

    def extract(self, implied_names: Iterable[str]) -> PackedFacts:
        self.declare(self.root.named_children, Scope(Items(FILE, None, True)))
        self.run_postponed()
        self.facts.notes = self.notes or None
        return self.pack(implied_names)

    def declare_item(self, node: Node, scope: Scope) -> None:
        if node.type in _ITEMS:
            self.visit(node, scope)
        elif (macro := self._macro_of(node)) is not None:
            self._declare_inside(macro, scope)
        elif node.is_error:
            self.postpone(self.declare, node.named_children, scope)
        else:
            self.postpone(self.visit, node, scope)

    @staticmethod
    def _macro_of(statement: Node) -> Node | None:
        node = first_child(statement) if statement.type == "expression_statement" else statement
        return node if node is not None and node.type == "macro_invocation" else None

    def on_foreign_mod_item(self, node: Node, scope: Scope) -> Expr:
        return self.visit(node.child_by_field_name("body"), scope)

    def on_declaration_list(self, node: Node, scope: Scope) -> Expr:
        self.declare(node.named_children, scope)
        return None

    def on_block(self, node: Node, scope: Scope) -> Expr:
        hint = self.hint(node)
        scope = scope.nested()
        nodes = parts(node)
        kinds = [each.type for each in nodes]
        if not _ITEMS.isdisjoint(kinds) or self._may_hold_statics(node):
            nodes = self._declare_among(nodes, scope)
        if not nodes:
            return None
        for each in nodes[:-1]:
            self.visit(each, scope)
        last = nodes[-1]
        # An `if` or a `match` at the end is parsed as a statement, although it is the block's value.
        if last.type == "expression_statement" and last.child_count == 1:
            last = last.children[0]
        return self.expecting(last, scope, hint)

    def _may_hold_statics(self, block: Node) -> bool:
        return self._has_static_macros and any(map(self._defines_statics, block.named_children))

    def _defines_statics(self, statement: Node) -> bool:
        macro = self._macro_of(statement)
        return macro is not None and bool(_wrapper(self.last_word(macro.child_by_field_name("macro"))))

    def _declare_among(self, nodes: list[Node], scope: Scope) -> list[Node]:
        """Declare a block's items, which all of it sees, and return its statements."""
        is_class = self.facts.definitions[scope.owner].kind not in ("function", "method", "variable")
        scope.items = Items(scope.items.index if is_class else scope.owner, scope.items, False)
        items, statements, attributes = [], [], []
        for node in nodes:
            if node.type == "attribute_item":
                attributes.append(node)
                continue
            if node.type in _ITEMS or self._defines_statics(node):
                items += [*attributes, node]
            else:
                statements.append(node)
            attributes = []
        self.declare(items, replace(scope, owner=scope.items.index, member_flags=None))
        return statements

    def _declare_inside(self, macro: Node, scope: Scope) -> None:
        """A macro where an item may stand: what reads as items in it is taken for items."""
        name = self.last_word(macro.child_by_field_name("macro"))
        group = next((each for each in macro.named_children if each.type == "token_tree"), None)
        groups = [] if group is None or scope.macro_depth >= MAX_MACRO_DEPTH else [group]
        if name in ("cfg_if", "cfg_select", "cfg_match"):
            groups = [inner for each in groups for inner in each.named_children if self.text(inner)[:1] == "{"]
        is_conditional = name.startswith(("cfg", "feature", "if_")) or bool(_wrapper(name))
        inner = replace(
            scope,
            macro_depth=scope.macro_depth + 1,
            macro_name=name,
            wrapper=_wrapper(name),
            item_flags=scope.item_flags if is_conditional else ENTRY,
        )
        roots = [self._as_items(each) for each in groups]
        if not any(roots):
            self.postpone(self.visit, macro, scope)
            return
        self.postpone(self.macro_call, macro, scope)
        for each, root in zip(groups, roots, strict=True):
            if root is None or root.has_error:
                self.postpone(self._read_what_is_left, each, root, inner)
            if root is not None:
                self.declare([node for node in root.named_children if not node.is_error], inner)

    def _as_items(self, group: Node) -> Node | None:
        tokens = group.children[1:-1]
        kinds = [each.type for each in tokens]
        if _ITEM_KEYWORDS.isdisjoint(kinds) and "!" not in kinds:
            return None
        for kind, token in zip(kinds, tokens[1:], strict=False):
            if kind == "static" and self.text(token) == "ref":
                self.overwrite(token)
        root = self.parse_again(tokens[0], tokens[-1], 1)
        nodes = root.named_children
        is_clean = not root.has_error and all(
            each.type != "expression_statement" or self._macro_of(each) for each in nodes
        )
        return (
            root
            if is_clean or any(each.type in _ITEMS and each.child_by_field_name("body") for each in nodes)
            else None
        )

    def _read_what_is_left(self, group: Node, root: Node | None, scope: Scope) -> None:
        errors = [group] if root is None else [each for each in root.named_children if each.is_error]
        for error in errors:
            span = range(error.start_byte, error.end_byte)
            self.read_tokens([each for each in group.children if each.start_byte in span], scope)
