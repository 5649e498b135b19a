"""The rows of the table that a test's loop ranges over, whether or not they name their fields."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term


def rows_of(reading: "Reading", row: "Term") -> "Iterator[Mapping[str, Term]]":
    """`row` is the loop's variable. Each row is given by the names of its fields."""
    table = _ranged_over(reading, row)
    listed = table.node.child_by_field_name("type") if table else None
    element = listed and (listed.child_by_field_name("element") or listed.child_by_field_name("value"))
    if table is None or element is None:
        return
    fields = _fields(reading, element)
    for item in (*table.arguments, *table.keywords.values()):
        yield item.keywords or dict(zip(fields, item.arguments, strict=False))


def _ranged_over(reading: "Reading", row: "Term") -> "Term | None":
    node = row.node.parent
    while node is not None:
        clause = node.named_children[0] if node.type == "for_statement" else None
        if clause is not None and clause.type == "range_clause":
            names, table = clause.child_by_field_name("left"), clause.child_by_field_name("right")
            if names and table and names.named_children[-1].text == row.node.text:
                return reading.term(table).assigned
        node = node.parent
    return None


def _fields(reading: "Reading", element: "Node") -> list[str]:
    """In their order, for a struct that is written in place or declared in the file. An embedded one has no name."""
    if element.type == "type_identifier":
        at = reading.source.find(b"%b struct" % (element.text or b""))
        name = reading.root.descendant_for_byte_range(at, at + 1) if at >= 0 else None
        element = name.next_named_sibling or element if name and name.text == element.text else element
    lists = element.named_children if element.type == "struct_type" else []
    declared = (one for part in lists for one in part.named_children if one.type == "field_declaration")
    names = ([reading.term(name).code for name in one.children_by_field_name("name")] for one in declared)
    return [name for own in names for name in own or [""]]
