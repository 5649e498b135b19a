"""Imports and exports, and the extraction of a whole file."""

import re
from typing import Any, Final

from tree_sitter import Node

from graphd.facts import definitions as d
from graphd.facts.expressions import FILE, Expr, Import, Member, MembersOf, Name
from graphd.facts.packed import PackedFacts
from graphd.languages.nodes import has_token
from graphd.languages.typescript.blocks import Blocks
from graphd.languages.typescript.conventions import implied_names, key_of
from graphd.languages.typescript.jsdoc import TYPED_TAG
from graphd.languages.typescript.names import default_of, first_part, in_any_space, required
from graphd.languages.typescript.scope import Binding, Scope
from graphd.languages.walker import parts

_COMMONJS: Final = re.compile(rb"exports\b(?:\.|\s*=[^=]|\s*,\s*\{)")
_QUOTED_NAME: Final = re.compile(rb"""["']([A-Za-z_$][\w$]*)["']""")
_RUNNERS: Final = {
    "vitest": "vitest",
    "@jest/globals": "jest",
    "node:test": "node",
    "bun:test": "bun",
    "@playwright/test": "playwright",
}


def extract(source: bytes, dialect: str) -> PackedFacts:
    if dialect != "js":
        return Extractor(source, dialect).extract()
    # Types in comments, and Flow's, take TypeScript's grammar, which reads nearly all JavaScript.
    is_annotated = b"@flow" in source or TYPED_TAG.search(source) is not None
    first = Extractor(source, "annotated" if is_annotated else "js")
    second = Extractor(source, "js" if is_annotated else "annotated") if first.root.has_error else first
    return (first if second.root.has_error else second).extract()


