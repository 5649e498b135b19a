"""The assignments and calls with which JavaScript adds members to classes, functions and objects."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import STATIC, UNREACHABLE
from graphd.facts.expressions import FILE, Defined, InstanceOf, RecordOf, either
from graphd.languages.kit import INHERIT, bounded, child, field_parts, first_part
from graphd.languages.typescript.exports import export_properties, is_exports
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.names import function_scope, names_a_definition
from graphd.languages.typescript.nodes import FUNCTIONS, FUNCTIONS_AND_CLASSES, literal_in, path_of
from graphd.languages.typescript.objects import define_properties, define_property, holds_code
from graphd.languages.typescript.state import Binding, Context, Scope

_INHERITS: Final = (b"util.inherits", b"inherits", b"Object.setPrototypeOf")
_PROTOTYPE_OWNER: Final = re.compile(rb"(?<![\w$.])([A-Z_$][\w$]*)\.prototype\b")
_HEIR: Final = re.compile(rb"inherits\(([\w$]+)")


def names_with_prototypes(source: bytes) -> frozenset[str]:
    if b".prototype" not in source and b"inherits(" not in source:
        return frozenset()
    return frozenset(name.decode() for name in [*_PROTOTYPE_OWNER.findall(source), *_HEIR.findall(source)])


def read_assigned_member(context: Context, holder: Node, key: Node, right: Node, whole: Node, scope: Scope) -> bool:
    """Read `holder.key = right` as a definition, if it is one."""
    value = literal_in(context, right)
    path = path_of(context, holder).decode(errors="replace").removeprefix("module.")
    is_of_prototype = path.endswith(".prototype")
    binding = scope.find(path.removesuffix(".prototype"))
    class_index = _class_of(context, binding)
    if class_index and is_of_prototype:
        define_property(context, class_index, key, right, whole, scope)
    elif class_index and context.text(key) == "prototype":
        _replace_prototype(context, class_index, value, scope)
    elif path == "this" and value.type in FUNCTIONS and _is_in_javascript_constructor(context, scope):
        define_property(context, scope.frame.class_index, key, right, whole, scope)
    elif binding and not is_of_prototype and _is_code(context, value, scope) and _open(context, path, binding, scope):
        owner = binding.properties or class_index
        define_property(context, owner, key, right, whole, scope, flags=STATIC if class_index else 0)
    else:
        return False
    return True


def _class_of(context: Context, binding: Binding | None) -> int:
    return binding.definition if binding is not None and context.facts[binding.definition].kind == "class" else FILE


def _is_code(context: Context, value: Node, scope: Scope) -> bool:
    is_literal_code = value.type in FUNCTIONS_AND_CLASSES or holds_code(context, value, scope)
    return is_literal_code or names_a_definition(context, value, scope)


def _is_in_javascript_constructor(context: Context, scope: Scope) -> bool:
    function, frame = context.facts[scope.parent], scope.frame
    is_constructor = function.kind == "class" or function.name == "constructor"
    return context.state.is_javascript and is_constructor and frame.is_named and frame.class_index != FILE


def _open(context: Context, name: str, binding: Binding, scope: Scope) -> bool:
    """Make a place for the properties assigned to a name, if it can have one. Only the scope that made it may."""
    if binding not in (scope.names.get(name), function_scope(context, scope).names.get(name)):
        return False
    facts, state = context.facts, context.state
    definition = facts[binding.definition]
    if binding.properties or definition.kind == "class":
        return True
    if definition.kind == "function":
        binding.properties = facts.define(name, "namespace", definition.parent, definition.flags)
        state.functions_of_namespaces[binding.properties] = binding.definition
        if isinstance(binding.value, Defined):
            binding.value = either(binding.value, Defined(binding.properties))
    elif state.is_javascript and definition.kind == "variable":
        binding.properties = facts.define("", "anonymous", binding.definition, UNREACHABLE)
        held, added = definition.detail.value, InstanceOf(Defined(binding.properties))
        facts[binding.properties].detail.bases = (held,)
        definition.detail.value = added if held is None else either(added, held)
    elif state.is_javascript and binding.value == RecordOf((), ()):  # a local that starts as `{}`
        holder = facts.define(name, "field", scope.parent, UNREACHABLE)
        binding.properties = facts.define("", "anonymous", holder, UNREACHABLE)
        binding.value = InstanceOf(Defined(binding.properties))
    return binding.properties != FILE


def _replace_prototype(context: Context, index: int, value: Node, scope: Scope) -> None:
    """`A.prototype` is given a literal, `new B()` or `Object.create(B.prototype)`."""
    if value.type == "object":
        define_properties(context, index, value, scope)
        return
    base = child(value, "constructor")
    if base is None and context.source.startswith(b"Object.create(", value.start_byte) and value.named_children:
        base = first_part(value.named_children[-1])
    _inherit(context, index, base or value, scope)


def _inherit(context: Context, index: int, base: Node, scope: Scope) -> None:
    if base.type == "member_expression" and path_of(context, base).endswith(b".prototype"):
        base = base.named_children[0]
    named = visit_used(context, base, scope.inside(index), INHERIT)
    context.facts[index].detail.bases += (bounded(named and InstanceOf(named)),)


def read_extending_call(context: Context, statement: Node, scope: Scope) -> bool:
    """Read a call of `inherits`, `Object.assign` or the like, if it extends a class or `exports`."""
    if not context.source.startswith((*_INHERITS, b"Object.assign("), statement.start_byte):
        return False
    call = statement.named_children[0]
    arguments = field_parts(call, "arguments") if call.type == "call_expression" else []
    if len(arguments) != 2:
        return False
    target, added = arguments
    callee, path = path_of(context, call.named_children[0]), path_of(context, target)
    class_index = _class_of(context, scope.find(path.removesuffix(b".prototype").decode(errors="replace")))
    assigns_literal, is_prototype = callee == b"Object.assign" and added.type == "object", path.endswith(b".prototype")
    if assigns_literal and is_exports(context, path, scope):
        export_properties(context, added, scope)
    elif class_index and assigns_literal and is_prototype:
        define_properties(context, class_index, added, scope)
    elif class_index and callee in _INHERITS and (is_prototype or callee.endswith(b"inherits")):
        _inherit(context, class_index, added, scope)
    else:
        return False
    return True
