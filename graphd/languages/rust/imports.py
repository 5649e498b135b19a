"""`use`, `mod` and `extern crate`."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ONLY_A_TYPE, PRIVATE
from graphd.facts.expressions import ANY_SPACE, TYPES, Defined, Expr, Member, either, first_known, member_of
from graphd.languages import kit
from graphd.languages.kit import IMPORT, Table, child, first_part, parts
from graphd.languages.kit.context import MAX_DEPTH
from graphd.languages.rust import gates, paths
from graphd.languages.rust.attributes import attributes_of, module_paths
from graphd.languages.rust.generated import may_generate
from graphd.languages.rust.items import declare_children, visibility
from graphd.languages.rust.layout import STANDARD_CRATES
from graphd.languages.rust.paths import name_of
from graphd.languages.rust.state import Context, Frame, Items, Scope, find_macro, note
from graphd.languages.rust.tree import Declaration
from graphd.languages.rust.values import specifier

reads = Table()


class _Leaf(NamedTuple):
    """One path of a `use`."""

    segments: list[Node]
    alias: Node | None
    is_glob: bool


@reads("mod_item")
def _module(context: Context, node: Node, scope: Scope) -> None:
    name_node, body, frame = child(node, "name"), child(node, "body"), scope.frame
    if name_node is None or frame.is_template:
        context.visit(body, scope)
        return
    name, flags = name_of(context, name_node), visibility(node) | ONLY_A_TYPE
    attributes = attributes_of(context, node)
    files, conditions = module_paths(attributes), gates.conditions(context, attributes, scope)
    frame.items.names.add(name)
    if body is not None:
        index = context.facts.define(name, "namespace", scope.parent, flags)
        gates.note_conditions(context, index, conditions)
        gates.note_inner_conditions(context, index, body)
        inner = Frame(Items(index, frame.items, is_module=True), posixpath.join(frame.folder, files[0] or name))
        declare_children(context, body, kit.Scope(inner, index))
        return
    target = either(*(specifier("mod", name, frame.folder, file) for file in files))
    context.facts.define(name, "alias", scope.parent, flags, target)
    context.use(name, target, scope, name_node, IMPORT)
    for file in files:
        declaration = Declaration(name, frame.folder, file, scope.parent, not flags & PRIVATE, conditions)
        note(context, "modules", tuple(declaration))


@reads("extern_crate_declaration")
def _extern_crate(context: Context, node: Node, scope: Scope) -> None:
    crate, alias = child(node, "name"), child(node, "alias")
    if crate is None:
        return
    original, name = name_of(context, crate), name_of(context, alias or crate)
    target = specifier("crate") if original == "self" else specifier("extern", original)
    context.facts.define(name, "alias", scope.parent, visibility(node) | ONLY_A_TYPE, target)
    context.use(original, target, scope, crate, IMPORT, alias=name if alias else "")
    if "macro_use" in attributes_of(context, node).names:
        may_generate(context, "macro_use", crate, scope)
    if alias is not None:
        note(context, "crates", (name, original))


@reads("use_declaration")
def _use(context: Context, node: Node, scope: Scope) -> None:
    argument, items = child(node, "argument"), scope.frame.items
    is_absolute = context.bytes_of(argument).startswith(b"::")
    for segments, alias, is_glob in _leaves(argument, [], 0):
        flags, space = visibility(node), TYPES if is_glob else ANY_SPACE
        if len(segments) > 1 and segments[-1].type == "self":  # `a::{self}` takes only the module or type `a`.
            segments, flags, space = segments[:-1], flags | ONLY_A_TYPE, TYPES
        original = name_of(context, segments[-1])
        name = "*" if is_glob else name_of(context, alias or segments[-1])
        if name != name_of(context, segments[0]):  # `use log::log` leaves the crate's name in sight.
            items.names.add(name)
        if alias is not None:
            items.originals[name] = original
        if not flags & PRIVATE:
            note(context, "re_exports", original)
        index = context.facts.define(name, "wildcard" if is_glob else "alias", scope.parent, flags)
        context.postpone(_complete_use, context, index, segments, space, is_absolute, scope)


def _leaves(node: Node | None, prefix: list[Node], depth: int) -> Iterator[_Leaf]:
    if node is None or depth > MAX_DEPTH:
        return
    if node.type == "use_list":
        for part in parts(node):
            yield from _leaves(part, prefix, depth + 1)
    elif node.type == "scoped_use_list":
        yield from _leaves(child(node, "list"), prefix + _segments(child(node, "path")), depth + 1)
    else:
        path = first_part(node) if node.type in ("use_wildcard", "use_as_clause") else node
        if 0 < len(segments := prefix + _segments(path)) <= MAX_DEPTH:
            yield _Leaf(segments, child(node, "alias"), node.type == "use_wildcard")


def _segments(path: Node | None) -> list[Node]:
    backwards = []
    while path is not None and path.type == "scoped_identifier":
        backwards.append(child(path, "name"))
        path = child(path, "path")
    return [segment for segment in (path, *reversed(backwards)) if segment is not None]


def _complete_use(
    context: Context, index: int, segments: list[Node], space: int, is_absolute: bool, scope: Scope
) -> None:
    names = [name_of(context, segment) for segment in segments]
    spaces = [TYPES] * (len(names) - 1) + [space]
    if keywords := paths.leading_keywords(names):
        target = paths.relative_module(keywords, scope)
    elif is_absolute:
        target = paths.absolute_start(context, names[0], spaces[0])
    else:
        target = _use_start(context, names[0], spaces[0], scope)
    for position in range(len(keywords) or 1, len(names)):
        if position > len(keywords):
            paths.record_qualifier(context, names[position - 1], target, scope, segments[position - 1], IMPORT)
        target = member_of(target, names[position], spaces[position])
    definition = context.facts[index]
    definition.detail.value = target
    if names[0] not in STANDARD_CRATES and names[-1] not in paths.PATH_KEYWORDS and not context.state.is_library:
        alias = "" if definition.name in (names[-1], "*", "_") else definition.name
        context.use(names[-1], target, scope, segments[-1], IMPORT, alias)


def _use_start(context: Context, name: str, space: int, scope: Scope) -> Expr:
    if name in STANDARD_CRATES or context.state.is_library:
        return paths.path_start(name, scope)
    if space != TYPES and (macro := find_macro(scope, name)) is not None:
        return Defined(macro)
    return first_known(Member(specifier("2015"), name, space), paths.path_start(name, scope))
