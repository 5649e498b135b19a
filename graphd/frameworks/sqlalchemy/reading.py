"""SQLAlchemy and SQLModel: columns, relationships and `filter_by`. The types of queries are in the stub."""

from typing import Final

from graphd.facts.expressions import (
    Call,
    ClassOf,
    Expr,
    First,
    InstanceOf,
    Lookup,
    Member,
    Name,
    builtin,
    either,
)
from graphd.languages.kit import READ, child, field_parts
from graphd.languages.python.arguments import by_keyword, by_position, content_of, keyword_names
from graphd.languages.python.names import last_name
from graphd.languages.python.plugins import CallSite, ClassBody, Reading
from graphd.languages.python.state import ClassField, Context
from graphd.languages.python.vocabulary import BY_NAME, KEYWORD, MODEL, REGISTERED

_MOVING_ON: Final = frozenset({"join", "outerjoin", "select_from", "join_from"})
"""After these, `filter_by` names the columns of another class than the one selected."""


def _filter_by(context: Context, site: CallSite) -> None:
    if not isinstance(site.callee, Member):
        return
    model: Expr = Member(site.callee.base, "__entity__")
    call = site.callee.base
    while isinstance(call, Call) and isinstance(call.callee, Member):
        if call.callee.name in _MOVING_ON:
            model = call.arguments[0] if call.arguments and call.callee.name != "join_from" else None
            break
        call = call.callee.base
    for node in keyword_names(site.arguments) if model is not None else ():
        name = context.text(node)
        context.use(name, Lookup(KEYWORD, model, name), site.scope, node, READ)


def _relationships(context: Context, body: ClassBody) -> None:
    for field in body.fields if context.spells(body.node, b"elationship(") else ():
        call = child(field.statement, "right")
        is_a_call = call is not None and call.type == "call"
        if call and is_a_call and last_name(context, call.named_children[0]).lower() == "relationship":
            _relationship(context, body, field)


def _relationship(context: Context, body: ClassBody, field: ClassField) -> None:
    detail, call = context.facts[field.definition].detail, child(field.statement, "right")
    arguments = [] if call is None else field_parts(call, "arguments")
    options, first = by_keyword(context, arguments), next(iter(by_position(arguments)), None)
    if (content := content_of(first)) is not None and (name := context.text(content)).isidentifier():
        target: Expr = Lookup(REGISTERED, None, name)
        context.use(name, target, body.scope, content)
    else:
        with context.facts.uses.muted():
            target = context.visit(first, body.scope)
    if child(field.statement, "type") is not None:
        written = detail.value.options[-1] if isinstance(detail.value, First) else detail.value
        detail.value = _with_registered_names(written)
        target = target or ClassOf(_innermost(detail.value))
    elif target is not None and "lazy" not in options:
        # The foreign keys decide whether it holds one row or a list. Code that reads it shows which by what it does.
        detail.value = either(InstanceOf(target), builtin("list", InstanceOf(target)))
    if target is not None and (other_side := content_of(options.get("back_populates"))) is not None:
        name = context.text(other_side)
        context.use(name, Lookup(KEYWORD, target, name), body.scope, other_side)


def _with_registered_names(written: Expr) -> Expr:
    """A quoted class in the annotation need not be imported."""
    if not isinstance(written, InstanceOf):
        return written
    if isinstance(written.type, Name) and not written.arguments:
        return InstanceOf(First((Lookup(REGISTERED, None, written.type.name), written.type)))
    return InstanceOf(written.type, tuple(map(_with_registered_names, written.arguments)))


def _innermost(written: Expr) -> Expr:
    while isinstance(written, InstanceOf) and written.arguments:
        written = written.arguments[-1]
    return written


READING: Final = Reading(
    calls={"filter_by": _filter_by},
    classes=(_relationships,),
    record_bases={("sqlalchemy", "DeclarativeBase"): MODEL, ("sqlmodel", "SQLModel"): BY_NAME},
    columns=(r"(\w+\.)*(sqlalchemy|db)\.(\w+\.)*(Column|mapped_column|relationship|column_property)",),
)
