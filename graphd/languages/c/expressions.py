"""Calls, members, operators and literals."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    ANY_SPACE,
    TYPES,
    VALUES,
    Call,
    Expr,
    InstanceOf,
    Lookup,
    Member,
    Name,
    TupleOf,
    first_known,
)
from graphd.facts.packed import pack
from graphd.languages import kit
from graphd.languages.c import names
from graphd.languages.c.state import Context, Scope
from graphd.languages.c.vocabulary import (
    BOOL,
    CALLED,
    CHAR,
    FLOAT,
    HELD,
    INSIDE,
    INT,
    OPERATOR,
    PASSED,
    POINTER,
    STORED,
    VOID,
    is_built_in,
    pointer_to,
)

reads = kit.Table()
reads.constants(
    {"true false": BOOL, "char_literal": CHAR, "string_literal": pointer_to(CHAR), "null": pointer_to(VOID)}
)
reads.blocks("compound_statement", "for_statement", "if_statement", "while_statement", "switch_statement")
reads.wrappers("parenthesized_expression", "comma_expression")

_CASTS: Final = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_MAKERS: Final = frozenset({"make_unique", "make_shared"})
_TESTS: Final = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_RUNS_AN_OPERATOR: Final = kit.Usage("references", "call")
_MAX_OPERAND_BYTES: Final = 400


def _small(value: Expr) -> Expr:
    """Every use repeats its arguments, so only short ones are worth keeping."""
    return value if value is None or type(value) is Name or len(pack(value)) < _MAX_OPERAND_BYTES else None


def _inside(value: Expr, how: str) -> Expr:
    if type(value) is InstanceOf and type(value.type) is Name and value.type.name == POINTER:
        return value.arguments[0]
    return None if value is None else Lookup(INSIDE, value, how)


@reads("number_literal")
def _number(context: Context, node: Node, scope: Scope) -> Expr:
    return FLOAT if context.spells(node, b".") else INT


@reads("concatenated_string")
def _strings(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return pointer_to(CHAR)


@reads("this")
def _this(context: Context, node: Node, scope: Scope) -> Expr:
    return pointer_to(scope.frame.this)


# Members and calls.


def _member(context: Context, node: Node, scope: Scope) -> names.Named | None:
    receiver, field = context.visit_field(node, "argument", scope), kit.child(node, "field")
    if field is None:
        return None
    if (operator := kit.child(node, "operator")) is not None and operator.type == "->":
        if context.state.is_cpp:
            _operate(context, operator, scope, "->", receiver)
        receiver = _inside(receiver, "->")
    if field.type == "field_identifier":
        text = context.text(field)
        return names.Named(field, text, Member(receiver, text), (), False)
    name = names.read_name(
        context, field, kit.Scope(scope.frame, scope.holder) if field.type == "destructor_name" else scope, ANY_SPACE
    )
    if field.type != "qualified_identifier":
        name.target, name.is_local = Member(receiver, name.text), field.type == "destructor_name"
    return name


@reads("field_expression")
def _field(context: Context, node: Node, scope: Scope, usage: kit.Usage = kit.READ) -> Expr:
    if (name := _member(context, node, scope)) is None:
        return None
    name.use(context, scope, usage)
    return name.target


def _arguments(context: Context, listed: Node | None, scope: Scope) -> tuple[tuple[Expr, ...], kit.Usage]:
    if listed is None:
        return (), kit.calling(0)
    values, spreads = [], listed.has_error
    for part in listed.named_children:
        kind = part.type
        spreads |= kind == "parameter_pack_expansion"
        is_a_name = kind == "identifier"
        values.append(
            names.read_identifier(context, part, scope, space=PASSED) if is_a_name else context.visit(part, scope)
        )
    usage = kit.calling(0, spreads=True) if spreads else kit.calling(len(values))
    return tuple(map(_small, values)) if context.state.is_cpp and not spreads else (), usage


@reads("call_expression")
def _call(context: Context, node: Node, scope: Scope) -> Expr:
    function, is_cpp = kit.child(node, "function"), context.state.is_cpp
    while function is not None and (
        function.type == "parenthesized_expression" or (not is_cpp and function.type == "pointer_expression")
    ):
        if function.named_child_count != 1:
            break
        function = function.named_child(0)
    name, callee = None, None
    if function is not None and function.type == "field_expression":
        name = _member(context, function, scope)
    elif function is not None and function.type in names.NAMES:
        name = names.read_name(context, function, scope, CALLED)
    else:
        callee = context.visit(function, scope)
    arguments, usage = _arguments(context, kit.child(node, "arguments"), scope)
    if name is None:
        return callee if is_built_in(callee) or callee is None else Call(callee, arguments)
    if name.text in _CASTS:
        return name.arguments[0] if name.arguments else None
    has_more = usage.shape is not None and usage.shape.spreads
    call = Call(name.target, arguments, type_arguments=name.arguments, has_more=has_more)
    if is_cpp or name.is_local or type(name.target) is not Member:
        name.use(context, scope, usage, call if is_cpp else None)
    else:
        context.use(name.text, Lookup(HELD, name.target, name.text), scope, name.node, usage)
    if is_cpp and (name.is_local or name.text.endswith("_")):
        _operate(context, name.node, scope, "()", name.target, *arguments)
    made = name.arguments[0] if name.text in _MAKERS and name.arguments else None
    if type(made) is InstanceOf and isinstance(made.type, (Name, Lookup)) and not is_built_in(made):
        context.use(made.type.name, Call(made.type, arguments), scope, name.node, kit.constructing(usage.shape))
    return None if name.target is None else call


def construct(context: Context, made: names.Named, listed: Node | None, scope: Scope) -> None:
    arguments, usage = _arguments(context, listed, scope)
    made.use(context, scope, kit.constructing(usage.shape), Call(made.target, arguments))


@reads("new_expression", "compound_literal_expression")
def _construction(context: Context, node: Node, scope: Scope) -> Expr:
    written, listed = kit.child(node, "type"), kit.child(node, "arguments") or kit.child(node, "value")
    for field in ("placement", "declarator"):
        context.visit_field(node, field, scope)
    if written is not None and written.type in names.NAMES:
        name = names.read_name(context, written, scope, TYPES)
        made = name.instance()
        if listed is not None and listed.type == "initializer_list":
            name.use(context, scope, kit.constructing())
        else:
            construct(context, name, listed, scope)
            listed = None
    else:
        made = context.visit(written, scope)
    context.visit_as(listed, scope, made)
    return pointer_to(made) if node.type == "new_expression" else made


@reads("field_initializer")
def _initialiser(context: Context, node: Node, scope: Scope) -> None:
    """It names a field or a base, even where a parameter has that name."""
    written, *rest = kit.parts(node) or [node]
    name = names.read_name(context, written, scope, ANY_SPACE)
    if name.is_local and scope.find_type(name.text) is None:
        name.target, name.is_local = Name(name.text, scope.frame.home), False
    if len(rest) == 1 and rest[0].type == "argument_list":  # for a field, a call counts as a reference
        arguments, usage = _arguments(context, rest[0], scope)
        name.use(context, scope, usage, Call(name.target, arguments))
        return
    name.use(context, scope, names.MAKES)
    for part in rest:
        context.visit(part, scope)


@reads("initializer_list")
def _literal(context: Context, node: Node, scope: Scope) -> Expr:
    expected, by_position = context.expected(node), 0
    item = _inside(expected, "[]") if is_built_in(expected) else None
    for part in node.named_children:
        if part.type != "initializer_pair":
            context.visit_as(part, scope, item if part.type == "initializer_list" else None)
            by_position += 1
            continue
        place, value = expected, kit.child(part, "value")
        for designator in part.children_by_field_name("designator"):
            if designator.type in ("field_designator", "field_identifier"):
                field = designator.named_child(0) if designator.named_child_count else designator
                place = Member(place, context.text(field))
                context.use(place.name, place, scope, field or designator, kit.WRITE)
            else:
                context.visit_children(designator, scope)
                place = _inside(place, "[]")
        _store(context, place, value, scope)
    if by_position and type(expected) is InstanceOf and type(expected.type) is Name and not is_built_in(expected):
        context.use(expected.type.name, expected.type, scope, node, kit.filling(by_position, has_rest=True))
    return expected


def _store(context: Context, place: Expr, node: Node | None, scope: Scope) -> Expr:
    """A function that is stored in a field is also known by the field's name, under which it is called."""
    value = context.visit_as(node, scope, place if node is not None and node.type == "initializer_list" else None)
    if node is None or type(place) is not Member or context.state.is_cpp:
        return value
    name, named = (
        (kit.child(node, "argument"), _inside(value, "*")) if node.type == "pointer_expression" else (node, value)
    )
    if name is not None and type(named) is Name and name.type == "identifier" and not named.name.isupper():
        context.use(named.name, named, scope, name, alias=place.name)
        context.use(place.name, Lookup(STORED, TupleOf((place, named)), place.name), scope, name)
    return value


