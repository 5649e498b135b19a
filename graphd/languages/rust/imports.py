"""`use`, `mod` and `extern crate`."""

import posixpath
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from graphd.facts.definitions import NO_WILDCARD, PRIVATE
from graphd.facts.expressions import ANY_SPACE, TYPES, Defined, Expr, Member, either
from graphd.languages.rust.attributes import NO_ATTRIBUTES, Attributed, Attributes
from graphd.languages.rust.layout import STANDARD_CRATES
from graphd.languages.rust.paths import PATH_KEYWORDS, first, first_child, leading_keywords, member, specifier
from graphd.languages.rust.scope import Items, Scope
from graphd.languages.rust.tree import Declaration
from graphd.languages.spaces import ONLY_A_TYPE
from graphd.languages.walker import MAX_DEPTH, parts


class Imports(Attributed):
    def __init__(self, source: bytes, is_library: bool) -> None:
        super().__init__(source, is_library)
        self.leading: dict[int, Attributes] = {}
        """The attributes of each item, by the id of its node."""
        self.notes: dict[str, list[Any]] = {}

    def note(self, key: str, value: Any) -> None:
        self.notes.setdefault(key, []).append(value)

    def visibility(self, node: Node) -> int:
        start = first_child(node)
        if start is None or start.type != "visibility_modifier":
            return PRIVATE | NO_WILDCARD
        return PRIVATE if start.child_count > 1 else 0

    def declare(self, nodes: list[Node], scope: Scope) -> None:
        """Define items. What they say of other names is postponed until all of these are known."""
        attributes: list[Node] = []
        for node in nodes:
            if node.type == "attribute_item":
                attributes.append(node)
            elif not node.is_extra or node.is_error:
                if attributes:
                    self.leading[node.id] = self.attributes(attributes)
                    attributes = []
                self.declare_item(node, scope)

    def declare_item(self, node: Node, scope: Scope) -> None:
        self.visit(node, scope)

    def on_mod_item(self, node: Node, scope: Scope) -> Expr:
        name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name_node is None or scope.is_template:
            return self.visit(body, scope)
        name, flags = self.name(name_node), self.visibility(node) | ONLY_A_TYPE
        paths = self.leading.pop(node.id, NO_ATTRIBUTES).paths
        scope.items.names.add(name)
        if body is not None:
            index = self.facts.define(name, "namespace", scope.owner, flags)
            folder = posixpath.join(scope.folder, paths[0] or name)
            self.declare(body.named_children, Scope(Items(index, scope.items, True), index, folder=folder))
            return None
        target = either(*(specifier("mod", name, scope.folder, path) for path in paths))
        self.facts.define(name, "alias", scope.owner, flags, target)
        self.facts.use(name, target, "imports", scope.owner, name_node)
        for path in paths:
            self.note("modules", tuple(Declaration(name, scope.folder, path, scope.owner, not flags & PRIVATE)))
        return None

    def on_extern_crate_declaration(self, node: Node, scope: Scope) -> Expr:
        crate, renamed = node.child_by_field_name("name"), node.child_by_field_name("alias")
        if crate is None:
            return None
        original, name = self.name(crate), self.name(renamed or crate)
        target = specifier("crate") if original == "self" else specifier("extern", original)
        self.facts.define(name, "alias", scope.owner, self.visibility(node) | ONLY_A_TYPE, target)
        self.facts.use(original, target, "imports", scope.owner, crate, alias=name if renamed else "")
        if renamed is not None:
            self.note("crates", (name, original))
        return None

    def on_use_declaration(self, node: Node, scope: Scope) -> Expr:
        flags = self.visibility(node)
        is_absolute = (argument := node.child_by_field_name("argument")) is not None and self.text(argument)[:2] == "::"
        for segments, renamed, is_glob in self._leaves(argument, [], 0):
            only_the_module = len(segments) > 1 and segments[-1].type == "self"
            if only_the_module:
                del segments[-1]
            words = [self.name(each) for each in segments]
            name = "*" if is_glob else self.name(renamed) if renamed is not None else words[-1]
            if name != words[0]:
                scope.items.names.add(name)
            if renamed is not None:
                scope.items.originals[name] = words[-1]
            if not flags & PRIVATE:
                self.note("re_exports", words[-1])
            own_flags = flags | ONLY_A_TYPE if only_the_module else flags
            index = self.facts.define(name, "wildcard" if is_glob else "alias", scope.owner, own_flags)
            space = TYPES if is_glob or only_the_module else ANY_SPACE
            self.postpone(self._complete_import, index, segments, space, is_absolute, scope)
        return None

    def _leaves(
        self, node: Node | None, prefix: list[Node], depth: int
    ) -> Iterator[tuple[list[Node], Node | None, bool]]:
        """Each path of a `use`, with its new name and whether it is a glob."""
        if node is None or depth > MAX_DEPTH:
            return
        if node.type == "use_list":
            for each in parts(node):
                yield from self._leaves(each, prefix, depth + 1)
        elif node.type == "scoped_use_list":
            longer = prefix + self._segments(node.child_by_field_name("path"))
            yield from self._leaves(node.child_by_field_name("list"), longer, depth + 1)
        else:
            is_glob = node.type == "use_wildcard"
            path = next(iter(parts(node)), None) if is_glob or node.type == "use_as_clause" else node
            if 0 < len(segments := prefix + self._segments(path)) <= MAX_DEPTH:
                yield segments, node.child_by_field_name("alias"), is_glob

    @staticmethod
    def _segments(node: Node | None) -> list[Node]:
        found = []
        while node is not None and node.type == "scoped_identifier":
            found.append(node.child_by_field_name("name"))
            node = node.child_by_field_name("path")
        return [each for each in (node, *reversed(found)) if each is not None]

    def _complete_import(self, index: int, segments: list[Node], space: int, is_absolute: bool, scope: Scope) -> None:
        words = [self.name(each) for each in segments]
        if keywords := leading_keywords(words):
            target = self.relative_module(keywords, scope)
        else:
            target = self._import_start(words[0], TYPES if words[1:] else space, is_absolute, scope)
        for position in range(len(keywords) or 1, len(words)):
            if words[position - 1][:1].isupper():
                self.record(words[position - 1], target, "imports", scope, segments[position - 1])
            target = member(target, words[position], space if position == len(words) - 1 else TYPES)
        definition = self.facts.definitions[index]
        definition.detail.value = target
        if words[0] not in STANDARD_CRATES and words[-1] not in PATH_KEYWORDS and not self.is_library:
            alias = "" if definition.name in (words[-1], "*", "_") else definition.name
            self.facts.use(words[-1], target, "imports", scope.owner, segments[-1], alias=alias)

    def _import_start(self, name: str, space: int, is_absolute: bool, scope: Scope) -> Expr:
        if is_absolute:
            return self.absolute(name, space)
        if name in STANDARD_CRATES or self.is_library:
            return self.path_start(name, scope)
        if space != TYPES and (macro := scope.items.macro(name)) is not None:
            return Defined(macro)
        return first(Member(specifier("2015"), name, space), self.path_start(name, scope))
