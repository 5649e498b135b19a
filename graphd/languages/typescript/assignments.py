"""Assignments, which in JavaScript also define methods and exports."""

from typing import Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import FILE, Defined, Expr, First, InstanceOf, Lambda, Member, MembersOf, RecordOf, either
from graphd.languages.builder import bounded
from graphd.languages.typescript.annotations import THIS_POSITION
from graphd.languages.typescript.conventions import WHOLE, key_of
from graphd.languages.typescript.names import FUNCTIONS, FUNCTIONS_AND_METHODS, in_any_space, required
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.typescript.statements import Statements
from graphd.languages.walker import parts

_EXPORTS: Final = (b"module.exports", b"exports")
_INHERITS: Final = (b"util.inherits", b"inherits", b"Object.setPrototypeOf")
_MAX_PATH_BYTES: Final = 200


class Assignments(Statements):
    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return None
        if node.type == "assignment_expression" and self._defines(node, left, right, scope):
            return None
        if left.type.endswith("_pattern"):
            value = self.visit(right, scope)
            self.destructure(left, value, scope, self._assign)
            return value
        is_plain = left.type == "identifier" and not self.names_a_definition(left, scope)
        is_typed_by_it = right.type in FUNCTIONS or right.type == "object"
        held = None if is_plain and not is_typed_by_it else self.visit(left, scope)
        if left.type == "subscript_expression" and right.type in FUNCTIONS and b".prototype[" in self.path_of(left):
            with self.facts.muted():
                held = Lambda((*[None] * THIS_POSITION, self.visit(left.named_children[0], scope)), None)
        value = self.expect(right, scope, held if is_typed_by_it else None)
        if node.type == "assignment_expression" or self.text(node.children[1]) in ("??=", "||="):
            self._assign(left, value, scope)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def _assign(self, node: Node, value: Expr, scope: Scope) -> None:
        subject = (
            self.subject(node, scope)
            if node.type != "shorthand_property_identifier_pattern"
            else scope.find(self.text(node))
        )
        if subject in self.narrowed:
            self.narrowed = {key: held for key, held in self.narrowed.items() if key != subject}
        if isinstance(subject, Binding):
            if subject.is_open:
                detail = self.facts.definitions[subject.definition].detail
                detail.value = bounded(either(detail.value, value) if subject.assigned else value)
            if subject.is_open or not subject.is_set:
                subject.assigned.append(self.kept(value))
        elif (
            subject is not None
            and subject.startswith(b"this.")
            and subject.count(b".") == 1
            and scope.frame.class_index
        ):
            name, owner = subject[len(b"this.") :].decode(errors="replace"), scope.frame.class_index
            if (declared := self.commented_type(self.tags_of(node), "type", scope)) is not None:
                self.facts.define(name, "field", owner, 0, bounded(declared))
            self.receiver_fields.setdefault((owner, name), []).append(self.kept(value))

    def _defines(self, node: Node, left: Node, right: Node, scope: Scope) -> bool:
        """Read an assignment as a definition, if it is one."""
        if left.end_byte - left.start_byte > _MAX_PATH_BYTES or left.type not in ("member_expression", "identifier"):
            return False
        path = self.path_of(left)
        value = self.last_assigned(right)
        whole = node.parent if node.parent is not None and node.parent.type == "expression_statement" else node
        if self._is_exports(path, scope):
            if path == b"module.exports" or self.literal_in(right).type == "assignment_expression":
                self.export_whole(value, whole, scope)
                self._name_exports(right, scope)
                return True
            return False
        holder, key = left.child_by_field_name("object"), left.child_by_field_name("property")
        if holder is None or key is None:
            return False
        if self._is_exports(self.path_of(holder), scope):
            self.export_member(key, value if value.type != "unary_expression" else None, whole, scope)
            self._also_exported(right, key, scope)
            return True
        if self.literal_in(right) != value:
            return False
        name = self.path_of(holder).decode(errors="replace").removeprefix("module.")
        is_of_prototype = name.endswith(".prototype")
        binding = scope.find(name.removesuffix(".prototype"))
        if binding is not None and self._is_class(binding) and (is_of_prototype or path.endswith(b".prototype")):
            if is_of_prototype:
                self.add_member(binding.definition, key, right, whole, scope)
            elif value.type == "object":
                self.fill(binding.definition, value, scope)
            else:
                self._inherit_prototype(binding.definition, value, scope)
            return True
        if name == "this" and self.is_javascript and value.type in FUNCTIONS and self._is_constructing(scope):
            self.add_member(scope.frame.class_index, key, right, whole, scope)
            return True
        is_code = value.type in FUNCTIONS or value.type == "class" or self.gathers_functions(value, scope)
        if binding is None or is_of_prototype or not (is_code or self.names_a_definition(value, scope)):
            return False
        if owner := self._body_of(name, binding, scope):
            self.add_member(owner, key, right, whole, scope, flags=d.STATIC if self._is_class(binding) else 0)
        return bool(owner)

    def _is_exports(self, path: bytes, scope: Scope) -> bool:
        return (
            path in _EXPORTS
            and self.is_commonjs
            and (path != b"exports" or "exports" not in self.module.names or scope.is_top)
        )

    def _is_class(self, binding: Binding) -> bool:
        return self.facts.definitions[binding.definition].kind == "class"

    def _is_constructing(self, scope: Scope) -> bool:
        definition = self.facts.definitions[scope.definition]
        return (
            bool(scope.frame.class_index)
            and scope.frame.is_named
            and (definition.kind == "class" or definition.name == "constructor")
        )

    def _body_of(self, name: str, binding: Binding, scope: Scope) -> int:
        """Where the properties assigned to a name are defined, if the scope that has just made it assigns them."""
        if binding not in (scope.names.get(name), scope.of_function().names.get(name)):
            return FILE
        definition = self.facts.definitions[binding.definition]
        if binding.body or definition.kind == "class":
            return binding.body or binding.definition
        if definition.kind == "function":
            binding.body = self.facts.define(name, "namespace", definition.parent, definition.flags)
            self.holders[binding.body] = binding.definition
            if isinstance(binding.value, Defined):
                binding.value = either(binding.value, Defined(binding.body))
        elif self.is_javascript and definition.kind == "variable":
            binding.body = self.facts.define("", "anonymous", binding.definition, d.UNREACHABLE)
            held, added = definition.detail.value, InstanceOf(Defined(binding.body))
            self.facts.definitions[binding.body].detail.bases = (held,)
            definition.detail.value = added if held is None else either(added, held)
        elif self.is_javascript and binding.value == RecordOf((), ()):  # a local that starts as `{}`
            holder = self.facts.define(name, "field", scope.definition, d.UNREACHABLE)
            binding.body = self.facts.define("", "anonymous", holder, d.UNREACHABLE)
            binding.value = InstanceOf(Defined(binding.body))
        return binding.body

    def _inherit_prototype(self, index: int, value: Node, scope: Scope) -> None:
        """`A.prototype = Object.create(B.prototype)`, or `new B()`."""
        base = value.child_by_field_name("constructor")
        if base is None and self.source.startswith(b"Object.create(", value.start_byte) and value.named_children:
            base = next(iter(parts(value.named_children[-1])), None)
        self._inherit(index, base or value, scope)

    def _inherit(self, index: int, base: Node, scope: Scope) -> None:
        if base.type == "member_expression" and self.path_of(base).endswith(b".prototype"):
            base = base.named_children[0]
        named = self.named(base, Scope(scope, index), "inherits")
        self.facts.definitions[index].detail.bases += (bounded(named and InstanceOf(named)),)

    def on_expression_statement(self, node: Node, scope: Scope) -> None:
        if self.is_javascript and self.source.startswith((*_INHERITS, b"Object.assign("), node.start_byte):
            call = node.named_children[0]
            arguments = parts(call.named_children[-1]) if call.type == "call_expression" else []
            if len(arguments) == 2 and self._extends_by_call(
                self.path_of(call.named_children[0]), *arguments, scope=scope
            ):
                return
        if not self.assertion(node, scope):
            self.visit_children(node, scope)

    def _extends_by_call(self, callee: bytes, target: Node, other: Node, *, scope: Scope) -> bool:
        path = self.path_of(target)
        binding = scope.find(path.removesuffix(b".prototype").decode(errors="replace"))
        if callee == b"Object.assign" and self._is_exports(path, scope) and other.type == "object":
            self._export_members(other, scope)
        elif binding is None or not self._is_class(binding):
            return False
        elif callee == b"Object.assign" and path.endswith(b".prototype") and other.type == "object":
            self.fill(binding.definition, other, scope)
        elif callee in _INHERITS and (callee.endswith(b"inherits") or path.endswith(b".prototype")):
            self._inherit(binding.definition, other, scope)
        else:
            return False
        return True

    # CommonJS, and what it shares with `export default`.

    def also_assigned(self, value: Node, name: Node, scope: Scope) -> None:
        value = self.literal_in(value)
        while value.type == "assignment_expression":
            left, value = value.named_children[0], self.literal_in(value.named_children[-1])
            path, key = self.path_of(left), left.child_by_field_name("property")
            if path == b"module.exports":
                self.export_whole(name, name, scope)
            elif key is not None and self._is_exports(path.rpartition(b".")[0], scope):
                self.export_member(key, name, name, scope)
            elif path != b"exports":
                self.visit(left, scope)

    def _also_exported(self, value: Node, key: Node, scope: Scope) -> None:
        """In `exports.a = exports.b = value`, make `b` a further name of `a`."""
        value, name = self.literal_in(value), self.text(key)
        if self.last_assigned(value).type == "unary_expression":
            return
        while value.type == "assignment_expression":
            left, value = value.named_children[0], self.literal_in(value.named_children[-1])
            other = left.child_by_field_name("property")
            if other is not None and self._is_exports(self.path_of(left.named_children[0]), scope):
                target = Member(MembersOf(FILE), name)
                self.define_export(self.text(other), target, self.module)
                self.facts.use(name, target, "imports", FILE, other, alias=self.text(other))

    def _name_exports(self, value: Node, scope: Scope) -> None:
        """In `module.exports = a = value`, `a` holds the exports."""
        value = self.literal_in(value)
        if value.type == "assignment_expression" and value.named_children[0].type == "identifier":
            self._assign(value.named_children[0], First((Member(MembersOf(FILE), WHOLE), MembersOf(FILE))), scope)

    def export_whole(self, value: Node, whole: Node, scope: Scope) -> None:
        if value.type == "object":
            self._export_members(value, scope)
            return
        target = self.export_unnamed(WHOLE, value, whole, scope)
        self.facts.define("", "wildcard", FILE, d.EXPORT_ONLY, target)

    def join_exports(self) -> None:
        """What is assigned to `module.exports` takes the properties that are assigned to that afterwards."""
        top = self.facts.definitions[1:] if self.is_commonjs else []
        names = {each.name for each in top if each.parent == FILE and each.name and not each.flags & d.LOCAL}
        if WHOLE in names and len(names) > 1:
            self.define_export(WHOLE, MembersOf(FILE), self.module)

    def _export_members(self, literal: Node, scope: Scope) -> None:
        for each in parts(literal):
            key, value = self.entry(each)
            if key is not None and self.key(key):
                self.export_member(key, value, each, scope)
            elif key is None:
                self.facts.define("", "wildcard", FILE, d.EXPORT_ONLY, bounded(self.visit(value, scope)))
            else:
                self.visit(key, scope)
                self.visit(value, scope)

    def export_member(self, key: Node, value: Node | None, whole: Node, scope: Scope) -> None:
        name = self.key(key)
        if value is None or name == "__esModule":  # `exports.a = void 0` only reserves the name
            return
        if name == "default":
            self.export_unnamed(name, value, whole, scope)
        elif (target := self.exported_name(value, name, scope)) is not None:
            self.define_export(name, target, self.module)
        else:
            binding = self.module.names[f"exports.{name}"] = Binding()
            binding.definition = self._define_value(name, d.EXPORT_ONLY, key, value, whole, scope)

    def export_unnamed(self, export: str, value: Node, whole: Node, scope: Scope) -> Expr:
        """Export something that its importers name as they please."""
        target = self.exported_name(value, d.UNNAMED, scope)
        if target is None:
            own = value.child_by_field_name("name") if value.type in FUNCTIONS or value.type == "class" else None
            name = self.text(own) if own else "default"
            target = Defined(self._define_value(name, d.LOCAL | d.EXPORT_ONLY, own or whole, value, whole, scope))
            self.note("unnamed", name)
            self.note("exported", name)
        self.define_export(export, target, self.module)
        return target

    def exported_name(self, value: Node, alias: str, scope: Scope) -> Expr:
        """What an export stands for, if it is only another name of something."""
        inner = value.named_children[0] if value.type == "member_expression" else value
        if (specifier := self.specifier_loaded_by(inner)) is not None:
            if (key := value.child_by_field_name("property")) is not None:
                return self.member(required(specifier), key, scope, "imports", alias=alias)
            self.facts.use(key_of(specifier), required(specifier), "imports", FILE, value, alias=alias)
            return required(specifier)
        if value.type == "member_expression":
            return (
                self.named(value, scope, "references", alias=alias) if self.names_a_definition(value, scope) else None
            )
        name = self.text(value) if value.type.endswith("identifier") else ""
        binding = scope.find(name) or scope.find_type(name)
        if binding is None or not binding.spelling or binding.is_copy:
            return None
        self.note("exported", name)
        is_imported = self.facts.definitions[binding.definition].kind in ("alias", "file")
        if alias == d.UNNAMED and not is_imported:
            self.note("unnamed", name)
        elif alias != binding.spelling:
            kind: d.UseKind = "imports" if is_imported else "references"
            self.facts.use(binding.spelling, in_any_space(binding.value), kind, FILE, value, alias=alias)
        return binding.value

    def _define_value(self, name: str, flags: int, key: Node, node: Node, whole: Node, scope: Scope) -> int:
        value = node if node.type == "method_definition" else self.literal_in(node)
        is_class = value.type == "class" or self.is_constructor(name, value)
        is_function = value.type in FUNCTIONS_AND_METHODS
        index = self.facts.define(name, "class" if is_class else "function" if is_function else "variable", FILE, flags)
        if is_class or is_function:
            self.place_function(index, whole, key, value)
            if is_class or value.type == "arrow_function":
                self.define_body(index, value, whole, scope)
            else:
                self.function(index, value, scope, MembersOf(FILE) if self.is_commonjs else None)
            return index
        self.facts.place(index, whole, key)
        inner = Scope(scope, index)
        held = self.gathered(node, inner, index) if self.gathers_functions(value, scope) else self.visit(node, inner)
        self.facts.definitions[index].detail.value = bounded(held)
        return index