@reads("offsetof_expression")
def _offset(context: Context, node: Node, scope: Scope) -> Expr:
    owner, member = context.visit_field(node, "type", scope), kit.child(node, "member")
    if member is not None:
        context.use(context.text(member), Member(owner, context.text(member)), scope, member)
    return INT


# Operators.


def _operate(context: Context, node: Node, scope: Scope, symbol: str, *operands: Expr) -> Expr:
    """Records a use of the overloaded operator, if an operand can be of a class. Returns what that gives."""
    if not context.state.is_cpp or all(operand is None or is_built_in(operand) for operand in operands[:2]):
        return None
    name = f"operator{symbol}"
    target = Lookup(OPERATOR, TupleOf(tuple(map(_small, operands))), name)
    context.use(name, target, scope, node, _RUNS_AN_OPERATOR)
    return target


@reads("assignment_expression")
def _assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left, operator = kit.child(node, "left"), kit.child(node, "operator")
    if left is not None and left.type == "field_expression":
        place = _field(context, left, scope, kit.WRITE)
    elif left is not None and left.type == "identifier":
        place = names.read_identifier(context, left, scope, kit.WRITE, VALUES)
    else:
        place = context.visit(left, scope)
    value = _store(context, place, kit.child(node, "right"), scope)
    if operator is not None and not is_built_in(place):
        _operate(context, operator, scope, operator.type, place, value)
    return place


