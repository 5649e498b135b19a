"""Namespaces, imports, and the names of classes, functions and constants."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import (
    ANY_SPACE,
    CALLABLES,
    FILE,
    NOTHING,
    TYPES,
    VALUES,
    ClassOf,
    Defined,
    Expr,
    First,
    Import,
    Member,
    Name,
    This,
)
from graphd.languages import kit
from graphd.languages.php.state import Context, Scope
from graphd.languages.php.vocabulary import TENTATIVE, declared_as

NAME_KINDS: Final = frozenset({"name", "qualified_name", "relative_name"})
PROBE: Final = kit.Usage("references", "probe")
"""PHP does not load the class, or allows for the member to be missing."""
_IMPORT: Final = kit.Usage("imports", "probe")
_SPACES: Final = {"function": CALLABLES, "const": VALUES}
_OWN_CLASSES: Final = frozenset({"self", "static", "parent"})

reads = kit.Table()
reads.constants({"declare_directive named_label_statement goto_statement comment php_tag": NOTHING})


@reads("namespace_definition")
def _namespace(context: Context, node: Node, scope: Scope) -> None:
    context.state.namespace, context.state.imports = context.text(kit.child(node, "name")), {}
    context.visit_field(node, "body", scope)


@reads("namespace_use_declaration")
def _imports(context: Context, node: Node, scope: Scope) -> None:
    group = kit.child(node, "body")
    prefix = "".join(f"{context.text(part)}\\" for part in node.named_children if part.type == "namespace_name")
    kind = context.text(kit.child(node, "type"))
    for clause in (group or node).named_children:
        if clause.type != "namespace_use_clause" or (written := kit.first_part(clause)) is None:
            continue
        own_kind = context.text(kit.child(clause, "type"))
        kind = kind if group else own_kind or kind  # in `use function a, b` it stands in the first clause
        space = _SPACES.get((own_kind or kind).lower(), TYPES)
        qualified, alias = (prefix + context.text(written)).lstrip("\\"), context.text(kit.child(clause, "alias"))
        target = declared_as(qualified, space)
        context.state.imports[space, (alias or target.name).lower()] = qualified
        context.use(target.name, target, scope, last_name(written), _IMPORT, alias)
        if context.state.has_one_namespace:
            context.state.aliases.add(alias or target.name)
            context.facts.define(alias or target.name, "alias", FILE, LOCAL | ANY_SPACE & ~space, target)


def declare(context: Context, name: str) -> None:
    """Say that the file has a class, a function or a constant of this name in the present namespace."""
    namespaces = context.state.declared.setdefault(name, [])
    if context.state.namespace not in namespaces:
        namespaces.append(context.state.namespace)


def last_name(node: Node) -> Node:
    return node.named_child(node.named_child_count - 1) or node if node.named_child_count else node


def is_own(context: Context, receiver: Node | None) -> bool:
    is_a_word = receiver is not None and receiver.type in ("variable_name", "relative_scope")
    return is_a_word and context.text(receiver) in ("$this", "self", "static")


def resolved(context: Context, written: str, space: int) -> Expr:
    """What a name that is not `self`, `static` or `parent` stands for."""
    state = context.state
    first, slash, rest = written.partition("\\")
    if not first:
        return declared_as(rest, space)
    imported = state.imports.get((TYPES if slash else space, first.lower()))
    if state.has_one_namespace and not slash and (not imported or written in state.aliases):
        return Name(written, FILE, space)
    if imported:
        return declared_as(imported + slash + rest, space)
    if slash or space == TYPES or not state.namespace:
        inside = rest if slash and first.lower() == "namespace" else written
        return declared_as(f"{state.namespace}\\{inside}".lstrip("\\"), space)
    return First((Member(Import(TENTATIVE + state.namespace), written, space), declared_as(written, space)))


def class_named(context: Context, written: str, scope: Scope, node: Node, usage: kit.Usage | None) -> Expr:
    """The class as a value. With `usage`, its use is recorded at `node`."""
    if (word := written.lower()) not in _OWN_CLASSES:
        target = resolved(context, written, TYPES)
        if usage is not None:
            context.use(written.rpartition("\\")[2], target, scope, last_name(node), usage)
        return target
    owner = scope.frame.owner
    if owner is None:
        return None
    target = owner.parent if word == "parent" else Defined(owner.index)
    if usage is not None and usage.role == "construct" and usage.shape is not None and not owner.is_trait:
        name = target.name if isinstance(target, Member | Name) else context.facts[owner.index].name
        context.use(name, target, scope, node, usage)
    return ClassOf(This(owner.index)) if word == "static" or (word == "self" and owner.is_trait) else target


def class_at(context: Context, node: Node | None, scope: Scope, usage: kit.Usage = kit.READ) -> Expr:
    """For a place where a bare name is a class, and where a variable may hold an object or the name of a class."""
    if node is not None and (node.type in NAME_KINDS or node.type == "relative_scope"):
        return class_named(context, context.text(node), scope, node, usage)
    return context.visit(node, scope)


@reads(*NAME_KINDS)
def constant_or_function(context: Context, node: Node, scope: Scope, usage: kit.Usage = kit.READ) -> Expr:
    written = context.text(node)
    if written.startswith("__") and written.isupper():
        return NOTHING
    target = resolved(context, written, VALUES if usage is kit.READ else CALLABLES)
    context.use(written.rpartition("\\")[2], target, scope, last_name(node), usage)
    return target
