"""Small edits of declarations, found by tree-sitter queries that share nothing with graphd's extractors."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from tree_sitter import Node, Query, QueryCursor

from benchmarks.scratch import parser_for

_LEADERS = ("attribute_item", "decorator", "comment", "line_comment", "block_comment")


class Splice(Struct, frozen=True, order=True):
    """Puts `text` in place of a range of bytes."""

    start: int
    end: int
    text: str = ""


class Edit(Struct, frozen=True):
    kind: str
    harmless: bool
    """What it is meant to be. The checker has the last word."""
    path: str
    name: str
    line: int
    splices: tuple[Splice, ...]
    own_start: int
    own_end: int
    """The bytes of the edited definition, after the edit."""

    def applied_to(self, source: bytes) -> bytes:
        for splice in sorted(self.splices, reverse=True):
            source = source[: splice.start] + splice.text.encode() + source[splice.end :]
        return source

    @contextmanager
    def made_in(self, root: Path) -> Iterator[None]:
        file = root / self.path
        original = file.read_bytes()
        file.write_bytes(self.applied_to(original))
        try:
            yield
        finally:
            file.write_bytes(original)


Change = Callable[[Node], list[Splice]]


class Recipe(NamedTuple):
    """`query` captures a `@name`, the node `@at` which to make the change and, if that is part of one, the
    `@definition` whose own errors do not count. Without `@at`, the name is changed."""

    kind: str
    query: str
    change: Change
    harmless: bool = False
    files: str = "*"


def spelling(node: Node) -> str:
    return (node.text or b"").decode()


def rename(node: Node) -> list[Splice]:
    return [Splice(node.end_byte, node.end_byte, "2")]


def replace(text: str) -> Change:
    """`{}` in the text stands for what was there."""
    return lambda node: [Splice(node.start_byte, node.end_byte, text.replace("{}", spelling(node)))]


def remove(node: Node) -> list[Splice]:
    """With its attributes and comments, and the comma or semicolon that sets it apart."""
    first, last = _first_leader(node), node
    if node.next_sibling and node.next_sibling.type == ",":
        last = node.next_sibling
    elif first.prev_sibling and first.prev_sibling.type == ",":
        first = first.prev_sibling
    elif node.next_sibling and node.next_sibling.type == ";":
        last = node.next_sibling
    return [Splice(first.start_byte, last.end_byte)]


def append(item: str) -> Change:
    """To a list in brackets, such as of parameters."""

    def change(brackets: Node) -> list[Splice]:
        items = [child for child in brackets.named_children if not child.is_extra]
        end = items[-1].end_byte if items else brackets.start_byte + 1
        return [Splice(end, end, f", {item}" if items else item)]

    return change


def put_before(text: str) -> Change:
    """On lines of its own, indented as the node is."""

    def change(node: Node) -> list[Splice]:
        first = _first_leader(node)
        new_line = "\n" + " " * first.start_point.column
        return [Splice(first.start_byte, first.start_byte, f"{text}\n".replace("\n", new_line))]

    return change


def move_to_end(node: Node) -> list[Splice]:
    """After the last of its siblings."""
    assert node.parent
    first, end = _first_leader(node), node.parent.named_children[-1].end_byte
    text = (node.parent.text or b"")[first.start_byte - node.parent.start_byte : node.end_byte - node.parent.start_byte]
    new_line = "\n" + " " * first.start_point.column
    return [Splice(first.start_byte, node.end_byte), Splice(end, end, new_line + text.decode())]


def _first_leader(node: Node) -> Node:
    """A comment that ends the line before belongs to that line."""
    while (leader := node.prev_sibling) and leader.type in _LEADERS:
        before = leader.prev_sibling
        if before and before.type not in _LEADERS and before.end_point.row == leader.start_point.row:
            break
        node = leader
    return node


def possible_edits(recipes: Iterable[Recipe], path: str, source: bytes) -> Iterator[Edit]:
    root = parser_for(Path(path).suffix).parse(source).root_node
    for recipe in recipes:
        if not Path(path).match(recipe.files):
            continue
        for _, captures in QueryCursor(compiled(Path(path).suffix, recipe.query)).matches(root):
            name = captures["name"][0]
            splices = recipe.change(captures.get("at", [name])[0])
            start, end = _own_bytes(splices, captures.get("definition", []))
            line = name.start_point.row + 1
            yield Edit(recipe.kind, recipe.harmless, path, spelling(name), line, tuple(splices), start, end)


@cache
def compiled(suffix: str, query: str) -> Query:
    language = parser_for(suffix).language
    assert language
    return Query(language, query)


def _own_bytes(splices: list[Splice], definitions: list[Node]) -> tuple[int, int]:
    start = min([splice.start for splice in splices] + [node.start_byte for node in definitions])
    end = max([splice.end for splice in splices] + [node.end_byte for node in definitions])
    return start, end + sum(len(splice.text.encode()) - (splice.end - splice.start) for splice in splices)


def drawn_edits(recipes: Iterable[Recipe], sources: Mapping[str, bytes], seed: int) -> Iterator[Edit]:
    """One of each kind in turn. Names that other files spell come first, as an unused name breaks nothing."""
    files_with = Counter(word for source in sources.values() for word in set(re.findall(rb"\w+", source)))
    edits = [edit for path, source in sources.items() for edit in possible_edits(recipes, path, source)]
    random.Random(seed).shuffle(edits)
    by_kind = defaultdict(list)
    for edit in sorted(edits, key=lambda edit: files_with[edit.name.encode()] < 2):
        by_kind[edit.kind].append(edit)
    for edit in filter(None, chain.from_iterable(zip_longest(*by_kind.values()))):
        if not parser_for(Path(edit.path).suffix).parse(edit.applied_to(sources[edit.path])).root_node.has_error:
            yield edit