@reads("binary_expression")
def _binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = context.visit_field(node, "left", scope), context.visit_field(node, "right", scope)
    if node.has_error:
        _visit_errors(context, node, scope)
    if (operator := kit.child(node, "operator")) is None:
        return None
    if (symbol := operator.type) not in ("&&", "||"):
        _operate(context, operator, scope, symbol, left, right)
    # A pointer, an iterator, a string and a stream all keep their type.
    return BOOL if symbol in _TESTS else left if symbol in ("+", "-", "<<", ">>") or is_built_in(left) else None


def _visit_errors(context: Context, node: Node, scope: Scope) -> None:
    for part in node.named_children:
        if part.is_error:
            context.visit(part, scope)


@reads("pointer_expression", "update_expression", "unary_expression")
def _unary(context: Context, node: Node, scope: Scope) -> Expr:
    value, operator = context.visit_field(node, "argument", scope), kit.child(node, "operator")
    if operator is None or (symbol := operator.type) == "&":
        return pointer_to(value)
    _operate(context, operator, scope, symbol, value)
    return _inside(value, "*") if symbol == "*" else BOOL if symbol == "!" else value


@reads("subscript_expression")
def _subscript(context: Context, node: Node, scope: Scope) -> Expr:
    value = context.visit_operand(node, scope)
    _operate(context, node, scope, "[]", value, None)
    return _inside(value, "[]")


@reads("cast_expression")
def _cast(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit_operand(node, scope)


@reads("conditional_expression")
def _conditional(context: Context, node: Node, scope: Scope) -> Expr:
    values = [value for value in context.visit_parts(node, scope)[1:] if value is not None]
    return first_known(*[value for value in values if value != pointer_to(VOID)][:1])


@reads("sizeof_expression")
def _size(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return INT
