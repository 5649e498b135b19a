"""Reads a component: its scripts as one module, and then the code that stands for its markup."""

import re
from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple, cast

from tree_sitter import Node

from graphd.facts.expressions import Defined, Expr, First, Index, TupleOf, builtin
from graphd.languages import kit
from graphd.languages.typescript import declarations, imports, names
from graphd.languages.typescript.components import astro_markup, svelte_markup, tags, vue_markup
from graphd.languages.typescript.components.astro import Astro
from graphd.languages.typescript.components.component import Component
from graphd.languages.typescript.components.framework import Framework
from graphd.languages.typescript.components.svelte import Svelte
from graphd.languages.typescript.components.vue import Vue
from graphd.languages.typescript.components.writer import ENTRIES, IF_DECLARED, TAG, Writer
from graphd.languages.typescript.jsdoc import TYPED_TAG, define_typedefs
from graphd.languages.typescript.members import define_receiver_fields
from graphd.languages.typescript.nodes import names_in, string_value
from graphd.languages.typescript.state import Binding, Context, Frame, Scope, State
from graphd.languages.typescript.syntax import grammar_of, parse, parse_javascript
from graphd.languages.typescript.values import element_of, shared


class _Format(NamedTuple):
    write: Callable[[bytes, bool], Writer]
    framework: type[Framework]


_FORMATS: Final = {
    "vue": _Format(vue_markup.write, Vue),
    "svelte": _Format(svelte_markup.write, Svelte),
    "astro": _Format(astro_markup.write, Astro),
}
_NAME: Final = re.compile(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+")
_TYPE_PARAMETER: Final = re.compile(rb"(?:^|,)\s*+(?:const\s++)?(\w++)\s*+(?=extends\b|[=,]|$)")


def read_component(text: bytes, format_name: str, table: kit.Table) -> Context:
    """All that is left to do with the result is to pack it."""
    chosen = _FORMATS[format_name]
    writer = chosen.write(text, False)
    dialect, root = _parse(writer)
    if root.has_error:
        writer = chosen.write(text, True)
        dialect, root = _parse(writer)
    state = State(dialect, is_javascript=dialect in ("js", "annotated"), module=kit.Scope(Frame()))
    state.has_jsdoc_types = dialect == "annotated" and TYPED_TAG.search(text) is not None
    context = kit.Context(_with_macros(table), grammar_of(dialect), bytes(writer.regions.code), state, root)
    context.stand_in(writer.regions)
    state.framework = framework = chosen.framework(Component.define(context), writer)
    _read(context, framework, writer)
    if state.is_javascript:
        state.notes["is_javascript"] = []
    context.facts.notes = dict(state.notes)
    return context


def _parse(writer: Writer) -> tuple[str, Node]:
    code = writer.finish()
    if writer.dialect == "js":
        return parse_javascript(code, is_annotated=TYPED_TAG.search(code) is not None)
    return writer.dialect, parse(code, writer.dialect)


def _read(context: Context, framework: Framework, writer: Writer) -> None:
    state, scope, component = context.state, context.state.module, framework.component
    markup_start = len(writer.scanner.text)
    in_scripts = [node for node in context.root.named_children if node.start_byte < markup_start]
    per_instance = [script.content for script in writer.scripts if script.is_per_instance]
    statements = [(node, any(start <= node.start_byte < end for start, end in per_instance)) for node in in_scripts]
    state.top_scopes.add(scope)
    scope.names["_"] = Binding()  # What the writer puts for a value that it does not know.
    for name in _TYPE_PARAMETER.findall(context.source[slice(*writer.type_parameters or (0, 0))]):
        scope.types[name.decode()] = Binding()
    for statement in in_scripts:
        if statement.type == "import_statement":
            imports.read_import(context, statement, scope)
    scope.holder = component.index
    declarations.hoist(context, [part for statement in statements if (part := framework.to_hoist(*statement))], scope)
    if state.has_jsdoc_types:
        define_typedefs(context, in_scripts, scope)
    framework.prepare(in_scripts)
    for statement, is_per_instance in sorted(statements, key=lambda statement: statement[1]):
        if statement.type != "import_statement":
            framework.read(statement, is_per_instance)
    _use_variables_that_run(context, [statement for statement, is_per_instance in statements if is_per_instance])
    state.narrowed = {}
    markup = framework.markup_scope(
        {name.decode(errors="replace") for name in _NAME.findall(context.source, markup_start)}
    )
    for node in context.root.named_children[len(in_scripts) :]:
        context.visit(node, markup)
    context.run_postponed()
    component.finish()
    define_receiver_fields(context)
    names.fill_gathering_fields(context)


def _use_variables_that_run(context: Context, statements: list[Node]) -> None:
    """A call in a variable's initial value runs with each instance, whether or not the markup shows the variable."""
    scope = context.state.module
    for declarator in (part for statement in statements for part in statement.named_children):
        pattern = kit.child(declarator, "name") if declarator.type == "variable_declarator" else None
        for name in names_in(pattern) if pattern and context.spells(declarator, b"(") else ():
            binding = scope.find(context.text(name))
            if binding is not None and context.facts[binding.definition].kind == "variable":
                context.use(binding.spelling, Defined(binding.definition), scope, name)


@cache
def _with_macros(table: kit.Table) -> kit.Table:
    as_usual = table.handlers["call_expression"]

    def read_call(context: Context, node: Node, scope: Scope) -> Expr:
        function, framework = kit.child(node, "function"), cast(Framework, context.state.framework)
        if function is None or function.type != "identifier":
            return as_usual(context, node, scope)
        name, arguments = context.text(function), kit.field_parts(node, "arguments")
        if name == TAG and len(arguments) == 3:
            tags.read_tag(framework, arguments, scope)
            return None
        if name == ENTRIES and arguments:
            source = shared(context, context.visit(arguments[0], scope))
            item = source and First((element_of(source), Index(source)))
            return builtin("Array", TupleOf((item, None, None)))
        if name == IF_DECLARED and arguments:
            if (binding := context.state.module.find(string_value(context, arguments[0]))) and binding.spelling:
                context.use(binding.spelling, binding.value, scope, arguments[0])
            return None
        is_macro, value = framework.macro(name, node, scope)
        return value if is_macro else as_usual(context, node, scope)

    return table.replacing({"call_expression": read_call})
