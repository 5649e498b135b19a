"""The forms of JavaScript that all of its frameworks meet: modules, objects of options, and loops over a table."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Expr, First, Import, Member
from graphd.facts.wires import Place
from graphd.languages.typescript.conventions import WHOLE

if TYPE_CHECKING:
    from graphd.languages.wiring.terms import Term

FAMILY: Final = "javascript"
VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options")
SPREAD: Final = "..."
"""Among the `entries` of an object that may have others."""

_WHOLE_MODULE: Final = re.compile(rf"\.(?:default|{WHOLE})(?=\.|\Z)")
_MAX_SPREADS: Final = 3


def method_signs(*names: str) -> tuple[bytes, ...]:
    return tuple(f".{name}{bracket}".encode() for name in names for bracket in "(<")


def origin(term: "Term") -> str:
    """Such as `express` or `express.Router`, however that is imported."""
    if (specifier := _loaded(term.receiver if term.is_call and not term.name else term)) is not None:
        return specifier
    return _WHOLE_MODULE.sub("", term.origin)


def target(term: "Term") -> Expr:
    """What it names or calls, which may be a module that is loaded on the spot."""
    if (specifier := _loaded(term.receiver if term.is_call and not term.name else term)) is not None:
        return First((Member(Import(specifier), WHOLE), Member(Import(specifier), "default")))
    return term.target


def place(term: "Term") -> Place:
    """A variable or a field that is declared in one place and set in another is known by its declaration."""
    if term.receiver is not None and not term.is_call and term.receiver.name == "this" and term.target is not None:
        return term.target
    value = term.value
    if value.is_call and _loaded(value if value.name else value.receiver) is not None:
        return target(value)
    around = value.outer
    if around is not None and around.node.type == "assignment_expression" and value.definition is None:
        variable = around.file.term(around.node.named_children[0])
        if variable is not value and variable.target is not None:
            return variable.target
    return value.place


def _loaded(term: "Term | None") -> str | None:
    is_a_load = term is not None and term.is_call and term.name in ("require", "import") and term.receiver is None
    return term.arguments[0].literal if term and is_a_load and term.arguments else None


def end_of_steps(term: "Term", step: "Callable[[Term], Term | None]") -> "Term":
    """The last term that the steps lead to. It is remembered, since each call of a long chain asks."""
    passed = set()
    while step not in term.ends and term not in passed and (following := step(term)) is not None:
        passed.add(term)
        term = following
    end = term.ends.get(step, term)
    for one in passed:
        one.ends[step] = end
    return end


def is_object(term: "Term") -> bool:
    return term.node.type == "object"


def entries(term: "Term | None", spreads: int = _MAX_SPREADS) -> "dict[str, Term]":
    """Those of the object that it gives, with its shorthands, its methods and what it spreads."""
    if term is None:
        return {}
    if not (is_object(value := term.assigned) and spreads):
        return {} if value.literal is not None or value.is_function else {SPREAD: term}
    found: dict[str, Term] = {}
    for part in value.arguments:
        if part.node.type == "shorthand_property_identifier":
            found[part.name] = part
        elif part.is_function and (name := part.node.child_by_field_name("name")):
            found[part.file.term(name).code] = part
        else:
            found |= entries(part, spreads - 1)
    return found | dict(value.keywords)


def unrolled(arguments: "list[Term]") -> "list[list[Term]]":
    """A call's arguments once for each row, if they are the fields of a table that a loop around it goes through."""
    variable, rows = _loop_around(arguments[0]) if arguments[0].name and not arguments[0].is_call else ("", [])

    def in_row(argument: "Term", row: "Term") -> "Term":
        if argument.is_call or not argument.name:
            return argument
        if argument.code == variable:
            return row
        is_a_field = argument.receiver.code == variable if argument.receiver else variable.startswith("{")
        return entries(row).get(argument.name, argument) if is_a_field else argument

    return [[in_row(argument, row) for argument in arguments] for row in rows] or [arguments]


def _loop_around(term: "Term") -> "tuple[str, list[Term]]":
    """Its variable or pattern, and the items that it takes."""
    node = term.file.finder.parent(term.node)
    while node is not None and not (around := term.file.term(node)).is_function:
        variable, listed = node.child_by_field_name("left"), node.child_by_field_name("right")
        if node.type == "for_in_statement" and variable and listed:
            return term.file.term(variable).code, _rows(term.file.term(listed))
        node = term.file.finder.parent(node)
    call = around.outer if node is not None else None
    if call and call.name in ("forEach", "map") and call.receiver and (names := parameters(around)):
        return names[0].code, _rows(call.receiver)
    return "", []


def _rows(table: "Term") -> "list[Term]":
    return table.assigned.items() if table.assigned.is_list else []


def parameters(function: "Term") -> "list[Term]":
    return [function.file.term(node) for node in getattr(function.shape, "parameters", ())]


def parameter_position(term: "Term") -> int | None:
    """If it is a parameter of a function around it."""
    return getattr(term.value.given, "position", None)
