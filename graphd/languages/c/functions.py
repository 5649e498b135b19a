"""Functions and methods, declared or defined, and the macros that define tests."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    FIXTURE,
    LOCAL,
    NOT_A_TYPE,
    OVERRIDES,
    PER_CLASS,
    PROTOTYPE,
    TEST,
    UNREACHABLE,
    Kind,
)
from graphd.facts.expressions import (
    TYPES,
    VALUES,
    Defined,
    Expr,
    InstanceOf,
    Lambda,
    Lookup,
    Member,
    Name,
    This,
    first_known,
)
from graphd.languages import kit
from graphd.languages.c import classes, names, templates
from graphd.languages.c.declarators import Declarator, read_parameters, take_apart, type_of
from graphd.languages.c.state import Context, Scope, open_scope
from graphd.languages.c.vocabulary import (
    DEFINITION,
    EXPORTED,
    FIXTURE_METHODS,
    KEYWORDS,
    QUALIFIED,
    UNSPECIFIED,
    VIRTUAL,
)

reads = kit.Table()

_FUNCTIONS: Final = kit.Roles(
    names={
        "main": ENTRY | TEST,  # in a test's file, the program is the test
        r"wmain|_tmain|w?WinMain|DllMain|app_main|LLVMFuzzer\w+|JNI_On\w+|(?:Java|PyInit|luaopen|Init)_\w+": ENTRY,
        r"operator\b.*|swap|begin|end|PrintTo|to_json|from_json|hash_value|\w+_(?:IRQ)?Handler": ENTRY,
        r"setUp|tearDown": FIXTURE | ENTRY,
        r"test_\w+": TEST,
    }
)
_METHODS: Final = kit.Roles(
    names={
        "|".join(FIXTURE_METHODS): FIXTURE | ENTRY,
        r"operator\b.*|c?r?begin|c?r?end|swap|lock|unlock|try_lock|push_back|(?:de)?allocate|await_\w+": ENTRY,
    }
)
_MARKED_FOR_USERS: Final = re.compile(rb"(?:_API|EXPORT|_PUBLIC)\b|[A-Z]API\b|dllexport|visibility")
_RUN_UNNAMED: Final = re.compile(
    rb"__attribute__\s*\(\([^;{]{0,400}\b(?:constructor|destructor|used|section|weak|interrupt)"
)
_MACRO_CALL: Final = re.compile(rb"(\w+)\s*\(\s*(?:(\w+)\s*(?:,\s*|(?=\))))?(?:(\w+)|\"((?:[^\"\\\n]|\\.)*)\")?")
_GOOGLETEST: Final = frozenset({"TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST"})
_CATCH: Final = re.compile(r"(?:TEMPLATE_)?(?:TEST_CASE|SCENARIO)(?:_METHOD|_FIXTURE)?")
_PROBE: Final = kit.Usage("references", "probe")


def storage_flags(context: Context, node: Node, name: Node, scope: Scope) -> int:
    """What the words ahead of a declared name say, and its place."""
    state = context.state
    ahead = state.file.code[state.first_of(node, scope).start_byte : name.start_byte]
    if b"{" in ahead:  # the type is defined on the spot
        ahead = ahead.partition(b"{")[0]
    words, flags = ahead.split(), scope.frame.flags | state.flags_at(name.start_byte) | NOT_A_TYPE
    if b"static" in words:
        flags |= PER_CLASS if context.facts[scope.parent].kind == "class" else LOCAL
    if b"virtual" in words:
        flags |= VIRTUAL
    if b"extern" in words:
        flags |= PROTOTYPE
    if not ahead.islower() or b"__" in ahead:
        flags |= EXPORTED * bool(_MARKED_FOR_USERS.search(ahead)) | ENTRY * bool(_RUN_UNNAMED.search(ahead))
    return flags


@reads("function_definition")
def _definition(context: Context, node: Node, scope: Scope) -> None:
    declarator = with_conversion(take_apart(kit.child(node, "declarator")))
    name = context.text(declarator.name)
    if declarator.function is None or declarator.name is None or scope.frame.in_function or name in KEYWORDS:
        context.state.unread.add(name)
        for part in kit.parts(node):  # a misreading, such as of a macro that opens a block
            context.visit(part, _as_a_body(scope) if part.type == "compound_statement" else scope)
    elif kit.child(node, "type") is None and name.isupper() and name != context.facts[scope.parent].name:
        _defined_by_a_macro(context, node, declarator.name, scope)
    else:
        define_function(context, node, declarator, scope)


def _as_a_body(scope: Scope) -> Scope:
    inner = scope.block()
    inner.frame = scope.frame._replace(in_function=True)
    return inner


def with_conversion(declarator: Declarator) -> Declarator:
    """The grammar has the parameter list of `operator bool()` inside its name."""
    if declarator.function is None and declarator.name is not None:
        last = names.split_name(declarator.name)[1]
        if last.type == "operator_cast":
            return declarator._replace(function=take_apart(kit.child(last, "declarator")).function)
    return declarator


def define_function(context: Context, node: Node, declarator: Declarator, scope: Scope) -> None:
    function, state, facts = declarator.function, context.state, context.facts
    if function is None or declarator.name is None:
        return
    qualifiers, written = names.split_name(declarator.name)
    last = names.bare(written)
    name, parent = names.spelled(context, last), classes.qualified_parent(context, qualifiers, scope.parent)
    kind: Kind = "method" if facts[parent].kind in ("class", "anonymous", "extension") else "function"
    flags = storage_flags(context, node, last, scope) & ~PROTOTYPE | (_METHODS if kind == "method" else _FUNCTIONS).of(
        name
    )
    tail = state.file.code[function.end_byte : node.end_byte][:20].lstrip() if state.is_cpp else b""
    if tail[:1] == b"=" and tail[1:].lstrip()[:1] == b"0":
        flags |= ABSTRACT | VIRTUAL | PROTOTYPE  # it may still have a definition
    elif node.type != "function_definition":
        flags |= PROTOTYPE
    elif tail[:1] == b"=":  # it is deleted or defaulted, which matters although nothing calls it
        flags |= ENTRY
    if kind == "method" and name.removeprefix("~") == facts[parent].name:
        flags |= CONSTRUCTOR | UNREACHABLE  # a destructor too runs wherever an instance is made
    index = facts.define(name, kind, parent, flags)
    frame = {"home": parent, "this": This(parent)} if qualifiers and parent != scope.parent else {}
    inner = templates.enter(context, index, scope, flags=0, **frame)
    returned = type_of(context, declarator, context.visit_field(node, "type", inner), inner)
    if last.type == "operator_cast":
        returned = context.visit_field(last, "type", inner)
    detail = facts[index].detail
    detail.parameters = read_parameters(context, function, inner)
    listed = context.bytes_of(kit.child(function, "parameters"))
    if listed == b"()" and not state.is_cpp:
        facts[index].flags |= UNSPECIFIED
    for part in function.named_children if state.is_cpp else ():
        if part.type == "trailing_return_type":
            returned = context.visit_operand(part, inner)
        elif part.type == "virtual_specifier":
            facts[index].flags |= VIRTUAL | OVERRIDES
        elif part.type in ("noexcept", "requires_clause"):
            context.visit(part, inner)
    signature = context.bytes_of(kit.child(node, "type")) + b"*" * len(declarator.layers) + listed
    facts.place(index, node, last, signature, state.first_of(node, scope))
    if qualifiers or written != last:
        _use_its_declaration(context, declarator.name, index, inner, scope)
    if flags & PROTOTYPE and not flags & CONSTRUCTOR:
        context.use(name, Lookup(DEFINITION, Defined(index), name), inner, last, kit.IMPORT)
    if node.type == "function_definition":
        inner.frame, inner.body.expected = inner.frame._replace(in_function=True), returned
        for part in node.named_children:
            if part.start_byte >= function.end_byte:
                context.visit(part, inner)
    detail.value = kit.bounded(first_known(returned, *inner.body.returns[:1]))


def _use_its_declaration(context: Context, name: Node, index: int, inner: Scope, outer: Scope) -> None:
    """A definition outside its class depends on that class, and on what it declares."""
    ahead = inner.block()
    ahead.frame = outer.frame
    named = names.read_name(context, name, ahead, VALUES)
    if not context.facts[index].flags & CONSTRUCTOR and type(named.target) is Lookup and named.target.way == QUALIFIED:
        named.use(context, ahead, kit.Usage("references", "implement"))


def _defined_by_a_macro(context: Context, node: Node, macro: Node, scope: Scope) -> None:
    """`TEST(Suite, Name) { ... }` and its like. Any other is named after its arguments, and anything may run it."""
    state, parent, flags = context.state, scope.parent, ENTRY | UNREACHABLE
    word, found = context.text(macro), _MACRO_CALL.match(context.source, macro.start_byte)
    groups = [group for group in (2, 3, 4) if found and found[group]]
    name = state.span(*found.span(groups[-1])) if found and groups else macro
    suite = found[2].decode() if found and found[2] and len(groups) > 1 else ""
    fixture: Expr = None
    if suite and (word in _GOOGLETEST or _CATCH.fullmatch(word)):
        fixture = None if word in ("TEST", "GTEST_TEST") else Name(suite, scope.frame.home, TYPES)
    if suite:
        parent = open_scope(context, suite, parent)
    if (suite and word in _GOOGLETEST) or (4 in groups and _CATCH.fullmatch(word)):
        flags = TEST | UNREACHABLE
        state.notes["framework"] = "googletest" if word in _GOOGLETEST else "catch"
    elif "TEST" in word:
        flags |= TEST
    title = "Scenario: " * word.startswith("SCENARIO") + context.text(name)
    index = context.facts.define(title, "function", parent, flags)
    context.facts.place(index, node, name)
    home = None if fixture is None else open_scope(context, suite, scope.parent, InstanceOf(fixture))
    frame = {} if home is None else {"home": home, "this": This(home)}
    inner = templates.enter(context, index, scope, in_function=True, flags=0, **frame)
    context.use(word, Name(word, scope.frame.home), inner, macro)
    if fixture is not None:
        context.use(suite, fixture, inner, macro, names.MAKES)
        for method in FIXTURE_METHODS:
            context.use(method, Member(InstanceOf(fixture), method), inner, macro, _PROBE)
    if found and found[2] and found[3] and flags & TEST:  # these two only name the test
        state.named_tests.add(found.start(2))
    if (function := take_apart(kit.child(node, "declarator")).function) is not None:
        read_parameters(context, function, inner)
    context.visit_field(node, "body", inner)


@reads("lambda_expression")
def _lambda(context: Context, node: Node, scope: Scope) -> Expr:
    inner = scope.inside(frame=scope.frame._replace(in_function=True))
    for capture in kit.field_parts(node, "captures"):
        if capture.type == "lambda_capture_initializer":
            inner.names[context.text(kit.child(capture, "left"))] = kit.bounded(
                context.visit_field(capture, "right", scope)
            )
    returned = None
    if (function := kit.child(node, "declarator")) is not None:
        read_parameters(context, function, inner)
        for part in function.named_children:
            if part.type == "trailing_return_type":
                returned = context.visit_operand(part, inner)
    context.visit_field(node, "body", inner)
    return Lambda((), first_known(returned, *inner.body.returns[:1]))


@reads("return_statement")
def _return(context: Context, node: Node, scope: Scope) -> None:
    for part in node.named_children:
        value = context.visit_as(part, scope, scope.body.expected if part.type == "initializer_list" else None)
        if scope.body.expected is None:
            scope.body.returns.append(value)
