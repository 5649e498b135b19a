"""A file's package clause and its imports."""

from tree_sitter import Node

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import FILE, Import
from graphd.languages.go import constraints
from graphd.languages.go.state import Context, Scope
from graphd.languages.go.vocabulary import NAMED, is_plain_standard
from graphd.languages.kit import Table, child, first_part

reads = Table()


@reads("package_clause")
def read_package_clause(context: Context, node: Node, scope: Scope) -> None:
    notes = context.state.notes
    if not notes["package"]:
        notes["package"] = context.text(first_part(node))
        notes["constraint"] = constraints.in_header(context.source[: node.start_byte].decode(errors="replace"))


@reads("import_spec")
def read_import(context: Context, node: Node, scope: Scope) -> None:
    state = context.state
    alias, path = child(node, "name"), context.text(child(node, "path")).strip('"`')
    if not path:
        return
    if path == "embed":  # Other paths are no mentions. By this one, the files that embed others are found.
        context.visit_field(node, "path", scope)
    if alias is None:
        state.notes["imports"].append(path)
        name = path.rpartition("/")[2]
        package = state.packages.setdefault(name, Import(NAMED + name))
    else:
        package = state.packages[context.text(alias)] = Import(path)
        if alias.type == "dot":
            context.facts.define("*", "wildcard", FILE, LOCAL, package)
    if is_plain_standard(path):
        state.packages_without_generics.add(package)
