"""Templates and settings that reach a method such as `getFullName` as the property `fullName`."""

import re

from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.mentions.hits import Hit, files_mentioning, hits, kind_of
from graphd.queries.mentions.surroundings import Surroundings


def property_of(symbol: Symbol) -> str:
    """Empty unless the symbol is an accessor."""
    pattern = symbol.file.language.publishing.accessor
    found = pattern.fullmatch(symbol.name) if pattern is not None and symbol.kind == "method" else None
    if found is None:
        return ""
    name = found[1]
    return name if name[:2].isupper() and len(name) > 1 else name[0].lower() + name[1:]


def property_hits(graph: Graph, symbol: Symbol) -> list[Hit]:
    """In a template's tag, or as a property's name in a file that names the class."""
    name = property_of(symbol)
    if not name or symbol.parent is None:
        return []
    in_braces = re.compile(rb"\{[^{}\n]{0,160}\b%b\b" % re.escape(name.encode()))
    found: list[Hit] = []
    for path in files_mentioning(graph, name):
        graph.checkpoint()
        if kind_of(graph, path) != "other":
            continue
        text, names_the_class = graph.text(path), bool(graph.words(path).standing(symbol.parent.name))
        if names_the_class or in_braces.search(text):
            found += [
                hit
                for hit in hits(graph, path, name)
                if hit.is_in_a_tag or (names_the_class and _names_a_property(Surroundings(hit, name, text)))
            ]
    return found


def _names_a_property(around: Surroundings) -> bool:
    return around.is_a_whole_string and "property" in around.line_before and around.key in ("name", "property")
