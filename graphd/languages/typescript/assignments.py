"""Assignments."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr, First, Lambda, Member, MembersOf, either
from graphd.languages.kit import WRITE, Table, bounded, child
from graphd.languages.typescript.conditions import subject_of
from graphd.languages.typescript.conventions import WHOLE
from graphd.languages.typescript.exports import export_assigned, export_whole, is_exports
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.jsdoc import doc_of, documented_type
from graphd.languages.typescript.names import names_a_definition
from graphd.languages.typescript.nodes import FUNCTIONS, assignment_chain, path_of
from graphd.languages.typescript.patterns import bind_local, destructure
from graphd.languages.typescript.prototypes import read_assigned_member
from graphd.languages.typescript.reassignments import forget_tests_of
from graphd.languages.typescript.state import Binding, Context, ReceiverField, Scope
from graphd.languages.typescript.values import THIS_POSITION, apply, shared

reads = Table()

_MAX_PATH_BYTES: Final = 200


@reads("assignment_expression", "augmented_assignment_expression")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = child(node, "left"), child(node, "right")
    if left is None or right is None:
        return None
    if node.start_byte < left.start_byte:  # TypeScript's grammar takes `using name = value` for an assignment
        is_awaited = context.source.endswith(b"await ", 0, node.start_byte)
        value = apply(context, "await using" if is_awaited else "using", context.visit(right, scope), scope, left)
        destructure(context, left, value, scope, bind_local)
        return None
    is_plain = node.type == "assignment_expression"
    if is_plain and _read_as_definition(context, node, left, right, scope):
        return None
    if left.type.endswith("_pattern"):
        value = context.visit(right, scope)
        destructure(context, left, value, scope, assign)
        return value
    takes_type_from_target = right.type in FUNCTIONS or right.type == "object"
    is_bound = left.type == "identifier" and scope.find(context.text(left)) is not None
    is_local = is_bound and not names_a_definition(context, left, scope)
    target = None if is_local and not takes_type_from_target else visit_used(context, left, scope, WRITE)
    if left.type == "subscript_expression" and right.type in FUNCTIONS and context.spells(left, b".prototype["):
        with context.facts.uses.muted():  # `A.prototype[name] = function () {}` has an `A` for its `this`.
            target = Lambda((*[None] * THIS_POSITION, context.visit(left.named_children[0], scope)), None)
    value = context.visit_as(right, scope, target if takes_type_from_target else None)
    if is_plain or context.text(child(node, "operator")) in ("??=", "||=", "&&="):
        assign(context, left, value, scope)
    return value


@reads("update_expression")
def _update(context: Context, node: Node, scope: Scope) -> None:
    visit_used(context, child(node, "argument"), scope, WRITE)


def assign(context: Context, target: Node, value: Expr, scope: Scope) -> None:
    subject = subject_of(context, target, scope)
    if context.state.narrowed:
        forget_tests_of(context, {path_of(context, target)}, scope)
    if isinstance(subject, Binding):
        if subject.is_open:
            detail = context.facts[subject.definition].detail
            detail.value = bounded(either(detail.value, value) if subject.assigned else value)
        if subject.is_open or subject.is_reassigned or not subject.is_set:
            subject.assigned += (shared(context, value),)
    elif subject is not None and subject.startswith(b"this.") and subject.count(b".") == 1 and scope.frame.class_index:
        _assign_to_receiver(context, target, value, scope)


def _assign_to_receiver(context: Context, target: Node, value: Expr, scope: Scope) -> None:
    state, owner, key = context.state, scope.frame.class_index, target.named_children[-1]
    if (declared := documented_type(context, doc_of(context, target), "type", scope)) is not None:
        context.define_field(key, owner, target, bounded(declared))
    # In JavaScript the first assignment declares the field. In TypeScript something else must have.
    new_field = ReceiverField(key, target if state.is_javascript else None)
    state.receiver_fields.setdefault((owner, context.text(key)), new_field).values.append(shared(context, value))


def _read_as_definition(context: Context, node: Node, left: Node, right: Node, scope: Scope) -> bool:
    """Read an assignment that defines an export or a member, if this one does."""
    if left.end_byte - left.start_byte > _MAX_PATH_BYTES or left.type not in ("member_expression", "identifier"):
        return False
    path, holder, key = path_of(context, left), child(left, "object"), child(left, "property")
    if holder is None and path != b"exports":
        return False
    targets, value = assignment_chain(context, right)
    parent = context.finder.parent(node)
    whole = parent if parent is not None and parent.type == "expression_statement" else node
    if is_exports(context, path, scope):
        if path == b"exports" and not targets:  # It only rebinds the name.
            return False
        export_whole(context, value, whole, scope)
        if targets and targets[0].type == "identifier":  # In `module.exports = a = value`, `a` holds the exports.
            assign(context, targets[0], First((Member(MembersOf(FILE), WHOLE), MembersOf(FILE))), scope)
        return True
    if holder is None or key is None:
        return False
    if is_exports(context, path_of(context, holder), scope):
        export_assigned(context, key, right, whole, scope)
        return True
    return not targets and read_assigned_member(context, holder, key, right, whole, scope)
