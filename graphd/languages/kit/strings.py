"""Finds a file's strings, and the code in it that could not be parsed. Names in either are mentions."""

from functools import cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Query, QueryCursor


def string_spans(grammar: Grammar, root: Node, pattern: str, is_broken: bool) -> set[tuple[int, int]]:
    """`pattern` is a tree-sitter query that captures the text of each string as `@text`, and of docs as `@doc`."""
    if not (pattern or is_broken):
        return set()
    captured = QueryCursor(_query(grammar, f"{pattern} (ERROR) @text" if is_broken else pattern)).captures(root)
    return {node.byte_range for node in captured.get("text", ())} - {
        node.byte_range for node in captured.get("doc", ())
    }


@cache
def _query(grammar: Grammar, pattern: str) -> Query:
    return Query(grammar, pattern)