class Extractor(Blocks):
    def extract(self) -> PackedFacts:
        statements, scope = self.root.named_children, self.module
        has_exports = any(each.type == "export_statement" for each in statements)
        imports = [each for each in statements if each.type == "import_statement"]
        self.is_commonjs = not has_exports and _COMMONJS.search(self.source) is not None
        is_script = not (has_exports or imports or self.is_commonjs or b"require(" in self.source)
        scope.is_ambient = is_script or self.dialect == "declarations"
        if self.is_commonjs:
            scope.names["exports"] = Binding(MembersOf(FILE))
        for statement in imports:
            self._import(statement, scope)
        self.hoist(statements, scope)
        if self.has_tags:
            self.define_typedefs([each for each in statements if each.type == "comment"], scope)
        for statement in statements:
            if statement.type != "import_statement":
                self.visit(statement, scope)
        self.run_postponed()
        self.join_exports()
        self.define_receiver_fields()
        self.settle_early_reads()
        if b"](" in self.source:  # It calls something by a computed name.
            self.facts.quoted.update(name.decode() for name in _QUOTED_NAME.findall(self.source))
        notes: dict[str, Any] = {**self.notes, **({"is_script": True} if is_script else {})}
        if runner := next((each for module, each in _RUNNERS.items() if self._loads(module)), None):
            notes["runner"] = runner
        self.facts.notes = notes or None
        return self.pack(implied_names(self.source))

    def _loads(self, module: str) -> bool:
        name = module.encode()
        return name in self.source and re.search(rb"(?:from |require\()." + re.escape(name), self.source) is not None

    def _import(self, node: Node, scope: Scope) -> None:
        clause = first_part(node)
        source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
        if clause is None or source is None:
            return
        specifier = self.string(source)
        if clause.type == "import_require_clause":
            self._bind_imported(clause.named_children[0], key_of(specifier), required(specifier), scope)
        elif clause.type == "import_clause":
            self._bind_clause(clause, specifier, scope)
        else:
            self.facts.use(key_of(specifier), Import(specifier), "imports", scope.source, source)

    on_import_statement = _import

    def _bind_clause(self, clause: Node, specifier: str, scope: Scope) -> None:
        key = key_of(specifier)
        for part in parts(clause):
            if part.type == "identifier":
                self._bind_imported(part, key, default_of(specifier), scope)
            elif part.type == "namespace_import" and part.named_children:
                self._bind_imported(part.named_children[-1], key, required(specifier), scope)
                scope.names[self.text(part.named_children[-1])].specifier = specifier
            else:
                for name, local in self._listed(part):
                    self._bind_imported(local, *_export_of(specifier, self.key(name)), scope)

    def _listed(self, clause: Node) -> list[tuple[Node, Node]]:
        """Each name in the braces of an import or an export, with the name that it is given."""
        pairs = [
            (each.child_by_field_name("name"), each.child_by_field_name("alias")) for each in clause.named_children
        ]
        return [(name, alias or name) for name, alias in pairs if name is not None]

    def _bind_imported(self, node: Node, key: str, target: Expr, scope: Scope, exported: bool = False) -> None:
        name = self.text(node)
        definition = self.facts.definitions[self.declare(name, "alias", scope)]
        definition.detail.value = target
        definition.flags = 0 if exported else definition.flags | d.LOCAL
        self.facts.use(key, target, "imports", scope.source, node, alias=name if name != key else "")

    def on_import_alias(self, node: Node, scope: Scope) -> None:
        name, path = node.named_children[0], node.named_children[-1]
        with self.facts.muted():
            target = in_any_space(self.type_named(path, scope))
        is_exported = node.parent is not None and node.parent.type == "export_statement"
        self._bind_imported(name, self.text(path).rpartition(".")[2], target, scope, is_exported)

    def on_export_statement(self, node: Node, scope: Scope) -> None:
        declaration, value, source = (node.child_by_field_name(each) for each in ("declaration", "value", "source"))
        first = first_part(node)
        if declaration is not None:
            self.visit(declaration, scope)
            name = declaration.child_by_field_name("name")
            if name is not None and has_token(node, "default") and self.text(name) not in self.notes.get("unnamed", ()):
                self.define_export("default", Name(self.text(name), scope.definition), scope)
                self.note("unnamed", self.text(name))
                self.note("exported", self.text(name))
        elif value is not None:
            self.export_unnamed("default", value, node, scope)
        elif source is not None:
            self._export_from(node, self.string(source), scope)
        elif first is not None and first.type == "export_clause":
            for name, outer in self._listed(first):
                if (target := self.exported_name(name, _alias(self.key(outer)), scope)) is not None:
                    self.define_export(self.key(outer), target, scope)
        elif first is not None and has_token(node, "="):
            self.export_whole(first, node, scope)

    def _export_from(self, node: Node, specifier: str, scope: Scope) -> None:
        clause, module = node.named_children[0], Import(specifier)
        if clause.type == "export_clause":
            for name, outer in self._listed(clause):
                key, target = _export_of(specifier, self.key(name))
                self.define_export(self.key(outer), target, scope)
                self.facts.use(key, target, "imports", scope.source, name, alias=_alias(self.key(outer)))
            return
        if clause.type == "namespace_export" and clause.named_children:
            self.define_export(self.key(clause.named_children[-1]), module, scope)
        else:
            self.facts.define("", "wildcard", scope.definition, d.EXPORT_ONLY, module)
        self.facts.use(key_of(specifier), module, "imports", scope.source, node)

    def on_ambient_declaration(self, node: Node, scope: Scope) -> None:
        body = first_part(node)
        if body is None or body.type != "statement_block":
            self.visit_children(node, scope)
            return
        # `declare global`
        start = len(self.facts.definitions)
        inner = Scope(self.module)
        inner.is_top = inner.is_ambient = True
        self.block(body.named_children, inner)
        for definition in self.facts.definitions[start:]:
            definition.flags |= d.ENTRY | d.NO_WILDCARD
            if definition.parent == FILE:
                self.note("globals", definition.name)


def _export_of(specifier: str, name: str) -> tuple[str, Expr]:
    """The name under which a use of another module's export is indexed, and the export."""
    return (key_of(specifier), default_of(specifier)) if name == "default" else (name, Member(Import(specifier), name))


def _alias(name: str) -> str:
    return d.UNNAMED if name == "default" else name
