"""Assignments and imports, which at the top level and in a class define names that other files can see."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, TYPE_VARIABLE
from graphd.facts.expressions import FILE, ClassOf, Defined, Expr, Import, InstanceOf, Member
from graphd.languages.builder import bounded
from graphd.languages.nodes import has_token
from graphd.languages.python.names import kinds, visibility
from graphd.languages.python.scope import Scope
from graphd.languages.python.statements import Statements, unpacked
from graphd.languages.walker import parts

_TYPE, _ASSIGNMENT, _IDENTIFIER = kinds("type"), kinds("assignment"), kinds("identifier")
_PATTERNS: Final = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


class Variables(Statements):
    def on_assignment(self, node: Node, scope: Scope) -> Expr:
        children = node.named_children
        targets, annotation_node = children[:1], None
        right: Node | None = children[-1]
        if len(children) != 2 or children[1].kind_id in _TYPE:
            annotation_node, right = node.child_by_field_name("type"), node.child_by_field_name("right")
        while right is not None and right.kind_id in _ASSIGNMENT:
            targets.append(right.named_children[0])
            right = right.child_by_field_name("right")
        if scope.kind == "module" and any(each.type == "identifier" or each.type in _PATTERNS for each in targets):
            self._define_variables(node, targets, annotation_node, right, scope)
            return None
        declared = annotation_node and self.annotation(annotation_node, scope)
        value = self.visit(right, scope)
        for target in targets:
            if target.kind_id not in _IDENTIFIER:
                self.assign(target, value, scope, declared)
            elif scope.kind == "class":
                self._define_field(target, declared, value, scope)
            else:
                if declared is not None:
                    scope.annotated[self.text(target)] = declared
                self.bind(target, value, scope)
        return value

    def _define_field(self, target: Node, declared: Expr, value: Expr, scope: Scope) -> None:
        name = self.text(target)
        if scope.definition in self.enums and not name.startswith("_") and not isinstance(value, Defined | None):
            declared = InstanceOf(Defined(scope.definition))
        if declared is not None:
            scope.annotated[name] = declared
            self.define(name, "field", scope, 0, declared)
        elif isinstance(value, Defined) and self.facts.definitions[value.index].kind == "method":
            self.define(name, "alias", scope, 0, value)
            original = self.facts.definitions[value.index].name
            self.facts.use(original, value, "references", scope.source, target, alias=name)
        else:
            self.bind(target, value, scope)

    def _define_variables(
        self, node: Node, targets: list[Node], annotation_node: Node | None, right: Node | None, scope: Scope
    ) -> None:
        names = [each for target in targets for each, _ in _leaves(target, None) if each.type == "identifier"]
        indices = {each: self._variable(each, node, annotation_node) for each in names}
        scope.source = next(iter(indices.values()), FILE)
        flags, declared, value = self._typed_value(annotation_node, right, scope)
        for index in list(indices.values())[1:]:  # the right side belongs to each name that it is given to
            scope.source = index
            self.visit(right, scope)
        scope.source = FILE
        for target, share in (leaf for each in targets for leaf in _leaves(each, value)):
            if target not in indices:
                self.assign(target, share, scope)
                continue
            name, definition = self.text(target), self.facts.definitions[indices[target]]
            if declared is not None:
                scope.annotated[name] = declared
            definition.flags |= flags
            definition.detail.value = scope.annotated.get(name) or bounded(share)
            self.bind_named(name, Defined(indices[target]), name, scope)
            if name == "__all__":
                self.facts.exports = []
                self.extend_exports(right)

    def _variable(self, name_node: Node, statement: Node, annotation_node: Node | None) -> int:
        name = self.text(name_node)
        is_special = name.startswith("__") and name.endswith("__")
        index = self.facts.define(name, "variable", FILE, visibility(name) | (ENTRY if is_special else 0))
        signature = (
            b"" if annotation_node is None else self.source[annotation_node.start_byte : annotation_node.end_byte]
        )
        self.facts.place(index, statement, name_node, signature)
        return index

    def _typed_value(self, annotation_node: Node | None, right: Node | None, scope: Scope) -> tuple[int, Expr, Expr]:
        """A variable's flags, declared type and value, where the value may itself be a type."""
        declared = self.annotation(annotation_node, scope)
        if right is None:
            return 0, declared, None
        is_declared_alias = annotation_node is not None and self.text(annotation_node).endswith("TypeAlias")
        if is_declared_alias or (declared is None and self._is_a_type(right)):
            return 0, None, ClassOf(self.annotation(right, scope))
        maker = self.last_name(right.named_children[0]) if right.type == "call" else ""
        if maker not in ("TypeVar", "NewType"):
            return 0, declared, self.visit(right, scope)
        self.named(right.named_children[0], scope, "calls")
        limits = []
        for argument in parts(right.named_children[-1])[1:]:
            if argument.type != "keyword_argument":
                limits.append(self.annotation(argument, scope))
            elif self.text(argument.named_children[0]) in ("bound", "default"):
                limits.append(self.annotation(argument.named_children[-1], scope))
        limit = limits[0] if limits else None
        return (TYPE_VARIABLE, None, limit) if maker == "TypeVar" else (0, None, ClassOf(limit))

    def _is_a_type(self, node: Node) -> bool:
        while node.type == "binary_operator" and has_token(node, "|"):
            node = node.named_children[0]
            name = self.last_name(node)
            if name in ("str", "int", "bytes") or (name[:1].isupper() and not name.isupper()):
                return True
        if node.type != "subscript":
            return False
        head = node.named_children[0]
        origin = self.origins.get(self.text(head).partition(".")[0], "")
        return (
            bool(self.special_form(head)) or self.text(head) in ("list", "dict", "set") or origin.startswith("typing")
        )

    def on_augmented_assignment(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope)
        if scope.kind == "module" and self.text(node.named_children[0]) == "__all__":
            self.extend_exports(node.named_children[-1])

    def extend_exports(self, node: Node | None) -> None:
        """Add the strings of a display to `__all__`. Anything computed makes the list unknown."""
        waiting = [] if node is None else [node]
        for each in waiting:
            if self.facts.exports is None:
                return
            if each.type == "string":
                self.facts.exports += [self.text(content) for content in each.named_children[1:-1]]
            elif each.type in (
                "list",
                "tuple",
                "expression_list",
                "binary_operator",
                "parenthesized_expression",
                "argument_list",
            ):
                waiting += parts(each)
            else:
                self.facts.exports = None

    def on_import_statement(self, node: Node, scope: Scope) -> None:
        for name_node, alias in self._imported(node):
            dotted = "".join(self.text(name_node).split())
            first = dotted.partition(".")[0]
            self._use_module(dotted, name_node, scope)
            self._bind_import(alias or first, Import(dotted if alias else first), "", dotted if alias else first, scope)

    def on_import_from_statement(self, node: Node, scope: Scope) -> None:
        module_node = node.child_by_field_name("module_name")
        if module_node is None:
            return
        module = Import("".join(self.text(module_node).split()))
        self._use_module(module.specifier, module_node, scope)
        if any(each.type == "wildcard_import" for each in node.named_children):
            self.facts.define("", "wildcard", FILE, 0, module)
            self.has_wildcard = True
        for name_node, alias in self._imported(node):
            name = self.text(name_node)
            target = Member(module, name)
            is_global = scope.kind != "function" or (alias or name) in scope.outside
            self.facts.use(name, target, "imports", scope.source, name_node, alias=alias if is_global else "")
            self._bind_import(alias or name, target, name, f"{module.specifier}.{name}", scope)

    def on_future_import_statement(self, node: Node, scope: Scope) -> None:
        pass

    def _imported(self, node: Node) -> Iterator[tuple[Node, str]]:
        for each in node.children_by_field_name("name"):
            if each.type == "aliased_import":
                yield each.named_children[0], self.text(each.named_children[-1])
            else:
                yield each, ""

    def _use_module(self, specifier: str, node: Node, scope: Scope) -> None:
        if name := specifier.rpartition(".")[2]:
            self.facts.use(name, Import(specifier), "imports", scope.source, node)

    def _bind_import(self, name: str, target: Expr, spelling: str, origin: str, scope: Scope) -> None:
        self.origins.setdefault(name, origin)
        if scope.kind != "function":
            self.define(name, "alias", scope, 0, target)
        elif scope.outside.get(name) == "global":
            self.facts.define(name, "alias", FILE, visibility(name), target)
        else:
            self.bind_named(name, target, spelling, scope)


def _leaves(target: Node, value: Expr) -> list[tuple[Node, Expr]]:
    waiting, leaves = [(target, value)], []
    for node, held in waiting:
        if node.type == "list_splat_pattern":
            waiting += [(each, held) for each in parts(node)]
        elif node.type in _PATTERNS:
            waiting += unpacked(node, held)
        else:
            leaves.append((node, held))
    return leaves
